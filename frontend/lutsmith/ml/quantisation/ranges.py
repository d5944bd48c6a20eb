"""The range of each feature that a linear model or a network holds.

The client's file has these ranges, so they come from the calibration rows alone.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml import steps
from lutsmith.ml.inputs.tables import Table

RARELY_VARYING = 0.1
"""A feature that leaves its median in fewer of the rows than this has not shown its range."""
MOST_STRETCH = 16
"""How many times its own span such a feature is given, if other features span as much."""


def require_finite(features: Any) -> None:
    """They are an array or a CSR matrix."""
    table = Table.of(features)
    rows, columns = table.holding(~np.isfinite(table.entries)).parts[0].nonzero()
    if rows.size:
        row, feature = rows[0], columns[0]
        raise ArgumentError(
            f"feature {feature} of calibration row {row} is {features[row, feature]}"
        )


def extremes(values: Array, channels: Array) -> tuple[Array, Array]:
    """For each column, the least and the greatest value in its channel."""
    low, high = np.full(channels.max() + 1, np.inf), np.full(channels.max() + 1, -np.inf)
    np.minimum.at(low, channels, values.min(axis=0))
    np.maximum.at(high, channels, values.max(axis=0))
    return low[channels], high[channels]


@dataclass(frozen=True)
class Grid:
    """Cuts each feature's range into the equal steps of a `bits`-bit level."""

    low: Array
    high: Array
    bits: int

    @property
    def top(self) -> int:
        return int(2**self.bits - 1)

    @property
    def step(self) -> Array:
        step: Array = (self.high - self.low) / self.top
        return step

    def encoding(self, clips: bool) -> list[steps.Step]:
        ends = {"low": self.low, "high": self.high}
        levels = steps.step("levels", **ends, top=self.top)
        return [levels] if clips else [steps.step("confine", **ends), levels]


class FeatureRanges:
    """What the calibration rows show of each feature."""

    def __init__(self, features: Any, channels: Array) -> None:
        features = Table.of(features).cells
        require_finite(features)
        self._low, self._high = extremes(features, channels)
        varying = np.mean(features != np.median(features, axis=0), axis=0)
        self.spans = self._likely_spans(extremes(varying[None], channels)[1] < RARELY_VARYING)

    def _likely_spans(self, is_rarely_varying: Array) -> Array:
        """A pixel that was dark in nearly every row may yet be as bright as the others."""
        spans = self._high - self._low
        own = np.where(spans > 0, spans, np.maximum(np.abs(self._low), 1))
        typical = np.median(own if is_rarely_varying.all() else own[~is_rarely_varying])
        return np.where(is_rarely_varying, np.clip(typical, own, MOST_STRETCH * own), own)

    def tight_grid(self, bits: int) -> Grid:
        return Grid(self._low, self._high, bits)

    def grid_with_headroom(self, bits: int, headroom_bits: int) -> Grid:
        """`2**headroom_bits` times as wide as the spans, whose ends lie on it."""
        width = self.spans * 2**headroom_bits
        low = self._low - (width - self.spans) / 2
        return Grid(low, low + width * (1 - 2.0**-bits), bits)
