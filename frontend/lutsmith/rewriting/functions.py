"""Makes the rewritten form of a Python function."""

import importlib
import inspect
import os
import threading
import weakref
from types import CellType, CodeType, FunctionType

from lutsmith.rewriting.expressions import UnsupportedSyntaxError
from lutsmith.rewriting.source import HOOKS, find_definition
from lutsmith.rewriting.statements import rewrite

_ASYNCHRONOUS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# Keyed by identity, since code objects from different files can compare equal.
_REWRITTEN: dict[int, CodeType | None] = {}

# Python 3.11's parser keeps its depth in a global. A fork waits, so no child finds this held.
_LOCK = threading.Lock()
os.register_at_fork(
    before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
)


def _rewrite_code(function: FunctionType) -> CodeType | None:
    code = function.__code__
    if code.co_flags & _ASYNCHRONOUS:
        return None
    if not (definition := find_definition(code, function.__globals__)):
        return None
    try:
        tree = rewrite(definition.function(), {*function.__globals__, *code.co_freevars})
    except UnsupportedSyntaxError:
        return None
    return definition.compile(tree, code)


def rewritten(function: FunctionType) -> FunctionType | None:
    """The function with the same globals, closure and defaults, or None if it has no source."""
    original = function.__code__
    if id(original) not in _REWRITTEN:
        with _LOCK:
            _REWRITTEN[id(original)] = _rewrite_code(function)
        weakref.finalize(original, _REWRITTEN.pop, id(original), None)
    if not (code := _REWRITTEN[id(original)]):
        return None
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells[HOOKS] = CellType(importlib.import_module("lutsmith.rewriting.hooks"))
    closure = tuple(cells[name] for name in code.co_freevars)
    result = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result
