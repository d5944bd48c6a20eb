"""Applies code to a value that is one of several.

If all is plain but a few small indices, Python itself computes every answer, and they become a
table: `c.upper()` on a character, or `kilograms / 3 < 18.5`. Otherwise the code runs once for each
option, under the condition that it is the one.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lutsmith.arrays.indexing import pick
from lutsmith.base import limits
from lutsmith.base.numeric import exact_array
from lutsmith.control import branching, status
from lutsmith.control.branching import Condition, as_value, decide, negated, truth_of_array
from lutsmith.ir.intervals import LARGEST
from lutsmith.ir.reals import table_errors
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.values import arithmetic, tables
from lutsmith.values.choices import Choice, is_constant, key_of
from lutsmith.values.items import bounds_of
from lutsmith.values.number_types import BUILTIN
from lutsmith.values.operands import is_real
from lutsmith.values.tabulating import raise_where
from lutsmith.values.traced import Traced, builtin

NO_ENTRY: Any = object()
"""The result for a combination of indices that cannot occur."""

_MOST_BRANCHES = 4096


@unguarded
def holds(flag: Any) -> Condition:
    """The truth of a plain or an encrypted number."""
    return truth_of_array(flag) if type(flag) is Traced else bool(flag)


@unguarded
def _is_below(index: Traced, bound: int) -> Condition:
    return holds(index < bound)


@unguarded
def _possible(index: Traced, values: Sequence[int]) -> list[int]:
    if len(values) > _MOST_BRANCHES:
        refuse(
            f"this would be computed for each of {len(values):,} encrypted options",
            "use integers, or give the arguments narrower types",
        )
    return [value for value in values if holds(index == value) is not False] or [values[0]]


def each_value(index: Traced, values: Sequence[int], compute: Callable[[int], Any]) -> Any:
    """`compute(index)`, for an index that is one of the rising values."""
    current().has_open_guards = True

    def among(values: list[int]) -> Any:
        if len(values) == 1:
            return compute(values[0])
        low, high = values[: len(values) // 2], values[len(values) // 2 :]
        return branching.choose(_is_below(index, high[0]), lambda: among(low), lambda: among(high))

    return among(_possible(index, values))


def each_option(choice: Choice, compute: Callable[[Any], Any]) -> Any:
    options = choice.options

    def of_option(at: int) -> Any:
        try:
            return compute(options[at])
        except (TypeError, AttributeError) as error:
            # None has no operation that a stand-in could have spoilt.
            raise status.deliberate(error) if options[at] is None else error from None

    return each_value(choice.index, list(options), of_option)


@unguarded
def flag_of(choice: Choice, test: Callable[[Any], bool]) -> Any:
    """For a test that the options answer at compile time."""
    return from_table([choice.index], _spread(choice, test))


def _spread(choice: Choice, function: Callable[[Any], Any]) -> list[Any]:
    options, (low, high) = choice.options, bounds_of(choice.index)
    return [function(options[at]) if at in options else NO_ENTRY for at in range(low, high + 1)]


def is_small(value: Any) -> bool:
    """Whether it can be an argument of a table."""
    if type(value) is Traced:
        return not (value.shape or value.fraction_bits or is_real(value))
    return value.is_constant() if type(value) is Choice else is_constant(value)


def _axes(values: Sequence[Any]) -> tuple[list[Traced], list[int | None]]:
    """The distinct indices, and which of them each value has."""
    axes: dict[int, tuple[int, Traced]] = {}
    places: list[int | None] = []
    for value in values:
        index = value.index if type(value) is Choice else value
        is_index = type(index) is Traced
        number = index.node().value_number if is_index else 0
        places.append(axes.setdefault(number, (len(axes), index))[0] if is_index else None)
    return [index for _, index in axes.values()], places


def _span(index: Traced) -> int:
    low, high = bounds_of(index)
    return high - low + 1


@unguarded
def entry_count(values: Sequence[Any]) -> float:
    """Of a table over these values, or infinity if there can be none."""
    return math.prod(map(_span, _axes(values)[0])) if all(map(is_small, values)) else math.inf


def fits_table(values: Sequence[Any]) -> bool:
    return entry_count(values) <= limits.TABULATED_ENTRIES


def _meaning(value: Any) -> Callable[[int], Any]:
    if type(value) is Choice:
        return functools.partial(lambda options, at: options.get(at, NO_ENTRY), value.options)
    return BUILTIN[value.kind]


@unguarded
def tabled(function: Callable[..., Any], values: Sequence[Any]) -> Any:
    """`function(*values)`, for a pure function and values that fit a table."""
    axes, places = _axes(values)
    if current().settings.patience and math.prod(map(_span, axes)) > limits.QUICK_ENTRIES:
        branching.lose_patience()  # A table of the whole function is smaller.
    meanings = [None if at is None else _meaning(v) for v, at in zip(values, places, strict=True)]
    given = list(zip(values, places, meanings, strict=True))

    def entry(point: tuple[int, ...]) -> Any:
        arguments = [meaning(point[at or 0]) if meaning else v for v, at, meaning in given]
        if any(argument is NO_ENTRY for argument in arguments):
            return NO_ENTRY
        try:
            return function(*arguments)
        except Exception as error:
            return Raised(error.with_traceback(None))

    domains = (range(low, high + 1) for low, high in map(bounds_of, axes))
    return from_table(axes, list(map(entry, itertools.product(*domains))))


class Raised:
    """In place of a result."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def _lookup(axes: Sequence[Traced], entries: list[Any]) -> Traced:
    table = exact_array(entries)
    nodes = [axis.node() for axis in axes]
    sizes, starts = list(map(_span, axes)), [node.interval[0] for node in nodes]
    exact = Origin.FUNCTION, starts, table_errors.EXACT
    node = tables.lookup(nodes, table.reshape(1, *sizes), 0, *exact)
    return builtin(Traced.of(node, (), "boolean" if table.dtype == bool else "integer"))


def _of_one_index(index: Traced, results: dict[int, Any]) -> Any:
    """What needs no table, and lets a fact about the result become one about the index."""
    kinds = set(map(type, results.values()))
    if kinds == {bool}:
        for wanted in (True, False):
            if len(places := [at for at, result in results.items() if result is wanted]) == 1:
                found = holds(index == places[0])
                return as_value(found if wanted else decide(negated(found)))
    elif kinds == {int}:
        if len(offsets := {result - at for at, result in results.items()}) == 1:
            ends = min(results), max(results)
            if ends != bounds_of(index):
                current().has_open_guards = True
                index = arithmetic.within(index, *ends, "narrow")
            offset = offsets.pop()
            return builtin(index + offset if offset else index.retyped("integer"))
    elif kinds <= {str, float}:
        return Choice(index, results)
    return NO_ENTRY


def from_table(axes: Sequence[Traced], results: list[Any]) -> Any:
    """The result that the indices pick, of those for every combination of them in turn."""
    raised = {at: result.error for at, result in enumerate(results) if type(result) is Raised}
    valid = {at: x for at, x in enumerate(results) if x is not NO_ENTRY and at not in raised}
    if raised:
        nodes = [axis.node() for axis in axes]
        if not valid and len({type(error) for error in raised.values()}) == 1:
            raise status.deliberate(next(iter(raised.values())))
        starts, sizes = [node.interval[0] for node in nodes], list(map(_span, axes))
        raise_where(raised, sizes, nodes, starts)
        if not valid:
            raise branching.PathEndedError
        # A handler may have narrowed the indices, so they are read as they were.
        axes = [Traced.of(node, ()) for node in nodes]
        if list(map(_span, axes)) != sizes:
            return _in_narrowed_table(axes, starts, sizes, results)
    numbers: dict[Any, int] = {}
    numbered = {
        at: numbers.setdefault(key_of(x) if is_constant(x) else _identity(x), len(numbers))
        for at, x in valid.items()
    }
    first = next(iter(valid.values()), None)
    if len(numbers) <= 1:
        return first
    if len(axes) == 1:
        low = bounds_of(axes[0])[0]
        short = _of_one_index(axes[0], {low + at: result for at, result in valid.items()})
        if short is not NO_ENTRY:
            return short
    if all(type(result) in (int, bool) for result in valid.values()):
        if max(map(abs, valid.values())) >= LARGEST:
            refuse(f"a result has more than {limits.VALUE_BITS} bits", "use narrower arguments")
        return _lookup(axes, [valid.get(at, first) for at in range(len(results))])
    distinct = list({numbered[at]: result for at, result in valid.items()}.values())
    index = _lookup(axes, [numbered.get(at, 0) for at in range(len(results))])
    if all(type(result) is float for result in distinct):
        return Choice(index, dict(enumerate(distinct)))
    return pick(index, distinct)


def _identity(value: Any) -> Any:
    """Equal lists that a table's function made are as good as one."""
    is_flat = type(value) is list and all(map(is_constant, value))
    return (list, key_of(tuple(value))) if is_flat else id(value)


def _in_narrowed_table(
    axes: Sequence[Traced], starts: list[int], sizes: list[int], results: list[Any]
) -> Any:
    places = np.arange(len(results)).reshape(sizes)
    ends = zip(map(bounds_of, axes), starts, strict=True)
    kept = places[tuple(slice(low - start, high - start + 1) for (low, high), start in ends)]
    left = (results[at] for at in kept.ravel().tolist())
    return from_table(axes, [NO_ENTRY if type(result) is Raised else result for result in left])
