"""A quick imitation of the planner's time for a network, by which the search compares precisions.

The numbers are fitted to `circuit.stats.seconds` of layers of 32 neurons. Only their ratios matter.
"""

from collections.abc import Sequence

from lutsmith.ml.models.networks import Network, Neurons
from lutsmith.ml.quantisation.integer_networks import WIDEST_ROTATION, Widths

LEAST_SHARE = 0.002
"""Of the time. No bit is taken as free, since it brings the next cliff nearer."""
_PEEL = 4.5
"""Milliseconds for each bit that is taken off a sum."""
_EASY_SUM, _SUM_GROWTH = 13, 1.2
"""Each bit of a sum past the first number needs quieter keys, which are slower by the second."""
_NOISY_SUM, _NOISY_GROWTH, _DIGITWISE = 16, 2, 8
"""A sum of rotations' outputs is noisy. Past the first number of bits, each one is slower by the
second, until the planner adds digit by digit, which is slower by the third."""
_SMALL_TABLE, _SMALL_TABLE_BITS = 7, 4
"""The milliseconds of one rotation, and the bits that it reads without being extended."""
_TREE_GROWTH = 1.6
"""For each bit of a table that is read exactly, until selectors are quicker."""
_SELECTOR, _ENTRY = 9, 0.01
"""Milliseconds for each bit of a wide table, and for each of its entries."""


def _neuron(widths: Widths, approximate: bool) -> float:
    if approximate and widths.shifted <= WIDEST_ROTATION:
        return float(_SMALL_TABLE * 2 ** (widths.shifted - _SMALL_TABLE_BITS))
    if widths.is_ramp:
        return _PEEL * widths.sums
    tree = _SMALL_TABLE * _TREE_GROWTH ** (widths.shifted - _SMALL_TABLE_BITS)
    selectors = _SELECTOR * widths.shifted + _ENTRY * 2.0**widths.shifted
    return _PEEL * (widths.sums - widths.shifted) + min(tree, selectors)


def milliseconds(network: Network, widths: Sequence[Widths], approximate: bool) -> float:
    """`widths` are those of each layer of neurons, and then of the scores."""
    counts = [len(layer.channels) for layer in network.layers if isinstance(layer, Neurons)]
    times = [n * _neuron(own, approximate) for n, own in zip(counts, widths, strict=False)]
    # A score is taken apart, and each digit is then sanitised.
    times.append(len(network.output.bias) * 2 * _PEEL * max(widths[-1].sums, 1))
    for at in range(1, len(times)):
        times[at] *= min(_NOISY_GROWTH ** max(widths[at].sums - _NOISY_SUM, 0), _DIGITWISE)
    # The layers share keys, so the widest sum slows the others too, about half as much.
    excess = [max(own.sums - _EASY_SUM, 0) for own in widths]
    slowed = (_SUM_GROWTH ** ((own + max(excess)) / 2) for own in excess)
    return float(sum(time * factor for time, factor in zip(times, slowed, strict=True)))
