"""What a generator yields.

It cannot be suspended while one of its sides is open. So an item that it yields under an encrypted
condition is kept, with that condition, until all sides have closed. The generator has then run
ahead of its consumer, which is refused wherever that could show.
"""

from collections.abc import Callable, Generator
from typing import Any

from lutsmith.control import effects, journal
from lutsmith.control.branching import Condition
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling.reachable import State
from lutsmith.rewriting.language import iteration
from lutsmith.rewriting.language.frames import Frame
from lutsmith.rewriting.language.iteration import Step
from lutsmith.values.opaque import Maybe

_Items = Generator[Any, Any, Any]


class Output:
    def __init__(self, frame: Frame, parameters: Callable[[], Any], outside: Any) -> None:
        """`outside` is a function that names all that the generator shares with other code."""
        self._frame = frame
        self._shared = [outside, *map(journal.snapshot, parameters.__closure__ or ())]
        self._kept: list[Step] = []
        self._items: list[State] = []

    def _keep(self, is_there: Condition, item: Any) -> None:
        if not self._kept:
            self._state, self._raises = State(*self._shared), current().raises
        for fork in reversed(self._frame.forks):
            is_there = fork.conjoin(is_there)
        self._kept.append(Step(is_there, item, is_in_place=False))
        self._items.append(State(item))

    def _check_unchanged(self) -> None:
        if self._state.has_changed() or any(state.has_changed() for state in self._items):
            refuse(
                "this iterator yields under an encrypted condition, and it or its consumer"
                " changes something that the other reads",
                "make a list of its items first, with list() or with append",
            )

    def flush(self) -> _Items:
        if self._frame.forks or not self._kept:
            return
        kept, self._kept = self._kept, []
        self._check_unchanged()
        if current().raises != self._raises and not current().is_gathering:
            refuse(
                "this generator may raise after it has yielded under an encrypted condition, and"
                " its consumer may stop before that",
                "make a list of it first",
            )
        self._items = []
        for step in kept:
            self._check_unchanged()
            if step.is_there is not False:
                yield Maybe(*step)

    def yields(self, item: Any) -> _Items:
        if self._frame.forks:
            return self._keep(True, item)
        yield from self.flush()
        return (yield item)

    def delegates(self, items: Any) -> _Items:
        """`yield from`, which also sends values to a generator and closes it."""
        if self._frame.forks:
            for is_there, item, _ in iteration.steps(items):
                self._keep(is_there, item)
            return None
        yield from self.flush()
        if hasattr(type(items), "send"):
            effects.will_advance(items)
            return (yield from items)
        for step in iteration.steps(items):
            yield iteration.as_item(step._replace(is_in_place=False))
        return None
