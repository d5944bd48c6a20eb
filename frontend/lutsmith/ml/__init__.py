"""Encrypted predictions from models that are already trained. It needs the `ml` extra.

Circuits compute on integers and models on floats. So a model is imported into a few plain forms,
rounded to integers finely enough to keep its answers, and traced like any other function. What
needs no secret, such as scaling the features or a last softmax, is left to the client.

    inputs/            raw rows, with the types that decide how they round
    migration          files that earlier releases stored
    steps/             what the client does to a row, as plain data
    models/            trees and networks in floats
    hybrid             a model whose first layers run on the client
    nn/                PyTorch layers that train in integers; imported only by those who use them
    importers/         from each library's models to those
    quantisation/      from those to integers
    codec, client      rows into a circuit's arguments, and its results into answers
    estimator          `compile`; portable keeps local paths out of its pickles
    reports            `report`
"""

import importlib as _importlib

from lutsmith.circuits.extras import requires_extra as _requires_extra

with _requires_extra("ml"):
    from lutsmith.ml import migration as _migration
    from lutsmith.ml.client import Client
    from lutsmith.ml.estimator import Estimator, compile
    from lutsmith.ml.hybrid import Hybrid
    from lutsmith.ml.reports import Report, report

_migration.alias_moved_modules()


def __getattr__(name: str) -> object:
    """`nn` needs PyTorch, which is slow to import and may be missing."""
    if name == "nn":
        return _importlib.import_module("lutsmith.ml.nn")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["Client", "Estimator", "Hybrid", "Report", "compile", "report"]
