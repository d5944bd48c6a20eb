"""What a client does to its rows before encrypting, described as plain data.

A step is `[name, {parameters}]` and holds only what JSON can, so a client's file runs no code.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from lutsmith.errors import ArgumentError
from lutsmith.ml.rows import as_numbers, is_missing
from lutsmith.numeric import Array

Step: TypeAlias = Sequence[Any]
_Numbers: TypeAlias = Sequence[float]

FUNCTIONS: dict[str, np.ufunc] = {
    f.__name__: f for f in (np.abs, np.exp, np.log, np.log10, np.log1p, np.log2, np.sqrt)
}


def step(name: str, **parameters: Any) -> Step:
    return [name, {key: _plain(value) for key, value in parameters.items()}]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def apply(steps: Sequence[Step], table: Array) -> Array:
    """
    >>> apply([step("select", columns=[1]), step("scale", by=2, plus=1)], np.array([[5, 7]]))
    array([[15.]])
    """
    with np.errstate(all="ignore"):
        for name, parameters in steps:
            table = _STEPS[name](table, **parameters)
    return table


def _select(table: Array, columns: Sequence[int]) -> Array:
    return table[:, list(columns)]


def _join(table: Array, branches: Sequence[Sequence[Step]]) -> Array:
    return np.hstack([apply(branch, table) for branch in branches])


def _scale(table: Array, by: _Numbers, plus: _Numbers) -> Array:
    return as_numbers(table) * by + plus


def _clip(table: Array, low: float, high: float) -> Array:
    return np.clip(as_numbers(table), low, high)


def _project(table: Array, matrix: Sequence[_Numbers]) -> Array:
    return np.asarray(as_numbers(table) @ np.array(matrix))


def _products(table: Array, powers: Sequence[Sequence[int]]) -> Array:
    numbers = as_numbers(table)
    return np.stack([np.prod(numbers**row, axis=1) for row in powers], axis=1)


def _normalise(table: Array, order: float) -> Array:
    numbers = as_numbers(table)
    norms = np.linalg.norm(numbers, order, axis=1, keepdims=True)
    return numbers / np.where(norms == 0, 1, norms)


def _function(table: Array, function: str) -> Array:
    result: Array = FUNCTIONS[function](as_numbers(table))
    return result


def _equal(cells: Array, value: Any) -> Array:
    return is_missing(cells) if value is None or value != value else cells == value


def _is_marker(cells: Array, marker: Any) -> Array:
    """Rows in single precision hold the marker rounded."""
    rounded = float(np.float32(marker)) if isinstance(marker, float) else marker
    return np.logical_or(_equal(cells, marker), _equal(cells, rounded))


def _replace(table: Array, marker: Any, values: Sequence[Any]) -> Array:
    return np.where(_is_marker(table, marker), np.array(values, object), table)


def _flag(table: Array, marker: Any) -> Array:
    return _is_marker(table, marker).astype(float)


def _categories(
    table: Array, known: Sequence[Any], codes: Sequence[_Numbers], other: _Numbers | None
) -> Array:
    """Each cell of one column becomes the code of its category; `other` is for unknown ones."""
    places = np.full(len(table), -1)
    for place, category in enumerate(known):
        places[_equal(table[:, 0], category)] = place
    if other is None and (strays := np.flatnonzero(places < 0)).size:
        raise ArgumentError(
            f"row {strays[0]} has the category {table[:, 0].tolist()[strays[0]]!r},"
            f" but the model knows only {known}"
        )
    return np.array([*codes, codes[0] if other is None else other], float).take(places, axis=0)


def _check_complete(numbers: Array) -> None:
    if (gaps := np.argwhere(np.isnan(numbers))).size:
        row, feature = gaps[0]
        raise ArgumentError(
            f"feature {feature} of row {row} is missing (NaN), and this model has no rule for that;"
            " fill it in, or fit the model behind a SimpleImputer"
        )


def _levels(table: Array, low: _Numbers, high: _Numbers, top: int) -> Array:
    """Equal steps from 0 to `top`. Values beyond the ends are clipped."""
    numbers = as_numbers(table)
    _check_complete(numbers)
    span = np.subtract(high, low)
    levels: Array = (np.clip(numbers, low, high) - low) / np.where(span > 0, span, 1) * top
    return np.rint(levels).astype(np.int64)


def _bins(table: Array, edges: Sequence[_Numbers], missing: int | None) -> Array:
    """Twice the number of each value's bin. A missing value has a bin of its own."""
    numbers = as_numbers(table)
    counts = [np.searchsorted(*pair) for pair in zip(edges, numbers.T, strict=True)]
    levels: Array = np.stack(counts, axis=1).astype(np.int64)
    if missing is None:
        _check_complete(numbers)
    else:
        levels[np.isnan(numbers)] = missing
    return 2 * levels


_STEPS: dict[str, Callable[..., Array]] = {
    "bins": _bins,
    "categories": _categories,
    "clip": _clip,
    "flag": _flag,
    "function": _function,
    "join": _join,
    "levels": _levels,
    "normalise": _normalise,
    "products": _products,
    "project": _project,
    "replace": _replace,
    "scale": _scale,
    "select": _select,
}
