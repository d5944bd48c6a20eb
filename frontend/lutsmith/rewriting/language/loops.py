"""A loop that `break`, `continue`, `return` or a failed test may end."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from lutsmith.base import limits
from lutsmith.control import effects, journal, progress, status
from lutsmith.control.branching import Condition, PathEndedError, as_value
from lutsmith.control.merging import undo_decided_merges
from lutsmith.errors import ArgumentError
from lutsmith.helpers import too_few_iterations
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.language import iteration, recursion
from lutsmith.rewriting.language.frames import Frame
from lutsmith.rewriting.language.logic import truth


class Loop:
    def __init__(self, frame: Frame, outer_level: int) -> None:
        frame.at(outer_level)
        frame.open()
        self._frame, self._level = frame, outer_level + 1
        self._count = self._uncertain_count = 0
        self._bound: int | None = None
        self._overlaps: list[progress.Overlap] = []
        self._first_overlap = len(frame.overlaps)
        # This loop may be in a function that another loop's test calls.
        self._outer_bound, current().loop_bound = current().loop_bound, None

    def over(self, items: Iterable[Any]) -> Iterator[Any]:
        return self._turns(iteration.steps(items))

    def _turns(self, steps: Iterator[iteration.Step]) -> Iterator[Any]:
        """Each step, the iterator's own included, runs only while control is in the loop."""
        frame, level, goes_on = self._frame, self._level, True
        while goes_on and frame.is_alive and (rest := frame.rest(level)).first:
            if frame.forks and current().resized:
                undo_decided_merges()
            step = self._absorbing(lambda: next(steps, None))
            if goes_on := bool(step):
                turn = frame.fork_on(level, step.is_there)
                if turn.first:
                    frame.open()
                    yield step.item
                    frame.close(level + 1)
                    self._count += 1
                turn.second()
                self._absorbing(turn.join)
            rest.second()
            self._absorbing(rest.join)
            if frame.scopes[level].exits or not isinstance(frame.is_inside[-1], bool):
                effects.make_position_uncertain(steps)

    def _absorbing(self, action: Any) -> Any:
        try:
            return action()
        except (Exception, PathEndedError):
            if not self._frame.absorbs(self._level):
                raise
        return None

    def repeat(self) -> Iterator[None]:
        frame, most = self._frame, current().settings.max_iterations
        for _ in self.over(journal.note_new(itertools.repeat(None))):
            self._uncertain_count += len(frame.forks) > frame.scopes[self._level].depth
            if self._bound is most is None and self._uncertain_count > limits.UNBOUNDED_ITERATIONS:
                refuse(
                    "only an encrypted condition ends this loop",
                    "give compile max_iterations, or write `while ls.bounded(8) and x > 1:`",
                )
            yield None

    def _is_at_most_iterations(self, most: int, condition: Condition, is_constant: bool) -> bool:
        """Whether it has had its turns, and neither plain values nor ranges will end it soon."""
        frame, before = self._frame, self._overlaps
        self._overlaps = frame.overlaps[self._first_overlap :]
        self._first_overlap = len(frame.overlaps)
        if self._count < most or not (self._uncertain_count or condition is not True):
            return False
        if self._uncertain_count >= limits.UNBOUNDED_ITERATIONS:
            return True
        counts_plainly = condition is True and not is_constant
        return not (counts_plainly or progress.is_end_near(before, self._overlaps))

    def test(self, value: Any, is_constant: bool) -> Any:
        """At its bound the loop ends, and raises unless the test would have ended it."""
        trace, most = current(), current().settings.max_iterations
        self._bound, trace.loop_bound = trace.loop_bound, None
        if self._bound is not None:
            if self._count < self._bound:
                return value
            error = ArgumentError(too_few_iterations(self._bound))
        elif most is None:
            return value
        else:
            value = as_value(condition := truth(value))
            if condition is False or not self._is_at_most_iterations(most, condition, is_constant):
                return value
            error = recursion.exceeded(most)
        if (condition := truth(value)) is True:
            raise status.deliberate(error)
        status.raise_if(condition, error)
        return False

    def close(self) -> None:
        self._frame.close(self._level)
        current().loop_bound = self._outer_bound
