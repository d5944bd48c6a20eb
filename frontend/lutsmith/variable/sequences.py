"""Operations on the runs of a container whose size is encrypted; see values/items.py.

An operation that needs an item's place first makes the runs *dense*, which joins them into one.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from lutsmith.arrays.indexing import pick
from lutsmith.control import branching, status
from lutsmith.control.branching import Condition, all_of, any_of, as_value, negated
from lutsmith.control.combining import new_container
from lutsmith.ir.facts import Facts
from lutsmith.ir.trace import current, unguarded
from lutsmith.values.items import Run, bounds_of, contents_for, items_in, runs_of, tidied
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import slices
from lutsmith.variable.choosing import holds

T = TypeVar("T")
Entry = tuple[Condition, Any]
"""Whether an item is there, and the item."""


def _derived(container: Any, name: str, compute: Callable[[tuple[Run, ...]], T]) -> T:
    """Is computed without the open conditions, so that it holds on every path."""
    trace = current()
    if (items := items_in(container)) is None or trace.trial:
        return compute(runs_of(container))
    if name not in items.derived:
        with trace.knowing(Facts(trace.graph)):
            items.derived[name] = compute(items.runs)
    return items.derived[name]  # type: ignore[no-any-return]


def _total(runs: Sequence[Run]) -> Any:
    lengths = [run.length for run in runs] or [0]
    total = sum(lengths[1:], lengths[0])
    return builtin(total.retyped("integer")) if type(total) is Traced else total


@unguarded
def length_of(container: Any) -> Any:
    return _derived(container, "length", _total)


@unguarded
def is_within(place: int, run: Run) -> Condition:
    if run.is_full:
        return place < run.length  # type: ignore[no-any-return]
    is_flag = run.length.kind == "boolean"
    return holds(run.length if is_flag else place < run.length)


def entries_of(runs: Sequence[Run]) -> Iterator[Entry]:
    for run in runs:
        for place, slot in enumerate(run.slots):
            if (is_there := is_within(place, run)) is not False:
                yield is_there, slot


def runs_for(entries: Sequence[Entry]) -> list[Run]:
    """A run for each."""
    lengths = (1 if is_there is True else as_value(is_there) for is_there, _ in entries)
    runs = zip(entries, lengths, strict=True)
    return [Run((item,), length) for (_, item), length in runs if length is not False]


def by_number(number: Any, option: Callable[[int], Any]) -> Any:
    """`option(number)`, for a function that computes nothing."""
    low, high = bounds_of(number)
    options = [option(value) for value in range(low, high + 1)]
    if low == high:
        return options[0]
    return pick(number - low if low else number.retyped("integer"), options)


def _joined(a: Run, b: Run) -> Run:
    def slot(place: int, length: int) -> Any:
        is_first = place < length
        return a.slots[place] if is_first else b.slots[min(place - length, len(b.slots) - 1)]

    places = range(len(a.slots) + len(b.slots))
    slots = tuple(by_number(a.length, functools.partial(slot, place)) for place in places)
    return Run(slots, a.length + b.length)


def _dense(runs: Sequence[Run]) -> Run:
    if len(runs) <= 1:
        return runs[0] if runs else Run((), 0)
    return _joined(_dense(runs[: len(runs) // 2]), _dense(runs[len(runs) // 2 :]))


@unguarded
def dense(container: Any) -> Run:
    slots = _derived(container, "dense", lambda runs: _dense(runs).slots)
    return trimmed(slots, length_of(container))


def trimmed(slots: Sequence[Any], length: Any) -> Run:
    """Without the slots that the length cannot reach."""
    return Run(tuple(slots[: max(bounds_of(length)[1], 0)]), slices.simplest(length))


@unguarded
def made(like: Any, runs: Sequence[Run]) -> Any:
    """A new container of the same class."""
    return new_container(like, contents_for(type(like), runs))


@unguarded
def place_in(length: Any, index: Any, message: str) -> Any:
    """The index, counted from the start. Raises IndexError where it is out of range."""
    place = slices.from_start(slices.whole(index), length)
    with status.checking():
        status.require(holds(place >= 0), IndexError(message))
        status.require(holds(place < length), IndexError(message))
    return place


def _clamped_slot(run: Run, place: int) -> Any:
    return run.slots[min(max(place, 0), len(run.slots) - 1)]


def at_end(entries: Sequence[Entry]) -> Any:
    """The last item that is there, if any is."""
    result = entries[0][1]
    for is_there, item in entries[1:]:
        result = branching.select(is_there, item, result)
    return result


@unguarded
def item_at(container: Any, index: Any, message: str = "index out of range") -> Any:
    runs = runs_of(container)
    place = place_in(length_of(container), index, message)
    if type(place) is int and place < bounds_of(runs[0].length)[0]:
        return runs[0].slots[place]
    if type(index) is int and index in (0, -1) and len(runs) > 1:
        entries = list(entries_of(runs))
        return at_end(entries[::-1] if index == 0 else entries)
    return by_number(place, functools.partial(_clamped_slot, dense(container)))


def _either(flag: Any, a: Any, b: Any) -> Any:
    return branching.select(holds(flag), a, b)


@unguarded
def replaced(container: Any, place: Any, value: Any) -> Run:
    run = dense(container)
    return Run(tuple(_either(place == at, value, x) for at, x in enumerate(run.slots)), run.length)


@unguarded
def inserted(container: Any, index: Any, value: Any) -> list[Run]:
    if type(index) is int and index == 0:
        return [Run((value,), 1), *runs_of(container)]
    run = dense(container)
    place = slices.clamped(index, run.length)
    stays, moves = (*run.slots, value), (value, *run.slots)
    slots = (
        _either(at < place, a, _either(at == place, value, b))
        for at, (a, b) in enumerate(zip(stays, moves, strict=True))
    )
    return [Run(tuple(slots), run.length + 1)]


def without_first(entries: Sequence[Entry], is_wanted: Sequence[Condition]) -> list[Entry]:
    """Without the first of those that are wanted."""
    kept, has_passed = [], False
    for (is_there, item), wanted in zip(entries, is_wanted, strict=True):
        kept.append((all_of(is_there, any_of(has_passed, negated(wanted))), item))
        has_passed = any_of(has_passed, all_of(is_there, wanted))  # type: ignore[assignment]
    return kept


@unguarded
def without(container: Any, index: Any, place: Any) -> list[Run]:
    """The other items, given an index that is in range, and its place."""
    runs = list(runs_of(container))
    if type(index) is int and index == -1 and bounds_of(runs[-1].length)[0] > 0:
        return [*runs[:-1], Run(runs[-1].slots[:-1], slices.simplest(runs[-1].length - 1))]
    if type(index) is int and index in (0, -1) and len(runs) > 1:
        step = 1 if index == 0 else -1
        entries = list(entries_of(runs))[::step]
        return runs_for(without_first(entries, [True] * len(entries))[::step])
    run = dense(container)
    pairs = enumerate(zip(run.slots, run.slots[1:], strict=False))
    is_last = type(index) is int and index == -1
    slots = [a if is_last else _either(at < place, a, b) for at, (a, b) in pairs]
    return [trimmed(slots, slices.larger(run.length - 1, 0))]


def _reversed(run: Run) -> Run:
    def slot(place: int, length: int) -> Any:
        return _clamped_slot(run, length - 1 - place)

    places = range(len(run.slots))
    return Run(tuple(by_number(run.length, functools.partial(slot, p)) for p in places), run.length)


@unguarded
def reversed_runs(runs: Sequence[Run]) -> list[Run]:
    return tidied(map(_reversed, reversed(runs)))


@unguarded
def sliced(container: Any, key: slice) -> list[Run]:
    is_reversed, start, stop, step = slices.forwards(key)
    if start is None and stop is None and step == 1:
        runs = runs_of(container)
        return reversed_runs(runs) if is_reversed else list(runs)
    run = _reversed(dense(container)) if is_reversed else dense(container)
    first, count = slices.window(start, stop, run.length)
    places = range(0, min(bounds_of(count)[1], len(run.slots) - bounds_of(first)[0]), step)

    def slot(place: int, first: int) -> Any:
        return _clamped_slot(run, first + place)

    slots = [by_number(first, functools.partial(slot, place)) for place in places]
    length = count if step == 1 else (count + step - 1) // step
    return [trimmed(slots, slices.smaller(length, len(slots)))]
