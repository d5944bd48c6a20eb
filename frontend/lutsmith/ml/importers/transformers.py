"""Turns fitted transformers of scikit-learn into the steps that a client applies."""

import functools
from typing import Any

import numpy as np
from sklearn import compose, decomposition, impute, pipeline, preprocessing
from sklearn.feature_selection import SelectorMixin
from sklearn.utils._set_output import _get_output_config

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers import vectorisers
from lutsmith.ml.importers.encoders import steps_of_discretiser, steps_of_encoder
from lutsmith.ml.importers.imported import TOLERANCE, difference, unsupported_setting
from lutsmith.ml.inputs.tables import Table, as_numbers
from lutsmith.ml.steps import Step, step
from lutsmith.ml.steps.preprocessing import FUNCTIONS

_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)


@functools.cache
def _standard_scaler_rounds() -> bool:
    """Whether it rounds its mean and scale to the type of the rows, as only some versions do."""
    scaler = preprocessing.StandardScaler().fit([[1 + 2**-30]])
    return not scaler.transform(np.ones((1, 1), np.float32)).item()


def _division(divisors: Array, rounded: bool = False) -> Step:
    return step("divide", divisors=divisors, inverses=1 / divisors, rounded=rounded)


def _scaler(scaler: Any) -> list[Step]:
    found, ends = [step("to_floats")], getattr(scaler, "feature_range", (-1, 1))
    if isinstance(scaler, preprocessing.MinMaxScaler):
        found += [step("multiply", factors=scaler.scale_), step("add", terms=scaler.min_)]
    else:
        rounded = isinstance(scaler, preprocessing.StandardScaler) and _standard_scaler_rounds()
        centre = scaler.mean_ if getattr(scaler, "with_mean", False) else None
        if (centre := getattr(scaler, "center_", centre)) is not None:
            found.append(step("add", terms=-centre, rounded=rounded))
        if scaler.scale_ is not None:
            found.append(_division(scaler.scale_, rounded))
    if getattr(scaler, "clip", False):
        found.append(step("clip", low=ends[0], high=ends[1]))
    return found


def _projection(projection: Any) -> list[Step]:
    matrix = projection.components_.T
    order = "C" if matrix.flags.c_contiguous else "F"
    found = [step("project", matrix=matrix, dtype=matrix.dtype.name, order=order)]
    if isinstance(projection, decomposition.PCA):
        centring = step("add", terms=-(projection.mean_[None] @ matrix)[0])
        found = [step("to_floats"), *found, centring]
    if getattr(projection, "whiten", False):
        deviations = np.sqrt(projection.explained_variance_)
        found.append(_division(np.maximum(deviations, np.finfo(deviations.dtype).eps)))
    return found


def _imputer(imputer: Any) -> list[Step]:
    marker = np.asarray(imputer.missing_values).item()
    marker = marker if isinstance(marker, str | int | float | None) else np.nan
    kept = np.flatnonzero([value == value for value in imputer.statistics_])
    values = imputer.statistics_[kept].astype(getattr(imputer, "_fill_dtype", object))
    if imputer.strategy in ("most_frequent", "constant"):
        typed = step("to_array", dtype="object" if imputer._fit_dtype.kind == "O" else None)
    else:
        typed = step("to_floats")
    filled = [step("fill", marker=marker, values=values)]
    if len(kept) < len(imputer.statistics_):
        filled.insert(0, step("select", columns=kept))
    if imputer.add_indicator:
        flags = [step("select", columns=imputer.indicator_.features_), step("flag", marker=marker)]
        filled = [step("join", branches=[filled, flags])]
    return [typed, *filled]


def _ranking(ranks: Any) -> Step:
    return step(
        "rank",
        quantiles=ranks.quantiles_,
        dtype=ranks.quantiles_.dtype.name,
        references=ranks.references_,
        distribution=ranks.output_distribution,
        takes_negative_entries=ranks.ignore_implicit_zeros,
    )


def _power(power: Any) -> list[Step]:
    exponents = {"exponents": power.lambdas_, "dtype": power.lambdas_.dtype.name}
    scaling = _scaler(power._scaler) if power.standardize else []
    return [step("to_floats"), step("power", method=power.method, **exponents), *scaling]


def _gives_frames(transformer: Any) -> bool:
    """Whether `set_output` asked for them."""
    return bool(_get_output_config("transform", transformer)["dense"] != "default")


def _branches(union: Any) -> list[Step]:
    is_columns = isinstance(union, compose.ColumnTransformer)
    branches, weights = [], union.transformer_weights or {}
    for name, part, *_ in union.transformers_ if is_columns else union.transformer_list:
        columns = union._transformer_to_input_indices[name] if is_columns else None
        if part == "drop" or (columns is not None and not len(columns)):
            continue
        chosen = [] if columns is None else [step("select", columns=columns)]
        weighted = (
            [step("multiply", factors=weights[name], rounded=True)] if name in weights else []
        )
        branches.append([*chosen, *steps_of(part), *weighted])
    if getattr(union, "sparse_output_", False):
        return [step("join", branches=branches, form="csr")]
    form = "frame" if _gives_frames(union) else "array" if is_columns else None
    return [step("join", branches=branches, form=form)]


def _own_steps(transformer: Any) -> list[Step]:
    match transformer:
        case None | "passthrough" | preprocessing.FunctionTransformer(func=None):
            return []
        case preprocessing.FunctionTransformer(func=func) if func in FUNCTIONS.values():
            return [step("function", function=func.__name__)]
        case pipeline.Pipeline():
            return [one for _, part in transformer.steps for one in steps_of(part)]
        case compose.ColumnTransformer() | pipeline.FeatureUnion():
            return _branches(transformer)
        case _ if isinstance(transformer, _SCALERS):
            return _scaler(transformer)
        case preprocessing.Normalizer():
            return [step("normalise", order=vectorisers.NORMS[transformer.norm])]
        case preprocessing.PolynomialFeatures():
            return [step("to_floats"), step("products", powers=transformer.powers_)]
        case (
            preprocessing.OneHotEncoder()
            | preprocessing.OrdinalEncoder()
            | preprocessing.TargetEncoder()
        ):
            return steps_of_encoder(transformer)
        case preprocessing.KBinsDiscretizer():
            return steps_of_discretiser(transformer)
        case preprocessing.Binarizer():
            return [step("exceeds", threshold=transformer.threshold)]
        case preprocessing.QuantileTransformer():
            return [step("to_floats"), _ranking(transformer)]
        case preprocessing.PowerTransformer():
            return _power(transformer)
        case _ if isinstance(transformer, vectorisers.KINDS):
            return vectorisers.steps_of_vectoriser(transformer)
        case impute.SimpleImputer():
            return _imputer(transformer)
        case decomposition.PCA() | decomposition.TruncatedSVD():
            return _projection(transformer)
        case SelectorMixin():
            chosen = step("select", columns=transformer.get_support(indices=True))
            return [chosen] if _gives_frames(transformer) else [step("to_array"), chosen]
    raise CompileError(
        f"the client cannot apply this {type(transformer).__name__}, which is code and not data",
        "apply it yourself, and compile the rest of the pipeline on its output",
    )


def steps_of(transformer: Any) -> list[Step]:
    return _own_steps(transformer) + [step("to_frame")] * _gives_frames(transformer)


def _agree(ours: Array, theirs: Array) -> bool:
    is_text = np.vectorize(lambda cell: not isinstance(cell, int | float | np.number), [bool])
    text = is_text(theirs) | is_text(ours) if object in (ours.dtype, theirs.dtype) else False
    numbers = (as_numbers(np.where(text, 0, table)) for table in (ours, theirs))
    return bool(np.all(ours[text] == theirs[text])) and difference(*numbers) <= TOLERANCE


def _sparse_agree(ours: Table, theirs: Table) -> bool:
    first, second = (
        t.holding(np.nan_to_num(t.floats().astype(float))).matrix() for t in (ours, theirs)
    )
    return bool(abs(first - second).max() <= TOLERANCE * abs(second).max())


def _keeps_blank_text(ours: Table, theirs: Table) -> bool:
    if ours.is_sparse or theirs.is_sparse or theirs.cells.dtype != object:
        return False
    return any(isinstance(cell, str) for cell in ours.cells[theirs.cells != theirs.cells])


def check_steps(transformer: Any, ours: Table, theirs: Table) -> None:
    """Its steps must have made of the calibration rows what the transformer did."""
    if ours.shape != theirs.shape:
        agree = False
    elif ours.is_sparse and theirs.is_sparse:
        agree = _sparse_agree(ours, theirs)
    else:
        agree = _agree(ours.cells, theirs.cells)
    if not agree and ours.shape == theirs.shape and _keeps_blank_text(ours, theirs):
        raise CompileError(
            f"the {type(transformer).__name__} leaves None in a column of text, since"
            " SimpleImputer fills only NaN, and the client treats the two alike",
            "fit again with missing_values=None, or with np.nan in place of each None",
        )
    if not agree:
        raise unsupported_setting(type(transformer).__name__)
