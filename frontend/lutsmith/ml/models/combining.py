"""Makes one model of several, and folds a linear map of its scores into a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.models.networks import Affine, Network, Neurons

_Model = TypeVar("_Model", bound=Forest | Network)


def mapped(model: _Model, matrix: Array, offsets: Array | float = 0) -> _Model:
    """Its scores are `scores @ matrix + offsets`."""
    if isinstance(model, Forest):
        trees = [replace(tree, values=tree.values @ matrix) for tree in model.trees]
        bias = model.bias @ matrix + offsets
        return replace(model, trees=trees, bias=bias, second_wins_ties=False, decision_factor=1)
    assert isinstance(model, Network)
    weights = sparse.csr_array(matrix.T) @ model.output.weights
    return replace(model, output=Affine(weights, model.output.bias @ matrix + offsets))


def joined_forests(forests: Sequence[Forest], columns: Sequence[Array]) -> Forest:
    """Its scores are theirs, side by side. `columns` says where each finds its features."""
    widths = [len(forest.bias) for forest in forests]
    blocks = np.split(np.eye(sum(widths)), np.cumsum(widths)[:-1])
    placed = list(map(mapped, forests, blocks))
    trees = [
        replace(tree, feature=own[np.where(tree.left < 0, 0, tree.feature)])
        for forest, own in zip(placed, columns, strict=True)
        for tree in forest.trees
    ]
    return replace(placed[0], trees=trees, bias=np.sum([forest.bias for forest in placed], axis=0))


def _stacked(parts: Sequence[Affine], columns: Sequence[Array], units: int) -> Affine:
    identity = sparse.eye_array(units, format="csr")
    weights = [
        part.weights @ identity[own[: part.weights.shape[1]]]
        for part, own in zip(parts, columns, strict=True)
    ]
    return Affine(sparse.vstack(weights, "csr"), np.concatenate([part.bias for part in parts]))


def joined_networks(networks: Sequence[Network], columns: Sequence[Array]) -> Network:
    """Likewise, for networks of neurons that have the same activations, layer for layer."""
    features = units = int(np.concatenate(columns).max()) + 1
    layers = []
    for parts in zip(*(network.layers for network in networks), strict=True):
        neurons = [part for part in parts if isinstance(part, Neurons)]
        sums = _stacked([part.sums for part in neurons], columns, units)
        added = np.arange(len(sums.bias))
        layers.append(replace(neurons[0], sums=sums, channels=added))
        shares = np.split(units + added, np.cumsum([len(part.sums.bias) for part in neurons])[:-1])
        columns, units = list(map(np.append, columns, shares)), units + len(added)
    output = _stacked([network.output for network in networks], columns, units)
    return Network(np.arange(features), layers, output)
