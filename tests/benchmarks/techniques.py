"""Times the rows of docs/reference/techniques.md on one core, and rewrites their figures.

The page says what to run: the names in a row's "Here" cell are forced on its "Timed" program.
"""

import functools
import os
import re
import time

import numpy as np
from processor import ROOT, machine
from workloads import PROGRAMS, scrambled

import lutsmith as ls
from lutsmith.exploration.timing import fastest

PAGE = ROOT / "docs" / "reference" / "techniques.md"
ROW = re.compile(r"^(\|[^|\n]*\|([^|\n]*)\|[^|\n]*\|[^|\n]*\| `(\w+)`(, fresh)? \|)[^|\n]*", re.M)
MACHINE = re.compile(r"(?<=^Ours are from one core of: ).*", re.M)
RIVALS = (
    *("tree", "ggsw-bootstrap", "unfolded-mvb", "wopbs", "automaton", "select-tree"),
    *("fdfb-pubmux", "fdfb-tensor", "unfolded", "block-key"),
)
"""Beside one of these, a forced strategy might do only some small part of the work."""


def table(bits, width):
    return np.array([scrambled(i, width) for i in range(2**bits)])


def narrowing(bits, width):
    entries = table(bits, width)
    return lambda x: entries[x], [ls.uint(bits)], [2**bits - 3]


TRIPLES, NIBBLES = table(4, 3), table(4, 4)
SIGMOID = (255.5 / (1 + np.exp(16 - np.arange(256) / 8))).astype(int)
EXTRA = {
    "lut8to4": narrowing(8, 4),
    "lut10to1": narrowing(10, 1),
    "lut16to8": narrowing(16, 8),
    "pair3": (lambda x: (TRIPLES[x], TRIPLES[x + 8]), [ls.uint3], [5]),
    "bits3": (lambda x: (x & 1, x >> 1 & 1, x >> 2), [ls.uint3], [5]),
    "slice4": (lambda a, b: NIBBLES[(a + b) % 16], [ls.uint5] * 2, [29, 14]),
    "xor4": (lambda a, b: NIBBLES[a ^ b], [ls.uint4] * 2, [13, 6]),
    "private3": (lambda v, i: v[i], [ls.uint4[8], ls.uint3], [NIBBLES[:8], 5]),
    "relu8": (lambda x: max(x, 0), [ls.int8], [77]),
    "sigmoid8": (lambda x: SIGMOID[x], [ls.uint8], [140]),
    "mul3": (lambda a, b: a * b, [ls.uint3] * 2, [5, 7]),
    "sum8": (lambda v: v.sum(), [ls.uint4[8]], [NIBBLES[:8]]),
    "and1": (lambda a, b: a & b, [ls.uint1] * 2, [1, 1]),
    "mux1": (lambda c, a, b: a if c else b, [ls.uint1] * 3, [1, 1, 0]),
}
PINS = {"bits3": {"boundary": {"digit_bits": 3, "precision": 4}}}
"""Left to itself, the planner would have the bits arrive one by one."""


def compiled(function, types, names, key, pins, fresh):
    allowed = [*names, *["unfolded"] * ("rotating" in key)]
    circuit = ls.compile(
        function,
        *types,
        prefer=names,
        forbid=[rival for rival in RIVALS if rival not in allowed],
        parameters={**pins, **({"small_keys": [key]} if key else {})} or None,
        composable=not fresh,
        threads=1,
    )
    if not set(names) <= circuit.stats.strategies.keys():
        raise SystemExit(f"{names} are not all in\n{circuit}")
    return circuit


@functools.cache
def milliseconds(program, names, key, fresh):
    function, types, arguments = EXTRA.get(program) or PROGRAMS[program]()
    circuit = compiled(function, types, names, dict(key), PINS.get(program, {}), fresh)
    encrypted, results = circuit.encrypt(*arguments), []
    seconds = fastest(lambda: results.append(circuit.run(encrypted)), 0.3, time.process_time)
    if not np.array_equal(circuit.decrypt(results[-1]), function(*arguments)):
        raise SystemExit(f"wrong result from\n{circuit}")
    print(f"{program:9}{seconds * 1000:9.2f} ms", *circuit.stats.strategies, flush=True)
    return seconds * 1000


def timed(row):
    before, here, program, fresh = row.groups()
    names = tuple(re.findall(r"`([\w-]+)`", here))
    key = tuple(re.findall(r'`(\w+)="(\w+)"`', here))
    return f"{before} {figure(milliseconds(program, names, key, bool(fresh)))} "


def figure(value):
    return f"{value:,.{(value < 1) + (value < 100)}f}"


def main():
    os.environ["LUTSMITH_THREADS"] = "1"
    text = ROW.sub(timed, PAGE.read_text(encoding="utf-8"))
    text = MACHINE.sub(f"{machine()}, with the {ls.simd()} kernels.", text)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
