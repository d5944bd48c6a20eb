"""By default, trees take the original's branch on every row."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import ensemble, preprocessing, tree
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml.importers import import_model

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

FEW = {"n_estimators": 3, "random_state": 0}
LIGHT = {**FEW, "min_child_samples": 1, "min_data_in_bin": 1, "verbose": -1, "n_jobs": 1}
FINITE = {
    "tree": tree.DecisionTreeRegressor(random_state=0),
    "forest": ensemble.RandomForestRegressor(**FEW),
    "extra": ensemble.ExtraTreesRegressor(**FEW),
}
UNBOUNDED = {
    "histogram": ensemble.HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=1),
    "xgboost": xgboost.XGBRegressor(**FEW),
    "xgboost, 0 missing": xgboost.XGBRegressor(**FEW, missing=0),
    "xgboost, 0.1 missing": xgboost.XGBRegressor(**FEW, missing=0.1),
    "lightgbm": lightgbm.LGBMRegressor(**LIGHT),
    "lightgbm, 0 missing": lightgbm.LGBMRegressor(**LIGHT, zero_as_missing=True),
}
MODELS = FINITE | UNBOUNDED
DAYS = np.arange(20310301, 20310331)[:, None]


def assert_same_scores(ours, theirs, spread):
    assert np.all(np.abs(ours - theirs) <= 1e-4 * spread)


def assert_same_outputs(ours, model, calibration, rows):
    spread = np.ptp(model.predict(calibration), axis=0)
    assert_same_scores(ours.predict(rows), model.predict(rows), spread)


def awkward(kind):
    """A model of one feature, and the rows around each of its thresholds and around zero."""
    values = [-7e20, -2.5, -1e-40, 0, 1e-42, 0.1, 0.3, 20310315, 20310317, 3e30, np.nan]
    x = np.repeat(values, 4)[:, None]
    model = clone(MODELS[kind]).fit(x, np.repeat([3, 9, 1, 7, 2, 8, 0, 6, 4, 10, 30], 4))
    splits = [t.threshold[t.left >= 0] for t in import_model(model, x).model.trees]
    points = np.concatenate([*splits, values, [-0.0, 1e-35, -1e-35, np.inf, -np.inf, 1e305]])
    rows = np.concatenate(
        [
            np.nextafter(near, np.array(towards, near.dtype))
            for near in (points, np.float32(points))
            for towards in (-np.inf, near, np.inf)
        ]
    )
    rows = rows[~np.isinf(np.float32(rows))] if kind in FINITE else rows
    return model, x, rows[:, None]


@pytest.mark.parametrize("kind", MODELS)
def test_rows_at_the_thresholds(kind, quantise):
    model, x, rows = awkward(kind)
    ours = quantise(model, x)
    assert ours.agreement == 1
    for form in (np.array, np.float32, pd.DataFrame, np.ndarray.tolist):
        assert_same_outputs(ours, model, x, form(rows))
    if "boost" in kind or "gbm" in kind:
        assert_same_outputs(ours, model, x, sparse.csr_matrix(rows))
    if "gbm" in kind:
        assert_same_outputs(ours, model, x, sparse.csc_matrix(rows))


@pytest.mark.parametrize("kind", ["tree", "xgboost", "lightgbm"])
def test_the_circuit_takes_those_branches(kind):
    model, x, rows = awkward(kind)
    ours, spread = ml.compile(model, x), np.ptp(model.predict(x))
    assert_same_scores(ours.predict(rows, fhe="simulate"), model.predict(rows), spread)
    rows = rows[::25]
    assert_same_scores(ours.predict(rows, fhe="execute"), model.predict(rows), spread)


@pytest.mark.parametrize("bits", [None, 14])
@pytest.mark.parametrize("kind", ["tree", "histogram", "xgboost", "lightgbm"])
def test_integers_that_float32_rounds(kind, bits, quantise):
    """LightGBM rounds those of an array or a list, but not those of a frame."""
    x = np.repeat(DAYS, 2, axis=0).astype(float)
    model = clone(MODELS[kind]).fit(x, x[:, 0] % 7)
    ours = quantise(model, x, bits)
    lists = DAYS.tolist(), [*DAYS.tolist(), [None]]
    for rows in (DAYS, DAYS.astype(float), DAYS.astype(object), pd.DataFrame(DAYS), *lists):
        assert ours.predict(rows) == pytest.approx(model.predict(rows), abs=6e-4)


@pytest.mark.parametrize("first", [0, 20310301, 2**40])
def test_lightgbm_fitted_and_calibrated_on_integers(first, quantise):
    x = first + np.arange(60)[:, None] * max(1, first >> 25)
    model = clone(MODELS["lightgbm"]).fit(x, np.arange(60) % 7)
    for form in (model, model.booster_):
        assert_same_outputs(quantise(form, x), form, x, x)


def test_a_bare_lightgbm_booster_rounds_objects(quantise):
    x = DAYS.astype(float)
    booster = clone(MODELS["lightgbm"]).fit(x, x[:, 0] % 7).booster_
    assert_same_outputs(quantise(booster, x), booster, x, DAYS.astype(object))


def test_a_wide_integer_is_rounded_once(quantise):
    """By way of a double, this one would round down to 2**60, and not up."""
    x = np.array([[2**60], [2**60 + 2**37]])
    model = tree.DecisionTreeClassifier().fit(x, [0, 1])
    row = pd.DataFrame([[2**60 + 2**36 + 1]])
    assert quantise(model, x).predict(row) == model.predict(row) == 1


@pytest.mark.parametrize("bits", [None, 12])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_xgboost_takes_only_absent_entries_as_missing(form, bits, quantise):
    x = sparse.csr_matrix(np.tile([[0.0], [1.0], [2.0]], (20, 1)))
    model = xgboost.XGBRegressor(n_estimators=5).fit(x, np.tile([50, 3, 9], 20))
    ours = quantise(model, form(x.toarray()), bits)
    stored_and_absent = sparse.csr_matrix(([0.0], [0], [0, 1, 1]))
    assert np.ptp(model.predict(stored_and_absent)) > 30
    for rows in (stored_and_absent, stored_and_absent.tocsc(), np.zeros((1, 1))):
        assert ours.predict(rows) == pytest.approx(model.predict(rows), abs=0.05)
    with pytest.raises(ls.ArgumentError, match="hold an entry twice"):
        ours.predict(sparse.csr_matrix(([1.0, 1.0], [0, 0], [0, 2])))


@pytest.mark.parametrize("form", [np.float64, np.float32])
def test_a_scaler_in_front_of_xgboost(form, cancer, quantise):
    """The thresholds are scaled training values, so an error in the last bit changes a branch."""
    model = make_pipeline(preprocessing.StandardScaler(), xgboost.XGBRegressor(n_estimators=20))
    ours = quantise(model.fit(form(cancer.x), cancer.y), form(cancer.x))
    for rows in (np.float64(cancer.x), np.float32(cancer.x)):
        assert_same_outputs(ours, model, cancer.x, rows)


def test_preprocessing_that_rounds_otherwise_is_refused(cancer, quantise):
    class Nudged(preprocessing.StandardScaler):
        def transform(self, rows):
            return super().transform(rows) + 1e-6

    model = make_pipeline(Nudged(), xgboost.XGBRegressor(n_estimators=20)).fit(cancer.x, cancer.y)
    with pytest.raises(ls.CompileError, match="would take another branch"):
        quantise(model, cancer.x)


def test_scikit_learn_takes_no_infinite_feature(iris, quantise):
    frame = pd.DataFrame(iris.x, columns=list("abcd"))
    model = tree.DecisionTreeClassifier().fit(frame, iris.y)
    with pytest.raises(ls.ArgumentError, match="feature 'c' of row 0 is infinite, or too large"):
        quantise(model, frame).predict(frame.assign(c=1e39))
    clipped = quantise(model, frame, clip=True).predict(frame.assign(c=1e39))
    assert np.array_equal(clipped, model.predict(frame.assign(c=3e38)))


def test_lightgbm_with_two_rules_for_zero_is_refused(quantise):
    x = np.tile([[0.0], [1], [2], [np.nan]], (20, 1))
    first = clone(MODELS["lightgbm"]).fit(x, np.tile([5, 1, 2, 9], 20))
    model = clone(MODELS["lightgbm, 0 missing"]).fit(x, np.arange(80) % 4, init_model=first)
    with pytest.raises(ls.CompileError, match=r"only some splits .* take zero as missing"):
        quantise(model, x)


@pytest.mark.parametrize("classes", [2, 3])
def test_votes_that_tie_go_to_the_first_class(classes, quantise):
    draw = np.random.default_rng(0)
    x, rows = draw.normal(size=(2, 300, 3))
    model = ensemble.RandomForestClassifier(6, random_state=0).fit(x, draw.choice(classes, 300))
    best_two = np.sort(model.predict_proba(rows))[:, -2:]
    assert np.sum(best_two[:, 0] == best_two[:, 1]) > 20
    for output in ("scores", "label"):
        assert np.array_equal(quantise(model, x, output=output).predict(rows), model.predict(rows))


def test_whole_votes_take_no_more_bits_than_counting_them(iris):
    model = ensemble.RandomForestClassifier(7, random_state=0).fit(iris.x, iris.y)
    ours = ml.compile(model, iris.x)
    ours.client.keygen()
    scores = ours.circuit.run(ours.client.encrypt(iris.x[:1])).type
    assert (scores.low, scores.high) == (0, 7)


@pytest.mark.parametrize("labels", [[0, 1, 0, 1], [1, 2, 0, 2]])
def test_the_slightest_lead_in_a_leaf_decides(labels, quantise):
    """Even in a leaf that no calibration row reaches."""
    x = np.array([[0.0], [0], [1], [2]])
    model = tree.DecisionTreeClassifier().fit(x, labels, sample_weight=[1, 1 + 1e-12, 1, 1])
    assert quantise(model, x[2:]).predict(x[:1]) == model.predict(x[:1]) == labels[1]


def test_a_calibration_row_whose_scores_nearly_tie_keeps_its_label(quantise):
    x = np.array([[0.0], [0], [1], [2]])
    model = ensemble.RandomForestClassifier(2, bootstrap=False)
    model.fit(x, [0, 1, 0, 1], sample_weight=[1, 1 + 1e-5, 1, 1])
    assert quantise(model, x).predict(x[:1]) == model.predict(x[:1]) == 1


def test_leaves_get_no_bits_for_a_label_that_none_would_save(quantise):
    x = np.array([[0.0], [0], [1], [2]])

    def largest_leaf(lead):
        model = ensemble.RandomForestClassifier(2, bootstrap=False)
        model.fit(x, [0, 1, 0, 1], sample_weight=[1, 1 + lead, 1, 1])
        return quantise(model, x).compiled_.model.leaves.max()

    assert largest_leaf(1e-12) == largest_leaf(0) < largest_leaf(1e-5)


def test_gradient_boosting_gives_a_tie_to_the_second_class(quantise):
    x = np.array([[0.0], [0], [1], [2]])
    model = ensemble.GradientBoostingClassifier(n_estimators=2).fit(x, [0, 1, 0, 1])
    assert model.decision_function(x[:1]) == 0
    assert quantise(model, x[2:]).predict(x[:1]) == model.predict(x[:1]) == 1


@pytest.mark.parametrize(("offset", "size"), [(1e9, 1), (0, 1e-6), (0, 1e12)])
def test_the_error_is_a_share_of_each_outputs_spread(offset, size, diabetes, quantise):
    targets = np.stack([offset + size * np.log(diabetes.y), np.sqrt(diabetes.y)], axis=1)
    model = ensemble.RandomForestRegressor(20, max_depth=4).fit(diabetes.x, targets)
    assert_same_outputs(quantise(model, diabetes.x), model, diabetes.x, diabetes.held_x)


def test_a_label_is_taken_under_encryption(iris):
    model = xgboost.XGBClassifier(n_estimators=3, max_depth=2).fit(iris.x, iris.y)
    ours = ml.compile(model, iris.x, output="label")
    assert np.array_equal(ours.predict(iris.held_x, fhe="simulate"), model.predict(iris.held_x))


def test_too_many_splits_are_refused(quantise):
    x = np.arange(125_000.0)[:, None]
    with pytest.raises(ls.CompileError, match=r"(?s)124,999 splits, and at most .* give bits"):
        quantise(tree.DecisionTreeRegressor().fit(x, x[:, 0]), x[::1000])


@pytest.mark.parametrize("kind", ["tree", "xgboost", "lightgbm"])
def test_a_client_tells_neither_a_threshold_nor_its_feature(kind, tmp_path):
    """A round threshold could do without the low bits, and an unused feature without any."""
    files = set()
    for threshold, feature in [(0, 0), (4, 0), (-0.7, 1), (1e9 / 3, 1)]:
        x = np.zeros((4, 2))
        x[:, feature] = threshold + np.array([-1, -1, 1, 1]) * max(1, threshold / 8)
        model = clone(MODELS[kind]).fit(x, [0, 0, 1, 1])
        ml.compile(model, x).client.save(tmp_path / "client")
        files.add((tmp_path / "client").read_bytes())
    assert len(files) == 1
