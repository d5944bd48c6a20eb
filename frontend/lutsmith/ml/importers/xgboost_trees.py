"""The trees of XGBoost, from its JSON."""

import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers.ensembles import category_steps, frame_categories, in_column, with_bias
from lutsmith.ml.inputs.rows import whole_table
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.steps import Step, step

_MOST_CODES = 2**24
"""XGBoost takes a larger number for no category, since float32 cannot count that far."""


def _booster(model: Any) -> Any:
    return model.get_booster() if hasattr(model, "get_booster") else model


def _document(model: Any) -> dict[str, Any]:
    """The trees, with `weights` for those that the model predicts with."""
    outer = json.loads(_booster(model).save_raw("json"))["learner"]["gradient_booster"]
    inner = outer.get("gbtree", outer)["model"]
    if "trees" not in inner:
        raise CompileError(f"XGBoost's {outer['name']} is not supported", "use booster='gbtree'")
    weights = outer.get("weight_drop") or [1] * len(inner["trees"])
    if hasattr(model, "get_booster") and hasattr(model, "best_iteration"):
        weights = weights[: inner["iteration_indptr"][model.best_iteration + 1]]
    return {**inner, "weights": weights}


def _categorical_columns(model: Any) -> list[int]:
    return [
        column for column, kind in enumerate(_booster(model).feature_types or ()) if kind == "c"
    ]


def _stored_labels(stored: dict[str, Any], in_frame: list[Any], name: Any) -> list[Any]:
    """XGBoost 3.2 measures text in characters but cuts it in bytes, which garbles all but ASCII."""
    if "offsets" not in stored:
        return list(stored["values"])
    text, offsets = bytes(byte % 256 for byte in stored["values"]), stored["offsets"]
    lengths = [len(str(label)) for label in in_frame]
    is_same_text = "".join(map(str, in_frame)).encode().startswith(text)
    if is_same_text and lengths == np.diff(offsets).tolist():
        return in_frame
    try:
        return [text[start:end].decode() for start, end in pairwise(offsets)]
    except UnicodeDecodeError:
        raise CompileError(
            f"XGBoost has not kept the names of the categories of column {name!r}",
            "calibrate on a DataFrame with the categories of the training rows, in their order",
        ) from None


def _labels(model: Any, document: dict[str, Any], given: Any) -> dict[int, list[Any]]:
    """Of each `category` column. Models before XGBoost 3.1 keep none, and trust the frame's."""
    labels, names = frame_categories(given), _booster(model).feature_names
    for column, stored in enumerate(document.get("cats", {}).get("enc", ())):
        if stored["values"]:
            name = names[column] if names else column
            labels[column] = _stored_labels(stored, labels.get(column, []), name)
    return labels


def _right_codes(tree: dict[str, Any]) -> Iterator[tuple[int, list[int]]]:
    """Each split on categories, with those that go right."""
    spans = tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"]
    for node, start, size in zip(*spans, strict=True):
        if tree["left_children"][node] >= 0:
            yield node, tree["categories"][start : start + size]


def _rounding(model: Any, labels: dict[int, list[Any]]) -> list[Step]:
    marker = getattr(model, "missing", None)
    return [
        *category_steps("frame_codes", labels, unknown="error"),
        step("read_as_xgboost", marker=np.nan if marker is None else float(marker)),
    ]


def _known_codes(model: Any, document: dict[str, Any], given: Any) -> dict[int, list[int]]:
    """A model that was fitted on an array lists no categories, so the calibration rows tell."""
    if not (columns := _categorical_columns(model)):
        return {}
    labels = _labels(model, document, given)
    counts = {column: len(labels.get(column, ())) for column in columns}
    cells = steps.apply(_rounding(model, labels), whole_table(given)).doubles()
    for column in columns:
        codes = cells[cells[:, column] < _MOST_CODES, column]
        counts[column] = counts[column] or int(codes.max(initial=0)) + 1
    for tree in document["trees"]:
        for node, right in _right_codes(tree):
            if (last := max(right, default=0)) >= counts[column := tree["split_indices"][node]]:
                # The client learns the count, which should not single out a split's category.
                counts[column] = 2 ** last.bit_length()
    return {column: list(range(count)) for column, count in counts.items()}


def _leaf_vectors(tree: dict[str, Any], outputs: int) -> Array:
    """From XGBoost 3.2 on they have a table of their own, and a leaf's right child is its row."""
    if "leaf_weights" not in tree:
        return np.array(tree["base_weights"], np.float32).reshape(-1, outputs)
    rows = np.where(np.array(tree["left_children"]) < 0, tree["right_children"], 0)
    vectors: Array = np.array(tree["leaf_weights"], np.float32).reshape(-1, outputs)[rows]
    return vectors


def _trees(document: dict[str, Any], outputs: int, counts: dict[int, int]) -> Iterator[Tree]:
    used = zip(document["trees"], document["tree_info"], document["weights"], strict=False)
    for tree, column, weight in used:
        # One array holds the thresholds of a strict comparison, and the values of the leaves.
        numbers = np.array(tree["split_conditions"], np.float32)
        has_vectors = int(tree["tree_param"].get("size_leaf_vector", 1)) > 1
        values = (
            _leaf_vectors(tree, outputs) if has_vectors else in_column(numbers, column, outputs)
        )
        left_codes = {}
        for node, right in _right_codes(tree):
            left_codes[node] = np.ones(counts[tree["split_indices"][node]], bool)
            left_codes[node][right] = False
        yield Tree(
            feature=np.array(tree["split_indices"]),
            threshold=np.nextafter(numbers, np.float32(-np.inf)).astype(float),
            left=np.array(tree["left_children"]),
            right=np.array(tree["right_children"]),
            missing_goes_left=np.array(tree["default_left"]),
            values=values.astype(float) * weight,
            left_codes=left_codes,
        )


def reading(model: Any, given: Any) -> list[Step]:
    if not _categorical_columns(model):
        return _rounding(model, frame_categories(given))
    document = _document(model)
    return [
        *_rounding(model, _labels(model, document, given)),
        *category_steps("number_codes", _known_codes(model, document, given), truncates=False),
    ]


def read(model: Any, given: Any, features: Array) -> Forest:
    if hasattr(model, "get_booster"):
        margins = model.predict(given, output_margin=True)
    else:
        margins = model.inplace_predict(given, predict_type="margin")
    document, outputs = _document(model), margins.size // len(features)
    counts = {c: len(known) + 1 for c, known in _known_codes(model, document, given).items()}
    trees = list(_trees(document, outputs, counts))
    # No float lies under -inf, so `x < -inf` has no equivalent for that very value.
    takes_infinite = not any(np.any(tree.threshold == -np.inf) for tree in trees)
    forest = Forest(trees, np.zeros(outputs), takes_infinite=takes_infinite, code_counts=counts)
    return with_bias(forest, features, margins, "XGBoost model")
