"""The points of a sweep."""

import itertools
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lutsmith import types
from lutsmith.circuits.sources import Module
from lutsmith.errors import ArgumentError

NAMES = ("p_fail", "max_key_bytes", "max_input_bytes", "threads", "width")
_MOST_POINTS = 1000
"""Each is a compile, so more would take too long to be meant."""


def _values(name: str, given: Any) -> list[Any]:
    if name not in NAMES:
        raise ArgumentError(f"cannot sweep {name!r}, only {', '.join(NAMES)}")
    values = list(itertools.islice(given, _MOST_POINTS + 1)) if isinstance(given, Iterable) else []
    if not values or not all(
        isinstance(v, numbers.Real) and 0 < float(v) < math.inf for v in values
    ):
        raise ArgumentError(f"the sweep of {name} needs a list of positive numbers, not {given!r}")
    return [int(value) if value == int(value) else float(value) for value in dict.fromkeys(values)]


def points(sweep: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """
    >>> points({"threads": [1, 8], "width": [4]})
    [{'threads': 1, 'width': 4}, {'threads': 8, 'width': 4}]
    """
    if not isinstance(sweep, Mapping):
        raise ArgumentError(f"sweep must be a dict such as {{'threads': [1, 8]}}, not {sweep!r}")
    columns = [_values(name, values) for name, values in sweep.items()]
    if math.prod(map(len, columns)) > _MOST_POINTS:
        raise ArgumentError(f"a sweep may have at most {_MOST_POINTS} points")
    return [dict(zip(sweep, point, strict=True)) for point in itertools.product(*columns)]


def resized(source: Any, module: Module, width: int) -> list[types.Type]:
    """The function's argument types, with `width` bits in each encrypted integer."""
    if not callable(source):
        raise ArgumentError("a sweep of width needs one Python function")
    if isinstance(forms := module.functions[0].structure, dict) and "parameters" in forms:
        raise ArgumentError("a sweep of width needs arguments that are numbers or arrays")
    given = [type for _, type, _ in module.functions[0].arguments]
    wide = {type for type in given if type.kind == "integer" and not type.clear}
    if not wide:
        raise ArgumentError("a sweep of width needs an encrypted integer argument")
    return [
        replace((types.sint if type.low < 0 else types.uint)(width), shape=type.shape)
        if type in wide
        else type
        for type in given
    ]
