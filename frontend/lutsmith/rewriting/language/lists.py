"""Changes lists and deques whose length, or the place of the change, is encrypted."""

from collections.abc import Sequence
from typing import Any

from lutsmith.base.contents import base_of, contents_of
from lutsmith.control import journal, status
from lutsmith.control.branching import all_of, as_value
from lutsmith.ir.trace import refuse, unguarded
from lutsmith.rewriting.language import collecting
from lutsmith.values.choices import Choice
from lutsmith.values.items import Run, bounds_of, contents_for, is_variable, runs_of
from lutsmith.variable import sequences, slices
from lutsmith.variable.choosing import holds


@unguarded
def refill(container: Any, runs: Sequence[Run]) -> None:
    """Gives any built-in container these items."""
    if getattr(base_of(container), "maxlen", None) and container.maxlen is not None:
        refuse("a deque with maxlen cannot have an encrypted length", "use a list, and slice it")
    journal.will_change(container)
    former_size = 0 if is_variable(container) else len(contents_of(container))
    journal.restore(container, contents_for(type(container), runs, former_size))


def sliced(items: Any, key: slice) -> Any:
    kind: Any = () if isinstance(items, tuple) else []
    return sequences.made(
        kind, sequences.sliced(list(items) if type(items) is range else items, key)
    )


def pop(items: Any, index: Any = -1, /) -> Any:
    length = sequences.length_of(items)
    status.require(holds(length > 0), IndexError(f"pop from empty {type(items).__name__}"))
    place = sequences.place_in(length, index, "pop index out of range")
    item = sequences.item_at(items, index)
    refill(items, sequences.without(items, index, place))
    return item


@unguarded
def object_at(items: Any, index: Any) -> Any:
    """The item itself, and no copy, so that it can be changed."""
    runs = runs_of(items)
    place = sequences.place_in(sequences.length_of(items), index, "index out of range")
    if len(runs) == 1 and type(place) is int:
        return runs[0].slots[place]
    if len(runs) == 1:
        return Choice(place, dict(enumerate(runs[0].slots)))
    entries, hits, count = list(sequences.entries_of(runs)), [], 0
    for number, (is_there, _) in enumerate(entries):
        hits.append((all_of(is_there, holds(place == count)), number))
        count = count + as_value(is_there)
    number = sequences.at_end([hit for hit in hits if hit[0] is not False] or hits)
    slots = dict(enumerate(item for _, item in entries))
    return slots[number] if type(number) is int else Choice(number, slots)


def _write_item(items: Any, index: Any, value: Any) -> None:
    place = sequences.place_in(sequences.length_of(items), index, "assignment index out of range")
    first, *others = runs_of(items)
    if type(place) is int and place < (bounds_of(first.length)[0] if others else len(first.slots)):
        slots = (*first.slots[:place], value, *first.slots[place + 1 :])
        refill(items, [Run(slots, first.length), *others])
    else:
        refill(items, [sequences.replaced(items, place, value)])


def write(items: Any, key: Any, value: Any) -> None:
    if type(key) is not slice:
        return _write_item(items, key, value)
    if key.step is not None:
        refuse("a slice with a step cannot be assigned or deleted here", "build a new list instead")
    length, middle = sequences.length_of(items), collecting.runs_in(value)
    start = 0 if key.start is None else slices.clamped(key.start, length)
    before, after = sequences.sliced(items, slice(start)), []
    if key.stop is not None:
        stop = slices.larger(slices.clamped(key.stop, length), start)
        after = sequences.sliced(items, slice(stop, None))
    return refill(items, [*before, *middle, *after])
