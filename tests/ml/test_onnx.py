"""ONNX models, against onnxruntime."""

import itertools

import numpy as np
import onnx
import onnxruntime
import pytest

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml.importers import import_model, onnx_operators

WEIGHTS = {
    "dense": (72, 5), "dense_t": (5, 72), "five": (5,), "square": (5, 5), "last": (6, 3),
    "front": (4, 6), "six": (6,), "filters": (4, 2, 3, 3), "grouped": (4, 1, 2, 3), "four": (4,),
    "same": (2, 2, 3, 3), "two": (2,), "slopes": (2, 1, 1), "extra": (1, 1, 6, 6), "wide": (72,),
}  # fmt: skip


def network(body, signature="(float[N, 2, 6, 6] x) => (float[] y)", opset=20):
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}]> g {signature} {{ {body} }}'
    )
    draw = np.random.default_rng(0).normal
    used = {name for node in model.graph.node for name in node.input}
    for name in sorted(used & WEIGHTS.keys()):
        weights = draw(0, 0.3, WEIGHTS[name]).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    return model


def expected(model, rows):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return np.concatenate([session.run(None, {"x": row[None]})[0] for row in rows])


def outputs(imported, rows):
    return imported.head.predict(imported.scores(rows))


def assert_imports(model, original=None, tolerance=1e-4):
    imported = import_model(model, ROWS)
    assert outputs(imported, ROWS) == pytest.approx(
        expected(original or model, ROWS), abs=tolerance
    )
    return imported


def ints(name, *values):
    return f"{name} = Constant <value_ints = {list(values)}> () "


ROWS = np.random.default_rng(1).normal(size=(24, 2, 6, 6)).astype(np.float32)
DENSE = "f = Flatten(x) h = MatMul(f, dense) "
BODIES = [
    "f = Flatten(x) y = Gemm <transB = 1, alpha = 0.5, beta = 2.0> (f, dense_t, five)",
    "y = MatMul(x, last)",
    "y = MatMul(front, x)",
    "y = MatMul(x, six)",
    "y = Conv(x, filters, four)",
    "y = Conv <pads = [1, 0, 2, 1], strides = [2, 1], dilations = [1, 2]> (x, filters)",
    'y = Conv <group = 2, auto_pad = "SAME_LOWER"> (x, grouped, four)',
    "c = Conv(x, filters) r = Relu(c) y = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (r)",
    "c = Conv(x, filters) p = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (c) y = Tanh(p)",
    "y = MaxPool <kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1> (x)",
    "y = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)",
    "y = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1> (x)",
    "y = GlobalAveragePool(x)",
    "y = GlobalMaxPool(x)",
    ints("a", 2, -1) + "y = ReduceMean <keepdims = 0> (x, a)",
    ints("a", 2, 3) + "r = Relu(x) y = ReduceMax <keepdims = 0> (r, a)",
    "v = Abs(two) r = Relu(x) y = BatchNormalization(r, two, two, two, v)",
    "c = Conv <pads = [1, 1, 1, 1]> (x, same) r = Relu(c) s = Add(r, x) y = Elu(s)",
    "r = Relu(x) y = Concat <axis = 1> (r, extra, x)",
    ints("s", 0, -1, 9) + "t = Transpose <perm = [0, 3, 1, 2]> (x) y = Reshape(t, s)",
    ints("p", 0, 0, 1, 0, 0, 0, 0, 2) + "k = Constant <value_float = 3.0> () y = Pad(x, p, k)",
    "a, b = Split <axis = 1, num_outputs = 2> (x) r = Relu(a) y = Sub(b, r)",
    ints("i", 0) + ints("m", -1) + "s = Shape(x) n = Gather(s, i) t = Concat <axis = 0> (n, m) "
    "y = Reshape(x, t)",
    "y = PRelu(x, slopes)",
    DENSE + "s = Sigmoid(h) w = Mul(h, s) y = MatMul(w, square)",
    DENSE + "c = Greater(h, five) n = Neg(h) w = Where(c, h, n) y = MatMul(w, square)",
    *(
        DENSE + f"a = {name}(h) y = MatMul(a, square)"
        for name in ["Erf", "Gelu", "HardSwish", "LeakyRelu", "Mish", "Selu", "Sigmoid", "Softplus"]
    ),
    *(DENSE + f"a = {name}(h) y = Identity(a)" for name in ["LogSoftmax", "Sigmoid", "Softmax"]),
]


@pytest.mark.parametrize("body", BODIES)
def test_operators(body, quantise):
    model = network(body)
    wanted = expected(model, ROWS)
    assert_imports(model)
    found = quantise(model, ROWS, bits=10).predict(ROWS)
    assert found.shape == wanted.shape
    assert np.abs(found - wanted).mean() < 0.003 * np.ptp(wanted)


PADS = "pads = [0, 0, 0, 0]", "pads = [1, 0, 1, 1]", 'auto_pad = "SAME_LOWER"', 'auto_pad = "VALID"'


@pytest.mark.parametrize(
    "pool", ["MaxPool <", "AveragePool <", "AveragePool <count_include_pad = 1,"]
)
def test_pools(pool):
    for pads, dilation, stride, ceil in itertools.product(PADS, (1, 2), (1, 2), (0, 1)):
        steps = f"dilations = [{dilation}, 1], strides = [{stride}, 2], ceil_mode = {ceil}"
        assert_imports(network(f"y = {pool} kernel_shape = [3, 2], {pads}, {steps}> (x)"))


def test_a_dilated_convolution_may_find_its_own_pads():
    body = "y = Conv <dilations = [2, 2], {}> (x, filters)"
    settings = 'auto_pad = "SAME_UPPER"', "pads = [2, 2, 2, 2]"
    assert_imports(*(network(body.format(pads)) for pads in settings))


@pytest.mark.parametrize("opset", [7, 9, 11, 13, 14, 15])
def test_batch_normalisation_uses_the_stored_statistics(opset):
    body = "v = Abs(two) y = BatchNormalization <momentum = 0.9> (x, two, two, two, v)"
    assert_imports(network(body, opset=opset))


@pytest.mark.parametrize("link", ["Softmax", "LogSoftmax"])
def test_softmax_took_all_later_axes_before_opset_13(link):
    assert_imports(network(f"y = {link}(x)", opset=12))
    with pytest.raises(ls.CompileError, match=f"{link}, in node 0, .* a row's scores"):
        import_model(network(f"y = {link}(x)", opset=13), ROWS)


def test_versions_and_types_that_onnxruntime_lacks():
    body = "c = Conv(x, filters) e = Elu(c) y = Mul(e, c)"
    newest = network(body, opset=onnx.defs.onnx_opset_version() + 1)
    newest.ir_version = onnx.IR_VERSION + 1
    assert_imports(newest, network(body))
    assert_imports(network(body, opset=6), network(body))
    for name, dtype, tolerance in ("double", "d", 1e-4), ("float16", "e", 0.05):
        model = network(body, f"({name}[N, 2, 6, 6] x) => ({name}[] y)")
        (filters,) = model.graph.initializer
        weights = onnx.numpy_helper.to_array(filters).astype(dtype)
        filters.CopyFrom(onnx.numpy_helper.from_array(weights, filters.name))
        assert_imports(model, network(body), tolerance)


def test_a_difference_from_onnxruntime_is_traced_to_its_node(monkeypatch):
    monkeypatch.setitem(onnx_operators._OPERATORS, "Tanh", lambda node: node.operands[0])
    with pytest.raises(ls.CompileError, match="Tanh, in node 'odd', has a setting"):
        import_model(network(DENSE + "[odd] t = Tanh(h) y = MatMul(t, square)"), ROWS)


@pytest.mark.parametrize(
    ("curve", "layers"), [("a = Tanh(f)", 0), ("t = Mul(f, wide) a = Tanh(t)", 1)]
)
def test_the_client_applies_a_first_curve_unless_it_has_weights(curve, layers):
    imported = assert_imports(network(f"f = Flatten(x) {curve} y = MatMul(a, dense)"))
    assert len(imported.model.layers) == layers


def test_an_activation_made_of_several_operators_is_one_table():
    body = "d = Div(h, five) e = Erf(d) a = Add(e, five) g = Mul(h, a) y = MatMul(g, square)"
    assert len(import_model(network(DENSE + body), ROWS).model.layers) == 1


def test_a_file_with_convolution_pooling_and_a_shortcut_compiles(tmp_path):
    model = network(
        "c = Conv <strides = [3, 3]> (x, same) r = Relu(c) m = GlobalMaxPool(r) "
        "a = GlobalAveragePool(x) s = Add(m, a) f = Flatten(s) y = Softmax(f)"
    )
    onnx.save(model, tmp_path / "model.onnx")
    ours = ml.compile(tmp_path / "model.onnx", ROWS.reshape(24, -1), bits=5)
    rows = np.concatenate([ROWS, 100 * np.sign(ROWS)])
    assert np.array_equal(ours.predict(rows, fhe="simulate"), ours.predict(rows))
    assert np.abs(ours.predict(ROWS) - expected(model, ROWS)).mean() < 0.05


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("r = Relu(x) [norm] y = LRN <size = 2> (r)", "operator LRN, in node 'norm', is not supp"),
        ("c = Conv <pads = [1, 1, 1, 1]> (x, same) y = Mul(c, x)", "Mul, in node 1, .* two diff"),
        ("y = MatMul(x, x)", "MatMul, in node 0, .* two tensors"),
        (DENSE + "s = Softmax(h) y = MatMul(s, square)", "Softmax, in node 2, .* the last step"),
        ("f = Flatten(x) y = MatMul(f, square)", r"node 1 \(MatMul\) of the ONNX model fails"),
        ("[own] y = my.Relu(x)", "Relu, in node 'own', is not supported from the domain 'my'"),
        ("c = my.Neg(six) y = Add(x, c)", "Neg, in node 0, is not supported from the domain 'my'"),
        ("y = Relu(x, x)", r"node 0 \(Relu\) of the ONNX model fails"),
        (ints("a", -3) + "y = ReduceMax(x, a)", "ReduceMax, in node 1, .* within each channel"),
        ("i = Cast <to = 7> (x) y = Gather(dense, i)", r"(?s)node 1, .* embedding.*ml\.Hybrid"),
        ("y, i = MaxPool <kernel_shape = [2, 2]> (x)", "MaxPool, in node 0, .* indices"),
        ("y, s, z = DynamicQuantizeLinear(x)", "(?s)in node 0, .* QDQ format"),
        ("y = Identity(five)", "does not depend on the input"),
    ],
)
def test_what_is_not_supported_is_named(body, message):
    with pytest.raises(ls.CompileError, match=message):
        ml.compile(network(body), ROWS)


def test_the_standard_domain_may_go_by_its_long_name(quantise):
    short, long = network("y = Relu(x)"), network("y = ai.onnx.Relu(x)")
    long.opset_import[0].domain = "ai.onnx"
    assert np.array_equal(*(quantise(model, ROWS, bits=6).predict(ROWS) for model in (long, short)))
    assert long.graph.node[0].domain == "ai.onnx"


@pytest.mark.parametrize(
    ("signature", "rounding"),
    [("float", "Identity"), ("double", "Cast <to = 1>"), ("double", "Identity")],
)
def test_a_row_is_rounded_to_the_type_that_the_model_reads(signature, rounding, quantise):
    body = f"r = {rounding} (x) d = Constant <value_float = 20310300.0> () k = CastLike(d, r) "
    model = network(body + "y = Sub(r, k)", f"({signature}[N, 1] x) => (y)")
    days = np.arange(20310301.0, 20310331)[:, None]
    wanted = expected(model, days.astype("f" if signature == "float" else "d"))
    assert np.abs(quantise(model, days).predict(days) - wanted).max() <= 1e-4 * np.ptp(wanted)


def test_mistakes(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    for source, rows, message in [
        (tmp_path / "text.onnx", ROWS, "cannot read .*text.onnx as an ONNX model"),
        (tmp_path / "absent.onnx", ROWS, "No such file"),
        (network("y = Relu(x)"), ROWS[:, 0], r"shape \(n, 2, 6, 6\)"),
        (network("y = Relu(x)"), ROWS * np.nan, "missing or infinite"),
        (network("y = Relu(x)", "(float[8, 72] x) => (float[] y)"), ROWS, "not a batch"),
        (network("y = Add(x, z)", "(float[] x, float[] z) => (float[] y)"), ROWS, "one input"),
    ]:
        with pytest.raises(ls.Error, match=message):
            ml.compile(source, rows)


def test_a_layer_past_the_limit_is_refused():
    model = network("y = Conv(x, many)", "(float[N, 1, 128, 128] x) => (float[] y)")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((512, 1, 3, 3)), "many"))
    with pytest.raises(ls.CompileError, match="73,156,608 products; the limit"):
        ml.compile(model, np.eye(2, 128 * 128))
