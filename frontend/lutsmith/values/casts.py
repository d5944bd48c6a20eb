"""Rounding, and conversion between types."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.base.numeric import compact, exact_array, scaled
from lutsmith.errors import ArgumentError
from lutsmith.ir.reals import floors
from lutsmith.ir.trace import refuse
from lutsmith.values import arithmetic
from lutsmith.values.operands import is_real, traced
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.traced import Traced, builtin


def _rounded_down(value: Traced, fraction_bits: int) -> Traced:
    """The integers of the value with that many fraction bits."""
    extra = fraction_bits - value.fraction_bits
    if is_real(value):
        factor = Fraction(2) ** extra
        return arithmetic.elementwise(lambda node: floors.floor(node, factor), [value], "integer")
    raw = value.retyped("integer")
    return arithmetic.scale_up(raw, extra) if extra >= 0 else arithmetic.binary("shr", raw, -extra)


def _as_ratio(value: Traced) -> tuple[Traced, int]:
    """The value as integers over a denominator, which is 1 or even so that its half is whole."""
    if not is_real(value):
        return value.retyped("integer"), 1 << value.fraction_bits
    unit = value.node().as_real().unit
    step = unit if unit and floors.short_denominator(unit) else floors.RESOLUTION
    p, q = (step / 2**value.fraction_bits).as_integer_ratio()
    p, q = (2 * p, 2 * q) if q % 2 else (p, q)
    return arithmetic.multiply(arithmetic.in_steps(value, step), p), q


def _divided(raw: Traced, one: int) -> Traced:
    if one.bit_count() == 1:
        return arithmetic.binary("shr", raw, one.bit_length() - 1)
    return arithmetic.binary("floordiv", raw, one)


def _rounded(bias: Callable[[Traced, int], Any], value: Any) -> Traced:
    """Rounds to an integer by adding `bias(integers, one)`, and then rounding down."""
    raw, one = _as_ratio(traced(value))
    return _divided(arithmetic.add(raw, bias(raw, one)), one) if one > 1 else raw


ceil = partial(_rounded, lambda raw, one: one - 1)
nearest = partial(
    _rounded,
    lambda raw, one: arithmetic.add(arithmetic.binary("and", _divided(raw, one), 1), one // 2 - 1),
)
_towards_zero = partial(
    _rounded, lambda raw, one: arithmetic.where(arithmetic.less(raw, 0), one - 1, 0)
)


def floor(value: Any) -> Traced:
    return _rounded_down(traced(value), 0)


def trunc(value: Any) -> Traced:
    value = traced(value)
    is_unsigned = is_real(value) and value.node().as_real().bounds[0] >= -floors.SLACK
    return floor(value) if is_unsigned else _towards_zero(value)


def _wrap(value: Traced, target: types.Type) -> Traced:
    if not value.size:
        return value
    low, high = value.node().interval
    if target.low <= low and high <= target.high:
        return value
    count = target.high - target.low + 1
    if not target.low:
        return arithmetic.binary("mod", value, count)
    return arithmetic.binary(
        "add",
        arithmetic.binary("mod", arithmetic.binary("sub", value, target.low), count),
        target.low,
    )


def _cast_plain(value: Any, target: types.Type) -> Any:
    try:
        array = exact_array(value)
        rounding = np.floor if target.kind == "fixed" else np.trunc
        integers = scaled(array, target.fraction_bits, rounding).astype(object)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"cannot convert to {target}: {error}") from None
    wrapped = (integers - target.low) % (target.high - target.low + 1) + target.low
    result = compact(np.asarray(wrapped, dtype=object))
    if target.kind != "integer":
        fixed = np.ldexp(result.astype(float), -target.fraction_bits)
        result = np.asarray(fixed if target.kind == "fixed" else array != 0)
    return track(result, ()) if result.ndim else result.item()


def cast(value: Any, target: types.Type) -> Any:
    """`target(value)`, for a plain or an encrypted value."""
    if not is_encrypted(value):
        return _cast_plain(resolve(value), target)
    value = traced(value)
    if target.kind == "boolean":
        return arithmetic.nonzero(value).retyped("boolean")
    value = trunc(value) if target.kind == "integer" else _rounded_down(value, target.fraction_bits)
    return _wrap(value, target).retyped(target.kind, target.fraction_bits)


@types.CAST.implement
def _called(value: Any, target: types.Type) -> Any:
    """A type that is called on a number gives a built-in one."""
    return builtin(cast(value, target))


def astype(array: Any, dtype: Any) -> Traced:
    """A copy. Narrow integer dtypes wrap as in NumPy; int64 stands for Python's integers."""
    value = traced(array)
    wanted = np.dtype(value.dtype if dtype is None else dtype)
    if wanted == np.int64:
        return trunc(value)
    if wanted.kind == "f":
        return value.retyped("fixed", value.fraction_bits)
    if wanted.kind == "O":
        return value.retyped(value.kind, value.fraction_bits)
    if wanted.kind not in "biu":
        refuse(
            f"an encrypted value cannot have the dtype {wanted}",
            "use an integer, boolean or float dtype",
        )
    sized = (types.uint if wanted.kind == "u" else types.sint)(8 * wanted.itemsize)
    result: Traced = cast(value, types.boolean if wanted.kind == "b" else sized)
    return result
