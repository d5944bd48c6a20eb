"""What each choice of `bits` costs and scores."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.circuits import wording
from lutsmith.circuits.pictures import charts
from lutsmith.circuits.stored import PathLike
from lutsmith.errors import ArgumentError, CompileError
from lutsmith.exploration import timing
from lutsmith.ml.estimator import Estimator, score_of
from lutsmith.ml.importers import import_model
from lutsmith.ml.importers.imported import Imported
from lutsmith.ml.models.heads import Head, winners
from lutsmith.ml.quantisation.fidelity import Original

_USUAL_CHOICES = *range(3, 9), None


@dataclass(frozen=True)
class Entry:
    """One choice of `bits`, with how it does on the given rows, its costs and its model."""

    bits: Any
    score: float
    agreement: float
    """The share of the rows that keep the original's answer."""
    mean_error: float | None
    """In probabilities, or in the outputs of a model that has none. None with `output="label"`."""
    max_error: float | None
    seconds: float
    """For one row: predicted on one core, or measured on all."""
    row_bytes: int
    """The size of one encrypted row."""
    key_bytes: int
    estimator: Estimator

    def _cells(self) -> list[str]:
        shares = [f"{self.score:.3f}", f"{self.agreement:.3f}"]
        errors = ["" if x is None else f"{x:.2g}" for x in (self.mean_error, self.max_error)]
        sizes = map(wording.size, (self.row_bytes, self.key_bytes))
        return [str(self.bits), *shares, *errors, wording.duration(self.seconds), *sizes]


@dataclass(frozen=True)
class Report:
    """What `report` returns: the original's score, and an entry for each `bits`. Print it."""

    float_score: float
    entries: list[Entry]
    measured: bool
    has_probabilities: bool
    """Whether the entries' errors are in probabilities."""

    @property
    def _time(self) -> str:
        return "measured time" if self.measured else "predicted time"

    def __str__(self) -> str:
        error = "probability error" if self.has_probabilities else "output error"
        rows = [
            ["bits", "score", "agreement", error, "at most", self._time, "a row", "keys"],
            ["float", f"{self.float_score:.3f}", *[""] * 6],
            *(entry._cells() for entry in self.entries),
        ]
        return "\n".join(wording.aligned(rows, "<>>>>>>>"))

    def plot(self, path: PathLike) -> None:
        """Writes a chart of score against time, as .svg, .png or .pdf. Needs the `plot` extra."""
        axes = charts.new_axes(xlabel=f"{self._time} a row", ylabel="score", xscale="log")
        axes.axhline(self.float_score, color="grey", label="in floats")
        points = [(entry.seconds, entry.score) for entry in self.entries]
        axes.plot(*zip(*points, strict=True), "o-", label="bits (keys)")
        for entry, point in zip(self.entries, points, strict=True):
            label = f"{entry.bits} ({wording.size(entry.key_bytes)})"
            axes.annotate(label, point, (4, -12), textcoords="offset points", size="small")
        charts.label_ticks(axes.xaxis, wording.duration)
        charts.save(axes, path)


def _has_probabilities(head: Head, model: Any) -> bool:
    if head.classes is None:
        return head.link in ("softmax", "sigmoid")
    return hasattr(model, "predict_proba") and (head.link is not None or type(head) is not Head)


class _Trial:
    """The original's answers to the report's rows, against which each choice is judged."""

    def __init__(
        self, model: Any, imported: Imported, rows: Any, targets: Any, as_label: bool
    ) -> None:
        self._head, self._rows, self._targets = imported.head, rows, targets
        self.has_probabilities = _has_probabilities(self._head, model)
        self._has_labels = as_label or self._head.classes is not None
        scores = imported.scores(rows)
        self._original = Original(imported, as_label).on(scores)
        has_indices = as_label and self._head.classes is None
        self._predicted = winners(scores) if has_indices else self._head.predict(scores)
        self.float_score = score_of(targets, self._predicted, self._has_labels)

    def _outputs(self, scores: Array) -> Array:
        if self._head.classes is None:
            return self._head.predict(scores)
        return (self._head.probabilities if self.has_probabilities else self._head.decisions)(
            scores
        )

    def figures(self, estimator: Estimator) -> tuple[float, float, float | None, float | None]:
        """The score, the agreement, and the mean and the greatest error."""
        codec, results = estimator._compiled.codec, estimator._results(self._rows, "disable", None)
        predicted = codec.predict(results)
        score = score_of(self._targets, predicted, self._has_labels)
        if codec.scales is None:
            return score, float(np.mean(predicted == self._predicted)), None, None
        scores = codec.scores(results)
        errors = np.abs(self._outputs(scores) - self._outputs(self._original.scores))
        return score, self._original.agreement(scores), float(errors.mean()), float(errors.max())


def report(
    model: Any,
    calibration_rows: Any,
    rows: Any,
    targets: Any,
    bits: Iterable[Any] = _USUAL_CHOICES,
    measure: bool = False,
    approximate: bool = False,
    output: str = "scores",
    clip: bool | None = None,
    **options: Any,
) -> Report:
    """Shows what each choice of `bits` costs in time and bytes, and how it does on `rows`.

    `measure` times an encrypted row in place of predicting the time. The rest is as in `compile`.
    """
    if not isinstance(bits, Iterable) or not (choices := list(bits)):
        raise ArgumentError(f"bits must list some choices, such as [4, 6, 8], not {bits!r}")
    imported = import_model(model, calibration_rows)
    trial = _Trial(model, imported, rows, targets, output == "label")
    entries: list[Entry] = []
    for choice in choices:
        estimator = Estimator(model, choice, approximate, output, options, clip)
        try:
            figures = trial.figures(estimator._compile(imported, warns=False))
        except (ArgumentError, CompileError) as error:
            # A model that cannot keep its answers is the one whose other choices matter most.
            if choice is not None or not entries:
                raise
            warnings.warn(f"the report leaves out bits=None: {error}", stacklevel=2)
            continue
        stats = estimator.circuit.stats
        seconds = timing.measured(estimator.circuit) if measure else stats.seconds
        costs = seconds, stats.input_bytes, stats.key_bytes
        entries.append(Entry(choice, *figures, *costs, estimator))
    return Report(trial.float_score, entries, measure, trial.has_probabilities)
