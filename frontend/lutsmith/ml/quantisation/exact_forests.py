"""Trees that take the original's branch on every row.

A library compares floats. The client sends each feature's *ordinal*: its number among all the
floats of that type, which keeps their order. A split then compares integers of 32 or 64 bits, and
no rounding is left but that of the leaves. Every model with that type of float has the same
encoding, so the client's file tells nothing of the thresholds.

    level = missing flag | ordinal | 0

Only the leaves are rounded, and no more finely than the scores' accuracy needs.
"""

from collections.abc import Sequence

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.heads import winners
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.integer_forests import build_forest
from lutsmith.ml.quantisation.quantised import LARGEST_INTEGER, Quantised
from lutsmith.ml.steps.encoding import ordinal

_MOST_CMUXES = 2**22
"""One for each bit that each split reads. So many take over two minutes and 3 GB to compile."""
_MOST_HALVINGS = 10
"""Of the scores' error, to keep a label. Beyond them lies the libraries' own float32 rounding."""


class _Ordinals:
    def __init__(self, forest: Forest) -> None:
        self._dtype = np.dtype(forest.dtype)
        present_bits = 8 * self._dtype.itemsize + 1
        self.bits = present_bits + forest.takes_missing
        self.missing = 2**present_bits if forest.takes_missing else None

    def thresholds(self, features: Array, values: Array) -> list[int]:
        """Just above the level of the greatest float that goes left."""
        with np.errstate(over="ignore"):
            nearest = values.astype(self._dtype)
        return [2 * greatest + 1 for greatest in (ordinal(nearest) - (nearest > values)).tolist()]


class _Leaves:
    """The leaves of all trees, end to end, and how they round."""

    def __init__(self, forest: Forest, classifies: bool) -> None:
        self._forest, self._classifies = forest, classifies
        values = [np.where(tree.left[:, None] < 0, tree.values, 0) for tree in forest.trees]
        self._values = np.concatenate(values)
        self._starts = np.cumsum([0, *map(len, values[:-1])])

    def _integers(self, scales: Array) -> tuple[Array, Array]:
        """Equal shares round equally, and opposite ones oppositely, so votes that tie still do."""
        forest, values = self._forest, np.rint(self._values / scales).astype(np.int64)
        if self._classifies and len(forest.trees) == 1 and not forest.bias.any():
            # A leaf then decides the label, so it must not lose even the slightest lead.
            labels = winners(self._values)
            (tied,) = np.nonzero(winners(values) != labels)
            values[tied, np.minimum(labels[tied], values.shape[1] - 1)] += 1
        # A score that is then above zero was at least zero.
        return values, np.rint(forest.bias / scales).astype(np.int64) + forest.second_wins_ties

    def rounded(self, scales: Array) -> tuple[Sequence[Array], Array]:
        """The values of each tree's nodes, and the bias."""
        values, bias = self._integers(scales)
        return np.split(values, self._starts[1:]), bias

    def _largest_sum(self, values: Array, bias: Array) -> Array:
        of_trees = np.maximum.reduceat(np.abs(values), self._starts)
        return np.asarray(of_trees.sum(axis=0) + np.abs(bias))

    def _worst_errors(self, scales: Array) -> Array:
        values, bias = self._integers(scales)
        return self._largest_sum(values * scales - self._values, bias * scales - self._forest.bias)

    def coarsest_scales(self, errors: Array) -> Array:
        """A vote times a power of two: whole votes are then exact, in the fewest bits."""
        vote, largest = self._forest.vote, self._largest_sum(self._values, self._forest.bias)
        largest = np.maximum(largest.max() if self._classifies else largest, errors.max())
        scales = vote * np.exp2(np.ceil(np.log2(largest / vote))) * np.ones(len(errors))
        while True:
            is_coarse = self._worst_errors(scales) > errors
            is_coarse &= largest / scales < LARGEST_INTEGER / 2
            if not is_coarse.any():
                return np.asarray(scales)
            scales[is_coarse | self._classifies] /= 2


def _scales(forest: Forest, leaves: _Leaves, original: Original) -> Array:
    """The coarsest that are accurate enough, or finer ones if those keep more rows' answers."""
    possible = sum((np.ptp(tree.leaves, axis=0) for tree in forest.trees), np.zeros(1))
    errors = original.tolerances(possible, is_bounded=True)

    def agreement(scales: Array) -> float:
        return original.agreement(forest.sums(*leaves.rounded(scales), original.features) * scales)

    best = scales = leaves.coarsest_scales(errors)
    if (most_kept := agreement(best)) == 1:
        return best
    finest = leaves.coarsest_scales(errors / 2**_MOST_HALVINGS)
    while most_kept < 1 and np.any(scales > finest):
        scales = np.maximum(scales / 2, finest)
        if (kept := agreement(scales)) > most_kept:
            best, most_kept = scales, kept
    return best


def _check_size(forest: Forest, level_bits: int) -> None:
    splits = sum(tree.comparisons for tree in forest.trees)
    if splits > (most := _MOST_CMUXES // level_bits):
        raise CompileError(
            f"the trees have {splits:,} splits, and at most {most:,} can be followed exactly",
            "fit fewer or shallower trees, or give bits to compare features more coarsely",
        )


def exact_forest(forest: Forest, original: Original, clips: bool) -> Quantised:
    ordinals = _Ordinals(forest)
    _check_size(forest, ordinals.bits)
    encoding = [steps.step("ordinals", dtype=forest.dtype, missing=ordinals.missing)]
    if not clips and not forest.takes_infinite:
        encoding.insert(0, steps.step("require_finite"))
    leaves = _Leaves(forest, original.classifies)
    scales = _scales(forest, leaves, original)
    model = build_forest(forest, ordinals, *leaves.rounded(scales))
    return Quantised(encoding, ordinals.bits, model, scales)
