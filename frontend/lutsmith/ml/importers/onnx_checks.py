"""Checks an imported network against onnxruntime, and finds the node at which they part.

A quantised network is not continuous: a sum at the edge of a step falls on either side, as float32
or doubles round it. So the check also allows whatever nudging the sums does to the outputs.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import TOLERANCE, library_errors
from lutsmith.ml.importers.onnx_loading import input_dtype, input_of, label_of, runnable
from lutsmith.ml.importers.tensors import Tensor
from lutsmith.ml.models.heads import Head
from lutsmith.ml.models.networks import Affine, Network, Neurons, all_units

_ROWS_CHECKED = 256
"""Enough to reach both sides of nearly every neuron's curve, in a fraction of a second."""
_NUDGE = 1e-5
"""Of a neuron's largest sum: some tens of times what adding in float32 loses."""
_NUDGE_MARGIN = 3
"""Nudging moves all sums one way, so its errors may cancel where those of float32 add up."""


def _run(model: Any, rows: Array) -> list[Array]:
    """Each output, as [rows, elements]."""
    with library_errors("the ONNX model cannot be run on the calibration rows"):
        model, session = runnable(model)
        name, rows = input_of(model).name, rows.astype(input_dtype(model))
        results = [session.run(None, {name: row[None]}) for row in rows]
    return [np.reshape(output, (len(rows), -1)) for output in zip(*results, strict=True)]


def with_pads(model: Any, pads: Mapping[str, list[int]]) -> Any:
    """A copy in which these nodes have no `auto_pad`, which onnxruntime refuses with dilations."""
    model = copy.deepcopy(model)
    for node in model.graph.node:
        if node.name in pads:
            kept = [a for a in node.attribute if a.name not in ("auto_pad", "pads")]
            del node.attribute[:]
            node.attribute.extend([*kept, onnx.helper.make_attribute("pads", pads[node.name])])
    return model


def _nudged(network: Network, features: Array, share: float) -> Network:
    units, layers = all_units(network.layers, features), list(network.layers)
    for place, layer in enumerate(layers):
        if isinstance(layer, Neurons):
            bias = layer.sums.bias + share * np.abs(layer.sums(units)).max(axis=0)
            layers[place] = replace(layer, sums=Affine(layer.sums.weights, bias))
    return replace(network, layers=layers)


def _errors(ours: Array, theirs: Array) -> Array:
    """Each row's largest, less what is tolerated."""
    if ours.size != theirs.size:
        return np.full(len(ours), np.inf)
    theirs = theirs.astype(float)
    errors = np.abs(np.nan_to_num(ours.reshape(theirs.shape)) - np.nan_to_num(theirs)).max(axis=1)
    return np.asarray(errors - TOLERANCE * np.abs(theirs[np.isfinite(theirs)]).max(initial=0))


def _first_difference(model: Any, tensors: Mapping[str, Tensor], rows: Array, units: Array) -> Any:
    nodes = [node for node in model.graph.node if node.output[0] in tensors]
    # The levels of a quantiser may have a type that NumPy lacks.
    nodes = [node for node in nodes if node.op_type != "QuantizeLinear"]
    probe = copy.deepcopy(model)
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.helper.make_empty_tensor_value_info(n.output[0]) for n in nodes)
    for node, theirs in zip(nodes, _run(probe, rows), strict=True):
        tensor = tensors[node.output[0]]
        if (
            _errors(tensor.function(tensor.base(units).reshape(-1, *tensor.shape)), theirs).max()
            > 0
        ):
            return node
    return nodes[-1]


def check(
    model: Any,
    rows: Array,
    features: Array,
    network: Network,
    head: Head,
    tensors: Mapping[str, Tensor],
) -> None:
    """The network takes `features` for `rows`, and has `tensors` for the model's values."""
    stride = -(-len(rows) // _ROWS_CHECKED)
    rows, features = rows[::stride], features[::stride]
    ours = head.predict(network.scores(features))
    errors = _errors(ours, _run(model, rows)[0])
    if errors.max() <= 0:
        return
    nudged = [
        head.predict(_nudged(network, features, s).scores(features)) for s in (-_NUDGE, _NUDGE)
    ]
    if errors.max() > _NUDGE_MARGIN * np.nan_to_num(np.abs(nudged - ours)).max():
        worst = np.argsort(errors)[-1:]
        units = all_units(network.layers, features[worst])
        node = _first_difference(model, tensors, rows[worst], units)
        raise CompileError(
            f"the ONNX operator {node.op_type}, in node {label_of(node)}, has a setting that is not"
            " supported: as imported, it would answer otherwise than in onnxruntime"
        )
