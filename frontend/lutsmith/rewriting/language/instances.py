"""Makes instances and classes."""

import copy
import functools
import weakref
from types import GenericAlias
from typing import Any

import numpy as np

from lutsmith.base.contents import lookup
from lutsmith.base.extension import Function
from lutsmith.control import branching, finalizers, journal
from lutsmith.ir.trace import current, is_third_party, refuse
from lutsmith.rewriting.calling import calls, data, native_code, purity, reachable
from lutsmith.rewriting.language.attributes import get_attribute
from lutsmith.rewriting.syntax.functions import is_rewritable
from lutsmith.values.choices import Choice
from lutsmith.values.items import SIZED, Run, runs_of
from lutsmith.values.plain_arrays import track
from lutsmith.variable import sequences
from lutsmith.variable.choosing import each_option

_CALL_CLASS = vars(type)["__call__"]


def _exception(kind: type[BaseException], args: Any, kwargs: Any) -> BaseException:
    """It only keeps its arguments, so they may be anything."""
    error = calls.watch_finalizer(journal.note_new_instance(kind.__new__(kind, *args, **kwargs)))
    calls.callee(lookup(kind, "__init__"))(error, *args, **kwargs)
    return error  # type: ignore[no-any-return]


def _instantiate(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`type.__call__`, with rewritten code for the program's `__new__` and `__init__`."""
    makers = new, initialize = kind.__new__, lookup(kind, "__init__")
    if issubclass(kind, BaseException) and not is_rewritable(new):
        return _exception(kind, args, kwargs)
    if purity.is_pure(kind) or not (
        all(map(calls.is_known, makers)) or any(map(is_rewritable, makers))
    ):
        if lookup(type(kind), "__call__") is _CALL_CLASS:
            return calls.unrewritten(kind)(*args, **kwargs)
        return calls.unrewritten(_CALL_CLASS)(
            kind, *args, **kwargs
        )  # The metaclass has had its turn.
    if new is not object.__new__:
        instance = calls.callee(new)(kind, *args, **kwargs)
    elif initialize is object.__init__ and (args or kwargs):
        raise TypeError(f"{kind.__name__}() takes no arguments")
    else:
        instance = calls.watch_finalizer(journal.note_new_instance(new(kind)))
    if issubclass(type(instance), kind) and initialize is not object.__init__:
        calls.callee(lookup(type(instance), "__init__"))(instance, *args, **kwargs)
    if calls.own_method(instance, "__getattribute__") and not is_third_party(
        current().locate().file
    ):
        branching.without_changes(
            functools.partial(get_attribute, instance, "__class__"),
            f"{kind.__name__}.__getattribute__ changes something, and the compiler reads"
            " attributes that the function does not",
            "use a property, or __getattr__",
        )
    return instance


def defined(definition: Any) -> Any:
    """Comes after a function or a class is made, and before its decorators."""
    trace = current()
    if trace.sides and isinstance(definition, type):
        trace.subclassed.update(map(id, definition.__bases__))
    return journal.note_new_instance(definition)


def make_class(*args: Any, **kwargs: Any) -> Any:
    return defined(native_code.run(type, *args, **kwargs))


def _subclasses(kind: type) -> list[type]:
    if id(kind) in current().subclassed:
        refuse(
            f"an encrypted condition decides which subclasses {kind.__name__} has",
            "define them before the branch",
        )
    return journal.note_new(type.__subclasses__(kind))


def _deep_copy(value: Any, /, *memo: Any) -> Any:
    if current().has_opaque and data.is_data(value) and reachable.reaches_opaque(value):
        return _copied_data(value)
    return track(calls.call_native(copy.deepcopy, value, *memo), [value])


def _copied_data(value: Any) -> Any:
    if type(value) is Choice:
        return Choice(value.index, {at: _copied_data(x) for at, x in value.options.items()})
    if type(value) not in SIZED:
        return _deep_copy(value)
    runs = [Run(tuple(map(_copied_data, run.slots)), run.length) for run in runs_of(value)]
    return sequences.made(value, runs)


def _copy(value: Any) -> Any:
    if type(value) is Choice:
        return each_option(value, _copy)
    if type(value) in SIZED and current().has_opaque:
        return sequences.made(value, runs_of(value))
    result = calls.call_native(copy.copy, value)
    return track(result, ()) if type(result) is np.ndarray else result


def _watching(reference: Any) -> Function:
    """A weak container watches all that it will hold, and any other reference one object."""

    def function(*args: Any, **kwargs: Any) -> Any:
        result = calls.unrewritten(reference)(*args, **kwargs)
        finalizers.watch_object(result if hasattr(reference, "__len__") else args[0])
        return result

    return function


_WEAK = (
    *(weakref.ref, weakref.proxy, weakref.finalize, weakref.WeakMethod),
    *(weakref.WeakSet, weakref.WeakKeyDictionary, weakref.WeakValueDictionary),
)

SUBSTITUTES: dict[Any, Function] = {
    _CALL_CLASS: _instantiate,
    vars(type)["__subclasses__"]: _subclasses,
    vars(GenericAlias)["__call__"]: lambda alias, /, *a, **k: calls.callee(alias.__origin__)(
        *a, **k
    ),
    copy.copy: _copy,
    copy.deepcopy: _deep_copy,
    **{reference: _watching(reference) for reference in _WEAK},
}
