"""Rounding, and conversion between types."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.errors import ArgumentError
from lutsmith.numeric import compact, exact_array, scaled
from lutsmith.tracing.arithmetic import add, binary, less, nonzero, scale_up, where
from lutsmith.tracing.drafts import adopt, is_encrypted, resolve
from lutsmith.tracing.operands import traced
from lutsmith.tracing.state import refuse
from lutsmith.tracing.values import Traced


def _rounding(bias: Callable[[Traced, int], Any]) -> Callable[[Any], Traced]:
    """Rounds to an integer by adding `bias(integers, one)`, and then rounding down."""

    def function(value: Any) -> Traced:
        value = traced(value)
        raw, bits = value.retyped("integer"), value.fraction_bits
        return binary("shr", add(raw, bias(raw, 1 << bits)), bits) if bits else raw

    return function


def _half_to_even(raw: Traced, one: int) -> Traced:
    return add(binary("and", binary("shr", raw, one.bit_length() - 1), 1), one // 2 - 1)


floor = _rounding(lambda raw, one: 0)
ceil = _rounding(lambda raw, one: one - 1)
trunc = _rounding(lambda raw, one: where(less(raw, 0), one - 1, 0))
nearest = _rounding(_half_to_even)


def _wrap(value: Traced, target: types.Type) -> Traced:
    if not value.size:
        return value
    low, high = value.node().interval
    if target.low <= low and high <= target.high:
        return value
    count = target.high - target.low + 1
    if not target.low:
        return binary("mod", value, count)
    return binary("add", binary("mod", binary("sub", value, target.low), count), target.low)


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
    return adopt(result, ()) if result.ndim else result.item()


def cast(value: Any, target: types.Type) -> Any:
    """`target(value)`, for a plain or an encrypted value."""
    if not is_encrypted(value):
        return _cast_plain(resolve(value), target)
    value = traced(value)
    if target.kind == "boolean":
        return nonzero(value).retyped("boolean")
    extra = target.fraction_bits - value.fraction_bits
    if target.kind == "integer":
        value = trunc(value)
    else:
        value = scale_up(value, extra) if extra >= 0 else binary("shr", value, -extra)
    return _wrap(value, target).retyped(target.kind, target.fraction_bits)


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
        refuse(f"an encrypted value cannot have the dtype {wanted}")
    sized = (types.uint if wanted.kind == "u" else types.sint)(8 * wanted.itemsize)
    result: Traced = cast(value, types.boolean if wanted.kind == "b" else sized)
    return result
