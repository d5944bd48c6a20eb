"""ONNX's QuantizeLinear and DequantizeLinear, as functions of arrays."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx

from lutsmith.base.numeric import Array


def level_range(zero: Array | None, attributes: Mapping[str, Any]) -> tuple[int, int] | None:
    """The ends of the type that QuantizeLinear gives; None if it is a small float."""
    kind = attributes.get("output_dtype") or onnx.TensorProto.UINT8
    kind = kind if zero is None else onnx.helper.np_dtype_to_tensor_dtype(zero.dtype)
    if not (match := re.fullmatch(r"(U?)INT(\d+)", onnx.TensorProto.DataType.Name(kind))):
        return None
    count = 2 ** int(match[2])
    return (0, count - 1) if match[1] else (-count // 2, count // 2 - 1)


def _spread(
    parameter: Array | None, shape: tuple[int, ...], attributes: Mapping[str, Any]
) -> Array:
    """One number for the tensor, for each place on an axis, or for each block along it."""
    values = np.asarray(0 if parameter is None else parameter).astype(float)
    if values.size == 1:
        return values.reshape(())
    axis = attributes.get("axis", 1) % len(shape)
    if block := attributes.get("block_size"):
        return np.asarray(values.take(np.arange(shape[axis]) // block, axis))
    return values.reshape(-1, *[1] * (len(shape) - axis - 1))


def quantiser(
    shape: tuple[int, ...],
    scale: Array,
    zero: Array | None,
    ends: tuple[int, int],
    attributes: Mapping[str, Any],
) -> Callable[[Array], Array]:
    """It divides in float32, as onnxruntime does: that decides which way a tie goes."""
    scales, zeros = (_spread(x, shape, attributes) for x in (scale, zero))
    return lambda x: np.clip(np.rint(x.astype("f") / scales.astype("f")) + zeros, *ends).astype(
        float
    )


def dequantiser(
    shape: tuple[int, ...], scale: Array, zero: Array | None, attributes: Mapping[str, Any]
) -> Callable[[Array], Array]:
    """It multiplies in doubles, so that its results lie exactly on a grid."""
    scales, zeros = (_spread(x, shape, attributes) for x in (scale, zero))
    return lambda levels: (levels.astype(float) - zeros) * scales
