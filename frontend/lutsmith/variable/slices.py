"""The part of a sequence that a slice takes, where its bounds or the length may be encrypted."""

import operator
from typing import Any

import numpy as np

from lutsmith.arrays.windows import difference
from lutsmith.control import status
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic
from lutsmith.values.items import bounds_of
from lutsmith.values.operands import traced
from lutsmith.values.traced import Traced, builtin


def whole(number: Any) -> Any:
    """`operator.index`, for a number that may be encrypted."""
    if type(number) is not Traced:
        return operator.index(number)
    if number.shape or number.kind == "fixed":
        refuse("an index or a count must be one integer", "convert it with int(x)")
    return simplest(number.retyped("integer"))


def simplest(number: Any) -> Any:
    """A plain integer, if it can have only one value."""
    low, high = bounds_of(number)
    return low if low == high else builtin(number)


def smaller(a: Any, b: Any) -> Any:
    (a_low, a_high), (b_low, b_high) = bounds_of(a), bounds_of(b)
    return a if a_high <= b_low else b if b_high <= a_low else builtin(np.minimum(a, b))


def larger(a: Any, b: Any) -> Any:
    (a_low, a_high), (b_low, b_high) = bounds_of(a), bounds_of(b)
    return b if a_high <= b_low else a if b_high <= a_low else builtin(np.maximum(a, b))


def from_start(index: Any, length: Any) -> Any:
    """A negative index counts from the end."""
    low, high = bounds_of(index)
    if low >= 0 or high < 0:
        return index if low >= 0 else length + index
    return index + arithmetic.where(index < 0, length, 0)


def clamped(bound: Any, length: Any) -> Any:
    return smaller(larger(from_start(whole(bound), length), 0), length)


def forwards(key: slice) -> tuple[bool, Any, Any, int]:
    """Whether to reverse the sequence first, and then the start, the stop and the step."""
    step = 1 if key.step is None else whole(key.step)
    if type(step) is not int:
        refuse("the step of this slice is encrypted", "loop over a range with that step")
    if not step:
        raise status.deliberate(ValueError("slice step cannot be zero"))
    ends = [None if end is None else whole(end) for end in (key.start, key.stop)]
    start, stop = (end if end is None or step > 0 else -1 - end for end in ends)
    return step < 0, start, stop, abs(step)


def window(start: Any, stop: Any, length: Any) -> tuple[Any, Any]:
    """The first place, and how many follow. Past the length, the place does not matter."""
    first = 0 if start is None else larger(from_start(start, length), 0)
    last = length if stop is None else clamped(stop, length)
    count = larger(last - first, 0)
    if start is not None and stop is not None and bounds_of(start)[0] >= 0 <= bounds_of(stop)[0]:
        width = difference(traced(stop).node(), traced(start).node())
        count = count if width is None else smaller(count, max(width, 0))
    return simplest(smaller(first, bounds_of(length)[1])), simplest(count)
