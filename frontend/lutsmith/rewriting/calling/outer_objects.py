"""Takes the encrypted values back out of the objects that are older than the traced function.

`stock[i] -= 1` on a global list would otherwise leave the user's list full of stand-ins.
"""

from collections.abc import Iterator
from types import CellType
from typing import Any

from lutsmith.base.contents import are_identical, attributes_of, base_of, slots_of
from lutsmith.control import journal
from lutsmith.rewriting.calling.reachable import reached
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.stand_ins import StandIn

_ABSENT = object()


def _places(function: Any) -> Iterator[Any]:
    for value, _ in reached([function]):
        if type(value) is CellType or base_of(value) or slots_of(value):
            yield value
        if (attributes := attributes_of(value)) is not None:
            yield attributes


def _is_encrypted(values: list[Any]) -> bool:
    return any(
        value.memory.encrypted if type(value) is PlainArray else issubclass(type(value), StandIn)
        for value, _ in reached(values)
    )


def _new_parts(place: Any, before: Any) -> list[Any]:
    now = journal.snapshot(place)
    if type(place) is CellType:
        return [now] * (now is not before)
    if type(now) is dict:
        return [
            x for key in now if now[key] is not before.get(key, _ABSENT) for x in (key, now[key])
        ]
    return [] if are_identical(now, before) else now


class OuterObjects:
    """What the function can reach before it runs. Its methods need a running trace."""

    def __init__(self, function: Any) -> None:
        self._saved = {id(place): (place, journal.snapshot(place)) for place in _places(function)}

    def _spoiled(self) -> list[tuple[Any, Any]]:
        return [saved for saved in self._saved.values() if _is_encrypted(_new_parts(*saved))]

    def hold_encrypted(self) -> bool:
        return bool(self._spoiled())

    def restore(self) -> None:
        for place, before in self._spoiled():
            journal.restore(place, before)
