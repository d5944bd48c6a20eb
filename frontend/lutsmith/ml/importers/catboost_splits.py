"""CatBoost's splits, as decision diagrams over a row's features.

Besides thresholds and single categories, CatBoost splits on *CTRs*: statistics of the target over
the training rows that share a category, or a combination of categories and other splits' outcomes.
The statistics are the model's secret, so the client cannot compute them. But a split only asks
whether one exceeds a border, which is a fixed truth table with an axis for each part of the
combination. For one column, that is a set of categories:

    category    a    b    c    unknown
    CTR         0.9  0.2  0.7  0.5
    CTR > 0.6   yes  no   yes  no

For several, the diagram tells the first column's categories apart as far as their rows of the table
differ, and goes on with each distinct row.

The model knows a category only by its hash, so the names come from the calibration rows.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError

NO, YES = -1, -2
"""The outcomes of a diagram, where a test would have its place in the list."""

_MOST_CELLS = 2**20
"""Of a truth table. Its diagram could then outgrow what any circuit holds."""
_MIXER = np.uint64(0x4906BA494954CB65)
"""CatBoost's hash of a combination takes each part in as `mixer * (hash + mixer * part)`."""
_EMPTY_BUCKET = 2**64 - 1
_NO_HASH = 2**32
"""Stands for every unknown category. Those of real ones have 32 bits."""


class Test(NamedTuple):
    feature: int
    threshold: float = 0
    missing_goes_left: bool = True
    left_codes: Array | None = None
    left: int = NO
    right: int = YES


class Diagram(NamedTuple):
    tests: Sequence[Test]
    """Each comes after its children."""
    root: int
    comparisons: int


class _Axis(NamedTuple):
    """A part of a combination: a column's codes, or the two outcomes of a test."""

    test: Test
    hashes: Array
    """Of each value that it can take."""
    is_column: bool = False


_Json: TypeAlias = Mapping[str, Any]


def too_many_combinations(what: str) -> CompileError:
    return CompileError(
        f"this CatBoost model splits on {what}, which takes too many comparisons",
        "fit it with max_ctr_complexity=1 and fewer trees,"
        " or with a one_hot_max_size that covers every categorical column",
    )


def _diagram(axes: Sequence[_Axis], truth: Array) -> Diagram:
    """From the last axis to the first, each distinct row of outcomes becomes one outcome."""
    tests: list[Test] = []

    def add(test: Test, left: int, right: int) -> int:
        tests.append(test._replace(left=left, right=right))
        return len(tests) - 1

    def choice(axis: _Axis, row: Array) -> int:
        *others, found = np.unique(row).tolist()
        if not axis.is_column:
            return add(axis.test, *row.tolist()) if others else int(found)
        for outcome in others:
            found = add(axis.test._replace(left_codes=row == outcome), outcome, found)
        return int(found)

    outcomes = np.where(truth, YES, NO)
    for axis in reversed(axes):
        rows, places = np.unique(
            outcomes.reshape(-1, len(axis.hashes)), axis=0, return_inverse=True
        )
        outcomes = np.array([choice(axis, row) for row in rows])[places]
    partings = (
        1 if t.left_codes is None else np.count_nonzero(np.diff(t.left_codes)) for t in tests
    )
    return Diagram(tests, outcomes.item(), int(sum(partings)))


def _statistic(ctr: _Json, counts: Array, total: int) -> Array:
    """For each row of counts, in single precision as in CatBoost."""
    kind, border = ctr["ctr_type"], ctr["target_border_idx"]
    if kind in ("Counter", "FeatureFreq"):
        part, whole = counts[:, 0], np.full(len(counts), total)
    elif kind in ("BinarizedTargetMeanValue", "FloatTargetMeanValue"):
        part, whole = counts.T
    elif kind == "Buckets":
        part, whole = counts[:, border], counts.sum(axis=1)
    else:
        part, whole = counts[:, border + 1 :].sum(axis=1), counts.sum(axis=1)
    above, below, shift, scale = (
        np.float32(ctr[key]) for key in ("prior_numerator", "prior_denomerator", "shift", "scale")
    )
    share = (part.astype(np.float32) + above) / (whole.astype(np.float32) + below)
    return np.asarray((share + shift) * scale)


class Splits:
    """Those of one model. `hashes` has those of each categorical column's known categories."""

    def __init__(self, document: _Json, hashes: Mapping[int, Sequence[int]]) -> None:
        info, self._tables = document["features_info"], document.get("ctr_data", {})
        self._floats, self._categorical = (
            {feature["feature_index"]: feature for feature in info.get(kind, ())}
            for kind in ("float_features", "categorical_features")
        )
        self._hashes = {column: np.array([*known, _NO_HASH]) for column, known in hashes.items()}
        self._ctrs = info.get("ctrs", ())
        # All splits are numbered in one sequence, which ends with those of the CTRs.
        first = sum(len(feature.get("borders") or ()) for feature in self._floats.values())
        first += sum(len(feature.get("values", ())) for feature in self._categorical.values())
        self._ctr_of = dict(enumerate((c for c in self._ctrs for _ in c["borders"]), first))
        self._diagrams: dict[int, Diagram] = {}

    def _column(self, part: _Json) -> int:
        return int(self._categorical[part["cat_feature_index"]]["flat_feature_index"])

    def _test(self, part: _Json) -> Test:
        """A threshold, or one category. What passes goes right."""
        if "float_feature_index" in part:
            feature = self._floats[part["float_feature_index"]]
            goes_left = feature["nan_value_treatment"] != "AsTrue"
            return Test(feature["flat_feature_index"], float(np.float32(part["border"])), goes_left)
        column = self._column(part)
        return Test(column, left_codes=self._hashes[column] != part["value"])

    def _axis(self, part: _Json) -> _Axis:
        if part["combination_element"] != "cat_feature_value":
            return _Axis(self._test(part), np.arange(2))
        return _Axis(Test(column := self._column(part)), self._hashes[column], is_column=True)

    def _keys(self, ctr: _Json) -> Array:
        """The hash of every combination."""
        axes = list(map(self._axis, ctr["elements"]))
        if math.prod(len(axis.hashes) for axis in axes) > _MOST_CELLS:
            columns = [
                self._categorical[p["cat_feature_index"]]
                for p in ctr["elements"]
                if "cat_feature_index" in p
            ]
            names = [column.get("feature_id") or column["flat_feature_index"] for column in columns]
            raise too_many_combinations(f"the combinations of the columns {names}")
        keys = np.zeros(1, np.uint64)
        for axis in axes:
            keys = _MIXER * np.add.outer(keys, _MIXER * axis.hashes.astype(np.uint64)).ravel()
        return keys

    def _table(self, ctr: _Json) -> tuple[Array, Array]:
        """The hashes of the combinations that were seen in training, in order, and their counts."""
        table = self._tables[ctr["identifier"]]
        entries = np.array(table["hash_map"], object).reshape(-1, table["hash_stride"])
        keys = np.array(list(map(int, entries[:, 0])), np.uint64)
        order = np.argsort(keys)[: np.count_nonzero(keys != _EMPTY_BUCKET)]
        return keys[order], entries[order, 1:].astype(float)

    def knows_every_category(self) -> bool:
        """Whether a category that has no hash here is also unknown to the model."""
        ctrs = {ctr["identifier"]: ctr for ctr in self._ctrs}.values()
        return all(np.isin(self._table(ctr)[0], self._keys(ctr)).all() for ctr in ctrs) and all(
            np.isin(feature.get("values", []), self._hashes[feature["flat_feature_index"]]).all()
            for feature in self._categorical.values()
        )

    def _ctr_diagram(self, ctr: _Json, border: float) -> Diagram:
        keys, (seen, counts) = self._keys(ctr), self._table(ctr)
        # A last row of zeros serves the combinations that training never saw.
        counts = np.pad(counts, ((0, 1), (0, 0)))
        places = np.where(np.isin(keys, seen), seen.searchsorted(keys), len(seen))
        values = _statistic(ctr, counts, self._tables[ctr["identifier"]]["counter_denominator"])
        return _diagram(list(map(self._axis, ctr["elements"])), values[places] > np.float32(border))

    def diagram(self, split: _Json) -> Diagram:
        if (number := split["split_index"]) not in self._diagrams:
            if split["split_type"] == "OnlineCtr":
                self._diagrams[number] = self._ctr_diagram(self._ctr_of[number], split["border"])
            else:
                test = self._test(split)
                self._diagrams[number] = Diagram([test], 0, 1 if test.left_codes is None else 2)
        return self._diagrams[number]
