"""Gathers the items of any iterable into a list, and unpacks them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from lutsmith.control import effects, journal, status
from lutsmith.control.branching import Condition, as_value
from lutsmith.ir.trace import current, refuse, setting, unguarded
from lutsmith.rewriting.calling import spreading
from lutsmith.rewriting.language import iteration
from lutsmith.rewriting.language.iteration import Step, iterable
from lutsmith.strings import layout
from lutsmith.values.items import Run, contents_for, full_run, is_variable, runs_of
from lutsmith.values.opaque import Maybe
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import sequences
from lutsmith.variable.choosing import holds

Shape: TypeAlias = tuple["Shape | str", ...]
"""The targets of an unpacking: `a, *b, (c, d)` has the shape `("", "*", ("", ""))`."""


def _count_of(flags: list[Condition]) -> Any:
    """How many hold, of conditions that each imply those before."""
    uncertain = [flag for flag in flags if not isinstance(flag, bool)]
    if uncertain and all(flag.name == "less" for flag in uncertain):
        # Steps over a run are `place < length`, and that length is the count.
        first, length = len(flags) - len(uncertain), uncertain[0].operands[1]
        pairs = [(flag.operands[0].interval, flag.operands[1].value_number) for flag in uncertain]
        expected = [((place, place), length.value_number) for place in range(first, len(flags))]
        if pairs == expected and first <= length.interval[0] and length.interval[1] <= len(flags):
            return builtin(Traced.of(length, ()))
    return sum(map(as_value, uncertain), len(flags) - len(uncertain))


@unguarded
def runs_of_steps(steps: Sequence[Step]) -> list[Run]:
    """Those that are in place make one run."""
    count = next((at for at, step in enumerate(steps) if not step.is_in_place), len(steps))
    length = _count_of([step.is_there for step in steps[:count]])
    first = Run(tuple(step.item for step in steps[:count]), length)
    return [first, *sequences.runs_for([step[:2] for step in steps[count:]])]


def runs_in(value: Any, in_any_order: bool = False) -> Sequence[Run]:
    if type(value) in (list, tuple):
        return runs_of(value)
    if not iteration.may_vary(value):
        return [full_run(iterable(value))]
    with setting(current(), "is_gathering", True):
        steps = [
            step for step in iteration.steps(value, in_any_order) if step.is_there is not False
        ]
    return runs_of_steps(steps)


@iteration.LISTED.implement
def list_of(value: Any = (), /) -> list[Any]:
    return journal.note_new(contents_for(list, runs_in(value)))  # type: ignore[no-any-return]


def tuple_of(value: Any = (), /) -> tuple[Any, ...]:
    return value if type(value) is tuple else tuple(contents_for(tuple, runs_in(value)))


@spreading.ITERATOR_OVER.implement
def _iterator_over(items: Any, source: Any) -> Iterator[Any]:
    return iteration.as_iterator(iteration.while_unchanged(source, iteration.steps(items)))


def listed(items: list[Any]) -> list[Any]:
    """For the list that a comprehension has made."""
    if current().unclaimed and Maybe in map(type, items):
        items = contents_for(list, runs_of_steps([*iteration.steps_of_items(items)]))
    return journal.note_new(items)


def concatenation(as_tuple: bool, *parts: Any) -> Any:
    """A display with starred items."""
    runs = [run for part in parts for run in runs_in(part)]
    return (
        tuple(contents_for(tuple, runs)) if as_tuple else journal.note_new(contents_for(list, runs))
    )


def _unpacked_variable(shape: Shape, items: list[Any]) -> list[Any]:
    """Python then makes the starred target a list of all that stands between the others."""
    length, count = sequences.length_of(items), len(shape) - ("*" in shape)
    status.require(holds(length >= count), ValueError("not enough values to unpack"))
    if "*" not in shape:
        status.require(holds(length <= count), ValueError("too many values to unpack"))
        return list(sequences.dense(items).slots[:count])
    star = shape.index("*")
    middle = sequences.sliced(items, slice(star, star - count or None))
    before = [sequences.item_at(items, at) for at in range(star)]
    after = [sequences.item_at(items, at) for at in range(star - count, 0)]
    return [*before, *contents_for(list, middle), *after]


def unpacked(shape: Shape, value: Any) -> Any:
    """What Python can assign to targets of this shape without iterating over anything else."""
    star = shape.index("*") if "*" in shape else None
    if iteration.has_own_steps(value) or (iteration.may_vary(value) and current().has_opaque):
        value = list_of(value)
    if is_variable(value):
        items = _unpacked_variable(shape, value)
    elif not any(isinstance(part, tuple) for part in shape):
        return iterable(value)
    else:
        items = list(itertools.islice(iterable(value), len(shape) + 1 if star is None else None))
    if len(items) == len(shape) or (star is not None and len(items) >= len(shape) - 1):
        for place, part in enumerate(shape):
            if isinstance(part, tuple):
                at = place if star is None or place < star else place - len(shape)
                items[at] = unpacked(part, items[at])
    return items


def each_unpacked(shape: Shape, values: Any) -> Iterable[Any]:
    return (unpacked(shape, value) for value in iterable(values)) if shape else iterable(values)


def _without_gaps(steps: Iterator[Step], is_shared: bool) -> Iterator[Step]:
    for step in steps:
        if step.is_there is True or step.is_in_place:
            yield step
            continue
        raises = current().raises
        effects.make_position_uncertain(steps)
        run = sequences.dense(sequences.made([], runs_of_steps([step, *steps])))
        if is_shared or current().raises != raises:
            refuse(
                "an iterator that skips items under an encrypted condition would have to run ahead",
                "make a list of it first",
            )
        yield from iteration.steps_of_runs([run])


def steps_in_place(value: Any, is_shared: bool = False) -> Iterator[Step]:
    """An iterator's items are gathered from its first gap on, so it may have no other consumer."""
    if type(value) is Text:
        return iteration.steps(layout.dense(value))
    if type(value) is list:
        return iteration.steps_of_list(value, closes_gaps=True)
    return _without_gaps(iteration.steps(value), is_shared and effects.is_iterator(value))
