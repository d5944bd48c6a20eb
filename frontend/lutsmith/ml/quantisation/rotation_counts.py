"""Sees to it that `approximate=True` takes one rotation for each neuron, or says that it cannot."""

import contextlib
import warnings
from collections.abc import Callable

from lutsmith.circuits.circuit import Circuit
from lutsmith.errors import CompileError
from lutsmith.ml.models.networks import Maxima
from lutsmith.ml.quantisation.bits import Bits
from lutsmith.ml.quantisation.integer_layers import IntegerNetwork

_PER_NEURON = 1.5
"""The least other way to read a table takes two rotations."""
_PER_SCORE, _PER_COMPARISON = 30, 16
"""Generous counts of what sanitising a score and pooling take, which are not the neurons' doing."""
_USUAL_BITS = 5
"""Of activations. Their tables are short enough for one rotation, however wide the layer."""


def _neurons(model: IntegerNetwork) -> int:
    return sum(len(x.sums.bias) for x in model.layers if not isinstance(x, Maxima))


def _takes_many(model: IntegerNetwork, circuit: Circuit) -> bool:
    pools = [layer.windows for layer in model.layers if isinstance(layer, Maxima)]
    comparisons = sum(windows.size - len(windows) for windows in pools)
    others = _PER_SCORE * len(model.output.bias) + _PER_COMPARISON * comparisons
    return circuit.stats.blind_rotations > _PER_NEURON * _neurons(model) + others


def quicker(
    model: IntegerNetwork, circuit: Circuit, preferring: Callable[[str], Circuit]
) -> Circuit:
    """The planner's search is a heuristic, which may pass over the plan of one rotation each."""
    if model.is_noisy and _takes_many(model, circuit):
        with contextlib.suppress(CompileError):
            return min(circuit, preferring("rough-round"), key=lambda plan: plan.stats.seconds)
    return circuit


def warn_if_many(model: IntegerNetwork, bits: Bits | None, circuit: Circuit) -> None:
    if _neurons(model) and _takes_many(model, circuit):
        fewer = max(2, min(bits.activations - 1, _USUAL_BITS)) if bits else _USUAL_BITS
        warnings.warn(
            f"with approximate=True, {_neurons(model):,} neurons take"
            f" {circuit.stats.blind_rotations:,} rotations rather than one each,"
            " since their tables or their sums are too wide;"
            f" try bits=dict(inputs=6, weights=6, activations={fewer})",
            stacklevel=4,
        )
