"""Decides what a call in rewritten code really calls.

`callee` peels a callable down to a function, and then takes the first of these that applies:

1. A substitute, which other modules give for the builtins that must know about encrypted values.
2. The rewritten form of a Python function.
3. The function as it is. Under an encrypted condition it must be known to be pure.

A bound method is its function and a first argument, and so is an object that has `__call__`.
So `items.sort()`, `list.sort(items)` and `super().sort()` all find the substitute for `list.sort`.
"""

import functools
import inspect
import types
from collections.abc import Iterator, Mapping
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from lutsmith.arrays.dispatch import call
from lutsmith.base import contents, locations
from lutsmith.base.extension import Function
from lutsmith.control import effects, finalizers, journal, status
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling import (
    data,
    native_code,
    reachable,
    spreading,
    varying_calls,
    whole_tables,
)
from lutsmith.rewriting.calling.purity import is_pure, package_of, refuse_impure
from lutsmith.rewriting.syntax import functions
from lutsmith.values.choices import Choice
from lutsmith.values.plain_arrays import PlainArray, is_encrypted, track
from lutsmith.values.stand_ins import PublicText, in_users_terms
from lutsmith.values.wrapping import as_numpy_gives
from lutsmith.variable.choosing import each_option

_BOUND = (types.BuiltinMethodType, types.MethodWrapperType)
_DESCRIPTORS = (types.MethodDescriptorType, types.WrapperDescriptorType)
# These two are rewritten where the program calls them, and trusted where Python does.
_REWRITTEN_IF_CALLED = {"dataclasses", "typing"}
_READ_MEMORY = (bytes, bytearray, memoryview, vars(int)["from_bytes"])
_NUMPY_FILES = ("save", "load", "fromfile")
# What an empty array happens to hold would become constants.
_ZEROED: dict[Any, Any] = {np.empty: np.zeros, np.empty_like: np.zeros_like}

# Each is kept with its key, so that the key's id is not used again.
_SUBSTITUTES: dict[int, tuple[Any, Function]] = {}
_GENERATED: dict[str, Function] = {}


def substitute(substitutes: Mapping[Any, Function]) -> None:
    """A key is a function, the code of some closures, or the name of a generated method.

    For the last two, the substitute takes the function itself as its first argument.
    """
    for key, function in substitutes.items():
        if isinstance(key, str):
            _GENERATED[key] = function
        else:
            _SUBSTITUTES[id(key)] = key, function


def is_known(function: Any) -> bool:
    return id(function) in _SUBSTITUTES or is_pure(function)


def special_method(instance: Any, name: str) -> Function | None:
    """The bound special method as rewritten code would call it, if the class has one."""
    if (method := contents.lookup(type(instance), name)) is None:
        return None
    if isinstance(method, (FunctionType, *_DESCRIPTORS)):
        return functools.partial(callee(method), instance)
    bind = contents.lookup(type(method), "__get__")
    bound: Function = callee(callee(bind)(method, instance, type(instance)) if bind else method)
    return bound


def own_method(instance: Any, name: str) -> Function | None:
    """The special method as rewritten code would call it, if it is part of the program."""
    method = contents.lookup(type(instance), name)
    if issubclass(type(instance), PublicText):
        return method if type(method) is FunctionType else None
    return callee(method) if functions.is_rewritable(method) else None


def _takes_plain_arrays(function: Any) -> bool:
    """Whether it reaches arrays through Python's protocols, and not through their memory."""
    inner = getattr(function, "__init__" if isinstance(function, type) else "__func__", function)
    return type(inner) is FunctionType or (is_pure(function) and function not in _READ_MEMORY)


def refusing_type_errors(run: Function, function: Any, args: Any, kwargs: Any, given: Any) -> Any:
    """A TypeError that only stand-ins cause must be a refusal, or the program might catch it."""
    try:
        return run(function, *args, **kwargs)
    except TypeError as error:
        if not locations.is_users(function) and data.holds_encrypted(*given, *kwargs.values()):
            name = getattr(function, "__name__", "a function")
            refuse(
                f"{name} on encrypted values raises TypeError: {in_users_terms(str(error))}",
                "build it from the operations in the language reference, or use ls.multivariate",
            )
        raise


def call_native(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls code that is not rewritten. If it can take a `PlainArray` it gets that, to keep."""
    values = [getattr(function, "__self__", None), *args, *kwargs.values()]
    if current().has_opaque:
        if any(map(spreading.is_spread, values[1:])):
            return spreading.spread(
                functools.partial(call_native, function), args, kwargs, function
            )
        data.refuse_opaque(*values)
    for value in values:
        effects.check_position_known(value)
    if PlainArray in map(type, args) and not _takes_plain_arrays(function):
        args = tuple(value.value if type(value) is PlainArray else value for value in args)
    run = native_code.run if current().sides else effects.call_on_memory
    return track(watch_finalizer(refusing_type_errors(run, function, args, kwargs, args)), None)


def watch_finalizer(made: Any) -> Any:
    if locations.is_users(contents.lookup(type(made), "__del__")):
        finalizers.watch_object(made)
    return made


def _call_unknown(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls a function that may be impure, and so may change any container that it is given."""
    if current().sides:
        refuse_impure(function)
    values = (*args, *kwargs.values())
    for value in filter(contents.base_of, values):
        journal.will_change(value)
    if locations.is_users(function) and data.holds_encrypted(*values):
        reachable.check_tests_no_type(function)
    if current().has_opaque:
        reachable.refuse_opaque(function, *values)
    if not (locations.is_users(function) and reachable.may_catch(function)):
        return varying_calls.call(call_native, function, *args, **kwargs)
    with status.Handler(lambda: BaseException):
        return call_native(function, *args, **kwargs)


def _call_numpy(function: Any, unbound: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Under an encrypted condition, what NumPy calls back must be rewritten too."""
    is_guarded = bool(current().sides)

    def seen(value: Any) -> Any:
        effects.check_position_known(value)
        calls_back = is_guarded and callable(value) and not isinstance(value, type)
        return callee(value) if calls_back and not is_pure(value) else value

    def dispatch(subject: Any, /, *args: Any, **kwargs: Any) -> Any:
        def through(watched: Any) -> Any:
            ufunc = np.frompyfunc(watched, subject.nin, subject.nout)
            method = ufunc if function is subject else getattr(ufunc, function.__name__)
            return call(method, *args, **kwargs)

        if data.is_python_ufunc(subject) and is_encrypted(args):
            return reachable.tabulating(subject, through)
        result = call(_ZEROED.get(function, function), *args, **kwargs)
        return as_numpy_gives(result, function, *args, **kwargs)

    if is_guarded and not is_pure(unbound):
        refuse_impure(function)
    subject = function if unbound is function else function.__self__
    options = {name: seen(value) for name, value in kwargs.items()}
    return native_code.run(dispatch, subject, *map(seen, args), **options)


def unrewritten(function: Any, unbound: Any = None) -> Function:
    """For a function that is not rewritten. `unbound` is its descriptor, if it is a method."""
    is_numpy = isinstance(function, np.ufunc) or package_of(function) == "numpy"
    if is_numpy and not getattr(function, "__name__", "").startswith(_NUMPY_FILES):
        return functools.partial(_call_numpy, function, unbound or function)
    return functools.partial(call_native if is_pure(function) else _call_unknown, function)


def _start_generator(function: FunctionType, /, *args: Any, **kwargs: Any) -> Any:
    generator = journal.note_new(function(*args, **kwargs))
    if functions.has_cleanup(function.__code__):
        finalizers.watch_generator(generator)
    return generator


def _python_function(function: FunctionType) -> Function:
    code, module = function.__code__, functions.module_of(function)
    if found := _SUBSTITUTES.get(id(code)):
        return functools.partial(found[1], function)
    if name := functions.generated_name(code, module):
        return functools.partial(_GENERATED[name], function)
    if module.startswith("lutsmith.") and module not in functions.REWRITTEN_MODULES:
        is_hook = module.startswith("lutsmith.rewriting.")
        return function if is_hook else functools.partial(native_code.run, function)
    is_part = functions.is_rewritable(function) or module in _REWRITTEN_IF_CALLED
    if not (own := is_part and not is_pure(function) and functions.rewritten(function)):
        return unrewritten(function)
    is_generator = code.co_flags & inspect.CO_GENERATOR
    if (code.co_filename, code.co_firstlineno) in current().settings.tabulated and not is_generator:
        return functools.partial(whole_tables.call, function, own)
    return functools.partial(_start_generator, own) if is_generator else own


def _descriptors(method: Any) -> Iterator[Any]:
    """The descriptor that the compiled method is bound from."""
    owner, name = method.__self__, method.__name__
    for base in type(owner).__mro__:
        entry = vars(base).get(name)
        if isinstance(entry, _DESCRIPTORS) and entry.__get__(owner, base) == method:
            yield entry
    for base in owner.__mro__ if isinstance(owner, type) else ():
        if isinstance(entry := vars(base).get(name), types.ClassMethodDescriptorType):
            yield entry


def _compiled_method(method: Any) -> Function:
    owner, unbound = method.__self__, next(_descriptors(method), None)
    if method.__name__ == "__next__" and not own_method(owner, "__next__"):
        unbound = next
    if id(unbound) in _SUBSTITUTES or (is_pure(unbound) and package_of(method) != "numpy"):
        return functools.partial(callee(unbound), owner)
    return unrewritten(method, unbound)


def callee(function: Any) -> Any:
    if found := _SUBSTITUTES.get(id(function)):
        return found[1]
    kind = type(function)
    if kind is FunctionType:
        return _python_function(function)
    if kind is Choice:
        return lambda *a, **k: each_option(function, lambda option: callee(option)(*a, **k))
    if kind is MethodType:
        return functools.partial(callee(function.__func__), function.__self__)
    if issubclass(kind, _BOUND):
        return _compiled_method(function)
    method = contents.lookup(kind, "__call__")
    if type(method) is FunctionType or is_known(method):
        return functools.partial(callee(method), function)
    return unrewritten(function) if method else function


def _call_partial(function: functools.partial[Any], /, *args: Any, **kwargs: Any) -> Any:
    return callee(function.func)(*function.args, *args, **function.keywords | kwargs)


substitute({vars(functools.partial)["__call__"]: _call_partial})
