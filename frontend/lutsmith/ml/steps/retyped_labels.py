"""Finds the categories that have changed between text and a number since the model was fitted.

A reader of CSV files guesses each column's type from the rows at hand. So the grade "1", which was
text beside "3a", is the number 1 in a file of one row. It must not pass for an unseen category.
"""

import contextlib
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from lutsmith.errors import ArgumentError

_TRUTHS = {"false": 0.0, "true": 1.0}


def _as_number(label: Any) -> float | None:
    with contextlib.suppress(OverflowError, TypeError, ValueError):
        return _TRUTHS[own] if (own := str(label).lower()) in _TRUTHS else float(label)
    return None


def refuse_retyped(name: str, unseen: Iterable[tuple[Any, Any]], known: Sequence[Any]) -> None:
    """`unseen` has the row and the label of each cell that is none of the known categories."""
    if not (unseen := list(unseen)):
        return
    twins: dict[Hashable, Any] = {(isinstance(x, str), _as_number(x)): x for x in known}
    for row, label in unseen:
        number = _as_number(label)
        if number is not None and (key := (not isinstance(label, str), number)) in twins:
            wanted = "text, as with dtype=str" if key[0] else "numbers"
            raise ArgumentError(
                f"feature {name} of row {row} is {label!r}, but the model was fitted on"
                f" {twins[key]!r}; read that column as {wanted}"
            )
