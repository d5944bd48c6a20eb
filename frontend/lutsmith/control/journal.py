"""Records what one side of an encrypted branch changes, so that the other side starts afresh.

Every change to an object that is older than the innermost open side must come after
`will_change`, or be refused. An object counts as older unless `note_new` has said otherwise.
"""

import gc
import sys
from types import CellType
from typing import Any, TypeVar

from lutsmith.base.contents import attributes_of, contents_of, fill
from lutsmith.ir.trace import current, refuse
from lutsmith.values.items import holds_items
from lutsmith.values.memory import Memory, Storage

T = TypeVar("T")

UNBOUND: Any = object()
"""The state of a variable that has no value."""

MOVE_OUT_ADVICE = "compute the value in the branch, and do this after it"


def note_new(value: T) -> T:
    """Notes a new object. Only the side that made it can see it, so it may change freely."""
    trace = current()
    if trace.sides:
        trace.created_at[id(value)] = value, next(trace.clock)
    return value


def note_new_instance(value: T) -> T:
    if current().sides and (attributes := attributes_of(value)) is not None:
        note_new(attributes)
    return note_new(value)


def is_fresh(value: Any) -> bool:
    """Whether no encrypted condition has opened since the object was made."""
    trace = current()
    if not trace.sides:
        return True
    if isinstance(value, Memory):
        return value.created_at > trace.sides[-1].opened
    return trace.created_at.get(id(value), (0, -1))[1] > trace.sides[-1].opened


def snapshot(place: Any) -> Any:
    if type(place) is CellType:
        try:
            return place.cell_contents
        except ValueError:
            return UNBOUND
    if isinstance(place, Storage):
        return place.ids.copy(), place.fraction_bits
    return contents_of(place)


def restore(place: Any, state: Any) -> None:
    if type(place) is CellType:
        place.cell_contents = state
        if state is UNBOUND:
            del place.cell_contents
    elif isinstance(place, Storage):
        place.ids[...], place.fraction_bits = state
    else:
        if holds_items(state):
            current().resized.setdefault(id(place), (place, contents_of(place)))
        fill(place, state)


def is_unsaved(place: Any) -> bool:
    """Whether a change to it would be this side's first to an older object."""
    sides = current().sides
    return bool(sides) and id(place) not in sides[-1].saved and not is_fresh(place)


def save(place: Any) -> None:
    if is_unsaved(place):
        current().sides[-1].saved[id(place)] = place, snapshot(place)


def will_change(place: Any) -> None:
    """Comes before every change to a storage, a container, a slot or a shared variable."""
    trace = current()
    if isinstance(place, Memory):
        place.write()
    elif id(place) in trace.aliases:
        _check_unaliased(place)
    if trace.sides:
        save(place)


def may_alias(copy: Any, sources: list[Any]) -> None:
    """Notes that in Python a merged container would be one of its sources."""
    aliases = current().aliases
    current().copied_at[id(copy)] = current().locate()
    members = [copy, *sources]
    groups = [aliases.get(id(member)) or {id(member): member} for member in members]
    largest = max(groups, key=len)
    for group in groups:
        if group is not largest:
            largest.update(group)
            aliases.update(dict.fromkeys(group, largest))
    aliases.update(dict.fromkeys(map(id, members), largest))


def _is_held_elsewhere(group: dict[int, Any], place: Any) -> bool:
    trace = current()
    others = [member for member in group.values() if member is not place]
    unreferenced: list[Any] = []  # Shows the reference count of a container that only we hold.
    group[id(unreferenced)] = unreferenced
    others.append(unreferenced)
    del unreferenced
    ours = trace.created_at, trace.namespaces, trace.resized
    *counts, baseline = (sys.getrefcount(x) - sum(id(x) in own for own in ours) for x in others)
    del group[id(others[-1])]
    return any(count > baseline for count in counts)


def _check_unaliased(place: Any) -> None:
    """A change is safe if nothing else still refers to the containers that this one may be."""
    trace = current()
    group = trace.aliases[id(place)]
    # A cycle of garbage may be all that holds one.
    if _is_held_elsewhere(group, place) and (gc.collect(), _is_held_elsewhere(group, place))[1]:
        trace.must_keep_objects_at.update(filter(None, map(trace.copied_at.get, group)))
        refuse(
            f"an encrypted condition or index decides whether this {type(place).__name__} is the"
            " same object as another, so it cannot be changed in place",
            "change it through its index or inside the branch, or copy it if that is meant",
        )
    for key in group:
        trace.aliases.pop(key, None)
