"""Rows on their way to a model, with all that decides how a library would round them.

The same numbers can take different branches of a tree. A scaler computes in float32 if its rows are
float32; LightGBM rounds the integers of an array, but not those of a DataFrame; XGBoost takes an
entry that a sparse matrix leaves out as missing. So a table keeps its types and its form.

Sparse rows stay sparse until a step asks for their `cells` or `blocks`.
"""

import math
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError

Form: TypeAlias = Literal["array", "list", "frame", "csr", "csc"]
_FLOATS = np.float16, np.float32, np.float64
_MOST_DENSE_CELLS = 2**20
"""Up to here, sparse rows take 8 MB as an array, which every kind of model can read."""


def as_numbers(cells: Array, dtype: Any = float, names: Sequence[str] | None = None) -> Array:
    """An error names the first cell that is no number. `names` are those of the columns."""
    try:
        return np.asarray(cells, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        for row, line in enumerate(np.reshape(cells, (len(cells), -1))):
            if not _are_numbers(line, dtype):
                column = next(c for c in range(len(line)) if not _are_numbers(line[[c]], dtype))
                raise ArgumentError(
                    f"feature {names[column] if names else column} of row {row} is"
                    f" {reprlib.repr(line[column])}, but the model needs numbers there"
                ) from None
        raise ArgumentError(f"the model needs numbers: {error}") from None


def _are_numbers(cells: Array, dtype: Any) -> bool:
    try:
        np.asarray(cells, dtype)
    except (OverflowError, TypeError, ValueError):
        return False
    return True


def with_entries(matrix: Any, entries: Array) -> Any:
    """A CSR matrix that stores other values in the same cells."""
    return sparse.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape)


def entry_rows(matrix: Any) -> Array:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


@dataclass(frozen=True)
class Table:
    parts: Sequence[Any]
    """[rows, columns], side by side: an array for each column of a frame, and else one array or
    one CSR matrix in all."""
    names: Sequence[str]
    """What an error calls each column."""
    form: Form = "array"

    @staticmethod
    def of(cells: Any) -> "Table":
        """Of an array or a sparse matrix."""
        names = list(map(str, range(cells.shape[1])))
        if sparse.issparse(cells):
            return Table([sparse.csr_array(cells)], names, "csr")
        return Table([cells], names)

    @property
    def is_sparse(self) -> bool:
        return self.form in ("csr", "csc")

    @property
    def shape(self) -> tuple[int, int]:
        return self.parts[0].shape[0], len(self.names)

    @property
    def blocks(self) -> Sequence[Array]:
        """The parts, as arrays."""
        return [self.parts[0].toarray()] if self.is_sparse else self.parts

    @property
    def stored(self) -> Array | None:
        """Which cells a sparse matrix holds. The others are zero."""
        if not self.is_sparse:
            return None
        return np.asarray(with_entries(self.parts[0], np.ones(self.parts[0].nnz, bool)).toarray())

    @property
    def cells(self) -> Array:
        """In the one type that holds every column."""
        if self.form != "frame":
            return self.blocks[0]
        # In the order of pandas: it decides the order in which a row is summed.
        return np.asfortranarray(np.hstack(self.parts))

    @property
    def entries(self) -> Array:
        """The cells, or of a sparse matrix only the stored ones, in one line."""
        return self.parts[0].data if self.is_sparse else self.cells

    def matrix(self) -> Any:
        """As a CSR matrix. An array's zeros are left out."""
        if self.is_sparse:
            return self.parts[0]
        cells = self.cells
        return sparse.csr_array(self.doubles() if cells.dtype in (object, np.float16) else cells)

    def floats(self) -> Array:
        """The entries as scikit-learn computes on them: floats as they are, the rest as doubles."""
        entries = self.entries
        return entries if entries.dtype in _FLOATS else as_numbers(entries, float, self.names)

    def doubles(self) -> Array:
        return as_numbers(self.cells, float, self.names)

    def features(self) -> Any:
        """Doubles: a CSR matrix if the rows are sparse and large, and else an array."""
        if self.is_sparse and math.prod(self.shape) > _MOST_DENSE_CELLS:
            return self.matrix().astype(float, copy=False)
        return self.doubles()

    def rounded(self, dtype: Any) -> "Table":
        """Each column is rounded once, from its own type."""
        if self.form != "frame":
            return self.holding(as_numbers(self.entries, dtype, self.names))
        columns = zip(self.parts, self.names, strict=True)
        return self.holding(np.hstack([as_numbers(part, dtype, [name]) for part, name in columns]))

    def for_entries(self, values: Array) -> Array:
        """One value for each column, or one for all, laid out to go with the entries."""
        if not self.is_sparse:
            return values
        return np.asarray(np.broadcast_to(values, len(self.names))[self.parts[0].indices])

    def holding(self, entries: Array) -> "Table":
        """Other entries for the same rows. A sparse matrix goes on leaving out the same cells."""
        if self.is_sparse:
            return replace(self, parts=[with_entries(self.parts[0], entries)])
        return Table([entries], self.names)

    def dense(self) -> "Table":
        return Table([self.cells], self.names)

    def refuse_if(self, is_wrong: Any, complaint: Callable[[Any, int], str]) -> None:
        """Names the first wrong cell. `complaint(value, column)` says what is wrong with it."""
        rows, columns = is_wrong.nonzero()
        if rows.size:
            row, column = rows[0], columns[0]
            value = (self.parts[0] if self.is_sparse else self.cells)[row, column]
            text = complaint(value.item() if isinstance(value, np.generic) else value, column)
            raise ArgumentError(f"feature {self.names[column]} of row {row} {text}")
