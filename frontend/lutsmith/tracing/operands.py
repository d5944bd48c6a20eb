"""Turns Python's numbers, lists and arrays into traced values of one kind."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from lutsmith import limits
from lutsmith.numeric import Array, exact_array, scaled
from lutsmith.tracing.drafts import is_encrypted, resolve
from lutsmith.tracing.intervals import hull
from lutsmith.tracing.state import current, refuse
from lutsmith.tracing.values import Traced
from lutsmith.types import Kind, width

Operand: TypeAlias = Traced | Array

_KINDS: tuple[Kind, ...] = ("boolean", "integer", "fixed")


def operand(value: Any) -> Operand:
    """A traced value, or an exact plain array."""
    value = resolve(value)
    if isinstance(value, Traced):
        return value
    if type(value) is int and abs(value) < 2**63:
        return np.array(value)
    if is_encrypted(value):
        items = unify(value)
        return items[0].arranged(np.stack([item.ids for item in items]))
    try:
        return exact_array(value)
    except (TypeError, ValueError) as error:
        refuse(f"a {type(value).__name__} cannot meet an encrypted value: {error}")


def kind_of(value: Operand) -> Kind:
    if isinstance(value, Traced):
        return value.kind
    return _KINDS[(value.dtype.kind != "b") + (value.dtype.kind == "f")]


def to_fixed(*values: Any) -> str:
    """The advice names a type that holds the values, since a narrower one would wrap them."""
    ranges = [value.node().interval for value in values if type(value) is Traced and value.size]
    low, high = hull((-1, 0), *ranges)
    return f"convert to fixed point, as in ls.fixed({width(low, high) if ranges else 'n'}, 8)(x)"


def use_fixed(*values: Any) -> str:
    return f"use // for integers, or {to_fixed(*values)}"


def check_size(shape: Sequence[int]) -> None:
    if (size := np.prod(shape, dtype=object)) > limits.TENSOR_ELEMENTS:
        refuse(f"this needs a tensor of {size:,} elements; the limit is {limits.TENSOR_ELEMENTS:,}")


def is_whole(values: Array) -> bool:
    return values.dtype.kind != "f" or bool(np.all(values == np.floor(values)))


def quantize(values: Array, fraction_bits: int) -> Array:
    """The nearest multiples of `2**-fraction_bits` to some float constants, as integers."""
    if not np.all(np.isfinite(values)):
        refuse("infinity and NaN have no encrypted form", "use a large finite number")
    if not fraction_bits and not is_whole(values):
        refuse("a float constant meets integers", use_fixed())
    integers = scaled(values, fraction_bits, np.rint)
    if (lost := values[(integers == 0) & (values != 0)]).size:
        refuse(
            f"the constant {lost[0]} rounds to 0 with {fraction_bits} fraction bits",
            "use a fixed type with more fraction bits",
        )
    return integers


def constant(integers: Array, kind: Kind = "integer", fraction_bits: int = 0) -> Traced:
    if not integers.size:
        return Traced.new(np.zeros(integers.shape, np.int64), kind, fraction_bits)
    node = current().graph.constant(integers.ravel())
    return Traced.of(node, integers.shape, kind, fraction_bits)


def lift(value: Operand, fraction_bits: int = 0) -> Traced:
    """Floats take `fraction_bits`; everything else keeps its own."""
    if isinstance(value, Traced):
        return value
    if value.dtype.kind == "f":
        return constant(quantize(value, fraction_bits), "fixed", fraction_bits)
    return constant(value.astype(np.int64) if value.dtype == bool else value, kind_of(value))


def rescale(value: Traced, kind: Kind, fraction_bits: int) -> Traced:
    """The same numbers in a type that holds them."""
    extra = fraction_bits - value.fraction_bits
    if not (extra and value.size):
        same = (kind, fraction_bits) == (value.kind, value.fraction_bits)
        return value if same else value.retyped(kind, fraction_bits)
    count = constant(np.array(extra)).node(value.shape)
    node = current().graph.binary("shl", value.node(), count)
    return Traced.of(node, value.shape, kind, fraction_bits)


def common_type(values: Sequence[Operand]) -> tuple[Kind, int]:
    """The kind and the fraction bits that hold all of the values."""
    kind = max(map(kind_of, values), key=_KINDS.index)
    bits = max(value.fraction_bits if isinstance(value, Traced) else 0 for value in values)
    if not bits and not all(isinstance(value, Traced) or is_whole(value) for value in values):
        bits = current().fraction_bits
    return kind, bits


def convert(value: Operand, kind: Kind, fraction_bits: int) -> Traced:
    if isinstance(value, Traced) or value.dtype.kind == "f":
        return rescale(lift(value, fraction_bits), kind, fraction_bits)
    return constant(scaled(value, fraction_bits, np.rint), kind, fraction_bits)


def unify(values: Sequence[Any]) -> list[Traced]:
    """For values that share an array or a variable."""
    operands = [operand(value) for value in values]
    common = common_type(operands)
    return [convert(value, *common) for value in operands]


def traced(value: Any) -> Traced:
    return value if type(value) is Traced else unify([value])[0]


def widest_fraction(values: Sequence[Any]) -> int:
    """The fraction bits for float constants in arithmetic on these values."""
    encrypted = [value for value in values if isinstance(value, Traced)]
    if all(value.kind != "fixed" for value in encrypted) and float in map(type, values):
        refuse("a float constant meets integers", use_fixed(*encrypted))
    return max((value.fraction_bits for value in encrypted), default=0)


def factors(*values: Any) -> list[Traced]:
    """For multiplication and division, where scales need not agree."""
    operands = [operand(value) if isinstance(value, list | tuple) else value for value in values]
    bits = widest_fraction(operands)
    return [lift(operand(value), bits) for value in operands]


def terms(*values: Any) -> list[Traced]:
    """For addition and comparison, on one scale."""
    return unify(factors(*values))
