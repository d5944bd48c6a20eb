"""Takes the straight part out of the last layer's activations, so that shorter tables suffice.

An activation is `slope * sum + rest(sum)`, for any slope. The first term is linear, so it folds
into the scores' weights, where it takes no rotation and no table's rounding. A ReLU that is on for
half of the rows leaves `|sum| / 2`, which is half as steep: half as many entries are as precise.

An earlier layer is left alone, since folding it would widen the next layer's tables.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.ml.models.networks import Affine, Network, Neurons, all_units

_SAMPLE = 2000
"""Rows, which tell the mean slopes well enough."""
_MOST_LEFT = 0.3
"""Of the squared error. Halving a table multiplies it by four, and finer weights repay the rest."""


def straightened(network: Network, features: Array, bits: int) -> Network | None:
    """The same function, if its last tables can do with `bits - 1` bits in place of `bits`."""
    if not network.layers or not isinstance(last := network.layers[-1], Neurons):
        return None
    units = all_units(network.layers[:-1], features[:: -(-len(features) // _SAMPLE)])
    first, sums = units.shape[1], last.sums(units)
    low, high = sums.min(axis=0), sums.max(axis=0)
    step = np.where(high > low, high - low, 1) / 2**bits
    above, below = (last.activation(np.clip(sums + side, low, high)) for side in (step, -step))
    slopes = (above - below) / (2 * step)
    scores = network.output.weights.copy()
    scores.resize(scores.shape[0], first + len(step))
    reading, mean = scores[:, first:], slopes.mean(axis=0)
    importance = reading.power(2).sum(axis=0) * step**2
    if not importance @ slopes.var(axis=0) < _MOST_LEFT * importance @ np.mean(slopes**2, axis=0):
        return None
    through = sparse.csr_array(reading.multiply(mean[None]))
    folded = sparse.csr_array(through @ last.sums.weights)
    folded.resize(scores.shape)
    output = Affine(scores + folded, network.output.bias + through @ last.sums.bias)
    rest = replace(last, activation=lambda sums: last.activation(sums) - mean * sums)
    return Network(network.channels, [*network.layers[:-1], rest], output)
