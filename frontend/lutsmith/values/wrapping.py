"""Wraps the integers that NumPy would hold in a dtype other than int64.

The tracer computes with unbounded integers. So each operation of the program is done exactly, and
NumPy is then asked for its result's dtype, by doing the same on zeros. With a table of np.uint8,
`table[x] * 2` gives np.uint8 on zeros, so the exact product is cast to that.
"""

import contextlib
import functools
import itertools
import warnings
from collections.abc import Callable, Collection, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from lutsmith.ir.trace import refuse, unguarded
from lutsmith.values import casts, checks
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.traced import WRAPPING, Traced, number_types

_ADVICE = "convert first, with int(x) or .astype(int)"
# Each operand that a condition chose from several dtypes multiplies the ways to try.
_MOST_AMBIGUOUS = 6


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
    if type(value) is not Traced or not value.is_builtin or len(kinds) != 1:
        return
    (kind,) = kinds
    if kind in WRAPPING and not _fits(value, kind):
        ends = np.iinfo(kind)
        error = OverflowError(f"Python integer out of bounds for {ends.dtype}")
        checks.RAISE_IF.call((value < ends.min) | (value > ends.max), error)


def _zeros(value: Any, kinds: dict[int, type]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_zeros(item, kinds) for item in value)
    if type(value := resolve(value)) is not Traced:
        return value
    kind = kinds.get(id(value.storage)) or next(iter(number_types(value)))
    return np.zeros(value.shape, kind) if value.ndim else kind(0)


def _on_zeros(function: Callable[..., Any], args: Any, kwargs: Any) -> list[Any]:
    """What NumPy gives, for each type that the operands may have."""
    values = [x for x in _leaves([args, *kwargs.values()]) if type(x) is Traced]
    ambiguous = {id(x.storage): kinds for x in values if len(kinds := number_types(x)) > 1}
    if len(ambiguous) > _MOST_AMBIGUOUS:
        refuse("encrypted conditions decide the dtypes of too many of these numbers", _ADVICE)
    results = []
    for choice in itertools.product(*ambiguous.values()):
        zeros = functools.partial(_zeros, kinds=dict(zip(ambiguous, choice, strict=True)))
        try:
            with np.errstate(all="ignore"):
                results.append(function(*zeros(args), **{k: zeros(v) for k, v in kwargs.items()}))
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
    if calls_back or not any(wraps(x) or _names_wrapping(x) for x in given):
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
