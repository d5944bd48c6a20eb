"""Activations that are a clipped straight line, such as ReLU and ReLU6.

A table's time grows quickly with the range of its sums, whereas a ramp takes only a comparison or
two. Importers give an activation as a plain function, with any scaling around it folded in, so a
ramp is recognised by probing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.control import branching, status
from lutsmith.errors import ArgumentError
from lutsmith.ml.models.networks import Affine
from lutsmith.ml.quantisation.ranges import extremes

_PROBES = 32
"""In each range. A smooth curve or a staircase cannot lie on a ramp at so many points."""
_TOLERANCE = 1e-4
"""Relative. An activation may compute in single precision."""
_TOO_FAR = (
    "a row drives a neuron far past what the calibration rows did, which the circuit does not hold;"
    " calibrate on such rows too, or compile with clip=True"
)


class Ramp(NamedTuple):
    """For each neuron, `floor + clip(slope * sum + offset, 0, height)`."""

    slope: Array
    offset: Array
    floor: Array
    height: Array
    """Infinite if no possible sum reaches the top."""

    def __call__(self, sums: Array) -> Array:
        values: Array = self.floor + np.clip(self.slope * sums + self.offset, 0, self.height)
        return values


def find_ramp(
    activation: Callable[[Array], Array], seen: Array, possible: Array, channels: Array
) -> Ramp | None:
    """`seen` and `possible` are the two ends of each neuron's sums. A channel has one floor."""
    near, far = (np.linspace(ends[0], ends[1], _PROBES) for ends in (seen, possible))
    sums, neurons = np.vstack([near, far]), np.arange(len(channels))
    with np.errstate(all="ignore"):
        values = activation(sums)
        if not np.all(np.isfinite(values)):
            return None
        slopes = np.nan_to_num(np.diff(values, axis=0) / np.diff(sums, axis=0), posinf=0, neginf=0)
        steepest = np.abs(slopes).argmax(axis=0)
        slope, (floor, top) = slopes[steepest, neurons], extremes(values, channels)
        offset = values[steepest, neurons] - floor - slope * sums[steepest, neurons]
        allowed = _TOLERANCE * (np.abs(values) + np.ptp(values[:_PROBES], axis=0))
        is_capped = np.any(floor + slope * sums + offset > top + allowed, axis=0)
        ramp = Ramp(slope, offset, floor, np.where(is_capped, top - floor, np.inf))
        # A steep part may lie between two probes, and would pass for a slope.
        between = np.linspace(sums[steepest, neurons], sums[steepest + 1, neurons], _PROBES)
        sums = np.vstack([sums, between])
        values = activation(sums)
    allowed = _TOLERANCE * (np.abs(values) + np.ptp(values[:_PROBES], axis=0))
    return ramp if np.all(np.abs(ramp(sums) - values) <= allowed) else None


@dataclass(frozen=True)
class Ramps:
    """A layer whose levels are its shifted sums, from 0 up."""

    sums: Affine
    shift: int
    ceilings: Array | None
    """The level at which each neuron stays, if any can get there."""

    def _levels(self, sums: Any) -> Any:
        levels = np.maximum(sums >> self.shift, 0)
        return levels if self.ceilings is None else np.minimum(levels, self.ceilings)

    def __call__(self, units: Array) -> Array:
        return np.asarray(self._levels(self.sums(units)))

    def trace(self, sums: Any) -> Any:
        return self._levels(sums)


@dataclass(frozen=True)
class LimitedRamps:
    """The same with levels of only `bits` bits, which keeps the next layer's sums narrow."""

    sums: Affine
    shift: int
    bits: int
    clips: bool
    """Otherwise a row that takes any neuron higher is refused."""

    def __call__(self, units: Array) -> Array:
        shifted: Array = self.sums(units) >> self.shift
        if not self.clips and np.any(shifted >> self.bits > 0):
            raise ArgumentError(_TOO_FAR)
        return shifted.clip(0, 2**self.bits - 1)

    def trace(self, sums: Any) -> Any:
        """One rotation of the top bits tells both whether a neuron is on and whether it fits."""
        shifted, limit = sums >> self.shift, 2**self.bits - 1
        top = shifted >> self.bits
        if self.clips:
            return np.where(top == 0, shifted & limit, (top > 0) * limit)
        levels, is_past = np.where(top == 0, shifted & limit, 0), top > 0
        with status.checking():
            status.raise_if(branching.truth_of_array(is_past.any()), ArgumentError(_TOO_FAR))
        return levels
