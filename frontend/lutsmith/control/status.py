"""Exceptions, and the status of a call: 0, or which exception it reached first.

An encrypted program cannot stop. So a step that may raise only notes, as an encrypted bit, whether
it did on the path that is taken, and the function goes on. The status is one more result, and
decryption turns it into the exception.

If an open `try` would catch the exception, the bit becomes an `Escape` to that statement instead.
What remains of its body runs under the condition that there was none, and the handlers run last.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from lutsmith.base import locations
from lutsmith.control import branching
from lutsmith.control.branching import Condition, both, decide, negated, truth_of_array
from lutsmith.errors import Error, Location, Raisable
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, setting, unguarded
from lutsmith.values import checks
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.text import UNKNOWN, outline_of

E = TypeVar("E", bound=BaseException)

# Python raises these for a value. The others, such as TypeError, may be a stand-in's doing.
_OF_VALUES = (ArithmeticError, LookupError, ValueError)
# These raise on purpose only through `deliberate`, so any other exception there is their fault.
_OWN_MODULES = ("lutsmith.control.", "lutsmith.strings.", "lutsmith.variable.")
_MARK = "_lutsmith_is_deliberate"


@dataclass
class Escape:
    reached: Condition
    error: BaseException
    variables: list[Any]
    """Of the handler's function."""
    raised: int


class Handler:
    """An open statement that sees exceptions. Without `variables` it cannot take an escape."""

    def __init__(
        self,
        caught: Callable[[], Any],
        variables: Callable[[], list[Any]] | None = None,
        cleans_up: bool = False,
        counts: bool = True,
    ) -> None:
        """`caught` is evaluated only when needed. One that `counts` keeps a loop from rolling."""
        self._counts = counts
        self.caught, self.variables, self.cleans_up = caught, variables, cleans_up
        self.escapes: list[Escape] = []
        self._handlers = current().handlers

    def __enter__(self) -> None:
        trace = current()
        self.opened = next(trace.clock)
        self._handlers.append(self)
        trace.tries += self._counts

    def __exit__(self, *exception: Any) -> None:
        self._handlers.remove(self)  # Not always the last, if a generator is suspended.


@contextmanager
def checking() -> Iterator[None]:
    """The operations inside count as the cost of checks."""
    with setting(current().graph, "is_checking", True):
        yield


def deliberate(error: E) -> E:
    """Marks an exception as one that Python itself would raise here."""
    vars(error)[_MARK] = True
    return error


def is_pythons(error: BaseException) -> bool:
    if current().failure or not isinstance(error, Exception):
        return False
    if isinstance(error, UnboundLocalError) and not (
        current().unmerged_variables or current().trial
    ):
        return True
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    module = str(step.tb_frame.f_globals.get("__name__")) if step else ""
    is_of_value = isinstance(error, _OF_VALUES) and not isinstance(error, Error)
    return _MARK in vars(error) or (is_of_value and not module.startswith(_OWN_MODULES))


def place_of(error: BaseException, default: Location) -> Location:
    """The innermost line of the user's that it has passed."""
    step = error.__traceback__
    while step:
        if not locations.is_library(step.tb_frame.f_code.co_filename):
            default = locations.locate(step.tb_frame.f_code, step.tb_lineno, step.tb_lasti)
        step = step.tb_next
    return default


def _on_this_path(condition: Condition, since: int) -> Condition:
    for side in reversed(current().sides):
        if side.opened > since:
            condition = both(side.condition, side.holds, condition)
    return condition


def _public(value: Any) -> Any:
    """An argument of an exception, with an ellipsis for all that is encrypted."""
    if issubclass(type(value), StandIn):
        return outline_of(value)
    if type(value) in (list, tuple):
        return type(value)(map(_public, value))
    return value if isinstance(value, str | bytes | int | float | None) else UNKNOWN


def _built_in_class(error: BaseException) -> Any:
    return next(base for base in type(error).__mro__ if base.__module__ == "builtins")


def public(error: BaseException) -> BaseException:
    """A copy that holds nothing encrypted."""
    copy: BaseException = _built_in_class(error).__new__(type(error))
    copy.args = _public(error.args)
    vars(copy).update({k: _public(v) for k, v in vars(error).items() if k != _MARK})
    return copy


def _described(error: BaseException) -> tuple[Raisable, BaseException]:
    file, line, _ = place_of(error, current().locate())
    kind, copy = _built_in_class(error), public(error)
    is_text = len(copy.args) == 1 and isinstance(copy.args[0], str)
    message = copy.args[0] if is_text else BaseException.__str__(copy)
    subclass = "" if kind is type(error) else type(error).__name__
    return Raisable(kind.__name__, subclass, message, f"{os.path.basename(file)}:{line}"), copy


def _handler_of(error: BaseException) -> Handler | None:
    passes_cleanup = False
    for handler in reversed(current().handlers):
        if isinstance(error, handler.caught()):
            if passes_cleanup or not handler.variables:
                refuse(
                    f"an encrypted value decides whether {type(error).__name__} is raised here, and"
                    " a with statement, a finally clause, a generator or a library would see it",
                    "catch it with try and except inside that, or test the condition with if",
                )
            return handler  # type: ignore[no-any-return]
        passes_cleanup |= handler.cleans_up
    return None


def would_catch(kind: type) -> bool:
    return any(issubclass(kind, handler.caught()) for handler in current().handlers)


def _add_to_status(reached: Condition, error: BaseException) -> None:
    graph, status = current().graph, current().status
    # No guard is open on this bit, though the check may stand inside a branch.
    bit = (
        graph.scalar(1) if isinstance(reached, bool) else graph.identity("settle", reached, (0, 1))
    )
    raisable, original = _described(error)
    number = status.numbers.setdefault(raisable, len(status.numbers) + 1)
    status.originals.setdefault(raisable, original)

    def add(total: Node, term: Node, most: int) -> Node:
        return graph.within("assume", graph.binary("add", total, term), 0, most)

    if status.is_set is None or status.value is None:
        status.is_set = bit
        status.value = bit if number == 1 else graph.binary("mul", bit, graph.scalar(number))
    elif len(status.numbers) == 1:
        status.is_set = status.value = graph.binary("or", status.is_set, bit)
    else:
        # Only the first check to fail adds anything, so the sums stay small.
        is_first = graph.binary("less", status.is_set, bit)
        status.is_set = add(status.is_set, is_first, 1)
        term = graph.binary("mul", is_first, graph.scalar(number))
        status.value = add(status.value, term, len(status.numbers))


@checking()
def _note(failed: Condition, error: BaseException) -> bool:
    """Returns whether a handler takes it."""
    trace, handler = current(), _handler_of(error)
    trace.raises += 1
    if not (handler and handler.variables):
        _add_to_status(_on_this_path(failed, -1), error)
        return False
    trace.has_open_guards = True
    reached = _on_this_path(failed, handler.opened)
    handler.escapes.append(Escape(reached, error, handler.variables(), next(trace.clock)))
    return True


@branching.NOTE_RAISED.implement
def note_raised(error: BaseException) -> bool:
    """For an exception that is raised on all of this path. False if it may not be Python's."""
    if not is_pythons(error):
        return False
    _note(True, error)
    return True


@unguarded
def raise_if(failed: Condition, error: Exception) -> None:
    """Raises the error on the paths where the condition holds, and goes on with the others."""
    if failed is True and current().is_conditional:
        raise deliberate(error)
    if failed is not False and _note(failed, error):
        branching.open_remainder(negated(failed))


@unguarded
def require(holds: Condition, error: Exception) -> None:
    """Raises the error unless the condition holds. From here on, it is a fact."""
    if (holds := decide(holds)) is False:
        raise deliberate(error)
    if holds is not True:
        with checking():
            raise_if(negated(holds), error)
        trace = current()
        trace.facts, trace.has_open_guards = trace.facts.given(holds, True), True


@checks.RAISE_IF.implement
def _raise_if_set(flag: Any, error: Exception) -> None:
    if (failed := truth_of_array(flag)) is True:
        raise deliberate(error)
    raise_if(failed, error)


@checks.REQUIRE.implement
def _require_set(flag: Callable[[], Any], error: Exception) -> None:
    with checking():
        holds = truth_of_array(flag())
    require(holds, error)


def settled(node: Node) -> Node:
    """For a value outside all branches: the same unless the call has raised, and in its range."""
    trace = current()
    graph, is_set = trace.graph, trace.status.is_set
    if not trace.has_open_guards:
        return node
    if is_set:
        nearest = min(max(0, node.interval[0]), node.interval[1])
        firsts = np.zeros(node.size, int)
        node = graph.select(
            graph.gather(is_set, firsts), graph.gather(graph.scalar(nearest), firsts), node
        )
    return graph.identity("settle", node, node.interval)
