"""Rounds a layer's weights so that their errors cancel on rows like the calibration rows.

Neighbouring pixels rise and fall together. If the weight of one is rounded down by 0.3, adding 0.3
to the next one's leaves their sum nearly as it was. So the weights are rounded one at a time, and
each error is passed on to those still to come, in the proportions that least squares gives from the
units' covariance. This is the method of Frantar et al., "GPTQ" (2023). It saves a bit or two.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.ml.models.networks import Maxima, Network

Rounding: TypeAlias = Callable[[Array, Array], Any]
"""A layer's integer weights, given what a level of each unit and of each sum is worth.

A sum that is worth NaN gets no weights."""

_WIDEST_BLOCK = 1024
"""Units whose weights compensate each other. Factoring their covariance takes cubic time."""
_MOST_ROWS = 8192
"""Eight rows for each unit of a block tell its covariance well enough."""
_BATCH_ENTRIES = 2**22
"""Of the samples that are gathered at once, which bounds the memory."""
_DENSE_SHARE = 0.25
"""A layer with more of its weights than this is one block, rather than one for each window."""
_LEAST_DAMPING = 0.02
"""Of a typical unit's variance, added to each, so that weights stay near their own values."""
_DAMPING_PER_UNIT = 0.25
"""More of it for each unit per row: few rows show correlations that new rows do not have."""


def _windows(weights: Any) -> Iterator[tuple[Array, Array]]:
    """Neurons, with the units that all of them read. A convolution has a pair for each position."""
    neurons, units = np.flatnonzero(np.diff(weights.indptr)), np.unique(weights.indices)
    if weights.nnz >= _DENSE_SHARE * len(neurons) * len(units):
        yield neurons, units
        return
    readers = defaultdict(list)
    for neuron in neurons:
        read = weights.indices[weights.indptr[neuron] : weights.indptr[neuron + 1]]
        readers[tuple(np.sort(read).tolist())].append(neuron)
    for window, sharing in readers.items():
        yield np.array(sharing), np.array(window)


class _Blocks(NamedTuple):
    """Blocks of one shape, which are rounded side by side."""

    neurons: Array
    """[blocks, neurons]"""
    units: Array
    """[blocks, units], in the order of rounding."""
    weights: Array
    """[blocks, units, neurons]"""
    shares: Array
    """[blocks, units, units]: how much of the error of each earlier unit a unit takes over."""

    def rounded(self, steps: Array, scales: Array) -> Array:
        grid = scales[self.neurons][:, None] / np.where(steps > 0, steps, 1)[self.units][..., None]
        is_free = (self.weights != 0) & (steps > 0)[self.units][..., None]
        is_free &= ~np.isnan(grid)
        grid = np.where(is_free, grid, 1)
        integers, errors = np.zeros(grid.shape), np.zeros(grid.shape)
        for at in range(self.units.shape[1]):
            wanted = self.weights[:, at] + (self.shares[:, at, None, :at] @ errors[:, :at])[:, 0]
            integers[:, at] = np.rint(wanted / grid[:, at]) * is_free[:, at]
            errors[:, at] = self.weights[:, at] - integers[:, at] * grid[:, at]
        return integers


def _shares(samples: Array) -> Array:
    """From centred [blocks, units, rows]. With a covariance U Uᵀ and U upper triangular, the
    squared error is a sum of one square for each unit, which holds only it and the earlier ones."""
    count, rows = samples.shape[1:]
    covariance = samples @ samples.swapaxes(1, 2) / rows
    typical = np.trace(covariance, axis1=1, axis2=2)[:, None, None] / count
    damping = _LEAST_DAMPING + _DAMPING_PER_UNIT * count / rows
    covariance += np.eye(count) * damping * np.where(typical > 0, typical, 1)
    upper = np.linalg.cholesky(covariance[:, ::-1, ::-1])[:, ::-1, ::-1]
    shares: Array = upper.swapaxes(1, 2) / np.diagonal(upper, axis1=1, axis2=2)[..., None]
    return shares


class _Compensating:
    """Prepares once what rounding a layer takes at any precision.

    `units` are the calibration rows' values of what the layer reads, and `spans` their ranges.
    """

    def __init__(self, weights: Any, units: Array, spans: Array) -> None:
        self._shape = weights.shape
        spans = np.where(spans > 0, spans, 1)
        samples = np.ascontiguousarray(((units - units.mean(axis=0)) / spans).T)
        variances, by_shape = samples.var(axis=1), defaultdict(list)
        for neurons, read in _windows(weights):
            for at in range(0, len(read), _WIDEST_BLOCK):
                part = read[at : at + _WIDEST_BLOCK]
                # The last units have none to take over their errors, so they should matter least.
                ordered = part[np.argsort(-variances[part], kind="stable")]
                by_shape[len(neurons), len(part)].append((neurons, ordered))
        self._blocks = []
        for (_, count), blocks in by_shape.items():
            neurons, read = map(np.array, zip(*blocks, strict=True))
            batches = np.array_split(read, -(-read.size * samples.shape[1] // _BATCH_ENTRIES))
            shares = np.concatenate([_shares(samples[batch]) for batch in batches if len(batch)])
            shares *= spans[read][:, None, :] / spans[read][:, :, None]
            places = np.broadcast_arrays(neurons[:, None, :], read[:, :, None])
            own = weights[places[0].ravel(), places[1].ravel()].reshape(len(read), count, -1)
            self._blocks.append(_Blocks(neurons, read, own, shares))

    def __call__(self, steps: Array, scales: Array) -> Any:
        total = sparse.csr_array(self._shape, dtype=np.int64)
        for blocks in self._blocks:
            integers = blocks.rounded(steps, scales).astype(np.int64)
            block, unit, neuron = at = np.nonzero(integers)
            places = blocks.neurons[block, neuron], blocks.units[block, unit]
            total += sparse.csr_array((integers[at], places), shape=self._shape)
        return total


def _nearest(weights: Any, steps: Array, scales: Array) -> Any:
    on_levels = weights.multiply(steps[None, : weights.shape[1]]).multiply(1 / scales[:, None])
    integers = sparse.csr_array(on_levels).rint().astype(np.int64)
    integers.eliminate_zeros()
    return integers


def roundings(network: Network, features: Array, spans: Array) -> list[Rounding]:
    """For each layer of neurons, and then for the scores. `spans` are the features' ranges."""
    if not network.layers:
        return [partial(_nearest, network.output.weights)]
    units, found = features[:: -(-len(features) // _MOST_ROWS)], []
    for layer in network.layers:
        if not isinstance(layer, Maxima):
            found.append(_Compensating(layer.sums.weights, units, spans))
        outputs = layer(units)
        # A neuron that hardly stirred in calibration may yet do as much as the others.
        own = np.ptp(outputs, axis=0)
        units, spans = np.hstack([units, outputs]), np.append(spans, own.clip(np.median(own)))
    return [*found, _Compensating(network.output.weights, units, spans)]
