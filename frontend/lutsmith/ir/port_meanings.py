"""Says what the numbers of each port stand for, so that a value cannot pass for another.

Text and an array are both tensors of integers, and so are the two fields of a record. Each
encrypted value carries its port's meaning, which the runtime compares with that of an argument.
"""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

_LONGEST_ENCODING = 1000


class Meaning(NamedTuple):
    encoding: str = ""
    """Empty if the numbers stand for themselves."""
    field: str = ""
    """The keys of the records and dicts around it, as in ".home.zip"."""


def _option(form: Any) -> str:
    if isinstance(form, dict) and form.keys() & {"constant", "float", "member"}:
        return str(form.get("member", form.get("float")))
    return "a value"


def _choice(options: list[Any]) -> str:
    """An enum with more members at its end starts with the same text."""
    text = "a choice of " + " | ".join(map(_option, options))
    if len(text) <= _LONGEST_ENCODING:
        return text
    return f"a choice of {len(options)} values, {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _meanings(form: Any, field: str) -> Iterator[tuple[int, Meaning]]:
    if isinstance(form, int):
        yield form, Meaning("", field)
        return
    if "text" in form:
        yield form["text"], Meaning("text", field)
    if "bytes" in form:
        yield form["bytes"], Meaning("" if form["fixed"] else "bytes of a varying length", field)
    if "choice" in form:
        yield form["index"], Meaning(_choice(form["choice"]), field)
    parts = [form[key] for key in ("items", "length") if key in form]
    for part in (*parts, *(x for key in ("choice", "tuple", "list") for x in form.get(key, ()))):
        yield from _meanings(part, field)
    for key, part in form.get("record", form.get("dict", ())):
        yield from _meanings(part, f"{field}.{key}")


def port_meanings(structure: Any) -> tuple[dict[int, Meaning], dict[int, Meaning]]:
    """Of a function's arguments and of its results, by their places.

    >>> port_meanings({"dict": [["name", {"text": 0}]]})
    ({}, {0: Meaning(encoding='text', field='.name')})
    """
    if not (isinstance(structure, dict) and "parameters" in structure):
        return {}, dict(_meanings(structure, ""))
    arguments = {"tuple": [form for _, form in structure["parameters"]]}
    return dict(_meanings(arguments, "")), dict(_meanings(structure["returns"], ""))
