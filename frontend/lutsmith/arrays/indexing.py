"""Reads arrays and lists at plain and encrypted indices."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lutsmith.base.contents import contents_of
from lutsmith.control.combining import are_numbers, combine
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic, checks, tables
from lutsmith.values.items import is_variable
from lutsmith.values.operands import Operand, check_size, operand
from lutsmith.values.plain_arrays import is_encrypted, memory_of, resolve, track
from lutsmith.values.traced import Traced, taken_from


def is_mask(part: Any) -> bool:
    return isinstance(part, Traced) and part.kind == "boolean"


def parts_of(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _axes_taken(part: Any) -> int:
    if part is None or part is Ellipsis:
        return 0
    if isinstance(part, Traced | slice):
        return part.ndim if isinstance(part, Traced) and is_mask(part) else 1
    array = np.asarray(part)
    return array.ndim if array.dtype == bool else 1


def axes_of(parts: Sequence[Any], ndim: int) -> list[int]:
    """The first axis that each part of an index stands for."""
    taken = [_axes_taken(operand(part) if is_encrypted(part) else part) for part in parts]
    if (left := ndim - sum(taken)) < 0:
        refuse(
            f"too many indices for an array of {ndim} dimensions",
            "give one index for each dimension",
        )
    spans = (left if part is Ellipsis else n for part, n in zip(parts, taken, strict=True))
    return list(itertools.accumulate(spans, initial=0))[:-1]


def split_key(key: Any, ndim: int) -> tuple[list[Any], dict[int, tuple[int, Traced]]]:
    """The parts of an index and, by its place among them, each encrypted one with its axis."""
    parts = [operand(part) if is_encrypted(part) else part for part in parts_of(key)]
    if any(map(is_mask, parts)):
        refuse(
            "an encrypted boolean index would give an array of an encrypted shape",
            "use np.where(mask, values, 0) or np.sum(values, where=mask), or int(flag) for the"
            " index 0 or 1",
        )
    axes = axes_of(parts, ndim)
    return parts, {
        place: (axes[place], arithmetic.integers("an index", part)[0])
        for place, part in enumerate(parts)
        if isinstance(part, Traced)
    }


def _read_array(array: Operand, key: Any) -> Traced:
    """Reads at encrypted indices, as one table lookup for each element of the result.

    To get NumPy's layout, each encrypted index is replaced by the positions of its own elements.
    Indexing with those shows which table and which indices belong to each element of the result.
    """
    parts, encrypted = split_key(key, array.ndim)
    axes = [axis for axis, _ in encrypted.values()]
    others = [1 if axis in axes else size for axis, size in enumerate(array.shape)]
    if not array.size:
        refuse("an encrypted index reads an empty table", "give the table an entry")
    encrypted = {
        place: (axis, checks.index_into(index, array.shape[axis]))
        for place, (axis, index) in encrypted.items()
    }
    stand_in = list(others)
    for place, (axis, index) in encrypted.items():
        stand_in[axis] = index.size
        parts[place] = np.arange(index.size).reshape(index.shape)
    check_size([math.prod(others), max(stand_in[axis] for axis in axes)])

    def laid_out(values: Any, shape: list[int]) -> Any:
        return np.asarray(np.broadcast_to(np.reshape(values, shape), stand_in)[tuple(parts)])

    numbers = laid_out(np.arange(math.prod(others)), others)
    indices = []
    for axis, index in encrypted.values():
        along = [-1 if other == axis else 1 for other in range(array.ndim)]
        scalar = Traced.new(np.full(numbers.shape, index.node().start)) if not index.ndim else None
        indices.append(Traced.new(laid_out(index.ids, along)) if scalar is None else scalar)
    if not numbers.size:
        return Traced.new(numbers)

    def stacked(entries: Any) -> Any:
        moved = np.moveaxis(entries, axes, range(-len(axes), 0))
        return moved.reshape(-1, *(array.shape[axis] for axis in axes))

    if isinstance(array, Traced):
        return tables.read_private(array.arranged(stacked(array.ids)), numbers, indices)
    return tables.read_public(stacked(array), numbers, indices)


def is_view(key: Any) -> bool:
    return not any(isinstance(p, list | tuple) or getattr(p, "ndim", 0) for p in parts_of(key))


def read_array(array: Any, key: Any) -> Any:
    """`array[key]`, as in NumPy."""
    array, key = resolve(array), resolve(key)
    if type(key) is int or not is_encrypted(key):
        if isinstance(array, Traced):
            return array.arranged(array.ids[key]).typed(array.types)
        # An element of an object array is an older object, whatever it is.
        return track(array[key], None if array.dtype == object else [array])
    result = taken_from(_read_array(operand(array), key), [array])
    if result.ndim and is_view(key):
        result.storage.may_alias(memory_of(array))
    return result


def _is_row(row: Any) -> bool:
    return isinstance(row, Sequence) and not isinstance(row, str) and not is_variable(row)


def _is_table(items: Any, depth: int) -> bool:
    """Whether the first `depth` levels are rectangular lists, and hold only scalars."""
    rows = [items]
    for _ in range(depth):
        if not all(_is_row(row) and len(row) == len(rows[0]) for row in rows):
            return False
        rows = [item for row in rows for item in row]
    types = set(map(type, rows))
    if Traced in types and any(type(item) is Traced and item.ndim for item in rows):
        return False
    return are_numbers(rows)


def sequence_index(index: Any) -> Any:
    """Unlike an array, a list takes a boolean as 0 or 1."""
    return index.retyped("integer") if is_mask(index) else index


def pick(index: Traced, options: Sequence[Any]) -> Any:
    """`options[index]`, for values of any kind, and an index that is known to be in range."""

    def choose(column: Sequence[Any]) -> Traced:
        return taken_from(_read_array(operand(list(column)), index), column)

    return combine(options, choose)


def read_sequence(items: Sequence[Any], keys: Sequence[Any]) -> tuple[Any, list[Any]]:
    """`items[keys[0]][keys[1]]...` as far as one table reaches; returns the keys left, too."""
    keys = [sequence_index(key) for key in keys]
    items = contents_of(items) if isinstance(items, list | tuple) else list(items)
    scalars = all(isinstance(key, int | Traced) and not np.ndim(key) for key in keys)
    if not items:
        raise IndexError("index out of range")
    if scalars and _is_table(items, len(keys)):
        result, entries = _read_array(operand(items), tuple(keys)), items
        for key in keys[1:]:
            entries = [x for row in entries for x in ([row[key]] if type(key) is int else row)]
        return taken_from(result, entries), []
    if keys[0].ndim:
        return _read_array(operand(items), keys[0]), keys[1:]
    return pick(tables.position(keys[0], len(items)), items), keys[1:]
