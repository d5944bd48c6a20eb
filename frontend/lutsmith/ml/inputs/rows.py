"""Raw rows, as users hold them: arrays, lists, sparse matrices, DataFrames and documents."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml.inputs.frames import NUMERIC, as_objects, columns_of, is_polars
from lutsmith.ml.inputs.frames import is_frame as is_frame
from lutsmith.ml.inputs.frames import with_columns as with_columns
from lutsmith.ml.inputs.tables import Form, Table


def as_array(rows: Any) -> Array:
    """Numbers in their own type, or else objects. Missing cells are NaN either way."""
    if is_frame(rows):
        rows = np.hstack(columns_of(rows)) if is_polars(rows) and rows.width else rows.to_numpy()
    elif sparse.issparse(rows):
        rows = rows.toarray()
    elif hasattr(rows, "detach"):
        rows = rows.detach().cpu().numpy()
    if not _starts_with_text(rows):
        with contextlib.suppress(ValueError):  # Rows of unequal length, which the caller reports.
            if (array := np.asarray(rows)).dtype.kind in NUMERIC:
                return array
    # Left to itself, NumPy would turn a list's numbers into text to match its strings.
    return as_objects(rows)


def _starts_with_text(rows: Any) -> bool:
    """NumPy would pad every document to the length of the longest."""
    return isinstance(rows, list | tuple) and bool(rows) and isinstance(rows[0], str | bytes)


def shape_of(rows: Any) -> tuple[int, ...]:
    is_ready = is_frame(rows) or sparse.issparse(rows)
    return tuple((rows if is_ready else as_array(rows)).shape)


def holds_documents(rows: Any) -> bool:
    """Whether each row is one text, or one dictionary of features."""
    if len(shape_of(rows)) != 1 or sparse.issparse(rows):
        return False
    return any(isinstance(row, str | bytes | Mapping) for row in as_array(rows))


def _csr(matrix: Any) -> Any:
    """It keeps the order of a row's entries, in which scikit-learn sums them."""
    csr = sparse.csr_array(matrix)
    if not csr.has_canonical_format:
        summed = csr.copy()
        summed.sum_duplicates()
        if summed.nnz < csr.nnz:
            raise ArgumentError(
                "the sparse rows hold an entry twice, which some models add up and others do not;"
                " call their sum_duplicates()"
            )
    return csr


def as_table(rows: Any, shape: Sequence[int], names: Sequence[str] | None = None) -> Table:
    """One flat line for each row, which must have this shape or be flat already.

    The shape of a document, or of a dictionary of features, is ().
    """
    rows = with_columns(rows, names) if names and is_frame(rows) else rows
    array = rows if is_frame(rows) or sparse.issparse(rows) else as_array(rows)
    size = math.prod(shape)
    if not array.shape or array.shape[1:] not in (tuple(shape), (size,)):
        wanted = ", ".join(["n", *map(str, shape)])
        is_single = array.shape == tuple(shape) or isinstance(rows, Mapping | str)
        hint = "; a single row goes in a list, as [row]" if is_single else ""
        raise ArgumentError(f"the rows must have the shape ({wanted}), not {array.shape}{hint}")
    if is_frame(rows):
        return Table(columns_of(rows), list(map(repr, names or rows.columns)), "frame")
    labels = list(map(repr, names or range(size)))
    if sparse.issparse(rows):
        return Table([_csr(rows)], labels, "csc" if rows.format == "csc" else "csr")
    form: Form = "list" if isinstance(rows, list | tuple) else "array"
    return Table([array.reshape(len(array), size)], labels, form)


def whole_table(rows: Any) -> Table:
    """With whatever columns the rows have."""
    return as_table(rows, shape_of(rows)[1:])
