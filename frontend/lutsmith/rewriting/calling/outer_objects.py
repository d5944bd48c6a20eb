"""Undoes a trace's changes to the objects that are older than it, if one now holds a stand-in.

`stock[i] -= 1` on a global list would otherwise leave the user's list full of them. The plain
changes are undone too, since a flag may speak of the rest, as that of a lazy loader does.
"""

from collections.abc import Iterator
from types import CellType
from typing import Any

from lutsmith.base.contents import are_identical, attributes_of, base_of, slots_of
from lutsmith.base.locations import is_users
from lutsmith.control import journal
from lutsmith.rewriting.calling.reachable import is_users_class, reached
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.stand_ins import StandIn

_ABSENT = object()


def _places(function: Any) -> Iterator[Any]:
    for value, _ in reached([function]):
        if type(value) in (CellType, dict, list):
            yield value
        elif issubclass(type(value), type):
            yield from [value] * is_users_class(value)
        elif type(value) is not tuple:
            yield from [value.__globals__] if is_users(value) else ()
            yield from [value] if base_of(value) or slots_of(value) else ()
            yield from [own] if (own := attributes_of(value)) is not None else ()


def _snapshot(place: Any) -> Any:
    return dict(vars(place)) if issubclass(type(place), type) else journal.snapshot(place)


def _changed_keys(now: dict[Any, Any], before: dict[Any, Any]) -> list[Any]:
    return [key for key in now | before if now.get(key, _ABSENT) is not before.get(key, _ABSENT)]


def _new_parts(place: Any, before: Any) -> list[Any] | None:
    """None if it is as before."""
    now = _snapshot(place)
    if type(place) is CellType:
        return None if now is before else [now]
    if type(now) is dict:
        return [now.get(key) for key in _changed_keys(now, before)] or None
    return None if are_identical(now, before) else now


def _restore(place: Any, before: Any) -> None:
    if not issubclass(type(place), type):
        return journal.restore(place, before)
    for name in _changed_keys(_snapshot(place), before):
        type.__setattr__(place, name, before[name]) if name in before else delattr(place, name)
    return None


class OuterObjects:
    """What the function can reach before it runs. Its methods need a running trace."""

    def __init__(self, function: Any) -> None:
        self._saved = {id(place): (place, _snapshot(place)) for place in _places(function)}

    def hold_encrypted(self) -> bool:
        parts = [part for saved in self._saved.values() for part in _new_parts(*saved) or ()]
        return any(
            x.memory.encrypted if type(x) is PlainArray else issubclass(type(x), StandIn)
            for x, _ in reached(parts)
        )

    def restore(self) -> None:
        for place, before in self._saved.values():
            if _new_parts(place, before) is not None:
                _restore(place, before)
