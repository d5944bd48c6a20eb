"""Runs both sides of an encrypted condition, and merges what they did."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from lutsmith.control import finalizers, journal
from lutsmith.control.merging import Merge, parts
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
            if (
                trace.is_conditional
            ):  # No branch will open, but the compiler still needs its guards.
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


class Branch:
    """Opens the true side; `switch` opens the false one, and `close` merges changed objects."""

    @unguarded
    def __init__(self, condition: Node) -> None:
        finalizers.before_branch()
        self.condition = condition
        self._trace = trace = current()
        self._outer = trace.facts
        self._facts = trace.facts.given(condition, True), trace.facts.given(condition, False)
        self._changes: dict[int, _Change] = {}
        self._open(True)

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
        merge = Merge(self.condition, self._facts, not self._trace.is_conditional)
        for place, (a, b) in _inside_out(self._changes):
            journal.save(place)
            if any(place is kept for kept in unmerged):
                journal.restore(place, a if seen_if else b)
            else:
                journal.restore(place, merge.states(place, a, b))
        self._changes.clear()
        _forget_creations()
        return merge

    def _open(self, holds: bool) -> None:
        self._side = _open_side(self.condition, holds)
        self._trace.facts = self._facts[not holds]

    def _undo(self) -> None:
        _close_side(self._side)
        self._trace.facts = self._outer
        for key, (place, before) in self._side.saved.items():
            _, states = self._changes.setdefault(key, (place, [before, before]))
            states[not self._side.holds] = journal.snapshot(place)
            journal.restore(place, before)
        self._side.saved.clear()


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
            "an exception was raised and caught under the encrypted condition on line"
            f" {sides[-1].location.line}",
            "use if and else instead of the exception",
        )


def choose(condition: Condition, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """`then() if condition else otherwise()`."""
    if isinstance(condition, bool):
        return then() if condition else otherwise()
    branch = Branch(condition)
    a = then()
    branch.switch()
    b = otherwise()
    return branch.close().values(a, b)


@unguarded
def select(condition: Condition, a: Any, b: Any) -> Any:
    return choose(condition, lambda: a, lambda: b)
