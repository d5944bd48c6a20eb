"""Ranks, heads and stored models give Python's numbers in JavaScript."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from both_clients import check_features, encoding, in_javascript
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lutsmith.ml.importers import import_model
from lutsmith.ml.importers.transformers import steps_of
from lutsmith.ml.steps import step

FORMAT_1 = Path(__file__).parents[1] / "ml" / "format1"


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-12), ("float32", 1e-6)])
def test_ranks(node, dtype, tolerance):
    random = np.random.default_rng(0)
    known = np.column_stack([random.lognormal(size=60), random.integers(0, 3, 60), np.ones(60)])
    rows = np.vstack([known, known + 1e-6, 3 * random.random((40, 3)), [[np.nan, 1e9, 0]]])
    cases = {}
    for distribution in ("uniform", "normal"):
        for form, given in [("array", known), ("csr", sparse.csr_array(known))]:
            ranks = QuantileTransformer(n_quantiles=20, output_distribution=distribution)
            own = steps_of(ranks.fit(given.astype(dtype)))
            before = step("join", branches=[[step("round_to", dtype=dtype)]], form=form)
            cases[distribution, form] = [before, *own], (3,), rows
    check_features(node, cases, tolerance)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")
@pytest.mark.parametrize("classes", [2, 4])
def test_heads(node, classes):
    rows, labels = make_blobs(60, centers=classes, cluster_std=4, random_state=0)
    inner = LogisticRegression(), DecisionTreeClassifier(max_depth=2), SVC(kernel="linear")
    models = [
        SVC(kernel="linear", probability=True, break_ties=True, random_state=0),
        *(
            CalibratedClassifierCV(own, method=method, cv=2)
            for own in (*inner, NearestCentroid())
            for method in ("sigmoid", "isotonic", "temperature")
        ),
    ]
    imported = [import_model(model.fit(rows, labels), rows) for model in models]
    scores = [own.model.scores(own.features) for own in imported]
    cases = [
        (
            {"shape": [], "encoding": [], "scales": [1] * x.shape[1], "head": own.head.as_data()},
            "decode",
            x.tolist(),
        )
        for own, x in zip(imported, scores, strict=True)
    ]
    for model, own, x, found in zip(
        models, imported, scores, in_javascript(node, cases), strict=True
    ):
        assert [row["value"] for row in found] == own.head.predict(x).tolist(), model
        expected = pytest.approx(own.head.probabilities(x), abs=1e-12)
        assert np.array([row["probabilities"] for row in found]) == expected, model


@pytest.mark.filterwarnings("ignore")  # Another version of scikit-learn stored them.
def test_models_stored_in_format_1(node):
    ages = [20, -999.9, float(np.float32(-999.9)), 70]
    people = {"city": ["Oslo", "Lima", "Pune", "Oslo"], "age": ages}
    rows = {
        "pipeline": pd.DataFrame(people | {"income": [1, 4.2, 1e-20, 9], "debt": [9, 2.5, 0, 1]}),
        "tree": np.array([[20310305], [20310322], [np.nan], [np.inf]]),
        "sparse": np.array([[0.0], [1], [2]]),
        "network": np.array([[-50], [-0.3], [0.8]]),
    }
    codecs = {name: joblib.load(FORMAT_1 / f"{name}.joblib").client._codec for name in rows}
    cases = [
        encoding(own.encoding, own.shape, rows[name], own.names) for name, own in codecs.items()
    ]
    rows["sparse"] = sparse.csr_array(rows["sparse"])
    for (name, codec), found in zip(codecs.items(), in_javascript(node, cases), strict=True):
        assert found == codec.encode(rows[name]).astype(str).tolist(), name
