"""Sums of decision trees, in floats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.numeric import Array


@dataclass(frozen=True)
class Tree:
    """Arrays over the nodes, from the root. Values up to the threshold go left."""

    feature: Array
    threshold: Array
    left: Array
    """Negative in a leaf."""
    right: Array
    missing_goes_left: Array
    values: Array
    """[nodes, outputs]; only the leaves' count."""

    def scores(self, features: Array) -> Array:
        at = np.zeros(len(features), int)
        while (rows := np.flatnonzero(self.left[at] >= 0)).size:
            nodes = at[rows]
            cells = features[rows, self.feature[nodes]]
            is_left = cells <= self.threshold[nodes]
            is_left |= np.isnan(cells) & self.missing_goes_left[nodes].astype(bool)
            at[rows] = np.where(is_left, self.left[nodes], self.right[nodes])
        return self.values[at]

    def centre(self) -> Array:
        leaves = self.values[self.left < 0]
        centre: Array = (leaves.min(axis=0) + leaves.max(axis=0)) / 2
        return centre


@dataclass(frozen=True)
class Forest:
    trees: Sequence[Tree]
    bias: Array
    takes_missing: bool = True
    precision: type[np.floating[Any]] = np.float32
    """What the library rounds a feature to before comparing it."""

    def rounded(self, features: Array) -> Array:
        return features.astype(self.precision).astype(float)

    def scores(self, features: Array) -> Array:
        features = self.rounded(features)
        return sum((tree.scores(features) for tree in self.trees), self.bias)
