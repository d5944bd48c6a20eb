"""An estimator's parameters without the directories of the machine that compiled it."""

import copy
import os
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from lutsmith.circuits.calibration import Calibration
from lutsmith.ml.hybrid import Hybrid
from lutsmith.ml.importers.imported import library_of
from lutsmith.ml.steps.graphs import clear_notes


def _without_caches(model: Any) -> Any:
    """A pipeline's `memory` is a directory, wherever in the model that pipeline is."""
    copies: dict[int, Any] = {}
    model = copy.deepcopy(model, copies)
    for part in copies.values():
        if isinstance(part, Pipeline):
            part.memory = None
    return model


def portable_model(model: Any) -> Any:
    """A file stands for its contents. One that is gone leaves only its name."""
    if isinstance(model, Hybrid):
        return Hybrid(portable_model(model.client), portable_model(model.server))
    if isinstance(model, str | os.PathLike):
        if not os.path.isfile(model):
            return os.path.basename(model)
        from lutsmith.ml.importers.onnx_loading import read_file  # ONNX is slow to import.

        model = read_file(model)
    if library_of(model) == "onnx":
        clear_notes(model := copy.deepcopy(model))
    return _without_caches(model) if isinstance(model, BaseEstimator) else model


def portable_options(options: dict[str, Any] | None) -> dict[str, Any] | None:
    """Of `ls.compile`'s options, only `calibration` may be a path."""
    if not options or not isinstance(path := options.get("calibration"), str | os.PathLike):
        return options
    contents = Calibration.load(path) if os.path.isfile(path) else os.path.basename(path)
    return {**options, "calibration": contents}
