"""The client's clear work: raw rows into the circuit's integers, and its results into answers."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array
from lutsmith.errors import Error
from lutsmith.ml import migration, steps
from lutsmith.ml.inputs.rows import as_table
from lutsmith.ml.models.heads import Head
from lutsmith.ml.steps.sparse_encoding import levels_of


@dataclass(frozen=True)
class Codec:
    shape: Sequence[int]
    """Of one raw row."""
    names: Sequence[str] | None
    encoding: Sequence[steps.Step]
    scales: Sequence[float] | None
    """What one unit of each result is worth; None if the result is the index of a class."""
    head: Head

    def encode(self, rows: Any) -> Any:
        """A sequence of the circuit's arguments, one for each row."""
        return levels_of(steps.apply(self.encoding, as_table(rows, self.shape, self.names)))

    def scores(self, results: Any) -> Array:
        if self.scales is None:
            raise Error("with output='label' there are no scores; compile with output='scores'")
        integers: Array = np.array(results, float).reshape(-1, len(self.scales))
        return integers * self.scales

    def predict(self, results: Any) -> Array:
        if self.scales is not None:
            return self.head.predict(self.scores(results))
        indices = np.array(results, np.int64)
        return indices if self.head.classes is None else self.head.classes[indices]

    def probabilities(self, results: Any) -> Array:
        return self.head.probabilities(self.scores(results))

    @property
    def result_shape(self) -> tuple[int, ...]:
        return () if self.scales is None else (len(self.scales),)

    @property
    def argument(self) -> str:
        """The name of the circuit's argument, by which a server knows another model's client."""
        return f"row_{hashlib.sha256(repr(self.as_data()).encode()).hexdigest()[:12]}"

    def as_data(self) -> dict[str, Any]:
        return {**vars(self), "head": self.head.as_data()}

    def as_json(self) -> bytes:
        try:
            return json.dumps({"format": migration.FORMAT, "codec": self.as_data()}).encode()
        except TypeError as error:
            raise Error(f"a client's labels and categories are numbers or text: {error}") from None

    @staticmethod
    def from_json(text: bytes) -> "Codec":
        document = json.loads(text)
        fields = migration.codec_fields({**document["codec"], "format": document["format"]})
        return Codec(**{**fields, "head": Head.from_data(fields["head"])})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "format": migration.FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migration.codec_fields(state))
