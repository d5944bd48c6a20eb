"""Encrypted predictions from models that are already trained."""

from lutsmith.deploy.extras import needing as _needing

with _needing("ml"):
    from lutsmith.ml.estimator import Estimator, compile
    from lutsmith.ml.halves import Client
    from lutsmith.ml.reports import Report, report

__all__ = ["Client", "Estimator", "Report", "compile", "report"]
