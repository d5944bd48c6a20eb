"""Classifiers that have a score for each pair of classes, as libsvm's do.

The pairs are in the order (0, 1), (0, 2), ..., (1, 2), ..., and a positive score is a vote for the
first of the two.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.models.networks import Network

_LEAST_CHANCE, _STOPPING_ERROR, _MOST_ROUNDS = 1e-7, 0.005, 100
"""Those of libsvm. It stops well short of the solution, so its answers depend on them."""


def _signs(classes: int) -> Array:
    """[pairs, classes]: 1 for a pair's first class, and -1 for its second."""
    first, second = np.eye(classes, dtype=np.int64)[np.array(np.triu_indices(classes, 1))]
    return np.asarray(first - second)


def _votes(scores: Any, classes: int) -> Any:
    """Class number `c` is the second of `c` pairs, whose votes it has unless the first wins."""
    return (scores > 0) @ _signs(classes) + np.arange(classes)


def standings(scores: Any, classes: int, breaks_ties: bool) -> Any:
    """The first greatest of these is the winner. The scores may be encrypted."""
    votes = _votes(scores, classes)
    if not breaks_ties:
        return votes
    margins = scores @ _signs(classes)
    is_leading = votes == votes.max(axis=-1, keepdims=True)
    # The margins sum to zero, but those of the leaders may all be negative.
    return np.where(is_leading, margins, margins.min(axis=-1, keepdims=True) - 1)


def against_the_rest(scores: Array, classes: int) -> Array:
    """The votes, plus the margins squeezed into less than a third of a vote."""
    margins = scores @ _signs(classes)
    return np.asarray(_votes(scores, classes) + margins / (3 * (np.abs(margins) + 1)))


def coupled(chances: Array, classes: int) -> Array:
    """Each class's probability, from the chance that each pair's first class beats its second.

    This is the second method of Wu, Lin and Weng (2004), which minimises p·Qp for one class at a
    time.
    """
    first, second = np.triu_indices(classes, 1)
    beats = np.zeros((len(chances), classes, classes))
    beats[:, first, second] = np.clip(chances, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    beats[:, second, first] = 1 - beats[:, first, second]
    form = np.eye(classes) * (beats**2).sum(axis=1, keepdims=True) - beats * beats.swapaxes(1, 2)
    shares = np.full((len(chances), classes), 1 / classes)

    def excess() -> Array:
        slopes = np.einsum("rij,rj->ri", form, shares)
        return np.asarray(slopes - (slopes * shares).sum(axis=1, keepdims=True))

    for _ in range(max(_MOST_ROUNDS, classes)):
        is_unsettled = np.abs(excess()).max(axis=1) >= _STOPPING_ERROR / classes
        if not is_unsettled.any():
            break
        for one in range(classes):
            shares[:, one] -= is_unsettled * excess()[:, one] / form[:, one, one]
            shares /= shares.sum(axis=1, keepdims=True)
    return shares


@dataclass(frozen=True)
class Election:
    """Counts the votes of the pairs on the server, for when the client gets only the label."""

    pairs: Network
    classes: int
    breaks_ties: bool

    def scores(self, features: Array) -> Array:
        return np.asarray(standings(self.pairs.scores(features), self.classes, self.breaks_ties))
