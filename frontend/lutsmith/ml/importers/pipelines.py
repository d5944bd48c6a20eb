"""Imports an estimator with scikit-learn's interface, and whatever precedes it in a Pipeline."""

import copy
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers import calibrated
from lutsmith.ml.importers.finals import answers_of, check_supported, read_final
from lutsmith.ml.importers.imported import (
    Imported,
    calibration_shape,
    library_errors,
    library_of,
)
from lutsmith.ml.importers.transformers import check_steps, steps_of
from lutsmith.ml.inputs.frames import for_boosters, is_polars, with_missing_text_as
from lutsmith.ml.inputs.rows import as_table, holds_documents, is_frame, whole_table, with_columns
from lutsmith.ml.inputs.tables import Table


def _split(model: Any) -> tuple[list[Any], Any]:
    """The transformers and the final estimator, out of any pipelines and searches."""
    if hasattr(model, "best_estimator_"):
        return _split(model.best_estimator_)
    if isinstance(model, FrozenEstimator):
        return _split(model.estimator)
    if not isinstance(model, Pipeline):
        return [], model
    *front, (_, last) = model.steps
    transformers, final = _split(last)
    return [t for _, t in front if t not in (None, "passthrough")] + transformers, final


def _fitted_names(model: Any) -> list[str]:
    if library_of(model) == "catboost":
        names = list(model.feature_names_ or ())
        # It numbers the columns if they had no names.
        return [] if names == list(map(str, range(len(names)))) else names
    if isinstance(model, Pipeline) and len(model) == 1:
        return _fitted_names(model[0])
    if isinstance(model, BaseEstimator):
        return [str(name) for name in getattr(model, "feature_names_in_", ())]
    names = model.feature_name() if library_of(model) == "lightgbm" else model.feature_names
    return list(names or ())


def _names(model: Any, rows: Any) -> list[str] | None:
    fitted, given = _fitted_names(model), list(rows.columns) if is_frame(rows) else []
    # LightGBM makes names up if there were none.
    is_made_up = library_of(model) == "lightgbm" and "Column_0" in set(fitted) - set(given)
    if fitted and not is_made_up:
        return fitted
    return given if given and all(isinstance(name, str) for name in given) else None


def _first_cell(table: Table, test: Callable[[Any], Any]) -> str | None:
    """Of the numbers that pass the test."""
    numbers = table.holding(table.entries)
    if table.entries.dtype == object:
        is_float = np.vectorize(lambda cell: isinstance(cell, float), [bool])
        numbers = table.holding(np.where(is_float(table.cells), table.cells, 0).astype(float))
    rows, columns = numbers.holding(test(numbers.entries)).parts[0].nonzero()
    if not rows.size:
        return None
    value = numbers.parts[0][rows[0], columns[0]]
    return f"feature {table.names[columns[0]]} of row {rows[0]} is {value}"


@contextmanager
def _naming_the_cell(table: Table, own: Sequence[steps.Step]) -> Iterator[None]:
    """A library does not say where it found what it refuses. `own` steps do what it does."""
    try:
        yield
    except ValueError as error:
        complaint = str(error).partition("\n")[0]
        if "could not convert" in complaint or "unknown categories" in complaint:
            steps.apply(own, table)
        for words, test in [("contains NaN", np.isnan), ("contains infinity", np.isinf)]:
            if words in complaint and (cell := _first_cell(table, test)):
                raise ValueError(f"{complaint.rstrip('.')}: {cell}") from error
        raise


def _knows_none(found: Sequence[steps.Step]) -> bool:
    """Whether an encoder or an imputer among these steps takes None for a missing text."""
    return any(
        None in settings.get("known", [settings.get("marker", np.nan)])
        or any(map(_knows_none, settings.get("branches", ())))
        for _, settings in found
    )


def _fitted_steps(transformer: Any) -> list[steps.Step]:
    if isinstance(transformer, BaseEstimator):
        check_is_fitted(transformer)
    return steps_of(transformer)


def _transformed(transformers: list[Any], stages: list[Any], given: Any) -> tuple[Any, Table]:
    """What they make of the rows, and the same as a table whose columns keep their names."""
    table = whole_table(given)
    for transformer, own in zip(transformers, stages, strict=True):
        with _naming_the_cell(table, own):
            # A transformer with copy=False would write to the caller's rows.
            given = transformer.transform(copy.deepcopy(given))
        ours, theirs = steps.apply(own, table), whole_table(given)
        check_steps(transformer, ours, theirs)
        table = replace(theirs, names=ours.names)
    return given, table


def _preprocessed(transformers: list[Any], given: Any) -> tuple[list[steps.Step], Any, Table]:
    """Their steps, and what `_transformed` gives."""
    stages = list(map(_fitted_steps, transformers))
    found = [one for stage in stages for one in stage]
    try:
        return found, *_transformed(transformers, stages, given)
    except (CompileError, TypeError, ValueError):
        if not is_frame(given) or is_polars(given) == _knows_none(found):
            raise
    # The pipeline was fitted on the other library's frames, whose missing texts differ.
    given = with_missing_text_as(given, np.nan if is_polars(given) else None)
    return found, *_transformed(transformers, stages, given)


def _import(model: Any, rows: Any) -> Imported:
    names = _names(model, rows)
    given = with_columns(rows, names) if names and is_frame(rows) else rows
    transformers, final = _split(model)
    may_vectorise = bool(transformers) or isinstance(final, calibrated.KINDS)
    shape = calibration_shape(given, of_documents=may_vectorise and holds_documents(given))
    with library_errors(f"the {type(model).__name__} cannot predict the calibration rows"):
        check_supported(final)
        preprocessing, given, table = _preprocessed(transformers, given)
        if library_of(final) in ("lightgbm", "xgboost"):
            given = for_boosters(given)
        with _naming_the_cell(table, [steps.step("to_floats")]):
            answers = answers_of(final, given)
    read = read_final(final, given, answers, import_estimator)
    preprocessing += read.reading
    table = steps.apply(preprocessing, as_table(rows, shape, names))
    ours = table.features() if sparse.issparse(read.features) else table.doubles()
    return Imported(
        shape,
        names,
        preprocessing,
        read.features,
        ours,
        read.model,
        read.head,
        read.can_classify,
        read.labels,
    )


def import_estimator(model: Any, rows: Any) -> Imported:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X (does not have valid|has) feature names")
        return _import(model, rows)
