"""The trees of CatBoost, from its JSON. `catboost_splits` turns each split into plain tests."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.catboost_splits import (
    NO,
    YES,
    Diagram,
    Splits,
    Test,
    too_many_combinations,
)
from lutsmith.ml.importers.ensembles import category_steps, frame_categories
from lutsmith.ml.importers.imported import TOLERANCE, difference, unsupported_setting
from lutsmith.ml.inputs.rows import whole_table
from lutsmith.ml.models.forests import Forest, Tree
from lutsmith.ml.steps import Step, step
from lutsmith.ml.steps.reading import as_text, column_of

_MOST_COMPARISONS = 2**21
"""For the CTRs of all trees. Merely listing more would take over half a minute and a gigabyte."""


def _check_settings(model: Any) -> None:
    kinds = {
        "text": model.get_text_feature_indices(),
        "embedding": model.get_embedding_feature_indices(),
    }
    for kind, columns in kinds.items():
        if columns:
            raise CompileError(
                f"CatBoost's {kind} features are not supported, and"
                f" column {model.feature_names_[columns[0]]!r} is one",
                "turn it into numeric columns, and fit the model on those",
            )
    if float(model.get_metadata().get("binclass_probability_threshold", 0.5)) != 0.5:
        raise CompileError(
            "this CatBoost model has a probability threshold, which is not supported",
            "call set_probability_threshold(0.5), and apply yours to the decrypted probabilities",
        )


def _categories(model: Any, given: Any) -> dict[int, list[str]]:
    """Of each categorical column, as far as the calibration rows show them."""
    if not (columns := model.get_cat_feature_indices()):
        return {}
    table, declared = whole_table(given), frame_categories(given)
    labels = {column: {*column_of(table, column), *declared.get(column, ())} for column in columns}
    return {
        column: sorted({text for text in map(as_text, found) if text is not None})
        for column, found in labels.items()
    }


def _exported(model: Any, categories: dict[int, list[str]]) -> tuple[dict[str, Any], Splits]:
    """CatBoost exports only to a file. Given a pool, it adds the hashes of its categories."""
    from catboost import Pool

    pool = None
    if categories:
        rows = np.zeros((max(map(len, categories.values())), len(model.feature_names_)), object)
        for column, known in categories.items():
            rows[:, column] = np.resize(np.array(known, object), len(rows))
        pool = Pool(rows, cat_features=list(categories))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "model.json")
        model.save_model(str(path), format="json", pool=pool)
        document = json.loads(path.read_bytes())
    listed = document["features_info"].get("cat_features_hash", ())
    # They are listed without a sign, but used with one.
    signed = {entry["value"]: int(np.uint32(entry["hash"]).view(np.int32)) for entry in listed}
    hashes = {column: [signed[name] for name in known] for column, known in categories.items()}
    return document, Splits(document, hashes)


class _TreeBuilder:
    """Lists children before their parents."""

    def __init__(self, outputs: int) -> None:
        self._outputs = outputs
        self._tests: list[Test] = []
        self._leaves: list[Any] = []

    def leaf(self, value: Any) -> int:
        self._leaves.append(value)
        return -len(self._leaves)

    def split(self, diagram: Diagram, no: int, yes: int) -> int:
        made = {NO: no, YES: yes}
        for place, test in enumerate(diagram.tests):
            made[place] = len(self._tests)
            self._tests.append(test._replace(left=made[test.left], right=made[test.right]))
        return made[diagram.root]

    def finish(self, root: int, scale: float) -> Tree:
        """A split that no known category passes is a constant, so the root need not be the last."""
        leaves = np.reshape(self._leaves, (-1, self._outputs)) * scale
        tests, leaves = (self._tests[root::-1], leaves) if root >= 0 else ([], leaves[[~root]])

        def padded(of_tests: list[Any], filler: Any) -> Array:
            return np.array(of_tests + [filler] * len(leaves))

        def numbered(child: int) -> int:
            return root - child if child >= 0 else len(tests) + ~child

        return Tree(
            feature=padded([test.feature for test in tests], 0),
            threshold=padded([test.threshold for test in tests], 0.0),
            left=padded([numbered(test.left) for test in tests], -1),
            right=padded([numbered(test.right) for test in tests], -1),
            missing_goes_left=padded([test.missing_goes_left for test in tests], True),
            values=np.vstack([np.zeros((len(tests), self._outputs)), leaves]),
            left_codes={n: t.left_codes for n, t in enumerate(tests) if t.left_codes is not None},
        )


def _levels(tree: dict[str, Any], splits: Splits) -> list[tuple[int, Diagram]]:
    """The splits of a symmetric tree from the root down, with their bits in a leaf's number.

    They can be asked in any order. Each level has twice the nodes, so the costliest comes first.
    """
    diagrams = enumerate(map(splits.diagram, tree["splits"] or ()))
    return sorted(diagrams, key=lambda level: -level[1].comparisons)


def _symmetric(builder: _TreeBuilder, tree: dict[str, Any], splits: Splits) -> int:
    levels = _levels(tree, splits)
    values = np.reshape(tree["leaf_values"], (2 ** len(levels), -1))

    def below(depth: int, leaf: int) -> int:
        if depth == len(levels):
            return builder.leaf(values[leaf])
        bit, diagram = levels[depth]
        return builder.split(diagram, below(depth + 1, leaf), below(depth + 1, leaf | 1 << bit))

    return below(0, 0)


def _nested(builder: _TreeBuilder, node: dict[str, Any], splits: Splits) -> int:
    if "split" not in node:
        return builder.leaf(node["value"])
    no, yes = (_nested(builder, node[side], splits) for side in ("left", "right"))
    return builder.split(splits.diagram(node["split"]), no, yes)


def _trees(document: dict[str, Any], splits: Splits, scale: float, outputs: int) -> Iterator[Tree]:
    is_symmetric, comparisons = "oblivious_trees" in document, 0
    for exported in document["oblivious_trees" if is_symmetric else "trees"]:
        builder = _TreeBuilder(outputs)
        root = (_symmetric if is_symmetric else _nested)(builder, exported, splits)
        yield (tree := builder.finish(root, scale))
        comparisons += tree.comparisons
        if "ctr_data" in document and comparisons > _MOST_COMPARISONS:
            raise too_many_combinations("statistics of categories")


def reading(model: Any, given: Any) -> list[Step]:
    _check_settings(model)
    categories = _categories(model, given)
    is_complete = not categories or _exported(model, categories)[1].knows_every_category()
    coding = category_steps("text_codes", categories, is_complete=is_complete)
    return [*coding, step("round_to", dtype="float32")]


def read(model: Any, given: Any, features: Array) -> Forest:
    from catboost import CatBoost

    categories = _categories(model, given)
    document, splits = _exported(model, categories)
    scale, bias = document["scale_and_bias"]
    # A ranker's own `predict` takes no such option.
    margins = CatBoost.predict(model, given, "RawFormulaVal").reshape(len(features), -1)
    outputs = margins.shape[1]
    trees = list(_trees(document, splits, scale, outputs))
    counts = {column: len(known) + 1 for column, known in categories.items()}
    forest = Forest(trees, np.zeros(outputs) + (bias or 0), code_counts=counts)
    if difference(forest.scores(features), margins) > TOLERANCE:
        raise unsupported_setting("CatBoost model")
    return forest
