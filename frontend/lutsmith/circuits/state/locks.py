"""Lets calls run side by side unless one changes a row that the other touches."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_POLL_SECONDS = 0.05


@dataclass(eq=False)
class _Claim:
    reads: set[Hashable]
    writes: set[Hashable]

    def conflicts_with(self, other: "_Claim") -> bool:
        return bool(self.writes & (other.reads | other.writes) or other.writes & self.reads)


class RowLocks:
    """A call takes all its rows at once and in order of arrival, so none waits for ever."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._claims: list[_Claim] = []

    @contextmanager
    def holding(
        self, reads: set[Hashable], writes: set[Hashable], while_waiting: Callable[[], None]
    ) -> Iterator[None]:
        """`while_waiting` may raise, to give up."""
        claim = _Claim(reads, writes)
        try:
            with self._changed:
                self._claims.append(claim)
                while any(map(claim.conflicts_with, self._claims[: self._claims.index(claim)])):
                    self._changed.wait(_POLL_SECONDS)
                    while_waiting()
            yield
        finally:
            with self._changed:
                self._claims.remove(claim)
                self._changed.notify_all()
