"""Turns a model's raw scores into its answers. The client does this, after decrypting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from lutsmith.base.numeric import Array
from lutsmith.errors import Error
from lutsmith.ml.models import pairs

_LEAST_PROBABILITY = 1e-12
"""What scikit-learn's temperature scaling adds before it takes a logarithm."""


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

    @property
    def labels(self) -> Array:
        assert self.classes is not None
        return self.classes

    def winners(self, scores: Array) -> Array:
        """The index of each row's class."""
        return winners(scores)

    def decisions(self, scores: Array) -> Array:
        """What `decision_function` gives, with one column for two classes."""
        return scores

    def predict(self, scores: Array) -> Array:
        if self.classes is not None:
            return self.classes[self.winners(scores)]
        return LINKS[self.link or "identity"](scores).reshape(len(scores), *self.shape)

    def probabilities(self, scores: Array) -> Array:
        if self.classes is None or self.link is None:
            raise Error("this model's probabilities are absent, or of a kind that is not supported")
        return LINKS[self.link](scores)

    def as_data(self) -> dict[str, Any]:
        labels = None if self.classes is None else [self.classes.tolist(), self.classes.dtype.str]
        kind = {} if type(self) is Head else {"kind": type(self).__name__}
        return {**vars(self), "classes": labels, **kind}

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Head":
        classes = None if data["classes"] is None else np.array(*data["classes"])
        fields = {**data, "classes": classes, "shape": tuple(data["shape"])}
        if "folds" in data:
            fields["folds"] = list(map(Fold.from_data, data["folds"]))
        return _KINDS[fields.pop("kind", "Head")](**fields)


@dataclass(frozen=True)
class TwoPartHead(Head):
    """The first half of the scores gives the label, and the second half all else."""

    @property
    def width(self) -> int:
        return 1 if len(self.labels) == 2 else len(self.labels)

    def winners(self, scores: Array) -> Array:
        return winners(scores[:, : self.width])

    def decisions(self, scores: Array) -> Array:
        return scores[:, self.width :]

    def probabilities(self, scores: Array) -> Array:
        return super().probabilities(self.decisions(scores))


@dataclass(frozen=True)
class PairsHead(Head):
    """A score for each pair of classes. That of a lone pair is positive for the second class."""

    breaks_ties: bool = False
    shows_pairs: bool = False
    """Whether the decisions are the scores themselves."""
    sigmoids: Sequence[Sequence[float]] = ()
    """The slope and the offset of each pair, if there are probabilities."""

    def winners(self, scores: Array) -> Array:
        if len(self.labels) == 2:
            return winners(scores)
        return winners(pairs.standings(scores, len(self.labels), self.breaks_ties))

    def decisions(self, scores: Array) -> Array:
        if self.shows_pairs or len(self.labels) == 2:
            return scores
        return pairs.against_the_rest(scores, len(self.labels))

    def probabilities(self, scores: Array) -> Array:
        if not self.sigmoids:
            raise Error("this model has no probabilities; fit it with probability=True")
        slopes, offsets = np.array(self.sigmoids).T
        leads = -scores if len(self.labels) == 2 else scores
        return pairs.coupled(special.expit(-(slopes * leads + offsets)), len(self.labels))


@dataclass(frozen=True)
class Fold:
    """One classifier of a `CalibratedClassifierCV`, with the curves that were fitted to it."""

    head: Head
    width: int
    """How many scores it has."""
    reads_decisions: bool
    """Otherwise the curves take its probabilities."""
    method: Literal["sigmoid", "isotonic", "temperature"]
    curves: Sequence[Sequence[Any]]
    """For each class a slope and an offset, or the x and y of knots; or one inverse temperature."""
    columns: Sequence[int]
    """Where its classes are among all classes. A fold may have lacked a rare one."""

    def _curve(self, curve: Sequence[Any], responses: Array) -> Any:
        if self.method == "isotonic":
            return np.interp(responses, *curve)
        return special.expit(-(curve[0] * responses + curve[1]))

    def probabilities(self, scores: Array, classes: int) -> Array:
        responses = (self.head.decisions if self.reads_decisions else self.head.probabilities)(
            scores
        )
        if self.method == "temperature":
            logits = responses if self.reads_decisions else np.log(responses + _LEAST_PROBABILITY)
            return LINKS["softmax"](self.curves[0][0] * with_rival(logits))
        if classes == 2:
            return _both_classes(self._curve(self.curves[0], responses[:, -1:]))
        chances = np.zeros((len(scores), classes))
        responses = responses[:, -len(self.curves) :]
        for column, curve, own in zip(self.columns, self.curves, responses.T, strict=False):
            chances[:, column] = self._curve(curve, own)
        return _shares(chances)

    @staticmethod
    def from_data(data: dict[str, Any]) -> "Fold":
        return Fold(**{**data, "head": Head.from_data(data["head"])})


@dataclass(frozen=True)
class CalibratedHead(Head):
    """The scores are those of each fold, side by side. Their probabilities are averaged."""

    folds: Sequence[Fold] = ()

    def probabilities(self, scores: Array) -> Array:
        parts = np.split(scores, np.cumsum([fold.width for fold in self.folds])[:-1], axis=1)
        chances = [
            fold.probabilities(part, len(self.labels))
            for fold, part in zip(self.folds, parts, strict=True)
        ]
        return np.asarray(np.mean(chances, axis=0))

    def winners(self, scores: Array) -> Array:
        return winners(self.probabilities(scores))

    def decisions(self, scores: Array) -> Array:
        """The original has none. Scorers prefer them, so they must rank as its probabilities do."""
        chances = self.probabilities(scores)
        return np.diff(chances) if len(self.labels) == 2 else chances

    def as_data(self) -> dict[str, Any]:
        folds = [{**vars(fold), "head": fold.head.as_data()} for fold in self.folds]
        return {**super().as_data(), "folds": folds}


_KINDS = {kind.__name__: kind for kind in (Head, TwoPartHead, PairsHead, CalibratedHead)}
