"""Sorting networks, and searches in sorted arrays."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lutsmith.numeric import Array
from lutsmith.tracing import arithmetic as ops
from lutsmith.tracing.operands import operand, traced


def network(count: int) -> Iterator[tuple[Array, Array]]:
    """The layers of Batcher's merge exchange: disjoint pairs of places, the lower one first."""
    top = 1 << (count - 1).bit_length() >> 1 if count > 1 else 0
    period = top
    while period:
        span, phase, distance = top, 0, period
        while distance:
            lower = np.flatnonzero(np.arange(count - distance) & period == phase)
            if lower.size:
                yield lower, lower + distance
            distance, span, phase = span - period, span >> 1, period
        period >>= 1


def sort(a: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Any:
    a = traced(a)
    rows = a.flatten() if axis is None else np.moveaxis(a.copy(), axis, -1)
    for lower, upper in network(rows.shape[-1]):
        x, y = rows[..., lower].gathered(), rows[..., upper].gathered()
        rows.ids[..., lower], rows.ids[..., upper] = ops.minimum(x, y).ids, ops.maximum(x, y).ids
    return np.moveaxis(rows, -1, axis or 0)


def _argsort(a: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Any:
    """Always stable: each key carries its place in its low bits."""
    a = traced(a).retyped("integer")
    rows = a.ravel() if axis is None else np.moveaxis(a, axis, -1)
    count = rows.shape[-1]
    room = 1 << (count - 1).bit_length()
    places: Any = ops.minimum(sort(rows * room + np.arange(count)) % room, count - 1)
    return np.moveaxis(places, -1, axis or 0)


def _searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    before = {"left": np.less, "right": np.less_equal}[side]
    return np.sum(before(operand(a), operand(v)[..., None]), axis=-1)


def _digitize(x: Any, bins: Any, right: bool = False) -> Any:
    below = _searchsorted(bins, x, "left" if right else "right")
    return ops.where(bins[0] <= bins[-1], below, len(bins) - below)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sort: sort,
    np.argsort: _argsort,
    np.searchsorted: _searchsorted,
    np.digitize: _digitize,
}
