"""Networks in floats. A linear model is one with no hidden layer.

The *units* are the features and then the outputs of each layer, in one list. A layer may read any
earlier unit, which covers convolutions, residual sums and concatenations alike.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array

_BLAS_SHARE, _FEWEST_FOR_BLAS = 0.1, 16
"""A dense product is quicker from this share of nonzero weights, with so many rows and sums."""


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
        units = units[:, : self.weights.shape[1]]
        if sparse.issparse(units):
            products = (self.weights @ units.T).toarray().T
        elif self._suits_blas(units):
            products = units.astype(float, copy=False) @ self.weights.toarray().T.astype(float)
            products = products.astype(np.result_type(units.dtype, self.weights.dtype), copy=False)
        else:
            products = (self.weights @ units.T).T
        sums: Array = products + self.bias
        return sums

    def _suits_blas(self, units: Array) -> bool:
        """Doubles hold sums of integers exactly up to 2**53. Infinity times a gap would be NaN."""
        if min(len(units), len(self.bias)) < _FEWEST_FOR_BLAS or units.dtype == object:
            return False
        if self.weights.nnz < _BLAS_SHARE * math.prod(self.weights.shape):
            return False
        largest = max(-float(units.min()), float(units.max()))
        return bool(largest * abs(self.weights).sum(axis=1).max() < 2**53)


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
