"""Tells whether the ranges are about to end a loop or a recursion, without `max_iterations`.

A comparison is decided once its operands' ranges no longer overlap. In `while n > 0: n //= 10`, the
overlap shrinks at each turn by more than what is left of it, so the end is near. In Euclid's
algorithm it shrinks by one, and the end is as far as the numbers are large.
"""

from typing import NamedTuple

from lutsmith.base import limits
from lutsmith.ir.graph import Node
from lutsmith.ir.intervals import Interval

# A test is a few comparisons, joined by `and`, `or` and `not`.
_MOST_TERMS = 32
# A plain counter is trusted further, since squaring it, say, hides how near the end is.
_FORESIGHT_WITH_COUNTER = 2 * limits.UNBOUNDED_ITERATIONS


class Overlap(NamedTuple):
    size: int
    constants: list[Interval]
    """The plain operands of its comparison."""


def overlaps(condition: Node) -> list[Overlap]:
    """For each comparison in the condition, how far it is from being decided either way."""
    found, pending = [], [condition]
    for node in pending:
        if node.name in ("less", "equal"):
            (a, b), (c, d) = (operand.interval for operand in node.operands)
            constants = [x.interval for x in node.operands if x.name == "constant"]
            found += [Overlap(d - a, constants), Overlap(b - c, constants)]
        elif node.name in ("select", "sub", "and", "or") and len(pending) < _MOST_TERMS:
            pending += node.operands
    return found


def is_end_near(before: list[Overlap], now: list[Overlap]) -> bool:
    def is_near(old: Overlap, new: Overlap) -> bool:
        counts = old.constants != new.constants
        turns = _FORESIGHT_WITH_COUNTER if counts else limits.FORESEEN_ITERATIONS
        return new.size < old.size and new.size <= (old.size - new.size) * turns

    return any(map(is_near, before, now))
