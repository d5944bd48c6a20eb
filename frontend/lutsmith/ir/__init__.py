"""The graph that a trace builds, and its text in the fhe dialect.

Tracing runs a Python function on symbolic values, and each operation on one adds a node. A node is
a flat tensor of integers. Its interval is a quick bound: the compiler proves the ranges itself.

    a + b        %3 = fhe.add %1, %2 : (!fhe.int<1 x [0, 7]>, !fhe.int<1 x [0, 7]>) -> !fhe.int<1>

intervals      the bounds of each binary op
graph          nodes, and the ids of their elements
facts          what the open conditions imply about values
loops          the bounds of what a rolled loop carries
trace          the state of the running trace, and `refuse`
reals/         fixed-point values that are not rounded yet
function       a finished trace
port_meanings  what the numbers of each argument and result stand for
writer         writes it as MLIR text
"""
