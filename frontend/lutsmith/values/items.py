"""The contents of a list, tuple, deque, set or dict whose size is encrypted.

Such a container is still Python's own object, so its type, its identity and the journal work as
for any other. It holds nothing but one `Items`. The items lie in *runs*, each of which is filled
from its start, so that an append under a condition moves nothing:

    kept = [7]
    if x > 0: kept.append(x)        the run [7, x], of length 1 or 2
    if y > 0: kept.append(y)        and the run [y], of length 0 or 1
"""

import dataclasses
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from lutsmith.base import limits
from lutsmith.base.contents import contents_of, lookup
from lutsmith.ir.trace import active, current, refuse
from lutsmith.values.opaque import Opaque
from lutsmith.values.traced import Traced

SIZED = (list, tuple, dict, set, frozenset, deque)


def bounds_of(number: Any) -> tuple[int, int]:
    return number.node().interval if type(number) is Traced else (int(number), int(number))


def check_capacity(capacity: int) -> None:
    if capacity > limits.CAPACITY:
        refuse(
            f"this may have {capacity:,} items, and the limit for an encrypted length is"
            f" {limits.CAPACITY:,}",
            "give the arguments narrower types, or raise an exception first if one is too large",
        )


class Run(NamedTuple):
    slots: tuple[Any, ...]
    """Past the length they mean nothing. Those of a dict are pairs."""
    length: Any

    @property
    def is_full(self) -> bool:
        return type(self.length) is int


def full_run(values: Iterable[Any]) -> Run:
    slots = tuple(values)
    return Run(slots, len(slots))


class Items(Opaque):
    __slots__ = ("derived", "origin", "runs")

    def __init__(self, runs: Iterable[Run]) -> None:
        super().__init__()
        self.runs = tuple(runs)
        self.derived: dict[str, Any] = {}
        """What has been computed from it."""
        self.origin: Any = None
        """If it is a merge: the condition, and the container's contents after each side."""
        current().has_open_guards = True
        check_capacity(self.capacity)

    @property
    def capacity(self) -> int:
        return sum(len(run.slots) for run in self.runs)

    def describe(self) -> str:
        return "a collection whose size is encrypted"


def _first(container: Any) -> Any:
    base = next(base for base in SIZED if issubclass(type(container), base))
    return next(base.__iter__(container), None)


def holds_items(contents: Any) -> bool:
    return type(contents) in SIZED and type(_first(contents)) is Items


def items_in(value: Any) -> Items | None:
    """What the container holds, if its size is encrypted. Test the result against None."""
    if not (issubclass(type(value), SIZED) and (trace := active()) and trace.has_opaque):
        return None
    return first if type(first := _first(value)) is Items else None


def is_variable(value: Any) -> bool:
    return items_in(value) is not None


def runs_of(container: Any) -> tuple[Run, ...]:
    """Of any built-in container."""
    if (items := items_in(container)) is not None:
        return items.runs
    contents = list(container) if type(container) is frozenset else contents_of(container)
    return (full_run(contents.items() if isinstance(contents, dict) else contents),)


def tidied(runs: Iterable[Run]) -> list[Run]:
    """Without empty runs, and with each full one joined to the next."""
    result: list[Run] = []
    for run in runs:
        if run.is_full:
            run = full_run(run.slots[: run.length])
        if run.slots and result and result[-1].is_full:
            first = result.pop()
            run = Run(first.slots + run.slots, first.length + run.length)
        result += [run] if run.slots else []
    return result


def contents_for(kind: type, runs: Iterable[Run], former_size: int = 0) -> Any:
    """What a container of this kind holds for the runs, in the form of `contents_of`.

    A list repeats its `Items`, so that no iterator that Python has open on it ends unnoticed.
    """
    runs = tidied(runs)
    if len(runs) <= 1 and all(run.is_full for run in runs):
        slots = runs[0].slots if runs else ()
        if not issubclass(kind, dict | set | frozenset):
            return list(slots)
        keys = [key for key, _ in slots] if issubclass(kind, dict) else slots
        if all(map(_is_hashable, keys)):
            return dict(slots) if issubclass(kind, dict) else list(slots)
    items = Items(runs)
    if issubclass(kind, dict):
        return {items: None}
    return [items] * (former_size + 1 if issubclass(kind, list) else 1)


def _is_hashable(key: Any) -> bool:
    if dataclasses.is_dataclass(type(key)) and lookup(type(key), "__hash__") is not object.__hash__:
        key = tuple(getattr(key, field.name, None) for field in dataclasses.fields(key))
    from_tracer = type(key).__module__.startswith("lutsmith.values")
    return all(map(_is_hashable, key)) if isinstance(key, tuple) else not from_tracer
