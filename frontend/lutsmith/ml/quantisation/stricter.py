"""Stricter measures of agreement, for classifiers whose labels would hide a coarse rounding.

A calibrated classifier exists for its probabilities. The scores of naive Bayes may spread so far
that a small share of that spread is still a large factor in a probability. A support vector
machine keeps its training rows a margin away from the boundary, where new rows are not.
"""

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.models.heads import CalibratedHead, PairsHead
from lutsmith.ml.models.networks import Network
from lutsmith.ml.quantisation.fidelity import Original

_PROBABILITY_ERROR = 0.02
"""Less than the error of a curve that was fitted to a few hundred rows."""
_MARGIN_ERROR = 0.2
"""Of the margin, which is 1, or of a greater score. 0.05 took up to three times as long."""


class _Probabilities(Original):
    def _keeps_answers(self, scores: Array) -> Array:
        ours, theirs = map(self._head.probabilities, (scores, self.scores))
        is_close = np.all(np.abs(ours - theirs) <= _PROBABILITY_ERROR, axis=1)
        return np.asarray(super()._keeps_answers(scores) & is_close)


class _Margins(Original):
    def _keeps_answers(self, scores: Array) -> Array:
        allowed = _MARGIN_ERROR * np.maximum(np.abs(self.scores), 1)
        is_close = np.all(np.abs(scores - self.scores) <= allowed, axis=1)
        return np.asarray(super()._keeps_answers(scores) & is_close)


def stricter(imported: Imported, original: Original) -> Original:
    model, head = imported.model, imported.head
    is_linear = isinstance(model, Network) and not model.layers
    has_probabilities = head.classes is not None and head.link is not None
    if isinstance(head, CalibratedHead) or (is_linear and has_probabilities):
        return _Probabilities(imported, as_label=False)
    if isinstance(head, PairsHead) and not is_linear:
        return _Margins(imported, as_label=False)
    return original
