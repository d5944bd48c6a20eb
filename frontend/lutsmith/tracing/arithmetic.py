"""Elementwise operations on integers, booleans and fixed-point numbers."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from lutsmith.numeric import Array, compact
from lutsmith.tracing.graph import Node
from lutsmith.tracing.intervals import overlap
from lutsmith.tracing.operands import (
    check_size,
    constant,
    factors,
    kind_of,
    lift,
    operand,
    terms,
    traced,
    unify,
    use_fixed,
)
from lutsmith.tracing.state import current, refuse
from lutsmith.tracing.values import Traced
from lutsmith.types import Kind


def elementwise(
    emit: Callable[..., Node], operands: list[Traced], kind: Kind, fraction_bits: int = 0
) -> Traced:
    """Broadcasts the operands, and gives their nodes to `emit`."""
    if not any(value.ndim for value in operands):
        return Traced.of(emit(*(value.node() for value in operands)), (), kind, fraction_bits)
    shape = np.broadcast_shapes(*(value.shape for value in operands))
    check_size(shape)
    if not math.prod(shape):
        return constant(np.zeros(shape, int), kind, fraction_bits)
    distinct = {id(value): value for value in operands}
    nodes = {key: value.node(shape) for key, value in distinct.items()}
    node = emit(*(nodes[id(value)] for value in operands))
    result = Traced.of(node, shape, kind, fraction_bits)
    if all(value.ids.flags.c_contiguous for value in operands):
        return result
    # NumPy keeps the operands' memory order, which decides whether a later reshape is a view.
    ids = np.nditer([*(value.ids for value in operands), None]).operands[-1]
    ids[...] = result.ids
    return Traced.new(ids, kind, fraction_bits)


def binary(name: str, a: Any, b: Any, kind: Kind = "integer", fraction_bits: int = 0) -> Traced:
    """An op of the dialect on the integers that stand for a and b."""
    graph = current().graph
    operands = [traced(a), traced(b)]
    return elementwise(lambda x, y: graph.binary(name, x, y), operands, kind, fraction_bits)


def scalar_binary(name: str, a: int | Traced, b: int | Traced) -> Traced:
    graph = current().graph
    x, y = (graph.scalar(value) if isinstance(value, int) else value.node() for value in (a, b))
    return Traced.new(graph.binary(name, x, y).start)


def within(value: Traced, low: int, high: int, name: str = "assume") -> Traced:
    """The same numbers, whose integers an `assume` or a `narrow` holds to the range."""

    def emit(node: Node) -> Node:
        interval = overlap(node.interval, (low, high)) or (low, high)
        return current().graph.identity(name, node, interval, low=low, high=high)

    return elementwise(emit, [value], value.kind, value.fraction_bits)


def counting_kind(*values: Traced) -> Kind:
    return "fixed" if any(value.kind == "fixed" for value in values) else "integer"


def _mask_or_counting_kind(*values: Traced) -> Kind:
    """NumPy's products and magnitudes of masks are masks, which matters to `~` and to indexing."""
    masks = all(value.kind == "boolean" for value in values) and any(v.ndim for v in values)
    return "boolean" if masks else counting_kind(*values)


def _additive(name: str) -> Callable[[Any, Any], Traced]:
    def function(a: Any, b: Any) -> Traced:
        a, b = terms(a, b)
        return binary(name, a, b, counting_kind(a), a.fraction_bits)

    return function


def _extreme(name: str) -> Callable[[Any, Any], Traced]:
    def function(a: Any, b: Any) -> Traced:
        a, b = terms(a, b)
        return binary(name, a, b, a.kind, a.fraction_bits)

    return function


def integers(what: str, *values: Any) -> list[Traced]:
    operands = [operand(value) for value in values]
    if "fixed" in map(kind_of, operands):
        refuse(
            f"{what} needs integers, not floats or fixed-point numbers",
            "convert with int(x), or make the array with dtype=int",
        )
    return [lift(value) for value in operands]


def _bitwise(name: str, symbol: str) -> Callable[[Any, Any], Traced]:
    def function(a: Any, b: Any) -> Traced:
        a, b = integers(symbol, a, b)
        logical = a.kind == b.kind == "boolean" and name not in ("shl", "shr")
        return binary(name, a, b, "boolean" if logical else "integer")

    return function


add, subtract, remainder = map(_additive, ("add", "sub", "mod"))
minimum, maximum = map(_extreme, ("min", "max"))
bitwise_and, bitwise_or, bitwise_xor = map(_bitwise, ("and", "or", "xor"), "&|^")
left_shift, right_shift = map(_bitwise, ("shl", "shr"), ("<<", ">>"))


def multiply(a: Any, b: Any) -> Traced:
    a, b = factors(a, b)
    return binary("mul", a, b, _mask_or_counting_kind(a, b), a.fraction_bits + b.fraction_bits)


def scale_up(value: Traced, bits: int) -> Traced:
    return binary("shl", value, bits) if bits else value


def floor_divide(a: Any, b: Any) -> Traced:
    a, b = terms(a, b)
    quotient = binary("floordiv", a, b)
    return scale_up(quotient, a.fraction_bits).retyped(counting_kind(a), a.fraction_bits)


def divide(a: Any, b: Any) -> Traced:
    if not any(isinstance(value, Traced) and value.fraction_bits for value in map(operand, (a, b))):
        refuse("dividing integers with / gives a float", use_fixed(operand(a), operand(b)))
    a, b = factors(a, b)
    bits = max(a.fraction_bits, b.fraction_bits)
    numerator = scale_up(a, bits + b.fraction_bits - a.fraction_bits)
    return binary("floordiv", numerator, b, "fixed", bits)


def negative(value: Any) -> Traced:
    value = traced(value)
    return binary("sub", 0, value, counting_kind(value), value.fraction_bits)


def absolute(value: Any) -> Traced:
    value = traced(value)

    def emit(node: Node) -> Node:
        graph, (low, high) = current().graph, node.interval
        if low >= 0:
            return node
        zero = graph.constant(np.zeros(node.size, int))
        largest = graph.binary("max", node, graph.binary("sub", zero, node))
        largest.interval = 0, max(-low, high)
        return largest

    return elementwise(emit, [value], _mask_or_counting_kind(value), value.fraction_bits)


def logical_not(value: Any) -> Traced:
    value = traced(value)
    if value.kind == "boolean":
        return binary("sub", 1, value, "boolean")
    return binary("equal", value, 0, "boolean")


def nonzero(value: Any) -> Traced:
    value = traced(value)
    return value if value.kind == "boolean" else logical_not(logical_not(value))


def invert(value: Any) -> Traced:
    (value,) = integers("~", value)
    return logical_not(value) if value.kind == "boolean" else binary("sub", -1, value)


def _threshold(floats: Array, value: Traced, rounding: Callable[[Fraction], int]) -> Traced:
    """An integer that compares with those of `value` as the float compares with its numbers."""

    def one(number: float) -> int:
        if math.isnan(number):
            refuse("an encrypted value cannot be compared with NaN")
        if math.isinf(number):
            low, high = value.node().interval
            return high + 1 if number > 0 else low - 1
        return rounding(Fraction(number) * 2**value.fraction_bits)

    return constant(compact(np.asarray(np.frompyfunc(one, 1, 1)(floats), dtype=object)))


def _compares_exactly(plain: Any, other: Any) -> bool:
    """Whether `plain` holds floats that `other` may be compared with, and without rounding."""
    if isinstance(plain, Traced) or not isinstance(other, Traced) or plain.dtype.kind != "f":
        return False
    return other.kind == "fixed" or bool(np.all(np.isinf(plain)))


def less(a: Any, b: Any) -> Traced:
    x: Any = operand(a)
    y: Any = operand(b)
    if _compares_exactly(y, x):
        return binary("less", x, _threshold(y, x, math.ceil), "boolean")
    if _compares_exactly(x, y):
        return binary("less", _threshold(x, y, math.floor), y, "boolean")
    x, y = terms(a, b)
    return binary("less", x, y, "boolean")


def equal(a: Any, b: Any) -> Traced:
    x: Any = operand(a)
    y: Any = operand(b)
    if _compares_exactly(x, y) or _compares_exactly(y, x):
        return logical_not(bitwise_or(less(x, y), less(y, x)))
    x, y = terms(a, b)
    return binary("equal", x, y, "boolean")


def where(condition: Any, a: Any, b: Any) -> Traced:
    a, b = unify([a, b])
    mask = operand(condition)
    if not isinstance(mask, Traced):
        return Traced.new(np.where(mask, a.ids, b.ids), a.kind, a.fraction_bits)
    return elementwise(current().graph.select, [nonzero(mask), a, b], a.kind, a.fraction_bits)
