"""Runs both sides of an encrypted condition, and merges what they did."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias

from lutsmith.base.extension import ExtensionPoint
from lutsmith.control import finalizers, journal
from lutsmith.control.combining import parts
from lutsmith.control.merging import Merge
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import Side, current, refuse, unguarded
from lutsmith.values.arithmetic import nonzero
from lutsmith.values.memory import Storage
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.traced import Traced, builtin

Condition: TypeAlias = bool | Node
_Change: TypeAlias = tuple[Any, list[Any]]
"""An object, and its state after each side."""


@unguarded
def truth_of_array(value: Traced | PlainArray) -> Condition:
    """Python's `bool(value)`: plain if the ranges or the open conditions decide it."""
    array = value.value if isinstance(value, PlainArray) else value
    if type(array) is not Traced:
        return bool(array)
    if array.size != 1:
        refuse("the truth value of an array is ambiguous", "use np.any, np.all or np.where")
    return decide(nonzero(array).node())


@unguarded
def decide(condition: Condition) -> Condition:
    if isinstance(condition, bool):
        return condition
    if (ends := condition.interval)[0] == ends[1]:
        return bool(ends[0])
    trace = current()
    for holds in (True, False):
        if not trace.facts.given(condition, not holds).possible:
            # No branch will open, but the compiler still needs its guards.
            if trace.is_conditional:
                trace.facts = trace.facts.given(condition, holds)
            return holds
    return condition


def as_value(condition: Condition) -> Any:
    return condition if isinstance(condition, bool) else _as_traced(condition)


@unguarded
def _as_traced(condition: Node) -> Any:
    return builtin(Traced.of(condition, (), "boolean"))


@unguarded
def either(condition: Condition, a: Condition, b: Condition) -> Condition:
    """`a if condition else b`."""
    if isinstance(condition, bool) or a is b:
        return a if condition else b
    if a is True and b is False:
        return condition
    graph = current().graph
    if a is False and b is True:
        return graph.binary("sub", graph.scalar(1), condition)
    x, y = (graph.scalar(int(side)) if isinstance(side, bool) else side for side in (a, b))
    return graph.select(condition, x, y)


def both(outer: Node, holds: bool, inner: Condition) -> Condition:
    """`outer == holds and inner`."""
    return either(outer, inner, False) if holds else either(outer, False, inner)


def negated(condition: Condition) -> Condition:
    return either(condition, False, True)


def all_of(*conditions: Condition) -> Condition:
    result: Condition = True
    for condition in conditions:
        result = either(result, condition, False)
    return result


def any_of(*conditions: Condition) -> Condition:
    result: Condition = False
    for condition in conditions:
        result = either(result, True, condition)
    return result


class PathEndedError(BaseException):
    """Every path that leads here has raised, and its exception is noted already."""


class LongTraceError(BaseException):
    """The trace has outgrown its patience; see `Settings`."""


def lose_patience() -> NoReturn:
    current().impatience = error = LongTraceError()
    raise error


NOTE_RAISED = ExtensionPoint()
"""Notes an exception that ends the innermost side, if Python would raise it; see status.py."""


class Branch:
    """Opens the true side; `switch` opens the false one, and `close` merges changed objects."""

    @unguarded
    def __init__(self, condition: Node) -> None:
        finalizers.before_branch()
        self.condition = condition
        self._trace = trace = current()
        trace.has_branched = True
        if len(trace.graph.nodes) > (trace.settings.patience or math.inf):
            lose_patience()
        self._outer, self._opened = trace.facts, next(trace.clock)
        self._facts = trace.facts.given(condition, True), trace.facts.given(condition, False)
        self._final_facts = list(self._facts)
        self._changes: dict[int, _Change] = {}
        self.has_ended = [False, False]
        """Whether the true side, and the false one, end in an exception."""
        self._open(True)

    @unguarded
    def absorbs(self, error: BaseException) -> bool:
        """Whether the exception only ends the open side. Otherwise it must pass on."""
        trace, side = self._trace, self.side
        if innermost_side() is not side or any(h.opened > side.opened for h in trace.handlers):
            return False
        if not (isinstance(error, PathEndedError) or NOTE_RAISED.call(error)):
            return False
        self.has_ended[not side.holds] = trace.has_open_guards = True
        return True

    @unguarded
    def switch(self) -> None:
        self._undo()
        self._open(False)

    @unguarded
    def close(self, unmerged: Sequence[Any] = (), seen_if: bool = True) -> Merge:
        """Returns the merge, for the values that the caller holds.

        The `unmerged` objects are never looked at again unless the condition is `seen_if`.
        """
        self._undo()
        trace = self._trace
        merge = Merge(self.condition, self._facts, not trace.is_conditional)
        is_caught = not self.side.remainder and bool(_escapes_since(self._opened))
        for place, (a, b) in _inside_out(self._changes):
            journal.save(place)
            if any(self.has_ended) and not is_caught:
                journal.restore(place, b if self.has_ended[0] else a)
            elif any(place is kept for kept in unmerged) and not is_caught:
                journal.restore(place, a if seen_if else b)
            else:
                journal.restore(place, merge.states(place, a, b))
        self._changes.clear()
        _forget_creations()
        if all(self.has_ended):
            raise PathEndedError
        if is_caught:
            resume_remainder(self._opened)
        if any(self.has_ended):
            trace.facts = self._final_facts[self.has_ended[0]]
        return merge

    def _open(self, holds: bool) -> None:
        self.side = _open_side(self.condition, holds)
        self._trace.facts = self._facts[not holds]

    def _undo(self) -> None:
        self._final_facts[not self.side.holds] = self._trace.facts
        _close_side(self.side)
        self._trace.facts = self._outer
        for key, (place, before) in self.side.saved.items():
            _, states = self._changes.setdefault(key, (place, [before, before]))
            states[not self.side.holds] = journal.snapshot(place)
            journal.restore(place, before)
        self.side.saved.clear()


def innermost_side() -> Side | None:
    """Of those that a condition of the program has opened."""
    return next((side for side in reversed(current().sides) if not side.remainder), None)


def open_remainder(continues: Condition) -> None:
    """What runs from here on counts only on the paths that are not bound for a handler."""
    node = current().graph.scalar(int(continues)) if isinstance(continues, bool) else continues
    branch = Branch(node)
    branch.side.remainder = branch


def close_remainders(since: int) -> None:
    sides = current().sides
    while sides and sides[-1].opened > since and (branch := sides[-1].remainder):
        branch.switch()
        branch.side.remainder = branch
        branch.close()


def _escapes_since(clock: int) -> list[Condition]:
    escapes = (escape for handler in current().handlers for escape in handler.escapes)
    return [escape.reached for escape in escapes if escape.raised > clock]


def resume_remainder(since: int) -> None:
    """Sides nest, so a remainder closes with the side around it, and then opens again."""
    if escapes := _escapes_since(since):
        open_remainder(negated(any_of(*escapes)))


class DryRun:
    """A side that is always taken, and is undone at its end. It shows what some code changes."""

    @unguarded
    def __init__(self) -> None:
        self._facts = current().facts
        self._side = _open_side(current().graph.scalar(1), True)

    @unguarded
    def undo(self) -> list[Any]:
        """Returns the older objects that were changed."""
        _close_side(self._side)
        current().facts = self._facts
        for place, before in self._side.saved.values():
            journal.restore(place, before)
        _forget_creations()
        resume_remainder(self._side.opened)
        return [place for place, _ in self._side.saved.values()]


def without_changes(compute: Callable[[], Any], cause: str, suggestion: str) -> Any:
    """For code that Python would run more or less often than the tracer does."""
    dry_run = DryRun()
    try:
        result = compute()
    finally:
        if dry_run.undo():
            refuse(cause, suggestion)
    return result


def _open_side(condition: Node, holds: bool) -> Side:
    trace = current()
    trace.sides.append(Side(condition, holds, next(trace.clock), trace.locate()))
    return trace.sides[-1]


def _close_side(side: Side) -> None:
    close_remainders(side.opened)
    check_closed(side)
    current().sides.pop()


def _forget_creations() -> None:
    if not current().sides:
        current().created_at.clear()


def _inside_out(changes: dict[int, _Change]) -> list[_Change]:
    """Puts each object before those that hold it, since they may choose between it and another."""
    ordered = [change for change in changes.values() if isinstance(change[0], Storage)]
    if len(changes) - len(ordered) <= 1:
        return sorted(changes.values(), key=lambda change: not isinstance(change[0], Storage))
    seen = {id(place) for place, _ in ordered}

    def visit(value: Any) -> None:
        if id(value) not in seen:
            seen.add(id(value))
            change = changes.get(id(value))
            for part in change[1] if change else parts(value):
                visit(part)
            ordered.extend([change] if change else [])

    for place, _ in changes.values():
        visit(place)
    return ordered


def check_closed(innermost: Side | None) -> None:
    """A side is still open only if an exception left it, and something caught that."""
    sides = current().sides
    if sides and sides[-1] is not innermost:
        refuse(
            "an exception that no raise statement made was caught under the encrypted condition"
            f" on line {sides[-1].location.line}",
            "use if and else instead of the exception",
        )


def choose(condition: Condition, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`."""
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    branch = Branch(condition)
    a = _run_side(branch, then)
    branch.switch()
    b = _run_side(branch, otherwise)
    merge = branch.close()
    return (b if branch.has_ended[0] else a) if any(branch.has_ended) else merge.values(a, b)


def _run_side(branch: Branch, compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except BaseException as error:
        if not branch.absorbs(error):
            raise
    return None


def only_if(condition: Condition, compute: Callable[[], Any]) -> tuple[Condition, Any]:
    """Runs code under a condition. Its value means something only if the returned one holds."""
    if isinstance(condition := decide(condition), bool):
        return condition, compute() if condition else None
    branch = Branch(condition)
    value = _run_side(branch, compute)
    branch.switch()
    branch.close()
    return not branch.has_ended[0] and condition, value


@unguarded
def select(condition: Condition, a: Any, b: Any) -> Any:
    return choose(condition, lambda: a, lambda: b)
