"""Measures how the compiler's CPU time and memory grow with the program.

python tests/benchmarks/compile_time.py [NAME...]
"""

import multiprocessing
import os
import resource
import sys

import numpy as np
from applications import APPLICATIONS

import lutsmith as ls

STEP = (2, 0, 3, 1, 1, 3, 0)


def lookups_in_a_row(n):
    def chain(a, v):
        for x in v:
            a = STEP[a + x]
        return a

    return chain, ls.uint2, ls.uint2[n]


def arithmetic_in_a_row(n):
    def mix(a, b):
        for i in range(n):
            a, b = b, ((a ^ i % 256) + max(a, b)) % 256
        return a

    return mix, ls.uint8, ls.uint8


def branches(n):
    def spend(balance, amounts):
        for amount in amounts:
            if amount <= balance:
                balance -= amount
        return balance

    return spend, ls.uint12, ls.uint6[n]


def elementwise(n):
    return lambda a, b: np.maximum(a * b - 9, 0), ls.uint4[n], ls.int4[n]


def total(n):
    return lambda v: np.sum(v > 3), ls.uint3[n]


def dense_layer(n):
    weights = np.random.default_rng(0).integers(-3, 4, (100, n // 100))
    return lambda x: np.maximum(x @ weights, 0) >> 6, ls.uint3[100]


def public_table(n):
    table = np.random.default_rng(0).integers(256, size=n)
    return lambda x: table[x], ls.integer(0, n - 1)


GROWING = {
    lookups_in_a_row: 1000,
    arithmetic_in_a_row: 100,
    branches: 100,
    elementwise: 10_000,
    total: 100_000,
    dense_layer: 100_000,
    public_table: 100_000,
}
"""Each is measured at this size, and at ten times it."""


def fixed_loop(turns):
    def generate(x, k):
        for _ in range(turns):
            x = (5 * x + k) % 2**16
        return x

    return generate, ls.uint16, ls.uint16


def repeated_calls(count):
    """The tracer cannot roll a loop over `enumerate`, so the compiler finds its calls again."""

    def mix(a, b):
        return (a * 3 + (b ^ a >> 2)) % 2**16

    def rounds(a, b):
        for key, _ in enumerate(range(count)):
            a, b = b, mix(a, b + key)
        return b

    return rounds, ls.uint16, ls.uint16


def application(name):
    function, types, _ = APPLICATIONS[name]()
    return function, *types


def add(bits):
    return lambda a, b: (a + b) % 2**bits, ls.uint(bits), ls.uint(bits)


def multiply(bits):
    return lambda a, b: a * b % 2**bits, ls.uint(bits), ls.uint(bits)


def divide(bits):
    return lambda a, b: a // max(b, 1), ls.uint(bits), ls.uint(bits)


def usage():
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def compile_once(program, size, composable):
    """CPU seconds, the peak megabytes of Python and the compiler together, and the circuit's."""
    function, *types = program(size)
    os.environ["LUTSMITH_CACHE"] = "off"
    before = usage()
    circuit = ls.compile(function, *types, composable=composable, threads=1)
    after = usage()
    seconds = [sum(u.ru_utime + u.ru_stime for u in both) for both in (before, after)]
    megabytes = sum(u.ru_maxrss for u in after) / 1024
    return seconds[1] - seconds[0], megabytes, len(circuit._program.serialize()), circuit.stats


def measure(program, size, composable=False):
    # A process's peak never falls, so each measurement needs its own.
    with multiprocessing.get_context("fork").Pool(1) as pool:
        seconds, megabytes, file, stats = pool.apply(compile_once, (program, size, composable))
    print(
        f"{program.__name__:20} {size:>9} {seconds:7.2f} s {megabytes:6.0f} MB;"
        f" a file of {file / 1e6:.2f} MB, to run in {stats.seconds:.3f} s"
        f" and {stats.peak_bytes / 1e6:.0f} MB",
        flush=True,
    )
    return seconds, megabytes


def main(names):
    for program, size in GROWING.items():
        if program.__name__ in names or not names:
            seconds, memory = np.divide(*[measure(program, n) for n in (size, 10 * size)][::-1])
            print(f"{'':30} {seconds:7.1f} x {memory:6.1f} x")
    for program in (add, multiply, divide):
        if program.__name__ in names or not names:
            measure(program, 256, composable=True)
    for turns in (10, 1000, 100_000) if "fixed_loop" in names or not names else ():
        measure(fixed_loop, turns, composable=True)
    for count in (3000, 20_000) if "repeated_calls" in names or not names else ():
        measure(repeated_calls, count, composable=True)
    for name in APPLICATIONS if "application" in names or not names else ():
        measure(application, name, composable=True)


if __name__ == "__main__":
    main(sys.argv[1:])
