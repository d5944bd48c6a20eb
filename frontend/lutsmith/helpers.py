"""What a compiled function may call. Each also works on plain values."""

import dis
import functools
import inspect
import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from types import CodeType
from typing import Any

import numpy as np

from lutsmith.arrays.indexing import parts_of, read_array, sequence_index
from lutsmith.base.numeric import exact_array
from lutsmith.control import branching, journal, status
from lutsmith.errors import ArgumentError
from lutsmith.ir.graph import Node
from lutsmith.ir.intervals import overlap
from lutsmith.ir.trace import active, current, refuse, setting
from lutsmith.values import arithmetic as ops
from lutsmith.values.operands import is_real, operand, traced
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.tabulating import tabulate
from lutsmith.values.traced import Traced, builtin, taken_from


class LookupTable:
    """A public table that takes encrypted indices even in a function without source.

    >>> LookupTable([0, 1, 4, 9])[3]
    9
    """

    def __init__(self, values: Any) -> None:
        try:
            self._values = exact_array(values).copy()
        except TypeError as error:
            raise ArgumentError(f"a table must hold numbers: {error}") from None
        self._values.flags.writeable = False

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, key: Any) -> Any:
        parts = parts_of(key)
        indices = (int(p) if isinstance(p, bool | np.bool_) else sequence_index(p) for p in parts)
        entry = read_array(self._values, tuple(indices))
        return entry.item() if isinstance(entry, np.generic) else builtin(entry)


def multivariate(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes any Python function of small numbers a table, applied elementwise.

    >>> multivariate(math.gcd)([12, 15], 6).tolist()
    [6, 3]
    """

    @functools.wraps(function)
    def tabulated(*arguments: Any) -> Any:
        if not is_encrypted(arguments):
            results = np.frompyfunc(function, len(arguments), 1)(*resolve(arguments))
            return track(exact_array(results), ()) if np.ndim(results) else results
        # Plain scalars go to the function as they are, and need no axis in the table.
        varying = [i for i, value in enumerate(arguments) if is_encrypted(value) or np.ndim(value)]

        @functools.wraps(function)
        def at(*point: Any) -> Any:
            given = dict(zip(varying, point, strict=True))
            return function(*(given.get(i, value) for i, value in enumerate(arguments)))

        whole = len(varying) == len(arguments)
        return tabulate(function if whole else at, [operand(arguments[i]) for i in varying])

    return tabulated


def univariate(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`multivariate`, for a function of one number."""
    return multivariate(function)


@status.checking()
def _checked(value: Traced, low: int, high: int, broken: ArgumentError) -> Traced:
    """Integers that are in the range whatever `value` is, and equal to it if that is."""
    whole = value.retyped("integer").gathered()
    interval = whole.node().interval
    low, high = overlap(interval, (low, high)) or (low, high)
    if (low, high) == interval:
        return whole
    is_outside = ops.bitwise_or(ops.less(whole, low), ops.less(high, whole))
    status.raise_if(branching.truth_of_array(is_outside.any()), broken)
    # A mask needs no comparison, so it does not wait for the check.
    if low == 0 and (high + 1).bit_count() == 1:
        return ops.bitwise_and(whole, high)
    return ops.where(is_outside, low, whole)


@status.checking()
def _checked_real(value: Traced, low: Any, high: Any, broken: ArgumentError) -> Traced:
    is_outside = ops.bitwise_or(ops.less(value, low), ops.less(high, value))
    status.raise_if(branching.truth_of_array(is_outside.any()), broken)
    return ops.where(is_outside, low, value)


def _with_items(sequence: list[Any] | tuple[Any, ...], items: list[Any]) -> Any:
    """The same sequence, with narrower items. An array would give `+` and `==` another meaning."""
    if isinstance(sequence, tuple):
        return tuple.__new__(type(sequence), items)
    journal.save(sequence)
    journal.restore(sequence, items)
    return sequence


def assume(x: Any, low: Any, high: Any, check: bool = True) -> Any:
    """Returns x, which you promise to lie in [low, high].

    If it does not, decryption raises ValueError. Without `check`, any result may then be wrong.
    """
    if is_encrypted([low, high]):
        refuse(
            "the bounds of ls.assume must be plain numbers", "for an encrypted bound, use assert"
        )
    if not low <= high:
        raise ArgumentError(f"ls.assume was given the empty range [{low}, {high}]")
    broken = ArgumentError(f"a value is outside the range [{low}, {high}] that ls.assume promised")
    if not is_encrypted(x):
        values = exact_array(resolve(x))
        if np.any((values < low) | (values > high)):
            raise broken
        return x
    if isinstance(x, list | tuple):
        return _with_items(x, [assume(item, low, high, check) for item in x])
    if low == -math.inf or high == math.inf:
        refuse("the bounds of ls.assume must be finite", "use the end of the value's own range")
    trace, value = current(), traced(x)
    if is_real(value):
        held = _checked_real(value, low, high, broken) if check else value
        return ops.real_within(held, low, high).typed(value.types)
    ends = (Fraction(exact_array(end).item()) * 2**value.fraction_bits for end in (low, high))
    low, high = math.ceil(next(ends)), math.floor(next(ends))
    held = value
    if value.size:
        # Under a condition, the promise may be that this path is not taken.
        if low > high or not (trace.is_conditional or overlap(value.node().interval, (low, high))):
            refuse(
                "the value can never be in the range that ls.assume promises",
                "widen the range, or remove the promise",
            )
        if check:
            held = _checked(value, low, high, broken).retyped(value.kind, value.fraction_bits)
    result = ops.within(held, low, high, "narrow" if trace.is_conditional else "assume")
    if result.ndim:
        result.storage.may_alias(value.storage)
    return result.typed(value.types)


def approximate_shift(x: Any, n: int) -> Any:
    """`x >> n` to within 1, which is far cheaper on wide accumulators."""
    if (n := operator.index(n)) < 0:
        raise ArgumentError(f"ls.approximate_shift cannot shift by {n} bits")
    if not is_encrypted(x):
        return x >> n
    if not n:
        return taken_from(x >> n, [x])

    def emit(node: Node) -> Node:
        interval = (node.interval[0] >> n) - 1, (node.interval[1] >> n) + 1
        return current().graph.add("approximate_shift", [node], node.size, interval, shift=n)

    shifted = ops.elementwise(emit, ops.integers("ls.approximate_shift", operand(x)), "integer")
    return taken_from(shifted, [x])


@contextmanager
def prefer(name: str) -> Iterator[None]:
    """Asks for the named strategy for the operations inside."""
    with setting(trace.graph, "prefer", str(name)) if (trace := active()) else nullcontext():
        yield


def too_few_iterations(n: int) -> str:
    return f"the loop needs more than the {n} iterations that ls.bounded allows"


@functools.lru_cache(maxsize=256)
def _is_in_outer_loop(code: CodeType, offset: int, line: int) -> bool:
    """Whether some later jump goes back to before this line."""
    lines = {at: number for start, end, number in code.co_lines() for at in range(start, end, 2)}
    jumps = (
        step for step in dis.get_instructions(code) if step.opcode in dis.hasjrel + dis.hasjabs
    )
    return any(
        jump.argval < offset < jump.offset and (lines[jump.argval] or line) < line for jump in jumps
    )


def bounded(n: int) -> bool:
    """`while ls.bounded(8) and x > 1:` runs the loop at most 8 times.

    >>> x = 1000
    >>> while bounded(3) and x > 1:
    ...     x //= 2
    Traceback (most recent call last):
    lutsmith.errors.ArgumentError: the loop needs more than the 3 iterations that ls.bounded allows
    """
    frame: Any = inspect.currentframe()
    frame = frame.f_back
    # The counts live in the calling frame, so each call of a function starts afresh.
    counts = frame.f_locals.setdefault("<bounded>", {})
    loop = frame.f_code, frame.f_lineno
    entry, count = counts.get(loop, (frame.f_lasti, 0))
    if entry == frame.f_lasti and _is_in_outer_loop(frame.f_code, entry, frame.f_lineno):
        count = 0
    # The test runs once more than the body, so only the test after that shows too few.
    if count > n:
        del counts[loop]
        raise ArgumentError(too_few_iterations(n))
    counts[loop] = entry, count + 1
    return True
