"""The DataFrames of pandas and of polars. Reading one imports neither library."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError

NUMERIC = "biuf"
"""NumPy's kinds of type."""


def is_polars(rows: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == "polars" for kind in type(rows).__mro__)


def is_frame(rows: Any) -> bool:
    if not is_polars(rows):
        return hasattr(rows, "columns") and hasattr(rows, "iloc")
    if hasattr(rows, "collect"):
        raise ArgumentError("the rows are a LazyFrame, which holds no data yet; call its collect()")
    return hasattr(rows, "get_columns")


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


def as_objects(cells: Any) -> Array:
    """Missing cells become NaN."""
    array = np.asarray(cells, object)
    return np.where(np.vectorize(_is_blank, [bool])(array), np.nan, array)


def _pandas_column(column: Any) -> Array:
    """scikit-learn takes the types that only pandas has as doubles, as it does objects."""
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in NUMERIC
    return np.asarray(column.to_numpy()) if is_plain else as_objects(column.to_numpy(object))


def _polars_column(column: Any) -> Array:
    """Numbers with nulls among them become floats, as they do for every library."""
    if not column.dtype.is_temporal() and not column.dtype.is_nested():
        array: Array = column.to_numpy()
        if array.dtype.kind in NUMERIC:
            return array
    return as_objects(np.fromiter(column.to_list(), object, len(column)))


def with_missing_text_as(frame: Any, marker: Any) -> Any:
    """scikit-learn tells None, which polars gives it, from the NaN that pandas does."""
    changed = frame.clone() if is_polars(frame) else frame.copy(deep=False)
    for place, column in enumerate(columns_of(frame)):
        cells = column[:, 0]
        is_missing = cells != cells
        if cells.dtype == object and is_missing.any() and any(isinstance(c, str) for c in cells):
            cells, name = np.where(is_missing, marker, cells), frame.columns[place]
            if not is_polars(frame):
                changed.isetitem(place, type(frame[name])(cells, frame.index, object))
            else:
                changed.replace_column(place, type(frame[name])(name, list(cells), object))
    return changed


def columns_of(frame: Any) -> list[Array]:
    """Each as [rows, 1]: numbers in their own type, and text and categories as objects."""
    if is_polars(frame):
        return [_polars_column(column)[:, None] for column in frame.get_columns()]
    return [_pandas_column(column)[:, None] for _, column in frame.items()]


def for_boosters(rows: Any) -> Any:
    """They read a polars frame through pyarrow, which a model fitted on pandas has not needed."""
    if not (is_polars(rows) and is_frame(rows)) or find_spec("pyarrow") or not find_spec("pandas"):
        return rows
    pandas = import_module("pandas")

    columns = {}
    for series, column in zip(rows.get_columns(), columns_of(rows), strict=True):
        is_text = column.dtype == object and any(isinstance(cell, str) for cell in column[:, 0])
        # An Enum's order gives its categories their codes.
        known = list(series.dtype.categories) if type(series.dtype).__name__ == "Enum" else None
        cells = (
            column[:, 0].astype(float) if column.dtype == object and not is_text else column[:, 0]
        )
        columns[series.name] = pandas.Categorical(cells, known) if is_text else cells
    return pandas.DataFrame(columns)
