"""Imports the last estimator of a pipeline, and finds how its scores become its answers."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers import (
    boosters,
    calibrated,
    densities,
    neighbours,
    scikit,
    scikit_trees,
    svms,
)
from lutsmith.ml.importers.imported import (
    TOLERANCE,
    Imported,
    difference,
    library_of,
    unsupported_setting,
)
from lutsmith.ml.inputs.rows import whole_table
from lutsmith.ml.models import Model
from lutsmith.ml.models.heads import LINKS, Head, winners, with_rival
from lutsmith.ml.models.neighbours import Neighbours, batches
from lutsmith.ml.models.networks import Network

_Import = Callable[[Any, Any], Imported]
_SPREAD_FLOOR = 1e-6
"""A share of the mean, so that constant answers have something to measure errors against."""
_MOST_TIES = 0.05
"""The share of the rows whose label may differ because the library's rounding settles a tie."""
_WITH_HEADS = densities, neighbours, svms
"""These importers know how scores become answers. For the others, the answers tell."""


class Final(NamedTuple):
    reading: list[steps.Step]
    features: Any
    model: Model
    head: Head
    can_classify: bool
    labels: Array | None


def _link(names: list[str], scores: Array, answers: Array, centre: Any = 0) -> str | None:
    """Libraries choose a link by settings that vary between versions, so their answers tell."""
    with np.errstate(all="ignore"):
        errors = {
            name: difference(LINKS[name](scores) - centre, answers - centre) for name in names
        }
    best = min(errors, key=errors.__getitem__)
    return best if errors[best] <= TOLERANCE else None


def _classifier_head(final: Any, given: Any, scores: Array, labels: Array) -> Head:
    classes = np.asarray(final.classes_)
    rivals = with_rival(scores)
    if rivals.shape[1] != len(classes) or not np.isin(labels, classes).all():
        raise unsupported_setting(type(final).__name__)
    chosen = rivals[labels[:, None] == classes]
    if np.any(rivals.max(axis=1) - chosen > TOLERANCE * np.abs(rivals).max()):
        raise unsupported_setting(type(final).__name__)
    if not hasattr(final, "predict_proba"):
        return Head(None, classes)
    links = ["logistic", "doubled_logistic", "softmax", "votes"]
    return Head(_link(links, scores, final.predict_proba(given)), classes)


def _has_classes(final: Any) -> bool:
    """CatBoost's regressors and bare models have `classes_` too, but predict scores."""
    if library_of(final) == "catboost":
        return hasattr(final, "predict_proba")
    return hasattr(final, "classes_")


def _importer(final: Any) -> ModuleType:
    if library_of(final):
        return boosters
    known = *_WITH_HEADS, calibrated, scikit_trees
    return next((importer for importer in known if isinstance(final, importer.KINDS)), scikit)


def check_supported(model: Any) -> None:
    """Refuses a model by its last estimator's kind and settings, without running it."""
    if isinstance(model, FrozenEstimator):
        return check_supported(model.estimator)
    if isinstance(model, Pipeline):
        return check_supported(model[-1])
    if hasattr(model, "best_estimator_"):
        return check_supported(model.best_estimator_)
    importer = _importer(model)
    if importer in (*_WITH_HEADS, calibrated):
        check_is_fitted(model)
    if importer is calibrated:
        check_supported(calibrated.classifiers(model)[0])
    elif importer in (*_WITH_HEADS, scikit):
        importer.check(model)
    return None


def answers_of(final: Any, given: Any) -> Array:
    is_native = library_of(final) == "xgboost" and not isinstance(final, BaseEstimator)
    if is_native:
        return np.asarray(final.inplace_predict(given))
    answers = np.asarray(final.predict(given))
    is_column_of_labels = _has_classes(final) and answers.shape[1:] == (1,)
    return answers[:, 0] if is_column_of_labels else answers


def _centre(answers: Array) -> Any:
    """Errors count against the spread around this. Single precision is too coarse for that."""
    return answers.mean(axis=0) * (1 - _SPREAD_FLOOR) if answers.dtype == float else 0


def _inferred_head(final: Any, given: Any, scores: Array, answers: Array) -> Head:
    if _has_classes(final):
        return _classifier_head(final, given, scores, answers)
    if link := _link(["identity", "exp", "sigmoid", "softmax"], scores, answers, _centre(answers)):
        return Head(link, None, answers.shape[1:])
    if answers.ndim == 1 < scores.shape[1] and np.mean(winners(scores) != answers) <= _MOST_TIES:
        return Head(None, np.arange(scores.shape[1], dtype=answers.dtype))  # As multi:softmax.
    raise unsupported_setting(type(final).__name__)


def _check_head(final: Any, given: Any, read: Final, answers: Array) -> None:
    model, head = read.model, read.head
    scores, counts = model.scores(read.features), np.ones(len(answers), bool)
    if isinstance(model, Neighbours):
        counts = np.hstack([model.is_decided(model.distances(b)) for b in batches(read.features)])
    if not counts.any():
        return
    if head.classes is None:
        agrees = difference(scores[counts], answers[counts]) <= TOLERANCE
    else:
        agrees = bool(np.mean((head.predict(scores) != answers)[counts]) <= _MOST_TIES)
    if hasattr(final, "predict_proba"):
        # On average, since an isotonic curve's steps magnify the library's rounding in a few rows.
        errors = np.abs(head.probabilities(scores) - final.predict_proba(given))
        agrees &= errors[counts].mean() <= TOLERANCE
    if not agrees:
        raise unsupported_setting(type(final).__name__)


def _read(
    final: Any, given: Any, answers: Array, import_member: _Import
) -> tuple[list[steps.Step], Any, Model, Head]:
    importer = _importer(final)
    if importer is calibrated:
        return calibrated.read(final, lambda member: import_member(member, given))
    reading = importer.reading(final, given)
    table = steps.apply(reading, whole_table(given))
    features = table.features() if importer in (scikit, densities, svms) else table.doubles()
    model = importer.read(final, given, features)
    if isinstance(model, Network) and model.layers:
        features = table.doubles()
    if importer in _WITH_HEADS:
        return reading, features, model, importer.head(final)
    return reading, features, model, _inferred_head(final, given, model.scores(features), answers)


def read_final(final: Any, given: Any, answers: Array, import_member: _Import) -> Final:
    """`given` is what the estimator takes, and `answers` is what it makes of that.

    `import_member` reads a model within it, which may be a whole pipeline.
    """
    if _has_classes(final) and answers.ndim > 1:
        name = type(final).__name__
        raise CompileError(f"this {name} gives a row several labels", "fit one for each label")
    reading, features, model, head = _read(final, given, answers, import_member)
    labels = None if head.classes is None else np.argmax(answers[:, None] == head.classes, axis=1)
    can_classify = labels is not None or head.link in ("sigmoid", "softmax")
    read = Final(reading, features, model, head, can_classify, labels)
    if _importer(final) in (*_WITH_HEADS, calibrated):
        _check_head(final, given, read, answers)
    return read
