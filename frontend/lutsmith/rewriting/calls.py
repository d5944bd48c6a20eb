"""Decides what a call in rewritten code really calls.

Python functions are rewritten in turn. Anything else runs as it is, and under an encrypted
condition only if it is known to change nothing that the journal does not see.
"""

import abc
import copy
import dataclasses
import functools
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from lutsmith.arrays.dispatch import call
from lutsmith.arrays.methods import call_method
from lutsmith.helpers import multivariate
from lutsmith.rewriting import builtins, standard
from lutsmith.rewriting.functions import rewritten
from lutsmith.rewriting.purity import check_pure, is_standard, package_of, takes_drafts
from lutsmith.tracing import journal
from lutsmith.tracing.drafts import Draft, adopt, is_encrypted
from lutsmith.tracing.effects import call_on_memory, consume
from lutsmith.tracing.guards import Facts
from lutsmith.tracing.indexing import read_mapping
from lutsmith.tracing.locations import is_users
from lutsmith.tracing.state import current, refuse

_Function = Callable[..., Any]

_READS_CALLER = {super, locals, globals, vars, dir}
_HIGHER_ORDER = {
    *(iter, map, filter, functools.reduce, itertools.accumulate, itertools.starmap),
    *(itertools.takewhile, itertools.dropwhile, itertools.filterfalse, itertools.groupby),
}
_OVERLOADED = {math.floor, math.ceil, math.trunc, math.prod}
_CONSTRUCTORS = {list, dict, set, bytearray, copy.copy, copy.deepcopy, dataclasses.replace}
_IMPURE_NUMPY = ("save", "load", "fromfile", "tofile", "set", "dump")
# What an empty array happens to hold would become constants.
_ZEROED = {"empty": np.zeros, "empty_like": np.zeros_like}
_READING_METHODS = {"copy", "count", "get", "index", "items", "keys", "values", "__getitem__"}


def _native(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls code that is not rewritten. It keeps drafts if it can, since it may hold on to them."""
    values = list(map(consume, args))
    if not takes_drafts(function):
        values = [value.value if type(value) is Draft else value for value in values]
    result = call_on_memory(function, values, {k: consume(v) for k, v in kwargs.items()})
    if isinstance(result, Iterator) and not any(result is value for value in args):
        return result if function is next or function is getattr else journal.born(result)
    return adopt(result, None)


def _unknown(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """It may change any container that it is given."""
    for value in (*args, *kwargs.values()):
        if isinstance(value, list | dict | set):
            journal.will_change(value)
    return _native(function, *args, **kwargs)


def _cached(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """What a cache keeps may be read on any path, so it must not rely on the open conditions."""
    if is_encrypted((*args, *kwargs.values())):
        return callee(function.__wrapped__)(*args, **kwargs)
    trace = current()
    with trace.knowing(Facts(trace.graph, {})):
        return _native(function, *args, **kwargs)


def _constructing(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = function(*map(consume, args), **kwargs)
    if any(result is value for value in args):
        return result
    if hasattr(result, "__dict__"):
        journal.born(vars(result))
    return adopt(journal.born(result), args)


def _instantiate(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
    instance = journal.born(object.__new__(kind))
    if hasattr(instance, "__dict__"):
        journal.born(vars(instance))
    callee(instance.__init__)(*args, **kwargs)
    return instance


def _calling_back(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    def wrapped(value: Any) -> Any:
        calls = callable(value) and not isinstance(value, Iterable)
        return (lambda *a, **k: callee(value)(*a, **k)) if calls else value

    return _native(function, *map(wrapped, args), **{k: wrapped(v) for k, v in kwargs.items()})


def _keyed(function: Any, /, *args: Any, key: Any = None, **kwargs: Any) -> Any:
    return _native(function, *args, key=key and (lambda item: callee(key)(item)), **kwargs)


def _unless_encrypted(function: Any, traced: Any, /, *args: Any, **kwargs: Any) -> Any:
    if is_encrypted((*args, *kwargs.values())):
        return traced(*args, **kwargs)
    return _native(function, *args, **kwargs)


def _vectorized(function: np.vectorize) -> _Function:
    def apply(*args: Any, **kwargs: Any) -> Any:
        if kwargs or function.otypes or function.excluded or function.signature:
            refuse("np.vectorize takes no options on encrypted values", "use ls.multivariate")
        kinds = set()

        @functools.wraps(function.pyfunc)
        def noting(*point: Any) -> Any:
            result = function.pyfunc(*point)
            kinds.add(
                (isinstance(result, bool | np.bool_), isinstance(result, float | np.floating))
            )
            return result

        table = multivariate(noting)(*args)
        if len(kinds) > 1 and table.size > 1:
            refuse(
                "np.vectorize casts all results to the type of the first, and their types differ",
                "always return one of bool, int and float, or use ls.multivariate",
            )
        return table

    return apply


def _numpy(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Under an encrypted condition, what NumPy calls back must be rewritten too."""

    def seen(value: Any) -> Any:
        calls_back = type(value) is FunctionType and current().sides
        return callee(value) if calls_back else consume(value)

    return call(function, *map(seen, args), **{name: seen(v) for name, v in kwargs.items()})


def _container_method(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    owner, name = method.__self__, method.__name__
    if name == "sort":
        return _keyed(builtins.sort_list, owner, **kwargs)
    if name == "count" and is_encrypted((owner, *args)):
        return builtins.count_items(owner, *args)
    if name == "index" and is_encrypted((owner, *args)):
        refuse(
            "index raises if the item is missing, and an encrypted program cannot raise",
            "use np.argmax(np.array(items) == item)",
        )
    if name == "get" and is_encrypted(args[0]):
        return read_mapping(owner, *args, *[None] * (2 - len(args)))
    if name not in _READING_METHODS and not isinstance(owner, tuple):
        journal.will_change(owner)
    result = method(*map(consume, args), **kwargs)
    return journal.born(result) if name == "copy" else result


def _python(function: Any) -> _Function | None:
    """The rewritten form of a user's function, method, class or callable object."""
    if type(function) is FunctionType:
        own = rewritten(function) if is_users(function) else None
        if own and inspect.isgeneratorfunction(own):
            return lambda *args, **kwargs: journal.born(own(*args, **kwargs))
        return own
    if type(function) is MethodType:
        inner = _python(function.__func__)
        return inner and MethodType(inner, function.__self__)
    if type(function) in (type, abc.ABCMeta):
        new, initialize = (getattr(function, name) for name in ("__new__", "__init__"))
        ordinary = new is object.__new__ and _python(initialize)
        return functools.partial(_instantiate, function) if ordinary else None
    if isinstance(method := getattr(type(function), "__call__", None), FunctionType):  # noqa: B004
        return _python(MethodType(method, function))
    return None


def _is_record(function: Any) -> bool:
    record = dataclasses.is_dataclass(function) and not hasattr(function, "__post_init__")
    return isinstance(function, type) and (record or hasattr(function, "_fields"))


def _library(function: Any) -> _Function | None:
    """The traced form of a function that is known by itself."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    if isinstance(owner, np.ndarray) and name not in _IMPURE_NUMPY:
        return functools.partial(call_method, owner, name)
    if isinstance(owner, list | tuple | dict | set) and not isinstance(function, MethodType):
        return functools.partial(_container_method, function)
    if isinstance(function, np.vectorize):
        return functools.partial(_unless_encrypted, function, _vectorized(function))
    if hasattr(type(function), "cache_info"):
        return functools.partial(_cached, function)
    is_numpy = isinstance(function, np.ufunc) or package_of(function) == "numpy"
    if is_numpy and not name.startswith(_IMPURE_NUMPY):
        return functools.partial(_numpy, _ZEROED.get(name, function))
    if type(function).__hash__ is None:
        return None
    if function in (min, max, sorted):
        return functools.partial(_keyed, builtins.SUBSTITUTES[function])
    if function in _CONSTRUCTORS or _is_record(function):
        return functools.partial(_constructing, function)
    if function in _HIGHER_ORDER:
        return functools.partial(_calling_back, function)
    if function in standard.SUBSTITUTES:
        return standard.SUBSTITUTES[function]
    if package_of(function) == "math" and function not in _OVERLOADED:
        return functools.partial(_unless_encrypted, function, multivariate(function))
    return function if function in _READS_CALLER else builtins.SUBSTITUTES.get(function)


def callee(function: Any) -> Any:
    if function is range:
        return function
    if isinstance(function, functools.partial):
        return functools.partial(callee(function.func), *function.args, **function.keywords)
    if known := _python(function) or _library(function):
        return known
    home = function.__globals__.get("__name__", "") if type(function) is FunctionType else ""
    if home.startswith("lutsmith.") or not callable(function):
        return function
    if current().sides:
        check_pure(function)
    return functools.partial(_native if is_standard(function) else _unknown, function)
