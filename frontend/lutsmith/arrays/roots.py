"""Square roots, rounded down, of numbers of any width."""

import math
from typing import Any

import numpy as np

from lutsmith.tracing.arithmetic import integers, scale_up, where
from lutsmith.tracing.operands import to_fixed, traced
from lutsmith.tracing.state import refuse
from lutsmith.tracing.tables import tabulate
from lutsmith.tracing.values import Traced
from lutsmith.types import width

_TABLE_BITS = 16


def _bits(value: Traced) -> int:
    return width(*value.node().interval) if value.size else 0


def integer_root(value: Any) -> Traced:
    """A table gives the root of the leading bits, and each further pair gives one more bit.

    The table has no entry for a negative number, so the compiler refuses one.
    """
    (number,) = integers("math.isqrt", value)
    if (bits := _bits(number)) <= _TABLE_BITS:
        return tabulate(math.isqrt, [number])
    pairs = (bits - _TABLE_BITS + 1) // 2
    head = number >> 2 * pairs
    root: Any = tabulate(math.isqrt, [head])
    rest: Any = tabulate(lambda n: n - math.isqrt(n) ** 2 if n > 0 else 0, [head])
    for pair in reversed(range(pairs)):
        rest = 4 * rest + (number >> 2 * pair & 3)
        less = rest - (4 * root + 1)
        fits = less >= 0
        root = 2 * root + fits
        # The rest is at most twice the root, which the mask tells the compiler.
        rest = where(fits, less, rest) & (2 << (bits + 1) // 2 - pair) - 1
    return traced(root)


def square_root(value: Any) -> Traced:
    value = traced(value)
    if _bits(value) <= _TABLE_BITS:
        return tabulate(np.sqrt, [value])
    if not value.fraction_bits:
        refuse("the square root of an integer is a float", f"use math.isqrt, or {to_fixed(value)}")
    return integer_root(scale_up(value, value.fraction_bits)).retyped("fixed", value.fraction_bits)
