"""Runs `with` statements, and notes which exceptions the open `try` and `with` may catch.

A failed check raises only on decryption (see control/status.py), when no handler of the function
can run any more. So a check is refused where Python might have gone on after its exception.
"""

import ast
import contextlib
import functools
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from lutsmith.base.contents import lookup
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling.calls import special_method
from lutsmith.rewriting.language.iteration import Shape, unpacked
from lutsmith.rewriting.syntax.source import find_definition, own_nodes

# This passes the exception to a generator, whose own `try` statement is open meanwhile.
_EXIT_OF_GENERATORS = contextlib._GeneratorContextManager.__exit__


class TryBody:
    """Stands around the body of a `try`. As in Python, `caught` is evaluated only when needed."""

    def __init__(self, caught: Callable[[], Any]) -> None:
        self._caught, self._handlers = caught, current().handlers

    def __enter__(self) -> None:
        self._handlers.append(self._caught)
        current().tries += 1

    def __exit__(self, *exception: Any) -> None:
        self._handlers.remove(self._caught)  # Not always the last, if a generator is suspended.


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
        self._depth = len(current().sides)
        self._catching = TryBody(lambda: _suppressed_by(manager))

    def __enter__(self) -> Any:
        value = self._enter()
        value = unpacked(self._shape, value) if self._shape else value
        self._catching.__enter__()
        return value

    def __exit__(self, *exception: Any) -> Any:
        self._catching.__exit__()
        if len(current().sides) == self._depth:
            return self._exit(*exception)
        # An exception has left a side open, so compiling will fail. A lock must still be released.
        return unguarded(self._manager.__exit__)(*exception)
