"""Control flow in one call of a rewritten function.

A *scope* is the function, a loop or one turn of it; `return`, `break` and `continue` each leave
one. A path that leaves early keeps the values that it had then, and they are merged when the scope
closes. The paths that stay are not mixed with it, so a loop's counter stays plain.

    if x == 3: break        records an exit: the condition x == 3, and the variables
    total += 1              runs in a `Fork` on whether control is still inside
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lutsmith.control import journal, progress, status
from lutsmith.control.branching import (
    Branch,
    Condition,
    PathEndedError,
    any_of,
    both,
    decide,
    either,
    negated,
)
from lutsmith.control.journal import UNBOUND
from lutsmith.control.merging import Merge
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.language import iteration, recursion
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
        if not is_rest and current().settings.max_iterations is not None:
            frame.overlaps += progress.overlaps(condition)

    def matters_to(self, level: int) -> bool:
        """False if the condition only says that no earlier exit was taken, as `_Exit` assumes."""
        return not (self._is_rest and self._before[0][level] is self._branch.condition)

    def conjoin(self, inner: Condition) -> Condition:
        return both(self._branch.condition, self._holds, inner)

    def absorbs(self, error: BaseException) -> bool:
        return self._branch.absorbs(error)

    @unguarded
    def second(self) -> bool:
        frame, (is_inside, variables) = self._frame, self._before
        self._first = frame.is_inside[: len(is_inside)], frame.variables()
        self._private = frame.private_containers()
        self._branch.switch()
        self._holds = False
        frame.is_alive = True
        frame.is_inside = [False if flag is self._branch.condition else flag for flag in is_inside]
        if not self._is_rest:
            frame.assign(variables)
        return not self._is_rest

    @unguarded
    def join(self) -> None:
        frame, (is_inside, variables) = self._frame, self._first
        frame.forks.pop()
        frame.is_alive = True
        # The function keeps this object, and a list that it still held would count as shared.
        private, self._first, self._before, self._private = self._private, ([], []), ([], []), []
        others = frame.is_inside[: len(is_inside)]
        if others[0] is False:
            merge = self._branch.close(private, seen_if=True)
        else:
            unmerged = frame.private_containers() if is_inside[0] is False else []
            merge = self._branch.close(unmerged, seen_if=False)
        first_has_ended, second_has_ended = self._branch.has_ended
        if first_has_ended or second_has_ended:
            frame.is_inside = others if first_has_ended else is_inside
            return frame.assign(variables) if second_has_ended else None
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
    def __init__(
        self, variables: _Cells, shared: _Cells, private: _Cells, hooked: tuple[str, ...]
    ) -> None:
        """`private` holds containers that nothing can see once the function has returned early.

        Wherever one of the `hooked` variables may have no value, `bound` reads it.
        """
        self._activation = recursion.enter(variables.__code__)
        self._hooked, current().has_called = hooked, True
        self.is_alive = True
        """False from an exception to the end of the side that it was raised on."""
        self.handlers: list[status.Handler] = []
        """Those of its `try` statements whose exceptions have not reached their clauses yet."""
        self.overlaps: list[progress.Overlap] = []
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
        hooked = (name in self._hooked for name in self._names)
        return list(map(merge.variables, self._names, a, b, hooked))

    def is_settled(self) -> bool:
        return self.is_inside[-1] is True and not current().is_conditional

    def position(self) -> _Position:
        """Where control is, while no fork is open."""
        return list(self.is_inside), list(self.scopes), self.early_exits

    def return_to(self, position: _Position) -> None:
        self.is_inside, self.scopes, self.early_exits = position
        self.forks.clear()
        self.is_alive = True

    def absorbs(self, level: int) -> bool:
        """Comes when an exception leaves a statement. If true, that only ends the open side."""
        error: Any = sys.exc_info()[1]
        if not (self.forks and self.forks[-1].absorbs(error)):
            return False
        self.at(level)
        self.is_alive, self.is_inside = False, [False] * len(self.is_inside)
        return True

    def turns(self, level: int, items: Any) -> Iterator[Any]:
        """For a loop without jumps. A turn whose item may not be there runs under a fork."""
        steps = iteration.steps(items)

        def each() -> Iterator[Any]:
            try:
                while self.is_alive and (step := next(steps, None)):
                    fork = self.fork_on(level, step.is_there)
                    if fork.first:
                        yield step.item
                    fork.second()
                    fork.join()
            except (Exception, PathEndedError):
                if not self.absorbs(level):
                    raise

        return each()

    def at(self, level: int) -> None:
        """Drops the scopes that a caught exception has left."""
        if len(self.scopes) > level + 1:
            if any(scope.exits for scope in self.scopes[level + 1 :]):
                refuse(
                    "an exception leaves a loop that an encrypted condition may have ended",
                    "catch it inside the loop",
                )
            del self.scopes[level + 1 :], self.is_inside[level + 1 :]

    def fork(self, level: int, test: Any) -> PlainFork | Fork:
        return self.fork_on(level, truth(test))

    def fork_on(self, level: int, condition: Condition) -> PlainFork | Fork:
        if isinstance(condition, bool):
            return _PLAIN[condition]
        self.at(level)
        return Fork(self, condition, is_rest=False)

    def rest(self, level: int) -> PlainFork | Fork:
        self.at(level)
        if not isinstance(condition := self.is_inside[level], bool) and decide(condition) is False:
            condition = self.is_inside[level] = False
        return _PLAIN[condition] if isinstance(condition, bool) else Fork(self, condition, True)

    def leave(self, level: int, target: int, result: Any = None) -> None:
        """Jumps to the end of the scope at `target`."""
        self.at(level)
        scope = self.scopes[target]
        escapes = [escape.reached for handler in self.handlers for escape in handler.escapes]
        if not target or len(self.forks) > scope.depth or escapes:
            taken = negated(any_of(*escapes))
            for fork in reversed(self.forks[scope.depth :]):
                taken = fork.conjoin(taken) if fork.matters_to(target) else taken
            values = self.variables() if target else [result]
            if not target and (self.forks or escapes):
                self._returned.append(self.variables())
            scope.exits.append(_Exit(taken, values, current().facts))
        self.is_inside[target:] = [False] * (level + 1 - target)

    def open(self) -> None:
        self.scopes.append(_Scope(len(self.forks)))
        self.is_inside.append(True)

    def close(self, level: int) -> None:
        """Ends the scope at `level`, where the paths that left it rejoin the one that stayed."""
        self.at(level)
        exits, stayed = self.scopes.pop().exits, self.is_inside.pop()
        if exits:
            facts = current().facts
            if stayed is not False:
                known = facts if stayed is True else facts.given(stayed, True)
                exits.append(_Exit(True, self.variables(), known))
            self.assign(_fold(exits, self.merged, self.is_settled()))

    def result(self) -> Any:
        self.at(0)
        if self.forks:
            refuse(
                "an exception that no raise statement made was caught under an encrypted condition",
                "use if and else instead of the exception",
            )
        recursion.leave(self._activation)
        if self._returned:
            # A closure may outlive the call, and must not see the variables of just one path.
            columns = zip(*self._returned, strict=True)
            self.assign([v if all(v is w for w in rest) else UNBOUND for v, *rest in columns])
        exits, self.scopes, self._returned = self.scopes[0].exits, [], []
        settles = not current().is_conditional
        return _fold(exits, lambda merge, a, b: [merge.values(*a, *b)], settles)[0]

    def finishing(self, statement: str, early_exits: int) -> None:
        """Starts a finally clause or an `__exit__`, which cannot see the paths that left."""
        if early_exits != self.early_exits:
            refuse(
                f"an encrypted condition decides where this {statement} statement is left",
                "move return, break and continue out of it",
            )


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
