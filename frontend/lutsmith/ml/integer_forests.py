"""Post-training quantisation of trees: features become bins, and leaves small integers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.bits import Bits
from lutsmith.ml.forests import Forest, Tree
from lutsmith.ml.heads import with_rival
from lutsmith.ml.quantised import Quantised, output_scales
from lutsmith.numeric import Array
from lutsmith.tracing.state import current
from lutsmith.tracing.values import Traced


def _importance(scores: Array) -> Array:
    """The rows that are nearest to another class weigh most, for there an error changes a label."""
    best = np.sort(with_rival(scores), axis=1)
    ranks: Array = stats.rankdata(best[:, -1] - best[:, -2]) / len(scores)
    return 1 / (ranks + 0.05)


def _cuts(ordered: Array, weights: Array, bins: int) -> Array:
    """How many of the values lie under each edge: weighted quantiles, but never inside a tie."""
    cuts = np.flatnonzero(np.diff(ordered)) + 1
    if len(cuts) < bins:
        return cuts
    # A value that fills many bins alone would waste them, so it counts as one bin's worth.
    masses, most = np.add.reduceat(weights, np.append(0, cuts)), weights.sum() / bins
    for _ in range(8):
        most = np.minimum(masses, most).sum() / bins
    below = np.cumsum(np.minimum(masses, most))
    places = np.interp(below[-1] * np.arange(1, bins) / bins, below[:-1], range(len(cuts)))
    return np.unique(cuts[np.rint(places).astype(int)])


class _Binning:
    """The edges lie between calibration rows, so that the client holds no threshold."""

    def __init__(self, features: Array, weights: Array, bits: int, missing: int | None) -> None:
        self.missing, self.first = missing, int(missing == 0)
        self._columns, self._cuts = [], []
        for column in features.T:
            order = np.argsort(column)
            order = order[np.isfinite(column[order])]
            self._columns.append(column[order])
            self._cuts.append(_cuts(column[order], weights[order], 2**bits - (missing is not None)))

    def step(self) -> steps.Step:
        pairs = zip(self._columns, self._cuts, strict=True)
        edges = [column[cuts - 1] / 2 + column[cuts] / 2 for column, cuts in pairs]
        return steps.step("bins", edges=edges, first=self.first, missing=self.missing)

    def count(self, feature: int) -> int:
        return len(self._cuts[feature]) + 1

    def bins_left(self, feature: int, threshold: float) -> int:
        """The split that sends the fewest calibration rows the wrong way."""
        column = self._columns[feature]
        ranks = np.concatenate([[0], self._cuts[feature], [len(column)]])
        return int(np.abs(ranks - column.searchsorted(threshold, "right")).argmin())


class _Builder:
    """Makes children before their parents, and each distinct subtree once."""

    def __init__(self, binning: _Binning) -> None:
        self._binning = binning
        self._nodes: dict[tuple[int, int, int, int], int] = {}
        self._leaves: dict[tuple[int, ...], int] = {}
        self._roots: list[int] = []

    def _test(self, feature: int, level: int, below: int, other: int) -> int:
        if below == other:
            return below
        return self._nodes.setdefault((feature, level, below, other), len(self._nodes))

    def _split(self, tree: Tree, node: int, left: int, right: int) -> int:
        binning, feature = self._binning, int(tree.feature[node])
        bins = binning.bins_left(feature, tree.threshold[node])
        absent = left if tree.missing_goes_left[node] else right
        if bins in (0, binning.count(feature)):
            left = right = left if bins else right
        present = self._test(feature, binning.first + bins, left, right)
        if binning.missing is None or absent == (left if binning.missing == 0 else right):
            return present
        if binning.missing == 0:
            return self._test(feature, 1, absent, present)
        return self._test(feature, binning.missing, present, absent)

    def add(self, tree: Tree, values: Array) -> None:
        order, made = [0], {}
        for node in order:
            order += [tree.left[node], tree.right[node]] if tree.left[node] >= 0 else []
        for node in reversed(order):
            if tree.left[node] < 0:
                made[node] = ~self._leaves.setdefault(tuple(values[node]), len(self._leaves))
            else:
                made[node] = self._split(tree, node, made[tree.left[node]], made[tree.right[node]])
        self._roots.append(made[0])

    def finish(self, bias: Array) -> "IntegerForest":
        if not self._nodes:
            raise CompileError(
                "no tree tells the calibration rows apart, so the prediction is a constant",
                "calibrate on the rows that the model was fitted on",
            )

        def renumbered(children: Array) -> Array:
            return np.where(children < 0, children, len(self._nodes) - 1 - children)

        nodes = np.array(list(self._nodes)[::-1])
        nodes[:, 2:] = renumbered(nodes[:, 2:])
        roots = renumbered(np.array(self._roots))
        return IntegerForest(nodes, roots, np.array(list(self._leaves)), bias)


@dataclass(frozen=True)
class IntegerForest:
    """The operands of fhe.forest, and what is added to its result."""

    nodes: Array
    roots: Array
    leaves: Array
    bias: Array

    def evaluate(self, levels: Array) -> Array:
        total = np.tile(self.bias, (len(levels), 1))
        for root in self.roots:
            at = np.full(len(levels), root)
            while (rows := np.flatnonzero(at >= 0)).size:
                feature, threshold, below, other = self.nodes[at[rows]].T
                at[rows] = np.where(levels[rows, feature] < threshold, below, other)
            total += self.leaves[~at]
        return total

    def trace(self, row: Traced) -> Any:
        count = len(self.roots)
        interval = count * int(self.leaves.min()), count * int(self.leaves.max())
        tables = {"nodes": self.nodes, "roots": self.roots, "leaves": self.leaves}
        node = current().graph.add("forest", [row.node()], len(self.bias), interval, **tables)
        return np.add(Traced.of(node, self.bias.shape), self.bias)


def _missing_level(forest: Forest, bits: int) -> int | None:
    """The end that most splits send missing values to, for those then need no second test."""
    if not forest.takes_missing:
        return None
    lefts = np.concatenate([tree.missing_goes_left[tree.left >= 0] for tree in forest.trees])
    return 0 if 2 * np.count_nonzero(lefts) > len(lefts) else 2**bits - 1


def quantise_forest(forest: Forest, features: Array, bits: Bits, classifies: bool) -> Quantised:
    weights = _importance(forest.scores(features)) if classifies else np.ones(len(features))
    missing = _missing_level(forest, bits.inputs)
    binning = _Binning(forest.rounded(features), weights, bits.inputs, missing)
    trees = [(tree, tree.values - tree.centre()) for tree in forest.trees]
    leaves = np.vstack([values[tree.left < 0] for tree, values in trees])
    bias = sum((tree.centre() for tree in forest.trees), forest.bias)
    scales = output_scales(np.abs(leaves).max(axis=0), bias, bits.weights, classifies)
    builder = _Builder(binning)
    for tree, values in trees:
        builder.add(tree, np.rint(values / scales).astype(np.int64))
    model = builder.finish(np.rint(bias / scales).astype(np.int64))
    return Quantised(binning.step(), model, scales)
