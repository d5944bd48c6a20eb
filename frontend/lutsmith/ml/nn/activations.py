"""From a neuron's integer sum to its level. Each is one table, which one rotation reads."""

import math

import torch
from torch import Tensor

from lutsmith.errors import ArgumentError
from lutsmith.ml.nn.rounding import rounded, with_gradient

_MOMENTUM = 0.1
"""Of the running mean and deviation, as in PyTorch's batch normalisation."""
_LEAST_VARIANCE = 0.1
"""Sums are integers, so one that varies less is all but constant."""
_DEVIATIONS_TO_TOP = 2
"""At the start of training, a ReLU saturates at so many deviations above its mean sum."""
_MOST_BITS = 8
"""Of a level or a neuron's sum. No rotation reads a longer table."""


def check_bits(name: str, bits: int, most: int = _MOST_BITS) -> int:
    if not isinstance(bits, int) or not 1 <= bits <= most:
        raise ArgumentError(f"{name} must be an integer from 1 to {most}, not {bits!r}")
    return bits


class Activation(torch.nn.Module):  # type: ignore[misc]
    """It takes sums of the shape [rows, channels, ...], and gives levels from 0 to `top`."""

    def __init__(self, bits: int, sum_bits: int) -> None:
        super().__init__()
        self.bits, self.sum_bits = check_bits("bits", bits), check_bits("sum_bits", sum_bits)
        self.top = 2**bits - 1

    def add_parameters(self, channels: int) -> None:
        if hasattr(self, "bias"):
            raise ArgumentError("each layer needs an activation of its own")
        self.bias = torch.nn.Parameter(torch.zeros(channels))

    def extra_repr(self) -> str:
        return f"bits={self.bits}, sum_bits={self.sum_bits}"


def _by_channel(values: Tensor, sums: Tensor) -> Tensor:
    return values.view(-1, *[1] * (sums.dim() - 2))


class ReLU(Activation):
    """Batch normalisation, then a ReLU that saturates and is rounded to `bits` bits.

    Its layer keeps its weights so small that any input gives one of `2**sum_bits` sums.
    """

    def __init__(self, bits: int = 1, sum_bits: int = 4) -> None:
        super().__init__(bits, sum_bits)

    def add_parameters(self, channels: int) -> None:
        super().add_parameters(channels)
        self.gain = torch.nn.Parameter(torch.ones(channels))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.ones(channels))

    def forward(self, sums: Tensor) -> Tensor:
        mean, variance = self.mean, self.variance
        if self.training:
            variance, mean = torch.var_mean(sums, [0, *range(2, sums.dim())], correction=0)
            self.mean.lerp_(mean.detach(), _MOMENTUM)
            self.variance.lerp_(variance.detach(), _MOMENTUM)
        # PyTorch's own normalisation is a fused kernel, whose rounding may depend on the shape.
        gain = self.gain / (variance + _LEAST_VARIANCE).sqrt()
        normal = sums * _by_channel(gain, sums) + _by_channel(self.bias - mean * gain, sums)
        return rounded((normal * (self.top / _DEVIATIONS_TO_TOP)).clamp(0, self.top))


class Sine(Activation):
    """A sine wave with a period of `2**sum_bits` sums, rounded to `bits` bits.

    Encrypted sums wrap around by nature, and this function is the same if they do, so its layer's
    weights need no bound. Its second half mirrors its first, which spares the table one bit.
    """

    def __init__(self, bits: int = 2, sum_bits: int = 5) -> None:
        super().__init__(bits, sum_bits)
        self.period = 2**sum_bits
        angles = (torch.arange(self.period // 2) + 0.5) * (2 * math.pi / self.period)
        half = self._wave(angles).round()
        self.register_buffer("table", torch.cat([half, self.top - half]), persistent=False)

    def _wave(self, angles: Tensor) -> Tensor:
        return (angles.sin() + 1) * (self.top / 2)

    def forward(self, sums: Tensor) -> Tensor:
        """The bias is in radians."""
        radians = 2 * math.pi / self.period
        places = sums + _by_channel(rounded(self.bias / radians), sums)
        levels = self.table[places.detach().round().long() % self.period]
        return with_gradient(levels, self._wave((places + 0.5) * radians))
