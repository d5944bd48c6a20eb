"""Imports the last estimator of a pipeline, and finds how its scores become its answers."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers import boosters, scikit, scikit_trees
from lutsmith.ml.importers.imported import (
    TOLERANCE,
    difference,
    library_of,
    unsupported_setting,
)
from lutsmith.ml.inputs.rows import whole_table
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.heads import LINKS, Head, with_rival
from lutsmith.ml.models.networks import Network

_SPREAD_FLOOR = 1e-6
"""A share of the mean, so that constant answers have something to measure errors against."""


class Final(NamedTuple):
    reading: list[steps.Step]
    features: Array
    model: Forest | Network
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
    if rivals.shape[1] != len(classes):
        raise unsupported_setting(type(final).__name__)
    chosen = rivals[labels[:, None] == classes]
    if np.any(rivals.max(axis=1) - chosen > TOLERANCE * np.abs(rivals).max()):
        raise unsupported_setting(type(final).__name__)
    if not hasattr(final, "predict_proba"):
        return Head(None, classes)
    links = ["logistic", "doubled_logistic", "softmax", "votes"]
    return Head(_link(links, scores, final.predict_proba(given)), classes)


def _has_classes(final: Any) -> bool:
    """CatBoost's classifiers are no `BaseEstimator`, and its regressors have empty `classes_`."""
    classes = getattr(final, "classes_", None)
    return classes is not None and len(classes) > 0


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


def read_final(final: Any, given: Any, answers: Array) -> Final:
    """`given` is what the estimator takes, and `answers` is what it makes of that."""
    name = type(final).__name__
    has_classes = _has_classes(final)
    if has_classes and answers.ndim > 1:
        raise CompileError(f"this {name} gives a row several labels", "fit one for each label")
    is_tree = isinstance(final, scikit_trees.KINDS)
    library = boosters if library_of(final) else scikit_trees if is_tree else scikit
    reading = library.reading(final, given)
    features = steps.apply(reading, whole_table(given)).doubles()
    imported = library.read(final, given, features)
    scores, labels = imported.scores(features), None
    if has_classes:
        head = _classifier_head(final, given, scores, answers)
        labels = np.argmax(answers[:, None] == head.classes, axis=1)
    elif link := _link(
        ["identity", "exp", "sigmoid", "softmax"], scores, answers, _centre(answers)
    ):
        head = Head(link, None, answers.shape[1:])
    else:
        raise unsupported_setting(name)
    can_classify = has_classes or head.link in ("sigmoid", "softmax")
    return Final(reading, features, imported, head, can_classify, labels)
