"""Says what some values hold, at any depth.

Values are *data* if they hold only numbers, text and arrays, in built-in collections: no
operation on them can run the program's own code. They are *plain* if nothing is encrypted either.
"""

import dataclasses
import functools
import gc
from collections.abc import Collection, Iterator
from types import MethodType
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.base.contents import attributes_of, base_of, contents_of
from lutsmith.helpers import LookupTable
from lutsmith.ir.trace import unguarded
from lutsmith.rewriting.calling.purity import VIEWS
from lutsmith.values.choices import Choice
from lutsmith.values.items import Items
from lutsmith.values.opaque import Opaque
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.stand_ins import PublicText
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced

_PLAIN: frozenset[type] = frozenset({
    *(bool, int, float, complex, str, bytes, range, type(None), type(...), type(NotImplemented)),
    *(types.Type, LookupTable, *np.sctypeDict.values()),
    *(type(np.dtype(code)) for code in np.typecodes["All"]),
})  # fmt: skip
DATA_TYPES = _PLAIN | {Traced, Text}
HOLDER_TYPES = frozenset({list, tuple, dict, set, frozenset, slice, np.ndarray, PlainArray})
"""These do nothing but hold their items."""
_WRAPPERS = (*VIEWS, frozenset, slice, functools.partial, MethodType)


def is_python_ufunc(value: Any) -> bool:
    """Whether `np.frompyfunc` has made it."""
    return type(value) is np.ufunc and value.__name__.endswith("(vectorized)")


def _items(value: Any) -> Collection[Any]:
    """The values that compiled code can reach through this one."""
    kind = type(value)
    if kind is list or kind is tuple:
        return value  # type: ignore[no-any-return]
    if kind is Choice or kind is Items:
        return [*value.options.values()] if kind is Choice else [run.slots for run in value.runs]
    if kind is PlainArray:
        return [value.value] if value.memory.encrypted or value.dtype.hasobject else ()
    if issubclass(kind, np.ndarray):
        return np.asarray(value).ravel().tolist() if value.dtype.hasobject else ()
    if issubclass(kind, _WRAPPERS) or is_python_ufunc(value):
        return gc.get_referents(value)
    if issubclass(kind, tuple) or base_of(value):
        contents = contents_of(value)
        return [*contents, *contents.values()] if type(contents) is dict else contents
    if dataclasses.is_dataclass(kind):
        return [*(attributes_of(value) or contents_of(value)).values()]
    return ()


def inside(values: Collection[Any], skipped: frozenset[type]) -> Iterator[Any]:
    """The values and all that they hold, apart from the built-in collections themselves."""
    pending, seen = [values], {}
    for items in pending:
        if skipped.issuperset(map(type, items)):  # Quick, since a list may be a table of millions.
            continue
        for item in items:
            if type(item) not in skipped and id(item) not in seen:
                seen[id(item)] = item
                pending.append(_items(item))
                if type(item) not in HOLDER_TYPES:
                    yield item


@unguarded
def is_data(*values: Any) -> bool:
    return all(type(value) in (Choice, Items) for value in inside(values, DATA_TYPES))


@unguarded
def is_plain(*values: Any) -> bool:
    return not any(True for _ in inside(values, _PLAIN))


@unguarded
def holds_encrypted(*values: Any) -> bool:
    unknown = Traced, Text, Opaque, PublicText
    return any(issubclass(type(x), unknown) for x in inside(values, _PLAIN))


@unguarded
def refuse_opaque(*values: Any) -> None:
    for value in inside(values, DATA_TYPES):
        if issubclass(type(value), Opaque):
            value.refuse()
