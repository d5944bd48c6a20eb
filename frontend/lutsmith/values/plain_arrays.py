"""Plain arrays that the function makes, and may later fill with encrypted values.

After `a = np.zeros(3, int)`, NumPy cannot do `a[0] = x`. So the function gets a `PlainArray`, whose
elements move into the graph at the first such write. All views of the array move with it.
"""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.base.numeric import Array
from lutsmith.ir.trace import active, current, refuse
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.memory import Memory, PlainStorage
from lutsmith.values.number_types import of_class
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.traced import Traced


def _on_value(function: Function) -> Function:
    return lambda self, *args: function(self.value, *args)


class PlainArray(ArrayLike, StandIn):
    """Behaves as its plain array until its memory is encrypted, and then as a view of that."""

    __slots__ = ("_plain", "memory")

    def __init__(self, plain: Array, memory: PlainStorage) -> None:
        self._plain = plain
        self.memory = memory

    @property
    def shape(self) -> tuple[int, ...]:
        return self._plain.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._plain.dtype

    @property
    def value(self) -> Any:
        """The plain or the traced array that it is now."""
        plain, root, storage = self._plain, self.memory.root, self.memory.encrypted
        if storage is None:
            if self.memory.trace is active():  # A plain table may outlive its trace in a cache.
                self.memory.read()
            return plain
        if plain.dtype != root.dtype:
            refuse(
                "an array that holds encrypted values cannot be viewed as another dtype",
                "convert it with astype",
            )
        scale = storage.ids.itemsize
        offset = (plain.ctypes.data - root.ctypes.data) // root.itemsize * scale
        strides = [stride // root.itemsize * scale for stride in plain.strides]
        ids: Array = np.ndarray(plain.shape, np.int64, storage.ids.ravel("K"), offset, strides)
        ids.flags.writeable = plain.flags.writeable
        return Traced(ids, storage).typed(of_class(plain.dtype.type))

    @property
    def identity(self) -> int:
        """Python's `id`, since one array may have several of these."""
        return id(self._plain)

    def examples(self) -> list[Any]:
        return [self._plain]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.value, dtype) if copy else np.asarray(self.value, dtype)

    __bool__, __contains__ = _on_value(bool), _on_value(operator.contains)
    __repr__, __str__, __format__ = _on_value(repr), _on_value(str), _on_value(format)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.value.__reduce_ex__(protocol)


def _root(array: Any) -> Any:
    while getattr(array, "base", None) is not None:
        array = array.base
    return array


def plain_storage_of(array: Array) -> PlainStorage | None:
    return current().plain_storages.get(id(_root(array)))


def memory_of(array: Any) -> Memory:
    """The memory of a traced or a plain array."""
    if isinstance(array, Traced):
        return array.storage
    return plain_storage_of(array) or PlainStorage(_root(array), is_external=True)


def track(result: Any, operands: Iterable[Any] | None) -> Any:
    """Wraps each array in `result` as a `PlainArray`, if it is new or is a view of one.

    An array is new unless it shares memory with `operands`, and never if those are unknown.
    """
    if type(result) in (list, tuple) and operands is not None:
        arrays = result and type(result[0]) is np.ndarray
        return type(result)(track(item, operands) for item in result) if arrays else result
    if type(result) is not np.ndarray or not result.ndim or not active():
        return result
    if memory := plain_storage_of(result):
        return result if memory.is_external else PlainArray(result, memory)
    root = _root(result)
    if operands is None or type(root) is not np.ndarray or root.dtype.kind not in "biufO":
        return result
    if any(isinstance(operand, np.ndarray) and _root(operand) is root for operand in operands):
        return result
    return PlainArray(result, PlainStorage(root, is_external=False))


def _has(items: Iterable[Any], wanted: Any) -> bool:
    """Looks at each type once, since a list may be a table of millions."""
    types = set(map(type, items))
    if any(issubclass(found, wanted) for found in types):
        return True
    nested = any(issubclass(found, list | tuple) for found in types)
    return nested and any(_has(item, wanted) for item in items if isinstance(item, list | tuple))


def resolve(value: Any) -> Any:
    """Replaces each `PlainArray`, also inside lists and tuples, with its current value."""
    if type(value) is PlainArray:
        return value.value
    if type(value) in (list, tuple) and _has(value, PlainArray):
        return type(value)(map(resolve, value))
    return value


def is_encrypted(value: Any) -> bool:
    """Whether a value is traced, or is a list or tuple that holds one."""
    value = resolve(value)
    return _has(value, Traced) if isinstance(value, list | tuple) else type(value) is Traced
