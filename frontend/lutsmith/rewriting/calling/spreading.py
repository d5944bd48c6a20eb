"""Lets code that knows only ordinary values take a choice, or a list of an encrypted length.

The code runs once for each option or each length, under the condition that it is the one. So every
pure function works on them, though one that has a substitute of its own is much cheaper.
"""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from lutsmith.base import limits
from lutsmith.base.extension import ExtensionPoint, Function
from lutsmith.control import effects, journal
from lutsmith.control.combining import new_container
from lutsmith.ir.trace import unguarded
from lutsmith.rewriting.calling import purity
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of, check_capacity, is_variable
from lutsmith.values.traced import Traced
from lutsmith.variable import choosing, floats, sequences

ITERATOR_OVER = ExtensionPoint()
"""Takes items, and the container that they were computed from; see language/collecting.py."""

# Beside an encrypted number, so few options are cheaper one by one than as a table.
_FEW_OPTIONS = 8


def is_spread(value: Any) -> bool:
    return type(value) is Choice or (is_variable(value) and isinstance(value, list | tuple | deque))


def each_length(container: Any, compute: Function, in_place: bool = False) -> Any:
    """`compute` gets a container with a plain length: a copy, or with `in_place` this one."""
    slots, length = sequences.dense(container)
    gives_iterator = []

    def of_length(count: int) -> Any:
        if in_place:
            journal.will_change(container)
            journal.restore(container, list(slots[:count]))
        result = compute(container if in_place else new_container(container, list(slots[:count])))
        if not effects.is_iterator(result):
            return result
        # It could not advance once its side has closed.
        gives_iterator.append(True)
        items = journal.note_new(list(itertools.islice(result, limits.CAPACITY + 1)))
        check_capacity(len(items))
        return items

    low, high = bounds_of(length)
    result = choosing.each_value(length, range(max(low, 0), min(high, len(slots)) + 1), of_length)
    return ITERATOR_OVER.call(result, container) if gives_iterator else result


@unguarded
def _suits_table(function: Any, values: Sequence[Any]) -> bool:
    is_operator = getattr(function, "__module__", None) in ("_operator", "builtins")
    if not ((is_operator or purity.is_pure(function)) and choosing.fits_table(values)):
        return False
    choices = [value for value in values if type(value) is Choice]
    has_floats = any(float in map(type, choice.options.values()) for choice in choices)
    are_few = all(len(choice.options) <= _FEW_OPTIONS for choice in choices)
    return has_floats or not (are_few and Traced in map(type, values))


def spread(compute: Function, args: Sequence[Any], kwargs: dict[str, Any], pure: Any) -> Any:
    """`compute(*args, **kwargs)`. On plain values, the function `pure` gives the same."""
    values = [*args, *kwargs.values()]

    def call(function: Function, *values: Any) -> Any:
        return function(*values[: len(args)], **dict(zip(kwargs, values[len(args) :], strict=True)))

    if any(type(value) is Traced and value.fraction_bits for value in values):
        values = list(map(floats.as_fixed, values))
    if _suits_table(pure, values):
        return choosing.tabled(functools.partial(call, pure), values)
    for place, value in enumerate(values):
        if is_spread(value):
            each: Callable[..., Any] = (
                choosing.each_option if type(value) is Choice else each_length
            )
            before, after = values[:place], values[place + 1 :]
            return each(value, lambda x: call(compute, *before, x, *after))  # noqa: B023
    return call(compute, *values)
