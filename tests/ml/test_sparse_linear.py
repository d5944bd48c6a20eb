"""A linear model on rows that are mostly zeros keeps its scores on every row that it takes."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

import lutsmith as ls
from lutsmith import ml


def words(count, width, nonzeros, signed=False):
    draw = np.random.default_rng(0)
    rows = sparse.random_array((count, width), density=nonzeros / width, format="csr", rng=draw)
    rows.data -= signed / 2
    return rows, rows @ draw.normal(size=width)


def worst_rows(weights, rows):
    """They follow the weights' signs, as far as the limits on the norm and the count allow."""
    count = max(256, 8 * np.diff(rows.indptr).max())
    worst = np.where(np.abs(weights) >= np.sort(np.abs(weights))[-count], weights, 0)
    return 1.999 * normalize([worst, -worst, np.sign(worst), np.maximum(worst, 0)])


def assert_precise(ours, theirs, calibration):
    assert np.abs(ours - theirs).max() <= 1e-4 * np.ptp(np.quantile(calibration, [0.05, 0.95]))


@pytest.mark.parametrize("options", [{}, {"sanitize": False}, {"clip": True}], ids=str)
@pytest.mark.parametrize("signed", [False, True])
def test_scores_of_the_worst_rows(signed, options, quantise):
    rows, targets = words(300, 1000, 10, signed)
    rows = normalize(rows)
    model = Ridge().fit(rows, targets)
    ours, far = quantise(model, rows, **options), worst_rows(model.coef_, rows)
    for given in (rows, rows.tocsc(), rows.toarray(), far, 1.9 * np.eye(1000)):
        assert_precise(ours.predict(given), model.predict(given), model.predict(rows))


def test_the_circuit_holds_the_worst_rows():
    rows, targets = words(200, 512, 4)
    rows = normalize(rows)
    model = Ridge().fit(rows, targets)
    ours, far = ml.compile(model, rows), worst_rows(model.coef_, rows)
    assert np.array_equal(ours.predict(far, fhe="simulate"), ours.predict(far))


def test_rows_beyond_the_limits(quantise):
    rows, targets = words(300, 1000, 10)
    model = LogisticRegression().fit(rows, np.digitize(targets, [-1, 1]))
    ours, place = quantise(model, rows), np.arange(1000)[None]
    scores = model.decision_function(rows)
    assert_precise(ours.decision_function(7.9 * rows), model.decision_function(7.9 * rows), scores)
    for row, message in [
        (1e3 * (place == 7), "feature 7 of row 0 reaches the model as 1000, outside the range"),
        (np.where(place == 7, np.nan, 0), "feature 7 of row 0 is missing"),
        (np.full((1, 1000), 0.01), "row 0 has a count of nonzero features of 1000"),
        (7 * rows.max(axis=0).toarray() * (place < 200), "row 0 has a Euclidean norm of"),
    ]:
        with pytest.raises(ls.ArgumentError, match=message):
            ours.predict(sparse.csr_array(row))


def test_large_rows_are_never_filled_in(quantise):
    rows, targets = words(5000, 5000, 10)
    model = LogisticRegression().fit(rows, targets > 0)
    tracemalloc.start()
    labels = quantise(model, rows).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(labels, model.predict(rows))
    assert peak < 5000 * 5000 * 8 / 4
