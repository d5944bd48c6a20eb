"""Runs compiled code on the program's values under an encrypted condition.

A pure function can still make changes through its arguments: `list(it)` advances an iterator,
`"%(a)s" % counts` adds a key to a defaultdict, and `len(x)` runs whatever `type(x).__len__` is.
So each value is looked at first, with all that it holds:

    numbers, text, arrays     harmless, and run no Python, so the frame guard is left off
    a defaultdict             journaled
    an iterator               must be new
    a compiled callable       must be pure
    any other object          its special methods must be Python's, which the frame guard sees,
                              or those of a known built-in class
"""

import functools
import gc
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from lutsmith.base.contents import base_of, contents_of, lookup
from lutsmith.control import branching, effects, journal
from lutsmith.control.journal import MOVE_OUT_ADVICE
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import data, purity, spreading
from lutsmith.rewriting.calling.data import DATA_TYPES, HOLDER_TYPES, inside
from lutsmith.rewriting.syntax.functions import is_rewritable
from lutsmith.values.items import is_variable
from lutsmith.values.opaque import Opaque

_KNOWN_BASES = (
    *(*purity.IMMUTABLE, *purity.MUTABLE, memoryview, ModuleType, type),
    *(np.ndarray, np.generic, np.dtype, np.ufunc),
)
# No operation on an instance calls these.
_NO_PROTOCOL = {"__new__", "__init__", "__del__", "__class_getitem__", "__init_subclass__"}
_OF_MAPPINGS = ("keys", "get")
_FORWARDERS = (FunctionType, MethodType, functools.partial, operator.attrgetter, purity.KEY_WRAPPER)
# Like a view of an array, a new one of these may give access to older objects.
_REFERENCES = (tuple, MethodType, BuiltinMethodType)


def _is_harmless_entry(name: str, entry: Any) -> bool:
    """Whether Python may call this entry of a class by itself."""
    if isinstance(entry, property):
        return (
            entry.fget is None
            or isinstance(entry.fget, FunctionType | operator.attrgetter)
            or purity.is_pure(entry.fget)
        )
    is_special = name.startswith("__") and name.endswith("__") and name not in _NO_PROTOCOL
    if not (is_special or name in _OF_MAPPINGS):
        return True
    entry = entry.__func__ if isinstance(entry, classmethod | staticmethod) else entry
    if owner := getattr(entry, "__objclass__", None):
        is_known = owner is object or issubclass(owner, (*_KNOWN_BASES, *_FORWARDERS))
        return not callable(entry) or (is_known and entry.__name__ == name) or purity.is_pure(entry)
    return not callable(entry) or type(entry) is FunctionType or purity.is_pure(entry)


def _check_class(kind: type) -> None:
    harmless = current().harmless_classes
    if id(kind) not in harmless:
        for base in kind.__mro__:
            for name, entry in vars(base).items():
                if not _is_harmless_entry(name, entry):
                    refuse(
                        f"a {kind.__name__} is used under an encrypted condition, and its {name}"
                        " may have effects that cannot be undone",
                        "take what you need from it before the branch",
                    )
        harmless[id(kind)] = kind


@unguarded
def _check_one(value: Any) -> None:
    kind = type(value)
    if issubclass(kind, defaultdict):
        journal.will_change(value)
        check(value.default_factory)
    if effects.is_iterator(value):
        if not is_rewritable(lookup(kind, "__next__")):
            return effects.will_advance(value)
        effects.check_position_known(value)
    elif callable(value) and not _runs_python(value):
        return None if purity.is_pure(value) else purity.refuse_impure(value)
    return _check_class(kind)


def _runs_python(function: Any) -> bool:
    """Whether calling it starts a Python frame, or calls what `_items` finds in it."""
    if isinstance(function, type):
        initialize = lookup(function, "__init__")
        fills_itself = getattr(initialize, "__objclass__", None) in purity.MUTABLE
        makers = [function.__new__, *[initialize] * (not fills_itself)]
        return all(type(maker) is FunctionType or purity.is_pure(maker) for maker in makers)
    is_python = type(lookup(type(function), "__call__")) is FunctionType
    return is_python or isinstance(function, _FORWARDERS)


@unguarded
def _check_all(values: Collection[Any]) -> bool:
    """Returns whether they hold only data and pure functions."""
    active = [value for value in inside(values, DATA_TYPES) if not purity.is_pure(value)]
    for value in active:
        _check_one(value)
    return not active


def check(value: Any) -> Any:
    """Comes before compiled code may use the value and what it holds. Returns the value."""
    if type(value) not in DATA_TYPES:
        if current().has_opaque:
            data.refuse_opaque(value)
        if current().sides:
            _check_all([value])
    return value


def check_outermost(value: Any) -> Any:
    """As `check`, for code that only moves the value's items."""
    if is_variable(value) or issubclass(type(value), Opaque):
        data.refuse_opaque(value)
    if type(value) not in DATA_TYPES and type(value) not in HOLDER_TYPES and current().sides:
        for part in (value, *(gc.get_referents(value) if type(value) in purity.VIEWS else ())):
            _check_one(part)
    return value


def _check_keys(keys: Collection[Any]) -> None:
    """Undoing and merging hash the keys again, which Python would not."""
    if not DATA_TYPES.issuperset(map(type, keys)):
        branching.without_changes(
            functools.partial(run_checked, hash, tuple(keys)),
            "hashing these keys changes something, and the compiler hashes them more often than"
            " the function does",
            "use numbers or text as keys",
        )


def will_change(container: Any) -> None:
    """Comes before one of the container's own compiled methods changes it."""
    if base_of(container):
        has_keys = isinstance(container, dict | set) and not is_variable(container)
        if has_keys and journal.is_unsaved(container):
            _check_keys(contents_of(container))
        journal.will_change(container)
    elif current().sides and not (
        isinstance(container, purity.MUTABLE) and journal.is_fresh(container)
    ):
        refuse(
            f"a {type(container).__name__} is changed under an encrypted condition", MOVE_OUT_ADVICE
        )


def _note_if_new(result: Any, unshared: Any) -> Any:
    """An object that nothing else refers to is new, whichever function made it."""
    is_reference = type(result) in _REFERENCES or isinstance(result, np.ndarray)
    if not is_reference and sys.getrefcount(result) <= sys.getrefcount(unshared):
        journal.note_new_instance(result)
    return result


def run_checked(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls the function on values that are checked already."""
    result, unshared = function(*args, **kwargs), object()
    return result if type(result) in DATA_TYPES else _note_if_new(result, unshared)


_run_unguarded = unguarded(run_checked)


def run(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Calls a function that is pure, or is the tracer's own, on the program's values."""
    trace, values = current(), [*args, *kwargs.values()]
    if trace.has_opaque and not DATA_TYPES.issuperset(map(type, values)):
        if any(map(spreading.is_spread, values)):
            return spreading.spread(functools.partial(run, function), args, kwargs, function)
        data.refuse_opaque(*values)
    if not trace.sides:
        return function(*args, **kwargs)
    are_data = DATA_TYPES.issuperset(map(type, values)) or _check_all(values)
    return (_run_unguarded if are_data else run_checked)(function, *args, **kwargs)
