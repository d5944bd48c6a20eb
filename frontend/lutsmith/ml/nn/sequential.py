"""A network of the layers, which tells each one how large its inputs can be."""

from typing import Any

import torch
from torch import Tensor

from lutsmith.errors import ArgumentError
from lutsmith.ml.nn.layers import Hidden, Input, Output, SumPool2d, Weighted

_KEEP_LEVELS = torch.nn.Dropout, torch.nn.Flatten, torch.nn.MaxPool2d, torch.nn.Unflatten


class Sequential(torch.nn.Module):  # type: ignore[misc]
    """An `Input`, any hidden layers, and an `Output`.

    PyTorch's own `Flatten`, `Unflatten`, `Dropout` and `MaxPool2d` may come between them.
    """

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if not layers or not isinstance(layers[0], Input) or not isinstance(layers[-1], Output):
            raise ArgumentError("the layers must begin with an Input and end with an Output")
        top = layers[0].top
        for at, layer in enumerate(layers[1:], 1):
            if not isinstance(layer, (Hidden, SumPool2d, *_KEEP_LEVELS)) and at < len(layers) - 1:
                raise ArgumentError(
                    f"layer {at}, a {type(layer).__name__} of {type(layer).__module__}, cannot be a"
                    " hidden layer; use lutsmith.ml.nn's Linear, Conv2d or SumPool2d,"
                    " or PyTorch's Flatten, Unflatten, Dropout or MaxPool2d"
                )
            if isinstance(layer, Weighted):
                layer.input_top = top
                layer.integer_weights()  # Refuses sums that are too narrow.
            if isinstance(layer, Hidden):
                top = layer.activation.top
            elif isinstance(layer, SumPool2d):
                top *= layer.size**2
        self.layers = torch.nn.Sequential(*layers)

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(rows)
