"""The bins of a tree model's features, which come from the calibration rows alone."""

from collections import defaultdict

import numpy as np

from lutsmith.ml import steps
from lutsmith.numeric import Array


def _cuts(ordered: Array, bins: int) -> Array:
    """How many of the values lie under each edge: quantiles, but never inside a tie."""
    cuts = np.flatnonzero(np.diff(ordered)) + 1
    if len(cuts) < bins:
        return cuts
    # A value that fills many bins alone would waste them, so it counts as one bin's worth.
    masses, most = np.diff([0, *cuts, len(ordered)]), len(ordered) / bins
    for _ in range(8):
        most = np.minimum(masses, most).sum() / bins
    below = np.cumsum(np.minimum(masses, most))
    places = np.interp(below[-1] * np.arange(1, bins) / bins, below[:-1], range(len(cuts)))
    return np.unique(cuts[np.rint(places).astype(int)])


class Binning:
    def __init__(self, features: Array, bits: int, takes_missing: bool) -> None:
        self.missing = 2**bits - 1 if takes_missing else None
        """The bin of a missing value, above all others."""
        self._columns = [np.sort(column[np.isfinite(column)]) for column in features.T]
        self._cuts = [_cuts(column, 2**bits - takes_missing) for column in self._columns]
        self._owed: dict[tuple[int, int], float] = defaultdict(float)

    def step(self) -> steps.Step:
        pairs = zip(self._columns, self._cuts, strict=True)
        edges = [column[cuts - 1] / 2 + column[cuts] / 2 for column, cuts in pairs]
        return steps.step("bins", edges=edges, missing=self.missing)

    def count(self, feature: int) -> int:
        return len(self._cuts[feature]) + 1

    def place(self, feature: int, threshold: float) -> int:
        """How many bins a split sends left.

        Boosted trees repeat their thresholds, and rounding all alike would add up their errors. So
        the splits within a bin hand the error on, and send it left as often as its rows go left.
        """
        column = self._columns[feature]
        starts = np.concatenate([[0], self._cuts[feature], [len(column)]])
        rank = column.searchsorted(threshold, "right")
        whole = int(starts.searchsorted(rank, "right")) - 1
        if rank == starts[whole]:
            return whole
        self._owed[feature, whole] += (rank - starts[whole]) / (starts[whole + 1] - starts[whole])
        goes_left = int(self._owed[feature, whole] > 0.5)
        self._owed[feature, whole] -= goes_left
        return whole + goes_left
