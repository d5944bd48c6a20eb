"""Turns scikit-learn's fitted encoders of categories, and of bins, into steps."""

import warnings
from typing import Any

import numpy as np
from sklearn import preprocessing

from lutsmith.errors import CompileError
from lutsmith.ml.inputs.rows import whole_table
from lutsmith.ml.steps import Step, step


def _widths(encoder: Any) -> list[int]:
    """How many features each column becomes."""
    if isinstance(encoder, preprocessing.OneHotEncoder):
        return list(encoder._n_features_outs)
    is_multiclass = getattr(encoder, "target_type_", None) == "multiclass"
    return [len(encoder.classes_) if is_multiclass else 1] * len(encoder.categories_)


def _codes(encoder: Any, column: int, cells: list[Any]) -> Any:
    """What the encoder makes of these cells in one column, with the other columns held still."""
    probe = np.tile(np.array([known[0] for known in encoder.categories_], object), (len(cells), 1))
    probe[:, column] = cells
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About the unknown category.
        table = whole_table(encoder.transform(probe))
    codes, widths = table.matrix() if table.is_sparse else table.doubles(), _widths(encoder)
    return codes[:, sum(widths[:column]) : sum(widths[: column + 1])]


def _coding(encoder: Any, column: int) -> Step:
    known = encoder.categories_[column].tolist()
    if strays := [value for value in known if not isinstance(value, str | int | float | None)]:
        raise CompileError(
            f"the category {strays[0]!r} of the {type(encoder).__name__}'s column"
            f" {getattr(encoder, 'feature_names_in_', range(column + 1))[column]!r}"
            " is neither text nor a number",
            "turn that column into text before fitting",
        )
    takes_others = getattr(encoder, "handle_unknown", None) != "error"
    present = [value for value in known if value is not None and value == value] or [0]
    stranger = max(present) + ("?" if isinstance(present[0], str) else 1)
    codes = _codes(encoder, column, known + [stranger] * takes_others)
    name, field = "categories", "codes"
    if isinstance(encoder, preprocessing.OneHotEncoder):
        name, field = "indicators", "columns"
        codes = (codes @ np.arange(1, codes.shape[1] + 1)).astype(int) - 1
    other = codes[-1] if takes_others else None
    return step(name, known=known, other=other, **{field: codes[: len(known)]})


def _joined(codings: list[Step], is_sparse: bool, dtype: Any) -> list[Step]:
    branches = [[step("select", columns=[column]), coding] for column, coding in enumerate(codings)]
    joining = step("join", branches=branches, form="csr" if is_sparse else "array")
    return [joining, step("to_array", dtype=np.dtype(dtype).name)]


def steps_of_encoder(encoder: Any) -> list[Step]:
    codings = [_coding(encoder, column) for column in range(len(encoder.categories_))]
    is_sparse = getattr(encoder, "sparse_output", False)
    return _joined(codings, is_sparse, getattr(encoder, "dtype", float))


def steps_of_discretiser(bins: Any) -> list[Step]:
    typed = (
        step("to_floats")
        if bins.dtype is None
        else step("round_to", dtype=np.dtype(bins.dtype).name)
    )
    found = [typed, step("discretise", edges=[edges[1:-1] for edges in bins.bin_edges_])]
    if bins.encode == "ordinal":
        return found
    numbers = [np.arange(count) for count in bins.n_bins_]
    codings = [step("indicators", known=each, columns=each, other=None) for each in numbers]
    return found + _joined(codings, bins.encode == "onehot", bins.dtype or float)
