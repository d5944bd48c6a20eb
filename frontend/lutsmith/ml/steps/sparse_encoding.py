"""The steps that turn rows which are mostly zeros into digits, without ever filling them in.

The digits are those of a negative base, in which zero has only zeros and a sign needs no offset.
In base -4, 7 is 1·16 + 3·(-4) + 3, and -3 is 1·(-4) + 1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError
from lutsmith.ml.inputs.tables import Table, with_entries

_ADVICE = "calibrate on such rows too, or compile with clip=True"


@dataclass(frozen=True)
class SparseDigits:
    """Encoded rows, each of which becomes an array only when it is asked for."""

    matrix: Any

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def __getitem__(self, row: int) -> Array:
        return np.asarray(self.matrix[[row]].toarray()[0], np.int64)

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))


def levels_of(table: Table) -> Any:
    """What the last step gave, as rows for the circuit: an array, or else `SparseDigits`."""
    return SparseDigits(table.matrix()) if table.is_sparse else table.cells


def digit_worths(count: int, bits: int) -> Array:
    """From the lowest digit to the highest, whose worth is positive."""
    places = np.arange(count)
    return np.asarray((-1) ** (count - 1 - places) << bits * places)


def lowest_level(count: int, bits: int) -> int:
    """The digits hold every level from this one to `-2**bits` times it."""
    return int(np.minimum(digit_worths(count, bits), 0).sum() * (2**bits - 1))


def _numbers(table: Table) -> Table:
    numbers = Table([table.matrix().astype(float, copy=False)], table.names, "csr")
    numbers.refuse_if(
        with_entries(numbers.matrix(), np.isnan(numbers.entries)),
        lambda *_: (
            "is missing (NaN), and this model has no rule for that;"
            " fill it in, or fit the model behind a SimpleImputer"
        ),
    )
    return numbers


def _ends(table: Table, high: Sequence[float], bits: int) -> tuple[Array, Array]:
    ends = table.for_entries(np.array(high))
    return -ends / 2**bits, ends


def row_norms(matrix: Any) -> Array:
    return np.asarray(np.sqrt(with_entries(matrix, matrix.data**2).sum(axis=1)))


def nonzero_counts(matrix: Any) -> Array:
    return np.asarray(with_entries(matrix, matrix.data != 0).sum(axis=1))


def confine_sparse(
    table: Table, high: Sequence[float], bits: int, nonzeros: int, norm: float
) -> Table:
    """Refuses a value beyond its feature's ends, and a row that is too full or too large."""
    table = _numbers(table)
    matrix, (lows, highs) = table.matrix(), _ends(table, high, bits)
    table.refuse_if(
        with_entries(matrix, (matrix.data < lows) | (matrix.data > highs)),
        lambda value, column: (
            f"reaches the model as {value:.10g}, outside the range from"
            f" {-high[column] / 2**bits:.10g} to {high[column]:.10g} that the circuit holds;"
            f" {_ADVICE}"
        ),
    )
    for what, sizes, most in [
        ("a count of nonzero features", nonzero_counts(matrix), nonzeros),
        ("a Euclidean norm", row_norms(matrix), norm),
    ]:
        if (strays := np.flatnonzero(sizes > most)).size:
            row = strays[0]
            raise ArgumentError(
                f"row {row} has {what} of {sizes[row]:.6g}, outside the range up to {most:.6g}"
                f" that the circuit holds (its largest is feature"
                f" {table.names[abs(matrix[[row]]).argmax()]}); {_ADVICE}"
            )
    return table


def sparse_digits(table: Table, high: Sequence[float], count: int, bits: int) -> Table:
    """Each feature becomes `count` digits, lowest first. Values beyond the ends are clipped."""
    table, lowest = _numbers(table), lowest_level(count, bits)
    matrix, (lows, highs) = table.matrix(), _ends(table, high, bits)
    levels = np.rint(np.clip(matrix.data, lows, highs) / lows * lowest).astype(np.int64)
    # Counted from the lowest level, the digits of negative worth run backwards.
    flipped = (levels - lowest) ^ -lowest
    index = sparse.get_index_dtype(maxval=max(matrix.nnz, matrix.shape[1]) * count)
    digits = np.empty((matrix.nnz, count), np.uint8)
    for place in range(count):
        digits[:, place] = flipped >> bits * place & 2**bits - 1
    columns = matrix.indices.astype(index)[:, None] * count + np.arange(count, dtype=index)
    found = sparse.csr_array(
        (digits.ravel(), columns.ravel(), matrix.indptr.astype(index) * count),
        (matrix.shape[0], matrix.shape[1] * count),
    )
    return Table([found], [name for name in table.names for _ in range(count)], "csr")


STEPS = confine_sparse, sparse_digits
