"""The k nearest neighbours."""

import pickle

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import ml


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("classes", [2, 3])
def test_new_rows_keep_their_votes(quantise, wine, count, classes):
    """With one neighbour, the training rows would keep theirs at any precision."""
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(count))
    private = quantise(model.fit(wine.x, wine.y % classes), wine.x)
    is_kept = np.isclose(private.predict_proba(wine.held_x), model.predict_proba(wine.held_x))
    assert is_kept.all(axis=1).mean() > 0.95
    np.testing.assert_array_equal(private.predict(wine.x), model.predict(wine.x))


@pytest.mark.parametrize("bits", [None, 10])
def test_a_regressor_keeps_its_means(quantise, diabetes, bits):
    x, y = diabetes.x[:60], np.column_stack([diabetes.y[:60], -diabetes.y[60:120]])
    model = KNeighborsRegressor(3).fit(x, y)
    np.testing.assert_allclose(quantise(model, x, bits).predict(x), model.predict(x), atol=1)


def test_the_circuit_counts_exactly_k_of_equally_near_rows():
    x, y = np.array([[0.0], [0], [0], [0], [4], [5], [7]]), np.array([0, 0, 0, 0, 1, 2, 2])
    model, rows = KNeighborsClassifier(3).fit(x, y), [[0], [2.4], [3.2], [6], [-8], [15]]
    private = pickle.loads(pickle.dumps(ml.compile(model, np.linspace(0, 7, 30)[:, None])))
    for fhe in ("disable", "simulate"):
        chances = private.predict_proba(rows, fhe)
        np.testing.assert_allclose(chances, model.predict_proba(rows), atol=1e-12)


@pytest.mark.parametrize(
    ("model", "rows", "message"),
    [
        (KNeighborsClassifier(weights="distance"), 9, "weights='distance'"),
        (KNeighborsRegressor(p=1), 9, "the metric 'manhattan'"),
        (KNeighborsClassifier(), 1025, "1,025 training rows, and at most 1,024"),
    ],
)
def test_other_neighbours_are_refused(model, rows, message):
    x = np.arange(rows)[:, None]
    with pytest.raises(ls.CompileError, match=message):
        ml.compile(model.fit(x, x[:, 0] % 2), x)


def test_ties_that_change_answers_are_reported(quantise):
    draw = np.random.default_rng(0)
    rows, labels = draw.integers(0, 4, (216, 3))[:16], draw.integers(0, 3, 216)[:16]
    with pytest.warns(UserWarning, match="equally near neighbours that disagree"):
        assert quantise(KNeighborsClassifier(3).fit(rows, labels), rows).agreement < 1
