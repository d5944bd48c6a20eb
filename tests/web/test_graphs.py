"""The layers that a client runs give onnxruntime's numbers in JavaScript."""

import re

import numpy as np
import onnx
import pytest
from both_clients import check_features, encoding, in_javascript

from lutsmith.deploy.javascript.operators import OPERATORS
from lutsmith.ml.importers.client_graphs import import_client
from lutsmith.ml.importers.onnx_operators import CURVES

IMAGES = np.random.default_rng(0).normal(size=(3, 4, 5, 6))
TOKENS = np.array([[0, 4, 2], [1, 1, -5]])
SEQUENCE = "s = Constant<value_ints=[5, 1, 24]>() a = Reshape(x, s)"
UNARY = (
    "Abs Asinh Atan Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu GlobalAveragePool GlobalMaxPool"
    " HardSigmoid HardSwish LeakyRelu LogSoftmax Mish Neg Reciprocal Relu Round Selu Sigmoid Sign"
    " Sin Sinh Softmax Softplus Softsign Tanh ThresholdedRelu Dropout Flatten Squeeze Transpose"
)
# `w2_3` is a random constant of the shape [2, 3], and `i2_n1` the integers [2, -1].
GRAPHS = [
    *(f"y = {name}(x)" for name in UNARY.split()),
    *(f"a = Sigmoid(x) y = {name}(a)" for name in ("Acos", "Asin", "Atanh", "Log", "Sqrt", "Tan")),
    *(f"y = {name}(x, w5_1)" for name in ("Add", "Sub", "Mul", "Div", "PRelu")),
    *(f"y = {name}(w6, x, w4_1_1)" for name in ("Max", "Min", "Sum", "Mean")),
    *(
        f"a = Round(x) b = Round(w6) c = {name}(a, b) y = Where(c, x, w1)"
        for name in ("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")
    ),
    *(
        f"a = Less(x, w6) b = Less(x, w5_1) c = {name}(a, b) d = Not(c) y = CastLike(d, x)"
        for name in ("And", "Or", "Xor")
    ),
    *(
        f"y = Reduce{name}<keepdims=0>(x, i1_n1)"
        for name in ("Sum", "Mean", "Max", "Min", "Prod", "L1", "L2", "SumSquare")
    ),
    "y = ReduceMean(x)",
    "a = Cosh(x) b = Acosh(a) y = Pow(a, b)",
    "a = Round(x) b = Log(a) c = IsNaN(b) d = IsInf(b) e = Or(c, d) y = Cast<to=1>(e)",
    "a = Mul(x, x) b = Sub(x, a) y = Cast<to=6>(b)",
    'y = Gelu<approximate="tanh">(x)',
    "a = Constant<value_float=0.3>() y = Clip(x, , a)",
    "y = Shrink<bias=0.2>(x)",
    "y = Softmax<axis=1>(x)",
    "y = ArgMax<axis=2, keepdims=0>(x)",
    "a = Sign(x) y = ArgMin<axis=-1, select_last_index=1>(a)",
    "a = Constant<value_int=2>() y = CumSum<exclusive=1, reverse=1>(x, a)",
    "y = LayerNormalization<axis=2>(x, w5_6, w6)",
    "y = InstanceNormalization(x, w4, w4)",
    "v = Exp(w4) m = Sin(w4) y = BatchNormalization(x, w4, m, m, v)",
    "a = Transpose<perm=[0, 1, 3, 2]>(x) y = MatMul(x, a)",
    "a = MatMul(x, w6) y = MatMul(w4, a)",
    "a = Flatten<axis=2>(x) y = Gemm<transA=1, transB=1, alpha=0.5, beta=2.0>(a, w3_4, w3)",
    "y = Conv<pads=[1, 0, 2, 1], strides=[2, 1], dilations=[1, 2], group=2>(x, w6_2_3_2, w6)",
    'y = Conv<auto_pad="SAME_UPPER", strides=[2, 2]>(x, w2_4_1_1)',
    'y = Conv<auto_pad="SAME_LOWER", strides=[2, 2]>(x, w2_4_2_3)',
    "y = MaxPool<kernel_shape=[2, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1>(x)",
    "y = AveragePool<kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1>(x)",
    "y = AveragePool<kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1], ceil_mode=1,"
    " count_include_pad=1>(x)",
    "a, b = Split<axis=1, num_outputs=2>(x) y = Concat<axis=-1>(b, w1_2_5_1, a)",
    "a = Slice(x, i4, i0, i2, in2) s = Shape(a) b = Expand(w1, s) y = Mul(a, b)",
    'a = Pad<mode="reflect">(x, i0_0_1_2_0_0_2_0) y = Pad(a, i0_1_0_0_0_0_0_1, w)',
    "a = Gather<axis=2>(x, i3_n1) y = Resize(a, , , i1_4_4_9)",
    "s = Constant<value_float=0.01>() a = QuantizeLinear(x, s) y = DequantizeLinear(a, s)",
    "s = Abs(w4) z = Cast<to=3>(i1_n2_3_0) a = QuantizeLinear<block_size=0>(x, s, z)"
    " y = DequantizeLinear(a, s, z)",
    f'{SEQUENCE} y = LSTM<hidden_size=2, direction="bidirectional">(a, w2_8_24, w2_8_2, w2_16)',
    f"{SEQUENCE} o, h, y = LSTM<hidden_size=2>(a, w1_8_24, w1_8_2, , , w1_1_2, w1_1_2)",
    f"{SEQUENCE} y = GRU<hidden_size=2, linear_before_reset=1>(a, w1_6_24, w1_6_2, w1_12)",
    f'{SEQUENCE} o, y = GRU<hidden_size=2, direction="reverse">(a, w1_6_24, w1_6_2, w1_12)',
]
OLDER_GRAPHS = [
    "y = Softmax(x)",
    "y = Clip<min=-0.5>(x)",
    "y = ReduceMax<axes=[2]>(x)",
    "y = Pad<pads=[0, 0, 1, 0, 0, 0, 0, 2]>(x)",
]


def case(nodes, rows=IMAGES, opset=21):
    port = f"{'float' if rows.dtype == float else 'int64'}{[1, *rows.shape[1:]]}"
    header = f'<ir_version: 10, opset_import: ["": {opset}]>'
    model = onnx.parser.parse_model(f"{header} g ({port} x) => (float y) {{ {nodes} }}")
    for name in sorted(set(re.findall(r"\b(?:w[\d_]*|in?\d[\dn_]*)\b", nodes))):
        numbers = [int(own.replace("n", "-")) for own in re.findall(r"n?\d+", name)]
        random = np.random.default_rng(list(name.encode()))
        value = np.array(numbers if name[0] == "i" else np.float32(random.normal(size=numbers)))
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    step, shape, _ = import_client(model, rows)
    return [step], shape, rows


def test_each_operator(node):
    cases = {nodes: case(nodes) for nodes in GRAPHS}
    cases |= {(10, nodes): case(nodes, opset=10) for nodes in OLDER_GRAPHS}
    for nodes in ("y = Gather(w5_2, x)", "y = Gather<axis=1>(w2_5_3, x)"):
        cases[nodes] = case(nodes, TOKENS)
    cases["Swish"] = case("y = Swish<alpha=2.0>(x)", opset=24)
    check_features(node, cases, 1e-5)
    # The importer of networks may itself leave any of the CURVES to the client.
    assert set(CURVES) <= set(OPERATORS) <= set(re.findall(r"\w+", str(list(cases))))


def test_a_token_that_the_embedding_lacks_is_refused(node):
    own, shape, _ = case("y = Gather(w5_2, x)", TOKENS)
    (found,) = in_javascript(node, [encoding(own, shape, [[0, 5, 0], [0, 0.5, 0], [0, None, 0]])])
    assert found == [
        "ArgumentError: the client's layers look up 5 among 5 entries",
        "ArgumentError: feature 1 is 0.5, but the model takes int64",
        "ArgumentError: feature 1 is missing, and this model has no rule for that",
    ]


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        (
            "a = SequenceEmpty() b = SequenceInsert(a, x) y = ConcatFromSequence<axis=0>(b)",
            "sequences",
        ),
        ("y = Hardmax(x)", "(Hardmax): JavaScript lacks this operator"),
        ('y = Resize<mode="linear">(x, , , i1_4_7_7)', "(Resize): it interpolates"),
        ("a, y = MaxPool<kernel_shape=[2, 2]>(x)", "(MaxPool): JavaScript lacks its last outputs"),
        (f"{SEQUENCE} y = GRU<hidden_size=2, clip=0.1>(a, w1_6_24, w1_6_2)", "(GRU): it sets clip"),
    ],
)
def test_a_node_that_cannot_be_lowered_is_named(node, nodes, reason):
    (refusal,) = in_javascript(node, [encoding(*case(nodes))])
    assert refusal.startswith("LutsmithError: JavaScript cannot run this model")
    assert refusal.endswith(reason)
