"""The windows of ONNX's convolutions and pools."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array

PADDING, BEYOND = -1, -2
"""Positions that are not elements. `ceil_mode` can reach beyond the padding."""


def _pads(size: int, span: int, stride: int, mode: bytes) -> tuple[int, int]:
    total = max(0, (-(-size // stride) - 1) * stride + span - size) if b"SAME" in mode else 0
    before = total // 2 if mode == b"SAME_UPPER" else total - total // 2
    return before, total - before


def explicit_pads(
    shape: Sequence[int], kernel: Sequence[int], attributes: Mapping[str, Any]
) -> list[int]:
    """The `pads` that mean the same as `auto_pad`."""
    ones, mode = [1] * len(kernel), attributes["auto_pad"]
    strides, dilations = (attributes.get(name, ones) for name in ("strides", "dilations"))
    ends = [
        _pads(size, (length - 1) * dilation + 1, stride, mode)
        for size, length, stride, dilation in zip(
            shape[2:], kernel, strides, dilations, strict=True
        )
    ]
    return [before for before, _ in ends] + [after for _, after in ends]


def _along(size: int, length: int, axis: int, count: int, attributes: Mapping[str, Any]) -> Array:
    """[windows, length] coordinates on one of `count` axes."""
    stride, dilation = (
        attributes.get(name, [1] * count)[axis] for name in ("strides", "dilations")
    )
    span = (length - 1) * dilation + 1
    before, after = attributes.get("pads", [0] * 2 * count)[axis::count]
    slack = stride - 1 if attributes.get("ceil_mode") else 0
    starts = np.arange(-before, size + after - span + slack + 1, stride)
    if slack:
        starts = starts[starts < size]
    coordinates = starts[:, None] + dilation * np.arange(length)
    outside = np.where(coordinates < size + after, PADDING, BEYOND)
    return np.where((coordinates >= 0) & (coordinates < size), coordinates, outside)


def windows(shape: Sequence[int], kernel: Sequence[int], attributes: Mapping[str, Any]) -> Array:
    """The positions in (N, C, ...) that each window holds, as (N, C, ..., the kernel's size)."""
    count = len(kernel)
    positions = np.arange(shape[0] * shape[1]).reshape(*shape[:2], *[1] * 2 * count)
    for axis, (size, length) in enumerate(zip(shape[2:], kernel, strict=True)):
        others = [other for other in range(2 * count) if other % count != axis]
        coordinates = np.expand_dims(_along(size, length, axis, count, attributes), others)
        least = np.minimum(positions, coordinates)
        positions = np.where(least < 0, least, positions * size + coordinates)
    return positions.reshape(*positions.shape[: 2 + count], -1)
