"""Turns Python's numbers, lists and arrays into traced values of one kind."""

import bisect
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array, exact_array, scaled
from lutsmith.ir.intervals import hull
from lutsmith.ir.reals import real_nodes
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.reals.constants import Constants
from lutsmith.ir.trace import current, refuse
from lutsmith.types import Kind, width
from lutsmith.values.number_types import KINDS
from lutsmith.values.plain_arrays import is_encrypted, resolve
from lutsmith.values.traced import Traced

Operand: TypeAlias = Traced | Array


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
        refuse(
            f"a {type(value).__name__} cannot meet an encrypted value: {error}",
            "give it a number, or an array of numbers",
        )


def kind_of(value: Operand) -> Kind:
    if isinstance(value, Traced):
        return value.kind
    return KINDS[(value.dtype.kind != "b") + (value.dtype.kind == "f")]


def to_fixed(*values: Any) -> str:
    """Advice to convert. It names a type that holds the values, since a narrower one would wrap."""
    ranges = [value.node().interval for value in values if type(value) is Traced and value.size]
    low, high = hull((-1, 0), *ranges)
    return f"convert to fixed point, as in ls.fixed({width(low, high) if ranges else 'n'}, 8)(x)"


def use_fixed(*values: Any) -> str:
    return f"use // for integers, or {to_fixed(*values)}"


def check_size(shape: Sequence[int]) -> None:
    if (size := np.prod(shape, dtype=object)) > limits.TENSOR_ELEMENTS:
        refuse(
            f"this needs a tensor of {size:,} elements; the limit is {limits.TENSOR_ELEMENTS:,}",
            "split the data over several calls",
        )


def is_whole(values: Array) -> bool:
    return values.dtype.kind != "f" or bool(np.all(values == np.floor(values)))


def is_held(floats: Array, fraction_bits: int) -> bool:
    """Whether that many fraction bits hold the floats exactly."""
    return is_whole(np.ldexp(np.modf(floats)[0], fraction_bits))


def is_real(value: Traced) -> bool:
    """Whether some of its elements are not rounded to its fraction yet."""
    if value.kind != "fixed":
        return False
    graph, ids = current().graph, np.sort(value.ids, axis=None)
    while ids.size:
        if (owner := graph.owner(int(ids[0]))).real:
            return True
        ids = ids[ids.searchsorted(owner.start + owner.size) :]
    return False


def check_floats(floats: Array, fraction_bits: int) -> None:
    if not np.all(np.isfinite(floats)):
        refuse("infinity and NaN have no encrypted form", "use a large finite number")
    if not fraction_bits and not is_whole(floats):
        refuse("a float constant meets integers", use_fixed())


def constant(integers: Array, kind: Kind = "integer", fraction_bits: int = 0) -> Traced:
    if not integers.size:
        return Traced.new(np.zeros(integers.shape, np.int64), kind, fraction_bits)
    node = current().graph.constant(integers.ravel())
    return Traced.of(node, integers.shape, kind, fraction_bits)


def real_constant(
    flat: Constants, shape: tuple[int, ...], fraction_bits: int, origin: Origin = Origin.CONSTANT
) -> Traced:
    return Traced.of(real_nodes.floats(flat, origin), shape, "fixed", fraction_bits)


def lift(value: Operand, fraction_bits: int = 0) -> Traced:
    """Floats take `fraction_bits`, and are not rounded to them; everything else keeps its own."""
    if isinstance(value, Traced):
        return value
    if value.dtype.kind == "f":
        check_floats(value, fraction_bits)
        if is_held(value, fraction_bits):
            return constant(scaled(value, fraction_bits, np.rint), "fixed", fraction_bits)
        flat = Constants.read(value.ravel(), fraction_bits)
        return real_constant(flat, value.shape, fraction_bits)
    return constant(value.astype(np.int64) if value.dtype == bool else value, kind_of(value))


def rescale(value: Traced, kind: Kind, fraction_bits: int) -> Traced:
    """The same numbers in a type that holds them."""
    extra = fraction_bits - value.fraction_bits
    if not (extra and value.size):
        same = (kind, fraction_bits) == (value.kind, value.fraction_bits)
        return value if same else value.retyped(kind, fraction_bits)
    if (node := value.node()).real:
        node = real_nodes.scale(node, Fraction(2**extra))
    else:
        node = current().graph.binary("shl", node, real_nodes.filled(extra, node.size))
    return Traced.of(node, value.shape, kind, fraction_bits)


def common_type(values: Sequence[Operand]) -> tuple[Kind, int]:
    """The kind and the fraction bits that hold all of the values."""
    kind = max(map(kind_of, values), key=KINDS.index)
    bits = max(value.fraction_bits if isinstance(value, Traced) else 0 for value in values)
    if not bits and not all(isinstance(value, Traced) or is_whole(value) for value in values):
        bits = current().fraction_bits
    return kind, bits


def convert(value: Operand, kind: Kind, fraction_bits: int) -> Traced:
    if isinstance(value, Traced) or value.dtype.kind == "f":
        return rescale(lift(value, fraction_bits), kind, fraction_bits)
    return constant(scaled(value, fraction_bits, np.rint), kind, fraction_bits)


def unify(values: Sequence[Any]) -> list[Traced]:
    """Converts values to one type, so that they can share an array or a variable."""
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


def _with_fraction(values: Sequence[Any]) -> tuple[list[Operand], int]:
    """The operands, and the fraction bits that the float constants among them may take."""
    values = [operand(value) if isinstance(value, list | tuple) else value for value in values]
    bits = widest_fraction(values)
    return list(map(operand, values)), bits


def _fewest_bits(value: Operand, most: int) -> int:
    """The fraction bits that hold a float constant, or `most` if those do not."""
    if isinstance(value, Traced) or value.dtype.kind != "f":
        return most
    return bisect.bisect_left(range(most), True, key=lambda bits: is_held(value, bits))


def factors(*values: Any) -> list[Traced]:
    """The operands of a product or a quotient, whose scales need not agree."""
    operands, bits = _with_fraction(values)
    return [lift(value, _fewest_bits(value, bits)) for value in operands]


def terms(*values: Any) -> list[Traced]:
    """The operands of a sum or a comparison, on one scale."""
    operands, bits = _with_fraction(values)
    return unify([lift(value, bits) for value in operands])
