"""Maps a function's arguments and results to the tensors of integers that a program has: its ports.

A *form* says how ports make up a value, such as a list of records. It is stored in the program as
JSON; `Function` in schema/program.fbs has its grammar.

declared     the form and the ports of an argument's type
inference    the type that some samples have
annotations  the container that a parameter is annotated with
symbolic     what the function sees of an argument
results      the form and the ports of what it returns
tracing      traces a function, from its ports to its ports
plain        converts between plain values and the numbers of their ports
"""
