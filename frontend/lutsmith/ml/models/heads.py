"""Turns a model's raw scores into its answers. The client does this, after decrypting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lutsmith.base.numeric import Array
from lutsmith.errors import Error


def _shares(weights: Array) -> Array:
    weights = np.maximum(weights, np.finfo(float).tiny)
    shares: Array = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _both_classes(second: Array) -> Array:
    return np.hstack([1 - second, second])


def _logistic(scores: Array) -> Array:
    chances = special.expit(scores)
    return _both_classes(chances) if scores.shape[1] == 1 else _shares(chances)


def _votes(scores: Array) -> Array:
    """Two classes have one score: the second one's lead."""
    if scores.shape[1] == 1:
        return _both_classes(np.clip((1 + scores) / 2, 0, 1))
    return _shares(scores)


LINKS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda scores: scores,
    "exp": np.exp,
    "sigmoid": special.expit,
    "softmax": lambda scores: special.softmax(scores, axis=1),
    "log_softmax": lambda scores: special.log_softmax(scores, axis=1),
    "logistic": _logistic,
    "doubled_logistic": lambda scores: _logistic(2 * scores),
    "votes": _votes,
}


def with_rival(scores: Array) -> Array:
    """A score for each class. One score decides between two classes by its sign."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def winners(scores: Array) -> Array:
    indices: Array = with_rival(scores).argmax(axis=1)
    return indices


@dataclass(frozen=True)
class Head:
    link: str | None
    """Gives a classifier's probabilities, if it has any, and any other model's output."""
    classes: Array | None = None
    shape: tuple[int, ...] = ()
    """Of one row's output, if there are no classes."""

    def predict(self, scores: Array) -> Array:
        if self.classes is not None:
            return self.classes[winners(scores)]
        return LINKS[self.link or "identity"](scores).reshape(len(scores), *self.shape)

    def probabilities(self, scores: Array) -> Array:
        if self.classes is None or self.link is None:
            raise Error("this model's probabilities are absent, or of a kind that is not supported")
        return LINKS[self.link](scores)

    def as_data(self) -> dict[str, Any]:
        labels = None if self.classes is None else [self.classes.tolist(), self.classes.dtype.str]
        return {**vars(self), "classes": labels}

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Head":
        classes = None if data["classes"] is None else np.array(*data["classes"])
        return Head(data["link"], classes, tuple(data["shape"]))
