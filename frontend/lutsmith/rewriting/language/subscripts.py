"""Reads and changes subscripts, where the key or the condition may be encrypted."""

import array
import collections
import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lutsmith.arrays import assignment, indexing, windows
from lutsmith.base.contents import base_of, contents_of, lookup
from lutsmith.base.extension import Function
from lutsmith.base.locations import is_users
from lutsmith.control import branching, journal
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import data, native_code
from lutsmith.rewriting.calling.calls import callee, own_method, special_method
from lutsmith.rewriting.language import (
    collecting,
    comparisons,
    iteration,
    keyed,
    lists,
    logic,
    operators,
)
from lutsmith.strings import methods
from lutsmith.values import tables
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.choices import Choice
from lutsmith.values.items import is_variable
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.text import text_kind
from lutsmith.values.traced import Traced
from lutsmith.variable import sequences
from lutsmith.variable.choosing import each_option

_ARRAYS = (ArrayLike, np.ndarray)
_SEQUENCES = (list, tuple, range)
_COLLECTIONS = (list, tuple, dict)


def _is_position(part: Any) -> bool:
    """To NumPy a boolean is a mask, which makes a copy and takes no axis."""
    is_scalar = isinstance(part, int | np.integer | Traced) and not np.ndim(part)
    return is_scalar and not (isinstance(part, bool) or indexing.is_mask(part))


def _joined(keys: list[Any]) -> tuple[Any, list[Any]]:
    """`a[i][j]` is `a[i, j]` when i is a position. Returns the first key and the others."""
    first, *rest = keys
    parts = indexing.parts_of(first)
    while rest and all(map(_is_position, parts)):
        following = indexing.parts_of(rest[0])
        if not all(isinstance(part, slice) or _is_position(part) for part in following):
            break
        first = parts = parts + following
        del rest[0]
    return first, rest


def own_getter(container: Any) -> bool:
    return is_users(lookup(type(container), "__getitem__"))


def _is_standard(container: Any) -> bool:
    return isinstance(container, Mapping | Sequence) and not own_getter(container)


def _as_index(key: Any) -> Any:
    """An index that a condition chose among other things, such as None, is just its number."""
    return each_option(key, _whole_or_raise) if type(key) is Choice else key


def _whole_or_raise(index: Any) -> Any:
    return index if type(index) is Traced else operator.index(index)


def _is_variable(items: Any, key: slice) -> bool:
    """Whether the slice's length may be encrypted."""
    if is_variable(items):
        return True
    is_plain_kind = type(items) in (list, tuple)
    return windows.has_window(key) and not (is_plain_kind and windows.always_fits(key, len(items)))


_read_checked = functools.partial(native_code.run, indexing.read_sequence)


def _step(container: Any, keys: list[Any]) -> tuple[Any, list[Any]]:
    """Applies the first key, or more of them. Returns the item, and the keys that are left."""
    key, *rest = keys
    if text_kind(container) and not data.is_plain(container, key):
        return methods.call("__getitem__", container, _as_index(key)), rest
    if type(container) is Choice:
        return each_option(container, lambda option: read(option, keys)), []
    if issubclass(type(container), iteration.Stepped):
        return read(collecting.list_of(container), keys), []
    if type(key) is Choice and not (isinstance(container, Mapping) or own_getter(container)):
        return each_option(key, lambda option: read(container, [option, *rest])), []
    # At an encrypted key, a standard class such as ChainMap is a table like any other.
    is_own = not (_is_standard(container) and keyed.is_secret(key))
    if is_own and (method := own_method(container, "__getitem__")):
        return method(container, key), rest
    if isinstance(container, _ARRAYS):
        key, rest = _joined(keys)
        return native_code.run(windows.read_window, container, key), rest
    if isinstance(container, Mapping) and (keyed.is_secret(key) or is_variable(container)):
        return keyed.read(container, key), rest
    if type(key) is slice and isinstance(container, _SEQUENCES) and _is_variable(container, key):
        return lists.sliced(container, key), rest
    if windows.has_window(key):
        return unguarded(windows.slice_sequence)(container, key), rest
    if is_variable(container) and isinstance(container, Sequence):
        return sequences.item_at(container, key), rest
    if is_encrypted(key := resolve(key)) and isinstance(container, Sequence):
        keys = [*key, *rest] if isinstance(key, tuple) else keys
        if any(type(part) is Choice for part in keys[1:]):
            return _step(container, keys[:1])[0], keys[1:]
        read_table = unguarded(indexing.read_sequence) if current().has_opaque else _read_checked
        return read_table(container, keys)
    if isinstance(container, dict) and (missing := special_method(container, "__missing__")):
        absent = object()
        item = native_code.run_checked(dict.get, container, native_code.check(key), absent)
        return missing(key) if item is absent else item, rest
    return native_code.run_checked(
        operator.getitem, native_code.check_outermost(container), native_code.check(key)
    ), rest


def read(container: Any, keys: list[Any]) -> Any:
    while keys:
        container, keys = _step(container, keys)
    return container


def item_to_change(container: Any, key: Any) -> Any:
    """`container[key]`. At an encrypted key, it is a choice among the objects themselves."""
    if issubclass(type(container), _COLLECTIONS) and not own_getter(container):
        if isinstance(container, dict) and (keyed.is_secret(key) or is_variable(container)):
            return keyed.object_at(container, key)
        if is_variable(container) and type(key) is not slice:
            return lists.object_at(container, _as_index(key))
        if type(key) is Traced and not key.ndim:
            items = contents_of(container)
            index = unguarded(tables.position)(indexing.sequence_index(key), len(items))
            return Choice(index, dict(enumerate(items)))
    return read(container, [key])


def _for_each(container: Any, keys: list[Any], change: Callable[[list[Any]], None]) -> None:
    """Changes every item of a sequence, under the condition that the first key names it."""
    first, *rest = keys[0] if isinstance(keys[0], tuple) else keys[:1]
    keys = [first, *rest, *keys[1:]]
    if not isinstance(first, Traced):
        return change(keys)
    size = len(contents_of(container))
    index = native_code.run(tables.position, indexing.sequence_index(first), size)
    for place in range(size):
        is_here = logic.truth(comparisons.relate("__eq__", index, place))
        branching.choose(is_here, functools.partial(change, [place, *keys[1:]]), lambda: None)


def _write_variable(container: Any, keys: list[Any], value: Any) -> None:
    """Where the container's size is encrypted, or may become so."""
    key, *rest = keys
    if rest:
        write(item_to_change(container, key), rest, value)
    elif isinstance(container, dict):
        keyed.write(container, key, value)
    else:
        lists.write(container, key, value)


def write(container: Any, keys: list[Any], value: Any) -> None:
    key, *rest = keys
    if type(container) is Choice:
        return each_option(container, lambda option: write(option, keys, value))  # type: ignore[no-any-return]
    if not rest and (method := own_method(container, "__setitem__")):
        if type(key) is Choice and not (own_getter(container) or _is_standard(container)):
            return each_option(key, lambda option: write(container, [option], value))  # type: ignore[no-any-return]
        method(container, key, value)
        return None
    if isinstance(container, dict) and (keyed.is_secret(key) or is_variable(container)):
        return _write_variable(container, keys, value)
    if type(key) is Choice:
        return write(container, [_as_index(key), *rest], value)
    if isinstance(container, _ARRAYS):
        key, rest = _joined(keys)
        if not rest:
            return native_code.run(windows.write_window, container, key, value)  # type: ignore[no-any-return]
    elif isinstance(container, list | collections.deque) and (
        is_variable(container)
        or (type(key) is slice and (windows.has_window(key) or iteration.has_own_steps(value)))
    ):
        return _write_variable(container, keys, value)
    elif is_encrypted(key) and isinstance(container, _COLLECTIONS):
        return _for_each(container, keys, lambda keys: write(container, keys, value))
    if rest:
        return write(read(container, [key]), rest, value)
    native_code.will_change(native_code.check_outermost(container))
    if isinstance(container, bytearray | array.array):  # These convert what they are given.
        native_code.check(value)
    elif isinstance(key, slice) and isinstance(container, list):
        value = iteration.iterable(value)
    native_code.run_checked(operator.setitem, container, native_code.check(key), value)


def delete(container: Any, key: Any) -> None:
    if type(container) is Choice:
        each_option(container, lambda option: delete(option, key))
    elif method := own_method(container, "__delitem__"):
        method(container, key)
    else:
        delete_own(container, key)


def _update_in_place(keys: list[Any], name: str, value: Any, item: Any) -> None:
    if keys:
        _update_array(item, keys, name, value)
    else:
        operators.augment(name, item, value)


def _update_array(container: Any, keys: list[Any], name: str, value: Any) -> None:
    """`+=` on the array that the keys choose from a collection, which others may share."""
    value = value.copy() if isinstance(value, _ARRAYS) else value
    if not (isinstance(container, _COLLECTIONS) and is_encrypted(keys)):
        _updater(container, keys, name)(value)
    elif is_encrypted(keys[0]) and isinstance(container, dict):
        each = functools.partial(_update_in_place, keys[1:], name, value)
        each_option(keyed.object_at(container, keys[0]), each)
    elif is_encrypted(keys[0]):
        _for_each(container, keys, lambda keys: _update_array(container, keys, name, value))
    else:
        _update_array(read(container, keys[:1]), keys[1:], name, value)


def _update_chosen(container: Any, keys: list[Any], name: str, old: Choice, value: Any) -> None:
    """Arrays change in place, and storing their merged copy as well would alias them."""
    new, now = operators.augment(name, old, value), read(container, keys)
    are_arrays = all(option.ndim for option in old.options.values())
    is_there = type(now) is Choice and [*map(id, now.options.values())] == [
        *map(id, old.options.values())
    ]
    if not (are_arrays and is_there):
        write(container, keys, new)


def _updater(container: Any, keys: list[Any], name: str) -> Callable[[Any], None]:
    key, ufunc = keys[-1], operators.OPERATORS[name][1]
    is_direct = (
        issubclass(type(container), _ARRAYS) and len(keys) == 1 and not windows.has_window(key)
    )
    if is_direct and assignment.is_masking(resolve(key)):
        operation = functools.partial(ufunc, container.copy())
        return functools.partial(
            native_code.run, assignment.update_masked, container, resolve(key), operation
        )
    old = read(container, keys)
    if type(old) is Choice and old.is_among(Traced) and not own_getter(container):
        return functools.partial(_update_chosen, container, keys, name, old)
    if not (isinstance(old, Traced) and (is_encrypted(keys) or windows.has_window(key))):
        return lambda value: write(container, keys, operators.augment(name, old, value))
    if not old.ndim:
        return lambda value: write(container, keys, operators.operate(name, old, value))
    if isinstance(container, _COLLECTIONS):
        return functools.partial(_update_array, container, keys, name)
    return lambda value: write(container, keys, callee(ufunc)(old, value))


class Subscripted:
    """A container before `depth` subscripts. Keys from an encrypted one on are applied together."""

    __slots__ = ("_container", "_depth", "_keys")

    def __init__(self, container: Any, depth: int) -> None:
        self._container, self._depth = container, depth
        self._keys: list[Any] = []

    def _is_plain_item(self, key: Any) -> bool:
        return type(key) is int and not self._keys and not is_variable(self._container)

    def __getitem__(self, key: Any) -> Any:
        self._depth -= 1
        if self._is_plain_item(key) and type(self._container) in (list, tuple):
            self._container = self._container[key]
        elif self._depth and (self._keys or keyed.is_secret(key) or is_variable(self._container)):
            self._keys.append(key)
        else:
            self._container = read(self._container, [*self._keys, key])
        return self if self._depth else self._container

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._is_plain_item(key) and type(self._container) is list:
            journal.will_change(self._container)
            self._container[key] = value
        else:
            write(self._container, [*self._keys, key], value)

    def __delitem__(self, key: Any) -> None:
        delete(functools.reduce(item_to_change, self._keys, self._container), key)

    def updating(self, key: Any, name: str) -> Callable[[Any], None]:
        """`container[key] += value`, in two steps because Python reads before it evaluates."""
        return _updater(self._container, [*self._keys, key], name)


def delete_own(container: Any, key: Any, /) -> None:
    """The built-in container's own `__delitem__`."""
    base, varies = base_of(container), keyed.is_secret(key) or is_variable(container)
    if varies and isinstance(container, dict):
        keyed.pop(container, key)
    elif varies and base:
        lists.write(container, key, []) if type(key) is slice else lists.pop(container, key)
    else:
        native_code.will_change(native_code.check_outermost(container))
        native = base.__delitem__ if base else operator.delitem
        native_code.run_checked(native, container, native_code.check(key))


def _get_items(getter: Any, container: Any, /) -> Any:
    items = tuple(read(container, [key]) for key in getter.__reduce__()[1])
    return items if len(items) > 1 else items[0]


SUBSTITUTES: dict[Any, Function] = {
    operator.getitem: lambda container, key, /: read(container, [key]),
    operator.setitem: lambda container, key, value, /: write(container, [key], value),
    operator.delitem: delete,
    **dict.fromkeys((dict.__delitem__, list.__delitem__), delete_own),
    operator.itemgetter.__call__: _get_items,
}
