"""Makes real nodes."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ir.graph import IDENTITIES, Node
from lutsmith.ir.reals import bounds, table_errors
from lutsmith.ir.reals.bounds import Bounds, Origin, Real
from lutsmith.ir.reals.constants import Constants
from lutsmith.ir.reals.table_errors import EXACT, ErrorBound
from lutsmith.ir.trace import current

# Float weights are rounded to this many steps to bound their sums, which then fit 64 bits.
_WEIGHT_STEPS = 2**40


def _add(name: str, operands: Sequence[Node], size: int, real: Real, **attributes: Any) -> Node:
    return current().graph.add(name, operands, size, real.interval, real=real, **attributes)


def _number_as_multiple(node: Node, number: int, factor: Fraction) -> Node:
    """Lets a condition on a scalar also narrow the same expression when it is written again."""
    if node.size == 1:
        node.value_number = current().graph.value_number("scale", number, factor)
    return node


def filled(value: int, size: int) -> Node:
    """An integer constant."""
    graph = current().graph
    return graph.gather(graph.scalar(value), np.zeros(size, int))


def floats(constants: Constants, origin: Origin = Origin.CONSTANT) -> Node:
    real = Real.of(constants.bounds, constants.unit, origin, EXACT)
    node = _add("floats", (), constants.values.size, real, constants=constants)
    return _number_as_multiple(node, current().graph.scalar(1).value_number, real.bounds[0])


def lookup(
    indices: Sequence[Node], tables: Constants, origin: Origin, error: ErrorBound, **attributes: Any
) -> Node:
    graph, real = current().graph, Real.of(tables.bounds, tables.unit, origin, error)
    node = graph.lookup(indices, tables.values, real=real, scale=tables.scale, **attributes)
    return _number_as_multiple(node, node.value_number, tables.scale)


def scale(node: Node, factor: Fraction, origin: Origin = Origin.CONSTANT) -> Node:
    if not factor:
        return filled(0, node.size)
    if factor == 1:
        return node
    given = node.as_real()
    unit = given.unit and given.unit * abs(factor)
    origin, gap = max(given.origin, origin), given.gap * abs(factor)
    error = given.table_error.times(float(abs(factor))) if given.table_error.absolute else EXACT
    real = Real.of(bounds.times(given.bounds, factor), unit, origin, error, gap)
    result = _add("scale", [node], node.size, real, factor=factor)
    return _number_as_multiple(result, node.value_number, factor)


def _as_multiple(node: Node) -> tuple[Node, Fraction]:
    factor = Fraction(1)
    while node.name == "scale":
        node, factor = node.operands[0], factor * node.attributes["factor"]
    return node, factor


def as_affine(node: Node) -> tuple[Node, Fraction, Fraction]:
    """The earliest x, and the constants a and b, for which the node is a * x + b."""
    factor, offset = Fraction(1), Fraction(0)
    while node.real:
        points = [operand.as_real().is_point for operand in node.operands]
        if node.name == "scale":
            node, factor = node.operands[0], factor * node.attributes["factor"]
        elif node.name in IDENTITIES:
            node = node.operands[0]
        elif node.name in ("add", "sub") and any(points):
            factors, place = (factor, factor if node.name == "add" else -factor), points.index(True)
            offset += factors[place] * node.operands[place].as_real().bounds[0]
            node, factor = node.operands[1 - place], factors[1 - place]
        else:
            break
    return node, factor, offset


def additive(name: str, a: Node, b: Node) -> Node:
    """An `add` or a `sub`. Two multiples of one value, as in `x += x * 0.05`, give a third."""
    (x, first), (y, second) = _as_multiple(a), _as_multiple(b)
    if x is not y or not (a.real or b.real):
        return current().graph.binary(name, a, b)
    origin = max(a.as_real().origin, b.as_real().origin)
    return scale(x, first + second if name == "add" else first - second, origin)


def product(a: Node, b: Node, factor: Fraction) -> Node:
    """a * b * factor."""
    for node, other in ((a, b.as_real()), (b, a.as_real())):
        if other.is_point:
            return scale(node, other.bounds[0] * factor, other.origin)
    return scale(current().graph.binary("mul", a, b), factor)


def linear(source: Node, weights: Constants, starts: Array, columns: Array) -> Node:
    given = source.as_real()
    step = weights.unit or bounds.power_of_two(bounds.largest(weights.bounds) / _WEIGHT_STEPS)
    sums = bounds.weighted_sums(bounds.times(given.bounds, step), weights.rounded(step), starts)
    if weights.unit is None:
        margin = step * given.largest * int(np.diff(starts).max())
        sums = bounds.add(sums, (-margin, margin))
    unit = weights.unit and given.unit and weights.unit * given.unit
    if (error := given.table_error).absolute:
        _, gain = bounds.weighted_sums((-step, step), weights.rounded(step), starts)
        may_cancel = min(given.bounds[0], weights.bounds[0]) < 0
        error = table_errors.of_sum([error.times(float(gain))], may_cancel)
    real = Real.of(sums, unit, given.origin, error)
    matrix = {"weights": weights, "starts": starts, "columns": columns}
    return _add("linear", [source], len(starts) - 1, real, **matrix)


def quotient(a: Node, b: Node, origin: Origin, is_proportion: bool) -> Node:
    """A real divisor must have a gap. The compiler refuses an integer one that may be zero."""
    dividend, divisor = a.as_real(), b.as_real()
    (low, high), least = divisor.bounds, divisor.gap or Fraction(1)
    sides = [(low, min(high, -least)), (max(low, least), high)]
    parts = [bounds.divide(dividend.bounds, side) for side in sides if side[0] <= side[1]]
    if is_proportion:
        parts = [(min(low, Fraction(1)), min(high, Fraction(1))) for low, high in parts]
    gap = dividend.gap / max(divisor.largest, least)
    if (error := dividend.table_error).absolute or divisor.table_error.absolute:
        inverse = table_errors.of_reciprocal(divisor.table_error, float(least))
        error = table_errors.of_product(error, float(dividend.largest), inverse, float(1 / least))
    origin = max(origin, dividend.origin)
    real = Real.of(bounds.hull(parts or [bounds.point(0)]), None, origin, error, gap)
    node = _add("quotient", [a, b], a.size, real)
    if node.size == 1:
        node.value_number = current().graph.value_number("quotient", a.value_number, b.value_number)
    return node


def function(size: int, known: Bounds, error: ErrorBound, emit: Callable[[int], Node]) -> Node:
    """A value that `emit` computes, rounded down, with any number of further fraction bits."""
    return _add("function", (), size, Real.of(known, None, Origin.FUNCTION, error), emit=emit)


def within(node: Node, known: Bounds) -> Node:
    """The same real value, which lies within the bounds on the path taken."""
    trace, real = current(), node.as_real()
    real = real.within(known) or Real.of(known, real.unit, real.origin, real.table_error)
    name = "narrow" if trace.is_conditional else "assume"
    return trace.graph.identity(name, node, real.interval, real=real)


def nonzero(node: Node) -> Node:
    """The same integers, which are not zero on the path taken."""
    low, high = node.interval
    return current().graph.identity("nonzero", node, node.interval) if low <= 0 <= high else node
