"""The NumPy functions that change their first argument."""

import functools
from collections.abc import Callable
from types import EllipsisType
from typing import Any

import numpy as np

from lutsmith.arrays.assignment import write_array
from lutsmith.arrays.functions.shapes import positions
from lutsmith.arrays.indexing import parts_of, read_array
from lutsmith.ir.trace import refuse
from lutsmith.values.arithmetic import equal, multiply, where
from lutsmith.values.operands import kind_of, operand, traced
from lutsmith.values.tables import position
from lutsmith.values.traced import Traced
from lutsmith.values.wrapping import wrapped

_choose = where


def _copy_to(dst: Traced, src: Any, casting: Any = None, where: Any = True) -> None:
    write_array(dst, ..., _choose(where, src, dst))


def _put(a: Traced, ind: Any, v: Any) -> None:
    flat, values = a.flatten(), traced(v)
    if values.size:
        places = np.ravel(positions(ind))
        write_array(flat, places, np.resize(values, places.size))
        write_array(a, ..., flat.reshape(a.shape))


def _fill_diagonal(a: Traced, val: Any) -> None:
    write_array(a, (np.arange(min(a.shape)),) * a.ndim, np.resize(traced(val), min(a.shape)))


def _at(ufunc: np.ufunc, a: Traced, indices: Any, *operands: Any) -> None:
    """Unlike `a[indices] += b`, this applies once for each time that an index occurs."""
    parts = parts_of(indices)
    keys: list[Any] = [operand(p) for p in parts if not isinstance(p, slice | EllipsisType | None)]
    if len(keys) < len(parts) or any(kind_of(key) != "integer" for key in keys):
        refuse(
            f"np.{ufunc.__name__}.at takes only integer indices on encrypted values",
            "for a mask or a slice, assign to a[index]",
        )
    if ufunc is np.add and a.ndim == len(keys) == 1 and isinstance(keys[0], Traced):
        hits = equal(np.expand_dims(position(keys[0], len(a)), -1), np.arange(len(a)))
        added = multiply(hits, np.broadcast_to(traced(operands[0]), keys[0].shape)[..., None])
        write_array(a, ..., a + added.reshape(-1, len(a)).sum(axis=0))
        return
    # The indices and the operands may be views of `a`, and count as they were at first.
    spread = [part.copy() for part in np.broadcast_arrays(*keys)]
    shape = spread[0].shape + a.shape[len(keys) :]
    values: list[Any] = [np.broadcast_to(traced(value).copy(), shape) for value in operands]
    for at in np.ndindex(spread[0].shape):
        key = tuple(part[at] for part in spread)
        updated = ufunc(read_array(a, key), *(value[at] for value in values))
        write_array(a, key, wrapped(updated, a.types))


_FUNCTIONS: dict[Any, Callable[..., None]] = {
    np.copyto: _copy_to,
    np.put: _put,
    np.fill_diagonal: _fill_diagonal,
}


def find(function: Any) -> Callable[..., None] | None:
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc) and function.__name__ == "at":
        return functools.partial(_at, owner)
    return _FUNCTIONS.get(function)
