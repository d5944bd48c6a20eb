"""The steps that see features as a model's library does: rounded, with NaN for a missing one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml.inputs.tables import Table
from lutsmith.ml.steps.retyped_labels import refuse_retyped

_LIGHTGBM_ZERO = np.float64(np.float32(1e-35))
"""kZeroThreshold in LightGBM's sources. Its splits at zero lie at plus or minus this."""


def read_as_xgboost(table: Table, marker: float) -> Table:
    """A zero that a sparse matrix stores is a zero. Only what it leaves out is missing."""
    cells = table.rounded("float32").dense().cells
    is_missing = cells == np.float32(marker)
    if table.stored is not None:
        is_missing |= ~table.stored
    return Table([np.where(is_missing, np.nan, cells)], table.names)


def read_as_lightgbm(
    table: Table, objects_are_doubles: bool, zero_is_missing: bool, categorical: Sequence[int]
) -> Table:
    """It compares doubles, but first rounds an array of any other type to float32."""
    dtype = table.cells.dtype
    is_double = table.form == "frame" or dtype == np.float64
    is_double |= objects_are_doubles and dtype.kind == "O" and table.form != "list"
    cells = table.rounded("float64" if is_double else "float32").dense().doubles()
    is_zero = np.abs(cells) <= _LIGHTGBM_ZERO
    is_zero[:, list(categorical)] = False
    if zero_is_missing:
        cells[is_zero] = np.nan
    elif table.form != "csr":
        cells[is_zero] = 0
    return Table([cells], table.names)


# Categories. Each of `columns` has a list of `known` ones, whose places there are their codes.


def _with_columns(table: Table, columns: dict[int, Array]) -> Table:
    """The other columns keep their types, which decide how they are rounded."""
    if table.form == "frame":
        blocks = list(table.blocks)
        for column, cells in columns.items():
            blocks[column] = cells[:, None]
        return replace(table, parts=blocks)
    cells = table.cells.astype(object)
    for column, replacement in columns.items():
        cells[:, column] = replacement
    return Table([cells], table.names, "array" if table.is_sparse else table.form)


def column_of(table: Table, column: int) -> list[Any]:
    cells = table.blocks[column][:, 0] if table.form == "frame" else table.cells[:, column]
    return list(cells.tolist())


def _codes(labels: Sequence[Any], known: Sequence[Any], other: float) -> Array:
    """A missing label is NaN, unless None is a category."""
    places = {label: place for place, label in enumerate(known)}
    missing = places.get(None, np.nan)
    return np.array([places.get(x, other) if x == x else missing for x in labels], float)


def _refuse_label(table: Table, column: int, is_wrong: Array, complaint: str) -> None:
    if (rows := np.flatnonzero(is_wrong)).size:
        label = column_of(table, column)[rows[0]]
        raise ArgumentError(
            f"feature {table.names[column]} of row {rows[0]} is {label!r}, {complaint}"
        )


def _check_types(table: Table, column: int, known: Sequence[Any], is_unseen: Array) -> None:
    labels = column_of(table, column)
    refuse_retyped(table.names[column], ((r, labels[r]) for r in np.flatnonzero(is_unseen)), known)


def label_codes(table: Table, columns: Sequence[int], known: Sequence[Sequence[Any]]) -> Table:
    """An unknown category counts as missing."""
    found = {}
    for column, names in zip(columns, known, strict=True):
        found[column] = _codes(column_of(table, column), names, np.nan)
        _check_types(table, column, names, np.isnan(found[column]))
    return _with_columns(table, found)


def frame_codes(
    table: Table,
    columns: Sequence[int],
    known: Sequence[Sequence[Any]],
    unknown: Literal["missing", "error"],
) -> Table:
    """Boosters look a frame's categories up, but take the numbers of an array as codes.

    They take no text outside a frame, so a row that has some is read as a frame's would be.
    """
    if table.form != "frame" and table.entries.dtype != object:
        return table
    labels = [column_of(table, column) for column in columns]
    has_text = np.any([[isinstance(label, str) for label in cells] for cells in labels], axis=0)
    has_labels, found = has_text | (table.form == "frame"), {}
    for column, cells, names in zip(columns, labels, known, strict=True):
        codes = _codes(cells, names, np.nan if unknown == "missing" else -1)
        _check_types(table, column, names, has_labels & ~(codes >= 0))
        complaint = "which is not a category that the model was fitted on"
        _refuse_label(table, column, has_labels & (codes < 0), complaint)
        found[column] = np.where(has_labels, codes, np.array(cells, object))
    return _with_columns(table, found)


def number_codes(
    table: Table, columns: Sequence[int], known: Sequence[Sequence[int]], truncates: bool
) -> Table:
    """For categories that are numbers, whose fractions are dropped: towards zero, or downwards.

    All unknown ones share the code after the last.
    """
    cells = table.doubles().copy()
    for column, numbers in zip(columns, known, strict=True):
        whole = (np.trunc if truncates else np.floor)(cells[:, column])
        cells[:, column] = _codes(whole.tolist(), numbers, len(numbers))
    return Table([cells], table.names)


def as_text(label: Any) -> str | None:
    """CatBoost takes the category 7 and the category "7" as one. It takes no fraction or NaN."""
    if isinstance(label, str):
        return str(label)
    if isinstance(label, bytes):
        return label.decode(errors="replace")
    is_whole = isinstance(label, int | np.integer) or (
        isinstance(label, float | np.floating) and label.is_integer()
    )
    return str(int(label)) if is_whole else None


def text_codes(
    table: Table, columns: Sequence[int], known: Sequence[Sequence[str]], is_complete: bool
) -> Table:
    """All unknown categories share the code after the last, if the model knows none of them."""
    found = {}
    for column, names in zip(columns, known, strict=True):
        texts = list(map(as_text, column_of(table, column)))
        complaint = "but CatBoost's categories are text or whole numbers"
        _refuse_label(table, column, np.array([text is None for text in texts]), complaint)
        found[column] = _codes(texts, names, len(names))
        if not is_complete:
            complaint = (
                "which the calibration rows lack, though the model may know it;"
                " calibrate on rows with every category that it was fitted on"
            )
            _refuse_label(table, column, found[column] == len(names), complaint)
    return _with_columns(table, found)


STEPS = (
    *(read_as_xgboost, read_as_lightgbm),
    *(label_codes, frame_codes, number_codes, text_codes),
)
