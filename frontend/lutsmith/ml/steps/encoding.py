"""The steps that turn features into the integers that a circuit takes.

Some models are linear only in more features than they are given, which the last steps here add.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.inputs.tables import Table

_Numbers: TypeAlias = Sequence[float]


def _complete(table: Table) -> Array:
    numbers = table.doubles()
    table.refuse_if(
        np.isnan(numbers),
        lambda *_: (
            "is missing (NaN), and this model has no rule for that;"
            " fill it in, or fit the model behind a SimpleImputer"
        ),
    )
    return numbers


def confine(table: Table, low: _Numbers, high: _Numbers) -> Table:
    """Refuses a value beyond its feature's ends."""
    numbers = table.doubles()
    table.refuse_if(
        (numbers < low) | (numbers > high),
        lambda value, column: (
            f"reaches the model as {value:.10g}, outside the range from {low[column]:.10g} to"
            f" {high[column]:.10g} that the circuit holds; calibrate on such rows too,"
            " or compile with clip=True"
        ),
    )
    return table


def require_finite(table: Table) -> Table:
    table.refuse_if(
        np.isinf(table.doubles()),
        lambda *_: (
            "is infinite, or too large for float32, and the model takes no such value;"
            " with clip=True it would count as the largest that there is"
        ),
    )
    return table


def levels(table: Table, low: _Numbers, high: _Numbers, top: int) -> Table:
    """Equal steps from 0 to `top`. Values beyond the ends are clipped."""
    span = np.subtract(high, low)
    places = (np.clip(_complete(table), low, high) - low) / np.where(span > 0, span, 1) * top
    return Table([np.rint(places).astype(np.int64)], table.names)


def digits(table: Table, count: int, bits: int) -> Table:
    """Each level becomes `count` digits, lowest first."""
    found = table.cells[:, :, None] >> bits * np.arange(count) & 2**bits - 1
    names = [name for name in table.names for _ in range(count)]
    return Table([found.reshape(len(found), len(names))], names)


def bins(table: Table, edges: Sequence[_Numbers], missing: int | None) -> Table:
    """Twice the number of each value's bin. A missing value has a bin of its own."""
    numbers = _complete(table) if missing is None else table.doubles()
    counts = [np.searchsorted(*pair) for pair in zip(edges, numbers.T, strict=True)]
    found = np.stack(counts, axis=1).astype(np.int64)
    if missing is not None:
        found[np.isnan(numbers)] = missing
    return Table([2 * found], table.names)


def ordinal(floats: Any) -> Any:
    """Numbers all floats of one type in their order, from 0 to under 2**bits. -0.0 is 0.0.

    >>> [hex(n) for n in ordinal(np.float32([-np.inf, -1e-45, -0.0, 0.0, 1e-45, np.inf]))]
    ['0x800000', '0x7fffffff', '0x80000000', '0x80000000', '0x80000001', '0xff800000']
    """
    unsigned = np.dtype(f"u{floats.itemsize}").type
    magnitudes, zero = np.abs(floats).view(unsigned), unsigned(1 << 8 * floats.itemsize - 1)
    return np.where(floats < 0, zero - magnitudes, zero + magnitudes)


def ordinals(table: Table, dtype: str, missing: int | None) -> Table:
    """Twice the ordinal of each value. Those of doubles need Python's integers."""
    floats = (_complete(table) if missing is None else table.doubles()).astype(dtype)
    found = 2 * ordinal(floats).astype(np.int64 if dtype == "float32" else object)
    if missing is not None:
        found[np.isnan(floats)] = missing
    return Table([found], table.names)


def binarise(table: Table, threshold: float) -> Table:
    """Only a negative threshold makes sparse rows dense."""
    table = table.dense() if threshold < 0 else table
    floats = table.floats()
    return table.holding(np.where(np.isnan(floats), np.nan, floats > threshold))


def one_hot(table: Table, counts: Sequence[int]) -> Table:
    """Each column holds the number of a category, whose fraction is dropped."""
    numbers = np.trunc(_complete(table))
    table.refuse_if(
        (numbers < 0) | (numbers >= counts),
        lambda value, column: (
            f"is the category {value}, but the model knows only 0 to {counts[column] - 1}"
        ),
    )
    columns = np.repeat(np.arange(len(counts)), counts)
    flags = numbers[:, columns] == np.concatenate(list(map(np.arange, counts)))
    return Table([flags.astype(float)], np.repeat(table.names, counts).tolist())


def with_squares(table: Table) -> Table:
    numbers, names = table.doubles(), [f"{name} * {name}" for name in table.names]
    return Table([np.hstack([numbers, numbers**2])], [*table.names, *names])


def with_norm(table: Table) -> Table:
    numbers = table.doubles()
    norms = np.sum(numbers**2, axis=1, keepdims=True)
    return Table([np.hstack([numbers, norms])], [*table.names, "'sum of squares'"])


def monomial_factors(features: int, degree: int) -> Array:
    """The factors of each product of up to `degree` features, from 1 on. 0 stands for none.

    >>> monomial_factors(2, 2).tolist()
    [[0, 0], [0, 1], [0, 2], [1, 1], [1, 2], [2, 2]]
    """
    return np.array(list(itertools.combinations_with_replacement(range(1 + features), degree)))


def monomials(table: Table, degree: int) -> Table:
    """All but the constant one."""
    factors = monomial_factors(len(table.names), degree)[1:]
    numbers = np.pad(table.doubles(), [(0, 0), (1, 0)], constant_values=1)
    names = [" * ".join(table.names[one - 1] for one in term if one) for term in factors]
    return Table([functools.reduce(np.multiply, (numbers[:, own] for own in factors.T))], names)


STEPS = (
    *(confine, require_finite, levels, digits, bins, ordinals),
    *(binarise, one_hot, with_squares, with_norm, monomials),
)
