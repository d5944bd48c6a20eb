"""Gives a function the container that a parameter is annotated with, in place of an array.

With the type `ls.uint8[2, 3]`, a parameter annotated `list[bytes]` sees a list of two `bytes`.
The difference matters: `+` joins lists, `==` gives one answer, and a slice is a copy.
"""

import array
import collections
import typing
from collections.abc import Mapping, MutableSequence, Sequence, Set
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any

import numpy as np

from lutsmith.ir.trace import refuse
from lutsmith.signatures.symbolic import fixed_bytes
from lutsmith.types import Type
from lutsmith.values.traced import Traced, builtin

_CONTAINERS: dict[Any, type] = {
    **dict.fromkeys((list, Sequence, MutableSequence), list),
    **{tuple: tuple, bytes: bytes},
}
_UNSUPPORTED = (list, tuple, bytes, str, bytearray, array.array, collections.deque, Set, Mapping)


def _evaluate(text: str, namespace: dict[str, Any]) -> Any:
    """A name that only a type checker imports is taken for typing's, or else for an array."""
    for source in (text, text.partition("[")[0]):
        with suppress(Exception):
            return eval(source, vars(typing) | namespace)
    return np.ndarray


def _meaning(annotation: Any, namespace: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
    """The class that it names, and the annotations in its brackets."""
    text = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(text, str):
        return _meaning(_evaluate(text, namespace), namespace)
    for link in ("__value__", "__supertype__", "__bound__"):  # Of an alias, a NewType, a TypeVar.
        if inner := getattr(annotation, link, None):
            return _meaning(inner, namespace)
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return _meaning(parts[0], namespace)
    if origin not in (typing.Union, UnionType):
        return np.ndarray if isinstance(annotation, Type) else origin or annotation, parts
    options = [_meaning(p, namespace) for p in parts if p not in (NoneType, int, float, bool)]
    if not (options and all(_is_container(kind) for kind, _ in options)):
        return np.ndarray, ()
    return next((option for option in options if option[0] in _CONTAINERS), options[0])


def _is_container(kind: Any) -> bool:
    return isinstance(kind, type) and (kind in _CONTAINERS or issubclass(kind, _UNSUPPORTED))


def as_annotated(
    name: str, value: Traced, type: Type, annotation: Any, namespace: dict[str, Any]
) -> Any:
    """`namespace` holds the globals in which an annotation that is text has its meaning."""

    def mismatch(kind: Any, suggestion: str) -> typing.NoReturn:
        refuse(f"the argument {name} is annotated {kind.__name__}, but is given {type}", suggestion)

    def seen(value: Traced, annotation: Any, outer: Any) -> Any:
        kind, parts = _meaning(annotation, namespace)
        if not _is_container(kind):
            if outer is None or kind is np.ndarray or not value.ndim:
                return builtin(value)
            kind, parts = outer, ()
        if not (kind in _CONTAINERS and value.ndim):
            mismatch(
                kind, "give it ls.list, ls.text or ls.bytes; a tensor can be a list or a tuple"
            )
        if kind is bytes:
            if value.ndim > 1 or type.kind != "integer" or type.low < 0 or type.high > 255:
                mismatch(kind, "bytes are a vector of numbers from 0 to 255, as in ls.uint8[4]")
            return fixed_bytes(value)
        if kind is not tuple or ... in parts or not parts:
            parts = (parts[0] if parts else None,) * len(value)
        if len(parts) != len(value):
            mismatch(kind, f"give it a length of {len(parts)}")
        # Each row is a copy, since Python's rows would be objects of their own.
        rows = (row.copy() if row.ndim else row for row in value)
        container = _CONTAINERS[kind]
        return container(seen(row, part, container) for row, part in zip(rows, parts, strict=True))

    return seen(value, annotation, None)
