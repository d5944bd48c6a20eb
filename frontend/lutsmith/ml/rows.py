"""Raw rows, as users hold them: arrays, lists, sparse matrices and DataFrames."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.errors import ArgumentError
from lutsmith.numeric import Array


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
    """Floats if all cells are numbers, else objects. Missing cells are NaN either way."""
    if is_frame(rows):
        rows = rows.to_numpy()
    elif sparse.issparse(rows):
        rows = rows.toarray()
    elif hasattr(rows, "detach"):
        rows = rows.detach().cpu().numpy()
    # Left to itself, NumPy would turn a list's numbers into text to match its strings.
    array = np.asarray(rows, None if isinstance(rows, np.ndarray) else object)
    if array.dtype.kind in "biuf":
        return array.astype(float)
    array = array.astype(object)
    return np.where(np.vectorize(_is_blank, [bool])(array), np.nan, array)


def as_table(rows: Any, shape: Sequence[int], names: Sequence[str] | None) -> Array:
    """One flat line for each row."""
    array = as_array(with_columns(rows, names) if names and is_frame(rows) else rows)
    size = math.prod(shape)
    if array.shape[1:] not in (tuple(shape), (size,)):
        wanted = ", ".join(["n", *map(str, shape)])
        hint = "; a single row goes in a list, as [row]" if array.shape == tuple(shape) else ""
        raise ArgumentError(f"the rows must have the shape ({wanted}), not {array.shape}{hint}")
    return array.reshape(len(array), size)


def as_numbers(table: Array) -> Array:
    try:
        return np.asarray(table, float)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"the model needs numbers: {error}") from None


def is_missing(cells: Array) -> Array:
    missing: Array = cells != cells
    return missing
