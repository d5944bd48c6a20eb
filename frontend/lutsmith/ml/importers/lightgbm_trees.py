"""The trees of LightGBM, from its text format. Its JSON has 1e300 in place of infinity."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.ensembles import (
    category_steps,
    frame_categories,
    in_bitset,
    in_column,
    scaled,
    with_bias,
)
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.steps import Step, step

_Section: TypeAlias = dict[str, str]

# A split's `decision_type` holds two flags, and above them what the split takes as missing.
_CATEGORICAL, _DEFAULT_LEFT, _RULE_SHIFT = 1, 2, 2
_NOTHING_MISSING, _ZERO_MISSING, _NAN_MISSING = range(3)


class _Document(NamedTuple):
    header: _Section
    trees: list[_Section]


def _booster(model: Any) -> Any:
    return getattr(model, "booster_", model)


def _document(model: Any) -> _Document:
    text = _booster(model).model_to_string().partition("\nend of trees")[0]
    header, *trees = (
        dict(line.partition("=")[::2] for line in section.splitlines())
        for section in text.split("\nTree=")
    )
    return _Document(header, trees)


def _numbers(tree: _Section, key: str, dtype: type = int) -> Array:
    return np.array(tree.get(key, "").split(), dtype)


def _bitsets(tree: _Section) -> Iterator[tuple[int, int, Array]]:
    """Each split on categories, with its feature and the set of those that go left."""
    if int(tree["num_cat"]):
        sets = np.split(_numbers(tree, "cat_threshold"), _numbers(tree, "cat_boundaries")[1:])
        features, places = _numbers(tree, "split_feature"), _numbers(tree, "threshold", float)
        for node in np.flatnonzero(_numbers(tree, "decision_type") & _CATEGORICAL).tolist():
            yield node, int(features[node]), sets[int(places[node])]


def _known_numbers(document: _Document) -> dict[int, list[int]]:
    """The categories that each categorical feature had in training. Other features have a range."""
    known = {
        feature: set(map(int, info.split(":"))) - {-1}
        for feature, info in enumerate(document.header["feature_infos"].split())
        if info != "none" and not info.startswith("[")
    }
    # A model that was trained further lists only the categories of its last rows.
    for tree in document.trees:
        for _, feature, words in _bitsets(tree):
            numbers = (32 * np.flatnonzero(words)[:, None] + np.arange(32)).ravel()
            known.setdefault(feature, set()).update(numbers[in_bitset(words, numbers)].tolist())
    return {feature: sorted(numbers) for feature, numbers in sorted(known.items())}


def _labels(model: Any, given: Any, categorical: list[int]) -> dict[int, list[Any]]:
    """Of each `category` column. LightGBM keeps their labels, but not which columns they were."""
    in_frame, stored = frame_categories(given), _booster(model).pandas_categorical
    if not stored:
        return in_frame
    columns = list(in_frame) or categorical
    if len(columns) != len(stored):
        raise CompileError(
            f"this LightGBM model was fitted on {len(stored)} columns of the type `category`,"
            " and the calibration rows do not show which they are",
            "calibrate on a DataFrame with the types of the training rows",
        )
    return dict(zip(columns, stored, strict=True))


def _tree(tree: _Section, output: int, outputs: int, known: dict[int, Array]) -> Tree:
    """The splits come first, and then the leaves, which LightGBM numbers ~0, ~1 and so on."""
    if tree.get("leaf_coeff", "").strip():
        raise CompileError(
            "LightGBM's linear leaves are not supported", "fit the model with linear_tree=False"
        )
    kinds, thresholds = _numbers(tree, "decision_type"), _numbers(tree, "threshold", float)
    leaves = _numbers(tree, "leaf_value", float)

    def padded(of_splits: Array, filler: int = 0) -> Array:
        return np.append(of_splits, np.full(len(leaves), filler))

    def children(side: str) -> Array:
        numbers = _numbers(tree, side)
        return padded(np.where(numbers < 0, len(kinds) + ~numbers, numbers), -1)

    # A feature that was never missing in training is then taken as 0.
    takes_zero = kinds >> _RULE_SHIFT == _NOTHING_MISSING
    goes_left = np.where(takes_zero, thresholds >= 0, kinds & _DEFAULT_LEFT > 0)
    return Tree(
        feature=padded(_numbers(tree, "split_feature")),
        threshold=padded(thresholds),
        left=children("left_child"),
        right=children("right_child"),
        missing_goes_left=padded(goes_left & (kinds & _CATEGORICAL == 0)),
        values=in_column(np.append(np.zeros(len(kinds)), leaves), output, outputs),
        left_codes={
            node: np.append(in_bitset(words, known[feature]), False)
            for node, feature, words in _bitsets(tree)
        },
    )


def _takes_zero_as_missing(document: _Document) -> bool:
    kinds = np.concatenate([_numbers(tree, "decision_type") for tree in document.trees])
    rules = set((kinds[kinds & _CATEGORICAL == 0] >> _RULE_SHIFT).tolist())
    if {_NAN_MISSING, _ZERO_MISSING} <= rules:
        raise CompileError(
            "only some splits of this LightGBM model take zero as missing, which is not supported",
            "train all its trees with one setting of zero_as_missing",
        )
    return _ZERO_MISSING in rules


def reading(model: Any, given: Any) -> list[Step]:
    document = _document(model)
    known = _known_numbers(document)
    return [
        *category_steps("frame_codes", _labels(model, given, list(known)), unknown="missing"),
        step(
            "read_as_lightgbm",
            # The scikit-learn classes convert objects before the booster sees them.
            objects_are_doubles=hasattr(model, "booster_"),
            zero_is_missing=_takes_zero_as_missing(document),
            categorical=list(known),
        ),
        *category_steps("number_codes", known, truncates=True),
    ]


def read(model: Any, given: Any, features: Array) -> Forest:
    header, sections = document = _document(model)
    outputs = int(header["num_tree_per_iteration"])
    known = {
        feature: np.array(numbers, int) for feature, numbers in _known_numbers(document).items()
    }
    trees = [_tree(tree, number % outputs, outputs, known) for number, tree in enumerate(sections)]
    counts = {feature: len(numbers) + 1 for feature, numbers in known.items()}
    forest = Forest(trees, np.zeros(outputs), dtype="float64", code_counts=counts)
    forest = with_bias(forest, features, model.predict(given, raw_score=True), "LightGBM model")
    settings = dict(word.partition(":")[::2] for word in header.get("objective", "").split())
    rounds = len(trees) / outputs if "average_output" in header else 1
    factor = float(settings.get("sigmoid", 1)) / rounds
    return replace(scaled(forest, factor), decision_factor=1 / factor)
