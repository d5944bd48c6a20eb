"""Elementwise operations on integers, booleans and fixed-point numbers."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array, compact
from lutsmith.ir.graph import Node
from lutsmith.ir.reals import floors, real_nodes
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.trace import current, refuse
from lutsmith.types import Kind
from lutsmith.values import checks
from lutsmith.values.operands import (
    check_size,
    constant,
    factors,
    is_real,
    kind_of,
    lift,
    operand,
    terms,
    traced,
    unify,
)
from lutsmith.values.traced import Traced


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
    operands = [traced(a), checks.right_operand(name, traced(b))]
    return elementwise(lambda x, y: graph.binary(name, x, y), operands, kind, fraction_bits)


def scalar_binary(name: str, a: int | Traced, b: int | Traced) -> Traced:
    graph = current().graph
    if name in checks.PARTIAL_OPS:
        b = checks.right_operand(name, traced(b))
    x, y = (graph.scalar(value) if isinstance(value, int) else value.node() for value in (a, b))
    return Traced.new(graph.binary(name, x, y).start)


def within(value: Traced, low: int, high: int, name: str = "assume") -> Traced:
    """The same numbers, whose integers an `assume` or a `narrow` holds to the range."""
    emit = partial(current().graph.within, name, low=low, high=high)
    return elementwise(emit, [value], value.kind, value.fraction_bits)


def real_within(value: Traced, low: Any, high: Any) -> Traced:
    """The same real numbers, which comparisons would find to be from `low` to `high`."""
    ends = terms(value, low, high)[1:]
    least, most = (end.node().as_real().bounds[0] for end in ends)
    known = least - floors.SLACK, most + floors.SLACK
    emit = partial(real_nodes.within, known=known)
    result = elementwise(emit, [value], "fixed", value.fraction_bits)
    if result.ndim:
        result.storage.may_alias(value.storage)
    return result


def counting_kind(*values: Traced) -> Kind:
    return "fixed" if any(value.kind == "fixed" for value in values) else "integer"


def _mask_or_counting_kind(*values: Traced) -> Kind:
    """NumPy's products and magnitudes of masks are masks, which matters to `~` and to indexing."""
    masks = all(value.kind == "boolean" for value in values) and any(v.ndim for v in values)
    return "boolean" if masks else counting_kind(*values)


def _additive(name: str, a: Any, b: Any) -> Traced:
    a, b = terms(a, b)
    emit = partial(real_nodes.additive, name)
    return elementwise(emit, [a, b], counting_kind(a), a.fraction_bits)


def _extreme(name: str, a: Any, b: Any) -> Traced:
    a, b = terms(a, b)
    return binary(name, a, b, a.kind, a.fraction_bits)


def integers(what: str, *values: Any) -> list[Traced]:
    operands = [operand(value) for value in values]
    if "fixed" in map(kind_of, operands):
        refuse(
            f"{what} needs integers, not floats or fixed-point numbers",
            "convert with int(x), or make the array with dtype=int",
        )
    return [lift(value) for value in operands]


def _bitwise(name: str, symbol: str, a: Any, b: Any) -> Traced:
    a, b = integers(symbol, a, b)
    logical = a.kind == b.kind == "boolean" and name not in ("shl", "shr")
    return binary(name, a, b, "boolean" if logical else "integer")


add, subtract = partial(_additive, "add"), partial(_additive, "sub")
minimum, maximum = partial(_extreme, "min"), partial(_extreme, "max")
bitwise_and, bitwise_or = partial(_bitwise, "and", "&"), partial(_bitwise, "or", "|")
bitwise_xor = partial(_bitwise, "xor", "^")
left_shift, right_shift = partial(_bitwise, "shl", "<<"), partial(_bitwise, "shr", ">>")


def product_fraction(a: Traced, b: Traced) -> tuple[int, Fraction]:
    """The fraction bits of a product, and the factor that takes the product of the nodes to them.

    An exact product keeps every bit. One that will be rounded anyway does not grow.
    """
    if is_real(a) or is_real(b):
        fewer, more = sorted((a.fraction_bits, b.fraction_bits))
        return more, Fraction(1, 2**fewer)
    return a.fraction_bits + b.fraction_bits, Fraction(1)


def multiply(a: Any, b: Any) -> Traced:
    a, b = factors(a, b)
    bits, factor = product_fraction(a, b)

    def emit(x: Node, y: Node) -> Node:
        if x.real or y.real:
            return real_nodes.product(x, y, factor)
        return current().graph.binary("mul", x, y)

    return elementwise(emit, [a, b], _mask_or_counting_kind(a, b), bits)


def scale_up(value: Traced, bits: int) -> Traced:
    return binary("shl", value, bits) if bits else value


def times(
    value: Traced, factor: Fraction, fraction_bits: int, origin: Origin = Origin.CONSTANT
) -> Traced:
    """The value's nodes times any fraction, as a real value."""
    emit = partial(real_nodes.scale, factor=factor, origin=origin)
    return elementwise(emit, [value], "fixed", fraction_bits)


def in_steps(value: Traced, step: Fraction, carries_error: bool = False) -> Traced:
    """The integers that count a real value in steps of `step` units of its last place."""
    return elementwise(lambda node: floors.count(node, step, carries_error), [value], "integer")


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
        if real := node.real:
            largest.real = replace(real, bounds=(real.gap, real.largest))
        return largest

    return elementwise(emit, [value], _mask_or_counting_kind(value), value.fraction_bits)


def _compare(name: str, a: Traced, b: Traced) -> Traced:
    def emit(x: Node, y: Node) -> Node:
        x, y = floors.comparable(x, y) if x.real or y.real else (x, y)
        return current().graph.binary(name, x, y)

    return elementwise(emit, [a, b], "boolean")


def logical_not(value: Any) -> Traced:
    value = traced(value)
    if value.kind == "boolean":
        return binary("sub", 1, value, "boolean")
    return _compare("equal", value, traced(0))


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
            refuse(
                "an encrypted value cannot be compared with NaN", "compare it with a finite number"
            )
        if math.isinf(number):
            low, high = value.node().interval
            return high + 1 if number > 0 else low - 1
        return rounding(Fraction(number) * 2**value.fraction_bits)

    return constant(compact(np.asarray(np.frompyfunc(one, 1, 1)(floats), dtype=object)))


def _compares_exactly(plain: Any, other: Any) -> bool:
    """Whether `plain` holds floats that `other` may be compared with, and without rounding."""
    if isinstance(plain, Traced) or not isinstance(other, Traced) or plain.dtype.kind != "f":
        return False
    return not is_real(other)


def _finite(plain: Any, other: Any) -> Any:
    """With a number beyond the range of a real `other` in place of each infinity."""
    floats, other = operand(plain), operand(other)
    if isinstance(floats, Traced) or kind_of(floats) != "fixed" or not isinstance(other, Traced):
        return plain
    if not is_real(other):
        return plain
    beyond = 2.0 * (max(map(abs, other.node().interval)) >> other.fraction_bits) + 2
    return np.where(np.isinf(floats), np.copysign(beyond, floats), floats)


def less(a: Any, b: Any) -> Traced:
    x: Any = operand(a)
    y: Any = operand(b)
    if _compares_exactly(y, x):
        return binary("less", x, _threshold(y, x, math.ceil), "boolean")
    if _compares_exactly(x, y):
        return binary("less", _threshold(x, y, math.floor), y, "boolean")
    return _compare("less", *terms(_finite(a, y), _finite(b, x)))


def equal(a: Any, b: Any) -> Traced:
    x: Any = operand(a)
    y: Any = operand(b)
    if _compares_exactly(x, y) or _compares_exactly(y, x):
        return logical_not(bitwise_or(less(x, y), less(y, x)))
    return _compare("equal", *terms(_finite(a, y), _finite(b, x)))


def where(condition: Any, a: Any, b: Any) -> Traced:
    a, b = unify([a, b])
    mask = operand(condition)
    if not isinstance(mask, Traced):
        return Traced.new(np.where(mask, a.ids, b.ids), a.kind, a.fraction_bits)
    return elementwise(current().graph.select, [nonzero(mask), a, b], a.kind, a.fraction_bits)
