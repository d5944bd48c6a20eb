"""NumPy's elementwise functions. Those that are not here become tables."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lutsmith.arrays.functions.roots import square_root
from lutsmith.base import limits
from lutsmith.ir.reals.bounds import Origin
from lutsmith.ir.trace import refuse
from lutsmith.types import width
from lutsmith.values import arithmetic as ops
from lutsmith.values import casts, division, tabulating
from lutsmith.values.number_types import WRAPPING, of_result
from lutsmith.values.operands import factors, is_real, kind_of, operand, rescale, traced, use_fixed
from lutsmith.values.traced import Traced, types_of


def _bounded_power(base: Any, exponent: Any) -> Any:
    if abs(base) > 1 and exponent * math.log2(abs(base)) > limits.VALUE_BITS:
        raise OverflowError(f"the power exceeds {limits.VALUE_BITS} bits")
    if exponent < 0 and not isinstance(base, float) and not isinstance(exponent, float):
        raise ValueError("a negative power of an integer is a float")
    return base**exponent


_bounded_power.__name__ = "pow"


def _wrapping_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return pow(base, exponent, 2**64)


def _by_squaring(base: Traced, exponent: Any, multiply: Callable[[Any, Any], Traced]) -> Traced:
    """For a scalar exponent, or any encrypted one, that is not negative."""
    plain = not isinstance(exponent, Traced)
    bits = (exponent if plain else exponent.node().interval[1]).bit_length()
    result = None
    for bit in range(bits):
        base = multiply(base, base) if bit else base
        if not plain or exponent >> bit & 1:
            factor = base if plain else ops.where(exponent >> bit & 1, base, 1)
            result = factor if result is None else multiply(result, factor)
    return traced(np.ones(base.shape, int)) if result is None else result


def power(base: Any, exponent: Any) -> Traced:
    x, n = operand(base), operand(exponent)
    if isinstance(n, Traced):
        if type(base) is int and base > 1 and base.bit_count() == 1 and n.kind != "fixed":
            return ops.left_shift(1, ops.multiply(n, base.bit_length() - 1))
        wraps = of_result(pow, types_of(base), n.types) <= WRAPPING
        return tabulating.tabulate(_wrapping_power if wraps else _bounded_power, [x, n])
    if n.ndim:
        result = traced(np.zeros(n.shape, int))
        for value in np.unique(n).tolist():
            result = ops.where(n == value, power(x, value), result)
        return result
    x, count = traced(x), n.item()
    if count < 0 or kind_of(n) == "fixed":
        if not x.fraction_bits:
            refuse("a negative or a float exponent gives a float", use_fixed(x))
        return tabulating.tabulate(lambda value: value**count, [x])
    if count * x.fraction_bits > limits.VALUE_BITS and not is_real(x):
        refuse(
            f"this power has more than {limits.VALUE_BITS} fraction bits",
            "multiply in steps, and round each, as in ls.fixed(8, 8)(x * x)",
        )
    result = _by_squaring(x, int(count), ops.multiply)
    return result.retyped(ops.counting_kind(x), result.fraction_bits)


def modular_power(base: Any, exponent: Any, modulus: Any) -> Traced:
    base, count, _ = ops.integers("pow with a modulus", base, exponent, modulus)
    if count.node().interval[0] < 0:
        return tabulating.tabulate(pow, factors(base, exponent, modulus))
    result = _by_squaring(
        division.remainder(base, modulus),
        exponent if isinstance(exponent, Traced) else operator.index(exponent),
        lambda a, b: division.remainder(ops.multiply(a, b), modulus),
    )
    return division.remainder(result, modulus)


def _keeping_type(rounding: Callable[[Any], Traced], value: Any) -> Traced:
    value = traced(value)
    return rescale(rounding(value), ops.counting_kind(value), value.fraction_bits)


def _round(number: Any, digits: int | None = None) -> Traced:
    value = traced(number)
    if digits is None:
        return casts.nearest(value)
    digits = operator.index(digits)
    bits = value.fraction_bits
    if digits >= bits and not is_real(value):  # It has no more digits than fraction bits.
        return value.retyped(ops.counting_kind(value), bits)
    if digits == 0:
        return _keeping_type(casts.nearest, value)
    if value.kind != "fixed":
        unit = 10**-digits
        rounded: Traced = (value + (value // unit & 1) + (unit // 2 - 1)) // unit * unit
        return rounded
    place = Fraction(10) ** -digits
    places = casts.nearest(value * 10**digits if digits > 0 else ops.times(value, 1 / place, bits))
    if digits < 0:
        return rescale(ops.multiply(places, int(place)), "fixed", bits)
    return ops.times(places, place * 2**bits, bits, Origin.FUNCTION)


def _sign(value: Any) -> Traced:
    value = traced(value)
    sign = ops.subtract(ops.less(0, value), ops.less(value, 0))
    return rescale(sign, ops.counting_kind(value), value.fraction_bits)


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    result = traced(a).copy()
    sides = (ops.maximum, (a_min, min), -math.inf), (ops.minimum, (a_max, max), math.inf)
    for limit, bound, unbounded in sides:
        for end in bound:
            if end is not None and not (isinstance(end, float) and end == unbounded):
                result = limit(result, end)
    return result


def _where(condition: Any, *options: Any) -> Traced:
    if len(options) != 2:
        refuse("np.where(condition) would have an encrypted shape", "use np.where(condition, a, b)")
    return ops.where(condition, *options)


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = ops.where(condition, choice, default)
    return default


def _logical(function: Callable[[Any, Any], Traced]) -> Callable[[Any, Any], Traced]:
    return lambda a, b: function(ops.nonzero(a), ops.nonzero(b))


def _magnitude(value: Any) -> tuple[Traced, Any]:
    """The absolute value, with a last axis along which it meets the positions of its bits."""
    magnitude = ops.absolute(*ops.integers("counting bits", value))
    positions = np.arange(width(0, magnitude.node().interval[1]))
    return magnitude[..., None], positions


_MOST_COMPARED_BITS = 16


def bit_count(value: Any) -> Any:
    magnitude, positions = _magnitude(value)
    return np.sum(magnitude >> positions & 1, axis=-1)


def bit_length(value: Any) -> Any:
    magnitude, positions = _magnitude(value)
    rest: Any = magnitude
    dropped, bits = 0, len(positions)
    # Comparing with each power of two takes quadratic time, so a wide value is halved first.
    while bits > _MOST_COMPARED_BITS:
        bits = -(-bits // 2)
        is_long = rest >> bits != 0
        rest, dropped = np.where(is_long, rest >> bits, rest % 2**bits), dropped + is_long * bits
    compared = np.sum(rest >= 1 << positions[:bits], axis=-1)
    return compared if rest is magnitude else compared + np.sum(dropped, axis=-1)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.add: ops.add,
    np.subtract: ops.subtract,
    np.multiply: ops.multiply,
    np.true_divide: division.divide,
    np.floor_divide: division.floor_divide,
    np.remainder: division.remainder,
    np.divmod: lambda a, b: (division.floor_divide(a, b), division.remainder(a, b)),
    np.power: power,
    np.square: lambda value: power(value, 2),
    np.sqrt: square_root,
    np.negative: ops.negative,
    np.positive: lambda value: power(value, 1),
    np.absolute: ops.absolute,
    np.fabs: lambda value: casts.astype(ops.absolute(value), float),
    np.sign: _sign,
    np.minimum: ops.minimum,
    np.maximum: ops.maximum,
    np.fmin: ops.minimum,
    np.fmax: ops.maximum,
    np.clip: _clip,
    np.bitwise_and: ops.bitwise_and,
    np.bitwise_or: ops.bitwise_or,
    np.bitwise_xor: ops.bitwise_xor,
    np.invert: ops.invert,
    np.left_shift: ops.left_shift,
    np.right_shift: ops.right_shift,
    np.less: ops.less,
    np.greater: lambda a, b: ops.less(b, a),
    np.less_equal: lambda a, b: ops.logical_not(ops.less(b, a)),
    np.greater_equal: lambda a, b: ops.logical_not(ops.less(a, b)),
    np.equal: ops.equal,
    np.not_equal: lambda a, b: ops.logical_not(ops.equal(a, b)),
    np.logical_and: _logical(ops.bitwise_and),
    np.logical_or: _logical(ops.bitwise_or),
    np.logical_xor: _logical(ops.bitwise_xor),
    np.logical_not: ops.logical_not,
    np.where: _where,
    np.select: _select,
    np.floor: partial(_keeping_type, casts.floor),
    np.ceil: partial(_keeping_type, casts.ceil),
    np.trunc: partial(_keeping_type, casts.trunc),
    np.rint: partial(_keeping_type, casts.nearest),
    **dict.fromkeys((np.round, np.around), lambda a, decimals=0: _round(a, decimals)),
    round: _round,
    math.floor: casts.floor,
    math.ceil: casts.ceil,
    math.trunc: casts.trunc,
    getattr(np, "bitwise_count", None): bit_count,
}
