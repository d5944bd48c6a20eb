"""Reads models from the libraries that trained them.

A library has more settings than an importer can know, so each imported model is run on the
calibration rows, and refused if it answers otherwise than the original.

    imported                      the outcome, and that comparison
    pipelines, transformers       scikit-learn's pipelines, and their preprocessing
    scikit, boosters              its estimators; XGBoost's and LightGBM's
    onnx_models, tensors          ONNX and PyTorch; a network built from tensor operations
    onnx_operators, onnx_windows  each operator; the windows of convolutions and pools
"""

import os
from typing import Any

from sklearn.base import BaseEstimator

from lutsmith.circuits.extras import requires_extra
from lutsmith.errors import CompileError
from lutsmith.ml.importers.imported import Imported, library_of
from lutsmith.ml.importers.pipelines import import_estimator


def import_model(model: Any, calibration_rows: Any) -> Imported:
    if isinstance(model, str | os.PathLike) or library_of(model) in ("onnx", "torch"):
        with requires_extra("ml"):
            from lutsmith.ml.importers.onnx_models import import_network

        return import_network(model, calibration_rows)
    if isinstance(model, BaseEstimator) or library_of(model) in ("catboost", "lightgbm", "xgboost"):
        return import_estimator(model, calibration_rows)
    raise CompileError(
        f"a {type(model).__name__} is not a model that can be compiled",
        "give a model of scikit-learn, XGBoost or LightGBM, a PyTorch module or an ONNX file",
    )
