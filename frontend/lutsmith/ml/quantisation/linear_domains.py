"""The rows that a linear model's circuit accepts, and how they become digits.

The width of every sum follows from the worst row that is accepted. For a table, that row has each
feature at an end of its range. Text has thousands of features, of which a row uses few, and such a
worst row would cost a dozen more bits. So there the client also checks how many features are not
zero, and the row's norm. All of these limits come from the calibration rows alone.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml import steps
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.quantisation.ranges import (
    MOST_STRETCH,
    RARELY_VARYING,
    FeatureRanges,
    require_finite,
)
from lutsmith.ml.steps import sparse_encoding

DIGIT_BITS = 2
"""Digits of one bit double a row and are no faster. Wider ones widen every sum."""
_HEADROOM_BITS = 4
"""A feature's range is 16 times its span in calibration. Each bit is one more in the result."""
_SPARSE_HEADROOM = 2 ** (_HEADROOM_BITS - 1)
"""The same, measured from zero. It holds for a row's norm and its count of nonzeros too."""
_NORMALISED_HEADROOM, _NORMALISED_SPREAD = 2, 1e-3
"""For the norm, if the rows' norms agree to within that share, as those of TF-IDF do."""
_LEAST_NONZEROS = 256
"""A model calibrated on headlines should still take a page of text."""
_LEAST_SPARSE_WIDTH, _MOST_SPARSE_DENSITY = 512, 0.1
"""For narrower or fuller rows, limits on the whole row save too little."""


class Digits(NamedTuple):
    """A feature is `origin + step * Σ worth * digit`."""

    origin: Array
    step: Array
    worths: Array
    encoding: list[steps.Step]


class Domain(Protocol):
    nonzeros: int
    """In how many features a row may differ from the origin."""
    limits_rows: bool
    """Whether the client checks more than each feature's range."""

    def possible(self, weights: Array) -> Array:
        """For each line of weights, how far apart the scores of two rows can be."""

    def rounding(self, weights: Array) -> Array:
        """How far rounding the features can move each score, times their number of levels."""

    def digits(self, count: int) -> Digits: ...


def largest_sum(terms: Array, count: int) -> Array:
    """Of `count` terms of each line, none of which is negative."""
    return np.asarray(np.partition(terms, -count, axis=1)[:, -count:].sum(axis=1))


class Box:
    """Each feature lies in a range of its own."""

    def __init__(self, features: Array, channels: Array, clips: bool) -> None:
        self._ranges, self._clips = FeatureRanges(features, channels), clips
        self.nonzeros, self.limits_rows = features.shape[1], False

    def possible(self, weights: Array) -> Array:
        return np.asarray(np.abs(weights) @ self._ranges.spans * 2**_HEADROOM_BITS)

    def rounding(self, weights: Array) -> Array:
        return self.possible(weights) / 2

    def digits(self, count: int) -> Digits:
        grid = self._ranges.grid_with_headroom(count * DIGIT_BITS, _HEADROOM_BITS)
        encoding = [*grid.encoding(self._clips), steps.step("digits", count=count, bits=DIGIT_BITS)]
        return Digits(grid.low, grid.step, np.exp2(DIGIT_BITS * np.arange(count)), encoding)


class MostlyZeros:
    """Few features are not zero, and the norm is bounded. Clipping can promise neither."""

    def __init__(self, matrix: Any, clips: bool) -> None:
        require_finite(matrix)
        self.limits_rows, width = not clips, matrix.shape[1]
        most = int(sparse_encoding.nonzero_counts(matrix).max()) * _SPARSE_HEADROOM
        self.nonzeros = width if clips else min(max(most, _LEAST_NONZEROS), width)
        norms = sparse_encoding.row_norms(matrix)
        is_normalised = np.all((norms == 0) | (norms > norms.max() * (1 - _NORMALISED_SPREAD)))
        headroom = _NORMALISED_HEADROOM if is_normalised else _SPARSE_HEADROOM
        self._norm = float(norms.max() or 1) * headroom
        # In a document of one word, that word has the whole norm.
        reach = np.inf if is_normalised else self._likely_sizes(matrix) * _SPARSE_HEADROOM
        # The digits reach less far below zero than above it.
        stretch = 2**DIGIT_BITS if matrix.min() < 0 else 1
        self._high = np.minimum(reach, np.full(width, self._norm)) * stretch

    @staticmethod
    def _likely_sizes(matrix: Any) -> Array:
        """A word that never came twice in a document may yet come as often as other rare ones."""
        sizes = abs(matrix).max(axis=0).toarray().ravel()
        is_rare = (matrix != 0).sum(axis=0) < RARELY_VARYING * matrix.shape[0]
        usual = sizes[is_rare].max(initial=0) or sizes.max() or 1
        likely = np.where(sizes > 0, np.minimum(usual, MOST_STRETCH * sizes), usual)
        return np.where(is_rare, likely, sizes)

    def _reach(self, weights: Array) -> Array:
        return largest_sum(np.abs(weights) * self._high, self.nonzeros)

    def possible(self, weights: Array) -> Array:
        """No score is further than half of this from that of the row of zeros."""
        by_norm = np.sqrt(largest_sum(weights**2, self.nonzeros)) * self._norm
        return np.asarray(
            2 * np.minimum(self._reach(weights), by_norm if self.limits_rows else np.inf)
        )

    def rounding(self, weights: Array) -> Array:
        """At least three quarters of the levels are above zero."""
        return self._reach(weights) / 2 / (1 - 2.0**-DIGIT_BITS)

    def digits(self, count: int) -> Digits:
        ends = {"high": self._high, "bits": DIGIT_BITS}
        encoding = [steps.step("sparse_digits", count=count, **ends)]
        if self.limits_rows:
            limits = {"nonzeros": self.nonzeros, "norm": self._norm}
            encoding.insert(0, steps.step("confine_sparse", **ends, **limits))
        top = -sparse_encoding.lowest_level(count, DIGIT_BITS) << DIGIT_BITS
        worths = sparse_encoding.digit_worths(count, DIGIT_BITS)
        return Digits(np.zeros(len(self._high)), self._high / top, worths, encoding)


def least_digits(levels: float) -> int:
    """Enough for so many levels, and for the headroom to have its own bits."""
    return math.ceil(math.log2(max(levels, 2 << _HEADROOM_BITS)) / DIGIT_BITS)


def domain_of(features: Any, channels: Array, clips: bool) -> Domain:
    table = Table.of(features)
    rows, width = table.shape
    is_mostly_zeros = np.count_nonzero(table.entries) <= _MOST_SPARSE_DENSITY * rows * width
    if is_mostly_zeros and width >= _LEAST_SPARSE_WIDTH:
        return MostlyZeros(table.matrix(), clips)
    return Box(table.cells, channels, clips)
