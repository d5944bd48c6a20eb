"""The steps that scikit-learn's transformers are made of.

XGBoost's thresholds are values of its training rows, so an error in a feature's last bit changes
branches. Each step therefore does the transformer's own operations, in its order and its types.
"""

import functools
import reprlib
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml.inputs.tables import Form, Table, as_numbers, entry_rows, with_entries
from lutsmith.ml.steps.retyped_labels import refuse_retyped

_Numbers: TypeAlias = Sequence[float]
_LEAST_NORM = 10
"""In epsilons. Normalizer leaves a dense row as it is if its norm is smaller."""

FUNCTIONS: dict[str, np.ufunc] = {
    f.__name__: f for f in (np.abs, np.exp, np.log, np.log10, np.log1p, np.log2, np.sqrt)
}


# Columns, and the form of the table.


def to_array(table: Table, dtype: str | None = None) -> Table:
    """Gives all columns this type, or their common one."""
    return table.holding(np.asarray(table.entries, dtype))


def to_floats(table: Table) -> Table:
    """A list has no type to keep, so it becomes doubles."""
    return table.holding(table.doubles() if table.form == "list" else table.floats())


def round_to(table: Table, dtype: str) -> Table:
    return table.rounded(dtype)


def to_frame(table: Table) -> Table:
    return table if table.form == "frame" else _frame(table.blocks, table.names)


def _frame(blocks: Sequence[Array], names: Sequence[str]) -> Table:
    return Table([column[:, None] for block in blocks for column in block.T], names, "frame")


def select(table: Table, columns: Sequence[int]) -> Table:
    names, columns = [table.names[column] for column in columns], list(columns)
    if table.form == "frame" and columns:
        return Table([table.blocks[column] for column in columns], names, "frame")
    if table.is_sparse:
        return Table([table.matrix()[:, columns]], names, table.form)
    # A ColumnTransformer reads a list as objects, which are doubles from then on.
    cells = table.cells.astype(object) if table.form == "list" else table.cells
    return Table([cells[:, columns]], names)


def side_by_side(parts: Sequence[Table], form: Form | None) -> Table:
    """With no form given, the result is sparse if any part is."""
    names = [name for part in parts for name in part.names]
    if form == "frame":
        return _frame([block for part in parts for block in part.blocks], names)
    if form == "csr" or (form is None and any(part.is_sparse for part in parts)):
        return Table([sparse.hstack([part.matrix() for part in parts], "csr")], names, "csr")
    return Table([np.hstack([part.cells for part in parts])], names)


# Arithmetic. With `rounded`, the operands are first rounded to the type of the rows.


def _in_place(operation: np.ufunc, table: Table, operands: _Numbers, rounded: bool) -> Table:
    floats = table.floats()
    typed = np.array(operands, floats.dtype if rounded else float, ndmin=1)
    results = operation(floats, table.for_entries(typed))
    return table.holding(results.astype(floats.dtype))


def add(table: Table, terms: _Numbers, rounded: bool = False) -> Table:
    return _in_place(np.add, table.dense(), terms, rounded)


def multiply(table: Table, factors: _Numbers, rounded: bool = False) -> Table:
    return _in_place(np.multiply, table, factors, rounded)


def divide(table: Table, divisors: _Numbers, inverses: _Numbers, rounded: bool = False) -> Table:
    """A sparse matrix is multiplied by the inverses instead."""
    if table.is_sparse:
        return multiply(table, inverses)
    return _in_place(np.divide, table, divisors, rounded)


def clip(table: Table, low: float, high: float) -> Table:
    return table.holding(np.clip(table.floats(), low, high))


def function(table: Table, function: str) -> Table:
    if table.form != "frame":
        numbers = table.floats() if table.entries.dtype == object else table.entries
        return replace(table.holding(FUNCTIONS[function](numbers)), form=table.form)
    columns = [
        as_numbers(part, float, [name]) if part.dtype == object else part
        for part, name in zip(table.parts, table.names, strict=True)
    ]
    return replace(table, parts=list(map(FUNCTIONS[function], columns)))


def project(
    table: Table, matrix: Sequence[_Numbers], dtype: str, order: Literal["C", "F"]
) -> Table:
    floats, weights = table.floats(), np.array(matrix, dtype, order=order)
    products = (with_entries(table.matrix(), floats) if table.is_sparse else floats) @ weights
    return Table([products], [f"'component {place}'" for place in range(weights.shape[1])])


def products(table: Table, powers: Sequence[Sequence[int]]) -> Table:
    floats, stored = table.dense().floats(), table.stored
    terms = [np.repeat(np.arange(len(row)), row).tolist() for row in powers]
    names = [" * ".join(table.names[factor] for factor in term) or "1" for term in terms]
    # Dense rows are multiplied from the last factor on, and sparse ones from the first.
    way, ones = -1 if stored is None else 1, np.ones(len(floats), floats.dtype)
    columns = [functools.reduce(np.multiply, floats.T[term[::way]], ones) for term in terms]
    cells = np.stack(columns, axis=1)
    if stored is None:
        return Table([cells], names)
    kept = np.stack([stored[:, term].all(axis=1) for term in terms], axis=1)
    return Table([with_entries(sparse.csr_array(kept), cells[kept])], names, table.form)


def _sparse_norms(floats: Array, rows: Array, order: float) -> Array:
    """For each entry, that of its row. The entries are summed in their order, in doubles."""
    norms = np.zeros(rows.max(initial=0) + 1)
    if order == np.inf:
        np.maximum.at(norms, rows, np.abs(floats))
        return norms[rows].astype(floats.dtype)
    np.add.at(norms, rows, (np.abs(floats) ** order).astype(float))
    return (norms if order == 1 else np.sqrt(norms))[rows]


def _dense_norms(floats: Array, order: float) -> Any:
    if order == np.inf:
        return np.abs(floats).max(axis=1)
    if order == 1:
        return np.abs(floats).sum(axis=1)
    return np.sqrt(np.einsum("ij,ij->i", floats, floats))


def normalise(table: Table, order: float) -> Table:
    floats = table.floats()
    if table.is_sparse:
        norms, least = _sparse_norms(floats, entry_rows(table.matrix()), order), 0.0
    else:
        norms = _dense_norms(floats, order)[:, None]
        least = _LEAST_NORM * np.finfo(floats.dtype).eps
    norms[(norms == 0) | (norms < least)] = 1
    return table.holding((floats / norms).astype(floats.dtype))


# Missing values and categories.


def _equal(cells: Array, value: Any) -> Array:
    """A float is compared in the type of the cells. None and NaN match the missing cells."""
    equal: Array = cells != cells if value is None or value != value else cells == value
    return equal


def fill(table: Table, marker: Any, values: Sequence[Any]) -> Table:
    cells = table.entries
    dtype = object if any(isinstance(value, str) for value in values) else cells.dtype
    filled = cells.astype(dtype)
    fillers = table.for_entries(np.array(values, object).astype(dtype))
    np.copyto(filled, fillers, where=_equal(cells, marker))
    return table.holding(filled)


def flag(table: Table, marker: Any) -> Table:
    flags = table.holding(_equal(table.entries, marker))
    return replace(flags, parts=[flags.matrix() != 0]) if table.is_sparse else flags


def _places(table: Table, known: Sequence[Any], takes_others: bool) -> Array:
    """Of each cell of one column among the known categories; -1 for any other."""
    lookup = {None if value != value else value: place for place, value in enumerate(known)}
    cells = table.cells[:, 0].astype(object)
    keys = (None if cell != cell else cell for cell in cells)
    places = np.array(
        [lookup.get(key, -1) if isinstance(key, Hashable) else -1 for key in keys], int
    )
    strays = np.flatnonzero(places < 0)
    refuse_retyped(table.names[0], zip(strays, cells[strays], strict=True), known)
    if not takes_others and strays.size:
        raise ArgumentError(
            f"row {strays[0]} has the category {cells[strays[0]]!r} in the feature"
            f" {table.names[0]}, but the model knows only {reprlib.repr(known)}"
        )
    return places


def categories(
    table: Table, known: Sequence[Any], codes: Sequence[_Numbers], other: _Numbers | None
) -> Table:
    """Each cell of one column becomes the code of its category; `other` is for unknown ones."""
    places = _places(table, known, other is not None)
    found = np.array([*codes, codes[0] if other is None else other], float).take(places, axis=0)
    return Table([found], [*table.names] * found.shape[1])


def indicators(
    table: Table, known: Sequence[Any], columns: Sequence[int], other: int | None
) -> Table:
    """Each cell of one column sets the column of its category, or none if that is -1."""
    hot = np.array([*columns, -1 if other is None else other])
    width, hot = hot.max() + 1, hot[_places(table, known, other is not None)]
    rows = np.flatnonzero(hot >= 0)
    ones = sparse.csr_array((np.ones(len(rows)), (rows, hot[rows])), (len(hot), width))
    return Table([ones], [*table.names] * width, "csr")


STEPS = (
    *(to_array, to_floats, round_to, to_frame, select),
    *(add, multiply, divide, clip, function, project, products, normalise),
    *(fill, flag, categories, indicators),
)
