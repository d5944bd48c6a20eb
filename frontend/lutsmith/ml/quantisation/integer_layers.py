"""A network in integers, which runs in NumPy and traces into a circuit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.helpers import approximate_shift
from lutsmith.ir.trace import current
from lutsmith.ml.models.networks import Affine, Maxima, all_units
from lutsmith.ml.quantisation import misreading
from lutsmith.ml.quantisation.ramps import LimitedRamps, Ramps
from lutsmith.values.traced import Traced


def trace_sums(sums: Affine, units: Any) -> Any:
    weights = sums.weights
    lengths = np.diff(weights.indptr)
    used = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    columns, terms = np.zeros((2, *used.shape), np.int64)
    columns[used], terms[used] = weights.indices, weights.data
    return np.einsum("ok,ok->o", units[columns], terms) + sums.bias


def _trace_shifted(sums: Affine, units: Any, shift: int, is_wide: bool) -> Any:
    """A wide sum is taken in two narrower ones, of the weights' high bits and of their low bits.

    That gives the very same result, with far less noise for the keys to hold down.
    """
    bits = min(shift, int(abs(sums.weights).max()).bit_length() // 2) if is_wide else 0
    if not bits:
        return trace_sums(sums, units) >> shift
    # Both parts of a weight have its sign, so that their ranges add up to the sum's own.
    high = Affine((sums.weights / 2**bits).trunc().astype(np.int64), sums.bias >> bits)
    low = Affine(sums.weights - high.weights * 2**bits, sums.bias - (high.bias << bits))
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
        indices = (sums >> self.shift) + self.approximate
        return self.tables[np.arange(len(self.tables)), indices]

    def trace(self, indices: Any) -> Traced:
        count = len(self.tables)
        # The tracer knows one range for a whole tensor, so indexing would widen these tables.
        node = current().graph.add(
            "lookup",
            [indices.node()],
            count,
            (int(self.tables.min()), int(self.tables.max())),
            tables=self.tables,
            origins=np.array([-int(self.approximate)]),
            numbers=np.arange(count),
        )
        return Traced.of(node, (count,))


@dataclass(frozen=True)
class IntegerNetwork:
    layers: Sequence[Tables | Ramps | LimitedRamps | Maxima]
    output: Affine
    shift: int = 0
    """How many low bits of the scores are dropped."""
    wide: frozenset[int] = frozenset()
    """The layers whose sums are too wide to take at once. The scores count as the last layer."""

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
                shifted = _trace_shifted(layer.sums, units, layer.shift, at in self.wide)
                outputs = layer.trace(shifted)
            units = np.concatenate([units, outputs])
        return _trace_shifted(self.output, units, self.shift, len(self.layers) in self.wide)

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
