"""A network in integers, which runs in NumPy and traces into a circuit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array
from lutsmith.helpers import approximate_shift
from lutsmith.ml.models.networks import Affine, Maxima, all_units
from lutsmith.ml.quantisation import misreading
from lutsmith.ml.quantisation.ramps import LimitedRamps, Ramps
from lutsmith.ml.quantisation.staircases import Staircases, read_tables

_MOST_REPEATED_ENTRIES = limits.TABLE_ENTRIES // 4
"""Of a layer. They take some seconds to plan."""


def trace_sums(sums: Affine, units: Any) -> Any:
    weights = sums.weights
    lengths = np.diff(weights.indptr)
    used = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    columns, terms = np.zeros((2, *used.shape), np.int64)
    columns[used], terms[used] = weights.indices, weights.data
    return np.einsum("ok,ok->o", units[columns], terms) + sums.bias


def split_weights(sums: Affine, bits: int) -> tuple[Affine, Affine]:
    """High and low. Both parts of a weight have its sign, so their ranges add up to the sum's."""
    high = Affine((sums.weights / 2**bits).trunc().astype(np.int64), sums.bias >> bits)
    return high, Affine(sums.weights - high.weights * 2**bits, sums.bias - (high.bias << bits))


def _trace_by_digits(sums: Affine, units: Any, bits: int) -> Any:
    """One narrow sum for each digit of the weights, with carries from each to the next."""
    lowest, carry, place = 0, 0, 0
    while abs(sums.weights).max() >> bits:
        sums, low = split_weights(sums, bits)
        part = trace_sums(low, units) + carry
        lowest, carry, place = lowest + (part % 2**bits << place), part >> bits, place + bits
    part = trace_sums(sums, units) + carry
    return ((part >> 1) << place + 1) + (part % 2 << place) + lowest


def _trace_shifted(sums: Affine, units: Any, shift: int, is_wide: bool) -> Any:
    """A wide sum is taken in two narrower ones, of the weights' high bits and of their low bits.

    That gives the very same result, with far less noise for the keys to hold down.
    """
    bits = min(shift, int(abs(sums.weights).max()).bit_length() // 2) if is_wide else 0
    if not bits:
        return trace_sums(sums, units) >> shift
    high, low = split_weights(sums, bits)
    return trace_sums(high, units) + (trace_sums(low, units) >> bits) >> shift - bits


@dataclass(frozen=True)
class Tables:
    sums: Affine
    shift: int
    approximate: bool
    tables: Array
    """[neurons, entries]. If approximate, from the index -1, with a spare entry at each end."""
    deviation: float = 0
    """Of the noise on an encrypted sum when its table is read, in entries."""

    def __call__(self, units: Array) -> Array:
        sums = self.sums(units)
        if self.deviation:
            sums = misreading.with_noise(sums, self.deviation * 2**self.shift)
        return np.asarray(self.trace(sums >> self.shift))

    def trace(self, indices: Any) -> Any:
        return read_tables(self.tables, indices, -int(self.approximate))


@dataclass(frozen=True)
class PeriodicTables:
    """Only the low bits of a sum count, so its table is short however wide the sum is."""

    sums: Affine
    tables: Array
    """[neurons, period]"""
    greatest_sum: int
    shift: int = 0

    def __call__(self, units: Array) -> Array:
        return np.asarray(self.trace(self.sums(units)))

    def trace(self, sums: Any) -> Any:
        """The planner sees that a table repeats, whereas a remainder may cost it two rotations."""
        period = self.tables.shape[1]
        repeats = self.greatest_sum // period + 1
        if repeats * self.tables.size > _MOST_REPEATED_ENTRIES:
            return read_tables(self.tables, sums % period)
        return read_tables(np.tile(self.tables, repeats), sums)


@dataclass(frozen=True)
class IntegerNetwork:
    layers: Sequence[Tables | PeriodicTables | Staircases | Ramps | LimitedRamps | Maxima]
    output: Affine
    shift: int = 0
    """How many low bits of the scores are dropped."""
    wide: frozenset[int] = frozenset()
    """The layers whose sums are too wide to take at once. The scores count as the last layer."""
    digit_bits: Mapping[int, int] | None = None
    """Of the weights, for each layer whose sums are that wide and keep all their bits."""

    def evaluate(self, levels: Array) -> Array:
        """Approximate tables are misread as often as under encryption."""
        return self.output(all_units(self.layers, levels)) >> self.shift

    def trace(self, row: Any) -> Any:
        units = row
        for at, layer in enumerate(self.layers):
            if isinstance(layer, Maxima):
                outputs = layer(units)
            elif isinstance(layer, Tables) and layer.approximate:
                outputs = layer.trace(approximate_shift(trace_sums(layer.sums, units), layer.shift))
            else:
                outputs = layer.trace(self._trace_sums(at, layer.sums, units, layer.shift))
            units = np.concatenate([units, outputs])
        return self._trace_sums(len(self.layers), self.output, units, self.shift)

    def _trace_sums(self, at: int, sums: Affine, units: Any, shift: int) -> Any:
        if self.digit_bits and at in self.digit_bits:
            return _trace_by_digits(sums, units, self.digit_bits[at]) >> shift
        return _trace_shifted(sums, units, shift, at in self.wide)

    @property
    def is_noisy(self) -> bool:
        return any(isinstance(x, Tables) and x.deviation for x in self.layers)

    def failing_at(self, p_fail: float) -> "IntegerNetwork":
        """With as much noise as that probability of failure allows."""
        deviation = misreading.deviation(p_fail)
        layers = [
            replace(x, deviation=deviation) if isinstance(x, Tables) and x.approximate else x
            for x in self.layers
        ]
        return replace(self, layers=layers)
