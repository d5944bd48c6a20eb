"""The k-nearest-neighbours classifier and regressor of scikit-learn."""

from typing import Any

import numpy as np
from sklearn import neighbors

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.inputs.rows import as_array
from lutsmith.ml.models.heads import Head
from lutsmith.ml.models.neighbours import Neighbours
from lutsmith.ml.steps import Step, step

KINDS = neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor
_MOST_POINTS = 1024
"""Each training row adds about a third of a second to a prediction, on one core."""


def check(model: Any) -> None:
    name, metric = type(model).__name__, model.effective_metric_
    if model.weights not in ("uniform", None):
        raise CompileError(
            f"{name} with weights={model.weights!r} is not supported",
            "fit it with weights='uniform'",
        )
    is_weighted = model.effective_metric_params_.get("w") is not None
    if metric not in ("euclidean", "l2", "sqeuclidean") or is_weighted:
        raise CompileError(
            f"{name} with the metric {metric!r} is not supported",
            "fit it with metric='euclidean'; behind a Normalizer, that ranks as 'cosine' does",
        )
    if model.n_samples_fit_ > _MOST_POINTS:
        raise CompileError(
            f"this {name} has {model.n_samples_fit_:,} training rows,"
            f" and at most {_MOST_POINTS:,} are supported",
            "fit it on a sample, or on the centres that k-means finds in each class",
        )


def reading(model: Any, given: Any) -> list[Step]:
    return [step("round_to", dtype="float64")]


def _targets(model: Any) -> Array:
    """A neighbour's vote. With two classes, that is its part in the second one's lead."""
    if isinstance(model, neighbors.KNeighborsRegressor):
        return np.asarray(model._y, float).reshape(model.n_samples_fit_, -1)
    votes: Array = np.eye(len(model.classes_))[model._y]
    return np.diff(votes) if len(model.classes_) == 2 else votes


def read(model: Any, given: Any, features: Array) -> Neighbours:
    return Neighbours(as_array(model._fit_X).astype(float), _targets(model), model.n_neighbors)


def head(model: Any) -> Head:
    if isinstance(model, neighbors.KNeighborsRegressor):
        return Head("identity", None, model._y.shape[1:])
    return Head("votes", np.asarray(model.classes_))
