"""`/`, `//` and `%`."""

from fractions import Fraction
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array, compact
from lutsmith.ir.graph import Node
from lutsmith.ir.reals import bounds, floors, proportions, real_nodes
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.reals.constants import Constants, convergents
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic as ops
from lutsmith.values import checks
from lutsmith.values.operands import (
    constant,
    factors,
    is_held,
    is_real,
    operand,
    real_constant,
    terms,
    use_fixed,
)
from lutsmith.values.traced import Traced


def _inexact_floats(divisor: Any, dividend: Traced) -> Array | None:
    """The divisor, if it is plain floats that the dividend's fraction does not hold, none zero."""
    floats = operand(divisor)
    if isinstance(floats, Traced) or floats.dtype.kind != "f" or not np.all(floats):
        return None
    return None if is_held(floats, dividend.fraction_bits) else floats


def _quotient(a: Node, b: Node, factor: Fraction, is_proportion: bool) -> Node:
    """a / b * factor."""
    divisor = b.as_real()
    if divisor.is_point and divisor.gap:
        return real_nodes.scale(a, factor / divisor.bounds[0], Origin.FUNCTION)
    # Round the divisor, or a chain of quotients such as Newton's would widen at every turn.
    if b.real and (divisor.origin is Origin.NESTED_QUOTIENT or not divisor.gap):
        step = floors.divisor_step(b)
        b, factor, is_proportion = floors.count(b, step), factor / step, False
    origin = Origin.NESTED_QUOTIENT if divisor.origin >= Origin.QUOTIENT else Origin.QUOTIENT
    return real_nodes.scale(real_nodes.quotient(a, b, origin, is_proportion), factor)


def divide(a: Any, b: Any) -> Traced:
    if not any(isinstance(value, Traced) and value.fraction_bits for value in map(operand, (a, b))):
        refuse("dividing integers with / gives a float", use_fixed(operand(a), operand(b)))
    x, y = factors(a, b)
    y = checks.right_operand("floordiv", y)
    if y.ndim and (floats := _inexact_floats(b, x)) is not None:
        return ops.multiply(x, 1 / floats)  # Several divisors would each take a long division.
    bits = max(x.fraction_bits, y.fraction_bits)
    factor = Fraction(2 ** (bits + y.fraction_bits - x.fraction_bits))
    is_proportion = is_real(x) and is_real(y) and proportions.are_proportions(x.ids, y.ids)
    return ops.elementwise(
        lambda m, n: _quotient(m, n, factor, is_proportion), [x, y], "fixed", bits
    )


def _floor_divide_by_floats(x: Traced, floats: Array) -> Traced:
    """Exactly as Python does, for which `1.0 // 0.1` is 9, since that float is above a tenth.

    For integers n up to N, take the last convergent p/q of the reciprocal r with q <= N. Then n * r
    is less than 1/q from n * p/q, so their floors differ only if that is whole, and n * r is below.
    """
    integers = x.retyped("integer")
    largest = max(*map(abs, x.node().interval), 1)

    def near(divisor: float) -> tuple[int, int, int]:
        reciprocal = 1 / (Fraction(divisor) * 2**x.fraction_bits)
        *_, last = (near for near in convergents(reciprocal) if near.denominator <= largest)
        return *last.as_integer_ratio(), (last > reciprocal) - (last < reciprocal)

    columns = np.frompyfunc(near, 1, 3)(floats)
    p, q, excess = (constant(compact(np.asarray(column, object))) for column in columns)
    is_below = ops.less(0, ops.multiply(integers, excess))
    return ops.binary("floordiv", ops.subtract(ops.multiply(integers, p), is_below), q)


def _in_common_steps(x: Traced, y: Traced) -> tuple[Traced, Traced, Fraction]:
    """Two real values as integers that count in one step, and that step."""
    dividend, divisor = x.node(), y.node()
    x_step, y_step = floors.step_of(dividend), floors.divisor_step(divisor)
    known = divisor.as_real()
    if y_step != known.unit and known.gap:
        # The remainder has the divisor's error times the quotient.
        y_step *= bounds.power_of_two(known.gap / (dividend.as_real().largest + known.gap))
    p, q = (x_step / y_step).as_integer_ratio()
    return (
        ops.multiply(ops.in_steps(x, x_step), p),
        ops.multiply(ops.in_steps(y, y_step), q),
        x_step / p,
    )


def floor_divide(a: Any, b: Any) -> Traced:
    x, y = terms(a, b)
    if not (x.size and y.size and (is_real(x) or is_real(y))):
        quotient = ops.binary("floordiv", x, y)
    elif not is_real(x) and (floats := _inexact_floats(b, x)) is not None:
        quotient = _floor_divide_by_floats(x, floats)
    else:
        quotient = ops.binary("floordiv", *_in_common_steps(x, y)[:2])
    return ops.scale_up(quotient, x.fraction_bits).retyped(ops.counting_kind(x), x.fraction_bits)


def remainder(a: Any, b: Any) -> Traced:
    x, y = terms(a, b)
    bits = x.fraction_bits
    if not (x.size and y.size and (is_real(x) or is_real(y))):
        return ops.binary("mod", x, y, ops.counting_kind(x), bits)
    if is_real(x) or (floats := _inexact_floats(b, x)) is None:
        dividend, divisor, step = _in_common_steps(x, y)
        return ops.times(ops.binary("mod", dividend, divisor), step, bits, Origin.FUNCTION)
    divisors = Constants.read_binary(floats.ravel(), bits)
    y = real_constant(divisors, floats.shape, bits, Origin.FUNCTION)
    rest = ops.subtract(x, ops.multiply(_floor_divide_by_floats(x, floats), y))
    known = bounds.hull([divisors.bounds, bounds.point(0)])
    return ops.elementwise(lambda node: real_nodes.within(node, known), [rest], "fixed", bits)
