"""Wraps the integers that NumPy would hold in a dtype other than int64.

The tracer computes with unbounded integers. So each operation of the program is done exactly, and
NumPy is then asked for its result's dtype, by doing the same on zeros. With a table of np.uint8,
`table[x] * 2` gives np.uint8 on zeros, so the exact product is cast to that.
"""

import contextlib
import functools
import warnings
from collections.abc import Callable, Collection, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from lutsmith.ir.trace import refuse, unguarded
from lutsmith.values import casts, checks
from lutsmith.values.operands import traced
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.traced import WRAPPING, Traced, number_types

_BITWISE_COUNT = getattr(np, "bitwise_count", None)  # Since NumPy 2.
_ADVICE = "convert first, with int(x) or .astype(int)"


def _leaves(value: Any) -> Iterator[Any]:
    if type(value) in (list, tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield resolve(value)


def wraps(value: Any) -> bool:
    """Whether the number or the array may have one of those dtypes."""
    return not WRAPPING.isdisjoint(number_types(value))


def _names_wrapping(option: Any) -> bool:
    if isinstance(option, str | np.dtype):
        with contextlib.suppress(TypeError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Other options may look like outdated dtypes.
            return np.dtype(option).type in WRAPPING
    return isinstance(option, type) and option in WRAPPING


def _fits(value: Traced, kind: type) -> bool:
    low, high = value.node().interval if value.size else (0, 0)
    return bool(np.iinfo(kind).min <= low and high <= np.iinfo(kind).max)


def wrapped(value: Traced, kinds: Collection[type]) -> Traced:
    """The integers as NumPy would hold them, in one of these types."""
    passed = [kind for kind in WRAPPING.intersection(kinds) if not _fits(value, kind)]
    if passed and len(kinds) > 1:
        refuse(
            f"an encrypted condition or index decides whether this is a {np.dtype(passed[0])},"
            " which would wrap here",
            _ADVICE,
        )
    return casts.astype(value, passed[0]) if passed else value


def check_builtin(value: Any, kinds: Collection[type]) -> None:
    """NumPy does not wrap a built-in integer that meets its own: it raises."""
    if len(kinds) != 1 or (kind := next(iter(kinds))) not in WRAPPING:
        return
    for number in _leaves(value):
        if int in number_types(number) and not wraps(number) and not _fits(traced(number), kind):
            _raise_outside(traced(number), kind)


def _raise_outside(value: Traced, kind: type) -> None:
    ends = np.iinfo(kind)
    error = OverflowError(f"Python integer out of bounds for {ends.dtype}")
    checks.RAISE_IF.call((value < ends.min) | (value > ends.max), error)


def _weakness(kind: type) -> int:
    """Built-in numbers yield to all of NumPy's, and a narrow one to a wider."""
    return np.dtype(kind).itemsize * issubclass(kind, np.generic)


def _zeros(value: Any, preferred: type | None) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_zeros(item, preferred) for item in value)
    if type(value := resolve(value)) is not Traced:
        return value
    kind = min(number_types(value), key=lambda kind: (kind is not preferred, _weakness(kind)))
    return np.zeros(value.shape, kind) if value.ndim else kind(0)


def _on_zeros(function: Callable[..., Any], args: Any, kwargs: Any) -> list[Any]:
    """What NumPy gives. Where operands may have several types, each type gets a turn."""
    choices = (number_types(x) for x in _leaves([args, *kwargs.values()]))
    results = []
    for kind in {kind for kinds in choices if len(kinds) > 1 for kind in kinds} or [None]:
        options = {name: _zeros(value, kind) for name, value in kwargs.items()}
        try:
            with np.errstate(all="ignore"):
                results.append(function(*_zeros(args, kind), **options))
        except ZeroDivisionError:  # Only built-in numbers raise this.
            results.append(0)
        except (OverflowError, TypeError, ValueError) as error:
            refuse(f"NumPy does not take these dtypes here: {error}", _ADVICE)
    return results


def _like(result: Any, examples: list[Any]) -> Any:
    if type(result) in (list, tuple):
        parts = (x if type(x) in (list, tuple) else [x] * len(result) for x in examples)
        return type(result)(_like(own, rest) for own, *rest in zip(result, *parts, strict=True))
    if type(value := resolve(result)) is not Traced or value.kind != "integer":
        return result
    kinds = frozenset(kind for example in examples for kind in number_types(example))
    noted = frozenset() if WRAPPING.isdisjoint(kinds) else kinds
    held = wrapped(value, kinds)
    if held is value and noted == value.storage.integer_types:
        return result
    # It may be an operand itself, which keeps its own type.
    held = held.retyped("integer")
    held.storage.integer_types = noted
    return held


@unguarded
def as_numpy_gives(result: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`result` is that of `function` on these arguments, in unbounded integers."""
    if not is_encrypted(result):
        return result
    given = [function, getattr(function, "__self__", None), *_leaves([args, *kwargs.values()])]
    # The program's own functions must not run a second time.
    calls_back = any(type(x) in (FunctionType, functools.partial) for x in given[1:])
    gives_bytes = function is _BITWISE_COUNT
    if calls_back or not (gives_bytes or any(wraps(x) or _names_wrapping(x) for x in given)):
        return result
    return _like(result, _on_zeros(function, args, kwargs))


@unguarded
def as_operator_gives(result: Any, operator: Callable[..., Any], *operands: Any) -> Any:
    if not any(map(wraps, operands)):
        return result
    result = as_numpy_gives(result, operator, *operands)
    for operand in operands:
        check_builtin(operand, number_types(next(_leaves(result))))
    return result
