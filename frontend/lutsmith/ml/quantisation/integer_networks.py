"""Post-training quantisation of networks.

A neuron sums its weighted inputs exactly, drops the low bits, and reads a table or follows a ramp.
Its weights are scaled so that the least and the greatest sum that any input can cause just fill
that table: nothing can overflow, each neuron has its own scale, and one shift serves the layer.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lutsmith.base import limits
from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.models.networks import Affine, Maxima, Network, Neurons
from lutsmith.ml.quantisation import misreading
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.integer_layers import IntegerNetwork, Tables
from lutsmith.ml.quantisation.quantised import Quantised, output_scales
from lutsmith.ml.quantisation.ramps import LimitedRamps, Ramp, Ramps, find_ramp
from lutsmith.ml.quantisation.ranges import FeatureRanges, Grid, extremes
from lutsmith.ml.quantisation.straightening import straightened
from lutsmith.ml.quantisation.weight_rounding import Rounding, roundings

_Tables = Tables
"""Its name in stored estimators."""
WIDEST_ROTATION = 7
"""Bits of the widest table that the planner reads approximately with one rotation."""
_WIDEST_TABLE, _WIDEST_PRECISE_TABLE = 12, 16
"""Bits, with and without the option `bits`. Each one doubles every neuron's table."""
_WIDEST_RAMP = 24
"""Bits. The planner cannot take a much wider sum apart."""
_WIDEST_NOISY_SUM = 17.5
"""Bits of a sum of rotations' outputs. Past them, the planner must add digit by digit."""
_SCALE_GROWTH = 0.01, 0.05
"""A round's least, so that the fitting ends, and its most, so that it does not overshoot."""
_SLACK = 3
"""A table may spend so many times more entries on sums that can occur than on those that did."""
_LEVEL_HEADROOM = 2
"""A limited ramp holds at least so many times its greatest level in calibration."""
_LEAST_SAVING = 2
"""Bits of the next layer's sums. A limit that saves fewer is not worth its check."""
_MOST_UNLIMITED = 64
"""Neurons. A network with no more is quick enough to hold every row that is in range."""
_STRAIGHTENED_BITS = range(5, WIDEST_ROTATION + 1)
"""Of activations. A shorter table is hardly quicker, and a longer one takes several rotations."""
_INPUTS_MARGIN_BITS = 1
"""Features so much finer than a table move its sums by a quarter of an entry at the very most."""
_WEIGHTS_MARGIN = 2
"""Weights whose rounding moves a sum so many times less than the next rounding does are fine."""


def is_large(network: Network) -> bool:
    return sum(len(x.channels) for x in network.layers if isinstance(x, Neurons)) > _MOST_UNLIMITED


def _largest(weights: Any) -> Array:
    largest: Array = abs(weights).max(axis=1).toarray().ravel()
    return largest


def _median_ratio(above: Array, below: Array) -> float:
    is_live = (above > 0) & (below > 0)
    return float(np.median(above[is_live] / below[is_live])) if is_live.any() else 1


class LayerBits(NamedTuple):
    weights: int
    table: int
    """Of the shifted sums, over the range seen in calibration."""
    activations: int
    """Of a table's entries. A ramp has none."""


class Widths(NamedTuple):
    """What a layer's time depends on, in bits."""

    sums: float
    shifted: int
    is_ramp: bool


class Quantiser:
    """Goes layer by layer, calibrating each on what the integer layers before it give.

    A neuron follows its sum over `2**headroom_bits` times the range seen in calibration, and clips
    it beyond. With None, it follows every sum that any input can cause, or refuses the row. With 0,
    as for the option `bits`, every neuron is a table.
    """

    def __init__(
        self, features: Array, grid: Grid, headroom_bits: int | None, approximate: bool
    ) -> None:
        self._headroom_bits, self._approximate = headroom_bits, approximate
        self._has_bits = headroom_bits == 0
        self._levels = steps.apply(grid.encoding(clips=True), Table.of(features)).cells
        # A unit is worth `low + step * level`, and its level is from 0 to `most` on any input.
        self._low, self._step, self._most = grid.low, grid.step, np.full(len(grid.low), grid.top)
        self.widths: list[Widths] = []
        """Of each layer of neurons, and then of the scores."""

    def _append(self, levels: Array, low: Array, step: Array, most: Array) -> None:
        self._levels = np.hstack([self._levels, levels])
        self._low, self._step = np.append(self._low, low), np.append(self._step, step)
        self._most = np.append(self._most, most)

    def _on_levels(self, sums: Affine) -> Affine:
        count = sums.weights.shape[1]
        weights = sparse.csr_array(sums.weights.multiply(self._step[None, :count]))
        return Affine(weights, sums(self._low[None])[0])

    def _spans(self, weights: Any) -> Array:
        spans: Array = abs(weights) @ self._most[: weights.shape[1]]
        return spans

    def _ends(self, sums: Affine) -> Array:
        """The least and the greatest sums that any input can cause."""
        least = sums.bias + sums.weights.minimum(0) @ self._most[: sums.weights.shape[1]]
        return np.stack([least, least + self._spans(sums.weights)])

    def _offsets(self, exact: Affine, rounded: Any, scales: Array) -> Array:
        """With these added, the sums of the rounded weights are right on average."""
        mean = self._levels[:, : rounded.shape[1]].mean(axis=0)
        offsets: Array = exact(mean[None])[0] - rounded @ mean * scales
        return offsets

    def _level_deviations(self, weights: Any) -> Array:
        """For each sum, the root of the total variance of the levels that it reads."""
        return np.asarray(np.sqrt((weights != 0) @ self._levels[:, : weights.shape[1]].var(axis=0)))

    def _shift(self, weights: Any, steps: Array, bits: int) -> int:
        """With which a typical neuron's largest weight has these bits, if an entry is a step."""
        # The search counts on each bit to add exactly one to the shift.
        largest = 2 ** (bits - 1) - self._has_bits
        wanted = _median_ratio(steps, _largest(weights)) * largest
        if self._approximate and self._has_bits:
            # Finer weights would change little, yet multiply the noise past what a rotation takes.
            deviation = _median_ratio(self._level_deviations(weights), np.sign(steps))
            wanted = min(wanted, _WEIGHTS_MARGIN * deviation)
        return max(1, round(math.log2(wanted)))

    def _followed(self, seen: Array, possible: Array) -> Array:
        """The ends of the sums that each neuron follows."""
        if self._headroom_bits is None:
            return possible
        margin = (seen[1] - seen[0]) * (2**self._headroom_bits - 1) / 2
        return np.asarray(np.clip([seen[0] - margin, seen[1] + margin], *possible))

    def _table_bits(self, excess: float, bits: LayerBits, count: int) -> int:
        """Deep and wide layers can reach far beyond what they did, which takes longer tables."""
        if not self._has_bits:
            widest = min(_WIDEST_PRECISE_TABLE, (limits.TABLE_ENTRIES // count).bit_length() - 1)
            return min(bits.table + round(math.log2(max(excess, 1))), widest)
        widest = max(bits.table, WIDEST_ROTATION) if self._approximate else _WIDEST_TABLE
        return min(bits.table + max(0, math.ceil(math.log2(excess / _SLACK))), widest)

    def _neurons(self, layer: Neurons, rounding: Rounding, bits: LayerBits, limited: bool) -> Any:
        exact = self._on_levels(layer.sums)
        sums = exact(self._levels)
        seen, possible = (np.array(extremes(x, layer.channels)) for x in (sums, self._ends(exact)))
        excess = _median_ratio(self._spans(exact.weights), seen[1] - seen[0])
        table_bits = self._table_bits(excess, bits, len(exact.bias))
        is_one_rotation = self._approximate and table_bits <= WIDEST_ROTATION
        may_ramp = not self._has_bits and not is_one_rotation
        if may_ramp and (ramp := find_ramp(layer.activation, seen, possible, layer.channels)):
            return self._ramps(layer, ramp, rounding, bits, sums, limited)
        if is_one_rotation and not self._has_bits:
            # The search measured this layer as a ramp, perhaps, whose levels are its sums.
            bits = bits._replace(activations=max(bits.activations, bits.table))
        elif is_one_rotation:
            # Finer entries than the sums that they stand for would only widen the next sums.
            useful = table_bits + 1 - int(math.log2(max(excess, 1)))
            bits = bits._replace(activations=min(bits.activations, max(useful, 2)))
        return self._tables(layer, rounding, bits, table_bits, self._followed(seen, possible))

    def _tables(
        self, layer: Neurons, rounding: Rounding, bits: LayerBits, table_bits: int, followed: Array
    ) -> Tables:
        exact, approximate = self._on_levels(layer.sums), self._approximate
        spans, entries = self._spans(exact.weights), 2**table_bits - 2 * approximate
        shift = self._shift(exact.weights, spans / entries, bits.weights)
        room = (entries << shift) - 1
        scales = np.where(spans > 0, spans / room, 1)
        while np.any((excess := self._spans(weights := rounding(self._step, scales)) / room) > 1):
            scales *= _growth(excess)
        scales *= spans > 0
        least = self._ends(Affine(weights, np.zeros(len(spans), np.int64)))[0]
        middles = (np.arange(2**table_bits)[:, None] - approximate + 0.5) * 2**shift - 0.5
        points = (middles + least) * scales + self._offsets(exact, weights, scales)
        with np.errstate(all="ignore"):
            values = layer.activation(np.clip(points, *followed))
        if not np.all(np.abs(values) <= np.finfo(np.float32).max):
            raise CompileError(
                f"{layer.name} is not finite on all the sums that it must take",
                "" if self._has_bits else "give bits, to clip them as in calibration",
            )
        low, high = extremes(values, layer.channels)
        top = 2**bits.activations - 1
        step = (high - low) / top
        tables = np.rint((values - low) / np.where(step > 0, step, 1)).astype(np.int64).T
        deviation = misreading.deviation() * approximate
        tables = np.ascontiguousarray(tables)
        quantised = Tables(Affine(weights, -least), shift, approximate, tables, deviation)
        self._append(quantised(self._levels), low, step, np.full(len(low), top))
        self.widths.append(Widths(table_bits + shift, table_bits, False))
        return quantised

    def _ramps(
        self,
        layer: Neurons,
        ramp: Ramp,
        rounding: Rounding,
        bits: LayerBits,
        sums: Array,
        limited: bool,
    ) -> Ramps | LimitedRamps:
        """The shifted sums are signed, and 0 is the foot of the ramp."""
        channels, exact = layer.channels, self._on_levels(layer.sums)
        weights = sparse.csr_array(exact.weights.multiply(ramp.slope[:, None]))
        exact = Affine(weights, exact.bias * ramp.slope + ramp.offset)
        low, high = extremes(sums * ramp.slope + ramp.offset, channels)
        reach = extremes(np.abs(self._ends(exact)), channels)[1]
        extra = round(math.log2(max(_median_ratio(2 * reach, high - low), 1)))
        level_bits = min(bits.table + extra, _WIDEST_RAMP) - 1
        step, needed = reach / 2**level_bits, _LEVEL_HEADROOM * high
        saving = min(round(math.log2(_median_ratio(reach, needed))), level_bits - 2)
        limited = limited and saving >= _LEAST_SAVING and bool(np.all(np.isinf(ramp.height)))
        if limited:
            step = np.maximum(step, needed / (2 ** (level_bits - saving) - 1))
        shift = self._shift(weights, step, bits.weights)
        is_live, step = ramp.slope != 0, np.where(step > 0, step, 1)
        while True:
            scales = step / 2**shift
            weights = rounding(self._step, scales / np.where(is_live, ramp.slope, np.nan))
            # Half a step turns the shift's rounding down into rounding to the nearest.
            bias = np.floor(self._offsets(exact, weights, scales) / scales + 2 ** (shift - 1))
            rounded = Affine(weights, bias.astype(np.int64))
            excess = extremes(np.abs(self._ends(rounded)), channels)[1] / 2 ** (level_bits + shift)
            if np.all(excess <= 1):
                break
            step = step * _growth(excess)
        most = np.maximum(self._ends(rounded)[1] >> shift, 0)
        highest = 2 ** (level_bits - saving) - 1 if limited else np.rint(ramp.height / step)
        ceilings = np.minimum(highest, most).astype(np.int64)
        quantised = (
            LimitedRamps(rounded, shift, level_bits - saving, self._headroom_bits is not None)
            if limited
            else Ramps(rounded, shift, ceilings if np.any(ceilings < most) else None)
        )
        most = extremes(ceilings[None], channels)[1].astype(np.int64)
        self._append(quantised(self._levels), ramp.floor, step, most)
        self.widths.append(Widths(level_bits + 1 + shift, level_bits + 1, True))
        return quantised

    def _maxima(self, layer: Maxima) -> Maxima:
        first = layer.windows[:, 0]
        self._append(layer(self._levels), self._low[first], self._step[first], self._most[first])
        return layer

    def _scores(
        self, network: Network, rounding: Rounding, bits: int, classifies: bool
    ) -> tuple[Affine, Array]:
        exact = self._on_levels(network.output)
        scales = output_scales(_largest(exact.weights), exact.bias, bits, classifies)
        if self._approximate and self._has_bits and network.layers:
            norms = np.sqrt(exact.weights.power(2).sum(axis=1))
            deviations = self._level_deviations(exact.weights)
            fine = norms / np.maximum(_WEIGHTS_MARGIN * deviations, 1)
            fine = np.where(fine > 0, fine, scales)
            fine = np.full_like(fine, np.median(fine)) if classifies else fine
            scales = np.maximum(scales, np.exp2(np.rint(np.log2(fine))))
        weights = rounding(self._step, scales)
        bias = np.rint(self._offsets(exact, weights, scales) / scales).astype(np.int64)
        self.widths.append(Widths(math.log2(self._spans(weights).max() + 1), 0, False))
        return Affine(weights, bias), scales

    def network(
        self,
        network: Network,
        prepared: Sequence[Rounding],
        hidden: Iterable[LayerBits],
        last_bits: int,
        classifies: bool,
    ) -> tuple[IntegerNetwork, Array]:
        """With the scales of its scores. `hidden` has the bits of each layer of neurons."""
        settings, limited = zip(prepared, hidden, strict=False), is_large(network)
        layers = [
            self._maxima(x) if isinstance(x, Maxima) else self._neurons(x, *next(settings), limited)
            for x in network.layers
        ]
        output, scales = self._scores(network, prepared[-1], last_bits, classifies)
        places = [at for at, x in enumerate([*layers, output]) if not isinstance(x, Maxima)]
        noisy = [] if self._has_bits else list(zip(places, self.widths, strict=True))[1:]
        wide = frozenset(at for at, widths in noisy if widths.sums > _WIDEST_NOISY_SUM)
        return IntegerNetwork(layers, output, wide=wide), scales


def _growth(excess: Array) -> Array:
    """By which to coarsen scales whose rounded sums take `excess` times their room."""
    return np.where(excess > 1, 1 + np.clip(excess - 1, *_SCALE_GROWTH), 1)


def quantise_network(
    network: Network, features: Array, bits: Bits, classifies: bool, clips: bool, approximate: bool
) -> Quantised:
    """With the bits that were asked for, all spent on the ranges seen in calibration."""
    ranges = FeatureRanges(features, network.channels)
    each = LayerBits(bits.weights, bits.activations, bits.activations)
    hidden = [each for layer in network.layers if isinstance(layer, Neurons)]
    if approximate and hidden:
        finest = max(bits.activations, WIDEST_ROTATION) + _INPUTS_MARGIN_BITS
        bits = bits._replace(inputs=min(bits.inputs, finest))
    may_straighten = approximate and bits.activations in _STRAIGHTENED_BITS
    if may_straighten and (straight := straightened(network, features, bits.activations)):
        network, hidden[-1] = straight, each._replace(table=bits.activations - 1)
    grid, prepared = ranges.tight_grid(bits.inputs), roundings(network, features, ranges.spans)
    quantiser = Quantiser(features, grid, 0, approximate)
    model, scales = quantiser.network(network, prepared, hidden, bits.weights, classifies)
    return Quantised(grid.encoding(clips), bits.inputs, model, scales)
