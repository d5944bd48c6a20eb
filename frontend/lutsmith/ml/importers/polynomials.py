"""A polynomial of the features is a linear model of their products, which the client computes."""

import math
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.steps.encoding import monomial_factors

_MOST_MONOMIALS = 6000
"""Enough for the cubes of 30 features or the squares of 100. Each is sent as about 12 digits."""


def monomials(model: Any, degree: int) -> Array:
    """The factors of each, with the constant one first."""
    features = model.n_features_in_
    if (count := math.comb(features + degree, degree)) > _MOST_MONOMIALS:
        raise CompileError(
            f"this {type(model).__name__} is a polynomial of degree {degree} in {features}"
            f" features, which has {count:,} terms, and at most {_MOST_MONOMIALS:,} are supported",
            "fit it on fewer features, as behind a PCA",
        )
    return monomial_factors(features, degree)


def expanded_power(terms: Array, factors: Array) -> Array:
    """The weight of each monomial in a power of `terms @ (1, x...)`.

    >>> expanded_power(np.array([1, 3]), monomial_factors(1, 2))
    array([1., 6., 9.])
    """
    repeats = np.tril(factors[:, :, None] == factors[:, None, :]).sum(axis=2).prod(axis=1)
    return np.asarray(math.factorial(factors.shape[1]) / repeats * terms[factors].prod(axis=1))
