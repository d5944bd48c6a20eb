"""A stricter measure of agreement, for classifiers whose labels would hide a coarse rounding.

A calibrated classifier exists for its probabilities. The scores of naive Bayes may spread so far
that a small share of that spread is still a large factor in a probability.
"""

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.quantisation.fidelity import Original

_PROBABILITY_ERROR = 0.02
"""Less than the error of a curve that was fitted to a few hundred rows."""


class OriginalProbabilities(Original):
    def _keeps_answers(self, scores: Array) -> Array:
        ours, theirs = map(self._head.probabilities, (scores, self.scores))
        is_close = np.all(np.abs(ours - theirs) <= _PROBABILITY_ERROR, axis=1)
        return np.asarray(super()._keeps_answers(scores) & is_close)
