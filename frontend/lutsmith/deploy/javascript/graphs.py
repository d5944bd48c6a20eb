"""Lowers the ONNX graph that a client runs to loops, for one row.

onnxruntime does most of the work. It computes each node that does not depend on the row's values.
A node that only moves elements, such as `Transpose`, `Pad` or `Concat`, it runs on tensors that
hold their own places, which tells where each result comes from. `operators` has the rest.
"""

import base64
import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx

from lutsmith.deploy.javascript.loops import Loops, Tensor
from lutsmith.deploy.javascript.operators import OPERATORS
from lutsmith.errors import Error
from lutsmith.ml.importers.onnx_operators import LINEAR_QUANTISERS
from lutsmith.ml.steps.graphs import open_session, outside_need

_RESHAPES = "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"
_MOVES = (
    *("Concat", "DepthToSpace", "Expand", "Gather", "GatherElements", "GatherND", "Pad", "Resize"),
    *("Slice", "SpaceToDepth", "Split", "Tile", "Transpose", "Trilu"),
)
_MOST_PLACES = 2**24
"""float32, which every kernel takes, holds the integers up to here."""


def _value(attribute: Any) -> Any:
    value = onnx.helper.get_attribute_value(attribute)
    return value.decode() if isinstance(value, bytes) else value


def _attributes(node: Any) -> dict[str, Any]:
    return {own.name: _value(own) for own in node.attribute}


def _evaluated(model: Any, node: Any, operands: Sequence[Any]) -> list[Any]:
    alone = onnx.NodeProto()
    alone.CopyFrom(node)
    alone.input[:] = [name and f"operand {place}" for place, name in enumerate(node.input)]
    pairs = zip(alone.input, operands, strict=True)
    constants = [onnx.numpy_helper.from_array(x, name) for name, x in pairs if name]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
    graph = onnx.helper.make_graph([alone], "node", [], outputs, constants)
    small = onnx.ModelProto(ir_version=max(model.ir_version, 4), opset_import=model.opset_import)
    small.graph.CopyFrom(graph)
    try:
        results = list(open_session(small).run(None, {}))
    except Exception as error:  # onnxruntime's errors have no other base in common.
        raise Error(f"onnxruntime cannot run it alone: {error}") from None
    if not all(isinstance(result, np.ndarray) for result in results):
        raise Error("JavaScript has only tensors, and no sequences")
    return results


def _moved(model: Any, node: Any, operands: Sequence[Any], loops: Loops) -> list[Tensor]:
    attributes, numbered, sources, end = _attributes(node), list(operands), [0.0], 1
    if attributes.get("value") or attributes.get("extrapolation_value"):
        raise Error("it fills in another value than zero")
    if node.op_type == "Resize" and attributes.get("mode", "nearest") != "nearest":
        raise Error("it interpolates")
    # Place 0 holds the zero that a node fills in.
    for place, operand in enumerate(operands):
        is_data = place == 0 or node.op_type == "Concat" or (node.op_type, place) == ("Pad", 2)
        if is_data and operand is not None:
            start, end = end, end + math.prod(operand.shape)
            numbered[place] = np.arange(start, end, dtype=np.float32).reshape(operand.shape)
            sources.append(operand)
        elif isinstance(operand, Tensor):
            raise Error("where it moves elements depends on the row")
    if end > _MOST_PLACES:
        raise Error(f"it moves over {_MOST_PLACES} elements")
    found = _evaluated(model, node, numbered)
    if node.op_type in _RESHAPES:
        return [operands[0].reshaped(*found[0].shape)]
    return [loops.take(sources, places, str(operands[0].dtype)) for places in found]


def _results(model: Any, node: Any, operands: list[Any], loops: Loops) -> Sequence[Any]:
    name = node.op_type
    if name.startswith("Random") or name in ("Bernoulli", "Multinomial"):
        raise Error("it is random")
    if name == "Dropout" and not any(np.any(training) for training in operands[2:]):
        return operands[:1]
    if name in ("Shape", "Size"):
        operands = [np.zeros(operands[0].shape, np.float32)]
    if not any(isinstance(operand, Tensor) for operand in operands):
        return _evaluated(model, node, operands)
    is_lookup = name == "Gather" and isinstance(operands[1], Tensor)
    if name in (*_RESHAPES, *_MOVES) and not is_lookup:
        return _moved(model, node, operands, loops)
    is_standard = not node.domain or name in LINEAR_QUANTISERS  # onnxruntime has copies of those.
    if not is_standard or name not in OPERATORS:
        raise Error("JavaScript lacks this operator")
    opset = next(own.version for own in model.opset_import if not own.domain)
    operator, attributes = OPERATORS[name], _attributes(node)
    # Some exporters spell out every default.
    schema = onnx.defs.get_schema(name) if node.domain else onnx.defs.get_schema(name, opset)
    for key, known in schema.attributes.items():
        if key in attributes and attributes[key] == _value(known.default_value):
            del attributes[key]
    signature = inspect.signature(operator)
    if "opset" in signature.parameters:
        attributes["opset"] = opset
    try:
        signature.bind(*operands, **attributes)
    except TypeError as error:
        raise Error(f"JavaScript lacks this form of the operator: {error}") from None
    found = operator(loops.tensor(operands[0]), *operands[1:], **attributes)
    return found if isinstance(found, tuple) else [found]


def lowered(graph: str, shape: Sequence[int], width: int) -> dict[str, Any]:
    """The arguments are those of the step `run_graph`."""
    model = onnx.load_model_from_string(base64.b64decode(graph))
    if need := outside_need(model):
        raise Error(need)
    values: dict[str, Any] = {
        x.name: onnx.numpy_helper.to_array(x) for x in model.graph.initializer
    }
    (port,) = (own for own in model.graph.input if own.name not in values)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
    loops = Loops([1, *shape], dtype.name)
    values |= {port.name: loops.row, "": None}
    output = model.graph.output[0].name
    used = {output, *(name for node in model.graph.node for name in node.input)} - {""}
    for node in model.graph.node:
        try:
            results = _results(model, node, [values[name] for name in node.input], loops)
            if used.intersection(node.output[len(results) :]):
                raise Error("JavaScript lacks its last outputs")
        except Error as error:
            raise Error(f"the client's node {node.name!r} ({node.op_type}): {error}") from None
        values |= {name: x for name, x in zip(node.output, results, strict=False) if name}
    result = loops.tensor(values[output]).reshaped(width)
    return {"instructions": loops.instructions, "result": result.slot, "gives": result.dtype}
