"""The steps that reshape each feature's distribution: into bins, ranks or a power of itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from scipy import special, stats
from sklearn.preprocessing import QuantileTransformer

from lutsmith.base.numeric import Array
from lutsmith.ml.inputs.tables import Table, with_entries

_Numbers: TypeAlias = Sequence[float]


def _refuse(table: Table, is_wrong: Array, what: str) -> None:
    cells = with_entries(table.matrix(), is_wrong) if table.is_sparse else is_wrong
    table.refuse_if(cells, lambda value, _: f"is {value}, which {what} does not take")


def exceeds(table: Table, threshold: float) -> Table:
    floats = table.floats()
    _refuse(table, ~np.isfinite(floats), "a Binarizer")
    dtype = float if table.entries.dtype == object else table.entries.dtype
    found = table.holding((floats > threshold).astype(dtype))
    if not table.is_sparse:
        return found
    return replace(found, parts=[(found.matrix() != 0).astype(dtype)])


def discretise(table: Table, edges: Sequence[_Numbers]) -> Table:
    """The number of each value's bin. `edges` has those between the bins of each feature."""
    table = table.dense()
    floats = table.floats()
    _refuse(table, ~np.isfinite(floats), "a KBinsDiscretizer")
    bins = [np.searchsorted(*pair, side="right") for pair in zip(edges, floats.T, strict=True)]
    return table.holding(np.stack(bins, axis=1).astype(floats.dtype))


def rank(
    table: Table,
    quantiles: Sequence[_Numbers],
    dtype: str,
    references: _Numbers,
    distribution: str,
    takes_negative_entries: bool,
) -> Table:
    table = table.holding(table.floats())
    is_wrong = np.isinf(table.entries)
    if table.is_sparse and not takes_negative_entries:
        is_wrong |= table.entries < 0
    _refuse(table, is_wrong, "this QuantileTransformer")
    if not table.shape[0]:
        return table
    ranks = QuantileTransformer(output_distribution=distribution, ignore_implicit_zeros=True)
    ranks.quantiles_, ranks.references_ = np.array(quantiles, dtype), np.array(references)
    found = Table.of(ranks.transform(table.parts[0]))
    return Table(found.parts, table.names, "csc" if table.is_sparse else "array")


def power(table: Table, method: str, exponents: _Numbers, dtype: str) -> Table:
    table = table.dense()
    floats, is_box_cox = table.floats().copy(), method == "box-cox"
    _refuse(table, np.isinf(floats) | (floats <= 0) & is_box_cox, f"the {method} transform")
    transform = special.boxcox if is_box_cox else stats.yeojohnson
    for column, exponent in enumerate(np.array(exponents, dtype)):
        floats[:, column] = transform(floats[:, column], exponent)
    return table.holding(floats)


STEPS = exceeds, discretise, rank, power
