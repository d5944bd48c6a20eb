"""CalibratedClassifierCV: the classifiers of its folds become one model, and its curves a head."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression

from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.models import Model
from lutsmith.ml.models.combining import joined_forests, joined_networks, mapped
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.heads import CalibratedHead, Fold
from lutsmith.ml.models.networks import Network
from lutsmith.ml.steps import Step, step

KINDS = (CalibratedClassifierCV,)


def classifiers(model: Any) -> list[Any]:
    inner = (fold.estimator for fold in model.calibrated_classifiers_)
    return [one.estimator if isinstance(one, FrozenEstimator) else one for one in inner]


def _curve(calibrator: Any) -> list[Any]:
    if isinstance(calibrator, IsotonicRegression):
        return [calibrator.X_thresholds_.tolist(), calibrator.y_thresholds_.tolist()]
    if hasattr(calibrator, "beta_"):
        return [float(calibrator.beta_)]
    return [float(calibrator.a_), float(calibrator.b_)]


def _fold(fold: Any, member: Imported) -> Fold:
    reads_decisions = hasattr(fold.estimator, "decision_function")
    if not reads_decisions and member.head.link is None:
        raise CompileError(
            f"the probabilities of the calibrated {type(fold.estimator).__name__} are not supported"
        )
    width = member.model.scores(member.features[:1]).shape[1]
    columns = np.searchsorted(fold.classes, member.head.labels).tolist()
    curves = list(map(_curve, fold.calibrators))
    return Fold(member.head, width, reads_decisions, fold.method, curves, columns)


def _in_decisions(model: Model, fold: Fold) -> Model:
    """Some boosters decide by a multiple of the scores that their probabilities come from."""
    if isinstance(model, Forest) and fold.reads_decisions and model.decision_factor != 1:
        return mapped(model, model.decision_factor * np.eye(fold.width))
    return model


def _outline(model: Model) -> Any:
    """Models with the same outline can be joined."""
    if isinstance(model, Network):
        return tuple(getattr(layer, "name", None) for layer in model.layers)
    return model.dtype if isinstance(model, Forest) else None


def _joined(models: Sequence[Any], columns: Sequence[Any], name: str) -> Model:
    first: Model = models[0]
    if len(models) == 1:
        return first
    if _outline(first) is None or len(set(map(_outline, models))) > 1:
        raise CompileError(
            f"the folds of this CalibratedClassifierCV of {name} cannot be made one model",
            "fit it with ensemble=False",
        )
    return (joined_forests if isinstance(first, Forest) else joined_networks)(models, columns)


def read(
    model: Any, import_member: Callable[[Any], Imported]
) -> tuple[list[Step], Any, Model, CalibratedHead]:
    """The client's steps, the features of the calibration rows, the model and its head."""
    inner = classifiers(model)
    members = list(map(import_member, inner))
    folds = list(map(_fold, model.calibrated_classifiers_, members))
    # Each fold fitted its own copy of a pipeline. Those that came out alike share their features.
    keys = [repr(member.preprocessing) for member in members]
    distinct = dict(zip(keys, members, strict=True))
    parts = [member.features for member in distinct.values()]
    ends = np.cumsum([part.shape[1] for part in parts])
    places = dict(zip(distinct, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
    branches = [list(member.preprocessing) for member in distinct.values()]
    reading = branches[0] if len(branches) == 1 else [step("join", branches=branches)]
    is_sparse = any(map(sparse.issparse, parts))
    features = sparse.hstack(list(map(sparse.csr_array, parts))) if is_sparse else np.hstack(parts)
    models = [
        _in_decisions(member.model, fold) for member, fold in zip(members, folds, strict=True)
    ]
    joined = _joined(models, [places[key] for key in keys], type(inner[0]).__name__)
    return reading, features, joined, CalibratedHead(None, np.asarray(model.classes_), folds=folds)
