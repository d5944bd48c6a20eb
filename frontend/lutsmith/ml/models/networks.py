"""Networks in floats. A linear model is one with no hidden layer.

The *units* are the features and then the outputs of each layer, in one list. A layer may read any
earlier unit, which covers convolutions, residual sums and concatenations alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array


@dataclass(frozen=True)
class Affine:
    weights: Any
    """Sparse, [outputs, units]. Later units have no column."""
    bias: Array

    @staticmethod
    def dense(weights: Array, bias: Any, first_unit: int = 0) -> "Affine":
        padded = np.pad(np.asarray(weights, float), [(0, 0), (first_unit, 0)])
        return Affine(sparse.csr_array(padded), np.zeros(len(weights)) + bias)

    def __call__(self, units: Any) -> Array:
        """The units, [rows, units], may be sparse. The sums are dense."""
        products = self.weights @ units[:, : self.weights.shape[1]].T
        sums: Array = (products.toarray() if sparse.issparse(products) else products).T + self.bias
        return sums


@dataclass(frozen=True)
class Neurons:
    name: str
    sums: Affine
    activation: Callable[[Array], Array]
    """Elementwise on [rows, neurons], though each neuron may have its own."""
    channels: Array
    """The neurons of one channel share a scale."""

    def __call__(self, units: Array) -> Array:
        return self.activation(self.sums(units))


@dataclass(frozen=True)
class Maxima:
    windows: Array
    """[outputs, size] units, which share a scale within each window."""

    def __call__(self, units: Any) -> Any:
        return units[..., self.windows].max(axis=-1)


def all_units(layers: Sequence[Callable[[Array], Array]], units: Array) -> Array:
    for layer in layers:
        units = np.hstack([units, layer(units)])
    return units


@dataclass(frozen=True)
class Network:
    channels: Array
    """Of the features."""
    layers: Sequence[Neurons | Maxima]
    output: Affine

    def scores(self, features: Any) -> Array:
        """The features of a linear model may be sparse."""
        return self.output(all_units(self.layers, features))
