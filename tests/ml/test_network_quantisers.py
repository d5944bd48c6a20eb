"""The means by which a network gets by with few bits: rounding, ramps, limits and straightening."""

import zipfile

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier, MLPRegressor

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml.models.networks import Affine, Network, Neurons
from lutsmith.ml.quantisation.ramps import find_ramp
from lutsmith.ml.quantisation.straightening import straightened
from lutsmith.ml.quantisation.weight_rounding import roundings

from .test_onnx import ROWS, expected, network

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def relu(sums):
    return np.maximum(sums, 0)


@pytest.fixture(scope="module")
def digits():
    x, y = load_digits(return_X_y=True)
    model = MLPClassifier((32,), learning_rate_init=0.01, max_iter=40, random_state=0)
    return model.fit(x[:900] / 16, y[:900]), x[:900] / 16, x[900:] / 16, y[900:]


@pytest.mark.parametrize("window", [64, 6])
def test_rounding_errors_cancel_on_new_rows(window):
    random = np.random.default_rng(0)
    rows, new_rows = random.normal(size=(2, 1000, 1)) + 0.2 * random.normal(size=(2, 1000, 64))
    is_read = (np.arange(64) - np.arange(0, 64, 2)[:, None]) % 64 < window
    weights = random.normal(size=is_read.shape) * is_read
    layer = Neurons("relu", Affine.dense(weights, 0), relu, np.arange(32))
    model = Network(np.arange(64), [layer], Affine.dense(np.ones((1, 32)), 0, 64))
    rounded = roundings(model, rows, np.ones(64))[0](np.ones(64), np.ones(32)).toarray()
    ours, nearest = (np.var(new_rows @ (w - weights).T) for w in (rounded, np.rint(weights)))
    assert ours < nearest / 2
    assert not rounded[~is_read].any()


@pytest.mark.parametrize(
    ("activation", "is_ramp"),
    [
        (relu, True),
        (lambda x: 3 * relu(1 - 2 * x) - 5, True),
        (lambda x: -relu(x), True),
        (lambda x: np.clip(x, 0, 6), True),
        (lambda x: relu(x - 50), True),
        (lambda x: relu(x - 99), True),
        (lambda x: np.clip(x, 40, 41), True),
        (lambda x: np.maximum(x, 0.01 * x), False),
        (lambda x: x * special.expit(x), False),
        (lambda x: np.clip(np.rint(4 * x), 0, 255), False),
        (np.sign, False),
        (np.tanh, False),
    ],
)
def test_a_ramp_is_the_activation_everywhere(activation, is_ramp):
    ends = np.array([[-1.0], [1]])
    ramp = find_ramp(activation, 4 * ends, 100 * ends, np.arange(1))
    assert (ramp is not None) == is_ramp
    sums = np.linspace(-100, 100, 5001)[:, None]
    assert ramp is None or np.allclose(ramp(sums), activation(sums))


@pytest.mark.parametrize(
    "middle",
    [
        "a = Relu(c) m = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (a)",
        "a = Relu(c) m = Add(a, x)",
        "l = Constant <value_float = 0.0> () h = Constant <value_float = 1.5> () m = Clip(c, l, h)",
        "m = LeakyRelu(c)",
    ],
)
def test_convolutions_keep_their_outputs_on_new_rows(middle, quantise):
    model = network(f"c = Conv <pads = [1, 1, 1, 1]> (x, same) {middle} y = GlobalAveragePool(m)")
    rows = np.random.default_rng(2).normal(size=(100, *ROWS.shape[1:])).astype(np.float32)
    wanted = expected(model, rows)
    errors = np.abs(quantise(model, ROWS).predict(rows) - wanted)
    assert np.mean(errors < 0.01 * np.ptp(wanted, axis=0)) > 0.98


def test_a_clipped_ramp_is_the_same_in_the_circuit():
    low, high = (f"{n} = Constant <value_float = {v}> ()" for n, v in (("l", 0.0), ("h", 0.5)))
    body = f"{low} {high} s = MatMul(x, square) a = Clip(s, l, h) t = MatMul(a, square)"
    model = network(f"{body} y = Softmax(t)", "(float[N, 5] x) => (float[] y)")
    rows = ROWS.reshape(-1, 6)[:12, :5]
    ours = ml.compile(model, rows, sanitize=False)
    assert np.array_equal(ours.predict(2 * rows, fhe="simulate"), ours.predict(2 * rows))


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_sum_in_two_parts_is_the_same_sum(activation, iris, monkeypatch):
    monkeypatch.setattr("lutsmith.ml.quantisation.integer_networks._WIDEST_NOISY_SUM", 0)
    model = MLPClassifier((3, 3), activation, solver="lbfgs", alpha=1, random_state=0)
    ours = ml.compile(model.fit(iris.x, iris.y), iris.x)
    rows = np.vstack([iris.held_x, 1.3 * iris.held_x])
    assert np.array_equal(ours.decision_function(rows, "simulate"), ours.decision_function(rows))


def test_training_rows_calibrate_for_new_rows(digits, quantise):
    model, rows, new_rows, _ = digits
    assert np.mean(quantise(model, rows).predict(new_rows) == model.predict(new_rows)) >= 0.995


def test_a_pixel_that_was_hardly_lit_may_be_bright(digits, quantise):
    model, rows, new_rows, _ = digits
    dim, bright = rows.copy(), new_rows[:20].copy()
    dim[0, 0], bright[:, 0] = 0.001, 1
    assert np.array_equal(quantise(model, dim).predict(bright), model.predict(bright))


@pytest.mark.parametrize("clip", [False, True])
def test_a_neuron_far_past_its_calibration_never_wraps(clip, monkeypatch, tmp_path):
    monkeypatch.setattr("lutsmith.ml.quantisation.integer_networks._MOST_UNLIMITED", 0)
    x = np.random.default_rng(0).normal(size=(200, 16))
    model = MLPClassifier((2,), max_iter=1).fit(x, x[:, 0] > 0)
    model.coefs_ = [np.sign(x[:2].T), np.array([[1.0], [-0.25]])]
    ours, far = ml.compile(model, x, clip=clip, sanitize=False), 6 * np.sign(x[:1])
    scores = ours.decision_function(x[:9])
    assert np.array_equal(ours.decision_function(x[:9], fhe="simulate"), scores)
    for fhe in ("disable", "simulate"):
        if clip:
            assert ours.decision_function(far, fhe=fhe) == ours.decision_function(far) > max(scores)
        else:
            with pytest.raises(ls.ArgumentError, match="drives a neuron far past"):
                ours.predict(far, fhe=fhe)
    ours.client.save(tmp_path / "client")
    with zipfile.ZipFile(tmp_path / "client") as archive:
        assert b"frontend" not in archive.read("circuit.client")


def test_straightening_keeps_the_function():
    random = np.random.default_rng(0)
    layer = Neurons("relu", Affine.dense(random.normal(size=(8, 4)), 2), relu, np.arange(8))
    model = Network(np.arange(4), [layer], Affine.dense(random.normal(size=(2, 12)), 1))
    rows = random.normal(size=(200, 4))
    assert np.allclose(straightened(model, rows, 5).scores(9 * rows), model.scores(9 * rows))


def test_approximate_scores_stray_as_much_as_encrypted_ones(digits):
    model, rows, new_rows, labels = digits
    ours = ml.compile(model, rows, bits=4, approximate=True, sanitize=False)
    levels = ours._compiled.codec.encode(new_rows)
    noiseless = ours._compiled.codec.scores([ours.circuit.simulate(row) for row in levels])
    modelled, simulated = (ours.decision_function(new_rows, fhe) for fhe in ("disable", "simulate"))
    ratio = np.var(modelled - noiseless) / np.var(simulated - noiseless)
    assert 0.7 < ratio < 1.5
    assert np.array_equal(ours.decision_function(new_rows[5:9]), modelled[5:9])
    assert ours.score(new_rows, labels) == np.mean(modelled.argmax(axis=1) == labels)
    assert ours.agreement == np.mean(ours.predict(rows) == model.predict(rows))


@pytest.fixture(scope="module")
def two_layers(digits):
    rows = digits[1][:200]
    model = MLPRegressor(hidden_layer_sizes=(48, 16), max_iter=20, random_state=0)
    return model.fit(rows, rows[:, 20]), rows


@pytest.mark.filterwarnings("error:with approximate")
def test_fine_weights_and_features_still_take_one_rotation_a_neuron(two_layers):
    bits = {"inputs": 16, "weights": 16, "activations": 5}
    ours = ml.compile(*two_layers, bits=bits, approximate=True, sanitize=False)
    assert ours.circuit.stats.blind_rotations <= 48 + 16


def test_a_setting_that_takes_many_rotations_is_not_silent(two_layers):
    with pytest.warns(UserWarning, match=r"64 neurons take [\d,]+ rotations.*activations=5"):
        ml.compile(*two_layers, bits=9, approximate=True, sanitize=False)


def test_sums_of_sparse_rows_are_those_of_dense_ones():
    random = np.random.default_rng(0)
    weights, rows = random.integers(2**40, size=(2, 20, 20)) >> np.array([0, 24])[:, None, None]
    sums = Affine(sparse.csr_array(weights), np.ones(20, np.int64))
    for units in (rows, rows >> 12):
        assert np.array_equal(sums(units), units @ weights.T + 1)
        assert np.array_equal(sums(sparse.csr_array(units)), units @ weights.T + 1)
