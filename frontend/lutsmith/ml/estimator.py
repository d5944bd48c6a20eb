"""A compiled model, as a scikit-learn estimator."""

import copy
import functools
import inspect
import math
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import base, metrics
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from lutsmith import _runtime, types
from lutsmith.base.numeric import Array
from lutsmith.circuits import compiler
from lutsmith.circuits.circuit import Circuit
from lutsmith.circuits.origin import Origin
from lutsmith.circuits.parameters import insecurity
from lutsmith.circuits.server import Server
from lutsmith.errors import ArgumentError, CompileError, Error
from lutsmith.ml import migration
from lutsmith.ml.client import Client
from lutsmith.ml.codec import Codec
from lutsmith.ml.importers import import_model
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.inputs.rows import shape_of
from lutsmith.ml.models.heads import winners
from lutsmith.ml.models.labels import for_labels
from lutsmith.ml.models.neighbours import Neighbours
from lutsmith.ml.portable import portable_model, portable_options
from lutsmith.ml.quantisation.bits import parse_bits
from lutsmith.ml.quantisation.fidelity import Original
from lutsmith.ml.quantisation.integer_layers import IntegerNetwork
from lutsmith.ml.quantisation.integer_neighbours import warn_if_tied
from lutsmith.ml.quantisation.methods import Settings, quantise
from lutsmith.ml.quantisation.quantised import IntegerModel
from lutsmith.ml.quantisation.rotation_counts import quicker, warn_if_many

_CHUNK_ROWS, _CHUNK_CELLS = 2**12, 2**20
"""The most that is encoded and evaluated at once. Its digits or its neurons take about 100 MB."""


@dataclass(frozen=True)
class _Compiled:
    codec: Codec
    model: IntegerModel
    circuit: Circuit

    def __reduce__(self) -> tuple[Any, ...]:
        """The keys stay behind."""
        return _restore, (self.codec, self.model, self.circuit._program.serialize())

    @functools.cached_property
    def server(self) -> Server:
        """It hands the codec to whoever downloads its client, if JSON can hold that."""
        try:
            document = self.codec.as_json()
        except Error:
            return self.circuit.server
        return Server(self.circuit._program.with_client_data(document))


def _restore(codec: Codec, model: IntegerModel, program: bytes) -> _Compiled:
    circuit = Circuit._of(_runtime.Program.deserialize(program), {}, Origin(), allow_insecure=True)
    if warning := insecurity(circuit.client._security_bits):
        warnings.warn(f"this estimator has {warning}", stacklevel=2)
    return _Compiled(codec, model, circuit)


def _sanitizes(options: Any) -> bool:
    """The model is the server's secret, so that is the default."""
    given = (options or {}).get("sanitize")
    return given is None or bool(given)


def _circuit(model: IntegerModel, row: types.Type, codec: Codec, options: Any) -> Circuit:
    def predict(row: Any) -> Any:
        scores = model.trace(row)
        if codec.scales is not None:
            return scores
        return scores[0] > 0 if scores.size == 1 else np.argmax(scores)

    argument = inspect.Parameter(codec.argument, inspect.Parameter.POSITIONAL_ONLY)
    predict.__signature__ = inspect.Signature([argument])  # type: ignore[attr-defined]
    options = {**(options or {}), "sanitize": _sanitizes(options)}
    circuit = compiler.compile(predict, row, **options)
    if not isinstance(model, IntegerNetwork) or "prefer" in options:
        return circuit
    return quicker(model, circuit, lambda x: compiler.compile(predict, row, **options, prefer=x))


def _encoded_chunks(codec: Codec, rows: Any) -> Iterator[Any]:
    """Sparse rows stay sparse, so they need no chunks."""
    shape = shape_of(rows)
    length = max(1, min(_CHUNK_ROWS, _CHUNK_CELLS // max(math.prod(shape[1:]), 1)))
    if sparse.issparse(rows) or len(shape) < 2 or shape[0] <= length:
        yield codec.encode(rows)
        return
    for start in range(0, shape[0], length):
        try:
            yield codec.encode(getattr(rows, "iloc", rows)[start : start + length])
        except ArgumentError as error:
            if not start:
                raise
            raise ArgumentError(f"counting from row {start}, {error}") from None


def score_of(targets: Any, predicted: Array, has_labels: bool, weights: Any = None) -> float:
    """Accuracy or R². Several outputs against one target are the scores of classes."""
    targets = np.asarray(targets)
    if not has_labels and predicted.shape[1:] not in ((), (1,)) and targets.ndim == 1:
        predicted, has_labels = predicted.reshape(len(predicted), -1).argmax(axis=1), True
    if has_labels:
        return float(metrics.accuracy_score(targets, predicted, sample_weight=weights))
    flat = (array.reshape(len(array), -1) for array in (targets, predicted))
    return float(metrics.r2_score(*flat, sample_weight=weights))


def _offers_scores(estimator: "Estimator") -> bool:
    if estimator.output == "label":
        raise AttributeError("with output='label' there are no scores")
    return not base.is_regressor(estimator)


def _offers_probabilities(estimator: "Estimator") -> bool:
    return _offers_scores(estimator) and hasattr(estimator.model, "predict_proba")


class Estimator(base.BaseEstimator):  # type: ignore[misc]
    """A compiled model with scikit-learn's interface. Its parameters are those of `compile`.

    The `fhe` of its methods says how to compute: `"execute"` encrypts, `"simulate"` runs the
    circuit without encryption, and `"disable"` runs the integer model in NumPy, which is fastest.
    With `approximate`, the last two imitate the errors of encryption, the same way at each call.
    """

    def __init__(
        self,
        model: Any,
        bits: Any = None,
        approximate: bool = False,
        output: str = "scores",
        options: dict[str, Any] | None = None,
        clip: bool | None = None,
    ) -> None:
        self.model = model
        self.bits = bits
        self.approximate = approximate
        self.output = output
        self.options = options
        self.clip = clip

    def fit(self, rows: Any, targets: Any = None) -> "Estimator":
        """Trains a copy of a scikit-learn model, then compiles. Any other is only calibrated."""
        is_trainable = isinstance(self.model, base.BaseEstimator)
        model = base.clone(self.model).fit(rows, targets) if is_trainable else self.model
        return self._compile(import_model(model, rows))

    def _settings(self) -> Settings:
        if self.output not in ("scores", "label"):
            raise CompileError(f"output must be 'scores' or 'label', not {self.output!r}")
        if self.clip not in (None, False, True):
            raise CompileError(f"clip must be True, False or None, not {self.clip!r}")
        bits = parse_bits(self.bits)
        clips = bits is not None if self.clip is None else bool(self.clip)
        # Sanitising a result, or comparing its scores, takes bootstraps for each of its digits.
        narrows = _sanitizes(self.options) or self.output == "label"
        return Settings(bits, clips, bool(self.approximate), narrows)

    def _compile(self, imported: Imported, warns: bool = True) -> "Estimator":
        settings, as_label = self._settings(), self.output == "label"
        if as_label and not imported.can_classify:
            raise CompileError("output='label' needs a classifier", "leave output at 'scores'")
        if as_label:
            model, head = for_labels(imported.model, imported.head)
            imported = replace(imported, model=model, head=head)
        original = Original(imported, as_label)
        quantised = quantise(imported, original, settings)
        p_fail = (self.options or {}).get("p_fail")
        if isinstance(quantised.model, IntegerNetwork) and isinstance(p_fail, float):
            quantised = replace(quantised, model=quantised.model.failing_at(p_fail))
        scores = quantised.scores(imported.client_features)
        if warns and settings.bits:
            original.warn_if_coarse(scores)
        encoding = [*imported.preprocessing, *quantised.encoding]
        scales = None if as_label else quantised.scales.tolist()
        codec = Codec(imported.shape, imported.names, encoding, scales, imported.head)
        row = types.uint(quantised.level_bits)[quantised.levels(imported.features[:1]).size]
        circuit = _circuit(quantised.model, row, codec, self.options)
        if warns and settings.approximate and isinstance(quantised.model, IntegerNetwork):
            warn_if_many(quantised.model, settings.bits, circuit)
        self.decision_factor_ = getattr(imported.model, "decision_factor", 1)
        self.agreement_: float | None = original.agreement(scores)
        if warns and not settings.bits and isinstance(imported.model, Neighbours):
            warn_if_tied(self.agreement_)
        self.compiled_ = _Compiled(codec, quantised.model, circuit)
        self.n_features_in_ = int(np.prod(imported.shape))
        if imported.head.classes is not None:
            self.classes_ = imported.head.classes
        return self

    @property
    def _compiled(self) -> _Compiled:
        if not hasattr(self, "compiled_"):
            raise NotFittedError("this estimator is not compiled: call fit, or use ml.compile")
        return self.compiled_

    @property
    def agreement(self) -> float | None:
        """The share of the calibration rows that keep the original's answer, if it was measured."""
        _ = self._compiled
        return self.agreement_

    @property
    def circuit(self) -> Circuit:
        """The compiled circuit, whose argument is one row as integers."""
        return self._compiled.circuit

    @property
    def client(self) -> Client:
        """The part for the owner of the data. It shares the circuit's keys."""
        return Client(self.circuit.client, self._compiled.codec)

    @property
    def server(self) -> Server:
        """The part that holds the model, and computes on encrypted rows."""
        return self._compiled.server

    def _results(self, rows: Any, fhe: str, executor: Any) -> Any:
        if fhe not in ("disable", "simulate", "execute"):
            raise ArgumentError(f"fhe must be 'disable', 'simulate' or 'execute', not {fhe!r}")
        if executor is not None and fhe != "execute":
            raise ArgumentError("an executor runs encrypted rows, so it needs fhe='execute'")
        codec, model = self._compiled.codec, self._compiled.model
        chunks = _encoded_chunks(codec, rows)
        if fhe == "simulate":
            return [self._simulate(row) for levels in chunks for row in levels]
        if fhe == "execute":
            arguments = [(row,) for levels in chunks for row in levels]
            return self.circuit.run_many(arguments, executor=executor)
        scores = np.concatenate([model.evaluate(levels) for levels in chunks])
        return winners(scores) if codec.scales is None else scores

    def _simulate(self, levels: Array) -> Any:
        """Noise changes only approximate neurons. A row seeds its own, so that answers repeat."""
        model = self._compiled.model
        if isinstance(model, IntegerNetwork) and model.is_noisy:
            return self.circuit.simulate(levels, noise=True, seed=zlib.crc32(levels.tobytes()))
        return self.circuit.simulate(levels)

    def predict(self, rows: Any, fhe: str = "disable", executor: Any = None) -> Array:
        """Labels, or the output of a model that has none. `executor` is a Dask client."""
        return self._compiled.codec.predict(self._results(rows, fhe, executor))

    @available_if(_offers_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, rows: Any, fhe: str = "disable", executor: Any = None) -> Array:
        """The probability of each class, in the order of `classes_`."""
        return self._compiled.codec.probabilities(self._results(rows, fhe, executor))

    @available_if(_offers_scores)  # type: ignore[untyped-decorator]
    def decision_function(self, rows: Any, fhe: str = "disable", executor: Any = None) -> Array:
        """The scores before any sigmoid or softmax. Two classes have one."""
        scores = self._compiled.codec.scores(self._results(rows, fhe, executor))
        scores = self._compiled.codec.head.decisions(scores) * self.decision_factor_
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def score(
        self, rows: Any, targets: Any, sample_weight: Any = None, fhe: str = "disable"
    ) -> float:
        """Accuracy for a classifier, and R² for a regressor."""
        has_labels = hasattr(self, "classes_") or self.output == "label"
        return score_of(targets, self.predict(rows, fhe), has_labels, sample_weight)

    def __getstate__(self) -> dict[str, Any]:
        portable = {"model": portable_model(self.model), "options": portable_options(self.options)}
        return {**super().__getstate__(), **portable}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migration.estimator_state(state))

    def __copy__(self) -> "Estimator":
        """A shallow copy would share the keys."""
        return copy.deepcopy(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if isinstance(self.model, base.BaseEstimator):
            own = self.model.__sklearn_tags__()
            for name in ("estimator_type", "classifier_tags", "regressor_tags", "input_tags"):
                setattr(tags, name, getattr(own, name))
        return tags


def compile(
    model: Any,
    calibration_rows: Any,
    bits: Any = None,
    approximate: bool = False,
    output: str = "scores",
    clip: bool | None = None,
    **options: Any,
) -> Estimator:
    """Compiles a fitted model of scikit-learn, XGBoost, LightGBM, PyTorch or ONNX.

    `calibration_rows`, such as the training rows, show the range of each feature. The model keeps
    its own answers, unless `bits` rounds it more coarsely for speed; `approximate` speeds up a
    network's neurons at some accuracy. With `output="label"` the client learns only the class.
    `clip` moves a feature that is out of range into it, rather than refuse the row, and is the
    default with `bits`. Other options go to `lutsmith.compile`.
    """
    estimator = Estimator(model, bits, approximate, output, options or None, clip)
    return estimator._compile(import_model(model, calibration_rows))
