"""Imports ONNX models, and PyTorch modules by way of ONNX."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import onnx

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError, CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers import onnx_loading, onnx_rewrites, qonnx
from lutsmith.ml.importers.client_graphs import client_graph, column_names
from lutsmith.ml.importers.imported import Imported, calibration_shape, library_errors, library_of
from lutsmith.ml.importers.onnx_checks import check, with_pads
from lutsmith.ml.importers.onnx_loading import input_of, label_of, output_of
from lutsmith.ml.importers.onnx_operators import LINKS, Node, apply
from lutsmith.ml.importers.tensors import NetworkBuilder, Tensor, channels_of
from lutsmith.ml.inputs.rows import as_array, as_table
from lutsmith.ml.inputs.tables import Table, as_numbers
from lutsmith.ml.models.heads import Head, winners
from lutsmith.ml.models.networks import Network

_ROUNDED_TYPES = {onnx.TensorProto.FLOAT16: "float16", onnx.TensorProto.FLOAT: "float32"}
_KEEP_ORDER = "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"
_UNROUNDED_AGREEMENT, _UNROUNDED_ERROR = 0.9975, 0.005
"""Dropping the last rounding may use half the rows and half the error that a network may lose."""
_ROWS_AT_ONCE = 256
"""Scoring holds every unit of every row."""
_SWEPT_ROWS, _FAR = 256, 1e9
"""Random values seldom all miss a grid's odd levels; any quantiser saturates so many spans away."""


class _Read(NamedTuple):
    model: Any
    """As it was rewritten."""
    client_value: str | None
    """What the network takes, if that is not the input."""
    network: Network
    head: Head
    tensors: dict[str, Tensor]
    pads: dict[str, list[int]]
    """Of each dilated convolution that left them to `auto_pad`."""


def _reading(source: Any, model: Any) -> steps.Step:
    """The original takes a row in the type of its input, or in the one that it casts that to."""
    port = input_of(model)
    kinds = {port.type.tensor_type.elem_type}
    readers = [node for node in model.graph.node if port.name in node.input]
    if library_of(source) == "torch":
        # It was exported in float32, whatever it computes in.
        is_double = any(weights.element_size() == 8 for weights in source.parameters())
        kinds = set() if is_double else kinds
    elif all(node.op_type == "Cast" for node in readers):
        kinds |= {a.i for node in readers for a in node.attribute if a.name == "to"}
    dtype = next((name for kind, name in _ROUNDED_TYPES.items() if kind in kinds), "float64")
    return steps.step("round_to", dtype=dtype)


def _client_link(node: Node) -> str | None:
    """A last squashing is cheaper and more precise after decryption."""
    if node.operator not in LINKS or not node.tensors:
        return None
    shape = node.tensors[0].shape
    if node.operator == "Sigmoid":
        return LINKS[node.operator]
    if node.opset < 13:  # It took all the axes from this one on as one.
        count = math.prod(shape[node.attributes.get("axis", 1) :])
    else:
        count = shape[node.attributes.get("axis", -1)]
    return LINKS[node.operator] if count == node.tensors[0].size else None


def _read(model: Any, shape: tuple[int, ...]) -> _Read:
    model = onnx_rewrites.hoist_curves(onnx_rewrites.without_repeated_quantisers(model))
    client_value = onnx_rewrites.client_value(model, shape)
    model = qonnx.expanded(model)
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    net, link = NetworkBuilder((1, *shape)), None
    values: dict[str, Any] = {"": None, input_of(model).name: net.input}
    values |= {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
    tensors: dict[str, Tensor] = {}
    pads: dict[str, list[int]] = {}
    last = target = output_of(model).name
    for proto in reversed(model.graph.node):
        last = proto.input[0] if proto.op_type in _KEEP_ORDER and last in proto.output else last
    for proto in model.graph.node:
        with library_errors(f"node {label_of(proto)} ({proto.op_type}) of the ONNX model fails"):
            node = Node(proto, opsets, net, [values[name] for name in proto.input])
            is_link = last in proto.output and last != client_value and (link := _client_link(node))
            values |= zip(proto.output, node.tensors if is_link else apply(node), strict=False)
        if node.operator == "Conv" and node.attributes.keys() >= {"auto_pad", "dilations", "pads"}:
            pads[proto.name] = node.attributes["pads"]
        if client_value and client_value in proto.output:
            net, tensors = NetworkBuilder(values[client_value].shape), {}
            values[client_value] = net.input
        if isinstance(values[proto.output[0]], Tensor) and not link:
            tensors[proto.output[0]] = values[proto.output[0]]
    if not isinstance(result := values.get(target), Tensor):
        raise CompileError(f"the ONNX output {target!r} does not depend on the input")
    output = net.affine(result)
    head = Head(link or "identity", None, result.shape[result.shape[:1] == (1,) :])
    network = Network(channels_of(net.input.shape), net.layers, output)
    return _Read(model, client_value, network, head, tensors, pads)


def _check(model: Any, read: _Read, rows: Array, features: Array) -> None:
    """Against the model as it was before the rewriting."""
    model = with_pads(qonnx.expanded(model), read.pads)
    # A value that the rewriting moved keeps its name, but not its meaning.
    makers = {(node.name, node.output[0]) for node in model.graph.node}
    moved = {n.output[0] for n in read.model.graph.node if (n.name, n.output[0]) not in makers}
    tensors = {name: tensor for name, tensor in read.tensors.items() if name not in moved}
    check(model, rows, features, read.network, read.head, tensors)


def _scores(network: Network, features: Array) -> Array:
    starts = range(0, len(features), _ROWS_AT_ONCE)
    return np.vstack([network.scores(features[i : i + _ROWS_AT_ONCE]) for i in starts])


def _keeps_answers(rounded: Array, unrounded: Array, link: str | None) -> bool:
    if link == "sigmoid":
        is_kept = np.all((rounded > 0) == (unrounded > 0), axis=1)
    else:
        is_kept = rounded.argmax(axis=1) == unrounded.argmax(axis=1)
    if link == "identity":
        allowed = _UNROUNDED_ERROR * np.ptp(rounded, axis=0)
        is_kept &= np.all(np.abs(rounded - unrounded) <= allowed, axis=1)
    return bool(is_kept.mean() >= _UNROUNDED_AGREEMENT)


def _without_last_rounding(imported: Imported, read: _Read, model: Any) -> Imported:
    """Rounding the outputs takes a layer of neurons, and seldom changes an answer."""
    unrounded = onnx_rewrites.without_last_quantisers(model, only_after_link=False)
    if unrounded is model:
        return imported
    other = _read(unrounded, imported.shape)
    is_shorter = len(other.network.layers) < len(read.network.layers)
    if not is_shorter or (other.client_value, other.head) != (read.client_value, read.head):
        return imported
    scores = [_scores(each.network, imported.features) for each in (read, other)]
    if not _keeps_answers(scores[0], scores[1], read.head.link):
        return imported
    return replace(imported, model=other.network, labels=winners(scores[0]))


def _swept(reading: list[steps.Step], rows: Array) -> Array | None:
    """What the client makes of values all over each feature's range, and far past its ends."""
    low, high = rows.min(axis=0), rows.max(axis=0)
    places = np.append(
        np.random.default_rng(0).uniform(-1, 2, _SWEPT_ROWS), np.repeat([-_FAR, _FAR], 2)
    )
    # A feature that hardly varied may have the grid of those that did.
    spans = np.where(np.arange(len(places))[:, None] % 2, high - low, np.ptp(rows))
    sweep = low + places[:, None] * spans
    try:
        return steps.apply(reading, Table.of(sweep)).doubles()
    except ArgumentError:  # It takes only integers, or is not defined everywhere.
        return None


def import_network(source: Any, rows: Any) -> Imported:
    given_shape = calibration_shape(rows)
    if not np.all(np.isfinite(as_numbers(as_array(rows)))):
        raise ArgumentError("a network's calibration rows cannot have missing or infinite values")
    model = onnx_loading.load(source, rows)
    shape, reading = onnx_loading.row_shape(model, given_shape), [_reading(source, model)]
    given = features = steps.apply(reading, as_table(rows, shape)).doubles()
    with np.errstate(all="ignore"), library_errors("the ONNX model is malformed"):
        model = onnx_loading.in_float32(model, onnx_loading.HALVES)
        model = onnx_rewrites.without_last_quantisers(model, only_after_link=True)
        read = _read(model, shape)
        if read.client_value:
            front = onnx_rewrites.up_to(read.model, read.client_value)
            graph = client_graph(front, Table.of(given), shape)
            reading.append(graph.step)
            features = graph.outputs.reshape(len(given), -1).astype(float)
        _check(model, read, given.reshape(-1, *shape), features)
        network, head = read.network, read.head
        can_classify = len(network.output.bias) > 1 or head.link == "sigmoid"
        names = column_names(rows)
        imported = Imported(shape, names, reading, features, features, network, head, can_classify)
        if read.client_value and (swept := _swept(reading, given)) is not None:
            imported = replace(imported, feature_values=np.vstack([swept, features]))
        return _without_last_rounding(imported, read, model)
