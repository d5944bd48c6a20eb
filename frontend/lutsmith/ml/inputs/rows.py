"""Raw rows, as users hold them: arrays, lists, sparse matrices and DataFrames."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml.inputs.tables import Table

_NUMERIC = "biuf"
"""NumPy's kinds of type."""


def is_frame(rows: Any) -> bool:
    return hasattr(rows, "columns") and hasattr(rows, "iloc")


def with_columns(frame: Any, names: Sequence[str]) -> Any:
    """A DataFrame's columns are found by name, in any order."""
    # Boosters record a numbered column as text, and LightGBM a space as an underscore.
    labels = {str(label).replace(" ", "_"): label for label in frame.columns}
    labels |= {str(label): label for label in frame.columns}
    if absent := [name for name in names if name not in labels]:
        raise ArgumentError(f"the rows lack the columns {absent}, which the model was fitted on")
    return frame[[labels[name] for name in names]]


def _is_blank(cell: Any) -> bool:
    """None, or the NA of pandas, which refuses to be compared."""
    return cell is None or type(cell).__name__ == "NAType"


def as_array(rows: Any) -> Array:
    """Numbers in their own type, or else objects. Missing cells are NaN either way."""
    if is_frame(rows):
        rows = rows.to_numpy()
    elif sparse.issparse(rows):
        rows = rows.toarray()
    elif hasattr(rows, "detach"):
        rows = rows.detach().cpu().numpy()
    with contextlib.suppress(ValueError):  # Rows of unequal length, which the caller reports.
        if (array := np.asarray(rows)).dtype.kind in _NUMERIC:
            return array
    # Left to itself, NumPy would turn a list's numbers into text to match its strings.
    array = np.asarray(rows, object)
    return np.where(np.vectorize(_is_blank, [bool])(array), np.nan, array)


def _frame_column(column: Any) -> Array:
    """scikit-learn takes the types that only pandas has as doubles, as it does objects."""
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in _NUMERIC
    return as_array(column.to_numpy(None if is_plain else object))[:, None]


def _stored(matrix: Any) -> Array:
    entries = matrix.tocoo()
    stored = np.zeros(matrix.shape, bool)
    stored[entries.row, entries.col] = True
    if matrix.format in ("csr", "csc") and stored.sum() < entries.nnz:
        raise ArgumentError(
            "the sparse rows hold an entry twice, which some models add up and others do not;"
            " call their sum_duplicates()"
        )
    return stored


def as_table(rows: Any, shape: Sequence[int], names: Sequence[str] | None = None) -> Table:
    """One flat line for each row, which must have this shape or be flat already."""
    rows = with_columns(rows, names) if names and is_frame(rows) else rows
    array, size = rows if is_frame(rows) else as_array(rows), math.prod(shape)
    if array.shape[1:] not in (tuple(shape), (size,)):
        wanted = ", ".join(["n", *map(str, shape)])
        hint = "; a single row goes in a list, as [row]" if array.shape == tuple(shape) else ""
        raise ArgumentError(f"the rows must have the shape ({wanted}), not {array.shape}{hint}")
    labels = list(map(repr, names or range(size)))
    if is_frame(rows):
        return Table([_frame_column(column) for _, column in rows.items()], labels, "frame")
    table = Table([array.reshape(len(array), size)], labels)
    if sparse.issparse(rows):
        return replace(table, form="csc" if rows.format == "csc" else "csr", stored=_stored(rows))
    return replace(table, form="list") if isinstance(rows, list | tuple) else table


def whole_table(rows: Any) -> Table:
    """With whatever columns the rows have."""
    return as_table(rows, np.shape(rows)[1:])
