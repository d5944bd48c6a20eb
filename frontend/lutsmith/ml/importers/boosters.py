"""Hands a booster to the importer for its library."""

from typing import Any

from lutsmith.base.numeric import Array
from lutsmith.ml.importers import catboost_trees, lightgbm_trees, xgboost_trees
from lutsmith.ml.importers.imported import library_of
from lutsmith.ml.models.forests import Forest
from lutsmith.ml.steps import Step

_IMPORTERS: dict[str | None, Any] = {
    "catboost": catboost_trees,
    "lightgbm": lightgbm_trees,
    "xgboost": xgboost_trees,
}


def reading(model: Any, given: Any) -> list[Step]:
    """How the library rounds a row, finds its categories, and tells that a value is missing."""
    return list(_IMPORTERS[library_of(model)].reading(model, given))


def read(model: Any, given: Any, features: Array) -> Forest:
    """`given` is what the library takes, and `features` the same after the steps of `reading`."""
    forest: Forest = _IMPORTERS[library_of(model)].read(model, given, features)
    return forest
