"""The step that runs an ONNX graph on the client, with onnxruntime.

The graph comes from a client's file, so it may only compute. ONNX and its runtime are slow to
import, and most clients need neither.
"""

import base64
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.circuits.extras import requires_extra
from lutsmith.errors import ArgumentError, Error, FormatError
from lutsmith.ml.inputs.tables import Table, as_numbers

_BUILT_IN_DOMAINS = "", "ai.onnx", "ai.onnx.ml", "com.microsoft"
_LOADERS = "EPContext", "Snpe"
"""onnxruntime's operators that stand for compiled code."""
_FATAL_ONLY = 4
"""A level of onnxruntime's log. Whatever fails is raised as well."""
_OPEN_GRAPHS = 4
"""A process seldom uses more clients at once, and each holds its weights."""


def parts_of(message: Any) -> Iterator[Any]:
    """A message of ONNX and all those within it, in subgraphs and functions too."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type:
            value = getattr(message, field.name)
            if not hasattr(value, "DESCRIPTOR"):
                for part in value:
                    yield from parts_of(part)
            elif message.HasField(field.name):
                yield from parts_of(value)


def clear_notes(model: Any) -> None:
    """PyTorch's exporter leaves stack traces in them."""
    for part in parts_of(model):
        for name in {"doc_string", "metadata_props"}.intersection(part.DESCRIPTOR.fields_by_name):
            part.ClearField(name)


def outside_need(model: Any) -> str | None:
    """What the model would fetch from elsewhere, if anything."""
    for part in parts_of(model):
        kind = part.DESCRIPTOR.name
        if kind == "TensorProto" and (part.data_location or part.external_data):
            return f"the tensor {part.name!r} is in another file"
        if kind == "NodeProto" and (
            part.domain not in _BUILT_IN_DOMAINS or part.op_type in _LOADERS
        ):
            return f"node {part.name!r} ({part.domain}.{part.op_type}) needs code of its own"
    return None


def open_session(model: Any) -> Any:
    """Runs each node as written, on one thread: fusing nodes would change quantised arithmetic."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        model.SerializeToString(),
        options,
        ["CPUExecutionProvider"],
        enable_fallback=False,
        read_config_from_model=False,
    )


@functools.lru_cache(_OPEN_GRAPHS)
def _stored_session(graph: str) -> Any:
    with requires_extra("ml"):
        import onnx
        import onnxruntime  # noqa: F401

    try:
        model = onnx.load_model_from_string(base64.b64decode(graph))
        if need := outside_need(model):
            raise FormatError(f"the client's ONNX graph is refused: {need}")
        return open_session(model)
    except Error:
        raise
    except Exception as error:  # onnxruntime's errors have no other base in common.
        raise FormatError(f"onnxruntime cannot load the client's ONNX graph: {error}") from None


def _typed(table: Table, dtype: str, takes_missing: bool, takes_negative: bool) -> Array:
    if dtype == "object":
        return table.cells.astype(object)
    numbers = table.doubles()
    if not takes_missing:
        table.refuse_if(np.isnan(numbers), lambda *_: "is missing (NaN), which the model refuses")
    if not takes_negative:
        table.refuse_if(numbers < 0, lambda value, _: f"is {value}, but no token is negative")
    if np.dtype(dtype).kind == "f":
        return as_numbers(numbers, dtype)
    cells = as_numbers(table.cells, dtype)
    table.refuse_if(cells != numbers, lambda value, _: f"is {value}, but the model takes {dtype}")
    return cells


def graph_outputs(
    table: Table,
    graph: str,
    shape: Sequence[int],
    dtype: str,
    takes_missing: bool,
    takes_negative: bool,
) -> Array:
    """Each row runs alone, so that its last bits do not depend on the others."""
    session = _stored_session(graph)
    name, outputs = session.get_inputs()[0].name, []
    for number, row in enumerate(_typed(table, dtype, takes_missing, takes_negative)):
        try:
            outputs.append(session.run(None, {name: row.reshape(1, *shape)})[0])
        except Exception as error:
            raise ArgumentError(f"the client's layers fail on row {number}: {error}") from None
    return np.array(outputs)


def run_graph(table: Table, width: int, **graph: Any) -> Table:
    """`graph` has the arguments of `graph_outputs`; the graph itself is in Base64."""
    return Table.of(graph_outputs(table, **graph).reshape(-1, width))


STEPS = (run_graph,)
