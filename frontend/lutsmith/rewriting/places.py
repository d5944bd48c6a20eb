"""Reads and changes subscripts and attributes, where the key or the condition may be encrypted."""

import collections
import functools
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lutsmith.helpers import LookupTable
from lutsmith.numeric import NUMBERS
from lutsmith.rewriting.calls import callee
from lutsmith.tracing import journal, tables
from lutsmith.tracing.assignment import update_masked, write_array
from lutsmith.tracing.branching import choose, truth
from lutsmith.tracing.drafts import is_encrypted, resolve
from lutsmith.tracing.indexing import (
    is_mask,
    key_position,
    read_array,
    read_mapping,
    read_sequence,
    sequence_index,
)
from lutsmith.tracing.journal import MOVE_OUT
from lutsmith.tracing.operators import ArrayLike, apply
from lutsmith.tracing.state import refuse
from lutsmith.tracing.values import Traced

_ARRAYS = (ArrayLike, np.ndarray)
_IMMUTABLE = (*NUMBERS, str, bytes, tuple, frozenset)

# By their names in the ast module: the in-place operator, and NumPy's function.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], np.ufunc]] = {
    "Add": (operator.iadd, np.add),
    "Sub": (operator.isub, np.subtract),
    "Mult": (operator.imul, np.multiply),
    "MatMult": (operator.imatmul, np.matmul),
    "Div": (operator.itruediv, np.true_divide),
    "FloorDiv": (operator.ifloordiv, np.floor_divide),
    "Mod": (operator.imod, np.remainder),
    "Pow": (operator.ipow, np.power),
    "LShift": (operator.ilshift, np.left_shift),
    "RShift": (operator.irshift, np.right_shift),
    "BitAnd": (operator.iand, np.bitwise_and),
    "BitOr": (operator.ior, np.bitwise_or),
    "BitXor": (operator.ixor, np.bitwise_xor),
}


def _changing(container: Any) -> None:
    if isinstance(container, list | dict | set):
        journal.will_change(container)
    elif not journal.is_fresh(container):
        refuse(f"a {type(container).__name__} is changed under an encrypted condition", MOVE_OUT)


def augment(name: str, target: Any, value: Any) -> Any:
    """`target += value`, and its like."""
    in_place, ufunc = _OPERATORS[name]
    if isinstance(target, np.ndarray):
        return apply(ufunc, target, value, out=target)
    if not isinstance(target, (*_IMMUTABLE, ArrayLike)):
        if inspect.isfunction(own := getattr(type(target), f"__{in_place.__name__}__", None)):
            return callee(own)(target, value)
        if own:
            _changing(target)
    return in_place(target, value)


def owner(instance: Any, name: str) -> Any:
    """Comes before an attribute is assigned."""
    kind = type(instance)
    ordinary = kind.__setattr__ is object.__setattr__ and hasattr(instance, "__dict__")  # type: ignore[comparison-overlap,unused-ignore]
    if ordinary and not inspect.isdatadescriptor(inspect.getattr_static(kind, name, None)):
        journal.will_change(vars(instance))
    elif not journal.is_fresh(instance) or isinstance(instance, _ARRAYS):
        refuse(f"the attribute {name} of a {kind.__name__} cannot be assigned here", MOVE_OUT)
    return instance


def _own_method(container: Any, name: str) -> Any:
    method = getattr(type(container), name, None)
    own = inspect.isfunction(method) and not isinstance(container, (*_ARRAYS, LookupTable, Mapping))
    return callee(method) if own else None


def _check_slices(key: Any) -> None:
    for part in key if isinstance(key, tuple) else [key]:
        if isinstance(part, slice) and is_encrypted((part.start, part.stop, part.step)):
            refuse(
                "a slice with encrypted bounds would have an encrypted length",
                "index with an array, as in v[start + np.arange(3)], or mask with np.where",
            )


def _joined(keys: list[Any]) -> tuple[Any, list[Any]]:
    """`a[i][j]` is `a[i, j]` when i is a scalar. Returns the first key and the others."""
    first, *rest = keys
    parts = first if isinstance(first, tuple) else (first,)
    while rest and all(isinstance(p, int | np.integer | Traced) and not np.ndim(p) for p in parts):
        following = rest[0] if isinstance(rest[0], tuple) else (rest[0],)
        if not all(isinstance(p, int | np.integer | slice | Traced) for p in following):
            break
        if any(np.ndim(part) for part in following if isinstance(part, Traced)):
            break
        first = parts = parts + following
        del rest[0]
    return first, rest


def _step(container: Any, keys: list[Any]) -> tuple[Any, list[Any]]:
    """Applies the first key, or more of them. Returns the item, and the keys that are left."""
    key, *rest = keys
    _check_slices(key)
    if isinstance(container, _ARRAYS):
        key, rest = _joined(keys)
        return read_array(container, key), rest
    if method := _own_method(container, "__getitem__"):
        return method(container, key), rest
    if is_encrypted(key := resolve(key)) and isinstance(container, Sequence | Mapping):
        if isinstance(container, Mapping):
            return read_mapping(container, key), rest
        return read_sequence(container, [*key, *rest] if isinstance(key, tuple) else keys)
    if isinstance(container, collections.defaultdict) and key not in container:
        journal.will_change(container)
    item = container[key]
    return journal.born(item) if isinstance(key, slice) and type(item) is list else item, rest


def read(container: Any, keys: list[Any]) -> Any:
    while keys:
        container, keys = _step(container, keys)
    return container


def _write_each(container: Any, keys: list[Any], value: Any) -> None:
    """Writes to every entry, under the condition that it is the one."""
    if isinstance(container, dict):
        names, index = list(container), key_position(container, keys[0])
    else:
        first, *rest = keys[0] if isinstance(keys[0], tuple) else keys[:1]
        keys = [first, *rest, *keys[1:]]
        if not isinstance(first, Traced):
            return write(container, keys, value)
        names, index = (
            list(range(len(container))),
            tables.position(sequence_index(first), len(container)),
        )
    for place, name in enumerate(names):
        assign = functools.partial(write, container, [name, *keys[1:]], value)
        choose(truth(index == place), assign, lambda: None)


def write(container: Any, keys: list[Any], value: Any) -> None:
    key, *rest = keys
    _check_slices(key)
    if isinstance(container, _ARRAYS):
        key, rest = _joined(keys)
        if not rest:
            return write_array(container, key, value)
    elif is_encrypted(key) and isinstance(container, list | tuple | dict):
        return _write_each(container, keys, value)
    if rest:
        return write(read(container, [key]), rest, value)
    if method := _own_method(container, "__setitem__"):
        method(container, key, value)
    else:
        _changing(container)
        container[key] = value


class Place:
    """Stands for a container under `depth` subscripts. Keys wait once one is encrypted."""

    __slots__ = ("_container", "_depth", "_keys")

    def __init__(self, container: Any, depth: int) -> None:
        self._container, self._depth = container, depth
        self._keys: list[Any] = []

    def __getitem__(self, key: Any) -> Any:
        self._depth -= 1
        if type(key) is int and not self._keys and type(self._container) in (list, tuple):
            self._container = self._container[key]
        elif self._depth and (self._keys or is_encrypted(key)):
            self._keys.append(key)
        else:
            self._container = read(self._container, [*self._keys, key])
        return self if self._depth else self._container

    def __setitem__(self, key: Any, value: Any) -> None:
        write(self._container, [*self._keys, key], value)

    def __delitem__(self, key: Any) -> None:
        container = read(self._container, self._keys)
        _changing(container)
        del container[key]

    def updating(self, key: Any, name: str) -> Callable[[Any], None]:
        """`container[key] += value`, in two steps because Python reads before it evaluates."""
        container, keys, ufunc = self._container, [*self._keys, key], _OPERATORS[name][1]
        if is_mask(resolve(key)) and isinstance(container, _ARRAYS) and not self._keys:
            return functools.partial(update_masked, container, resolve(key), ufunc)
        old = read(container, keys)
        if isinstance(old, Traced) and is_encrypted(keys):
            return lambda value: write(container, keys, ufunc(old, value))
        return lambda value: write(container, keys, augment(name, old, value))
