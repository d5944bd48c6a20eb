"""By default, a network gets a precision with which it keeps its answers."""

import numpy as np
import onnx
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import ml

from .test_onnx import DENSE, ROWS, expected, network

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def fitted(kind, sizes, data):
    network = kind(hidden_layer_sizes=sizes, solver="lbfgs", alpha=1, random_state=0)
    return make_pipeline(StandardScaler(), network).fit(data.x, data.y)


@pytest.mark.parametrize("sizes", [[8], [6, 6]])
def test_a_classifier_keeps_its_labels(sizes, cancer, quantise):
    model = fitted(MLPClassifier, sizes, cancer)
    ours = quantise(model, cancer.x)
    assert ours.agreement == np.mean(ours.predict(cancer.x) == model.predict(cancer.x)) >= 0.995


def test_a_regressor_keeps_its_outputs(diabetes, quantise):
    model = fitted(MLPRegressor, [8], diabetes)
    ours, wanted = quantise(model, diabetes.x), model.predict(diabetes.x)
    is_close = np.abs(ours.predict(diabetes.x) - wanted) < 0.01 * np.ptp(wanted)
    assert np.mean(is_close) >= ours.agreement >= 0.995


def test_easy_rows_calibrate_for_hard_ones_too(iris):
    model = fitted(MLPClassifier, [4], iris)
    is_easy = model.predict_proba(iris.x).max(axis=1) > 0.95
    ours = ml.compile(model, iris.x[is_easy])
    assert not is_easy.all()
    assert np.array_equal(ours.predict(iris.x, fhe="simulate"), model.predict(iris.x))


def test_misread_tables_are_allowed_for(iris):
    model = fitted(MLPClassifier, [4], iris)
    ours = ml.compile(model, iris.x, approximate=True)
    levels = ours._compiled.codec.encode(iris.x)
    scores = [ours.circuit.simulate(row, noise=True, seed=seed) for seed, row in enumerate(levels)]
    assert np.array_equal(np.argmax(scores, axis=1), model.predict(iris.x))


def test_no_neuron_clips_a_row_that_is_taken(quantise):
    x = np.linspace(0, 100, 50)[:, None]
    model = MLPRegressor(hidden_layer_sizes=[2, 1], max_iter=1).fit(x, x[:, 0])
    # The second neuron is dead on the calibration rows.
    model.coefs_ = [np.array([[1.0, 1]]), np.array([[1.0], [2]]), np.array([[1.0]])]
    model.intercepts_ = [np.array([0.0, -150]), np.zeros(1), np.zeros(1)]
    ours, rows = quantise(model, x), [[-140], [120], [240]]
    assert ours.predict(rows) == pytest.approx(model.predict(rows), rel=0.02, abs=1)
    with pytest.raises(ls.ArgumentError, match="feature 0 of row 0 reaches the model as 260"):
        ours.predict([[260]])
    clipped = quantise(model, x, clip=True).predict([[260]])
    assert clipped == pytest.approx(model.predict([[250]]), rel=0.03)


def test_a_network_that_cannot_keep_its_answers_says_how_close_it_came(iris):
    model, x = fitted(MLPClassifier, [2], iris), np.vstack([iris.x, 1e9 * iris.x[:1]])
    with pytest.raises(ls.CompileError, match=r"the best agreement is [3-6]\d\.\d%"):
        ml.compile(model, x)
    with pytest.warns(UserWarning, match="leaves out bits=None: at no precision"):
        report = ml.report(model, x, iris.x, iris.y, bits=[3, None])
    assert [entry.bits for entry in report.entries] == [3]


@pytest.mark.parametrize("last", ["Softmax", "Identity"])
def test_plain_outputs_keep_their_values_and_their_labels(last, quantise):
    model = network(DENSE + f"r = Relu(h) s = MatMul(r, square) y = {last}(s)")
    found, wanted = quantise(model, ROWS).predict(ROWS), expected(model, ROWS)
    assert np.array_equal(found.argmax(axis=1), wanted.argmax(axis=1))
    if last == "Identity":
        assert np.all(np.abs(found - wanted) < 0.01 * np.ptp(wanted, axis=0))


def test_pooling_alone_needs_no_table(quantise):
    model = network("y = GlobalMaxPool(x)")
    wanted = expected(model, ROWS)
    assert np.all(np.abs(quantise(model, ROWS).predict(ROWS) - wanted) < 0.01 * np.ptp(wanted, 0))


def test_an_activation_that_is_not_finite_in_the_headroom_is_refused(quantise):
    with pytest.raises(ls.CompileError, match=r"(?s)Log, in node 0, is not finite.*give bits"):
        quantise(network("y = Log(x)"), np.abs(ROWS) + 0.1)


def test_outputs_that_tie_exactly_do_not_count_against_a_precision():
    draw = np.random.default_rng(8)
    shapes = {"w": (4, 6), "b": (6,), "v": (6, 3)}
    weights = {name: np.float32(draw.normal(size=shape) / 2) for name, shape in shapes.items()}
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> g (float[n, 4] x) => (float[n, 3] y)'
        "{ h = Gemm(x, w, b) a = Relu(h) y = MatMul(a, v) }"
    )
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights.values(), weights))
    rows = np.float32(draw.normal(size=(150, 4)))
    hidden = np.maximum(rows @ weights["w"] + weights["b"], 0)
    assert not hidden.any(axis=1).all()
    assert np.allclose(ml.compile(model, rows).predict(rows), hidden @ weights["v"], atol=0.05)
