"""Trees with a given number of bits: features become bins, and leaves small integers.

The client's file has the bins, so they come from the calibration rows alone. Each category
has a bin to itself, even if that takes more bits than were asked for.
"""

import bisect
import math
from collections import defaultdict

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml import steps
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.integer_forests import build_forest
from lutsmith.ml.quantisation.quantised import Quantised, output_scales

_CAP_ROUNDS = 8
"""Capping a value's mass lowers a bin's worth, and so the cap. It settles in a few rounds."""


def _cuts(ordered: Array, bins: int) -> Array:
    """How many of the values lie under each edge: quantiles, but never inside a tie."""
    cuts = np.flatnonzero(np.diff(ordered)) + 1
    if len(cuts) < bins:
        return cuts
    # A value that fills many bins alone would waste them, so it counts as one bin's worth.
    masses, most = np.diff([0, *cuts, len(ordered)]), len(ordered) / bins
    for _ in range(_CAP_ROUNDS):
        most = np.minimum(masses, most).sum() / bins
    below = np.cumsum(np.minimum(masses, most))
    places = np.interp(below[-1] * np.arange(1, bins) / bins, below[:-1], range(len(cuts)))
    return np.unique(cuts[np.rint(places).astype(int)])


class _Binning:
    def __init__(self, forest: Forest, features: Array, bits: int) -> None:
        self._columns = [np.sort(column[np.isfinite(column)]) for column in features.T]
        self._cuts = [_cuts(column, 2**bits - forest.takes_missing) for column in self._columns]
        for feature, count in forest.code_counts.items():
            self._columns[feature], self._cuts[feature] = np.arange(count), np.arange(1, count)
        self._starts = [
            [0, *cuts.tolist(), len(column)]
            for column, cuts in zip(self._columns, self._cuts, strict=True)
        ]
        self.bits = max(bits, max(forest.code_counts.values(), default=0).bit_length())
        # Missing values have the last bin.
        self._missing_bin = 2**self.bits - 1 if forest.takes_missing else None
        self.missing = None if self._missing_bin is None else 2 * self._missing_bin - 1
        self._carried_error: dict[tuple[int, int], float] = defaultdict(float)

    def step(self) -> steps.Step:
        pairs = zip(self._columns, self._cuts, strict=True)
        edges = [column[cuts - 1] / 2 + column[cuts] / 2 for column, cuts in pairs]
        return steps.step("bins", edges=edges, missing=self._missing_bin)

    def thresholds(self, features: Array, values: Array) -> list[float]:
        return list(map(self._threshold, features.tolist(), values.tolist()))

    def _threshold(self, feature: int, value: float) -> float:
        bins = self._place(feature, value)
        if bins == 0:
            return -math.inf
        return math.inf if bins > len(self._cuts[feature]) else 2 * bins - 1

    def _place(self, feature: int, threshold: float) -> int:
        """How many bins a split sends left.

        Boosted trees repeat their thresholds, and rounding all alike would add up their errors. So
        the splits within a bin hand the error on, and send it left as often as its rows go left.
        """
        starts = self._starts[feature]
        rank = int(self._columns[feature].searchsorted(threshold, "right"))
        whole = bisect.bisect_right(starts, rank) - 1
        if rank == starts[whole]:
            return whole
        self._carried_error[feature, whole] += (rank - starts[whole]) / (
            starts[whole + 1] - starts[whole]
        )
        goes_left = int(self._carried_error[feature, whole] > 0.5)
        self._carried_error[feature, whole] -= goes_left
        return whole + goes_left


def binned_forest(forest: Forest, features: Array, bits: Bits, classifies: bool) -> Quantised:
    binning = _Binning(forest, features, bits.inputs)
    largest = np.max([np.abs(tree.leaves - tree.centre()).max(axis=0) for tree in forest.trees], 0)
    bias = sum((tree.centre() for tree in forest.trees), forest.bias)
    scales = output_scales(largest, bias, bits.weights, classifies)
    values = [np.rint((t.values - t.centre()) / scales).astype(np.int64) for t in forest.trees]
    model = build_forest(forest, binning, values, np.rint(bias / scales).astype(np.int64))
    return Quantised([binning.step()], binning.bits + 1, model, scales)
