"""What the importers of trees have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.ml.importers.imported import TOLERANCE, unsupported_setting
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.steps import Step, step


def in_column(values: Any, column: int, outputs: int) -> Array:
    """A boosted tree adds to the score of one class."""
    return np.outer(values, np.arange(outputs) == column)


def with_bias(forest: Forest, features: Array, margins: Array, name: str) -> Forest:
    """The starting score is whatever the trees leave unexplained, if that is a constant."""
    offsets = margins.reshape(len(features), -1) - forest.scores(features)
    if np.ptp(offsets, axis=0).max() > TOLERANCE * np.abs(margins).max():
        raise unsupported_setting(name)
    return replace(forest, bias=offsets.mean(axis=0))


def scaled(forest: Forest, factor: float) -> Forest:
    trees = [replace(tree, values=tree.values * factor) for tree in forest.trees]
    return replace(forest, trees=trees, bias=forest.bias * factor)


def in_bitset(words: Array, numbers: Any) -> Array:
    """Whether each number's bit is set, in words of 32 bits. Those beyond the last are not."""
    places, bits = np.divmod(numbers, 32)
    is_set: Array = np.append(words, 0).take(places, mode="clip") >> bits & 1 == 1
    return is_set


def frame_categories(rows: Any) -> dict[int, list[Any]]:
    """Of each column that has pandas's type `category`, in the order of their codes."""
    dtypes = enumerate(getattr(rows, "dtypes", ()))
    return {c: dtype.categories.tolist() for c, dtype in dtypes if str(dtype) == "category"}


def category_steps(name: str, known: Mapping[int, Sequence[Any]], **options: Any) -> list[Step]:
    """The step that finds the codes of these columns' categories, if there are any."""
    return [step(name, columns=list(known), known=list(known.values()), **options)] if known else []
