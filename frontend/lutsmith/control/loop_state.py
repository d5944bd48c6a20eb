"""The variables, items and array elements that the turns of a loop change.

Each is a *slot*. A slot whose encrypted parts change, in a structure that does not, is carried from
turn to turn. Any other must be a variable that each turn assigns before it reads it.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from types import CellType
from typing import Any

import numpy as np

from lutsmith.control import journal
from lutsmith.control.combining import is_same
from lutsmith.control.journal import UNBOUND
from lutsmith.control.merging import PartlyBound
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import Status, current
from lutsmith.values.items import holds_items, is_variable
from lutsmith.values.memory import Storage
from lutsmith.values.traced import Traced


class CannotRollError(Exception):
    """The turns of a loop differ in more than the encrypted values that they carry."""


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple) and not is_variable(value)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for item in value if _is_sequence(value) else ():
        yield from _parts(item)


def leaves(value: Any) -> list[Traced]:
    return [part for part in _parts(value) if type(part) is Traced and part.size]


def _mutable_parts(value: Any) -> list[Any]:
    arrays = [leaf.storage for leaf in leaves(value) if leaf.ndim]
    return arrays + [part for part in _parts(value) if type(part) is list]


def are_alike(a: Any, b: Any) -> bool:
    """Whether they differ only in their encrypted elements."""
    if type(a) is Traced and type(b) is Traced:
        forms = [(x.shape, x.kind, x.fraction_bits, x.types) for x in (a, b)]
        return forms[0] == forms[1]
    if _is_sequence(a) and type(a) is type(b):
        return len(a) == len(b) and all(map(are_alike, a, b))
    return is_same(a, b)


def rebuilt(value: Any, nodes: Iterator[Node]) -> Any:
    """A copy with the next of `nodes` in place of each leaf."""
    if type(value) is not Traced or not value.size:
        return type(value)(rebuilt(x, nodes) for x in value) if _is_sequence(value) else value
    return Traced.of(next(nodes), value.shape, value.kind, value.fraction_bits).typed(value.types)


def successor(start: Any, end: Any, nodes: Iterator[Node]) -> Any:
    """What a value is after the loop. If a turn may keep an array, it may still be the first."""
    value = rebuilt(start, nodes)
    if any(leaf.storage.may_be_aliased for leaf in leaves(end)):
        for leaf, first in itertools.product(leaves(value), leaves(start)):
            leaf.storage.may_alias(first.storage)
    return value


def _items_of(place: Any, state: Any) -> dict[Any, Any]:
    """A snapshot of anything but a storage, as its values by their keys."""
    if type(place) is CellType:
        return {None: state}
    if isinstance(place, set):
        return dict.fromkeys(state)
    return state if isinstance(state, dict) else dict(enumerate(state))


@dataclass
class Slot:
    place: Any
    key: Any
    """Of a storage, a mask of its elements."""
    is_carried: bool = True

    def get(self) -> Any:
        place = self.place
        if isinstance(place, Status):
            node = getattr(place, self.key)
            return node and Traced.of(node, ())
        if isinstance(place, Storage):
            return Traced.new(place.ids[self.key], place.kind, place.fraction_bits)
        return _items_of(place, journal.snapshot(place))[self.key]

    def set(self, value: Any) -> None:
        place = self.place
        if isinstance(place, Status):
            return setattr(place, self.key, value.node())
        journal.save(place)
        if isinstance(place, Storage):
            place.ids[self.key] = value.ids
        elif type(place) is CellType:
            journal.restore(place, value)
        else:
            state = journal.snapshot(place)
            state[self.key] = value
            journal.restore(place, state)

    def check_unshared(self, start: Any, copy: Any, end: Any) -> None:
        """A carried list or array is a copy. That cannot show if each turn only makes a new one."""
        trace = current()
        older = _mutable_parts(start) + _mutable_parts(copy)
        if any(id(part) in trace.sides[0].saved for part in older) or any(
            not journal.is_fresh(part) or id(part) in trace.aliases for part in _mutable_parts(end)
        ):
            raise CannotRollError


class LoopState:
    def __init__(self) -> None:
        self.slots: dict[tuple[int, Any], Slot] = {}

    def carried(self) -> list[Slot]:
        return [slot for slot in self.slots.values() if slot.is_carried]

    def uncarried(self) -> list[Slot]:
        return [slot for slot in self.slots.values() if not slot.is_carried]

    def note_changes(self, value: Node | None, is_set: Node | None) -> bool:
        """Reads the journal, given the status before. Returns whether that showed a new slot."""
        status = current().status
        found = [self._note(*entry) for entry in current().sides[0].saved.values()]
        for key, before in ("value", value), ("is_set", is_set):
            if (after := getattr(status, key)) is not before:
                values = (node and Traced.of(node, ()) for node in (before, after))
                found.append(self._note_item(status, key, *values))
        return any(found)

    def _note(self, place: Any, before: Any) -> bool:
        after = journal.snapshot(place)
        if isinstance(place, Storage):
            return self._note_elements(place, before, after)
        if holds_items(before) or holds_items(after):
            raise CannotRollError
        old, new = _items_of(place, before), _items_of(place, after)
        if len(old) != len(new) or not all(map(is_same, old, new)):
            raise CannotRollError
        found = [self._note_item(place, key, old[key], new[key]) for key in old]
        return any(found)

    def _note_item(self, place: Any, key: Any, before: Any, after: Any) -> bool:
        if (id(place), key) in self.slots or is_same(before, after):
            return False
        if type(before) is PartlyBound and after is UNBOUND:
            return False
        is_carried = before is not UNBOUND and are_alike(before, after)
        if not is_carried and type(place) is not CellType:
            raise CannotRollError
        self.slots[id(place), key] = Slot(place, key, is_carried)
        return True

    def _note_elements(self, storage: Storage, before: Any, after: Any) -> bool:
        if before[1] != after[1]:
            raise CannotRollError
        known = self.slots.get((id(storage), None))
        mask = known.key if known else np.zeros(storage.ids.shape, bool)
        if not (added := (before[0] != after[0]) & ~mask).any():
            return False
        self.slots[id(storage), None] = Slot(storage, mask | added)
        return True
