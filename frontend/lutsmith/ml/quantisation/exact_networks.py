"""Networks that are quantised already, on the grids that they have.

If a neuron's inputs and weights lie on grids, its sum is an integer times a step, plus a constant.
Its activation is tried on those integers, and what it gives must lie on a grid in turn. Nothing is
rounded again, which in a network of staircases would move values from one stair to another.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.ml.models.networks import Affine, Maxima, Network, Neurons, all_units
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.grids import Levels, common_step, find_levels
from lutsmith.ml.quantisation.integer_layers import (
    IntegerNetwork,
    PeriodicTables,
    Tables,
    split_weights,
)
from lutsmith.ml.quantisation.quantised import LARGEST_INTEGER, Quantised, output_scales
from lutsmith.ml.quantisation.ranges import Grid
from lutsmith.ml.quantisation.staircases import Staircases, find_thresholds, staircases

_MOST_PROBES, _MOST_VALUES = 2**12, 2**23
"""Sums that are tried for one neuron, and for a layer."""
_LONGEST_TABLE = 2**8
"""No rotation reads more entries. Past them, thresholds were as quick or quicker, on MNIST."""
_PERIODS = [2**bits for bits in range(1, _LONGEST_TABLE.bit_length())]
"""Encrypted sums wrap around at powers of two."""
_WIDEST_SUM = 2**15
"""A wider one is taken in parts. An 8-bit MLP for MNIST was then nearly four times quicker."""

_AGREEMENT = 0.995
"""As the search asks of any network. Ties in float32 change far fewer answers."""

_Layer = Tables | PeriodicTables | Staircases


def _row_steps(weights: sparse.csr_array) -> Array | None:
    steps = []
    for row in np.split(weights.data, weights.indptr[1:-1]):
        if (step := common_step(row)) is None:
            return None
        steps.append(step or 1)
    return np.array(steps, float)


def _rounded(weights: sparse.csr_array, steps: Array) -> sparse.csr_array:
    integers = sparse.csr_array(weights.multiply(1 / steps[:, None])).rint().astype(np.int64)
    integers.eliminate_zeros()
    return integers


def _activation(
    sums: Affine, spans: Array, function: Callable[[Array], Array], channels: Array
) -> tuple[_Layer, Levels] | None:
    """The sums are from 0 to `spans`, and `function` takes them as they are."""
    count = max(min(_MOST_PROBES, _MOST_VALUES // len(spans)), _LONGEST_TABLE)
    if spans.max() < count:
        probes = np.tile(np.arange(spans.max() + 1)[:, None], len(spans))
    else:
        probes = np.linspace(0, spans, count).astype(np.int64)
    values = function(probes)
    for period in [period for period in _PERIODS if period <= spans.max()]:
        first = function(np.tile(np.arange(period)[:, None], len(spans)))
        if np.array_equal(np.take_along_axis(first, probes % period, axis=0), values):
            if not (found := find_levels(first, channels)):
                return None
            return PeriodicTables(sums, found.levels.T.copy(), int(spans.max())), found
    if not (found := find_levels(values, channels)):
        return None
    if spans.max() < _LONGEST_TABLE:
        return Tables(sums, 0, False, found.levels.T.copy()), found
    if (thresholds := find_thresholds(function, probes, values)) is None:
        return None
    if not (found := find_levels(function(thresholds), channels)):
        return None
    layer = staircases(sums, thresholds, found.levels)
    return (layer, found) if layer else None


class _Units:
    """Each is worth `low + step * level`, and its level is from 0 to `most` on any input."""

    def __init__(self, grid: Grid) -> None:
        self.low, self.step, self.most = grid.low, grid.step, np.full(len(grid.low), grid.top)

    def _append(self, low: Array, step: Array, most: Array) -> None:
        self.low, self.step = np.append(self.low, low), np.append(self.step, step)
        self.most = np.append(self.most, most)

    def on_levels(self, sums: Affine) -> Affine:
        weights = sums.weights.multiply(self.step[None, : sums.weights.shape[1]])
        return Affine(sparse.csr_array(weights), sums(self.low[None])[0])

    def spans(self, weights: sparse.csr_array) -> Array:
        return np.asarray(abs(weights) @ self.most[: weights.shape[1]])

    def digit_bits(self, sums: Affine) -> int | None:
        """Of the widest digits of the weights whose sums are quick. None if they need no digits."""
        if self.spans(sums.weights).max() <= _WIDEST_SUM:
            return None
        widths = range(int(abs(sums.weights).max()).bit_length() - 1, 1, -1)
        lows = ((bits, split_weights(sums, bits)[1].weights) for bits in widths)
        return next((bits for bits, low in lows if self.spans(low).max() <= _WIDEST_SUM), 1)

    def add_maxima(self, layer: Maxima) -> Maxima:
        first = layer.windows[:, 0]
        self._append(
            self.low[first], self.step[first], np.full(len(first), self.most[layer.windows].max())
        )
        return layer

    def add_neurons(self, layer: Neurons) -> _Layer | None:
        exact = self.on_levels(layer.sums)
        if (steps := _row_steps(exact.weights)) is None:
            return None
        weights = _rounded(exact.weights, steps)
        least = weights.minimum(0) @ self.most[: weights.shape[1]]

        def function(sums: Array) -> Array:
            with np.errstate(all="ignore"):
                return layer.activation((sums + least) * steps + exact.bias)

        found = _activation(Affine(weights, -least), self.spans(weights), function, layer.channels)
        if not found:
            return None
        neurons, (low, step, levels) = found
        # The tracer knows one range for a whole tensor.
        self._append(low, step, np.full(len(low), levels.max()))
        return neurons


def _feature_grid(values: Array, channels: Array) -> Grid | None:
    if not (found := find_levels(values, channels)):
        return None
    bits = max(int(found.levels.max()).bit_length(), 1)
    return Grid(found.low, found.low + found.step * (2**bits - 1), bits)


def _score_steps(exact: Affine, classifies: bool) -> Array:
    """The weights' own, if they have any that will serve. Rival scores need one step."""
    with_bias = np.append(exact.weights.data, exact.bias)
    if step := common_step(with_bias) or common_step(exact.weights.data):
        return np.full(len(exact.bias), step)
    if not classifies and (steps := _row_steps(exact.weights)) is not None:
        return steps
    return output_scales(
        abs(exact.weights).max(axis=1).toarray().ravel(), exact.bias, 2, classifies
    )


def _rounded_scores(
    exact: Affine, scales: Array, spans: Array, levels: Array, errors: Array
) -> tuple[Affine, Array]:
    """The last bias, or the last weights, may be off the grid. They get as fine a one as needed."""
    wanted = exact(levels)
    while True:
        bias = np.rint(exact.bias / scales).astype(np.int64)
        rounded = Affine(_rounded(exact.weights, scales), bias)
        is_finest = np.any(2 * (spans + np.abs(exact.bias)) > scales * LARGEST_INTEGER)
        if is_finest or np.all(np.abs(rounded(levels) * scales - wanted) <= errors):
            return rounded, scales
        scales = scales / 2


def exact_network(network: Network, feature_values: Array, original: Original) -> Quantised | None:
    """None unless the features, and the hidden layers' weights and activations, lie on grids.

    The client clips nothing here, since the features cannot leave their grid.
    """
    if not (grid := _feature_grid(feature_values, network.channels)):
        return None
    units, layers = _Units(grid), list[_Layer | Maxima]()
    for layer in network.layers:
        added = units.add_maxima(layer) if isinstance(layer, Maxima) else units.add_neurons(layer)
        if added is None:
            return None
        layers.append(added)
    exact = units.on_levels(network.output)
    steps, spans = _score_steps(exact, original.classifies), units.spans(exact.weights)
    draft = Quantised(grid.encoding(clips=True), grid.bits, IntegerNetwork(layers, exact), steps)
    levels = all_units(layers, draft.levels(original.features))
    wide = {at: x.sums for at, x in enumerate(layers) if isinstance(x, Staircases)}

    def within(errors: Array) -> Quantised:
        output, scales = _rounded_scores(exact, steps, spans, levels, errors)
        digits = {at: units.digit_bits(x) for at, x in (wide | {len(layers): output}).items()}
        model = IntegerNetwork(layers, output, digit_bits={at: x for at, x in digits.items() if x})
        return replace(draft, model=model, scales=scales)

    quantised = original.keeping_answers(within, original.tolerances(spans, is_bounded=True))
    # An activation that rises and falls again between two probes would have been misread.
    return (
        quantised if original.agreement(quantised.scores(original.features)) >= _AGREEMENT else None
    )


def _integer_network(quantised: Quantised) -> IntegerNetwork:
    assert isinstance(quantised.model, IntegerNetwork)
    return quantised.model


def has_wide_neurons(exact: Quantised) -> bool:
    model = _integer_network(exact)
    return any(at < len(model.layers) for at in model.digit_bits or ())


def sum_bits(quantised: Quantised, features: Array) -> float:
    """Of all its sums on these rows, together. Most of a wide neuron's time goes on these bits."""
    model = _integer_network(quantised)
    units = all_units(model.layers, quantised.levels(features))
    sums = [*(x.sums for x in model.layers if not isinstance(x, Maxima)), model.output]
    return float(sum(np.log2(np.ptp(each(units), axis=0) + 1).sum() for each in sums))
