"""The k nearest neighbours, in floats."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import distance

from lutsmith.base.numeric import Array

_BATCH_ROWS = 1024
"""So that the distances of all calibration rows are never in memory at once."""
_TIE = 1e-6
"""Squared distances within this share of each other may be ordered either way by a library."""


def batches(rows: Array) -> Iterator[Array]:
    return (rows[start : start + _BATCH_ROWS] for start in range(0, len(rows), _BATCH_ROWS))


def _kth(distances: Array, count: int) -> Array:
    return np.partition(distances, count - 1, axis=1)[:, [count - 1]]


def nearest(distances: Array, count: int) -> Array:
    """Marks the `count` least distances of each row. Of equal ones, the first is less."""
    last = _kth(distances, count)
    is_less, is_tied = distances < last, distances == last
    places_left = count - is_less.sum(axis=1, keepdims=True)
    return np.asarray(is_less | is_tied & (is_tied.cumsum(axis=1) <= places_left))


@dataclass(frozen=True)
class Neighbours:
    """The scores are the mean of the targets of the `count` points nearest to a row."""

    points: Array
    targets: Array
    """[points, scores]"""
    count: int

    def distances(self, features: Array) -> Array:
        return np.asarray(distance.cdist(features, self.points, "sqeuclidean"))

    def mean(self, distances: Array) -> Array:
        return np.asarray(nearest(distances, self.count) @ self.targets / self.count)

    def scores(self, features: Array) -> Array:
        return np.vstack([self.mean(self.distances(rows)) for rows in batches(features)])

    def is_decided(self, distances: Array) -> Array:
        """Whether each row has the same scores however a tie for the last place is broken."""
        last = _kth(distances, self.count)
        is_tied = np.isclose(distances, last, rtol=_TIE, atol=0)
        all_fit = np.sum(is_tied | (distances < last), axis=1) == self.count
        kinds = np.unique(self.targets, axis=0, return_inverse=True)[1].ravel()
        are_alike = np.all(~is_tied | (kinds == kinds[is_tied.argmax(axis=1), None]), axis=1)
        return np.asarray(all_fit | are_alike)
