"""Clusterings, naive Bayes, support vector machines and calibrated classifiers."""

import pickle

import numpy as np
import pytest
import xgboost
from scipy import sparse
from sklearn import cluster, ensemble, naive_bayes, neighbors, svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV as Calibrated
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import ml

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:.*probability.*:FutureWarning"
)

FOREST = ensemble.RandomForestClassifier(5, max_depth=3, random_state=0)
HAS_TEMPERATURE = "temperature" in Calibrated.__doc__
METHODS = ["sigmoid", "isotonic", *["temperature"] * HAS_TEMPERATURE]


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@pytest.fixture(params=[2, 3])
def data(request, iris):
    """With two classes, the two that overlap. The labels are text."""
    keep = iris.y >= 3 - request.param
    return iris.x[keep], np.array(["a", "b", "c"])[iris.y[keep]], iris.held_x


def assert_same_answers(private, model, rows):
    assert private.agreement == 1
    np.testing.assert_array_equal(private.predict(rows), model.predict(rows))
    if hasattr(model, "predict_proba"):
        expected = model.predict_proba(rows)
        np.testing.assert_allclose(private.predict_proba(rows), expected, atol=5e-3)
    if hasattr(model, "decision_function"):
        expected = model.decision_function(rows)
        error = 1e-3 * np.ptp(expected)
        np.testing.assert_allclose(private.decision_function(rows), expected, atol=error)


@pytest.mark.parametrize(
    "model",
    [
        cluster.KMeans(4, random_state=0),
        cluster.MiniBatchKMeans(2, random_state=0),
        neighbors.NearestCentroid(),
        neighbors.NearestCentroid(priors="empirical", shrink_threshold=0.2),
        naive_bayes.GaussianNB(),
        naive_bayes.MultinomialNB(),
        naive_bayes.ComplementNB(),
        naive_bayes.BernoulliNB(binarize=1.7),
        naive_bayes.CategoricalNB(min_categories=9),
        QuadraticDiscriminantAnalysis(),
        OneVsRestClassifier(LogisticRegression()),
        svm.SVC(kernel="linear", probability=True, random_state=0),
        svm.NuSVC(kernel="linear", decision_function_shape="ovo"),
        scaled(svm.SVC(kernel="poly", coef0=1)),
    ],
    ids=str,
)
def test_a_classifier_keeps_its_answers(quantise, data, model):
    x, y, held = data
    model = clone(model).fit(x, y)
    assert_same_answers(quantise(model, x), model, held)
    labels = quantise(model, x, output="label").predict(held)
    np.testing.assert_array_equal(labels, model.predict(held))
    assert np.mean(quantise(model, x, bits=12).predict(x) == model.predict(x)) > 0.95


@pytest.mark.parametrize("model", [svm.SVC(), svm.SVR(), svm.NuSVR(kernel="poly")], ids=str)
def test_a_kernel_keeps_the_answers_of_the_calibration_rows(quantise, iris, model):
    model = scaled(clone(model)).fit(iris.x, iris.y)
    answers = quantise(model, iris.x).predict(iris.x)
    np.testing.assert_allclose(answers, model.predict(iris.x), atol=0.025)


@pytest.mark.parametrize("break_ties", [False, True])
def test_the_server_settles_tied_votes_as_libsvm_does(break_ties):
    random = np.random.default_rng(0)
    y = np.arange(30) % 3
    x, rows = random.normal(size=(30, 2)) + np.eye(3, 2)[y], random.normal(size=(20_000, 2))
    model = svm.SVC(kernel="linear", break_ties=break_ties).fit(x, y)
    tied = rows[np.ptp(np.rint(model.decision_function(rows)), axis=1) == 0][:8]
    assert len(tied) == 8
    private = ml.compile(model, x, output="label")
    for fhe in ("disable", "simulate"):
        np.testing.assert_array_equal(private.predict(tied, fhe), model.predict(tied))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("inner", [scaled(svm.LinearSVC()), FOREST], ids=["linear", "forest"])
@pytest.mark.parametrize("is_ensemble", [False, True])
def test_calibration_keeps_its_probabilities(quantise, data, method, inner, is_ensemble):
    x, y, held = data
    model = Calibrated(inner, method=method, cv=2, ensemble=is_ensemble).fit(x, y)
    assert_same_answers(quantise(model, x), model, held)
    if is_ensemble or (method == "isotonic" and len(model.classes_) > 2):
        with pytest.raises(ls.CompileError, match="label of this CalibratedClassifierCV"):
            quantise(model, x, output="label")
    else:
        labels = quantise(model, x, output="label").predict(held)
        np.testing.assert_array_equal(labels, model.predict(held))


@pytest.mark.parametrize(
    "inner", [xgboost.XGBClassifier(n_estimators=3), svm.SVC(kernel="linear")], ids=["xgb", "svc"]
)
def test_a_frozen_classifier_is_calibrated(quantise, data, inner):
    x, y, held = data
    y = np.unique(y, return_inverse=True)[1]
    model = Calibrated(FrozenEstimator(scaled(clone(inner)).fit(x, y))).fit(x, y)
    assert_same_answers(quantise(model, x), model, held)


def test_calibrated_networks_keep_their_probabilities(quantise, iris):
    inner = scaled(MLPClassifier((3,), solver="lbfgs", alpha=1, random_state=0))
    model = Calibrated(inner, cv=2).fit(iris.x, iris.y)
    chances = quantise(model, iris.x).predict_proba(iris.x)
    np.testing.assert_allclose(chances, model.predict_proba(iris.x), atol=0.02)


def test_each_fold_of_a_text_classifier_has_its_own_vocabulary(quantise):
    random, y = np.random.default_rng(0), np.arange(40) % 2
    texts = [" ".join(f"w{word}" for word in random.integers(0, 60, 6) + 20 * one) for one in y]
    model = Calibrated(make_pipeline(TfidfVectorizer(), svm.LinearSVC()), cv=2).fit(texts, y)
    assert_same_answers(quantise(model, texts), model, [*texts, "w1 w79 unknown"])


def test_sparse_counts_reach_naive_bayes(quantise):
    counts = sparse.random_array((60, 300), density=0.05, format="csr", random_state=0) * 4
    for model in naive_bayes.MultinomialNB(), naive_bayes.BernoulliNB(binarize=1):
        model.fit(counts, np.arange(60) % 3)
        assert_same_answers(quantise(model, counts), model, counts)


@pytest.mark.parametrize(
    "model",
    [
        neighbors.NearestCentroid(),
        svm.SVC(kernel="linear", probability=True, random_state=0),
        Calibrated(scaled(svm.SVC(kernel="linear")), method="isotonic", cv=2),
    ],
    ids=str,
)
def test_a_stored_client_reads_the_results(iris, model, tmp_path):
    model, rows = clone(model).fit(iris.x, iris.y), iris.held_x[:3]
    private = pickle.loads(pickle.dumps(ml.compile(model, iris.x, sanitize=False)))
    private.client.save(tmp_path / "model.client")
    client = ml.Client.load(tmp_path / "model.client")
    client.keygen()
    results = private.server.run_many(client.encrypt(rows), evaluation_keys=client.evaluation_keys)
    np.testing.assert_array_equal(client.decrypt(results), model.predict(rows))
    np.testing.assert_allclose(client.decrypt_proba(results), model.predict_proba(rows), atol=5e-3)


def test_an_unknown_category_is_named(quantise, iris):
    private = quantise(naive_bayes.CategoricalNB().fit(iris.x, iris.y), iris.x)
    with pytest.raises(ls.ArgumentError, match="feature 1 of row 0 is the category 50"):
        private.predict([[5, 50, 1, 1]])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (svm.SVC(kernel="sigmoid"), "SVC with the kernel 'sigmoid'"),
        (svm.SVC(kernel="poly", degree=5), "degree 5 in 13 features"),
        (neighbors.NearestCentroid("manhattan"), "the metric 'manhattan'"),
        (cluster.BisectingKMeans(2), "BisectingKMeans is not supported"),
        (OneVsRestClassifier(FOREST), "OneVsRestClassifier of RandomForestClassifier"),
        (Calibrated(scaled(svm.SVC(kernel="sigmoid")), cv=2), "the kernel 'sigmoid'"),
    ],
)
def test_a_model_is_refused_before_it_is_run(wine, model, message):
    model = clone(model).fit(wine.x, wine.y)
    model.predict = None
    with pytest.raises(ls.CompileError, match=message):
        ml.compile(model, wine.x)
