"""Works out, from a call's public arguments, which stored values it reads and writes."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lutsmith.circuits.classes.description import Field, Method
from lutsmith.circuits.classes.expressions import MAX_TEXT_LENGTH, evaluate
from lutsmith.circuits.ports import Signature
from lutsmith.errors import ArgumentError, FormatError


class Cell(NamedTuple):
    """One port of one row. The key is JSON, and "null" for a field that is no store."""

    field: str
    key: str
    port: str

    def __str__(self) -> str:
        return self.port if self.key == "null" else f"{self.port} at the key {self.key}"


@dataclass(frozen=True)
class Call:
    function: Signature
    """With the method's own ports alone."""
    method: Method
    texts: dict[str, str]
    clear: list[Any]
    """The integers of each own port, or None for an encrypted one."""
    answers: list[list[int]]
    reads: list[Cell]
    writes: list[Cell | None]
    """None where an earlier key of the call is equal, since the method has changed that row."""


def texts_of(name: str, method: Method, given: Mapping[str, Any]) -> dict[str, str]:
    texts = {}
    for parameter in (key for key, kind in method.public.items() if kind != "int"):
        if parameter not in given:
            raise ArgumentError(f"{name} takes the public argument {parameter} by keyword")
        if not isinstance(text := given[parameter], str):
            raise ArgumentError(f"the argument {parameter} must be a str, not {text!r:.60}")
        if len(text) > MAX_TEXT_LENGTH:
            raise ArgumentError(
                f"the argument {parameter} has {len(text)} characters;"
                f" the limit is {MAX_TEXT_LENGTH}"
            )
        texts[parameter] = str.__str__(text)
    return texts


def plan_call(function: Signature, method: Method, texts: dict[str, str], clear: list[Any]) -> Call:
    ports = zip(function.arguments, clear, strict=True)
    known = texts | {name: int(x[0]) for (name, _), x in ports if x is not None}
    try:
        answers = [[evaluate(question, known)] for question in method.questions]
        rows = [(field, json.dumps(evaluate(key, known))) for field, key in method.rows]
        first = {row: number for number, row in reversed(list(enumerate(rows)))}
        reads = [Cell(*rows[row], port) for row, port in method.reads]
        writes = [Cell(*rows[r], p) if first[rows[r]] == r else None for r, p in method.writes]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise FormatError(f"the description of {function.name} is damaged: {error!r}") from None
    return Call(function, method, texts, clear, answers, reads, writes)


def call_by_keywords(function: Signature, method: Method, keywords: Mapping[str, Any]) -> Call:
    given = method.defaults | dict(keywords)
    texts = texts_of(function.name, method, given)
    clear = function.clear_integers({k: x for k, x in given.items() if k not in texts})
    return plan_call(function, method, texts, clear)


def initial_integers(fields: Mapping[str, Field], cell: Cell) -> list[int]:
    port = fields[cell.field].ports[cell.port]
    return port.initial * (math.prod(port.shape) // len(port.initial))
