"""Sums of decision trees, in floats.

A split either compares a feature with a threshold, or looks its category up in a set. A categorical
feature holds a *code*: the category's place in the client's list, from zero on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.models.walks import reached_leaves, sum_of_leaves


@dataclass(frozen=True)
class Tree:
    """Arrays over the nodes, from the root. Values up to the threshold go left.

    Several splits may share a child.
    """

    feature: Array
    threshold: Array
    left: Array
    """Negative in a leaf."""
    right: Array
    missing_goes_left: Array
    values: Array
    """[nodes, outputs]; only the leaves' count."""
    left_codes: Mapping[int, Array] = field(default_factory=dict)
    """For each split on categories, whether each code goes left. Its threshold is ignored."""

    @property
    def leaves(self) -> Array:
        leaves: Array = self.values[self.left < 0]
        return leaves

    @property
    def comparisons(self) -> int:
        """A split on categories takes one wherever two neighbouring codes part."""
        partings = sum(np.count_nonzero(np.diff(codes)) for codes in self.left_codes.values())
        return int(np.count_nonzero(self.left >= 0) - len(self.left_codes) + partings)

    def centre(self) -> Array:
        centre: Array = (self.leaves.min(axis=0) + self.leaves.max(axis=0)) / 2
        return centre


class _Splits:
    """The nodes of all trees, end to end."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        def joined(name: str) -> Array:
            return np.concatenate([getattr(tree, name) for tree in trees])

        sizes = [len(tree.left) for tree in trees]
        self._roots = np.cumsum([0, *sizes[:-1]])
        is_leaf = joined("left") < 0
        children = np.stack([joined("left"), joined("right")]) + np.repeat(self._roots, sizes)
        self._children = np.where(is_leaf, np.arange(len(is_leaf)), children).T.copy()
        self._feature = np.where(is_leaf, 0, joined("feature")).astype(np.intp)
        self._threshold = joined("threshold")
        self._missing_goes_right = joined("missing_goes_left") == 0
        sets = {
            root + node: codes
            for root, tree in zip(self._roots, trees, strict=True)
            for node, codes in tree.left_codes.items()
        }
        self._code_goes_right = ~np.concatenate([np.zeros(0, bool), *sets.values()])
        self._first_code = np.full(len(is_leaf), -1)
        self._first_code[list(sets)] = np.cumsum([0, *map(len, sets.values())])[:-1]
        self._last: tuple[Array, Array] | None = None

    def reached(self, features: Array) -> Array:
        """Compiling scores the calibration rows many times, so the last answer is kept."""
        if self._last is None or not np.array_equal(self._last[0], features, equal_nan=True):
            features = np.array(features, order="C")
            self._last = features, self._walk(features)
        return self._last[1]

    def _walk(self, features: Array) -> Array:
        flat, has_missing = features.ravel(), np.isnan(features).any()

        def goes_right(nodes: Array, starts: Array) -> Array:
            cells = flat.take(starts + self._feature.take(nodes))
            is_right: Array = cells > self._threshold.take(nodes)
            if self._code_goes_right.size:
                first = self._first_code.take(nodes)
                coded = np.flatnonzero((first >= 0) & ~np.isnan(cells))
                is_right[coded] = self._code_goes_right[first[coded] + cells[coded].astype(int)]
            if has_missing:
                is_right |= np.isnan(cells) & self._missing_goes_right.take(nodes)
            return is_right

        return reached_leaves(self._children, self._roots, features, goes_right)


@dataclass(frozen=True)
class Forest:
    trees: Sequence[Tree]
    bias: Array
    dtype: Literal["float32", "float64"] = "float32"
    """Holds every feature, once the library has rounded it."""
    takes_missing: bool = True
    takes_infinite: bool = True
    vote: float = 1
    """What one tree counts for, where the trees are averaged."""
    second_wins_ties: bool = False
    """Whether a lone score of zero means the second class."""
    decision_factor: float = 1
    """The library's `decision_function`, over the scores that its probabilities come from."""
    code_counts: Mapping[int, int] = field(default_factory=dict)
    """How many codes each categorical feature has, whether or not a tree splits on it."""

    @cached_property
    def _splits(self) -> _Splits:
        return _Splits(self.trees)

    def scores(self, features: Array) -> Array:
        return self.sums([tree.values for tree in self.trees], self.bias, features)

    def sums(self, values: Sequence[Array], bias: Array, features: Array) -> Array:
        """The scores that the trees would give if their nodes had these values."""
        return sum_of_leaves(np.concatenate(values), self._splits.reached(features), bias)
