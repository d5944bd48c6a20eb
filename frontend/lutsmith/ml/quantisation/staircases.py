"""Exact activations of sums that are too wide for a table.

An 8-bit neuron has millions of sums but only 255 thresholds, where its level changes. The sums are
cut into cells so short that none holds two thresholds. A sum's high bits look up the level at the
start of its cell and the place of the threshold there, with which its low bits are compared. With
thresholds at 5 and 14, cells of 8 sums give:

    cell              0    1
    level at start    0    1        the sum 15 is in cell 1, and its low bits, 7, reach 6,
    threshold         5    6        so its level is 1 + 1

A multiplier and a shift would need twice the bits to put every threshold in its place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array
from lutsmith.ir.trace import current
from lutsmith.ml.models.networks import Affine
from lutsmith.ml.quantisation.grids import MOST_STEPS
from lutsmith.values.traced import Traced


def read_tables(tables: Array, indices: Any, origin: int = 0) -> Any:
    """Each neuron has a table of its own, whose first entry has the index `origin`."""
    count = len(tables)
    if not isinstance(indices, Traced):
        return tables[np.arange(count), indices - origin]
    # The tracer knows one range for a whole tensor, so indexing would widen these tables.
    node = current().graph.add(
        "lookup",
        [indices.node()],
        count,
        (int(tables.min()), int(tables.max())),
        tables=tables,
        origins=np.array([origin]),
        numbers=np.arange(count),
    )
    return Traced.of(node, (count,))


@dataclass(frozen=True)
class Staircases:
    sums: Affine
    """Cell 0 starts at 0. It and the last cell have no threshold, and serve all sums beyond."""
    cell_bits: int
    levels: Array
    """[neurons, cells + 1], at the start of each cell and after the last."""
    thresholds: Array
    """[neurons, cells]. A cell that has none has its length."""
    shift: int = 0

    def __call__(self, units: Array) -> Array:
        return np.asarray(self.trace(self.sums(units)))

    def trace(self, sums: Any) -> Any:
        bits, before, after = self.cell_bits, self.levels[:, :-1], self.levels[:, 1:]
        cells, low = np.clip(sums >> bits, 0, before.shape[1] - 1), sums % 2**bits
        if np.array_equal(after - before, self.thresholds < 2**bits):
            # Every step is one level up, so a carry out of the low bits does the comparing.
            return read_tables((before + 1 << bits) - self.thresholds, cells) + low >> bits
        is_past = low >= read_tables(self.thresholds, cells)
        return np.where(is_past, read_tables(after, cells), read_tables(before, cells))


def find_thresholds(
    activation: Callable[[Array], Array], probes: Array, values: Array
) -> Array | None:
    """For each neuron, 0 and then each sum with another value than the one before, in a column.

    `values` are those at `probes`, which rise from 0. A short column repeats its last sum.
    """
    neurons, found = np.arange(probes.shape[1]), [probes[0]]
    while len(found) <= MOST_STEPS:
        low, value = found[-1], activation(found[-1][None])[0]
        differs = (probes > low) & (values != value)
        if not differs.any():
            return np.array(found)
        high = np.where(differs.any(axis=0), probes[differs.argmax(axis=0), neurons], low)
        while np.any(high - low > 1):
            middle = (low + high) // 2
            is_same = activation(middle[None])[0] == value
            low, high = np.where(is_same, middle, low), np.where(is_same, high, middle)
        found.append(high)
    return None


def staircases(sums: Affine, thresholds: Array, levels: Array) -> Staircases | None:
    """`levels` are those at `thresholds`. None if the tables would be too long."""
    jumps, places = np.diff(levels, axis=0), thresholds[1:]
    gaps = np.diff(places, axis=0)
    bits = int(gaps[gaps > 0].min(initial=thresholds.max())).bit_length() - 1
    origins = places[0] - 2**bits
    places = places - origins
    shape = len(origins), int(places.max() >> bits) + 2
    if shape[0] * shape[1] > limits.TABLE_ENTRIES:
        return None
    cell_thresholds, cell_jumps = np.full(shape, 2**bits), np.zeros(shape, np.int64)
    is_step = jumps != 0
    cells = np.nonzero(is_step)[1], places[is_step] >> bits
    cell_thresholds[cells], cell_jumps[cells] = places[is_step] % 2**bits, jumps[is_step]
    starts = np.column_stack([levels[0], cell_jumps]).cumsum(axis=1)
    return Staircases(Affine(sums.weights, sums.bias - origins), bits, starts, cell_thresholds)
