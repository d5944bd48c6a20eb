"""With `output="label"`, the server does what the client's head would have done.

It takes the argmax of the scores, so each head's rule is moved into the model, until the greatest
score is that of the original's label.
"""

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.models import Model
from lutsmith.ml.models.combining import mapped
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.heads import CalibratedHead, Head, PairsHead, TwoPartHead
from lutsmith.ml.models.networks import Network
from lutsmith.ml.models.pairs import Election

_FARTHEST_SCORE, _HALVINGS = 2.0**64, 128
"""A threshold is sought among all scores that a circuit can hold, and found to 2^-63."""


def _threshold(head: Head) -> tuple[float, float] | None:
    """The sign and the offset that make a lone score positive just where the second class wins."""

    def label(score: float) -> int:
        with np.errstate(over="ignore"):
            return int(head.winners(np.array([[score]]))[0])

    first, second = -_FARTHEST_SCORE, _FARTHEST_SCORE
    if label(first) == label(second):
        return None
    sign = 1 if label(second) else -1
    first, second = sign * first, sign * second
    for _ in range(_HALVINGS):
        middle = (first + second) / 2
        first, second = (first, middle) if label(middle) else (middle, second)
    return sign, -sign * first


def _calibrated_order(head: CalibratedHead) -> tuple[Array, Array] | None:
    """A factor and an offset for each score that rank the classes as their probabilities do."""
    fold, *others = head.folds
    if others:
        return None
    if fold.width == 1:
        found = _threshold(head)
        return found and (np.array(found[:1]), np.array(found[1:]))
    if type(fold.head) is not Head or len(fold.columns) < fold.width:
        return None
    if fold.method == "temperature":
        return np.full(fold.width, np.sign(fold.curves[0][0])), np.zeros(fold.width)
    if fold.method == "sigmoid" and (fold.reads_decisions or fold.head.link == "votes"):
        slopes, offsets = -np.array(fold.curves).T
        return slopes, offsets
    return None


def _calibrated(model: Model, head: CalibratedHead) -> Model:
    order = _calibrated_order(head)
    if order is None or not isinstance(model, Forest | Network):
        raise CompileError(
            "with output='label', the server cannot find the label of this CalibratedClassifierCV,"
            " which depends on its calibrated probabilities",
            "leave output at 'scores'; or calibrate a linear model or trees with ensemble=False,"
            " and for three or more classes with method='sigmoid'",
        )
    return mapped(model, np.diag(order[0]), order[1])


def for_labels(model: Model, head: Head) -> tuple[Model, Head]:
    plain = Head(None, head.classes)
    match head, model:
        case CalibratedHead(), _:
            return _calibrated(model, head), plain
        case PairsHead(), Network() if len(head.labels) > 2:
            return Election(model, len(head.labels), head.breaks_ties), plain
        case TwoPartHead(), Network():
            return mapped(model, np.eye(2 * head.width, head.width)), plain
    return model, head
