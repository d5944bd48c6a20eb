"""The functions that only move elements. NumPy runs them on the elements' ids."""

from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.arrays.indexing import read_array
from lutsmith.base.extension import Function
from lutsmith.ir.trace import refuse
from lutsmith.values import casts
from lutsmith.values.operands import check_size, kind_of, operand, traced, unify
from lutsmith.values.plain_arrays import is_encrypted, track
from lutsmith.values.traced import Traced


def _check_plain(function: Function, *options: Any) -> None:
    if is_encrypted(options):
        refuse(
            f"np.{function.__name__} needs plain sizes, axes and positions",
            "index with the encrypted value, as in v[(np.arange(n) - k) % n]",
        )


def _rewrap(like: Traced, ids: Any) -> Any:
    if isinstance(ids, list | tuple):
        return type(ids)(_rewrap(like, part) for part in ids)
    check_size(np.shape(ids))
    return like.arranged(ids)


def _move(function: Function, array: Any, /, *args: Any, **kwargs: Any) -> Any:
    _check_plain(function, *args, *kwargs.values())
    array = traced(array)
    return _rewrap(array, function(array.ids, *args, **kwargs))


def _join(function: Function, arrays: Any, /, *args: Any, dtype: Any = None, **kwargs: Any) -> Any:
    if len(args) > 1:
        refuse(
            f"np.{function.__name__} takes out= only by keyword on encrypted values",
            "write out=array, or assign the result",
        )
    parts = unify(list(arrays))
    joined = _rewrap(parts[0], function([part.ids for part in parts], *args, **kwargs))
    return joined if dtype is None else casts.astype(joined, dtype)


def _move_each(function: Function, /, *arrays: Any, **kwargs: Any) -> Any:
    """For functions that give one array for each of theirs."""
    parts = [traced(array) if is_encrypted(array) else array for array in arrays]
    results = function(*(p.ids if isinstance(p, Traced) else p for p in parts), **kwargs)
    if isinstance(results, np.ndarray):
        return parts[0].arranged(results)
    pairs = zip(parts, results, strict=True)
    return type(results)(p.arranged(r) if type(p) is Traced else track(r, None) for p, r in pairs)


def _append(arr: Any, values: Any, axis: int | None = None) -> Any:
    a, b = unify([arr, values])
    return _rewrap(a, np.append(a.ids, b.ids, axis))


def _with_filling(array: Any, filling: Any) -> list[Traced]:
    """Both in one type, for the functions that convert new elements to the array's dtype."""
    array, filling = operand(array), operand(filling)
    if kind_of(array) == "boolean":
        filling = filling != 0
    elif kind_of(array) == "integer" and kind_of(filling) == "fixed":
        filling = filling.astype(np.int64)
    return unify([array, filling])


def _insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Any:
    _check_plain(np.insert, obj)
    a, b = _with_filling(arr, values)
    return _rewrap(a, np.insert(a.ids, obj, b.ids, axis))


def _pad(array: Any, pad_width: Any, mode: Any = "constant", constant_values: Any = 0) -> Any:
    _check_plain(np.pad, pad_width)
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        refuse(
            f"np.pad cannot use the mode {mode!r} on encrypted values",
            "compute the border, and join it with np.concatenate",
        )
    a, fill = _with_filling(array, constant_values)
    extra: Any = {"constant_values": fill.ids} if mode == "constant" else {}
    return _rewrap(a, np.pad(a.ids, pad_width, mode, **extra))


def positions(indices: Any) -> Any:
    """For the functions that take booleans as 0 and 1, and not as a mask."""
    index = operand(indices)
    return index.astype(int) if kind_of(index) == "boolean" else index


def _take(a: Any, indices: Any, axis: int | None = None, *, mode: str = "raise") -> Any:
    if mode not in ("raise", "wrap", "clip"):
        refuse(f"np.take has no mode {mode!r}", "use 'raise', 'wrap' or 'clip'")
    a = np.ravel(operand(a)) if axis is None else operand(a)
    axis = range(a.ndim)[axis or 0]
    index, size = positions(indices), a.shape[axis]
    if mode != "raise":
        index = index % size if mode == "wrap" else np.clip(index, 0, size - 1)
    return np.copy(read_array(a, (slice(None),) * axis + (index,)))


def _take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    arr = np.ravel(operand(arr)) if axis is None else operand(arr)
    if np.ndim(indices) != arr.ndim:
        refuse(
            "np.take_along_axis needs indices with as many dimensions as the array",
            "add axes to the indices, as in indices[:, None]",
        )
    key = list(np.indices(arr.shape, sparse=True))
    key[axis or 0] = indices
    return read_array(arr, tuple(key))


def _choose(a: Any, choices: Any) -> Any:
    index, *options = np.broadcast_arrays(positions(a), *map(operand, choices))
    if index.size and traced(index).node().interval[0] < 0:
        refuse("the index of np.choose may be negative", "clip it, or promise it with ls.assume")
    return _take_along_axis(np.stack(options), np.expand_dims(index, 0), 0)[0]


def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if not is_encrypted(shift):
        return _move(np.roll, a, shift, axis)
    if operand(shift).ndim or np.ndim(axis):
        refuse("np.roll takes one encrypted shift along one axis", "roll once for each")
    size = np.size(a := operand(a), axis)
    return _take(a, (np.arange(size) - shift % size) % size, axis).reshape(np.shape(a))


def _array(value: Any, dtype: Any = None, *, copy: Any = True, ndmin: int = 0) -> Any:
    array = traced(value)
    if copy or (dtype is not None and dtype != array.dtype):
        array = casts.astype(array, dtype)
    return array[(None,) * (ndmin - array.ndim)] if ndmin > array.ndim else array


def _as_array(value: Any, dtype: Any = None) -> Any:
    return _array(value, dtype, copy=False)


def as_type(x: Any, dtype: Any, *, copy: bool = True) -> Any:
    return _array(x, np.dtype(dtype), copy=copy)


def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    _check_plain(np.full, shape)
    value = casts.astype(fill_value, dtype)
    return _rewrap(value, np.broadcast_to(value.ids, shape).copy())


def _full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    """It keeps the memory order of `a`, which decides whether a later reshape is a view."""
    a = operand(a)
    like, dtype = a.ids if isinstance(a, Traced) else a, a.dtype if dtype is None else dtype
    if not is_encrypted(fill_value):
        return track(np.full_like(like, fill_value, dtype, shape=shape), ())
    value = casts.astype(fill_value, dtype)
    return _rewrap(value, np.full_like(like, value.ids, np.int64, shape=shape))


def _filled_like(value: int) -> Function:
    return lambda a, *args, **kwargs: _full_like(a, value, *args, **kwargs)


def _measuring(function: Function) -> Function:
    return lambda array, *args, **kwargs: function(traced(array).ids, *args, **kwargs)


_MOVING: list[Function] = [
    *(np.reshape, np.ravel, np.transpose, np.swapaxes, np.moveaxis, np.rollaxis, np.squeeze),
    *(np.expand_dims, np.flip, np.fliplr, np.flipud, np.rot90, np.tile, np.repeat, np.resize),
    *(np.broadcast_to, np.diagonal, np.diag, np.diagflat, np.tril, np.triu, np.delete, np.copy),
    *(np.split, np.array_split, np.hsplit, np.vsplit, np.dsplit, sliding_window_view),
    *(getattr(np, name) for name in ("matrix_transpose", "unstack") if hasattr(np, name)),
]
_JOINING: list[Function] = [
    *(np.concatenate, np.stack, np.hstack, np.vstack, np.dstack, np.column_stack),
]
_EACH: list[Function] = [
    *(np.atleast_1d, np.atleast_2d, np.atleast_3d, np.broadcast_arrays, np.meshgrid),
]

FUNCTIONS: dict[Any, Function] = {
    **{function: partial(_move, function) for function in _MOVING},
    **{function: partial(_join, function) for function in _JOINING},
    **{function: partial(_move_each, function) for function in _EACH},
    **{function: _measuring(function) for function in (np.shape, np.ndim, np.size)},
    np.isscalar: lambda value: isinstance(value, Traced) and not value.ndim,
    np.append: _append,
    np.insert: _insert,
    np.pad: _pad,
    np.take: _take,
    np.take_along_axis: _take_along_axis,
    np.choose: _choose,
    np.roll: _roll,
    np.array: _array,
    np.asarray: _as_array,
    np.asanyarray: _as_array,
    getattr(np, "astype", None): as_type,
    np.full: _full,
    np.full_like: _full_like,
    np.zeros_like: _filled_like(0),
    np.empty_like: _filled_like(0),
    np.ones_like: _filled_like(1),
}
