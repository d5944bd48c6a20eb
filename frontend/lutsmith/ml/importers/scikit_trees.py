"""The trees, forests and gradient boosting of scikit-learn."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.tree import BaseDecisionTree
from sklearn.utils import get_tags

from lutsmith.base.numeric import Array
from lutsmith.ml.importers.boosters import categorical_splits, in_column, scaled, with_bias
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.steps import Step, step

_AVERAGED = (
    BaseDecisionTree,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
)
_BOOSTED = ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor
_HISTOGRAM = ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor
KINDS = *_AVERAGED, *_BOOSTED, *_HISTOGRAM


def _tree(tree: Any, values: Array) -> Tree:
    children = tree.children_left, tree.children_right
    return Tree(tree.feature, tree.threshold, *children, tree.missing_go_to_left, values)


def _forest(model: Any, trees: list[Tree]) -> Forest:
    bias, takes_missing = np.zeros(trees[0].values.shape[1]), get_tags(model).input_tags.allow_nan
    return Forest(trees, bias, takes_missing=takes_missing, takes_infinite=False)


def _shares(tree: Any) -> Array:
    """Of each class; of two classes, the second one's lead."""
    shares: Array = tree.value[:, 0] / tree.value[:, 0].sum(axis=1, keepdims=True)
    return np.diff(shares) if shares.shape[1] == 2 else shares


def _averaged(model: Any) -> Forest:
    members = [member.tree_ for member in getattr(model, "estimators_", [model])]
    trees = [_tree(t, _shares(t) if is_classifier(model) else t.value[..., 0]) for t in members]
    return replace(scaled(_forest(model, trees), 1 / len(trees)), vote=1 / len(trees))


def _boosted(model: Any, given: Any, features: Array) -> Forest:
    outputs = model.estimators_.shape[1]
    trees = [
        _tree(member.tree_, in_column(member.tree_.value * model.learning_rate, column, outputs))
        for (_, column), member in np.ndenumerate(model.estimators_)
    ]
    margins = model.decision_function(given) if is_classifier(model) else model.predict(given)
    forest = replace(_forest(model, trees), second_wins_ties=is_classifier(model) and outputs == 1)
    return with_bias(forest, features, margins, type(model).__name__)


def _histogram(model: Any) -> Forest:
    if model.is_categorical_ is not None:
        raise categorical_splits(type(model).__name__)
    outputs = model.n_trees_per_iteration_
    stages = ((c, member.nodes) for stage in model._predictors for c, member in enumerate(stage))
    trees = [
        Tree(
            feature=nodes["feature_idx"],
            threshold=nodes["num_threshold"],
            left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
            right=nodes["right"].astype(int),
            missing_goes_left=nodes["missing_go_to_left"],
            values=in_column(nodes["value"], column, outputs),
        )
        for column, nodes in stages
    ]
    return Forest(trees, model._baseline_prediction.ravel(), dtype="float64")


def reading(model: Any, given: Any) -> list[Step]:
    """Trees round a row to float32, except for those of histogram boosting."""
    is_single = isinstance(model, _AVERAGED + _BOOSTED)
    return [step("round_to", dtype="float32" if is_single else "float64")]


def read(model: Any, given: Any, features: Array) -> Forest:
    """`given` is what the library takes, and `features` the same as an array."""
    if isinstance(model, _AVERAGED):
        return _averaged(model)
    return _boosted(model, given, features) if isinstance(model, _BOOSTED) else _histogram(model)
