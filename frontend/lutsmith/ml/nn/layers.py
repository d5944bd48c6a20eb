"""Layers whose inputs, weights and sums are all integers, held in floats."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional

from lutsmith.errors import ArgumentError
from lutsmith.ml.nn.activations import Activation, Sine, check_bits
from lutsmith.ml.nn.rounding import rounded, rounded_within

_WEIGHT_DEVIATION = 0.05
"""At the start. It is near that of PyTorch's own layers, so that the usual learning rates work."""
_PERIODS_PER_WEIGHT = 0.15
"""What a stored weight of 1 is worth before a sine, on bits. 0.1 to 0.2 did alike on MNIST."""
_MOST_SCORE_BITS = 16
"""With the bias, float32 still holds such a score exactly."""
_SCORE_SPAN = 64
"""Of all the scores that an output could give, at the start. Those that occur span far less."""


class Input(torch.nn.Module):  # type: ignore[misc]
    """Rounds each feature to `bits` bits between `low` and `high`, and clips it beyond them.

    The client does this before it encrypts. An end is a number, or has one for each feature.
    """

    def __init__(self, bits: int, low: ArrayLike = 0, high: ArrayLike = 1) -> None:
        super().__init__()
        self.bits, self.top = check_bits("bits", bits), 2**bits - 1
        # As buffers, they would be rounded along with the module's type.
        self.low, self.high = np.asarray(low, float), np.asarray(high, float)
        if not np.all(np.isfinite(self.high - self.low) & (self.low <= self.high)):
            raise ArgumentError(f"low and high must be finite and in order, not {low!r}, {high!r}")

    def forward(self, rows: Tensor) -> Tensor:
        """In doubles and in the client's order, so that a tie goes the same way."""
        rows = rows.float().double()
        low, high = rows.new_tensor(self.low), rows.new_tensor(self.high)
        shares = (rows.clamp(low, high) - low) / torch.where(high > low, high - low, 1)
        return rounded(shares * self.top).float()

    def extra_repr(self) -> str:
        return f"bits={self.bits}"


class Weighted(torch.nn.Module):  # type: ignore[misc]
    """A layer of sums. On levels from 0 to `top`, a sum spans `top` times its weights' sizes."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(shape) * _WEIGHT_DEVIATION)
        self.input_top: int | None = None
        """The greatest level that it can be given, which `Sequential` sets."""

    def _top(self) -> int:
        if self.input_top is None:
            raise ArgumentError(f"a {type(self).__name__} must be in a lutsmith.ml.nn.Sequential")
        return self.input_top

    def _bounded_weights(self, sum_bits: int) -> Tensor:
        if (top := self._top()) >= 2**sum_bits:
            raise ArgumentError(
                f"sums of {sum_bits} bits cannot hold even one level of {top.bit_length()} bits;"
                " raise sum_bits, or lower the bits of the layer before"
            )
        return rounded_within(self.weight, (2**sum_bits - 1) // top)

    def integer_weights(self) -> Tensor:
        raise NotImplementedError

    def extra_repr(self) -> str:
        return f"weights={tuple(self.weight.shape)}"


class Hidden(Weighted):
    def __init__(self, activation: Activation, *shape: int) -> None:
        super().__init__(*shape)
        if not isinstance(activation, Activation):
            raise ArgumentError(
                f"the activation must be lutsmith.ml.nn's ReLU() or Sine(), not {activation!r}"
            )
        activation.add_parameters(shape[0])
        self.activation = activation

    def integer_weights(self) -> Tensor:
        if isinstance(self.activation, Sine):
            # On wider levels, larger weights would scramble the sum, and smaller ones be zero.
            gain = _PERIODS_PER_WEIGHT * self.activation.period / math.sqrt(self._top())
            return rounded(self.weight * gain)
        return self._bounded_weights(self.activation.sum_bits)


class Linear(Hidden):
    """A layer of `out_features` neurons. Its activation has the bias."""

    def __init__(self, in_features: int, out_features: int, activation: Activation) -> None:
        super().__init__(activation, out_features, in_features)

    def forward(self, levels: Tensor) -> Tensor:
        return self.activation(functional.linear(levels, self.integer_weights()))


class Conv2d(Hidden):
    """A convolution, each of whose outputs is a neuron. It pads with the level 0."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int | tuple[int, int],
        activation: Activation,
        stride: int | tuple[int, int] = 1,
        padding: int | tuple[int, int] = 0,
    ) -> None:
        kernel = (kernel_size, kernel_size) if isinstance(kernel_size, int) else kernel_size
        super().__init__(activation, out_channels, in_channels, *kernel)
        self.window: dict[str, Any] = {"stride": stride, "padding": padding}

    def forward(self, levels: Tensor) -> Tensor:
        sums = functional.conv2d(levels, self.integer_weights(), **self.window)
        # Some of PyTorch's algorithms for convolutions are not exact even on integers.
        return self.activation(sums if self.training else rounded(sums))


class SumPool2d(torch.nn.Module):  # type: ignore[misc]
    """Adds up squares of levels, which takes no rotation but widens the next sums."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, levels: Tensor) -> Tensor:
        return functional.avg_pool2d(levels, self.size, divisor_override=1)


class Output(Weighted):
    """The scores: sums of `sum_bits` bits, times one learned power of two.

    They take no rotation, except that sanitising takes about one for each bit.
    """

    def __init__(self, in_features: int, out_features: int, sum_bits: int = 10) -> None:
        super().__init__(out_features, in_features)
        self.sum_bits = check_bits("sum_bits", sum_bits, _MOST_SCORE_BITS)
        self.bias = torch.nn.Parameter(torch.zeros(out_features))
        self.exponent = torch.nn.Parameter(torch.tensor(math.log2(_SCORE_SPAN) - sum_bits))

    def integer_weights(self) -> Tensor:
        return self._bounded_weights(self.sum_bits)

    def scale(self) -> Tensor:
        return rounded(self.exponent).exp2()

    def integer_bias(self, weights: Tensor) -> Tensor:
        """It centres the levels on zero, without which training is far slower."""
        return rounded(self.bias / self.scale() - weights.sum(dim=1) * (self._top() / 2))

    def forward(self, levels: Tensor) -> Tensor:
        weights = self.integer_weights()
        return functional.linear(levels, weights, self.integer_bias(weights)) * self.scale()
