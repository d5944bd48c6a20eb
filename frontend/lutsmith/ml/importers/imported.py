"""A model in our own terms, and the check that it answers as the original does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from lutsmith.base.numeric import Array
from lutsmith.errors import ArgumentError, CompileError, Error
from lutsmith.ml import steps
from lutsmith.ml.inputs.rows import as_table, shape_of, whole_table
from lutsmith.ml.models import Model
from lutsmith.ml.models.heads import Head

TOLERANCE = 1e-3
"""Relative to the largest value. The libraries compute in single precision."""
_COLUMN_FLOOR = 0.01
"""A column near zero is still rounded as the others are, so it counts as this share of them."""


@dataclass(frozen=True)
class Imported:
    shape: tuple[int, ...]
    """Of one raw row."""
    names: Sequence[str] | None
    preprocessing: Sequence[steps.Step]
    features: Any
    """The calibration rows, as the library preprocesses and rounds them. See `Table.features`."""
    client_features: Any
    """The same, by the steps of `preprocessing`."""
    model: Model
    head: Head
    can_classify: bool
    labels: Array | None = None
    """The class that the library itself gives each calibration row, as an index."""
    feature_values: Array | None = None
    """If the client may be rounding the features to a grid: rows that show its steps and ends."""

    def scores(self, rows: Any) -> Array:
        table = steps.apply(self.preprocessing, as_table(rows, self.shape, self.names))
        is_sparse = sparse.issparse(self.features)
        return self.model.scores(table.features() if is_sparse else table.doubles())


def library_of(model: Any) -> str | None:
    """Found without importing any of them."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next(
        (name for name in packages if name in ("catboost", "lightgbm", "onnx", "torch", "xgboost")),
        None,
    )


def calibration_shape(rows: Any, of_documents: bool = False) -> tuple[int, ...]:
    """Of one row. A model `of_documents` may take each row as one text or one dictionary."""
    shape = shape_of(rows)
    if not shape and library_of(rows):
        raise ArgumentError(
            f"calibration takes an array or a DataFrame, not a {type(rows).__name__}"
        )
    is_table = len(shape) > 1 or (of_documents and len(shape) == 1)
    if not is_table or shape[0] < 2 or not all(shape):
        raise ArgumentError(
            f"calibration needs at least two rows of equal length, but has the shape {shape}"
        )
    if not any(map(_varies, whole_table(rows).parts)):
        raise ArgumentError("the calibration rows are all the same, so they show no range")
    return shape[1:]


def _varies(part: Any) -> bool:
    return bool((part[1:] != part[:-1]).sum())


def difference(ours: Array, theirs: Array) -> float:
    """The largest, as a share of the largest value in its column."""
    if ours.size != theirs.size or np.any(np.isnan(ours).ravel() != np.isnan(theirs).ravel()):
        return np.inf
    ours, theirs = (np.nan_to_num(array.reshape(len(array), -1)) for array in (ours, theirs))
    sizes = np.abs(theirs).max(axis=0)
    return float(
        (
            np.abs(ours - theirs)
            / (sizes + _COLUMN_FLOOR * sizes.max() + np.finfo(np.float32).tiny)
        ).max()
    )


def unsupported_setting(name: str) -> CompileError:
    return CompileError(
        f"this {name} has a setting that is not supported:"
        " as imported, it would answer differently on the calibration rows"
    )


@contextmanager
def library_errors(what: str) -> Iterator[None]:
    """Around a call into the model's own library, which may raise anything."""
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise CompileError(f"{what}: {type(error).__name__}: {error}") from error
