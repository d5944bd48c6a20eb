"""Refuses changes that the journal cannot undo: to iterators, and by compiled code to arrays."""

import gc
import itertools
from collections.abc import Iterator
from types import CellType, FrameType
from typing import Any

import numpy as np

from lutsmith.control import finalizers
from lutsmith.control.journal import is_fresh
from lutsmith.ir.trace import active, current, refuse, unguarded
from lutsmith.values.plain_arrays import plain_storage_of

# A generator keeps its sources in its frame and its cells, and zip and map keep theirs in a tuple.
_LINKS = (Iterator, FrameType, CellType, vars(itertools)["_tee_dataobject"])
_MOST_ZIPPED = 64  # A longer tuple is data, and too slow to search at every step of a loop.
_TEE: type = type(itertools.tee(())[0])


def is_iterator(value: Any) -> bool:
    return hasattr(type(value), "__next__")


def _refuse_advancing() -> None:
    refuse(
        "how far this iterator has advanced would depend on an encrypted condition",
        "make a list of it first",
    )


def check_position_known(value: Any) -> None:
    if id(value) in current().uncertain_iterators and is_iterator(value):
        _refuse_advancing()


def will_advance(iterator: Any) -> None:
    """Comes before a change that cannot be undone, so only a new iterator may make it."""
    # The iterators of one tee share a buffer.
    parts = [iterator, *(gc.get_referents(iterator) if type(iterator) is _TEE else ())]
    if not (is_fresh(iterator) and current().uncertain_iterators.keys().isdisjoint(map(id, parts))):
        _refuse_advancing()


def is_only_older_than_remainder(iterator: Any) -> bool:
    """Whether all that has opened since it was made is the remainder of a `try`."""
    trace = current()
    made = trace.created_at.get(id(iterator), (0, -1))[1]
    later = [side for side in trace.sides if side.opened > made]
    return bool(later) and all(side.remainder for side in later)


@unguarded
def make_position_uncertain(iterator: Iterator[Any]) -> None:
    """Notes that encrypted values decide how far it, and each iterator behind it, has advanced."""
    found: dict[int, Any] = {}
    pending: list[Any] = [iterator]
    while pending:
        part = pending.pop()
        is_link = isinstance(part, _LINKS) or (type(part) is tuple and len(part) <= _MOST_ZIPPED)
        if is_link and id(part) not in found:
            finalizers.check_may_abandon(part)
            found[id(part)] = part
            pending += gc.get_referents(part)
    current().uncertain_iterators.update(found)


def call_on_memory(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls compiled code on plain arrays, and finds out afterwards which of them it changed."""
    operands = [getattr(function, "__self__", None), *args, *kwargs.values()] if active() else []
    arrays = [(x, plain_storage_of(x)) for x in operands if isinstance(x, np.ndarray)]
    watched = [
        (array, memory, array.tobytes())
        for array, memory in arrays
        if not is_fresh(memory) or (memory and memory.may_be_aliased)
    ]
    result = function(*args, **kwargs)
    for array, memory, before in watched:
        if array.tobytes() != before:
            if not (memory and is_fresh(memory)):
                refuse(
                    f"{function.__name__} changes an array under an encrypted condition",
                    "assign with a[...] = value",
                )
            memory.write()
    for _, memory in arrays:
        if memory and isinstance(result, Iterator):
            memory.is_iterated = True
    return result
