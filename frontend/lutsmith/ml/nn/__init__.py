"""PyTorch layers that train in integers, so that each neuron is exactly one rotation.

A rotation reads a table of a few bits, and each further bit doubles its time, so a neuron's sum
must be narrow on every input. Before a `ReLU`, the sizes of a neuron's weights are bounded for
that, as in Colbert et al.'s accumulator-aware quantisation (A2Q). A `Sine` lets the sum wrap.

    model = nn.Sequential(nn.Input(bits=1), nn.Linear(784, 192, nn.Sine()), nn.Output(192, 10))

`ml.compile(model, rows)` gives the very scores of `model.eval()`. Before any training, its
`circuit.stats` already tell the cost.

    rounding       rounding that gradients pass through, and the bound on weights
    activations    from sums to levels
    layers         the input, the sums and the scores
    sequential     a network of them
"""

import importlib.util

from lutsmith.errors import Error

if importlib.util.find_spec("torch") is None:
    raise Error("lutsmith.ml.nn needs PyTorch: pip install torch")

from lutsmith.ml.nn.activations import ReLU, Sine
from lutsmith.ml.nn.layers import Conv2d, Input, Linear, Output, SumPool2d
from lutsmith.ml.nn.sequential import Sequential

__all__ = ["Conv2d", "Input", "Linear", "Output", "ReLU", "Sequential", "Sine", "SumPool2d"]
