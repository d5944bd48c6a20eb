"""Turns fitted transformers of scikit-learn into the steps that a client applies."""

import warnings
from typing import Any

import numpy as np
from sklearn import compose, decomposition, impute, pipeline, preprocessing
from sklearn.feature_selection import SelectorMixin

from lutsmith.errors import CompileError
from lutsmith.ml import steps
from lutsmith.ml.importers.imported import TOLERANCE, difference, unfaithful
from lutsmith.ml.rows import as_array, as_numbers
from lutsmith.ml.steps import Step, step
from lutsmith.numeric import Array

_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
_NORMS = {"l1": 1, "l2": 2, "max": np.inf}


def _scaler(scaler: Any) -> list[Step]:
    if isinstance(scaler, preprocessing.MinMaxScaler):
        by, plus, ends = scaler.scale_, scaler.min_, scaler.feature_range
    else:
        by, ends = 1 if scaler.scale_ is None else 1 / scaler.scale_, (-1, 1)
        centre = scaler.mean_ if getattr(scaler, "with_mean", False) else None
        centre = getattr(scaler, "center_", centre)
        plus = 0 if centre is None else -centre * by
    clip = [step("clip", low=ends[0], high=ends[1])] if getattr(scaler, "clip", False) else []
    return [step("scale", by=by, plus=plus), *clip]


def _projection(projection: Any) -> list[Step]:
    matrix = projection.components_.T
    if getattr(projection, "whiten", False):
        matrix = matrix / np.sqrt(projection.explained_variance_)
    centring = step("scale", by=1, plus=-getattr(projection, "mean_", 0))
    return [centring, step("project", matrix=matrix)]


def _imputer(imputer: Any) -> list[Step]:
    marker, values = np.asarray(imputer.missing_values).item(), imputer.statistics_
    marker = marker if isinstance(marker, str | int | float) else np.nan
    kept = np.flatnonzero([value == value for value in values])
    filled = [step("replace", marker=marker, values=values), step("select", columns=kept)]
    if not imputer.add_indicator:
        return filled
    flags = [step("select", columns=imputer.indicator_.features_), step("flag", marker=marker)]
    return [step("join", branches=[filled, flags])]


def _codes(encoder: Any, column: int, cells: list[Any]) -> Array:
    """What the encoder makes of these cells in one column, with the other columns held still."""
    probe = np.tile(np.array([known[0] for known in encoder.categories_], object), (len(cells), 1))
    probe[:, column] = cells
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About the unknown category.
        codes = as_numbers(as_array(encoder.transform(probe)))
    is_one_hot = isinstance(encoder, preprocessing.OneHotEncoder)
    widths = encoder._n_features_outs if is_one_hot else [1] * encoder.n_features_in_
    return codes[:, sum(widths[:column]) : sum(widths[: column + 1])]


def _encoder(encoder: Any) -> list[Step]:
    branches = []
    for column, categories in enumerate(encoder.categories_):
        known, other = categories.tolist(), None
        if not all(isinstance(value, str | int | float | None) for value in known):
            raise CompileError(f"the categories {known} are neither text nor numbers")
        if encoder.handle_unknown != "error":
            present = [value for value in known if value is not None and value == value] or [0]
            stranger = max(present) + ("?" if isinstance(present[0], str) else 1)
            other = _codes(encoder, column, [stranger])[0]
        coding = step("categories", known=known, codes=_codes(encoder, column, known), other=other)
        branches.append([step("select", columns=[column]), coding])
    return [step("join", branches=branches)]


def _branches(union: Any) -> list[Step]:
    is_columns = isinstance(union, compose.ColumnTransformer)
    branches, weights = [], union.transformer_weights or {}
    for name, part, *_ in union.transformers_ if is_columns else union.transformer_list:
        columns = union._transformer_to_input_indices[name] if is_columns else None
        if part == "drop" or (columns is not None and not len(columns)):
            continue
        chosen = [] if columns is None else [step("select", columns=columns)]
        weighted = [step("scale", by=weights[name], plus=0)] if name in weights else []
        branches.append([*chosen, *_steps(part), *weighted])
    return [step("join", branches=branches)]


def _steps(transformer: Any) -> list[Step]:
    match transformer:
        case None | "passthrough" | preprocessing.FunctionTransformer(func=None):
            return []
        case preprocessing.FunctionTransformer(func=func) if func in steps.FUNCTIONS.values():
            return [step("function", function=func.__name__)]
        case pipeline.Pipeline():
            return [one for _, part in transformer.steps for one in _steps(part)]
        case compose.ColumnTransformer() | pipeline.FeatureUnion():
            return _branches(transformer)
        case _ if isinstance(transformer, _SCALERS):
            return _scaler(transformer)
        case preprocessing.Normalizer():
            return [step("normalise", order=_NORMS[transformer.norm])]
        case preprocessing.PolynomialFeatures():
            return [step("products", powers=transformer.powers_)]
        case preprocessing.OneHotEncoder() | preprocessing.OrdinalEncoder():
            return _encoder(transformer)
        case impute.SimpleImputer():
            return _imputer(transformer)
        case decomposition.PCA() | decomposition.TruncatedSVD():
            return _projection(transformer)
        case SelectorMixin():
            return [step("select", columns=transformer.get_support(indices=True))]
    raise CompileError(
        f"the client cannot apply this {type(transformer).__name__}, which is code and not data",
        "apply it yourself, and compile the rest of the pipeline on its output",
    )


def _agree(ours: Array, theirs: Array) -> bool:
    if ours.shape != theirs.shape:
        return False
    is_text = np.vectorize(lambda cell: not isinstance(cell, int | float | np.number), [bool])
    text = is_text(theirs) | is_text(ours) if object in (ours.dtype, theirs.dtype) else False
    numbers = (as_numbers(np.where(text, 0, table)) for table in (ours, theirs))
    return bool(np.all(ours[text] == theirs[text])) and difference(*numbers) <= TOLERANCE


def steps_of(transformer: Any, before: Array, after: Array) -> list[Step]:
    """They are checked to turn `before` into `after`, as the transformer did."""
    found = _steps(transformer)
    if not _agree(steps.apply(found, before), after):
        raise unfaithful(type(transformer).__name__)
    return found
