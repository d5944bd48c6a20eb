"""How closely a quantised model follows the original on the calibration rows."""

import copy
import warnings
from collections.abc import Callable

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.models.heads import LINKS
from lutsmith.ml.quantisation.quantised import Quantised

_SCORE_ERROR = 1e-4
"""Of trees and linear models, as a share of the scores' spread."""
_OUTPUT_ERROR = 0.01
"""A regressor's output within this share of the outputs' spread is the same answer."""
_MOST_HALVINGS = 10
"""Of the scores' error, to keep a label. Beyond them lies the libraries' own float32 rounding."""
_ROUNDING_NOISE = 1e-12
"""Scores that vary by less than this share of what they could are constant."""
_MIDDLE = 0.05, 0.95
"""Quantiles, so that one wild row cannot hide the others' errors."""
_WARNING_SHARE = 0.1
"""The share of the labels, or of the outputs' spread, past which `bits` earns a warning."""


def _middle_spread(values: Array) -> Array:
    spreads = np.ptp(np.quantile(values, _MIDDLE, axis=0), axis=0)
    return np.asarray(np.where(spreads > 0, spreads, np.ptp(values, axis=0)))


class Original:
    """The model's own answers to the calibration rows."""

    def __init__(self, imported: Imported, as_label: bool) -> None:
        self.features, self._head = imported.features, imported.head
        self.scores = imported.model.scores(self.features)
        self._calibration_scores = self.scores
        self.classifies = as_label or self._head.classes is not None
        """Whether the scores are rivals, which need one scale."""
        labels = imported.labels
        self._labels = self._head.winners(self.scores) if labels is None else labels
        # Nothing tells whether a network's plain outputs are scores of classes.
        self._may_classify = imported.can_classify and len(self._head.shape) == 1

    def on(self, scores: Array) -> "Original":
        """For other rows, on which the model has these scores. The spreads stay the same."""
        other = copy.copy(self)
        other.scores, other._labels = scores, self._head.winners(scores)
        return other

    def _keeps_answers(self, scores: Array) -> Array:
        keeps_labels: Array = self._head.winners(scores) == self._labels
        if self.classifies or self._head.link in ("softmax", "log_softmax"):
            return keeps_labels
        if self._head.link == "sigmoid":
            return np.asarray(np.all((scores > 0) == (self.scores > 0), axis=1))
        link = LINKS[self._head.link or "identity"]
        ours, theirs, usual = map(link, (scores, self.scores, self._calibration_scores))
        spreads = _middle_spread(usual)
        allowed = _OUTPUT_ERROR * np.where(spreads > 0, spreads, np.abs(usual).max())
        is_close: Array = np.all(np.abs(ours - theirs) <= allowed, axis=1)
        if not self._may_classify:
            return is_close
        # Outputs tie exactly where all neurons are off, and no precision could keep their order.
        is_tied = np.sum(self.scores == self.scores.max(axis=1, keepdims=True), axis=1) > 1
        return np.asarray(is_close & (keeps_labels | is_tied))

    def agreement(self, scores: Array) -> float:
        """The share of the rows that keep their answer, if these are their scores."""
        with np.errstate(over="ignore"):
            return float(np.mean(self._keeps_answers(scores)))

    def squared_error(self, scores: Array) -> float:
        """Its mean. Scores that are not rivals each count against their own spread."""
        spreads = 1 if self.classifies else _middle_spread(self._calibration_scores)
        return float(np.mean(((scores - self.scores) / np.where(spreads > 0, spreads, 1)) ** 2))

    def tolerances(self, possible: Array, is_bounded: bool) -> Array:
        """The error that each score may have, given how far it could vary.

        A wild row cannot stretch scores that are bounded, so all of their range counts.
        """
        ranges = np.ptp(self.scores, axis=0)
        seen = ranges if is_bounded else _middle_spread(self.scores)
        spreads = np.where(ranges > _ROUNDING_NOISE * possible, seen, possible)
        constant = np.abs(self.scores).max() or 1
        return _SCORE_ERROR * np.where(spreads > 0, spreads, constant)

    def keeping_answers(self, quantise: Callable[[Array], Quantised], errors: Array) -> Quantised:
        """Halves the errors where that saves the label of a row whose scores nearly tie."""
        best: tuple[float, Quantised] | None = None
        for halvings in range(_MOST_HALVINGS + 1):
            quantised = quantise(errors / 2**halvings)
            agreement = self.agreement(quantised.scores(self.features))
            if agreement == 1:
                return quantised
            if best is None or agreement > best[0]:
                best = agreement, quantised
        assert best is not None
        return best[1]

    def warn_if_coarse(self, scores: Array) -> None:
        """Notices when `bits` has ruined a model, as one wild calibration row can make it."""
        if self.classifies:
            share = 1 - self.agreement(scores)
            harm = f"changes the labels of {share:.0%} of the calibration rows"
        else:
            spreads = _middle_spread(self.scores)
            errors = np.median(np.abs(scores - self.scores), axis=0)
            share = float(np.median(errors / np.where(spreads > 0, spreads, np.inf)))
            harm = f"moves a typical calibration row's output by {share:.0%} of the outputs' spread"
        if share > _WARNING_SHARE:
            advice = "raise bits or leave it out, or calibrate without outliers"
            warnings.warn(f"quantising {harm}; {advice}", stacklevel=4)
