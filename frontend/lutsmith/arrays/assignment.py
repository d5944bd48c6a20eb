"""Assigns to arrays, at plain and encrypted indices."""

from collections.abc import Callable
from types import EllipsisType, NoneType
from typing import Any

import numpy as np

from lutsmith.arrays.indexing import axes_of, is_mask, is_view, parts_of, split_key
from lutsmith.base.numeric import exact_array
from lutsmith.control import journal
from lutsmith.ir.graph import ZERO
from lutsmith.ir.trace import active, refuse
from lutsmith.values import operands, tables, wrapping
from lutsmith.values.arithmetic import bitwise_and, equal, nonzero, where
from lutsmith.values.memory import PlainStorage, Storage
from lutsmith.values.plain_arrays import PlainArray, is_encrypted, plain_storage_of, resolve
from lutsmith.values.traced import Traced


def _promote(memory: PlainStorage, incoming: Any) -> None:
    """Moves a plain array's contents into the graph."""
    contents = exact_array(memory.root)
    kind, bits = operands.common_type(
        [contents, *([incoming] if isinstance(incoming, Traced) else [])]
    )
    if memory.root.dtype != object and operands.kind_of(contents) != "fixed":
        kind, bits = operands.kind_of(contents), 0
    elif kind == "boolean":
        kind = "integer"
    ids = np.empty_like(memory.root, np.int64)
    ids[...] = operands.convert(contents, kind, bits).ids
    memory.encrypted = Storage(ids, kind, bits)
    memory.encrypted.created_at = memory.created_at


def writable(target: Any, *incoming: Any) -> Any:
    """The plain or traced array to change, once `incoming` is known to take part."""
    trace = active()
    if isinstance(target, Traced) or not trace:
        return resolve(target)
    encrypted = is_encrypted(incoming)
    memory = target.memory if isinstance(target, PlainArray) else plain_storage_of(target)
    if memory is None or memory.is_external or memory.trace is not trace:
        if encrypted or trace.sides:
            refuse(
                "this plain array was not made in the function, so it cannot hold values that"
                " depend on encrypted ones",
                "work on a copy, as in a = a.copy(), or write a = a + x for a += x",
            )
        if memory and memory.trace is trace:
            memory.write()
        return resolve(target)
    if memory.encrypted is None:
        memory.write()
        if encrypted or not journal.is_fresh(memory):
            if trace.trial and memory.created_at < trace.sides[0].opened:
                refuse(
                    "a loop that changes a plain array cannot be rolled",
                    "make the array inside the loop",
                )
            if memory.is_iterated or not isinstance(target, PlainArray):
                refuse(
                    "an iterator or a library holds this plain array, so it cannot take values"
                    " that depend on encrypted ones",
                    "loop over np.ndindex(a.shape), or work on a copy, as in a = a.copy()",
                )
            _promote(memory, incoming[0] if incoming else None)
    return (target if isinstance(target, PlainArray) else PlainArray(target, memory)).value


def _fitted(target: Traced, value: operands.Operand) -> Traced:
    """The value in the target's type, which gains fraction bits if it must."""
    storage = target.storage
    if storage.kind == "boolean":
        return nonzero(value if isinstance(value, Traced) else value != 0)
    if storage.kind == "integer":
        if value.fraction_bits if isinstance(value, Traced) else not operands.is_whole(value):
            refuse(
                "a number with a fraction is assigned to an array of integers",
                "make the array with dtype=float, or round with int(x)",
            )
        return wrapping.wrapped(operands.convert(value, "integer", 0), target.types)
    _, bits = operands.common_type([target, value])
    if bits > storage.fraction_bits:
        whole = Traced(storage.ids, storage)
        storage.ids[...], storage.fraction_bits = operands.rescale(whole, "fixed", bits).ids, bits
    return operands.convert(value, "fixed", bits)


def _write_where(target: Traced, key: Any, mask: Traced, value: Traced) -> None:
    old = target.arranged(target.ids[key])
    target.ids[key] = where(mask, value, old).ids


def _write_at_scalars(target: Traced, key: Any, value: Traced) -> None:
    """Every position along the encrypted axes keeps its element or takes the new one."""
    parts, encrypted = split_key(key, target.ndim)
    matches = []
    for axis, index in encrypted.values():
        size = target.shape[axis]
        along = [-1 if other == axis else 1 for other in range(target.ndim)]
        matches.append(equal(tables.position(index, size), np.arange(size).reshape(along)))
    mask = matches[0]
    for match in matches[1:]:
        mask = bitwise_and(mask, match)
    axes = [axis for axis, _ in encrypted.values()]
    written = np.full([1 if axis in axes else n for axis, n in enumerate(target.shape)], -1)
    written[tuple(0 if place in encrypted else part for place, part in enumerate(parts))] = (
        value.ids
    )
    written = np.broadcast_to(written, target.shape)
    reached = written >= 0
    chosen = mask.arranged(np.broadcast_to(mask.ids, target.shape)[reached])
    _write_where(target, reached, chosen, value.arranged(written[reached]))


def _write_in_turn(target: Traced, key: Any, value: Traced) -> None:
    """Index arrays write one position after another, so the last write wins."""
    parts, encrypted = split_key(key, target.ndim)
    if any(isinstance(part, slice) or part is None or part is Ellipsis for part in parts):
        refuse(
            "an assignment cannot mix slices with an array of encrypted indices",
            "loop over the indices",
        )
    arrays = [part.ids if isinstance(part, Traced) else np.asarray(part) for part in parts]
    if any(array.dtype == bool for array in arrays):
        refuse("an assignment cannot mix a mask with encrypted indices", "use np.nonzero(mask)")
    # The indices and the values may be views of the target, and count as they were at first.
    arrays = [array.copy() for array in np.broadcast_arrays(*arrays)]
    values = np.broadcast_to(value.ids.copy(), arrays[0].shape + target.shape[len(parts) :])
    for at in np.ndindex(arrays[0].shape):
        one = [Traced.new(a[at]) if place in encrypted else a[at] for place, a in enumerate(arrays)]
        _write_at_scalars(target, tuple(one), value.arranged(values[at]))


def is_masking(key: Any) -> bool:
    """Whether the key is one encrypted mask, alone or among plain slices and numbers."""
    basic = (int, np.integer, slice, NoneType, EllipsisType)
    others = [part for part in parts_of(key) if not isinstance(part, basic) or type(part) is bool]
    return len(others) == 1 and is_mask(others[0])


def _chosen(target: Any, key: Any, value: Any) -> Traced:
    """Which of the target's elements a masking key chooses."""
    parts = parts_of(key)
    place, mask = next((place, part) for place, part in enumerate(parts) if is_mask(part))
    axis = axes_of(parts, target.ndim)[place]
    if mask.shape != target.shape[axis : axis + mask.ndim]:
        refuse(
            f"a mask of shape {mask.shape} does not fit an array of shape {target.shape}",
            "give the mask the shape of the array's first axes",
        )
    if operands.operand(value).ndim > (target.ndim - mask.ndim if len(parts) == 1 else 0):
        refuse(
            "under an encrypted mask, every chosen place must take the same value",
            "use np.where(mask, new, old)",
        )
    reached = np.zeros(target.shape, bool)
    reached[(*parts[:place], *[slice(None)] * mask.ndim, *parts[place + 1 :])] = True
    ids = mask.ids.reshape(mask.shape + (1,) * (target.ndim - axis - mask.ndim))
    return Traced.new(np.where(reached, ids, ZERO), "boolean")


def write_array(array: Any, key: Any, value: Any) -> None:
    """`array[key] = value`, as in NumPy."""
    key, value = resolve(key), resolve(value)
    target = writable(array, value, key)
    if not isinstance(target, Traced):
        target[key] = value
        return
    if not target.ndim:
        refuse("an encrypted scalar has no elements to assign to", "assign to the variable itself")
    journal.will_change(target.storage)
    wrapping.check_stored(value, target.types, is_fancy=not is_view(key))
    value = _fitted(target, operands.operand(value))
    if not is_encrypted(key):
        target.ids[key] = value.ids
    elif is_masking(key):
        _write_where(target, ..., _chosen(target, key, value), value)
    elif any(index.ndim for _, index in split_key(key, target.ndim)[1].values()):
        _write_in_turn(target, key, value)
    else:
        _write_at_scalars(target, key, value)


def update_masked(array: Any, key: Any, operation: Callable[[Any], Any], value: Any) -> None:
    """`array[mask] += value`, which needs no array of the chosen elements."""
    chosen = _chosen(array, key, value)
    write_array(array, ..., where(chosen, operation(value), array))
