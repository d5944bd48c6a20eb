"""Rounding that gradients pass through."""

import torch
from torch import Tensor

_HALVINGS = 12
"""Of the interval that holds a neuron's scale. A scale that is 1% off wastes little."""


def with_gradient(exact: Tensor, smooth: Tensor) -> Tensor:
    """Has the first's value to the last bit, and the second's gradient."""
    return exact.detach() + (smooth - smooth.detach())


def rounded(values: Tensor) -> Tensor:
    return with_gradient(values.round(), values)


def rounded_within(weights: Tensor, norm: int) -> Tensor:
    """Scales each neuron's weights up as far as their rounded sizes add up to `norm` or less."""
    sizes = weights.detach().flatten(1).abs()
    # At `low` every weight rounds to zero, and at `high` the largest alone is too big.
    low = 0.49 / sizes.amax(dim=1, keepdim=True).clamp(min=torch.finfo(torch.float32).eps)
    high = low * (2 * norm + 3)
    for _ in range(_HALVINGS):
        middle = (low * high).sqrt()
        fits = (sizes * middle).round_().sum(dim=1, keepdim=True) <= norm
        low, high = torch.where(fits, middle, low), torch.where(fits, high, middle)
    return rounded(weights.flatten(1) * low).view_as(weights)
