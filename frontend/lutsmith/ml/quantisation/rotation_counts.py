"""Notices when `approximate=True` has not given the one rotation for each neuron that it is for."""

import warnings

from lutsmith.circuits.circuit import Circuit
from lutsmith.ml.models.networks import Maxima
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.integer_layers import IntegerNetwork

_PER_NEURON = 1.5
"""The least other way to read a table takes two rotations."""
_PER_SCORE, _PER_COMPARISON = 30, 16
"""Generous counts of what sanitising a score and pooling take, which are not the neurons' doing."""
_USUAL_BITS = 5
"""Of activations. Every network that was tried takes one rotation for each neuron with these."""


def warn_if_many(model: IntegerNetwork, bits: Bits | None, circuit: Circuit) -> None:
    neurons = sum(len(x.sums.bias) for x in model.layers if not isinstance(x, Maxima))
    comparisons = sum(
        x.windows.size - len(x.windows) for x in model.layers if isinstance(x, Maxima)
    )
    others = _PER_SCORE * len(model.output.bias) + _PER_COMPARISON * comparisons
    if neurons and (rotations := circuit.stats.blind_rotations) > _PER_NEURON * neurons + others:
        fewer = max(2, min(bits.activations - 1, _USUAL_BITS)) if bits else _USUAL_BITS
        warnings.warn(
            f"with approximate=True, {neurons:,} neurons take {rotations:,} rotations"
            " rather than one each, since their tables or their sums are too wide;"
            f" try bits=dict(inputs=6, weights=6, activations={fewer})",
            stacklevel=4,
        )
