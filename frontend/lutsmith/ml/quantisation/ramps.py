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
_ZOOMS = 3
"""A knee may lie between the two probes that gave the slope, so that place is probed again."""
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


def _through_steepest(sums: Array, values: Array, channels: Array) -> tuple[Ramp, Array]:
    """The ramp through the two probes between which each neuron is steepest; and probes there."""
    slopes = np.nan_to_num(np.diff(values, axis=0) / np.diff(sums, axis=0), posinf=0, neginf=0)
    at = steepest, neurons = np.abs(slopes).argmax(axis=0), np.arange(len(channels))
    slope, (floor, top) = slopes[at], extremes(values, channels)
    offset = values[at] - floor - slope * sums[at]
    is_capped = np.any(slope * sums + offset > (top - floor) * (1 + _TOLERANCE), axis=0)
    ramp = Ramp(slope, offset, floor, np.where(is_capped, top - floor, np.inf))
    return ramp, np.linspace(sums[at], sums[steepest + 1, neurons], _PROBES)


def find_ramp(
    activation: Callable[[Array], Array], seen: Array, possible: Array, channels: Array
) -> Ramp | None:
    """`seen` and `possible` are the two ends of each neuron's sums. A channel has one floor."""
    near, far = (np.linspace(ends[0], ends[1], _PROBES) for ends in (seen, possible))
    sums = np.vstack([near, far])
    with np.errstate(all="ignore"):
        for _ in range(_ZOOMS):
            if not np.all(np.isfinite(values := activation(sums))):
                return None
            ramp, between = _through_steepest(sums, values, channels)
            checked, values = np.vstack([sums, between]), np.vstack([values, activation(between)])
            allowed = _TOLERANCE * (np.abs(values) + np.median(np.ptp(values[:_PROBES], axis=0)))
            if np.all(fits := np.all(np.abs(ramp(checked) - values) <= allowed, axis=0)):
                return ramp
            sums = np.vstack([sums, np.where(fits, far, between)])
    return None


@dataclass(frozen=True)
class Ramps:
    """A layer whose levels are its shifted sums, from 0 up."""

    sums: Affine
    shift: int
    ceilings: Array | None
    """The level at which each neuron stays, if any can get there."""

    def __call__(self, units: Array) -> Array:
        return np.asarray(self.trace(self.sums(units) >> self.shift))

    def trace(self, shifted: Any) -> Any:
        levels = np.maximum(shifted, 0)
        return levels if self.ceilings is None else np.minimum(levels, self.ceilings)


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

    def trace(self, shifted: Any) -> Any:
        """One rotation of the top bits tells both whether a neuron is on and whether it fits."""
        top, limit = shifted >> self.bits, 2**self.bits - 1
        if self.clips:
            return np.where(top == 0, shifted & limit, (top > 0) * limit)
        levels, is_past = np.where(top == 0, shifted & limit, 0), top > 0
        with status.checking():
            status.raise_if(branching.truth_of_array(is_past.any()), ArgumentError(_TOO_FAR))
        return levels
