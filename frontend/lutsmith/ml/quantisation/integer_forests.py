"""Trees on integers: features are levels, thresholds lie between them, and leaves are rounded.

Levels are even and thresholds odd, so that every test reads every bit of its feature. Otherwise the
bits that the client is asked for, and its keys' parameters, could tell where a threshold lies.

A split on a set of categories becomes a binary search among the places where neighbouring codes
part. If codes 0, 1 and 4 go left, that is `left if x < 1.5 else right if x < 3.5 else left`.
Both children are shared, so the split adds one node for each such place.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from lutsmith.base.numeric import Array, compact
from lutsmith.errors import CompileError
from lutsmith.ir.trace import current
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.models.walks import reached_leaves, sum_of_leaves
from lutsmith.values.traced import Traced


class Levels(Protocol):
    """How the features are numbered."""

    @property
    def missing(self) -> int | None:
        """A threshold that only the level of a missing value reaches, if there is one."""

    def thresholds(self, features: Array, values: Array) -> Sequence[float]:
        """The levels under each stand for at most its value. It is infinite if all or none do."""


@dataclass(frozen=True)
class IntegerForest:
    """The operands of fhe.forest, and what is added to its result."""

    nodes: Array
    roots: Array
    leaves: Array
    bias: Array

    def _ranked(self, levels: Array) -> tuple[Array, Array]:
        """Small integers that compare as the levels and thresholds do, which may take 66 bits."""
        features, thresholds = self.nodes[:, 0].astype(np.intp), self.nodes[:, 1]
        ranks, bounds = np.zeros(levels.shape, np.int32), np.empty(len(features), np.int32)
        order = np.argsort(features)
        for nodes in np.split(order, np.flatnonzero(np.diff(features[order])) + 1):
            feature = features[nodes[0]]
            distinct, bounds[nodes] = np.unique(thresholds[nodes], return_inverse=True)
            ranks[:, feature] = distinct.searchsorted(levels[:, feature], "right")
        return ranks, bounds

    def evaluate(self, levels: Array) -> Array:
        # The leaves come first, as nodes that lead to themselves.
        count = len(self.leaves)

        def numbered(children: Array) -> Array:
            return np.where(children < 0, ~children, children + count)

        links = self.nodes[:, [0, 2, 3]].astype(np.intp)
        children = np.vstack([np.arange(count).repeat(2).reshape(-1, 2), numbered(links[:, 1:])])
        ranks, bounds = self._ranked(levels)
        features, bounds = np.pad(links[:, 0], (count, 0)), np.pad(bounds, (count, 0))

        def goes_right(nodes: Array, starts: Array) -> Array:
            return ranks.take(starts + features.take(nodes)) > bounds.take(nodes)

        reached = reached_leaves(children, numbered(self.roots), ranks, goes_right)
        return sum_of_leaves(self.leaves, reached, self.bias)

    def trace(self, row: Traced) -> Any:
        count = len(self.roots)
        interval = count * int(self.leaves.min()), count * int(self.leaves.max())
        tables = {"nodes": self.nodes, "roots": self.roots, "leaves": self.leaves}
        node = current().graph.add("forest", [row.node()], len(self.bias), interval, **tables)
        return np.add(Traced.of(node, self.bias.shape), self.bias)


def _splits_from_below(tree: Tree) -> list[int]:
    """Those that the root leads to, each once and after its children."""
    left, right = tree.left.tolist(), tree.right.tolist()
    done: dict[int, None] = {}
    path = [0] if left[0] >= 0 else []
    while path:
        for child in left[path[-1]], right[path[-1]]:
            if left[child] >= 0 and child not in done:
                path.append(child)
                break
        else:
            done[path.pop()] = None
    return list(done)


class _Builder:
    """Makes children before their parents, and each distinct subtree once."""

    def __init__(self, levels: Levels, code_counts: Mapping[int, int]) -> None:
        self._levels = levels
        self._above_code = {
            feature: levels.thresholds(np.full(count - 1, feature), np.arange(count - 1) + 0.5)
            for feature, count in code_counts.items()
        }
        self._nodes: dict[tuple[int, int, int, int], int] = {}
        self._leaves: dict[tuple[int, ...], int] = {}
        self._roots: list[int] = []

    def _test(self, feature: int, threshold: float, below: int, other: int) -> int:
        if below == other or math.isinf(threshold):
            return below if threshold > 0 else other
        return self._nodes.setdefault((feature, int(threshold), below, other), len(self._nodes))

    def _search(self, feature: int, thresholds: Sequence[float], first: int, second: int) -> int:
        """Leads to `first` under the thresholds, and to the two in turn as each one is passed."""
        if not thresholds:
            return first
        middle = len(thresholds) // 2
        below = self._search(feature, thresholds[:middle], first, second)
        above = (first, second) if middle % 2 else (second, first)
        other = self._search(feature, thresholds[middle + 1 :], *above)
        return self._test(feature, thresholds[middle], below, other)

    def _set_split(self, feature: int, goes_left: Array, left: int, right: int) -> int:
        partings = np.flatnonzero(goes_left[1:] != goes_left[:-1]).tolist()
        thresholds = [self._above_code[feature][code] for code in partings]
        return self._search(
            feature, thresholds, *((left, right) if goes_left[0] else (right, left))
        )

    def add(self, tree: Tree, values: Array) -> None:
        leaves, order = np.flatnonzero(tree.left < 0), _splits_from_below(tree)
        made = {
            node: ~self._leaves.setdefault(tuple(value), len(self._leaves))
            for node, value in zip(leaves.tolist(), values[leaves].tolist(), strict=True)
        }
        compared = [node for node in order if node not in tree.left_codes]
        thresholds = iter(self._levels.thresholds(tree.feature[compared], tree.threshold[compared]))
        for node in order:
            feature = int(tree.feature[node])
            left, right = made[tree.left[node]], made[tree.right[node]]
            if node in tree.left_codes:
                made[node] = self._set_split(feature, tree.left_codes[node], left, right)
            else:
                made[node] = self._test(feature, next(thresholds), left, right)
            if self._levels.missing is not None:
                # Even where they go right anyway: the side that they take hints at the threshold.
                absent = left if tree.missing_goes_left[node] else right
                made[node] = self._test(feature, self._levels.missing, made[node], absent)
        self._roots.append(made[0])

    def finish(self, bias: Array) -> IntegerForest:
        if not self._nodes:
            raise CompileError(
                "no tree tells the calibration rows apart, so the prediction is a constant",
                "calibrate on the rows that the model was fitted on",
            )

        def renumbered(children: Array) -> Array:
            return np.where(children < 0, children, len(self._nodes) - 1 - children)

        nodes = compact(np.array(list(self._nodes)[::-1], object))
        nodes[:, 2:] = renumbered(nodes[:, 2:])
        roots = renumbered(np.array(self._roots))
        return IntegerForest(nodes, roots, np.array(list(self._leaves)), bias)


def build_forest(
    forest: Forest, levels: Levels, values: Sequence[Array], bias: Array
) -> IntegerForest:
    """`values` has the integers of each tree's nodes, in place of its floats."""
    builder = _Builder(levels, forest.code_counts)
    for tree, integers in zip(forest.trees, values, strict=True):
        # The planner makes room for the range of all leaves, so each tree's should start at zero.
        least = integers[tree.left < 0].min(axis=0)
        builder.add(tree, integers - least)
        bias = bias + least
    return builder.finish(bias)
