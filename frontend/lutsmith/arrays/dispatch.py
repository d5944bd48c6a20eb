"""Routes a call of a NumPy function to its traced form, or to NumPy if nothing is encrypted."""

import contextlib
import copy
import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.arrays import assignment, indexing
from lutsmith.arrays.functions import (
    elementwise,
    products,
    reductions,
    shapes,
    sorting,
    statistics,
    updates,
)
from lutsmith.control.effects import call_on_memory
from lutsmith.ir.trace import refuse
from lutsmith.values import array_like, casts, wrapping
from lutsmith.values.arithmetic import scalar_binary, where
from lutsmith.values.operands import operand
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.tabulating import tabulate
from lutsmith.values.traced import Traced, taken_from

_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **elementwise.FUNCTIONS,
    **products.FUNCTIONS,
    **reductions.FUNCTIONS,
    **shapes.FUNCTIONS,
    **sorting.FUNCTIONS,
    **statistics.FUNCTIONS,
}
UNSUPPORTED_ADVICE = "build it from the functions in the language reference, or use ls.univariate"

# NumPy first runs these on zeros, so that their traced forms need not check shapes and options.
_CHECKED_ON_ZEROS = {
    *(np.argmax, np.argmin, np.argsort, np.bincount, np.diff, np.fill_diagonal, np.pad),
    *(np.searchsorted, np.sort),
}

# Long loops spend their time in these, which need no conversion or broadcasting.
_INTEGER_OPS: dict[Any, str] = {
    **{np.add: "add", np.subtract: "sub", np.multiply: "mul", np.floor_divide: "floordiv"},
    **{np.remainder: "mod", np.left_shift: "shl", np.right_shift: "shr"},
    **{np.bitwise_and: "and", np.bitwise_or: "or", np.bitwise_xor: "xor"},
}


def _is_integer(x: Any) -> bool:
    return type(x) is int or (type(x) is Traced and x.kind == "integer" and not x.shape)


def _are_integers(a: Any, b: Any) -> bool:
    """Whether both are scalar integers, and one is encrypted."""
    return (type(a) is Traced or type(b) is Traced) and _is_integer(a) and _is_integer(b)


def call_plain(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls NumPy itself."""
    operands = [getattr(function, "__self__", None), *args, *kwargs.values()]
    return track(call_on_memory(function, *args, **kwargs), operands)


def _check_arguments(name: str, signature: inspect.Signature, args: Any, kwargs: Any) -> None:
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
        if not takes_any and (unknown := kwargs.keys() - signature.parameters.keys()):
            refuse(f"{name} takes no {min(unknown)}= on encrypted values", UNSUPPORTED_ADVICE)
        refuse(f"{name} on encrypted values: {error}", "name its options, not its arrays")


def _check_on_zeros(function: Any, args: Any, kwargs: Any) -> None:
    def zeros(value: Any) -> Any:
        if not is_encrypted(value):
            return value
        return np.zeros((array := operand(value)).shape, array.dtype)

    with contextlib.suppress(OverflowError):  # Our integers are unbounded.
        function(*map(zeros, args), **{name: zeros(value) for name, value in kwargs.items()})


def call_traced(name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Calls a traced form, which may lack some of the options that NumPy's has."""
    try:
        return function(*args, **kwargs)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if isinstance(error, TypeError):
            _check_arguments(name, inspect.signature(function), args, kwargs)
        # On plain values NumPy might not raise, so the program must not be able to catch this.
        refuse(
            f"{name} on encrypted values raises {type(error).__name__}: {error}",
            "check that the call works on plain arrays of these shapes",
        )


def _call_into(out: Any, function: Any, args: Any, kwargs: Any) -> Any:
    if isinstance(out, tuple):
        if len(out) > 1:
            refuse("out= cannot name several arrays here", "assign the results")
        (out,) = out
    plain = not is_encrypted([out, *args, *kwargs.values()])
    if plain and not isinstance(target := assignment.writable(out), Traced):
        function(*resolve(args), **kwargs, out=target)
        return out
    is_elementwise = isinstance(function, np.ufunc) or function.__name__ in ("clip", "outer")
    mask = kwargs.pop("where", True) if is_elementwise else True
    result = wrapping.as_numpy_gives(call(function, *args, **kwargs), function, *args, **kwargs)
    assignment.write_array(out, ..., result if mask is True else where(mask, result, out))
    return out


def _copy(value: Any) -> Any:
    result = call(np.copy, value)
    return taken_from(result, [value]) if type(result) is Traced else result


def _call_ufunc(ufunc: np.ufunc, method: str, args: Any, kwargs: Any) -> Any:
    def elementwise(*operands: Any) -> Any:
        known = _FUNCTIONS.get(ufunc)
        return known(*operands) if known else tabulate(ufunc, list(map(operand, operands)))

    if method == "__call__":
        if kwargs:
            option = "where= without out" if "where" in kwargs else min(kwargs)
            refuse(
                f"np.{ufunc.__name__} takes no {option}= on encrypted values",
                "use np.where, or .astype",
            )
        return elementwise(*args)
    if method == "outer":
        function: Any = functools.partial(products.outer, elementwise)
    else:
        function = reductions.of_ufunc(ufunc, method, elementwise)
    return call_traced(f"np.{ufunc.__name__}.{method}", function, args, kwargs)


@array_like.CALL.implement
def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    if function in _INTEGER_OPS and len(args) == 2 and not kwargs and _are_integers(*args):
        return scalar_binary(_INTEGER_OPS[function], *args)
    if function is operator.getitem:
        return indexing.read_array(*args)
    if function is copy.copy:
        return _copy(*args)
    if function is operator.setitem:
        return assignment.write_array(*args)
    if isinstance(function, np.ufunc) and len(args) > function.nin:
        args, kwargs["out"] = args[: function.nin], args[function.nin :]
    if (out := kwargs.pop("out", None)) is not None:
        return _call_into(out, function, args, kwargs)
    if update := updates.find(function):
        args = (assignment.writable(args[0], *args[1:]), *args[1:])
    args, kwargs = resolve(args), {name: resolve(value) for name, value in kwargs.items()}
    if not is_encrypted((*args, *kwargs.values())):
        return call_plain(function, *args, **kwargs)
    if isinstance(function, np.ufunc):
        return _call_ufunc(function, "__call__", args, kwargs)
    if known := update or _FUNCTIONS.get(function):
        if function in _CHECKED_ON_ZEROS:
            _check_on_zeros(function, args, kwargs)
        return call_traced(f"np.{function.__name__}", known, args, kwargs)
    if isinstance(owner := getattr(function, "__self__", None), np.ufunc):
        return _call_ufunc(owner, function.__name__, args, kwargs)
    if isinstance(function, type) and issubclass(function, np.generic):
        return casts.astype(args[0], function)
    package = "np.linalg" if getattr(function, "__module__", "") == "numpy.linalg" else "np"
    refuse(
        f"{package}.{getattr(function, '__name__', function)} is not supported on encrypted values",
        UNSUPPORTED_ADVICE,
    )
