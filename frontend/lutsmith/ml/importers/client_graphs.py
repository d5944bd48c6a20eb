"""Turns an ONNX model or a PyTorch module into a step of the client."""

import base64
import os
from typing import Any, NamedTuple

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers import qonnx
from lutsmith.ml.importers.imported import library_errors, library_of
from lutsmith.ml.importers.onnx_loading import input_dtype, load, output_of, row_shape, runnable
from lutsmith.ml.inputs.rows import as_table, is_frame, shape_of
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.steps.graphs import clear_notes, graph_outputs, outside_need


class ClientGraph(NamedTuple):
    step: steps.Step
    shape: tuple[int, ...]
    """Of one raw row."""
    outputs: Array
    """For the calibration rows."""


def column_names(rows: Any) -> list[str] | None:
    is_named = is_frame(rows) and all(isinstance(name, str) for name in rows.columns)
    return list(rows.columns) if is_named else None


def client_graph(
    model: Any, table: Table, shape: tuple[int, ...], takes_negative: bool = True
) -> ClientGraph:
    if need := outside_need(model):
        raise CompileError(
            f"the client's layers must be complete in themselves, but {need}",
            "use onnxruntime's own operators, and give a model with external data by its path",
        )
    clear_notes(model)
    with library_errors("onnxruntime cannot load the client's layers"):
        model, _ = runnable(model)
    dtype = input_dtype(model)
    graph: dict[str, Any] = {
        "graph": base64.b64encode(model.SerializeToString()).decode(),
        "shape": shape,
        "dtype": dtype.name,
        "takes_missing": dtype.kind == "f" and bool(np.isnan(table.doubles()).any()),
        "takes_negative": takes_negative,
    }
    with np.errstate(all="ignore"), library_errors("the client's layers must give one tensor"):
        outputs = graph_outputs(table, **graph)
    if outputs.ndim > 2 and outputs.shape[1] == 1:  # The batch.
        outputs = outputs[:, 0]
    return ClientGraph(steps.step("run_graph", width=outputs[0].size, **graph), shape, outputs)


def import_client(source: Any, rows: Any) -> ClientGraph:
    if not isinstance(source, str | os.PathLike) and library_of(source) not in ("onnx", "torch"):
        raise CompileError(
            f"a hybrid's client is a PyTorch or ONNX model, not a {type(source).__name__}",
            "scikit-learn's transformers run on the client if they begin a Pipeline",
        )
    model = qonnx.expanded(load(source, rows))
    output_of(model)
    shape = row_shape(model, shape_of(rows)[1:])
    table = as_table(rows, shape)
    # PyTorch refuses a negative token, which ONNX would count from the end of the embedding.
    has_tokens = library_of(source) == "torch" and input_dtype(model).kind == "i"
    return client_graph(model, table, shape, not has_tokens or bool(table.doubles().min() < 0))
