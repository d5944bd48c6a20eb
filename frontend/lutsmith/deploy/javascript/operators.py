"""ONNX's operators that compute, in terms of `loops`.

Each function takes a node's operands and then its attributes, under ONNX's names, so a node with
any other attribute is refused, unless that has its default. The first operand is a tensor, and a
later one may be a constant array. A parameter `opset` gets the version of the operators.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.deploy.javascript.loops import Tensor
from lutsmith.errors import Error
from lutsmith.ml.importers.onnx_windows import explicit_pads

# loops.js has a function of each of these names.
_ARITHMETIC = (
    "Abs Acos Acosh Add And Asin Asinh Atan Atanh Ceil Cos Cosh Div Erf Exp Floor Log Mul Neg Not"
    " Or Pow Reciprocal Round Sigmoid Sign Sin Sinh Softplus Sqrt Sub Tan Tanh Xor"
)
_TESTS = "Equal Greater GreaterOrEqual IsNaN Less LessOrEqual"


def _elementwise(name: str, dtype: str | None = None) -> Callable[..., Tensor]:
    return lambda x, *others: x(name, *others, dtype=dtype)


def _variadic(name: str) -> Callable[..., Tensor]:
    return lambda *all: functools.reduce(lambda x, other: x(name, other), all)


def _numpy_type(kind: int) -> str:
    return onnx.helper.tensor_dtype_to_np_dtype(kind).name


def _constant(operand: Any) -> Any:
    if isinstance(operand, Tensor):
        raise Error("an operand that must be constant depends on the row")
    return np.asarray(operand)


def _along(x: Tensor, values: Any, axis: int) -> Tensor:
    """One value for each place on an axis of `x`, or one for all."""
    if math.prod(values.shape) == 1:
        return x.loops.tensor(values).reshaped()
    return x.loops.tensor(values).reshaped(-1, *[1] * (len(x.shape[axis:]) - 1))


def _clip(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else x("Max", min)
    return x if max is None else x("Min", max)


def _below_zero(x: Tensor, other: Tensor) -> Tensor:
    return x("Less", 0, dtype="bool")("Where", other, x, dtype=x.dtype)


def _gelu(x: Tensor, *, approximate: str = "none") -> Tensor:
    if approximate == "tanh":
        return x * (((x * x * x * 0.044715 + x) * math.sqrt(2 / math.pi))("Tanh") + 1) * 0.5
    return x * ((x / math.sqrt(2))("Erf") + 1) * 0.5


def _quantise(
    x: Tensor,
    scale: Any,
    zero: Any = None,
    *,
    axis: int = 1,
    output_dtype: int = 0,
) -> Tensor:
    dtype = _numpy_type(output_dtype or onnx.TensorProto.UINT8) if zero is None else str(zero.dtype)
    if "int" not in dtype:
        raise Error(f"it gives {dtype}")
    count = 2 ** int(dtype.rpartition("int")[2])
    least = 0 if dtype.startswith("u") else -count // 2
    levels = (x / _along(x, scale, axis))("Round")
    levels = levels if zero is None else levels + _along(x, _constant(zero).astype(float), axis)
    return _clip(levels, least, least + count - 1)("Identity", dtype="int32")


def _dequantise(x: Tensor, scale: Any, zero: Any = None, *, axis: int = 1) -> Tensor:
    if zero is not None:
        x = x("Sub", _along(x, _constant(zero).astype(float), axis), dtype="float64")
    return x("Mul", _along(x, scale, axis), dtype=str(scale.dtype))


def _gather(x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    axis %= len(x.shape)
    before, (length, *after) = x.shape[:axis], x.shape[axis:]
    outer, inner = math.prod(before), math.prod(after)
    firsts = np.arange(outer)[:, None, None] * length * inner + np.arange(inner)
    places = indices("Index", length, dtype="int64").reshaped(-1, 1) * inner + firsts
    return x.loops.take([x], places, x.dtype).reshaped(*before, *indices.shape, *after)


# Sums along axes.


def _reduction(reduce: Callable[[Tensor, Sequence[int]], Tensor]) -> Callable[..., Tensor]:
    def operator(
        x: Tensor, axes: Any = None, *, keepdims: int = 1, noop_with_empty_axes: int = 0
    ) -> Tensor:
        chosen = [] if axes is None else _constant(axes).tolist()
        chosen = chosen or ([] if noop_with_empty_axes else list(range(len(x.shape))))
        found = reduce(x, chosen)
        return found if keepdims else found.viewed(lambda layout: layout.squeeze(tuple(chosen)))

    return operator


def _softmax(is_logarithm: bool) -> Callable[..., Tensor]:
    def operator(x: Tensor, *, opset: int, axis: int | None = None) -> Tensor:
        # Before version 13, it flattens all axes from this one on.
        axes = [-1 if axis is None else axis]
        axes = axes if opset >= 13 else list(range(len(x.shape))[1 if axis is None else axis :])
        shifted = x - x.folded("Max", axes)
        total = (weights := shifted("Exp")).folded("Add", axes)
        return shifted - total("Log") if is_logarithm else weights / total

    return operator


def _first(fold: str) -> Callable[..., Tensor]:
    def operator(
        x: Tensor, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
    ) -> Tensor:
        places = _along(x, np.arange(x.shape[axis]), axis)
        other, choice = (0, "Max") if select_last_index else (x.shape[axis] - 1, "Min")
        found = x("Equal", x.folded(fold, [axis]))("Where", places, other, dtype="int64")
        found = found.folded(choice, [axis])
        return found if keepdims else found.viewed(lambda layout: layout.squeeze(axis))

    return operator


def _running_sum(x: Tensor, axis: Any, *, exclusive: int = 0, reverse: int = 0) -> Tensor:
    axis = _constant(axis).item()
    counted = np.tri(x.shape[axis], k=-exclusive, dtype=bool)
    terms = x.viewed(lambda layout: np.moveaxis(layout, axis, -1))[..., None, :]
    sums = x.loops.apply("Where", [counted.T if reverse else counted, terms, 0], x.dtype, "Add", 1)
    return sums.viewed(lambda layout: np.moveaxis(layout, -1, axis))


def _standardised(x: Tensor, first_axis: int, epsilon: float) -> Tensor:
    centred = x - x.mean(axes := range(len(x.shape))[first_axis:])
    return centred / ((centred * centred).mean(axes) + epsilon)("Sqrt")


def _layer_norm(
    x: Tensor,
    scale: Any,
    bias: Any = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
) -> Tensor:
    scaled: Tensor = _standardised(x, axis, epsilon) * scale
    return scaled if bias is None else scaled + bias


def _instance_norm(x: Tensor, scale: Any, bias: Any, *, epsilon: float = 1e-5) -> Tensor:
    return _standardised(x, 2, epsilon) * _along(x, scale, 1) + _along(x, bias, 1)


def _batch_norm(x: Tensor, *statistics: Any, epsilon: float = 1e-5, momentum: float = 0) -> Tensor:
    scale, bias, mean, variance = (_along(x, own, 1) for own in statistics)
    return (x - mean) / (variance + epsilon)("Sqrt") * scale + bias


def _matmul(x: Tensor, other: Any) -> Tensor:
    y = x.loops.tensor(other)
    if len(y.shape) > 1:
        y = y.viewed(lambda layout: layout.swapaxes(-1, -2))
        if len(x.shape) > 1:
            x, y = x[..., None, :], y[..., None, :, :]
    return x.loops.apply("Mul", [x, y], x.dtype, "Add", 1)


def _gemm(
    x: Tensor,
    y: Any,
    bias: Any = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    x, y = (
        own.viewed(np.transpose) if is_transposed else own
        for own, is_transposed in [(x, transA), (x.loops.tensor(y), transB)]
    )
    product = _matmul(x, y) * alpha
    return product if bias is None else product + x.loops.tensor(bias) * beta


# Windows.


def _windows(
    x: Tensor,
    fill: float,
    kernel_shape: Sequence[int],
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
    padding: float | None = None,
) -> Tensor:
    """[batch, channel, places..., kernel...]. `fill` is what `ceil_mode` adds, and any padding."""
    sizes, rank = np.array(x.shape[2:]), len(kernel_shape)
    steps, gaps = (np.array(own or [1] * rank) for own in (strides, dilations))
    spans = (np.array(kernel_shape) - 1) * gaps + 1
    if auto_pad.startswith("SAME"):
        # Where windows leave out more than one place, runtimes differ in which.
        if gaps.max() > 1 or np.any((sizes - 1) % steps > spans):
            raise Error("it has auto_pad, and its windows have gaps")
        settings = {"auto_pad": auto_pad.encode(), "strides": steps}
        pads = explicit_pads(x.shape, kernel_shape, settings)
    before, after = np.reshape(pads or [0] * 2 * rank, (2, rank))
    # A last window may overhang, if it starts before the padding does.
    room = before + sizes + after - spans
    overhang = -room % steps * ceil_mode
    overhang = np.where(room + overhang < before + sizes, overhang, 0)
    places = np.arange(math.prod(x.shape)).reshape(x.shape) + 2
    for place, widths in enumerate([(before, after), (0 * overhang, overhang)]):
        places = np.pad(places, [(0, 0), (0, 0), *zip(*widths, strict=True)], constant_values=place)
    if places.shape != x.shape:
        x = x.loops.take([[fill if padding is None else padding, fill], x], places, x.dtype)
    kept: Any = (..., *(slice(None, None, step) for step in (*steps, *gaps)))
    return x.viewed(lambda a: sliding_window_view(a, tuple(spans), tuple(range(2, 2 + rank)))[kept])


def _convolution(
    x: Tensor, weights: Any, bias: Any = None, *, group: int = 1, **window: Any
) -> Tensor:
    outputs, channels, *kernel = weights.shape
    rank, windows = len(kernel), _windows(x, 0, **window | {"kernel_shape": kernel})
    # Both become [batch, group, output, places..., channel, kernel...].
    grouped = windows.viewed(lambda a: sliding_window_view(a, channels, 1)[:, ::channels, None])
    grouped = grouped.viewed(lambda a: np.moveaxis(a, -1, -1 - rank))
    filters = x.loops.tensor(weights).reshaped(group, -1, *[1] * rank, channels, *kernel)
    sums = x.loops.apply("Mul", [grouped, filters], x.dtype, "Add", 1 + rank)
    sums = sums.reshaped(x.shape[0], outputs, *sums.shape[3:])
    return sums if bias is None else sums + _along(sums, bias, 1)


def _pool(x: Tensor, fold: str, fill: float, **window: Any) -> Tensor:
    return x.loops.apply("Identity", [_windows(x, fill, **window)], x.dtype, fold, len(x.shape) - 2)


def _average_pool(x: Tensor, *, count_include_pad: int = 0, **window: Any) -> Tensor:
    ones = x.loops.tensor(np.ones((1, 1, *x.shape[2:])))
    return _pool(x, "Add", 0, **window) / _pool(ones, "Add", 0, padding=count_include_pad, **window)


# Recurrent layers, which are unrolled.


def _recurrence(
    advance: Callable[[Tensor, list[Tensor], Callable[[Tensor, slice], Tensor]], list[Tensor]],
    x: Tensor,
    parameters: Sequence[Any],
    starts: Sequence[Any],
    direction: str = "forward",
    **settings: Any,
) -> tuple[Tensor, ...]:
    """`advance(inputs, states, recur)` gives the next states, of which the first is the output.

    `inputs` is what one element adds to the gates, and `recur(state, gates)` what a state does.
    """
    weights, recurrent, bias, lengths = parameters
    if lengths is not None and np.any(_constant(lengths) != x.shape[0]):
        raise Error("its sequence is shorter than its input")
    if own := [name for name, value in settings.items() if value and name != "hidden_size"]:
        raise Error(f"it sets {own[0]}")
    loops, (ways, gates, hidden) = x.loops, recurrent.shape
    weights, recurrent = loops.tensor(weights), loops.tensor(recurrent)
    bias = loops.tensor(np.zeros((ways, 2 * gates)) if bias is None else bias)
    shape = ways, x.shape[1], hidden
    starts = [loops.tensor(np.zeros(shape, x.dtype) if own is None else own) for own in starts]
    outputs, ends = {}, []
    for way in range(ways):

        def recur(state: Tensor, chosen: slice, way: int = way) -> Tensor:
            return _gemm(state, recurrent[way, chosen], transB=1) + bias[way, gates:][chosen]

        inputs = _matmul(x, weights[way].viewed(np.transpose)) + bias[way, :gates]
        states = [own[way] for own in starts]
        for time in range(x.shape[0])[:: -1 if way or direction == "reverse" else 1]:
            states = advance(inputs[time], states, recur)
            outputs[time, way] = states[0]
        ends.append(states)

    def stacked(parts: Sequence[Tensor], *shape: int) -> Tensor:
        return loops.take(parts, np.arange(math.prod(shape)).reshape(shape), x.dtype)

    sequence = stacked([outputs[place] for place in sorted(outputs)], x.shape[0], *shape)
    return sequence, *(stacked(own, *shape) for own in zip(*ends, strict=True))


def _gates(sums: Tensor, count: int) -> list[Tensor]:
    return [sums.reshaped(sums.shape[0], count, -1)[:, gate] for gate in range(count)]


def _lstm(
    x: Tensor,
    w: Any,
    r: Any,
    b: Any = None,
    lengths: Any = None,
    h: Any = None,
    c: Any = None,
    **settings: Any,
) -> tuple[Tensor, ...]:
    def advance(inputs: Tensor, states: list[Tensor], recur: Any) -> list[Tensor]:
        entering, leaving, staying, news = _gates(inputs + recur(states[0], slice(None)), 4)
        cell = staying("Sigmoid") * states[1] + entering("Sigmoid") * news("Tanh")
        return [leaving("Sigmoid") * cell("Tanh"), cell]

    return _recurrence(advance, x, [w, r, b, lengths], [h, c], **settings)


def _gru(
    x: Tensor,
    w: Any,
    r: Any,
    b: Any = None,
    lengths: Any = None,
    h: Any = None,
    *,
    linear_before_reset: int = 0,
    **settings: Any,
) -> tuple[Tensor, ...]:
    def advance(inputs: Tensor, states: list[Tensor], recur: Any) -> list[Tensor]:
        (state,), cut = states, 2 * r.shape[2]
        staying, reset = _gates((inputs[:, :cut] + recur(state, slice(cut)))("Sigmoid"), 2)
        last = slice(cut, None)
        recalled = reset * recur(state, last) if linear_before_reset else recur(reset * state, last)
        news = (inputs[:, last] + recalled)("Tanh")
        return [news + staying * (state - news)]

    return _recurrence(advance, x, [w, r, b, lengths], [h], **settings)


OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _elementwise(name) for name in _ARITHMETIC.split()},
    **{name: _elementwise(name, "bool") for name in _TESTS.split()},
    "Max": _variadic("Max"),
    "Min": _variadic("Min"),
    "Sum": _variadic("Add"),
    "Mean": lambda *all: _variadic("Add")(*all) / len(all),
    "Cast": lambda x, *, to: x("Identity", dtype=_numpy_type(to)),
    "CastLike": lambda x, like: x("Identity", dtype=str(like.dtype)),
    "IsInf": lambda x: x("Abs")("Equal", math.inf, dtype="bool"),
    "Where": lambda x, yes, no: x("Where", yes, no, dtype=str(yes.dtype)),
    "Clip": _clip,
    "Relu": lambda x: x("Max", 0),
    "LeakyRelu": lambda x, *, alpha=0.01: _below_zero(x, x * alpha),
    "PRelu": lambda x, slope: _below_zero(x, x * slope),
    "Elu": lambda x, *, alpha=1: _below_zero(x, (x("Exp") - 1) * alpha),
    "Celu": lambda x, *, alpha=1: _below_zero(x, ((x / alpha)("Exp") - 1) * alpha),
    "Selu": lambda x, *, alpha=1.6732632, gamma=1.050701: OPERATORS["Elu"](x, alpha=alpha) * gamma,
    "Gelu": _gelu,
    "HardSigmoid": lambda x, *, alpha=0.2, beta=0.5: _clip(x * alpha + beta, 0, 1),
    "HardSwish": lambda x: x * _clip(x / 6 + 0.5, 0, 1),
    "Mish": lambda x: x * x("Softplus")("Tanh"),
    "Shrink": lambda x, *, bias=0, lambd=0.5: x("Abs")("Greater", lambd)(
        "Where", x - x("Sign") * bias, 0
    ),
    "Swish": lambda x, *, alpha=1: x * (x * alpha)("Sigmoid"),
    "Softsign": lambda x: x / (x("Abs") + 1),
    "ThresholdedRelu": lambda x, *, alpha=1: x("Greater", alpha)("Where", x, 0),
    "QuantizeLinear": _quantise,
    "DequantizeLinear": _dequantise,
    "Gather": _gather,
    "ReduceSum": _reduction(lambda x, axes: x.folded("Add", axes)),
    "ReduceMax": _reduction(lambda x, axes: x.folded("Max", axes)),
    "ReduceMin": _reduction(lambda x, axes: x.folded("Min", axes)),
    "ReduceProd": _reduction(lambda x, axes: x.folded("Mul", axes)),
    "ReduceMean": _reduction(Tensor.mean),
    "ReduceL1": _reduction(lambda x, axes: x("Abs").folded("Add", axes)),
    "ReduceL2": _reduction(lambda x, axes: (x * x).folded("Add", axes)("Sqrt")),
    "ReduceSumSquare": _reduction(lambda x, axes: (x * x).folded("Add", axes)),
    "ArgMax": _first("Max"),
    "ArgMin": _first("Min"),
    "CumSum": _running_sum,
    "Softmax": _softmax(False),
    "LogSoftmax": _softmax(True),
    "LayerNormalization": _layer_norm,
    "InstanceNormalization": _instance_norm,
    "BatchNormalization": _batch_norm,
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Conv": _convolution,
    "MaxPool": lambda x, storage_order=0, **window: _pool(x, "Max", -math.inf, **window),
    "AveragePool": _average_pool,
    "GlobalMaxPool": lambda x: x.folded("Max", range(2, len(x.shape))),
    "GlobalAveragePool": lambda x: x.mean(range(2, len(x.shape))),
    "LSTM": _lstm,
    "GRU": _gru,
}
