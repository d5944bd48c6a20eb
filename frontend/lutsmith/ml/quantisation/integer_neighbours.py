"""Finds the k nearest training rows under encryption, and gives only the sum of their targets.

A row's own square is part of its distance to every point, so p·p - 2p·x ranks the points, and that
is linear in the row. Each of these sums drops its low bits and gains the point's index, which makes
a *key*; no two keys are equal. The k-th least key is then found from its top bit down: the next bit
is 1 if fewer than k keys begin with the bits so far and a 0, or with less. For the keys 101, 010
and 100, and k = 2:

    keys up to 0..: one, so 1    up to 10.: three, so 0    up to 100: two, so 0

The points with keys up to 100 are the neighbours. With 200 points and 15 bits of distance, this is
predicted to take a third of the time of a tournament of sorted lists. Indices in the keys cost a
third of what settling the ties afterwards does.
"""

import itertools
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.models.neighbours import Neighbours, batches, nearest
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.quantised import Quantised, output_scales
from lutsmith.ml.quantisation.ranges import FeatureRanges, Grid

_AGREEMENT = 0.995
"""As for networks: rows whose neighbours nearly tie would take any number of bits."""
_HEADROOM_BITS = 2
"""A feature's range is four times its span in calibration. Each bit is one more in every key."""
_DIGIT_BITS = 2
"""As for linear models, each digit of a feature has its own weight, which keeps the sums narrow."""
_PRECISIONS = range(8, 33)
"""The bits of the sums. The features get about as many, which costs nearly nothing."""
_FILL = 0.97
"""Of the range of the sums. The rest is room for the weights' rounding."""
_SPARE_PRECISIONS = 2
"""Tried past the first that is enough, since finer sums may do with shorter keys."""
_SUM_CARRIES = 3
"""With `bits`, a sum has so many more bits than a product of a feature and a weight."""
_KEY_BIT_COST = 8
"""In the planner's times, a bit of the keys weighs about as much as eight bits of the sums."""


@dataclass(frozen=True)
class IntegerNeighbours:
    weights: Array
    """[digits, points]"""
    bias: Array
    """With it, no row has a negative sum."""
    sum_bits: int
    shift: int
    targets: Array
    count: int

    @property
    def cost(self) -> int:
        return self.sum_bits + _KEY_BIT_COST * (self.sum_bits - self.shift)

    def distances(self, levels: Any) -> Any:
        return (levels @ self.weights + self.bias) >> self.shift

    def evaluate(self, levels: Array) -> Array:
        chosen = (nearest(self.distances(rows), self.count) for rows in batches(levels))
        return np.vstack([marks @ self.targets for marks in chosen])

    def trace(self, row: Any) -> Any:
        index_bits = (len(self.bias) - 1).bit_length()
        keys = self.distances(row) * 2**index_bits + np.arange(len(self.bias))
        last = 0
        for bit in reversed(range(self.sum_bits - self.shift + index_bits)):
            last = 2 * last + (np.sum(keys >> bit <= 2 * last) < self.count)
        return (keys <= last) @ self.targets


def _on_digits(
    model: Neighbours, features: Array, grid: Grid, clips: bool, sum_bits: int, targets: Array
) -> tuple[list[steps.Step], IntegerNeighbours]:
    """The client's encoding, and sums that just fill `sum_bits` over all rows on the grid."""
    count = math.ceil(grid.bits / _DIGIT_BITS)
    encoding = [*grid.encoding(clips), steps.step("digits", count=count, bits=_DIGIT_BITS)]
    centre = (model.points.min(axis=0) + model.points.max(axis=0)) / 2
    points, top = model.points - centre, 2**_DIGIT_BITS - 1
    weights = np.kron(-2 * points * grid.step, np.exp2(_DIGIT_BITS * np.arange(count))).T
    bias = np.sum(points * (points - 2 * (grid.low - centre)), axis=1)

    def ends(weights: Array, bias: Array) -> tuple[Any, Any]:
        least = np.min(bias + top * np.minimum(weights, 0).sum(axis=0))
        return least, np.max(bias + top * np.maximum(weights, 0).sum(axis=0))

    unit = np.ptp(ends(weights, bias)) / (_FILL * 2**sum_bits) or 1
    rounded = np.rint(weights / unit).astype(np.int64)
    # The bias makes up for the weights' rounding, on average.
    mean = steps.apply(encoding, Table.of(features)).cells.mean(axis=0)
    bias = np.rint(bias / unit + mean @ (weights / unit - rounded)).astype(np.int64)
    least, greatest = ends(rounded, bias)
    sum_bits = int(greatest - least).bit_length()
    return encoding, IntegerNeighbours(rounded, bias - least, sum_bits, 0, targets, model.count)


def _rounded_targets(
    model: Neighbours, original: Original, bits: int | None
) -> tuple[Array, Array]:
    """With the scales of their sums. Votes are exact."""
    targets = model.targets
    if original.classifies:
        units = np.ones(targets.shape[1])
    elif bits:
        units = output_scales(np.ptp(targets, axis=0) / 2, np.abs(targets).max(axis=0), bits, False)
    else:
        errors = original.tolerances(np.ptp(targets, axis=0), is_bounded=True)
        units = np.exp2(np.floor(np.log2(2 * errors)))
    return np.rint(targets / units).astype(np.int64), units / model.count


def _without(distances: Array, own: Array) -> Array:
    return np.where(own[:, None] == np.arange(distances.shape[1]), distances.max() + 1, distances)


class _Trial:
    """Measures how many calibration rows keep their votes, or their mean.

    A calibration row is often a training row, which finds itself at any precision. So each row is
    asked again without the point that it equals, as a new row would be. A row whose answer the
    library itself settles by a tie does not count.
    """

    def __init__(self, model: Neighbours, features: Array) -> None:
        self._model, self._batches = model, []
        for distances in map(model.distances, batches(features)):
            own = np.where(distances.min(axis=1) == 0, distances.argmin(axis=1), -1)
            cases = distances, _without(distances, own)
            expected, is_decided = map(model.mean, cases), map(model.is_decided, cases)
            self._batches.append((own, np.stack(list(expected)), np.stack(list(is_decided))))

    def agreement(self, model: IntegerNeighbours, levels: Array) -> float:
        lost = counted = np.zeros(2)
        for rows, (own, expected, is_decided) in zip(batches(levels), self._batches, strict=True):
            distances = model.distances(rows)
            found = [self._model.mean(case) for case in (distances, _without(distances, own))]
            is_kept = np.isclose(found, expected, atol=0).all(axis=2)
            lost = lost + np.sum(is_decided & ~is_kept, axis=1)
            counted = counted + is_decided.sum(axis=1)
        return float(1 - np.max(lost / np.maximum(counted, 1)))


def cheapest_neighbours(model: Neighbours, original: Original, clips: bool) -> Quantised:
    features = original.features
    ranges = FeatureRanges(features, np.arange(features.shape[1]))
    trial, (targets, scales) = _Trial(model, features), _rounded_targets(model, original, None)
    agreements = []

    def sufficient() -> Iterator[tuple[int, Quantised]]:
        """For each precision that is enough, the shortest keys that still are, and their cost."""
        for bits in _PRECISIONS:
            grid = ranges.grid_with_headroom(bits - bits % _DIGIT_BITS, _HEADROOM_BITS)
            encoding, integers = _on_digits(model, features, grid, clips, bits, targets)
            whole = Quantised(encoding, _DIGIT_BITS, integers, scales)
            levels = whole.levels(features)
            agreements.append(trial.agreement(integers, levels))
            if agreements[-1] < _AGREEMENT:
                continue
            for shift in range(1, integers.sum_bits):
                if trial.agreement(shorter := replace(integers, shift=shift), levels) < _AGREEMENT:
                    break
                integers = shorter
            yield integers.cost, replace(whole, model=integers)

    if found := list(itertools.islice(sufficient(), 1 + _SPARE_PRECISIONS)):
        return min(found, key=lambda pair: pair[0])[1]
    raise CompileError(
        f"at no precision do {_AGREEMENT:.1%} of the calibration rows keep their neighbours' votes;"
        f" the best agreement is {np.floor(1000 * max(agreements)) / 1000:.1%}",
        "scale the features alike and calibrate without outliers, or accept less by giving bits",
    )


def warn_if_tied(agreement: float) -> None:
    """scikit-learn settles ties by the order in which its index happens to meet the points."""
    if agreement < _AGREEMENT:
        warnings.warn(
            f"{1 - agreement:.1%} of the calibration rows have equally near neighbours that"
            " disagree, and get the first ones' answer rather than scikit-learn's;"
            " try another n_neighbors, or features that tie less often",
            stacklevel=4,
        )


def rounded_neighbours(model: Neighbours, original: Original, bits: Bits, clips: bool) -> Quantised:
    """A squared distance gets twice the bits of an activation."""
    features = original.features
    grid = FeatureRanges(features, np.arange(features.shape[1])).tight_grid(bits.inputs)
    targets, scales = _rounded_targets(model, original, bits.weights)
    sum_bits = bits.inputs + bits.weights + _SUM_CARRIES
    encoding, integers = _on_digits(model, features, grid, clips, sum_bits, targets)
    integers = replace(integers, shift=max(integers.sum_bits - 2 * bits.activations, 0))
    return Quantised(encoding, _DIGIT_BITS, integers, scales)
