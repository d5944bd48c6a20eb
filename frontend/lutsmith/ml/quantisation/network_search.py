"""Finds the cheapest precision with which a network keeps its answers.

A precision has a number of bits for the features, three for each layer, and one for the last
weights. The squared error that each of them causes in the scores is measured once. These errors add
up, and a bit quarters each. So, from the lowest precision, a bit at a time goes to whichever number
removes the most error for the time that it adds. That gives a ladder of precisions, on which a
binary search finds the first that keeps enough answers.

Calibration rows are often training rows, which lie further from the decision boundaries than new
rows do. Mixtures of two of them lie nearer, so those must keep their answers too.
"""

import bisect
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.models.networks import Network, Neurons
from lutsmith.ml.quantisation import network_times
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.integer_layers import IntegerNetwork
from lutsmith.ml.quantisation.integer_networks import LayerBits, Quantiser, Widths, is_large
from lutsmith.ml.quantisation.pixels import common_ends, like_channels
from lutsmith.ml.quantisation.quantised import Quantised
from lutsmith.ml.quantisation.ranges import FeatureRanges
from lutsmith.ml.quantisation.weight_rounding import roundings

_AGREEMENT = 0.995
"""Rows that nearly tie would take any number of bits, so a few may change their answers."""
_MIXED_AGREEMENT, _LARGE_MIXED_AGREEMENT = 0.99, 0.985
"""On MNIST and on scikit-learn's digits, mixtures change about three times as often as new rows.

A large network gets no margin on top of that, since it would take a third longer."""
_MIXTURES = 4000
"""So that 50 may change, which is a count that chance moves little."""
_SAMPLE = 500
"""Rows on which the errors are measured. A mean square needs far fewer than a count of labels."""
_MOST_UNITS = 2**24
"""Of all the mixtures together, which bounds the memory."""
_HEADROOM_BITS = 2
"""A feature's range is four times its span in calibration. Each bit doubles the first tables."""
_PIXEL_HEADROOM_BITS = 1
"""Pixels have shown their ends. In a large network, the bit saved is a fifth of the time."""
_FEWEST_BITS, _MOST_BITS = 2, 14
"""With the headroom, the most is that of the option `bits`."""
_COARSE_BITS, _FINE_BITS = 3, 7
"""An error is measured with its own number at the first, and all the others at the second."""

_Precision = tuple[int, ...]


def _layers(precision: Sequence[int]) -> list[LayerBits]:
    return [LayerBits(*precision[at : at + 3]) for at in range(1, len(precision) - 1, 3)]


def _with(precision: _Precision, place: int, bits: int) -> _Precision:
    return (*precision[:place], bits, *precision[place + 1 :])


def _widths_at(precision: _Precision, fine: list[Widths]) -> Iterator[Widths]:
    """From those at the fine precision. A sum gains the bits of its weights and of its terms."""
    gained = [bits - _FINE_BITS for bits in precision]
    terms = gained[0]
    for layer, widths in zip(_layers(gained), fine, strict=False):
        shifted = widths.shifted + layer.table
        yield Widths(max(widths.sums + terms + layer.weights, shifted + 1), shifted, widths.is_ramp)
        terms = layer.table if widths.is_ramp else layer.activations
    yield fine[-1]._replace(sums=fine[-1].sums + terms + gained[-1])


def _ladder(errors: Sequence[float], time: Callable[[_Precision], float]) -> Iterator[_Precision]:
    """Each has one bit more than the one before. `errors` are those at any one number of bits."""
    precision = (_FEWEST_BITS,) * len(errors)

    def worth(place: int) -> float:
        added = time(_with(precision, place, precision[place] + 1)) / time(precision) - 1
        return errors[place] / 4.0 ** precision[place] / max(added, network_times.LEAST_SHARE)

    yield precision
    while places := [at for at, bits in enumerate(precision) if errors[at] and bits < _MOST_BITS]:
        place = max(places, key=worth)
        precision = _with(precision, place, precision[place] + 1)
        yield precision


def _first(passes: Callable[[int], bool], start: int, count: int) -> int:
    """The first rung that passes, or `count`. High rungs are slow to build, so it gallops up."""
    stride = 1
    while start + stride < count and not passes(start + stride - 1):
        start, stride = start + stride, 2 * stride
    return bisect.bisect_left(range(count), True, start, min(start + stride, count), key=passes)


def _mixtures(features: Array, count: int) -> Array:
    """Each takes a random share of its features from one row, and the rest from another."""
    random = np.random.default_rng(0)
    first, second = features[random.integers(len(features), size=(2, count))]
    is_first = random.random(first.shape) < random.random((count, 1))
    return np.asarray(np.where(is_first, first, second))


def _narrowed(model: IntegerNetwork, errors: Array) -> IntegerNetwork:
    """Drops the scores' bits that lie below their errors, since each takes time to sanitise."""
    shift = int(math.log2(max(errors.min(), 1)))
    output = replace(model.output, bias=model.output.bias + 2**shift // 2)
    return replace(model, output=output, shift=shift)


def cheapest_network(
    network: Network, original: Original, clips: bool, approximate: bool, narrows: bool = False
) -> Quantised:
    """It `narrows` the scores if each of their digits takes a bootstrap."""
    features = original.features
    ranges = FeatureRanges(features, like_channels(features, network.channels))
    has_ends = is_large(network) and common_ends(features) is not None
    headroom = _PIXEL_HEADROOM_BITS if has_ends else _HEADROOM_BITS
    prepared = roundings(network, features, ranges.spans)
    count = max(_SAMPLE, min(_MIXTURES, _MOST_UNITS // network.output.weights.shape[1]))
    mixtures = _mixtures(features, count)
    mixed, both = original.on(network.scores(mixtures)), np.vstack([features, mixtures])

    def quantise(precision: _Precision, rows: Array) -> tuple[Quantised, Quantiser]:
        grid = ranges.grid_with_headroom(precision[0] + headroom, headroom)
        quantiser = Quantiser(rows, grid, _HEADROOM_BITS if clips else None, approximate)
        bits = _layers(precision), precision[-1]
        model, scales = quantiser.network(network, prepared, *bits, original.classifies)
        return Quantised(grid.encoding(clips), grid.bits, model, scales), quantiser

    sample = features[:: -(-len(features) // _SAMPLE)]
    sampled = original.on(network.scores(sample))
    fine = (_FINE_BITS,) * (2 + 3 * sum(isinstance(layer, Neurons) for layer in network.layers))
    finest, quantiser = quantise(fine, sample)
    reference = sampled.on(finest.scores(sample))
    errors = [
        reference.squared_error(quantise(_with(fine, at, _COARSE_BITS), sample)[0].scores(sample))
        for at in range(len(fine))
    ]

    def time(precision: _Precision) -> float:
        widths = list(_widths_at(precision, quantiser.widths))
        return network_times.milliseconds(network, widths, approximate)

    ladder = list(_ladder(errors, time))

    @functools.cache
    def attempt(rung: int) -> tuple[Quantised, float, float]:
        quantised = quantise(ladder[rung], both)[0]
        if narrows and isinstance(quantised.model, IntegerNetwork):
            strays = np.std(quantised.scores(sample) - sampled.scores, axis=0) / quantised.scales
            model = _narrowed(quantised.model, strays)
            quantised = replace(quantised, model=model, scales=quantised.scales * 2**model.shift)
        agreement = original.agreement(quantised.scores(features))
        return quantised, agreement, mixed.agreement(quantised.scores(mixtures))

    tried: dict[int, float] = {}
    wanted = _LARGE_MIXED_AGREEMENT if is_large(network) else _MIXED_AGREEMENT

    def passes(rung: int) -> bool:
        _, tried[rung], on_mixtures = attempt(rung)
        return tried[rung] >= _AGREEMENT and on_mixtures >= wanted

    if (rung := _first(passes, 0, len(ladder))) < len(ladder):
        return attempt(rung)[0]
    if (best := max(tried.values())) >= _AGREEMENT:
        return attempt(min(rung for rung in tried if tried[rung] >= _AGREEMENT))[0]
    raise CompileError(
        f"at no precision do {_AGREEMENT:.1%} of the calibration rows keep their answers;"
        f" the best agreement is {np.floor(1000 * best) / 1000:.1%}",
        "calibrate without outliers, or accept less by giving bits"
        + ("" if clips else "; or clip=True, with which neurons need less range"),
    )
