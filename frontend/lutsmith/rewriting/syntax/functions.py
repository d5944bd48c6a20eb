"""Makes the rewritten form of a Python function."""

import inspect
import os
import threading
import weakref
from types import CellType, CodeType, FunctionType
from typing import Any, TypeGuard

from lutsmith.base.locations import is_users
from lutsmith.ir.trace import unguarded
from lutsmith.rewriting.syntax import analysis, source, statements
from lutsmith.rewriting.syntax.expressions import THUNK, UnsupportedSyntaxError

REWRITTEN_MODULES = {
    *("collections", "collections.abc", "contextlib", "functools", "heapq"),
    "lutsmith.rewriting.library.in_python",
    "lutsmith.circuits.classes.in_python",
}
"""The library modules that work on the program's objects, and keep none of their own."""

HOOKS_CELL = CellType()
"""The closure cell through which all rewritten code reaches hooks.py. entry.py fills it."""

_ASYNCHRONOUS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_INNER_SCOPES = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "<generic parameters")

_DATACLASS_METHODS = (
    *("__init__", "__eq__", "__lt__", "__le__", "__gt__", "__ge__"),
    *("__hash__", "__repr__", "__setattr__", "__delattr__"),
)

# Rewritten code has one of these as its last constant.
_MARK, _MARK_OF_CLEANUP = "rewritten by Lutsmith", "rewritten by Lutsmith, and cleans up"

# Keyed by identity, since code objects from different files can compare equal.
_REWRITTEN: dict[int, CodeType | None] = {}

# Python 3.11's parser is not thread-safe. The lock is reentrant, since a generator collected during
# a parse may run rewritten code. A fork takes it first, so that no child inherits it held.
_LOCK = threading.RLock()
os.register_at_fork(
    before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
)


def module_of(function: FunctionType) -> str:
    return str(function.__globals__.get("__name__"))


def is_rewritable(function: Any) -> TypeGuard[FunctionType]:
    """Whether it counts as part of the program, though it may turn out to have no source."""
    is_python = type(function) is FunctionType
    return is_python and (is_users(function) or module_of(function) in REWRITTEN_MODULES)


def generated_name(code: CodeType, module: str) -> str | None:
    """The name of a method that `dataclass` or `namedtuple` has generated, which has no source."""
    if code.co_filename != "<string>":
        return None
    if module.startswith("namedtuple_"):
        return "__new__"
    # Each is defined inside a function called __create_fn__. Python 3.10 records no such name,
    # but a method that someone wrote cannot be nested in a function and also start on line 2.
    is_second = code.co_flags & inspect.CO_NESTED and code.co_firstlineno == 2
    name = getattr(code, "co_qualname", "__create_fn__." if is_second else "")
    is_generated = name.startswith("__create_fn__.") and code.co_name in _DATACLASS_METHODS
    return code.co_name if is_generated else None


def is_rewritten(code: CodeType) -> bool:
    last = code.co_consts[-1] if code.co_consts else None
    return last is _MARK or last is _MARK_OF_CLEANUP


def has_cleanup(code: CodeType) -> bool:
    """Whether closing a generator of this rewritten code may run more of it."""
    return code.co_consts[-1] is _MARK_OF_CLEANUP


def _marked(code: CodeType, mark: str = _MARK) -> CodeType:
    """Thunks, comprehensions and class bodies are rewritten with their function."""

    def is_part(inner: Any) -> bool:
        if not isinstance(inner, CodeType):
            return False
        is_class_body = not inner.co_flags & inspect.CO_OPTIMIZED
        return (
            is_class_body or inner.co_name.startswith(_INNER_SCOPES) or THUNK in inner.co_varnames
        )

    constants = (_marked(value) if is_part(value) else value for value in code.co_consts)
    return code.replace(co_consts=(*constants, mark))


@unguarded
def _rewrite_code(function: FunctionType) -> CodeType | None:
    code = function.__code__
    if code.co_flags & _ASYNCHRONOUS:
        return None
    with _LOCK:
        if not (definition := source.find_definition(code, function.__globals__)):
            return None
        tree = definition.function()
        mark = _MARK_OF_CLEANUP if analysis.cleans_up(tree) else _MARK
        try:
            tree = statements.rewrite(tree, code, {*function.__globals__, *code.co_freevars})
        except UnsupportedSyntaxError:
            return None
        try:
            return _marked(definition.compile(tree, code), mark)
        except SyntaxError:  # Python allows only so many nested blocks, and rewriting adds some.
            return None


def rewritten(function: FunctionType) -> FunctionType | None:
    """The function with the same globals, closure and defaults, or None if it has no source."""
    original = function.__code__
    if id(original) not in _REWRITTEN:
        _REWRITTEN[id(original)] = _rewrite_code(function)
        weakref.finalize(original, _REWRITTEN.pop, id(original), None)
    if not (code := _REWRITTEN[id(original)]):
        return None
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells[source.HOOKS] = HOOKS_CELL
    closure = tuple(map(cells.__getitem__, code.co_freevars))
    result = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result
