"""Networks that were quantised already keep their own grids, against onnxruntime."""

from unittest.mock import Mock

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

from lutsmith import CompileError, ml
from lutsmith.ml.models.networks import Affine
from lutsmith.ml.quantisation import methods
from lutsmith.ml.quantisation.staircases import find_thresholds, staircases

from .test_onnx import ROWS, expected, network
from .test_onnx_quantised import GRIDS, POOL, Reader, number, rounded

NEW_ROWS = 3 * np.random.default_rng(2).normal(size=(40, 2, 6, 6)).astype(np.float32)
"""They reach levels that the calibration rows do not."""
FRONT = GRIDS + number("least", -3, "int8") + "iq = QuantizeLinear(x, t, z) "
FRONT += "ic = Clip(iq, least, top) i = DequantizeLinear(ic, t, z) "


def weights(name):
    """As Brevitas exports them."""
    return rounded(name, f"{name}_")


def layers(private):
    return [type(layer).__name__ for layer in private._compiled.model.layers]


def dense(activation, last="square_"):
    body = FRONT + weights("dense") + weights("square") + "f = Flatten(i) h = MatMul(f, dense_) "
    return network(body + activation + rounded("r", "a") + f"y = MatMul(a, {last})")


@pytest.mark.parametrize(
    "activation",
    [
        "r = Relu(h) ",
        "v = Abs(five) n = BatchNormalization(h, five, five, five, v) r = Relu(n) ",
        "g = Sigmoid(h) r = Mul(h, g) ",
        "e = Tanh(h) " + rounded("e", "b", "t") + "r = Identity(b) ",
    ],
    ids=["rising", "some falling", "dipping", "composed"],
)
def test_activations_keep_their_levels(activation, quantise):
    model = dense(activation)
    private = quantise(model, ROWS)
    assert layers(private) == ["Staircases"]
    assert private.predict(NEW_ROWS) == pytest.approx(expected(model, NEW_ROWS), abs=1e-5)


def test_the_circuit_follows_uneven_stairs():
    model = dense("e = Sigmoid(h) r = Mul(h, e) ")
    found = ml.compile(model, ROWS, sanitize=False).predict(NEW_ROWS[:4], fhe="simulate")
    assert found == pytest.approx(expected(model, NEW_ROWS[:4]), abs=1e-5)


def test_narrow_sums_are_tables(quantise):
    body = FRONT + weights("filters") + "c = Conv(i, filters_, four) r = Relu(c) "
    model = network(body + rounded("r", "a") + f"p = {POOL} (a) y = Flatten(p)")
    private = quantise(model, ROWS)
    assert layers(private) == ["Tables", "Maxima"]
    assert private.predict(NEW_ROWS) == pytest.approx(expected(model, NEW_ROWS), abs=1e-6)


def test_only_the_last_weights_may_be_off_the_grid(quantise):
    model = dense("r = Relu(h) ", last="square")
    private, wanted = quantise(model, ROWS), expected(model, NEW_ROWS)
    assert layers(private) == ["Staircases"]
    assert private.predict(NEW_ROWS) == pytest.approx(wanted, abs=2e-4 * float(np.ptp(wanted)))


def test_a_label_needs_one_step_for_all_scores(quantise):
    body = FRONT + weights("dense") + "f = Flatten(i) h = MatMul(f, dense_) y = Mul(h, five)"
    found = quantise(model := network(body), ROWS, output="label").predict(NEW_ROWS)
    assert np.array_equal(found, expected(model, NEW_ROWS).argmax(axis=1))


def test_an_activation_off_the_grid_is_searched_for(quantise):
    body = FRONT + weights("dense") + "f = Flatten(i) h = MatMul(f, dense_) r = Tanh(h) "
    private = quantise(network(body + "y = MatMul(r, square)"), ROWS)
    assert layers(private) == ["Tables"]
    assert private.agreement == 1


@pytest.fixture
def eight_bits(tmp_path):
    body = "f = Flatten(x) h = Gemm(f, dense, five) a = Relu(h) y = MatMul(a, square)"
    original = network(body, "(float[1, 2, 6, 6] x) => (float[1, 5] y)", opset=21)
    options = {"per_channel": True, "op_types_to_quantize": ["Gemm", "MatMul", "Relu"]}
    options["extra_options"] = {"OpTypesToExcludeOutputQuantization": ["MatMul"]}
    quantization.quantize_static(original, tmp_path / "model.onnx", Reader(), **options)
    return onnx.load(tmp_path / "model.onnx")


def test_eight_bits_are_exact_if_no_precision_serves(eight_bits, monkeypatch):
    monkeypatch.setattr(methods, "cheapest_network", Mock(side_effect=CompileError("too coarse")))
    private, wanted = ml.compile(eight_bits, ROWS, sanitize=False), expected(eight_bits, NEW_ROWS)
    assert layers(private) == ["Staircases"]
    assert private.predict(NEW_ROWS) == pytest.approx(wanted, abs=1e-5)
    assert private.predict(NEW_ROWS[:2], fhe="simulate") == pytest.approx(wanted[:2], abs=1e-5)


def test_eight_bits_are_rounded_again_if_that_keeps_the_labels(eight_bits, quantise):
    eight_bits.graph.node.append(onnx.helper.make_node("Softmax", ["y"], ["chances"]))
    eight_bits.graph.output[0].name = "chances"
    private = quantise(eight_bits, ROWS)
    assert layers(private) == ["Tables"]
    assert np.array_equal(private.predict(ROWS).argmax(1), expected(eight_bits, ROWS).argmax(1))


def test_every_threshold_is_in_its_place():
    def activation(sums):
        return np.clip(np.floor((sums - [700, 90, 0]) / [37.3, -5.1, np.inf]), -9, 20) + 9

    sums = np.tile(np.arange(2000)[:, None], 3)
    thresholds = find_thresholds(activation, sums[::50], activation(sums[::50]))
    layer = staircases(Affine.dense(np.eye(3), 0), thresholds, activation(thresholds).astype(int))
    assert np.array_equal(layer.trace(sums + layer.sums.bias.astype(int)), activation(sums))
