"""Spells QONNX's quantisers, which Brevitas exports, in ONNX's standard operators.

onnxruntime does not know them. `Quant(x, scale, zero, bits)`, for example, becomes
`(clip(round(x / scale + zero), least, most) - zero) * scale`.
"""

import copy
from collections.abc import Callable
from typing import Any

import onnx

from lutsmith.errors import CompileError
from lutsmith.ml.importers.onnx_loading import label_of, opset_of

_DOMAINS = "qonnx.custom_op.general", "finn.custom_op.general", "onnx.brevitas"
_FIRST_OPSET = 11
"""With `Round`."""


class _Expansion:
    """Gathers the nodes that replace one. They all have its label."""

    def __init__(self, node: Any) -> None:
        self.node, self.nodes = node, list[Any]()
        self.attributes = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}

    def __call__(self, operator: str, *operands: str | float, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in operands]
        output = f"{self.node.output[0]}#{len(self.nodes)}"
        name = f"{self.node.name}#{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, names, [output], name, **attributes))
        return output

    def _constant(self, value: float) -> str:
        return self(
            "Constant", value=onnx.helper.make_tensor("", onnx.TensorProto.FLOAT, [], [value])
        )

    def floats(self) -> list[str]:
        """The operands. A count of bits or a zero point may have been stored as an integer."""
        values, *parameters = self.node.input
        return [values, *(self("Cast", x, to=onnx.TensorProto.FLOAT) for x in parameters)]

    def sign(self, x: str) -> str:
        """Zero counts as positive."""
        return self("Where", self("Less", x, 0), -1, 1)

    def rounded(self, x: str, default: bytes) -> str:
        mode = self.attributes.get("rounding_mode", default).decode().upper()
        if mode in ("ROUND", "HALF_EVEN", "CEIL", "FLOOR"):
            return self({"CEIL": "Ceil", "FLOOR": "Floor"}.get(mode, "Round"), x)
        sizes = {
            "UP": ("Ceil", 0.0),
            "DOWN": ("Floor", 0.0),
            "ROUND_TO_ZERO": ("Floor", 0.0),
            "HALF_UP": ("Floor", 0.5),
            "HALF_DOWN": ("Ceil", -0.5),
        }
        if mode not in sizes:
            raise CompileError(f"node {label_of(self.node)} has the unknown rounding {mode}")
        operator, shift = sizes[mode]
        return self("Mul", self("Sign", x), self(operator, self("Add", self("Abs", x), shift)))

    def clipped(self, x: str, bits: str) -> str:
        is_narrow, levels = self.attributes.get("narrow", 0), self("Round", self("Pow", 2, bits))
        if self.attributes.get("signed", 1):
            least, most = self("Sub", is_narrow, self("Div", levels, 2)), self("Div", levels, 2)
            return self("Min", self("Max", x, least), self("Sub", most, 1))
        return self("Min", self("Max", x, 0), self("Sub", levels, 1 + is_narrow))


def _quant(op: _Expansion) -> None:
    x, scale, zero, bits = op.floats()
    places = op("Add", op("Div", x, scale), zero)
    levels = op.clipped(op.rounded(places, b"ROUND"), bits)
    if op.attributes.get("signed", 1):  # QONNX gives one signed bit the values -1 and 1.
        levels = op("Where", op("Less", bits, 2), op.sign(places), levels)
    op("Mul", op("Sub", levels, zero), scale)


def _bipolar_quant(op: _Expansion) -> None:
    x, scale = op.floats()
    op("Mul", op.sign(x), scale)


def _trunc(op: _Expansion) -> None:
    x, scale, zero, bits, *output = op.floats()
    levels = op("Round", op("Add", op("Div", x, scale), zero))
    if len(output) == 1:  # The first version drops low bits, and keeps the scale.
        divisor = op("Pow", 2, op("Sub", bits, output[0]))
        op("Mul", op("Sub", op.rounded(op("Div", levels, divisor), b"FLOOR"), zero), scale)
        return
    output_scale, output_bits = output
    dropped_bits = op("Div", op("Log", op("Div", output_scale, scale)), op("Log", 2))
    divisor = op("Pow", 2, op("Round", dropped_bits))
    levels = op.clipped(op.rounded(op("Div", levels, divisor), b"FLOOR"), output_bits)
    op("Mul", op("Sub", levels, op("Div", zero, divisor)), output_scale)


_EXPANSIONS: dict[str, Callable[[_Expansion], None]] = {
    "BipolarQuant": _bipolar_quant,
    "IntQuant": _quant,
    "Quant": _quant,
    "Trunc": _trunc,
}


def is_quantiser(node: Any) -> bool:
    return node.domain in _DOMAINS and node.op_type in _EXPANSIONS


def expanded(model: Any) -> Any:
    """A copy without QONNX's quantisers, if it has any."""
    if not any(map(is_quantiser, model.graph.node)):
        return model
    if opset_of(model) < _FIRST_OPSET:
        model = onnx.version_converter.convert_version(model, _FIRST_OPSET)
    nodes = []
    for node in model.graph.node:
        if is_quantiser(node):
            _EXPANSIONS[node.op_type](expansion := _Expansion(node))
            expansion.nodes[-1].output[0] = node.output[0]
        nodes += expansion.nodes if is_quantiser(node) else [node]
    model = copy.deepcopy(model)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model
