"""Loads an ONNX model in a form that both onnxruntime and the importer can read."""

import copy
import functools
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import inliner, version_converter
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

from lutsmith.errors import CompileError
from lutsmith.ml.importers import pytorch
from lutsmith.ml.importers.imported import library_errors, library_of
from lutsmith.ml.inputs.rows import as_array
from lutsmith.ml.inputs.tables import as_numbers
from lutsmith.ml.steps.graphs import open_session, parts_of

HALVES = onnx.TensorProto.FLOAT16, onnx.TensorProto.BFLOAT16
_OLDEST_OPSET = 7
"""onnxruntime has few kernels for older ones."""


def read_file(path: str | os.PathLike[str]) -> Any:
    with library_errors(f"cannot read {os.fspath(path)} as an ONNX model"):
        return onnx.load(Path(path))


def label_of(node: Any) -> str:
    """A node's name, or else its place, which `load` made its name: `#3`. `#3#0` is part of it."""
    name = re.sub(r"(?<=.)#\d+$", "", node.name)
    return name[1:] if name.startswith("#") else repr(name)


def opset_of(model: Any) -> int:
    return next((int(opset.version) for opset in model.opset_import if not opset.domain), 1)


def _loads(ir_version: int, opset: int) -> bool:
    versions = f'<ir_version: {ir_version}, opset_import: ["": {opset}]>'
    try:
        open_session(
            onnx.parser.parse_model(f"{versions} g (float x) => (float y) {{ y = Neg(x) }}")
        )
    except runtime_errors.Fail:
        return False
    return True


@functools.cache
def _newest_versions() -> tuple[int, int]:
    """Of the format and of the operators. onnxruntime lags ONNX, and does not say how far."""
    ir_version = next(v for v in range(onnx.IR_VERSION, 0, -1) if _loads(v, _OLDEST_OPSET))
    opsets = range(onnx.defs.onnx_opset_version(), 0, -1)
    return ir_version, next(opset for opset in opsets if _loads(ir_version, opset))


def _with_known_versions(model: Any) -> Any:
    """A newer opset adds types and attributes. onnxruntime names any node that uses one."""
    if opset_of(model) < _OLDEST_OPSET:
        for batch in input_of(model).type.tensor_type.shape.dim[:1]:
            batch.dim_value = batch.dim_value or 1  # The converter needs a number.
        model = version_converter.convert_version(model, _OLDEST_OPSET)
    ir_version, newest = _newest_versions()
    model.ir_version = min(model.ir_version, ir_version)
    used = {"", *(part.domain for part in parts_of(model.graph) if hasattr(part, "op_type"))}
    for opset in list(model.opset_import):
        if opset.domain not in used:
            model.opset_import.remove(opset)
        elif not opset.domain:
            opset.version = min(opset.version, newest)
    return model


def load(source: Any, rows: Any) -> Any:
    """A copy of a file, a model or a PyTorch module, in which every node has a name."""
    if library_of(source) == "torch":
        model = pytorch.export(source, as_numbers(as_array(rows)[0]))
    else:
        model = copy.deepcopy(source) if library_of(source) == "onnx" else read_file(source)
    with library_errors("the ONNX model is malformed"):
        # The standard domain has two names, and ONNX's evaluator knows only the empty one.
        for part in (*model.opset_import, *model.graph.node):
            if part.domain == "ai.onnx":
                part.domain = ""
        model = inliner.inline_local_functions(model) if model.functions else model
        # Editing a graph leaves these stale, and onnxruntime would hold it to them.
        del model.graph.value_info[:]
        for port in model.graph.output:
            port.ClearField("type")
        names = {""}
        for place, node in enumerate(model.graph.node):
            node.name = f"#{place}" if node.name in names else node.name
            names.add(node.name)
        return _with_known_versions(model)


def in_float32(model: Any, kinds: tuple[int, ...]) -> Any:
    """A copy that has float32 in place of these types."""
    model = copy.deepcopy(model)
    for part in parts_of(model.graph):
        if isinstance(part, onnx.TensorProto) and part.data_type in kinds:
            values = onnx.numpy_helper.to_array(part).astype(np.float32)
            part.CopyFrom(onnx.numpy_helper.from_array(values, part.name))
        elif isinstance(part, onnx.TypeProto.Tensor) and part.elem_type in kinds:
            part.elem_type = onnx.TensorProto.FLOAT
        elif isinstance(part, onnx.AttributeProto) and part.name == "to" and part.i in kinds:
            part.i = onnx.TensorProto.FLOAT
    return model


def runnable(model: Any) -> tuple[Any, Any]:
    """The model and its session. Many of onnxruntime's kernels take no float but float32."""
    try:
        return model, open_session(model)
    except runtime_errors.NotImplemented:
        model = in_float32(model, (*HALVES, onnx.TensorProto.DOUBLE))
        return model, open_session(model)


def _only(ports: list[Any], what: str) -> Any:
    if len(ports) != 1:
        names = [port.name for port in ports]
        raise CompileError(f"the ONNX model must have one {what}, but has {names}")
    return ports[0]


def input_of(model: Any) -> Any:
    constants = {tensor.name for tensor in model.graph.initializer}
    return _only([port for port in model.graph.input if port.name not in constants], "input")


def output_of(model: Any) -> Any:
    return _only(model.graph.output, "output")


def input_dtype(model: Any) -> np.dtype[Any]:
    return onnx.helper.tensor_dtype_to_np_dtype(input_of(model).type.tensor_type.elem_type)


def row_shape(model: Any, given: tuple[int, ...]) -> tuple[int, ...]:
    """The first axis is the batch. The calibration rows settle any other that is left open."""
    port = input_of(model)
    sizes = [axis.dim_value for axis in port.type.tensor_type.shape.dim]
    if sizes and sizes[0] > 1:
        raise CompileError(
            f"the ONNX input {port.name!r} has the shape {sizes}, whose first axis is not a batch",
            "export the model with a batch of one row",
        )
    return tuple(sizes[1:]) if len(sizes) > 1 and all(size > 0 for size in sizes[1:]) else given
