"""Finds the equal steps on which the numbers of an already quantised network lie."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.quantisation.ranges import extremes

MOST_STEPS = 2**10
"""Up to the largest number. Fractions of more lie too close to tell apart in float32."""
_TOLERANCE = 2e-6
"""Of the largest number: a few roundings in float32."""
_EXACT_BITS = 20
"""Numbers that are integers of so many bits, times a power of two, have not been rounded at all."""


def common_step(numbers: Array) -> float | None:
    """The greatest of which they are all multiples. It is 0 if they are all zero.

    >>> common_step(np.array([0.75, -1.25])), round(common_step(np.float32([0.2, 0.7, -0.3])), 6)
    (0.25, 0.1)
    >>> common_step(np.sqrt([2, 3, 5, 7]))
    """
    sizes = np.abs(numbers, dtype=float)
    if not math.isfinite(largest := float(sizes.max(initial=0))):
        return None
    unit = 2.0 ** (math.frexp(largest)[1] - _EXACT_BITS)
    if not np.any(sizes % unit):
        return float(np.gcd.reduce((sizes / unit).astype(np.int64), axis=None) * unit)
    shares, count = sizes / largest, 1
    while (strays := shares[np.abs(shares - np.rint(shares * count) / count) > _TOLERANCE]).size:
        finer = math.lcm(count, Fraction(strays[0]).limit_denominator(MOST_STEPS).denominator)
        if finer == count or finer > MOST_STEPS:
            return None
        count = finer
    return largest / count


class Levels(NamedTuple):
    """Each column of some values is `low + step * levels`."""

    low: Array
    step: Array
    levels: Array


def find_levels(values: Array, channels: Array) -> Levels | None:
    """All the columns share a grid if they can, and otherwise those of each channel do."""
    if not np.all(np.isfinite(values)):
        return None
    return _levels_by_channel(values, np.zeros_like(channels)) or _levels_by_channel(
        values, channels
    )


def _levels_by_channel(values: Array, channels: Array) -> Levels | None:
    low, step = extremes(values, channels)[0], np.zeros(len(channels))
    for channel in np.unique(channels):
        own = channels == channel
        if (found := common_step(np.unique(values[:, own] - low[own]))) is None:
            return None
        step[own] = found
    levels = np.rint((values - low) / np.where(step > 0, step, 1)).astype(np.int64)
    return Levels(low, step, levels) if levels.max() <= MOST_STEPS else None
