"""Control flow in one call of a rewritten function.

A *scope* is the function, a loop or one turn of it; `return`, `break` and `continue` each leave
one. A path that leaves early keeps the values that it had then, and they are merged when the scope
closes. The paths that stay are not mixed with it, so a loop's counter stays plain.

    if x == 3: break        records an exit: the condition x == 3, and the variables
    total += 1              runs in a `Fork` on whether control is still inside
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lutsmith.base import limits
from lutsmith.control import effects, journal, status
from lutsmith.control.branching import Branch, Condition, both, decide, either
from lutsmith.control.journal import UNBOUND
from lutsmith.control.merging import Merge
from lutsmith.errors import ArgumentError
from lutsmith.helpers import too_few_iterations
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.language.iteration import CheckedIterator, iterator_of
from lutsmith.rewriting.language.logic import truth

_Cells = Callable[[], Any]


@dataclass
class _Exit:
    taken: Condition
    """Whether it is taken, given that no earlier exit is."""
    values: list[Any]
    facts: Facts


@dataclass
class _Scope:
    depth: int
    """How many of the frame's encrypted forks were open when it began."""
    exits: list[_Exit] = field(default_factory=list)


_Position = tuple[list[Condition], list[_Scope], int]


class PlainFork(NamedTuple):
    first: bool

    def second(self) -> bool:
        return not self.first

    def join(self) -> None:
        """One side ran, and there is nothing to merge."""


_PLAIN = PlainFork(False), PlainFork(True)


class Fork:
    """Runs both sides. With `is_rest`, the condition is that control is still in the scope."""

    first = True

    @unguarded
    def __init__(self, frame: "Frame", condition: Node, is_rest: bool) -> None:
        self._frame, self._is_rest = frame, is_rest
        self._branch = Branch(condition)
        self._holds = True
        self._before = frame.is_inside, [] if is_rest else frame.variables()
        frame.is_inside = [True] * len(frame.is_inside)
        frame.forks.append(self)

    def matters_to(self, level: int) -> bool:
        """False if the condition only says that no earlier exit was taken, as `_Exit` assumes."""
        return not (self._is_rest and self._before[0][level] is self._branch.condition)

    def conjoin(self, inner: Condition) -> Condition:
        return both(self._branch.condition, self._holds, inner)

    @unguarded
    def second(self) -> bool:
        frame, (is_inside, variables) = self._frame, self._before
        self._first = frame.is_inside[: len(is_inside)], frame.variables()
        self._private = frame.private_containers()
        self._branch.switch()
        self._holds = False
        frame.is_inside = [False if flag is self._branch.condition else flag for flag in is_inside]
        if not self._is_rest:
            frame.assign(variables)
        return not self._is_rest

    @unguarded
    def join(self) -> None:
        frame, (is_inside, variables) = self._frame, self._first
        frame.forks.pop()
        others = frame.is_inside[: len(is_inside)]
        if others[0] is False:
            merge = self._branch.close(self._private, seen_if=True)
        else:
            unmerged = frame.private_containers() if is_inside[0] is False else []
            merge = self._branch.close(unmerged, seen_if=False)
        pairs = list(zip(is_inside, others, strict=True))
        merged = {pair: either(merge.condition, *pair) for pair in dict.fromkeys(pairs)}
        frame.is_inside = [merged[pair] for pair in pairs]
        frame.early_exits += frame.is_inside[-1] is not True
        if others[-1] is False:
            frame.assign(variables)
        elif is_inside[-1] is not False:
            merge.settles = frame.is_settled()
            frame.assign(frame.merged(merge, variables, frame.variables()))


class Frame:
    def __init__(self, variables: _Cells, shared: _Cells, private: _Cells) -> None:
        """`private` holds containers that nothing can see once the function has returned early."""
        self._names, self.cells = variables.__code__.co_freevars, variables.__closure__ or ()
        self.is_inside: list[Condition] = [True]
        """For each level, whether control has not left that scope."""
        self.scopes = [_Scope(0)]
        self.forks: list[Fork] = []
        self._private = private.__closure__ or ()
        self._returned: list[list[Any]] = []
        self.early_exits = 0
        """How many encrypted forks have ended with a path that left early."""
        for cell in shared.__closure__ or ():
            journal.note_new(cell)

    def variables(self) -> list[Any]:
        return list(map(journal.snapshot, self.cells))

    def assign(self, values: list[Any]) -> None:
        for cell, value in zip(self.cells, values, strict=True):
            journal.restore(cell, value)

    def private_containers(self) -> list[Any]:
        return list(map(journal.snapshot, self._private))

    def merged(self, merge: Merge, a: list[Any], b: list[Any]) -> list[Any]:
        return list(map(merge.variables, self._names, a, b))

    def is_settled(self) -> bool:
        return self.is_inside[-1] is True and not current().is_conditional

    def position(self) -> _Position:
        """Where control is, while no fork is open."""
        return list(self.is_inside), list(self.scopes), self.early_exits

    def return_to(self, position: _Position) -> None:
        self.is_inside, self.scopes, self.early_exits = position
        self.forks.clear()

    def _at(self, level: int) -> None:
        """Drops the scopes that a caught exception has left."""
        if len(self.scopes) > level + 1:
            if any(scope.exits for scope in self.scopes[level + 1 :]):
                refuse("an exception leaves a loop that an encrypted condition may have ended")
            del self.scopes[level + 1 :], self.is_inside[level + 1 :]

    def fork(self, level: int, test: Any) -> PlainFork | Fork:
        if isinstance(condition := truth(test), bool):
            return _PLAIN[condition]
        self._at(level)
        return Fork(self, condition, is_rest=False)

    def rest(self, level: int) -> PlainFork | Fork:
        self._at(level)
        if not isinstance(condition := self.is_inside[level], bool) and decide(condition) is False:
            condition = self.is_inside[level] = False
        return _PLAIN[condition] if isinstance(condition, bool) else Fork(self, condition, True)

    def leave(self, level: int, target: int, result: Any = None) -> None:
        """Jumps to the end of the scope at `target`."""
        self._at(level)
        scope = self.scopes[target]
        if not target or len(self.forks) > scope.depth:
            taken: Condition = True
            for fork in reversed(self.forks[scope.depth :]):
                taken = fork.conjoin(taken) if fork.matters_to(target) else taken
            values = self.variables() if target else [result]
            if not target and self.forks:
                self._returned.append(self.variables())
            scope.exits.append(_Exit(taken, values, current().facts))
        self.is_inside[target:] = [False] * (level + 1 - target)

    def open(self) -> None:
        self.scopes.append(_Scope(len(self.forks)))
        self.is_inside.append(True)

    def close(self, level: int) -> None:
        """Ends the scope at `level`, where the paths that left it rejoin the one that stayed."""
        self._at(level)
        exits, stayed = self.scopes.pop().exits, self.is_inside.pop()
        if exits:
            facts = current().facts
            if stayed is not False:
                known = facts if stayed is True else facts.given(stayed, True)
                exits.append(_Exit(True, self.variables(), known))
            self.assign(_fold(exits, self.merged, self.is_settled()))

    def result(self) -> Any:
        self._at(0)
        if self.forks:
            refuse("an exception was raised and caught under an encrypted condition")
        if self._returned:
            # A closure may outlive the call, and must not see the variables of just one path.
            columns = zip(*self._returned, strict=True)
            self.assign([v if all(v is w for w in rest) else UNBOUND for v, *rest in columns])
        exits, self.scopes, self._returned = self.scopes[0].exits, [], []
        settles = not current().is_conditional
        return _fold(exits, lambda merge, a, b: [merge.values(*a, *b)], settles)[0]

    def loop(self, level: int) -> "Loop":
        self._at(level)
        self.open()
        return Loop(self, level + 1)

    def finishing(self, statement: str, early_exits: int) -> None:
        """Starts a finally clause or an `__exit__`, which cannot see the paths that left."""
        if early_exits != self.early_exits:
            refuse(
                f"an encrypted condition decides where this {statement} statement is left",
                "move return, break and continue out of it",
            )

    def yields(self, value: Any) -> Any:
        if self.forks:
            refuse(
                "the number of items that this generator yields would be encrypted",
                "yield a neutral value instead, as in `yield x if keep else 0`",
            )
        return value


@unguarded
def _fold(exits: list[_Exit], merged: Callable[..., list[Any]], settles: bool) -> list[Any]:
    """The values of the first exit that is taken."""
    values, facts = exits[-1].values, exits[-1].facts
    for early in reversed(exits[:-1]):
        if isinstance(early.taken, bool):
            values, facts = early.values, early.facts
        else:
            merge = Merge(early.taken, (early.facts, facts), settles and early is exits[0])
            values, facts = merged(merge, early.values, values), current().facts
    return values


class Loop:
    """A loop that `break`, `continue`, `return` or a failed test may end."""

    def __init__(self, frame: Frame, level: int) -> None:
        self._frame, self._level = frame, level
        self._count = 0
        self._bound: int | None = None
        # This loop may be in a function that another loop's test calls.
        self._outer_bound, current().loop_bound = current().loop_bound, None

    def over(self, items: Iterable[Any]) -> Iterator[Any]:
        """Each step, the iterator's own included, runs only while control is in the loop."""
        frame, iterator, ended = self._frame, CheckedIterator(iterator_of(items)), object()
        item = None
        while item is not ended and (fork := frame.rest(self._level)).first:
            if (item := next(iterator, ended)) is not ended:
                frame.open()
                yield item
                frame.close(self._level + 1)
                self._count += 1
            fork.second()
            fork.join()
            if frame.scopes[self._level].exits or not isinstance(frame.is_inside[-1], bool):
                effects.make_position_uncertain(iterator)

    def repeat(self) -> Iterator[None]:
        uncertain = 0
        for _ in self.over(journal.note_new(itertools.repeat(None))):
            uncertain += len(self._frame.forks) > self._frame.scopes[self._level].depth
            if self._bound is None and uncertain > limits.UNBOUNDED_ITERATIONS:
                refuse(
                    "only an encrypted condition ends this loop",
                    "bound it, as in `while ls.bounded(8) and x > 1:`",
                )
            yield None

    def test(self, value: Any) -> Any:
        """At its bound the loop ends, and the status is set unless the test would have ended it."""
        trace = current()
        self._bound, trace.loop_bound = trace.loop_bound, None
        if self._bound is None or self._count < self._bound:
            return value
        condition, error = truth(value), ArgumentError(too_few_iterations(self._bound))
        if condition is True and not trace.is_conditional:
            raise error
        status.raise_if(condition, error)
        return False

    def close(self) -> None:
        self._frame.close(self._level)
        current().loop_bound = self._outer_bound
