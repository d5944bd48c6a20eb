"""By default, and with many bits, the integer model gives the answers of the library's own."""

import re

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble, linear_model, neural_network, svm, tree
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FEW = {"n_estimators": 8, "random_state": 0}
LIGHT = {**FEW, "verbose": -1, "n_jobs": 1}


def scaled(model):
    return make_pipeline(StandardScaler(), model)


CLASSIFIERS = [
    scaled(linear_model.LogisticRegression()),
    scaled(linear_model.RidgeClassifier()),
    scaled(linear_model.SGDClassifier(loss="log_loss", alpha=0.1, random_state=0)),
    scaled(svm.LinearSVC()),
    scaled(neural_network.MLPClassifier((8,), solver="lbfgs", alpha=5, random_state=0)),
    scaled(neural_network.MLPClassifier((6, 5), "tanh", solver="lbfgs", alpha=5, random_state=0)),
    tree.DecisionTreeClassifier(random_state=0),
    ensemble.RandomForestClassifier(**FEW, max_depth=4),
    ensemble.ExtraTreesClassifier(**FEW, max_depth=4),
    ensemble.GradientBoostingClassifier(**FEW),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
    xgboost.XGBClassifier(**FEW),
    xgboost.XGBClassifier(**FEW, booster="dart", rate_drop=0.3),
    xgboost.XGBRFClassifier(**FEW),
    lightgbm.LGBMClassifier(**LIGHT),
    lightgbm.LGBMClassifier(**LIGHT, boosting_type="rf", subsample=0.8, subsample_freq=1),
    GridSearchCV(tree.DecisionTreeClassifier(random_state=0), {"max_depth": [2, 3]}, cv=2),
]
REGRESSORS = [
    linear_model.LinearRegression(),
    linear_model.Lasso(alpha=0.5),
    scaled(linear_model.PoissonRegressor()),
    scaled(svm.LinearSVR(random_state=0)),
    scaled(svm.SVR(kernel="linear")),
    scaled(neural_network.MLPRegressor(hidden_layer_sizes=[8], solver="lbfgs", random_state=0)),
    tree.DecisionTreeRegressor(random_state=0),
    ensemble.RandomForestRegressor(**FEW, max_depth=4),
    ensemble.GradientBoostingRegressor(**FEW),
    ensemble.HistGradientBoostingRegressor(max_iter=8, loss="poisson"),
    xgboost.XGBRegressor(**FEW),
    xgboost.XGBRegressor(**FEW, objective="reg:gamma"),
    lightgbm.LGBMRegressor(**LIGHT),
    lightgbm.LGBMRegressor(**LIGHT, objective="poisson"),
]
WITH_MISSING = [
    tree.DecisionTreeClassifier(random_state=0),
    ensemble.RandomForestClassifier(**FEW),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
    xgboost.XGBClassifier(**FEW),
    xgboost.XGBClassifier(**FEW, missing=0),
    lightgbm.LGBMClassifier(**LIGHT),
    lightgbm.LGBMClassifier(**LIGHT, zero_as_missing=True),
]


def name(model):
    return type(model[-1] if hasattr(model, "steps") else model).__name__


def assert_same_classes(ours, model, rows):
    assert np.array_equal(ours.classes_, model.classes_)
    assert np.mean(ours.predict(rows) == model.predict(rows)) >= 0.99
    if hasattr(model, "predict_proba"):
        assert ours.predict_proba(rows) == pytest.approx(model.predict_proba(rows), abs=0.02)


def assert_own_answers(ours, model, calibration, rows):
    assert ours.agreement == 1
    assert np.array_equal(ours.predict(rows), model.predict(rows))
    if hasattr(model, "decision_function"):
        error = np.abs(ours.decision_function(rows) - model.decision_function(rows))
        assert np.all(error <= 1e-4 * np.ptp(model.decision_function(calibration), axis=0))
    else:
        assert ours.predict_proba(rows) == pytest.approx(model.predict_proba(rows), abs=2e-4)


def test_the_exponential_loss_keeps_its_scores(cancer, quantise):
    model = ensemble.GradientBoostingClassifier(**FEW, loss="exponential").fit(cancer.x, cancer.y)
    scores = quantise(model, cancer.x, bits=14).decision_function(cancer.x)
    assert scores == pytest.approx(model.decision_function(cancer.x), abs=0.01)


@pytest.mark.parametrize("data", ["cancer", "wine"])
@pytest.mark.parametrize("model", CLASSIFIERS, ids=name)
def test_classifiers(model, data, quantise, request):
    data = request.getfixturevalue(data)
    model = clone(model).fit(data.x, data.y)
    assert_same_classes(quantise(model, data.x, bits=14), model, data.x)
    if "MLP" not in name(model):
        assert_own_answers(quantise(model, data.x), model, data.x, data.held_x)
    coarse = quantise(model, data.x, bits=6)
    assert coarse.score(data.held_x, data.held_y) >= model.score(data.held_x, data.held_y) - 0.07


@pytest.mark.parametrize(
    "model",
    [
        ensemble.GradientBoostingClassifier(**FEW, loss="exponential"),
        lightgbm.LGBMClassifier(**LIGHT, sigmoid=0.7),
        scaled(svm.SVC(kernel="linear")),
    ],
    ids=name,
)
def test_classifiers_of_two_classes(model, cancer, quantise):
    model.fit(cancer.x, cancer.y)
    assert_same_classes(quantise(model, cancer.x, bits=14), model, cancer.x)
    assert_own_answers(quantise(model, cancer.x), model, cancer.x, cancer.held_x)


@pytest.mark.parametrize("model", REGRESSORS, ids=name)
def test_regressors(model, diabetes, quantise):
    model.fit(diabetes.x, diabetes.y)
    ours = quantise(model, diabetes.x, bits=14)
    assert ours.predict(diabetes.x) == pytest.approx(model.predict(diabetes.x), abs=1)
    held = diabetes.held_x, diabetes.held_y
    assert quantise(model, diabetes.x, bits=6).score(*held) >= model.score(*held) - 0.1
    if "MLP" not in name(model):
        # The bound is on the scores, which are the logarithms of some models' outputs.
        is_logarithm = re.search("poisson|gamma", repr(model), re.IGNORECASE)
        scores = np.log if is_logarithm else np.asarray
        found, wanted = (scores(m.predict(held[0])) for m in (quantise(model, diabetes.x), model))
        assert np.abs(found - wanted).max() <= 1e-4 * np.ptp(scores(model.predict(diabetes.x)))


@pytest.mark.parametrize(
    "model", [linear_model.Ridge(), ensemble.RandomForestRegressor(**FEW)], ids=name
)
def test_each_output_has_its_own_scale(model, diabetes, quantise):
    model.fit(diabetes.x, np.stack([diabetes.y * 1e4, diabetes.y / 1e4], axis=1))
    ours = quantise(model, diabetes.x, bits=14)
    assert ours.predict(diabetes.x) == pytest.approx(model.predict(diabetes.x), rel=0.002)


@pytest.mark.parametrize("share", [0, 0.2], ids=["never trained on", "trained on"])
@pytest.mark.parametrize("model", WITH_MISSING, ids=name)
def test_trees_follow_their_rule_for_missing_values(model, share, cancer, quantise):
    draw = np.random.default_rng(0).random
    x = np.where(draw(cancer.x.shape) < share, np.nan, cancer.x)
    model = clone(model).fit(x, cancer.y)
    assert_same_classes(
        quantise(model, x, bits=14), model, np.where(draw(x.shape) < 0.3, np.nan, x)
    )


@pytest.mark.parametrize(
    "model", [linear_model.RidgeClassifier(), ensemble.GradientBoostingClassifier(**FEW)], ids=name
)
def test_other_models_refuse_missing_values(model, iris, quantise):
    ours = quantise(model.fit(iris.x, iris.y), iris.x)
    with pytest.raises(ls.ArgumentError, match="feature 2 of row 1 is missing"):
        ours.predict([[1, 2, 3, 4], [1, 2, None, 4]])


def test_early_stopping_and_native_boosters(cancer, quantise):
    model = xgboost.XGBClassifier(early_stopping_rounds=3, learning_rate=1)
    model.fit(cancer.x, cancer.y, eval_set=[(cancer.held_x, cancer.held_y)], verbose=False)
    assert_same_classes(quantise(model, cancer.x, bits=14), model, cancer.x)
    booster = model.get_booster()
    expected = booster.inplace_predict(cancer.x)
    assert quantise(booster, cancer.x, 14).predict(cancer.x) == pytest.approx(expected, abs=0.01)
    booster = lightgbm.LGBMClassifier(**LIGHT).fit(cancer.x, cancer.y).booster_
    expected = booster.predict(cancer.x)
    assert quantise(booster, cancer.x, 14).predict(cancer.x) == pytest.approx(expected, abs=0.01)


def test_xgboost_with_a_vector_in_each_leaf(wine, quantise):
    model = xgboost.XGBClassifier(**FEW, multi_strategy="multi_output_tree").fit(wine.x, wine.y)
    assert_own_answers(quantise(model, wine.x), model, wine.x, wine.held_x)


def test_bins_follow_the_quantiles(quantise):
    """Equal bins would put all but a few of these rows in the first."""
    x = np.exp(np.linspace(0, 30, 600))[:, None]
    y = np.arange(600) // 40
    ours = quantise(tree.DecisionTreeClassifier().fit(x, y), x, bits=4)
    assert ours.score(x, y) == 1


def test_splits_within_a_bin_share_its_rows(quantise):
    """The bins hold 0 to 9, 10 to 19 and 20 to 29, and each of the ten trees splits at 12.5."""
    x = np.arange(30)[:, None]
    model = ensemble.RandomForestRegressor(10, bootstrap=False).fit(x, x[:, 0] > 12)
    found = quantise(model, x, bits={"inputs": 2}).predict([[5], [15], [25]])
    assert found == pytest.approx([0, 0.7, 1], abs=0.02)


def test_a_common_value_wastes_no_bins(quantise):
    x = np.append(np.zeros(1000), np.arange(1, 141))[:, None]
    y = np.append(np.zeros(1000, int), 1 + np.arange(140) // 10)
    assert quantise(tree.DecisionTreeClassifier().fit(x, y), x, bits=4).score(x, y) == 1


def test_with_bits_rows_beyond_the_calibration_range_are_clipped(diabetes, quantise):
    ours = quantise(linear_model.Ridge().fit(diabetes.x, diabetes.y), diabetes.x, bits=6)
    ends = [diabetes.x.min(axis=0), diabetes.x.max(axis=0)]
    assert np.array_equal(ours.predict([[-1e300] * 10, [np.inf] * 10]), ours.predict(ends))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ensemble.AdaBoostClassifier(n_estimators=2), "AdaBoostClassifier is not supported"),
        (xgboost.XGBRegressor(**FEW, booster="gblinear"), "gblinear is not supported"),
        (lightgbm.LGBMRegressor(**LIGHT, linear_tree=True), "linear leaves are not supported"),
        (
            ensemble.GradientBoostingRegressor(**FEW, init=linear_model.Ridge()),
            "would answer differently",
        ),
    ],
)
def test_what_cannot_be_imported_is_named(model, message, iris, quantise):
    with pytest.raises(ls.CompileError, match=message):
        quantise(model.fit(np.rint(iris.x * 10), iris.y), np.rint(iris.x * 10))


def test_mistakes(iris, quantise):
    model = linear_model.Ridge()
    with pytest.raises(ls.CompileError, match="NotFittedError"):
        quantise(model, iris.x)
    with pytest.raises(ls.CompileError, match="a dict is not a model"):
        quantise({}, iris.x)
    with pytest.raises(ls.CompileError, match="several labels"):
        quantise(tree.DecisionTreeClassifier().fit(iris.x, np.eye(3)[iris.y]), iris.x)
    model.fit(iris.x, iris.y)
    for rows, options, message in [
        (iris.x[:, :3], {}, "has 3 features"),
        (iris.x[0], {}, "at least two rows"),
        (iris.x[[0, 0]], {}, "all the same"),
        (iris.x, {"bits": 1}, "from 2 to 16, not 1"),
        (iris.x, {"bits": 4.5}, "an integer"),
        (iris.x, {"bits": {"input": 4}}, "unknown key 'input'"),
        (iris.x, {"bits": {"activations": 11}}, "from 2 to 10"),
        (iris.x, {"clip": "no"}, "True, False or None, not 'no'"),
        (iris.x, {"output": "labels"}, "'scores' or 'label'"),
        (iris.x, {"output": "label"}, "needs a classifier"),
    ]:
        with pytest.raises(ls.Error, match=message):
            quantise(model, rows, **options)
    ours = quantise(model, iris.x)
    for call, message in [
        (lambda: ours.predict(iris.x[0]), r"shape \(n, 4\), not \(4,\); a single row"),
        (lambda: ours.predict([[1, 2, 3, "four"]]), "feature 3 of row 0 is 'four'"),
        (lambda: ours.predict(iris.x, fhe=True), "'disable', 'simulate' or 'execute'"),
        (lambda: ours.predict(iris.x, executor=object()), "needs fhe='execute'"),
    ]:
        with pytest.raises(ls.Error, match=message):
            call()


def test_an_offset_in_the_targets_does_not_hide_a_wrong_import(iris, quantise):
    model = PLSRegression().fit(iris.x, iris.y + 1e6)
    with pytest.raises(ls.CompileError, match="PLSRegression has a setting"):
        quantise(model, iris.x)
