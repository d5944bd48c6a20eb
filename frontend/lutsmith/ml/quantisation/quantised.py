"""What quantising any kind of model gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml import steps
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.steps.sparse_encoding import levels_of

_BIAS_BITS = 48
"""A bias that dwarfs the weights gets no more, so that a double still holds the score."""
LARGEST_INTEGER = 2.0**60
"""Scales are coarse enough to keep scores under this, so that int64 holds every partial sum."""
_BATCH_ENTRIES = 2**20
"""Of the rows that are worked on at once. Their digits then take about 100 MB."""


def in_batches(compute: Callable[[Any], Array], rows: Any) -> Array:
    """Of an array or a CSR matrix, whose `size` counts only what it stores."""
    count = rows.shape[0]
    length = max(1, _BATCH_ENTRIES * count // max(rows.size, 1))
    starts = range(0, max(count, 1), length)
    return np.concatenate([compute(rows[start : start + length]) for start in starts])


class IntegerModel(Protocol):
    def evaluate(self, levels: Any) -> Array:
        """The scores of many rows, in the clear."""

    def trace(self, row: Any) -> Any:
        """The scores of one encrypted row."""


@dataclass(frozen=True)
class Quantised:
    encoding: Sequence[steps.Step]
    """From features to the levels that the model reads."""
    level_bits: int
    model: IntegerModel
    scales: Array
    """What one unit of each score is worth."""

    def _encoded(self, features: Any) -> Table:
        return steps.apply(self.encoding, Table.of(features))

    def levels(self, features: Any) -> Array:
        return self._encoded(features).cells

    def scores(self, features: Any) -> Array:
        """The features may be a CSR matrix."""
        sums = in_batches(
            lambda rows: self.model.evaluate(levels_of(self._encoded(rows))), features
        )
        return np.asarray(sums * self.scales)


def output_scales(largest: Array, bias: Array, bits: int, classifies: bool) -> Array:
    """Gives the largest weight of each output about `bits` bits. Rival scores need one scale.

    The client holds the scales, so they are powers of two: any finer, they would tell that weight.
    """
    scales = np.maximum(largest / (2 ** (bits - 1) - 1), np.abs(bias) / 2**_BIAS_BITS)
    if classifies:
        scales = np.full_like(scales, scales.max())
    powers: Array = np.exp2(np.rint(np.log2(np.where(scales > 0, scales, 1))))
    return powers
