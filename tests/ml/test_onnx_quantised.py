"""Networks that were quantised already, against onnxruntime."""

import numpy as np
import onnx
import pytest
from onnxruntime import quantization

import lutsmith as ls
from lutsmith.ml.importers import import_model

from .test_onnx import DENSE, ROWS, assert_imports, expected, network, outputs

POOL = "MaxPool <kernel_shape = [2, 2], strides = [2, 2]>"


def number(name, value, kind="float"):
    return f"{name} = Constant <value = {kind} {{{value}}}> () "


GRIDS = number("s", 0.25) + number("t", 0.4) + number("z", 1, "int8") + number("top", 4, "int8")


def rounded(source, target, scale="s"):
    """As Brevitas exports fewer bits than eight."""
    return (
        f"{target}q = QuantizeLinear({source}, {scale}, z) {target}c = Clip({target}q, , top) "
        f"{target} = DequantizeLinear({target}c, {scale}, z) "
    )


def kinds(imported):
    return [type(layer).__name__ for layer in imported.model.layers]


class Reader(quantization.CalibrationDataReader):
    def __init__(self):
        self.rows = ({"x": row[None]} for row in ROWS)

    def get_next(self):
        return next(self.rows, None)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"per_channel": True, "activation_type": quantization.QuantType.QUInt8},
        {
            "weight_type": quantization.QuantType.QInt4,
            "activation_type": quantization.QuantType.QUInt4,
        },
    ],
)
def test_what_onnxruntime_quantises(options, tmp_path):
    body = "c = Conv <pads = [1, 1, 1, 1]> (x, same, two) r = Relu(c) f = Flatten(r) "
    body += "h = Gemm(f, dense, five) a = Relu(h) y = MatMul(a, square)"
    original = network(body, "(float[1, 2, 6, 6] x) => (float[1, 5] y)", opset=21)
    quantization.quantize_static(original, tmp_path / "model.onnx", Reader(), **options)
    model = onnx.load(tmp_path / "model.onnx")
    imported, wanted = import_model(model, ROWS), expected(model, ROWS)
    assert kinds(imported) in (["Neurons"] * 2, ["Neurons"] * 3)
    assert outputs(imported, ROWS) == pytest.approx(wanted, abs=0.005 * float(np.ptp(wanted)))


def test_quantisers_join_the_activation_before_a_pool():
    body = GRIDS + rounded("x", "i") + "c = Conv(i, filters) r = Relu(c) " + rounded("r", "a")
    body += f"p = {POOL} (a) f = Flatten(p) " + rounded("f", "g", "t") + "y = ReduceSum(g)"
    model = network(body)
    assert kinds(assert_imports(model)) == ["Neurons", "Maxima"]


def test_values_on_a_grid_are_not_rounded_to_it_again():
    body = GRIDS + "c = Conv(x, filters) " + rounded("c", "a") + f"p = {POOL} (a) "
    body += rounded("p", "b") + f"k = Average{POOL[3:]} (a) y = Add(b, k)"
    assert kinds(assert_imports(network(body))) == ["Neurons", "Maxima"]


def test_the_client_rounds_the_input(quantise):
    model = network(GRIDS + rounded("x", "i") + "f = Flatten(i) y = MatMul(f, dense)")
    assert kinds(assert_imports(model)) == []
    ours, rows = quantise(model, ROWS), 1e6 * np.abs(ROWS[:2])
    assert ours.predict(rows) == pytest.approx(expected(model, rows), abs=0.02)
    with pytest.raises(ls.ArgumentError, match="feature 0 of row 0 is missing"):
        ours.predict(rows * np.nan)


@pytest.mark.parametrize(("step", "layers"), [(0.001, []), (0.5, ["Neurons"])])
def test_the_outputs_are_rounded_only_if_that_changes_answers(step, layers):
    body = number("s", step) + number("z", 0, "int16") + DENSE
    body += "q = QuantizeLinear(h, s, z) y = DequantizeLinear(q, s, z)"
    assert kinds(assert_imports(network(body, opset=21), tolerance=0.001)) == layers


def test_probabilities_are_not_rounded():
    body = DENSE + "p = Softmax(h) "
    model = network(GRIDS + body + rounded("p", "y"))
    assert kinds(assert_imports(model, network(body + "y = Identity(p)"))) == []


def test_a_tie_may_fall_either_way():
    """A quarter of these averages lie midway between two levels."""
    body = GRIDS + rounded("x", "i", "t") + f"p = Average{POOL[3:]} (i) " + rounded("p", "a", "t")
    model = network(body + "y = Neg(a)")
    errors = np.abs(outputs(import_model(model, ROWS), ROWS) - expected(model, ROWS))
    assert np.median(errors) < 1e-6
    assert errors.max() < 0.401


@pytest.mark.parametrize(
    ("node", "function"),
    [
        ("Quant <signed = 1, narrow = 1> (h, s, o, b)", lambda v: np.rint(v).clip(-3, 3)),
        (
            'IntQuant <signed = 0, narrow = 0, rounding_mode = "FLOOR"> (h, s, b, b)',
            lambda v: np.floor(v).clip(-3, 4),
        ),
        ("BipolarQuant(h, s)", lambda v: np.where(v < 0, -1, 1)),
        ("Trunc(h, s, o, w, b)", lambda v: np.rint(v) // 2),
        ("Trunc <signed = 1> (h, s, o, w, d, b)", lambda v: 2 * (np.rint(v) // 2).clip(-4, 3)),
    ],
)
def test_qonnx(node, function):
    values = {"s": 0.25, "d": 0.5, "o": 0, "b": 3, "w": 4}
    body = "".join(number(*item) for item in values.items()) + DENSE
    imported = import_model(network(body + f"a = qonnx.custom_op.general.{node} y = Neg(a)"), ROWS)
    sums = expected(network(DENSE + "y = Identity(h)"), ROWS)
    assert kinds(imported) == ["Neurons"]
    assert outputs(imported, ROWS) == pytest.approx(-0.25 * function(sums / 0.25))
