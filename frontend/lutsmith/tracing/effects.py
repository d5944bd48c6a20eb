"""Refuses changes that the journal would not see."""

import dis
import functools
import gc
from collections.abc import Iterator, Mapping, Sequence
from types import CellType, CodeType, FrameType
from typing import Any, TypeVar

import numpy as np

from lutsmith.tracing.drafts import known_sheet
from lutsmith.tracing.journal import MOVE_OUT, is_fresh
from lutsmith.tracing.locations import is_users
from lutsmith.tracing.state import active, current, refuse

T = TypeVar("T")

# Python calls these itself, so they run as they were written.
_IMPLICIT = """
    enter exit iter next reversed contains len bool neg pos abs invert int index float
    eq ne lt le gt ge hash getattr get
"""
_STORES = {"STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "STORE_GLOBAL", "DELETE_SUBSCR"}
_MUTATORS = {"append", "extend", "insert", "pop", "remove", "add", "update", "clear", "print"}

# A generator keeps its sources in its frame and its cells, and zip and map keep theirs in a tuple.
_LINKS = (Iterator, FrameType, CellType)
_MOST_ZIPPED = 64


def _changes_state(code: CodeType) -> bool:
    return not _MUTATORS.isdisjoint(code.co_names) or any(
        step.opname in _STORES or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in dis.get_instructions(code)
    )


@functools.lru_cache(maxsize=256)
def _changing_method(kind: type) -> str | None:
    for name in _IMPLICIT.split():
        method = getattr(kind, f"__{name}__", None)
        if is_users(method) and _changes_state(method.__code__):
            return f"{kind.__name__}.__{name}__"
    return None


def touch(value: T) -> T:
    """Comes before Python may call one of the value's special methods."""
    if current().sides and (method := _changing_method(type(value))):  # type: ignore[arg-type]
        refuse(f"{method} may change something under an encrypted condition", MOVE_OUT)
    return value


def consume(iterable: T) -> T:
    """Comes before iterating. Advancing an iterator is a change that cannot be undone."""
    if not isinstance(iterable, Iterator):
        return touch(iterable)
    if not is_fresh(iterable) or id(iterable) in current().spent:
        refuse(
            "how far this iterator has advanced would depend on an encrypted condition",
            "make a list of it first",
        )
    return iterable


def spend(iterator: Iterator[Any]) -> None:
    """Notes that it has advanced to an encrypted point, as have the iterators that it draws on."""
    found: dict[int, Any] = {}
    pending: list[Any] = [iterator]
    while pending:
        part = pending.pop()
        is_link = isinstance(part, _LINKS) or (type(part) is tuple and len(part) <= _MOST_ZIPPED)
        if is_link and id(part) not in found:
            found[id(part)] = part
            pending += gc.get_referents(part)
    current().spent.update(found)


def call_on_memory(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Calls compiled code on plain arrays, and finds out afterwards which of them it changed."""
    operands = [getattr(function, "__self__", None), *args, *kwargs.values()] if active() else []
    arrays = [(array, known_sheet(array)) for array in operands if isinstance(array, np.ndarray)]
    watched = [
        (array, sheet, array.tobytes())
        for array, sheet in arrays
        if not is_fresh(sheet) or (sheet and sheet.is_entangled)
    ]
    result = function(*args, **kwargs)
    for array, sheet, before in watched:
        if array.tobytes() != before:
            if not (sheet and is_fresh(sheet)):
                refuse(
                    f"{function.__name__} changes an array under an encrypted condition",
                    "assign with a[...] = value",
                )
            sheet.write()
    for _, sheet in arrays:
        if sheet and isinstance(result, Iterator):
            sheet.is_lent = True
    return result
