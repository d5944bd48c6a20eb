"""Means, spreads, quantiles and counts."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from lutsmith.arrays.functions import linear, roots, sorting
from lutsmith.arrays.functions.reductions import along
from lutsmith.ir.reals.constants import Constants
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic as ops
from lutsmith.values import casts, tables, tabulating
from lutsmith.values.division import divide
from lutsmith.values.operands import kind_of, operand, rescale, to_fixed, traced
from lutsmith.values.plain_arrays import is_encrypted, track
from lutsmith.values.traced import Traced

# A rank such as 2.3 stands for that decimal, to nine places, not for the float nearest to it.
_RANK_DENOMINATOR = 10**9


def _fractional(what: str, a: Any, instead: str) -> Traced:
    value = traced(a)
    if not value.fraction_bits:
        refuse(f"{what} of integers is a float", f"use {instead}, or {to_fixed(value)}")
    return value


def _mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = _fractional("the mean", a, "sum(x) // len(x)")
    return along(a, axis, keepdims, lambda rows: divide(linear.total(rows, 1), rows.shape[-1]))


def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return _mean(a, axis)
    a, weights = operand(a), operand(weights)
    if weights.shape != a.shape:
        if axis is None or np.ndim(axis) or weights.shape != (a.shape[axis],):
            refuse(
                "np.average needs weights in the shape of the values, or along one axis",
                "give axis=, or broadcast the weights",
            )
        a, axis = np.moveaxis(a, axis, -1), -1
    if isinstance(weights, Traced):
        return np.sum(a * weights, axis) / np.sum(weights, axis)
    if kind_of(weights) == "fixed" and weights.size and np.all(np.isfinite(weights)):
        # Only their proportions matter, and those of short fractions are whole numbers.
        weights = Constants.read(weights, 0).values
    return np.sum(a * weights, axis) / np.sum(weights.astype(object), axis)


def _variance(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    def rows(values: Any) -> Any:
        count = values.shape[-1]
        deviations = count * values - linear.total(values, 1)[..., None]
        squares = rescale(deviations**2, "fixed", 2 * values.fraction_bits)
        return linear.total(squares, 1) / (count**2 * max(count - ddof, 0))

    return along(_fractional("the variance", a, "// on a sum of squares"), axis, keepdims, rows)


def _deviation(a: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    a = _fractional("the standard deviation", a, "math.isqrt and // on a sum of squares")
    return roots.fixed_root(_variance(a, axis, ddof=ddof, keepdims=keepdims))


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = traced(x)
    is_of_vectors = x.ndim == 1 if axis is None else np.ndim(axis) == 0
    if ord is None or ord == (2 if is_of_vectors else "fro"):
        x = _fractional("the norm", x, "math.isqrt on a sum of squares")
        return roots.fixed_root(traced(np.sum(x * x, axis=axis, keepdims=keepdims)))
    if not is_of_vectors or ord not in (1, np.inf):
        refuse(f"np.linalg.norm takes no ord={ord!r} here", "use the default, 1 or np.inf")
    reduce: Any = np.sum if ord == 1 else np.max
    return casts.astype(reduce(abs(x), axis=axis, keepdims=keepdims), float)


def _at_rank(ordered: Any, rank: float) -> Any:
    below, part = divmod(Fraction(rank).limit_denominator(_RANK_DENOMINATOR), 1)
    if not part:
        return ordered[..., below]
    instead = 'np.quantile with method="lower", statistics.median_low'
    pair = _fractional("this median or quantile", ordered[..., below : below + 2], instead)
    return (pair @ [part.denominator - part.numerator, part.numerator]) / part.denominator


def _quantile(
    a: Any, q: Any, axis: Any = None, *, method: Any = "linear", keepdims: bool = False
) -> Any:
    if is_encrypted(q):
        refuse("a quantile's rank must be plain", "index np.sort(x) with the encrypted rank")
    ordered = along(a, axis, False, sorting.sort)
    ranks = np.quantile(np.arange(ordered.shape[-1], dtype=float), q, method=method)
    shape = np.zeros_like(traced(a).ids).sum(axis, keepdims=keepdims).shape
    found = np.stack([_at_rank(ordered, rank) for rank in np.ravel(ranks).tolist()])
    return found.reshape(np.shape(ranks) + shape)


def _percentile(
    a: Any, q: Any, axis: Any = None, *, method: Any = "linear", keepdims: bool = False
) -> Any:
    fraction = q if is_encrypted(q) else np.true_divide(q, 100)
    return _quantile(a, fraction, axis, method=method, keepdims=keepdims)


def _median(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _quantile(a, 0.5, axis, keepdims=keepdims)


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    x = traced(x)
    low, high = x.node().interval
    if low < 0 or high >= minlength:
        refuse(
            f"np.bincount of values in [{low}, {high}] would have an encrypted length",
            f"pass minlength={high + 1}" if low >= 0 else "use np.histogram for negative values",
        )
    hits = ops.equal(tables.position(x, minlength), np.arange(minlength)[:, None])
    return linear.total(hits if weights is None else ops.multiply(hits, weights), 1)


def _histogram(a: Any, bins: Any = 10, range: Any = None) -> Any:
    if (
        is_encrypted([bins, range])
        or isinstance(bins, str)
        or (range is None and not np.ndim(bins))
    ):
        refuse(
            "the edges of np.histogram's bins would depend on encrypted values",
            "give plain edges, as in bins=[0, 10, 20], or a count and a range",
        )
    edges = np.histogram_bin_edges([], bins, range)
    values = casts.astype(a, float).reshape(-1, 1)  # Fixed point compares with floats exactly.
    below = np.hstack([values < edges[:-1], values <= edges[-1:]])
    return np.diff(below.sum(axis=0)), track(edges, [bins])


def _interpolate(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    if is_encrypted([xp, fp, left, right]):
        refuse("np.interp needs plain points", "find the segment with np.searchsorted")

    def interp(number: float) -> Any:
        return np.interp(number, xp, fp, left, right)

    return tabulating.tabulate(interp, [traced(x)])


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.mean: _mean,
    np.average: _average,
    np.var: _variance,
    np.std: _deviation,
    np.linalg.norm: norm,
    np.median: _median,
    np.quantile: _quantile,
    np.percentile: _percentile,
    np.bincount: _bincount,
    np.histogram: _histogram,
    np.interp: _interpolate,
}
