"""Runs `raise`, `try` and `with` statements. control/status.py notes what may be raised."""

import ast
import contextlib
import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any, NoReturn

from lutsmith.base.contents import attributes_of, lookup
from lutsmith.control import branching, status
from lutsmith.control.branching import PathEndedError, all_of, any_of, negated
from lutsmith.control.merging import Merge
from lutsmith.control.status import Escape, Handler
from lutsmith.helpers import prefer
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling.calls import callee, special_method
from lutsmith.rewriting.language.collecting import Shape, unpacked
from lutsmith.rewriting.language.frames import Frame
from lutsmith.rewriting.syntax.source import find_definition, own_nodes
from lutsmith.values.choices import Choice, is_constant
from lutsmith.variable.choosing import each_option

# This passes the exception to a generator, whose own `try` statement is open meanwhile.
_EXIT_OF_GENERATORS = contextlib._GeneratorContextManager.__exit__


def raising(error: Any) -> Any:
    """What `raise error` raises."""
    if type(error) is Choice:
        return each_option(error, _raise)
    if isinstance(error, type) and issubclass(error, BaseException):
        error = callee(error)()
    return status.deliberate(error) if current().sides and isinstance(error, Exception) else error


def _raise(error: Any) -> NoReturn:
    raise raising(error)


def raise_again() -> NoReturn:
    _raise(sys.exc_info()[1] or RuntimeError("No active exception to reraise"))


def cleanup() -> Handler:
    """Stands around what a `finally` clause follows."""
    return Handler(tuple, cleans_up=True)


class Attempt:
    """A `try` statement. Its body runs first, and then each clause, on the paths that reach it."""

    def __init__(self, frame: Frame, level: int, caught: Callable[[], Any], jumps: bool) -> None:
        self._frame, self._level, self._jumps = frame, level, jumps
        self._handler, self._side = Handler(caught, frame.variables), branching.innermost_side()
        self._before = list(frame.is_inside), self._exit_count()
        self._error: BaseException | None = None
        self._handler.__enter__()
        frame.handlers.append(self._handler)

    def _exit_count(self) -> int:
        return sum(len(scope.exits) for scope in self._frame.scopes)

    def takes(self) -> bool:
        """Comes when an exception leaves the body."""
        handler = self._handler
        error = self._error = sys.exc_info()[1]
        has_ended = isinstance(error, PathEndedError)
        if branching.innermost_side() is not self._side or not error:
            takes = False
        elif handler.escapes:
            takes = has_ended or status.note_raised(error)
        else:
            takes = not has_ended and isinstance(error, handler.caught())
        if not takes:
            handler.__exit__()
            self._frame.handlers.remove(handler)
        return takes

    def clauses(self) -> Iterator[BaseException | None]:
        """Gives each exception for the handlers, and None for the `else` clause."""
        frame, handler, error = self._frame, self._handler, self._error
        self._error = None
        handler.__exit__()
        frame.at(self._level)
        if not handler.escapes:
            frame.handlers.remove(handler)
            yield error
            return
        branching.close_remainders(handler.opened)
        branching.resume_remainder(handler.opened)
        stays = not error and negated(any_of(*(escape.reached for escape in handler.escapes)))
        flags = {flag: all_of(flag, stays) for flag in frame.is_inside}
        frame.is_inside = [flags[flag] for flag in frame.is_inside]
        yield None
        frame.handlers.remove(handler)
        for escapes in _by_exception(handler.escapes):
            fork = frame.fork_on(self._level, any_of(*(escape.reached for escape in escapes)))
            if fork.first:
                frame.is_inside = [True] * len(frame.is_inside)
                frame.assign(self._variables(escapes))
                yield status.deliberate(escapes[0].error)
            fork.second()
            fork.join()
        handler.escapes = []
        if frame.is_inside[-1] is False and self._exit_count() == self._before[1]:
            raise PathEndedError
        if not self._jumps:
            frame.is_inside = self._before[0]

    @unguarded
    def _variables(self, escapes: list[Escape]) -> list[Any]:
        """As they were where the exception was raised."""
        variables, facts = escapes[-1].variables, current().facts
        for escape in escapes[-2::-1]:
            if not isinstance(escape.reached, bool):
                merge = Merge(escape.reached, (facts, facts), settles=False)
                variables = self._frame.merged(merge, escape.variables, variables)
        return variables


def _by_exception(escapes: list[Escape]) -> Iterable[list[Escape]]:
    """Those that no handler could tell apart run it together."""
    groups: dict[Any, list[Escape]] = {}
    for escape in escapes:
        error = escape.error
        fields = (*error.args, *(value for _, value in sorted(vars(error).items())))
        key = (type(error), error.args) if is_constant(fields) and len(vars(error)) <= 1 else escape
        groups.setdefault(id(key) if key is escape else key, []).append(escape)
    return groups.values()


@functools.lru_cache(maxsize=256)
def _may_return_true(code: CodeType) -> bool:
    if not (definition := find_definition(code, {})):
        return True
    nodes = own_nodes(*definition.function().body)
    values = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return not all(isinstance(value, ast.Constant) and not value.value for value in values)


@unguarded
def _suppressed_by(manager: Any) -> Any:
    """The exceptions that the context manager may swallow."""
    if type(manager) is contextlib.suppress:
        return vars(manager)["_exceptions"]
    leave = lookup(type(manager), "__exit__")
    if type(leave) is not FunctionType or leave is _EXIT_OF_GENERATORS:
        return ()
    return BaseException if _may_return_true(leave.__code__) else ()


class ContextManager:
    """Stands for a context manager. `shape` is that of any targets after `as`."""

    def __init__(self, manager: Any, shape: Shape | None = None) -> None:
        enter, leave = special_method(manager, "__enter__"), special_method(manager, "__exit__")
        if not (enter and leave):
            raise TypeError(f"a {type(manager).__name__} is not a context manager")
        self._manager, self._shape, self._enter, self._exit = manager, shape, enter, leave
        self._side = branching.innermost_side()
        generator = (attributes_of(manager) or {}).get("gen")
        is_preference = getattr(generator, "gi_code", None) is vars(prefer)["__wrapped__"].__code__
        self._catching: Any = contextlib.nullcontext()
        if not is_preference:
            self._catching = Handler(lambda: _suppressed_by(manager), cleans_up=True)

    def __enter__(self) -> Any:
        value = self._enter()
        value = unpacked(self._shape, value) if self._shape else value
        self._catching.__enter__()
        return value

    def __exit__(self, *exception: Any) -> Any:
        self._catching.__exit__()
        if branching.innermost_side() is self._side:
            return self._exit(*exception)
        # An exception has left a side open, so compiling will fail. A lock must still be released.
        return unguarded(self._manager.__exit__)(*exception)
