"""The trees of XGBoost and LightGBM, from their JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import TOLERANCE, library_of, unsupported_setting
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.steps import Step, step


def categorical_splits(name: str) -> CompileError:
    return CompileError(
        f"this {name} splits on sets of categories, which is not supported",
        "fit it behind a OneHotEncoder or an OrdinalEncoder, in a Pipeline",
    )


def in_column(values: Any, column: int, outputs: int) -> Array:
    """A boosted tree adds to the score of one class."""
    return np.outer(values, np.arange(outputs) == column)


def with_bias(forest: Forest, features: Array, margins: Array, name: str) -> Forest:
    """The starting score is whatever the trees leave unexplained, if that is a constant."""
    offsets = margins.reshape(len(features), -1) - forest.scores(features)
    if np.ptp(offsets, axis=0).max() > TOLERANCE * np.abs(margins).max():
        raise unsupported_setting(name)
    return replace(forest, bias=offsets.mean(axis=0))


def _xgboost_trees(model: Any, outputs: int) -> Iterator[Tree]:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    if booster is not model and hasattr(model, "best_iteration"):
        booster = booster[: model.best_iteration + 1]
    outer = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    inner = outer.get("gbtree", outer)["model"]
    if "trees" not in inner:
        raise CompileError(f"XGBoost's {outer['name']} is not supported", "use booster='gbtree'")
    weights = outer.get("weight_drop") or [1] * len(inner["trees"])
    for tree, column, weight in zip(inner["trees"], inner["tree_info"], weights, strict=True):
        if any(tree["split_type"]):
            raise categorical_splits("XGBoost model")
        if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
            raise CompileError(
                "XGBoost's trees with several outputs are not supported",
                "use multi_strategy='one_output_per_tree'",
            )
        # One array holds the thresholds of a strict comparison, and the values of the leaves.
        numbers = np.array(tree["split_conditions"], np.float32)
        yield Tree(
            feature=np.array(tree["split_indices"]),
            threshold=np.nextafter(numbers, np.float32(-np.inf)).astype(float),
            left=np.array(tree["left_children"]),
            right=np.array(tree["right_children"]),
            missing_goes_left=np.array(tree["default_left"]),
            values=in_column(numbers.astype(float) * weight, column, outputs),
        )


def _lightgbm_nodes(tree: dict[str, Any]) -> list[dict[str, Any]]:
    """Breadth first, so the children of the k-th split are the nodes 2k + 1 and 2k + 2."""
    nodes = [tree["tree_structure"]]
    for node in nodes:
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    return nodes


def _lightgbm_dump(model: Any) -> dict[str, Any]:
    dump: dict[str, Any] = getattr(model, "booster_", model).dump_model()
    return dump


def _goes_left_if_missing(node: dict[str, Any]) -> bool:
    """A feature that was never missing in training is then taken as 0."""
    if node.get("missing_type") == "None":
        return bool(node["threshold"] >= 0)
    return bool(node.get("default_left"))


def _lightgbm_thresholds(model: Any) -> list[list[float]]:
    """Of each tree, by the number of the split. The JSON has 1e300 in place of infinity."""
    text = getattr(model, "booster_", model).model_to_string()
    lines = re.findall(r"^threshold=(.*)$", text, re.MULTILINE)
    return [list(map(float, line.split())) for line in lines]


def _lightgbm_trees(model: Any, dump: dict[str, Any], outputs: int) -> Iterator[Tree]:
    trees = zip(dump["tree_info"], _lightgbm_thresholds(model), strict=True)
    for number, (tree, thresholds) in enumerate(trees):
        nodes = _lightgbm_nodes(tree)
        if any(node.get("decision_type") == "==" for node in nodes):
            raise categorical_splits("LightGBM model")
        is_split = np.array(["left_child" in node for node in nodes])
        left = np.where(is_split, 2 * np.cumsum(is_split) - 1, -1)
        yield Tree(
            feature=np.array([node.get("split_feature", 0) for node in nodes]),
            threshold=np.array([*thresholds, 0.0])[[node.get("split_index", -1) for node in nodes]],
            left=left,
            right=left + 1,
            missing_goes_left=np.array(list(map(_goes_left_if_missing, nodes))),
            values=in_column([n.get("leaf_value", 0) for n in nodes], number % outputs, outputs),
        )


def scaled(forest: Forest, factor: float) -> Forest:
    trees = [replace(tree, values=tree.values * factor) for tree in forest.trees]
    return replace(forest, trees=trees, bias=forest.bias * factor)


def _read_lightgbm(model: Any, given: Any, features: Array) -> Forest:
    dump = _lightgbm_dump(model)
    outputs = dump["num_tree_per_iteration"]
    trees = list(_lightgbm_trees(model, dump, outputs))
    forest = Forest(trees, np.zeros(outputs), dtype="float64")
    forest = with_bias(forest, features, model.predict(given, raw_score=True), "LightGBM model")
    settings = dict(word.partition(":")[::2] for word in dump.get("objective", "").split())
    rounds = len(trees) / outputs if dump["average_output"] else 1
    factor = float(settings.get("sigmoid", 1)) / rounds
    return replace(scaled(forest, factor), decision_factor=1 / factor)


def _read_xgboost(model: Any, given: Any, features: Array) -> Forest:
    if hasattr(model, "get_booster"):
        margins = model.predict(given, output_margin=True)
    else:
        margins = model.inplace_predict(given, predict_type="margin")
    outputs = margins.size // len(features)
    trees = list(_xgboost_trees(model, outputs))
    # No float lies under -inf, so `x < -inf` has no equivalent for that very value.
    takes_infinite = not any(np.any(tree.threshold == -np.inf) for tree in trees)
    forest = Forest(trees, np.zeros(outputs), takes_infinite=takes_infinite)
    return with_bias(forest, features, margins, "XGBoost model")


def read(model: Any, given: Any, features: Array) -> Forest:
    """`given` is what the library takes, and `features` the same as an array."""
    reader = _read_xgboost if library_of(model) == "xgboost" else _read_lightgbm
    return reader(model, given, features)


def reading(model: Any, given: Any) -> list[Step]:
    """How the library rounds a row, and what it takes for a missing value besides NaN."""
    if library_of(model) == "xgboost":
        marker = getattr(model, "missing", None)
        return [step("read_as_xgboost", marker=np.nan if marker is None else float(marker))]
    nodes = (node for tree in _lightgbm_dump(model)["tree_info"] for node in _lightgbm_nodes(tree))
    rules = {node.get("missing_type") for node in nodes}
    if {"NaN", "Zero"} <= rules:
        raise CompileError(
            "only some splits of this LightGBM model take zero as missing, which is not supported",
            "train all its trees with one setting of zero_as_missing",
        )
    # The scikit-learn classes convert objects before the booster sees them.
    is_wrapped = hasattr(model, "booster_")
    return [
        step("read_as_lightgbm", objects_are_doubles=is_wrapped, zero_is_missing="Zero" in rules)
    ]
