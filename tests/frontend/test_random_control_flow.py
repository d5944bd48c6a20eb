"""Random functions of branches, loops, jumps and assignments agree with Python."""

import os
import random
import runpy

import pytest
from oracle import agrees

import lutsmith as ls

PROGRAMS = int(os.environ.get("LUTSMITH_FRONTEND_PROGRAMS", "20"))

HEADER = """\
import numpy as np
import lutsmith as ls

def f(a, b, v):
    c, items, array = 1, [a, 2, b], np.arange(3)
    own = [b, 0, 1]
    def bump(x):
        nonlocal c
        if x > c:
            c += 1
            return x
        items[1] = x
        return 0
"""
LEAVES = ["own[1]", "a", "b", "c", "v[0]", "v[2]", "items[1]", "array[2]", "0", "1", "3", "-2"]
TARGETS = [
    "own[E % 3]",
    "a",
    "b",
    "c",
    "v[0]",
    "items[1]",
    "array[2]",
    "v[E % 3]",
    "items[E % 3]",
    "array[E % 3]",
]
EXPRESSIONS = [
    *(
        "(E + E)",
        "(E - E)",
        "(E * E % 11)",
        "(E ^ E)",
        "(E >> 1)",
        "abs(E)",
        "min(E, E)",
        "bump(E)",
    ),
    *("(E if T else E)", "(E and E)", "(E or E)", "int(T)", "items[E % 3]", "v[E % 3]"),
    *(
        "(9 // b if b else E)",
        "((4, 5, 6)[a] if -3 <= a < 3 else E)",
        "(64 >> a - b if a >= b else 1)",
    ),
]
TESTS = ["E < E", "E == E", "E >= E", "E != 0", "(T and T)", "(T or T)", "not (T)", "E < E <= E"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, template, depth=2):
        return "".join(self.expand(letter, depth) for letter in template)

    def expand(self, letter, depth):
        if letter == "T":
            return self.fill(self.random.choice(TESTS if depth > 0 else TESTS[:4]), depth - 1)
        if letter != "E":
            return letter
        if depth <= 0 or self.random.random() < 0.4:
            return f"int({self.random.choice(LEAVES)})"
        return self.fill(self.random.choice(EXPRESSIONS), depth - 1)

    def block(self, depth, in_loop):
        lines = [
            line for _ in range(self.random.randint(1, 2)) for line in self.step(depth, in_loop)
        ]
        if depth < 3 and self.random.random() < 0.4:
            jumps = ["return E, v, items, array"] + ["break", "continue"] * in_loop
            lines.append(self.fill(self.random.choice(jumps)))
        return [f"    {line}" for line in lines]

    def step(self, depth, in_loop):
        kind = self.random.choice(["=", "+=", "if", "if", "for", "while"] if depth else ["=", "+="])
        if "=" in kind:
            return [self.fill(f"{self.random.choice(TARGETS)} {kind} E")]
        head = {
            "if": ["if T:"],
            "for": ["for _ in range(2):"],
            "while": [
                f"n{depth} = 0",
                f"while ls.bounded(2) and n{depth} < 2 and T:",
                f"    n{depth} += 1",
            ],
        }[kind]
        lines = [*map(self.fill, head), *self.block(depth - 1, in_loop or kind != "if")]
        if self.random.random() < 0.5:
            lines += ["else:", *self.block(depth - 1, in_loop)]
        return lines

    def source(self):
        body = [*self.block(3, False), *self.block(3, False)]
        return "\n".join(
            [HEADER, *body, "    return a + 16 * b + 256 * c + sum(own), v, items, array"]
        )


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_agrees_with_python(seed, tmp_path):
    file = tmp_path / "program.py"
    file.write_text(Generator(seed).source())
    agrees(runpy.run_path(str(file))["f"], ls.int3, ls.uint2, ls.uint3[3])
