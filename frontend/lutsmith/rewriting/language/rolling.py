"""Rolls a long `for` loop: traces a few turns once, for the runtime to repeat.

    for _ in range(100_000):        2 turns as usual, then a body of 32 turns that runs
        x = (5 * x + k) % 1009      3,123 times, and the last 62 turns as usual

The body is traced in *trials*, each under the journal and then undone. The first shows what the
turns change. The next put carried nodes there, with ever wider bounds, until the bounds hold. If a
trial fails in any way, the loop goes on turn by turn, so rolling never changes an answer.

The last turns assign again whatever is not carried, such as the loop's own variable.
"""

import sys
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.control import journal, loop_state, status
from lutsmith.control.branching import DryRun, PathEndedError
from lutsmith.control.journal import UNBOUND
from lutsmith.control.loop_state import CannotRollError, LoopState
from lutsmith.ir import intervals, loops
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Node
from lutsmith.ir.intervals import Interval
from lutsmith.ir.trace import active, current, refuse, unguarded
from lutsmith.rewriting.language import subscripts
from lutsmith.rewriting.language.frames import Frame
from lutsmith.types import width
from lutsmith.values.items import is_variable
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.traced import Traced, builtin

_BUILT_IN = (range, list, tuple, bytes)
_SEQUENCES = (*_BUILT_IN, np.ndarray, PlainArray, Traced)
_FAILURES = (Exception, PathEndedError)
_LEAST_TURNS, _MOST_REPEATS = 16, 2**31 - 1
# A loop whose values are still changing their form or shrinking is tried again later.
_ATTEMPTS_AT = (2, 32, 256)
_MOST_TRIALS = 10
# Handing values on costs a bootstrap for each digit, so a small turn is grouped with others.
_BODY_OPERATIONS, _MOST_GROUPED = 600, 32
# Shorter loops stay unrolled, where tables and sums can span their turns. An item that is known at
# compile time saves more still, so a loop that reads it is rolled only if it would be slow to plan.
_LEAST_OPERATIONS, _LEAST_OPERATIONS_WITH_ITEM = 1500, 4000
# How many times the work of an unrolled turn a rolled one may take, below and past the size limit.
_TOLERATED_WORK, _TOLERATED_WORK_AT_LIMIT = 2, 16


class _Trial:
    """One run of the body, from `begin` to `undo`."""

    def __init__(self, loop: "_Rolling") -> None:
        self._loop, self.trace = loop, current()
        self.carried: list[Node] = []
        self.following: list[Node] = []
        self.counter: Node | None = None
        self.has_failed = False

    def _carry(self, initial: Node, bounds: Interval, **attributes: Any) -> Node:
        graph, (low, high) = self.trace.graph, bounds
        if initial.real:
            raise CannotRollError
        place = {"loop": graph.loops, "slot": len(graph.nodes) - self.first}
        attributes |= {**place, "turns": self._loop.repeats, "low": low, "high": high}
        return graph.add("carried", (initial,), initial.size, bounds, **attributes)

    @unguarded
    def begin(self, bounds: list[Interval] | None) -> None:
        trace, loop = self.trace, self._loop
        self.first, self._tries = len(trace.graph.nodes), trace.tries
        self._before = trace.facts, trace.status.value, trace.status.is_set, trace.loop_bound
        self._escapes = [list(handler.escapes) for handler in trace.handlers]
        self._frame_before = loop.frame.position()
        trace.facts = Facts(trace.graph, trace.facts)
        self.starts = [slot.get() for slot in loop.state.carried()]
        for place, leaf in enumerate(loop_state.leaves(self.starts)):
            node = status.settled(leaf.node())
            self.carried.append(self._carry(node, bounds[place] if bounds else node.interval))
        if loop.reads_item:
            self.counter = self._carry(trace.graph.scalar(0), (0, loop.repeats), clear=True)
        # These are older than the side, so the journal would see a change to one.
        self._copies = loop_state.rebuilt(self.starts, iter(self.carried))
        DryRun()
        trace.trial = self
        for cell in loop.frame.cells:
            journal.save(cell)
        for slot, copy in zip(loop.state.carried(), self._copies, strict=True):
            slot.set(copy)
        for slot in loop.state.uncarried():
            slot.set(UNBOUND)

    @unguarded
    def finish(self) -> bool:
        """Returns whether the body changed only the slots that were known."""
        trace, state = self.trace, self._loop.state
        # A handler might have caught the error of reading a variable that is not carried.
        if self.has_failed or trace.failure or len(trace.sides) != 1 or trace.tries != self._tries:
            raise CannotRollError
        self.ends = [slot.get() for slot in state.carried()]
        if not loop_state.are_alike(self.starts, self.ends) or any(
            slot.get() is UNBOUND for slot in state.uncarried()
        ):
            raise CannotRollError
        for slot, *values in zip(
            state.carried(), self.starts, self._copies, self.ends, strict=True
        ):
            slot.check_unshared(*values)
        self.following = [status.settled(leaf.node()) for leaf in loop_state.leaves(self.ends)]
        if any(node.real for node in self.following):
            raise CannotRollError
        self.body = trace.graph.nodes[self.first :]
        return not state.note_changes(*self._before[1:3])

    @unguarded
    def undo(self) -> None:
        trace = self.trace
        while trace.sides:
            for place, before in trace.sides.pop().saved.values():
                journal.restore(place, before)
        trace.created_at.clear()
        del trace.handlers[len(self._escapes) :]
        for handler, escapes in zip(trace.handlers, self._escapes, strict=True):
            handler.escapes = escapes
        trace.facts, trace.status.value, trace.status.is_set, trace.loop_bound = self._before
        trace.trial = trace.failure = None
        self._loop.frame.return_to(self._frame_before)

    def is_at(self, frame: Frame, number: int) -> bool:
        return self._loop.frame is frame and self._loop.number == number


class _Rolling:
    def __init__(self, frame: Frame, number: int, items: Any, reads_item: bool) -> None:
        self.frame, self.number, self.reads_item = frame, number, reads_item
        self._items, self._next = items, 0
        self._graph = current().graph
        self._has_narrowed = False

    def __iter__(self) -> Iterator[Any]:
        while self._next < len(self._items):
            first = len(self._graph.nodes)
            yield self._next_item()
            self._next += 1
            if self._next in _ATTEMPTS_AT and self._is_worthwhile(self._graph.nodes[first:]):
                yield from self._attempt()

    @unguarded
    def _is_worthwhile(self, turn: list[Node]) -> bool:
        trace, left = current(), len(self._items) - self._next
        operations = sum(node.name != "constant" for node in turn)
        least = _LEAST_OPERATIONS_WITH_ITEM if self.reads_item else _LEAST_OPERATIONS
        if operations * left < least or trace.sides or trace.failure:
            return False
        self._grouped = min(max(_BODY_OPERATIONS // operations, 1), _MOST_GROUPED)
        self.repeats = left // self._grouped - 1
        fits = len(self._graph.nodes) + len(turn) * left < limits.OPERATIONS
        tolerated = _TOLERATED_WORK if fits else _TOLERATED_WORK_AT_LIMIT
        self._most_work = tolerated * self._grouped * (loops.work_of(turn) + 1)
        self.state = LoopState()
        return 2 <= self.repeats <= _MOST_REPEATS

    def _next_item(self) -> Any:
        if is_variable(self._items):
            refuse("this loop changes the length of its own list", "loop over a copy of it")
        if type(self._items) in _BUILT_IN:
            return self._items[self._next]
        return subscripts.read(self._items, [self._next])

    def _item(self, counter: Node | None, turn: int) -> Any:
        if not counter:
            return self._next_item()
        index = builtin(Traced.of(counter, ())) * self._grouped + (self._next + turn)
        if type(self._items) is range:
            return builtin(index * self._items.step + self._items.start)
        return subscripts.read(self._items, [index])

    def _run(self, trial: _Trial, bounds: list[Interval] | None) -> Generator[Any, None, bool]:
        try:
            trial.begin(bounds)
            for turn in range(self._grouped):
                if not trial.has_failed:
                    yield self._item(trial.counter, turn)
            return trial.finish()
        finally:
            if trial.trace is active():
                trial.undo()

    def _attempt(self) -> Iterator[Any]:
        bounds: list[Interval] | None = None
        for _ in range(_MOST_TRIALS):
            trial = _Trial(self)
            try:
                if not (yield from self._run(trial, bounds)):
                    bounds = None
                elif (bounds := self._bounds_to_try(trial, bounds is None)) is None:
                    return self._accept(trial)
            except _FAILURES:
                return self._graph.discard(trial.first)
            self._graph.discard(trial.first)
        return None

    @unguarded
    def _bounds_to_try(self, trial: _Trial, is_first: bool) -> list[Interval] | None:
        """None if the trial's own are proven, and no narrower ones are in sight."""
        pairs = list(zip(trial.carried, trial.following, strict=True))
        found = [loops.bounds_after(node, trial.body, following) for node, following in pairs]
        held = [node.interval for node in trial.carried]
        proven = [bounds for bounds, _ in found]
        if (widened := list(map(intervals.hull, held, proven))) != held:
            self._has_narrowed = False
            guesses = [guess for _, guess in found]
            return widened if is_first else list(map(intervals.hull, widened, guesses))
        if not is_first and not self._has_narrowed and proven != held:
            self._has_narrowed = True
            return proven
        shrinks = any(width(*b.interval) < width(*a.operands[0].interval) for a, b in pairs)
        if shrinks or loops.work_of(trial.body, trial.counter) > self._most_work:
            raise CannotRollError
        return None

    @unguarded
    def _accept(self, trial: _Trial) -> None:
        """A value that the body does not read is left as it is, for the last turns to replace."""
        graph = self._graph
        read = {operand for node in trial.body for operand in node.operands}.union(trial.following)
        pairs = {a: b for a, b in zip(trial.carried, trial.following, strict=True) if a in read}
        if trial.counter:
            pairs[trial.counter] = graph.binary("add", trial.counter, graph.scalar(1))
        after = loops.close(graph, pairs) if pairs else {}
        graph.loops += 1
        nodes = (after.get(node, node.operands[0]) for node in trial.carried)
        for slot, start, end in zip(self.state.carried(), trial.starts, trial.ends, strict=True):
            slot.set(loop_state.successor(start, end, nodes))
        self._next += self.repeats * self._grouped


def turns(frame: Frame, number: int, level: int, items: Any, reads_item: bool) -> Iterable[Any]:
    """What the frame's loop of this number iterates over, in place of `items`."""
    is_sequence = (
        type(items) in _SEQUENCES and getattr(items, "ndim", None) != 0 and not is_variable(items)
    )
    if not is_sequence or current().sides or len(items) < _LEAST_TURNS:
        return frame.turns(level, items)
    return _Rolling(frame, number, items, reads_item)


def ends_trial(frame: Frame, number: int) -> bool:
    """Comes when an exception leaves the body of a loop. If true, that only ends a trial."""
    trial = current().trial
    if trial and trial.is_at(frame, number) and isinstance(sys.exc_info()[1], _FAILURES):
        trial.has_failed = True
        return True
    return False
