"""Imports a network of `lutsmith.ml.nn`, with its integer weights and its very activations."""

import copy
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import nn, steps
from lutsmith.ml.importers.client_graphs import column_names
from lutsmith.ml.importers.imported import Imported, calibration_shape, library_errors
from lutsmith.ml.importers.tensors import NetworkBuilder, Tensor, channels_of
from lutsmith.ml.inputs.rows import as_table
from lutsmith.ml.models.heads import Head
from lutsmith.ml.models.networks import Network

_CHECKED_ROWS = 64
"""The import is exact, so any fault shows on nearly every row."""


def _windows(tensor: Tensor, kernel: Any, **options: Any) -> Array:
    """[channels, places, kernel]: the positions that each window covers, or -1 in the padding."""
    numbers = torch.tensor(tensor.positions() + 1.0).transpose(0, 1)
    return np.asarray(functional.unfold(numbers, kernel, **options).mT.long() - 1)


def _sums(net: NetworkBuilder, layer: Any, tensor: Tensor) -> Tensor:
    weights = layer.integer_weights().double().numpy()
    if not isinstance(layer, nn.Conv2d):
        return net.mix([tensor], tensor.positions()[..., None, :], weights)
    windows = np.hstack(list(_windows(tensor, weights.shape[2:], **layer.window)))
    return net.mix([tensor], windows, weights.reshape(len(weights), 1, -1))


def _apply(net: NetworkBuilder, layer: Any, tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    """`shape` is that of the result."""
    if isinstance(layer, nn.Linear | nn.Conv2d):

        def activation(sums: Array) -> Array:
            rows = torch.tensor(sums, dtype=torch.float32).reshape(-1, *shape[1:])
            return np.asarray(layer.activation(rows)).reshape(sums.shape)

        return Tensor(_sums(net, layer, tensor).base, shape, activation, type(layer).__name__)
    if isinstance(layer, nn.Output):
        weights, scale = _sums(net, layer, tensor).base, layer.scale().item()
        bias = layer.integer_bias(layer.integer_weights()).double().numpy()
        return Tensor(weights, shape, lambda sums: (sums + bias) * scale)
    if isinstance(layer, nn.SumPool2d):
        tensor = net.mix([tensor], _windows(tensor, layer.size, stride=layer.size), np.ones(1))
    elif isinstance(layer, torch.nn.MaxPool2d):
        options = {name: getattr(layer, name) for name in ("stride", "padding", "dilation")}
        tensor = net.maxima(tensor, _windows(tensor, layer.kernel_size, **options))
    return Tensor(net.affine(tensor), shape)


def _network(model: nn.Sequential, shape: tuple[int, ...]) -> tuple[Network, tuple[int, ...]]:
    """With the shape of its scores."""
    net, example = NetworkBuilder((1, *shape)), torch.zeros(1, *shape)
    tensor = net.input
    for at, layer in enumerate(model.layers[1:], 1):
        with library_errors(f"layer {at} ({type(layer).__name__}) cannot take {tensor.shape[1:]}"):
            example = layer(example)
            tensor = _apply(net, layer, tensor, tuple(example.shape))
    output = net.affine(tensor)
    return Network(channels_of((1, *shape)), net.layers, output), tensor.shape[1:]


def import_sequential(model: nn.Sequential, rows: Any) -> Imported:
    shape, names = calibration_shape(rows), column_names(rows)
    model = copy.deepcopy(model).float().cpu().eval().requires_grad_(False)
    network, scores_shape = _network(model, shape)
    first, table = model.layers[0], as_table(rows, shape, names)
    with library_errors(f"the ends of the Input do not suit rows of the shape {shape}"):
        low, high = (np.broadcast_to(end, shape).ravel() for end in (first.low, first.high))
    reading = [
        steps.step("round_to", dtype="float32"),
        steps.step("levels", low=low, high=high, top=first.top),
    ]
    features = steps.apply(reading, table).doubles()
    sample = torch.tensor(table.doubles()[:_CHECKED_ROWS]).reshape(-1, *shape)
    if not np.array_equal(network.scores(features[:_CHECKED_ROWS]), model(sample).flatten(1)):
        raise CompileError(
            "as imported, this network would answer differently on the calibration rows",
            "its weights must be finite, and its layers' `forward` must be their own",
        )
    head, can_classify = Head("identity", None, scores_shape), len(network.output.bias) > 1
    values = np.tile(np.arange(first.top + 1.0)[:, None], features.shape[1])
    return Imported(
        shape, names, reading, features, features, network, head, can_classify, None, values
    )
