"""What each ONNX operator does to the tensors of one row.

ONNX's reference evaluator gives the meaning of constants, reshapes and elementwise operators, which
it computes in doubles. It errs on pools and normalisation, and the final check is onnxruntime's.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.onnx_loading import label_of
from lutsmith.ml.importers.onnx_quantisers import dequantiser, level_range, quantiser
from lutsmith.ml.importers.onnx_windows import BEYOND, explicit_pads, windows
from lutsmith.ml.importers.tensors import NetworkBuilder, Tensor

CURVES = """
    Abs Acos Acosh And Asin Asinh Atan Atanh Cast CastLike Ceil Celu Clip Cos Cosh Div Elu Equal Erf
    Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish LeakyRelu Less LessOrEqual Log Max
    Min Mish Mul Not Or Pow PRelu Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Swish Tan Tanh ThresholdedRelu Where
""".split()  # noqa: SIM905
SUMS = "Add", "Mean", "Neg", "Sub", "Sum"
_MOVES = "Expand Flatten Gather Reshape Slice Split Squeeze Tile Transpose Unsqueeze".split()  # noqa: SIM905
LINEAR_QUANTISERS = "DequantizeLinear", "QuantizeLinear"
LINKS = {"LogSoftmax": "log_softmax", "Sigmoid": "sigmoid", "Softmax": "softmax"}
_FLOATS = onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE
_INTEGER_KERNELS = "QLinear", "QGemm", "DynamicQuantize", "MatMulInteger", "ConvInteger"
_HYBRID = "run the layers up to it on the client, with ml.Hybrid(client=front, server=back)"


def _widened(value: Any) -> Array:
    """All floats are doubles, as the evaluator mixes no types."""
    array = np.asarray(value)
    return array.astype(float) if array.dtype.kind == "f" else array


class Node:
    """One node of a graph, with its operands: tensors, constant arrays, or None if left out."""

    def __init__(
        self,
        proto: Any,
        opsets: dict[str, int],
        net: NetworkBuilder,
        operands: list[Any],
    ) -> None:
        self.operator, self.net = str(proto.op_type), net
        self.title = f"the ONNX operator {self.operator}, in node {label_of(proto)},"
        self.attributes = {a.name: onnx.helper.get_attribute_value(a) for a in proto.attribute}
        self.tensors = [operand for operand in operands if isinstance(operand, Tensor)]
        self.opset, self._proto, self._opsets = opsets[""], proto, opsets
        # Constants are folded in their own type, since a last bit can move a weight by a level.
        floats = {x.dtype for x in operands if isinstance(x, np.ndarray) and x.dtype.kind == "f"}
        self._widens = bool(self.tensors) or len(floats) > 1
        self.operands: list[Any] = [
            _widened(x) if self._widens and isinstance(x, np.ndarray) else x for x in operands
        ]
        if self.operator.startswith(_INTEGER_KERNELS):
            self.refuse("", "quantise statically, in the QDQ format")
        is_alias = proto.domain == "com.microsoft" and self.operator in LINEAR_QUANTISERS
        if proto.domain and not is_alias:
            self.refuse(f"from the domain {proto.domain!r}")
        if self.tensors and self.operator == "MaxPool" and any(proto.output[1:]):
            self.refuse("with indices as a second output")

    def refuse(self, why: str = "", advice: str = "") -> NoReturn:
        raise CompileError(f"{self.title} is not supported {why}".rstrip(), advice)

    def evaluate(self, operands: Sequence[Any]) -> list[Array]:
        proto = onnx.NodeProto()
        proto.CopyFrom(self._proto)
        proto.input[:] = ["" if x is None else f"operand {i}" for i, x in enumerate(operands)]
        feeds = {name: x for name, x in zip(proto.input, operands, strict=True) if name}
        # Some operators are defined by functions, which the evaluator expands only for known types.
        kinds = {name: onnx.helper.np_dtype_to_tensor_dtype(x.dtype) for name, x in feeds.items()}
        inputs = [onnx.helper.make_tensor_value_info(name, kinds[name], None) for name in feeds]
        outputs = list(map(onnx.helper.make_empty_tensor_value_info, proto.output))
        graph = onnx.helper.make_graph([proto], "node", inputs, outputs)
        results: Any = ReferenceEvaluator(graph, opsets=self._opsets).run(None, feeds)
        return list(map(_widened if self._widens else np.asarray, results))

    def settle_pads(self, kernel: Sequence[int], attributes: Mapping[str, Any]) -> None:
        if attributes.get("auto_pad", b"NOTSET") != b"NOTSET":
            self.attributes["pads"] = explicit_pads(self.tensors[0].shape, kernel, attributes)

    def split(self, count: int) -> list[Any]:
        """The one tensor, then `count` constants."""
        if len(self.tensors) > 1 or self.tensors[0] is not self.operands[0]:
            if self.operator == "Gather":
                self.refuse("where the input chooses the entries, as in an embedding", _HYBRID)
            self.refuse("where its parameters depend on the input")
        return [*self.operands, *[None] * count][: count + 1]


def _is_linear(node: Node) -> bool:
    if node.operator in ("Mul", "Div") and len(node.tensors) == 1:
        return node.operator == "Mul" or node.operands[0] is node.tensors[0]
    return node.operator in SUMS


def _sum(node: Node, shape: tuple[int, ...]) -> Tensor:
    def at(ones: int | None) -> Array:
        places = enumerate(node.operands)
        given = [
            np.full(shape, float(i == ones)) if isinstance(x, Tensor) else x for i, x in places
        ]
        return node.evaluate(given)[0]

    places = [place for place, x in enumerate(node.operands) if isinstance(x, Tensor)]
    weights = np.stack([at(place) - at(None) for place in places], axis=-1)
    positions = np.stack([np.broadcast_to(p, shape) for p in _positions(node.tensors)], axis=-1)
    return node.net.mix(node.tensors, positions, weights, at(None))


def _elementwise(node: Node) -> Tensor:
    first, is_linear = node.tensors[0], _is_linear(node)
    if node.operator == "Cast" and node.attributes["to"] in _FLOATS and not first.curve:
        return first
    shape = np.broadcast_shapes(*(x.shape for x in node.operands if x is not None))
    if any(tensor.base is not first.base or tensor.shape != shape for tensor in node.tensors):
        if is_linear:
            return _sum(node, shape)
        if len(node.tensors) > 1:
            node.refuse("between two different tensors that depend on the input")
        spread = node.net.pick([first], np.broadcast_to(first.positions(), shape))
        node.operands[[x is first for x in node.operands].index(True)] = first = spread
    parts = [x.function if isinstance(x, Tensor) else x for x in node.operands]

    def function(values: Array) -> Array:
        return node.evaluate([part(values) if callable(part) else part for part in parts])[0]

    # A malformed node fails now, while it can be named.
    node.evaluate([np.ones(shape) if isinstance(x, Tensor) else x for x in node.operands])
    inherited = next((tensor.curve for tensor in node.tensors if tensor.curve), None)
    return Tensor(first.base, shape, function, inherited if is_linear else node.title)


def _quantiser(node: Node) -> Tensor | Array:
    """QuantizeLinear and DequantizeLinear. Levels are held as doubles, like all else."""
    operands: list[Any] = node.split(2) if node.tensors else [*node.operands, None]
    x, scale, zero = operands[:3]
    if node.operator == "DequantizeLinear":
        function, curve = dequantiser(x.shape, scale, zero, node.attributes), None
    elif ends := level_range(zero, node.attributes):
        function, curve = quantiser(x.shape, scale, zero, ends, node.attributes), node.title
    else:
        node.refuse("to floats", "quantise to integers")
    if not isinstance(x, Tensor):
        return np.asarray(function(x))
    inner = x.function
    return Tensor(x.base, x.shape, lambda values: function(inner(values)), x.curve or curve)


def _positions(tensors: Sequence[Tensor]) -> list[Array]:
    starts = np.cumsum([0, *(tensor.size for tensor in tensors[:-1])])
    return [start + tensor.positions() for start, tensor in zip(starts, tensors, strict=True)]


def _move(node: Node) -> list[Tensor]:
    tensor, *parameters = node.split(len(node.operands) - 1)
    moved = node.evaluate([tensor.positions(), *parameters])
    return [node.net.pick([tensor], positions) for positions in moved]


def _concat(node: Node) -> Tensor:
    own = iter(_positions(node.tensors))
    positions = [
        next(own) if isinstance(x, Tensor) else np.full(x.shape, -1) for x in node.operands
    ]
    constants = [np.zeros(x.shape) if isinstance(x, Tensor) else x for x in node.operands]
    return node.net.pick(node.tensors, node.evaluate(positions)[0], node.evaluate(constants)[0])


def _pad(node: Node) -> Tensor:
    tensor, *parameters = node.split(len(node.operands) - 1)
    # What padding adds is the same whatever the tensor holds.
    constants = node.evaluate([np.zeros(tensor.shape), *parameters])[0]
    numbered = node.evaluate([tensor.positions() + 1.0, *parameters])[0] - constants
    return node.net.pick([tensor], np.rint(numbered).astype(int) - 1, constants)


def _product(node: Node) -> Tensor:
    """Gemm and MatMul."""
    a, b, bias = [*node.operands, None][:3]
    if len(node.tensors) > 1 or isinstance(bias, Tensor):
        node.refuse("between two tensors that depend on the input")
    left, right = (
        (x.positions() if isinstance(x, Tensor) else x * node.attributes.get("alpha", 1))
        for x in (a, b)
    )
    left = left.T if node.attributes.get("transA") else left
    right = right.T if node.attributes.get("transB") else right
    if left.ndim > 1 and right.ndim > 1:
        left = left[..., None, :]
    if right.ndim > 1:
        right = right.swapaxes(-1, -2)
        right = right[..., None, :, :] if left.ndim > 1 else right
    positions, weights = (left, right) if isinstance(a, Tensor) else (right, left)
    bias = 0 if bias is None else bias * node.attributes.get("beta", 1)
    return node.net.mix(node.tensors, positions, weights, bias)


def _conv(node: Node) -> Tensor:
    tensor, weights, bias = node.split(2)
    groups, (outputs, channels, *kernel) = node.attributes.get("group", 1), weights.shape
    node.settle_pads(kernel, node.attributes)
    found = windows(tensor.shape, kernel, node.attributes)
    batch, _, *places, size = found.shape
    columns = np.moveaxis(found.reshape(batch, groups, channels, -1, size), 2, 3)
    positions = columns.reshape(batch, groups, 1, -1, channels * size)
    filters = weights.reshape(groups, -1, 1, channels * size)
    bias = 0 if bias is None else bias.reshape(groups, -1, 1)
    return Tensor(node.net.mix([tensor], positions, filters, bias).base, (batch, outputs, *places))


def _pool(node: Node) -> Tensor:
    (tensor,) = node.split(0)
    kernel = node.attributes.get("kernel_shape", tensor.shape[2:])
    # onnxruntime pads a pool as if it were not dilated.
    node.settle_pads(kernel, {**node.attributes, "dilations": [1] * len(kernel)})
    positions = windows(tensor.shape, kernel, node.attributes)
    if "Max" in node.operator:
        return node.net.maxima(tensor, positions)
    counted = positions > BEYOND if node.attributes.get("count_include_pad") else positions >= 0
    return node.net.mix([tensor], positions, 1 / counted.sum(axis=-1, keepdims=True))


def _reduce(node: Node) -> Tensor:
    tensor, axes = node.split(1)
    axes = list(node.attributes.get("axes", () if axes is None else axes))
    if not axes and not node.attributes.get("noop_with_empty_axes"):
        axes = list(range(len(tensor.shape)))
    last = np.moveaxis(tensor.positions(), axes, range(-len(axes), 0))
    shape = node.evaluate([np.zeros(tensor.shape), *node.operands[1:]])[0].shape
    positions = last.reshape(*shape, -1)
    if node.operator == "ReduceMax":
        if not axes or any(axis % len(tensor.shape) < 2 for axis in axes):
            node.refuse("except within each channel, as pooling")
        return node.net.maxima(tensor, positions)
    weight = 1 / positions.shape[-1] if node.operator == "ReduceMean" else 1
    return node.net.mix([tensor], positions, np.full(1, weight))


def _batch_normalization(node: Node) -> Tensor:
    tensor, *parameters = node.split(4)
    if node.attributes.get("training_mode"):
        node.refuse("in training mode")
    # With spatial=0, before opset 9, there are parameters for each element and not each channel.
    scale, bias, mean, variance = (
        p.reshape(*p.shape, *[1] * (len(tensor.shape) - 1 - p.ndim)) for p in parameters
    )
    gain = scale / np.sqrt(variance + node.attributes.get("epsilon", 1e-5))
    inner = tensor.function
    return Tensor(
        tensor.base, tensor.shape, lambda x: (inner(x) - mean) * gain + bias, tensor.curve
    )


_OPERATORS: dict[str, Callable[[Node], Any]] = {
    **dict.fromkeys([*CURVES, *SUMS], _elementwise),
    **dict.fromkeys(_MOVES, _move),
    **dict.fromkeys(["AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool"], _pool),
    **dict.fromkeys(["Dropout", "Identity"], lambda node: node.operands[0]),
    **dict.fromkeys(["Gemm", "MatMul"], _product),
    **dict.fromkeys(["ReduceMax", "ReduceMean", "ReduceSum"], _reduce),
    **dict.fromkeys(["Shape", "Size"], lambda n: n.evaluate([n.operands[0].positions()])),
    "BatchNormalization": _batch_normalization,
    "Concat": _concat,
    "Conv": _conv,
    "Pad": _pad,
}


def apply(node: Node) -> list[Any]:
    """The node's outputs."""
    if node.operator == "CastLike" and not isinstance(node.operands[0], Tensor) and node.tensors:
        return [node.operands[0].astype(float)]
    if node.operator in LINEAR_QUANTISERS:
        return [_quantiser(node)]
    if node.operator == "Clip":  # A quantiser's levels are doubles here, so their ends must be too.
        dtype = float if node.tensors else node.operands[0].dtype
        node.operands = [x.astype(dtype) if isinstance(x, np.ndarray) else x for x in node.operands]
    if not node.tensors:
        return node.evaluate(node.operands)
    if node.operator in ("Softmax", "LogSoftmax"):
        node.refuse("except as the last step, over a row's scores")
    if node.operator not in _OPERATORS:
        node.refuse("", _HYBRID)
    results = _OPERATORS[node.operator](node)
    return results if isinstance(results, list) else [results]
