"""Reductions and running totals."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.arrays.functions.linear import total, weighted_sum
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic as ops
from lutsmith.values.casts import astype
from lutsmith.values.operands import operand, traced

_Binary = Callable[[Any, Any], Any]
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor)
_ASSOCIATIVE = (
    *(np.add, np.multiply, np.minimum, np.maximum, np.fmin, np.fmax, np.gcd, np.lcm),
    *(np.bitwise_and, np.bitwise_or, np.bitwise_xor, *_LOGICAL),
)
# Up to this length a running sum is one triangular matrix, whose ranges are exact.
_TRIANGLE = 64


def along(a: Any, axis: Any, keepdims: bool, function: Callable[[Any], Any]) -> Any:
    """Reduces by a function of the last axis, into which the axes in `axis` are joined."""
    a = traced(a)
    axes = list(range(a.ndim)) if axis is None else np.atleast_1d(axis).tolist()
    moved = np.moveaxis(a.ids, axes, range(-len(axes), 0))
    shape = moved.shape[: a.ndim - len(axes)]
    result = function(a.arranged(moved.reshape(*shape, math.prod(moved.shape[len(shape) :]))))
    return np.expand_dims(result, axes) if keepdims else result


def _reduce_pairwise(function: _Binary, rows: Any) -> Any:
    while (count := rows.shape[-1]) > 1:
        half = count // 2
        pairs = function(rows[..., :half], rows[..., half : 2 * half])
        rows = np.concatenate([pairs, rows[..., 2 * half :]], -1) if count % 2 else pairs
    return rows[..., 0].copy()


def _scan(function: _Binary, rows: Any) -> Any:
    """The running totals of the pairs give those at the odd places, and these give the rest."""
    if (count := rows.shape[-1]) < 2:
        return rows.copy()
    odd = _scan(function, function(rows[..., : count - 1 : 2], rows[..., 1::2]))
    even = function(odd[..., : (count - 1) // 2], rows[..., 2::2])
    places = np.concatenate([[0], np.arange(1, count, 2), np.arange(2, count, 2)])
    return np.concatenate([rows[..., :1], odd, even], -1)[..., np.argsort(places)]


def _prepared(ufunc: np.ufunc, a: Any) -> Any:
    a = traced(a)
    if ufunc in _LOGICAL:
        return ops.nonzero(a)
    return astype(a, int) if a.kind == "boolean" and ufunc in (np.add, np.multiply) else a


def _typed(value: Any, dtype: Any) -> Any:
    return value if dtype is None else astype(value, dtype)


def _reducing(ufunc: np.ufunc, function: _Binary, default_axis: int | None) -> Callable[..., Any]:
    def rows(values: Any) -> Any:
        if ufunc is np.add:
            return total(values, 1)
        if ufunc is np.gcd:
            values = abs(values) if values.shape[-1] == 1 else values
        if values.shape[-1]:
            return _reduce_pairwise(function, values)
        return traced(ufunc.reduce(np.zeros(values.shape, values.dtype), axis=-1))

    def reduce(
        a: Any,
        axis: Any = default_axis,
        dtype: Any = None,
        *,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        a = _prepared(ufunc, _typed(a, dtype))
        cast = {"boolean": bool, "integer": int, "fixed": None}[a.kind]
        initial = initial if initial is None else _typed(initial, cast)
        if where is not True:
            neutral = initial if ufunc.identity is None else _typed(ufunc.identity, cast)
            if neutral is None:
                refuse(
                    f"the {ufunc.__name__} needs initial= beside where=",
                    "give the value for when nothing is selected",
                )
            a = ops.where(np.broadcast_to(operand(where), a.shape), a, neutral)
        result = along(a, axis, keepdims, rows)
        return _typed(result if initial is None else function(result, initial), dtype)

    return reduce


def _choosing(ufunc: np.ufunc, function: _Binary) -> Callable[..., Any]:
    """These take no dtype: NumPy's third argument is `out`."""
    reduce = _reducing(ufunc, function, None)
    return lambda a, axis=None, *, keepdims=False, initial=None, where=True: reduce(
        a, axis, keepdims=keepdims, initial=initial, where=where
    )


def _accumulating(ufunc: np.ufunc, function: _Binary, default: int | None) -> Callable[..., Any]:
    def accumulate(a: Any, axis: int | None = default, dtype: Any = None) -> Any:
        a = _prepared(ufunc, _typed(a, dtype))
        rows = a.ravel() if axis is None else np.moveaxis(a, axis, -1)
        if ufunc is np.add and (count := rows.shape[-1]) <= _TRIANGLE:
            result: Any = weighted_sum(
                rows[..., None, :], np.tri(count, dtype=int), 1, a.fraction_bits
            )
        else:
            result = _scan(function, rows)
        return _typed(np.moveaxis(result, -1, axis or 0), dtype)

    return accumulate


def of_ufunc(ufunc: np.ufunc, method: str, function: _Binary) -> Callable[..., Any]:
    """`ufunc.reduce` and `ufunc.accumulate`."""
    if ufunc not in _ASSOCIATIVE or method not in ("reduce", "accumulate"):
        refuse(f"np.{ufunc.__name__}.{method} is not supported on encrypted values", "use a loop")
    builder = _reducing if method == "reduce" else _accumulating
    return builder(ufunc, function, 0)


def _position_of_extreme(beats: _Binary, best: _Binary) -> Callable[..., Any]:
    """`argmin` or `argmax`, as a tree of comparisons. On a tie the earlier element is kept."""

    def rows(values: Any) -> Any:
        if not values.shape[-1]:
            refuse("an empty array has no largest or smallest element", "give initial=")
        places: Any = traced(np.broadcast_to(np.arange(values.shape[-1]), values.shape))
        while (count := values.shape[-1]) > 1:
            end = count - count % 2
            first, second = values[..., :end:2].gathered(), values[..., 1::2].gathered()
            winners = ops.where(beats(second, first), places[..., 1::2], places[..., :end:2])
            places = np.concatenate([winners, places[..., end:]], -1)
            values = np.concatenate([best(first, second), values[..., end:]], -1)
        return places[..., 0]

    return lambda a, axis=None, *, keepdims=False: along(a, axis, keepdims, rows)


def _diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if not n:
        return a
    edge = (*np.delete(operand(a).shape, axis), 1)
    parts: list[Any] = [operand(part) for part in (prepend, a, append) if part is not None]
    rows: Any = np.concatenate(
        [np.moveaxis(p, axis, -1) if p.ndim else np.broadcast_to(p, edge) for p in parts], -1
    )
    difference = ops.bitwise_xor if rows.kind == "boolean" else ops.subtract
    for _ in range(n):
        rows = difference(rows[..., 1:], rows[..., :-1])
    return np.moveaxis(rows, -1, axis)


def _array_equal(a: Any, b: Any) -> Any:
    return operand(a).shape == operand(b).shape and np.all(ops.equal(a, b))


def _isin(element: Any, test_elements: Any) -> Any:
    return np.any(ops.equal(operand(element)[..., None], np.ravel(operand(test_elements))), -1)


_minimum = _choosing(np.minimum, ops.minimum)
_maximum = _choosing(np.maximum, ops.maximum)

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sum: _reducing(np.add, ops.add, None),
    np.prod: _reducing(np.multiply, ops.multiply, None),
    np.any: _choosing(np.logical_or, ops.bitwise_or),
    np.all: _choosing(np.logical_and, ops.bitwise_and),
    **dict.fromkeys((np.min, np.amin), _minimum),
    **dict.fromkeys((np.max, np.amax), _maximum),
    np.ptp: lambda a, axis=None: _maximum(a, axis) - _minimum(a, axis),
    np.argmin: _position_of_extreme(ops.less, ops.minimum),
    np.argmax: _position_of_extreme(lambda a, b: ops.less(b, a), ops.maximum),
    np.cumsum: _accumulating(np.add, ops.add, None),
    np.cumprod: _accumulating(np.multiply, ops.multiply, None),
    np.count_nonzero: lambda a, *args, **kwargs: np.sum(ops.nonzero(a), *args, **kwargs),
    np.trace: lambda a, *args, **kwargs: total(traced(a).diagonal(*args, **kwargs), 1),
    np.diff: _diff,
    np.array_equal: _array_equal,
    np.isin: _isin,
}
