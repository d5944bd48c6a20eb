"""The clauses of comprehensions, whose filters and iterables may depend on encrypted values.

No side stays open between clauses, since a generator expression is suspended there. Each clause
passes a *guard* to the next instead, and runs its expression under the guard that it gets.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lutsmith.control.branching import Condition, all_of, choose, only_if
from lutsmith.rewriting.language import collecting, iteration, logic
from lutsmith.rewriting.language.collecting import Shape
from lutsmith.rewriting.language.iteration import Step
from lutsmith.rewriting.language.logic import Thunk


class Guard(NamedTuple):
    holds: Condition
    is_in_place: bool


_ALWAYS = Guard(True, True)
_Clause = Iterator[tuple[Guard, Any]]


def _guarded(outer: Guard, steps: Iterator[Step], shape: Shape, is_first: bool) -> _Clause:
    for is_there, item, is_in_place in steps:
        is_there = is_there if outer.holds is True else all_of(outer.holds, is_there)
        if shape:
            is_there, item = only_if(is_there, lambda: _unpacked(shape, item))  # noqa: B023
        if is_there is not False:
            yield _ALWAYS if is_there is True else Guard(is_there, is_in_place and is_first), item


def _unpacked(shape: Shape, item: Any) -> Any:
    items = collecting.unpacked(shape, item)
    if type(items) in (list, tuple) and "*" not in shape and len(items) != len(shape):
        raise ValueError(f"expected {len(shape)} values to unpack, and got {len(items)}")
    return items


def each(items: Any, shape: Shape, in_any_order: bool) -> _Clause:
    return _guarded(_ALWAYS, iteration.steps(items, in_any_order), shape, is_first=True)


def each_under(guard: Guard, items: Thunk, shape: Shape, in_any_order: bool) -> _Clause:
    if guard.holds is True:
        return _guarded(guard, iteration.steps(items(), in_any_order), shape, is_first=False)
    holds, steps = only_if(guard.holds, lambda: list(iteration.steps(items(), in_any_order)))
    return _guarded(Guard(holds, False), iter(steps or ()), shape, is_first=False)


def passing(guard: Guard, test: Thunk) -> list[Guard]:
    holds = logic.truth(choose(guard.holds, lambda: logic.boolean(test()), lambda: False))
    return [] if holds is False else [_ALWAYS if holds is True else Guard(holds, False)]


def item_under(guard: Guard, element: Thunk) -> Any:
    if guard.holds is True:
        return element()
    holds, item = only_if(guard.holds, element)
    return iteration.as_item(Step(holds, item, guard.is_in_place))
