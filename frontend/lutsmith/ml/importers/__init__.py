"""Reads models from the libraries that trained them.

A library has more settings than an importer can know, so each imported model is run on the
calibration rows, and refused if it answers otherwise than the original.

    imported                      the outcome, and that comparison
    pipelines, transformers       scikit-learn's pipelines, and their preprocessing
    encoders, vectorisers         of categories and bins; of text and dictionaries
    finals                        the last estimator: which importer reads it, and its head
    scikit, scikit_trees          scikit-learn's linear models and MLPs; its trees
    densities, svms, neighbours   centres and naive Bayes; support vectors; nearest neighbours
    polynomials, calibrated       a polynomial as a linear model; CalibratedClassifierCV
    boosters, ensembles           the choice among the next three; what tree importers share
    xgboost_trees, lightgbm_trees, catboost_trees
    catboost_splits               CatBoost's splits, as decision diagrams
    onnx_models, tensors          ONNX and PyTorch; a network built from tensor operations
    onnx_loading, pytorch, qonnx  from files, modules and Brevitas's operators to standard ONNX
    onnx_rewrites, onnx_checks    graphs that need fewer neurons; the comparison with onnxruntime
    onnx_operators, onnx_windows  each operator; the windows of convolutions and pools
    onnx_quantisers               QuantizeLinear and DequantizeLinear
    client_graphs                 the layers that the client runs
    own_layers                    networks of lutsmith.ml.nn
"""

import os
import sys
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from lutsmith.circuits.extras import requires_extra
from lutsmith.errors import CompileError
from lutsmith.ml.hybrid import Hybrid
from lutsmith.ml.importers.imported import Imported, calibration_shape, library_of
from lutsmith.ml.importers.pipelines import import_estimator


def _is_network(model: Any) -> bool:
    return isinstance(model, str | os.PathLike) or library_of(model) in ("onnx", "torch")


def _is_own_network(model: Any) -> bool:
    """Found without importing PyTorch."""
    layers = sys.modules.get("lutsmith.ml.nn")
    return layers is not None and isinstance(model, layers.Sequential)


def _import_hybrid(model: Hybrid, rows: Any) -> Imported:
    with requires_extra("ml"):
        from lutsmith.ml.importers.client_graphs import column_names, import_client

    calibration_shape(rows)
    step, shape, outputs = import_client(model.client, rows)
    is_shaped = outputs.ndim > 2 and (_is_network(model.server) or isinstance(model.server, Hybrid))
    back = import_model(model.server, outputs if is_shaped else outputs.reshape(len(outputs), -1))
    return replace(
        back, shape=shape, names=column_names(rows), preprocessing=[step, *back.preprocessing]
    )


def import_model(model: Any, calibration_rows: Any) -> Imported:
    if isinstance(model, Hybrid):
        return _import_hybrid(model, calibration_rows)
    if _is_own_network(model):
        from lutsmith.ml.importers.own_layers import import_sequential

        return import_sequential(model, calibration_rows)
    if _is_network(model):
        with requires_extra("ml"):
            from lutsmith.ml.importers.onnx_models import import_network

        return import_network(model, calibration_rows)
    if isinstance(model, BaseEstimator) or library_of(model) in ("catboost", "lightgbm", "xgboost"):
        return import_estimator(model, calibration_rows)
    raise CompileError(
        f"a {type(model).__name__} is not a model that can be compiled",
        "give a model of scikit-learn, XGBoost, LightGBM or CatBoost,"
        " a PyTorch module or an ONNX file",
    )
