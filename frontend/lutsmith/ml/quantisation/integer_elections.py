"""The votes of pairs of classes, counted on their integer scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.models.pairs import standings
from lutsmith.ml.quantisation.quantised import IntegerModel


@dataclass(frozen=True)
class IntegerElection:
    pairs: IntegerModel
    classes: int
    breaks_ties: bool

    def evaluate(self, levels: Array) -> Array:
        return np.asarray(standings(self.pairs.evaluate(levels), self.classes, self.breaks_ties))

    def trace(self, row: Any) -> Any:
        return standings(self.pairs.trace(row), self.classes, self.breaks_ties)
