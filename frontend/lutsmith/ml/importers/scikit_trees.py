"""The trees, forests and gradient boosting of scikit-learn."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.tree import BaseDecisionTree
from sklearn.utils import get_tags

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.ensembles import category_steps, in_bitset, in_column, scaled, with_bias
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


def _categories(model: Any) -> dict[int, list[Any]]:
    """Of each categorical column of histogram boosting, whose encoder lists NaN last."""
    if model.is_categorical_ is None:
        return {}
    lists = model._preprocessor.named_transformers_["encoder"].categories_
    columns = np.flatnonzero(model.is_categorical_).tolist()
    for column, known in zip(columns, lists, strict=True):
        if None in known.tolist() and known[-1] is not None:
            name = getattr(model, "feature_names_in_", range(model.n_features_in_))[column]
            raise CompileError(
                f"column {name!r} had both None and NaN in training, which the model tells apart"
                " and a client does not",
                "mark its missing values in one way, and fit again",
            )
    return {c: [x for x in k.tolist() if x == x] for c, k in zip(columns, lists, strict=True)}


def _histogram(model: Any) -> Forest:
    outputs = model.n_trees_per_iteration_
    counts = {column: max(len(known), 1) for column, known in _categories(model).items()}
    # Its trees see the categorical columns first.
    columns = np.array([*counts, *(c for c in range(model.n_features_in_) if c not in counts)])

    def tree(member: Any, output: int) -> Tree:
        nodes, bitsets = member.nodes, member.raw_left_cat_bitsets
        features = columns[nodes["feature_idx"]]
        return Tree(
            feature=features,
            threshold=nodes["num_threshold"],
            left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
            right=nodes["right"].astype(int),
            missing_goes_left=nodes["missing_go_to_left"],
            values=in_column(nodes["value"], output, outputs),
            left_codes={
                node: in_bitset(bitsets[nodes["bitset_idx"][node]], range(counts[features[node]]))
                for node in np.flatnonzero(nodes["is_categorical"]).tolist()
            },
        )

    trees = [tree(member, c) for stage in model._predictors for c, member in enumerate(stage)]
    return Forest(trees, model._baseline_prediction.ravel(), dtype="float64", code_counts=counts)


def reading(model: Any, given: Any) -> list[Step]:
    """Trees round a row to float32, except for those of histogram boosting."""
    if isinstance(model, _AVERAGED + _BOOSTED):
        return [step("round_to", dtype="float32")]
    coding = category_steps("label_codes", _categories(model))
    return [*coding, step("round_to", dtype="float64")]


def read(model: Any, given: Any, features: Array) -> Forest:
    """`given` is what the library takes, and `features` the same as an array."""
    if isinstance(model, _AVERAGED):
        return _averaged(model)
    return _boosted(model, given, features) if isinstance(model, _BOOSTED) else _histogram(model)
