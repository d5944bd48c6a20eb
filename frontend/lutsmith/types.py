"""The types of arguments and results."""

import builtins
import math
import operator
import typing
from dataclasses import dataclass, replace
from typing import Any, Literal

from lutsmith.base import limits
from lutsmith.base.extension import ExtensionPoint
from lutsmith.errors import ArgumentError

Kind = Literal["boolean", "integer", "fixed"]

CAST = ExtensionPoint()
"""Converts a plain or an encrypted value to a type; see values/casts.py."""


class Declared:
    """A type of Lutsmith's. As with Python's own, `T | None` is one too."""

    def __or__(self, other: Any) -> Any:
        return OptionalType(self) if other is None else NotImplemented

    __ror__ = __or__


@dataclass(frozen=True)
class OptionalType(Declared):
    inner: Any


@dataclass(frozen=True)
class ClearType(Declared):
    inner: Any


@dataclass(frozen=True)
class SequenceType(Declared):
    """A `list` of some type, a `str` or `bytes`. Its length is encrypted unless it is fixed."""

    kind: Any
    item: Any
    capacity: int
    is_fixed: bool

    def __repr__(self) -> str:
        size = f"{self.capacity}" if self.is_fixed else f"up_to={self.capacity}"
        if self.kind is list:
            return f"list({getattr(self.item, '__name__', self.item)}, {size})"
        return f"bytes({size})" if self.kind is bytes else f"text({self.capacity})"


@dataclass(frozen=True)
class Type(Declared):
    """A scalar or a tensor. `low` and `high` are in units of `2**-fraction_bits`.

    >>> uint(4)[2, 3]
    uint4[2, 3]
    >>> sint(4)(9), fixed(4, 2)(1.3)
    (-7, 1.25)
    """

    low: int
    high: int
    kind: Kind = "integer"
    fraction_bits: int = 0
    shape: tuple[int, ...] = ()
    clear: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def _is_power_of_two(self) -> bool:
        """Whether it holds exactly the signed or the unsigned numbers of some width."""
        count = self.high - self.low + 1
        return count > 1 and count.bit_count() == 1 and self.low in (0, -count // 2)

    def __getitem__(self, shape: int | tuple[int, ...]) -> "Type":
        sizes = shape if isinstance(shape, tuple) else (shape,)
        added = tuple(_within("a dimension", size, 1, limits.TENSOR_ELEMENTS) for size in sizes)
        tensor = replace(self, shape=self.shape + added)
        _within("the number of elements", tensor.size, 1, limits.TENSOR_ELEMENTS)
        return tensor

    def __iter__(self) -> Any:
        raise TypeError(f"{self} is one type, not a sequence of them")

    def __call__(self, value: Any) -> Any:
        """Wraps `value` into this type as C would, rounding down into a fixed type."""
        if not self._is_power_of_two:
            raise ArgumentError(f"{self} is not a power-of-two type, so nothing wraps into it")
        return CAST.call(value, self)

    def __repr__(self) -> str:
        bits = (self.high - self.low).bit_length()
        if self.kind == "boolean":
            name = "boolean"
        elif self.kind == "fixed":
            name = f"fixed({bits - self.fraction_bits}, {self.fraction_bits})"
        elif self._is_power_of_two:
            name = f"int{bits}" if self.low else f"uint{bits}"
        else:
            name = f"integer({self.low}, {self.high})"
        name += str(list(self.shape)) if self.shape else ""
        return f"clear({name})" if self.clear else name


def _whole(what: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise ArgumentError(f"{what} must be an integer, not {value!r}") from None


def _within(what: str, value: Any, low: int, high: int) -> int:
    number = _whole(what, value)
    if not low <= number <= high:
        raise ArgumentError(f"{what} must be from {low} to {high}, not {number}")
    return number


def width(low: int, high: int) -> int:
    """The bits of the smallest power-of-two type that holds the range."""
    if low >= 0:
        return max(high.bit_length(), 1)
    return max(~low, high).bit_length() + 1


def integer(low: int, high: int) -> Type:
    """The integers from `low` to `high`, both included."""
    low, high = _whole("the low end", low), _whole("the high end", high)
    if low > high:
        raise ArgumentError(f"integer({low}, {high}) is empty: its low end is above its high end")
    _within("the width in bits", width(low, high), 1, limits.ARGUMENT_BITS)
    return Type(low, high)


def uint(bits: int) -> Type:
    """An unsigned integer."""
    return Type(0, 2 ** _within("the width in bits", bits, 1, limits.ARGUMENT_BITS) - 1)


def sint(bits: int) -> Type:
    """A signed integer, in two's complement."""
    half = 2 ** (_within("the width in bits", bits, 1, limits.ARGUMENT_BITS) - 1)
    return Type(-half, half - 1)


def fixed(integer_bits: int, fraction_bits: int) -> Type:
    """A signed fixed-point number. The sign is among the integer bits."""
    whole = _within("the number of integer bits", integer_bits, 1, limits.ARGUMENT_BITS)
    fraction = _within("the number of fraction bits", fraction_bits, 0, limits.ARGUMENT_BITS)
    return replace(sint(whole + fraction), kind="fixed", fraction_bits=fraction)


def clear(type: Any) -> Any:
    """The server's own value, which is not encrypted."""
    if isinstance(type, Type):
        return replace(type, clear=True)
    is_structured = isinstance(type, Declared | builtins.type) or typing.get_origin(type)
    if not is_structured or type in (int, float, str):
        raise ArgumentError(f"clear takes a type such as uint8, not {type!r}")
    return ClearType(type)


def _sequence(kind: Any, item: Any, length: int | None, up_to: int | None) -> SequenceType:
    if (length is None) == (up_to is None):
        raise ArgumentError(f"ls.{kind.__name__} takes either a length or up_to")
    most = limits.TENSOR_ELEMENTS if up_to is None else limits.CAPACITY
    capacity = _within("the length", up_to if length is None else length, 1, most)
    return SequenceType(kind, item, capacity, up_to is None)


def list_of(item: Any, length: int | None = None, *, up_to: int | None = None) -> SequenceType:
    """A `list` of so many items of any type. With `up_to`, its length is encrypted too."""
    return _sequence(list, item, length, up_to)


def bytes_of(length: int | None = None, *, up_to: int | None = None) -> SequenceType:
    """`bytes` of this length. With `up_to`, the length is encrypted too."""
    return _sequence(bytes, None, length, up_to)


def text(up_to: int) -> SequenceType:
    """A `str` of up to so many ASCII characters, whose length is encrypted."""
    return _sequence(str, None, None, up_to)


boolean = Type(0, 1, "boolean")

NAMED = {
    **{f"uint{bits}": uint(bits) for bits in range(1, 65)},
    **{f"int{bits}": sint(bits) for bits in range(2, 65)},
}
