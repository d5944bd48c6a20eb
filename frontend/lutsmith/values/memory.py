"""The memory behind arrays, which all views of one array share."""

from collections.abc import Callable, Iterable

from lutsmith.base.numeric import Array
from lutsmith.ir.trace import current, refuse, refuse_outside_trace
from lutsmith.types import Kind


class Memory:
    """Tracks the aliasing that a copy cannot imitate.

    After `y = a if c else b`, Python's y is a or b, but ours is a copy. That only shows once one
    of the three is changed, so the others then become stale, and reading those is refused.
    """

    is_external = False
    """Whether its array was made outside the function, where the tracer sees no reads."""

    def __init__(self) -> None:
        self.trace = current()
        self.created_at = next(self.trace.clock)
        self._stale = False
        self._sources: list[Memory] = []
        self._copies: list[Memory] = []

    def may_alias(self, source: "Memory") -> None:
        self._sources.append(source)
        source._copies.append(self)

    @property
    def may_be_aliased(self) -> bool:
        return bool(self._sources or self._copies)

    def read(self) -> None:
        if self.trace is not current():
            refuse_outside_trace()
        if self._stale:
            _refuse_alias()

    def write(self) -> None:
        self.read()
        if not self.may_be_aliased:
            return
        sources = _reach([self], lambda memory: memory._sources)
        for other in _reach(sources, lambda memory: memory._copies) - {self}:
            if other.is_external:
                _refuse_alias()
            other._stale = True
            other._sources, other._copies = [], []
        self._sources, self._copies = [], []


def _reach(start: Iterable[Memory], step: Callable[[Memory], list[Memory]]) -> set[Memory]:
    found, pending = set(), list(start)
    while pending:
        if (memory := pending.pop()) not in found:
            found.add(memory)
            pending += step(memory)
    return found


def _refuse_alias() -> None:
    refuse(
        "an encrypted condition or index decides whether this array shares memory with another,"
        " and one of them is changed in place",
        "call .copy() where the array is chosen",
    )


class Storage(Memory):
    """The ids of encrypted elements, and how to read them as numbers."""

    def __init__(self, ids: Array, kind: Kind, fraction_bits: int) -> None:
        super().__init__()
        self.ids = ids
        self.kind = kind
        self.fraction_bits = fraction_bits


class PlainStorage(Memory):
    """A plain array's memory. It moves to `encrypted` when it first takes an encrypted value."""

    def __init__(self, root: Array, is_external: bool) -> None:
        super().__init__()
        self.root = root
        self.is_external = is_external
        self.encrypted: Storage | None = None
        self.is_iterated = False
        """An iterator reads the plain memory, and would not see it move."""
        self.trace.plain_storages[id(root)] = self
