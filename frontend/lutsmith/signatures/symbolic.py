"""What a traced function sees of an argument, given its form and its ports."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lutsmith.ir.trace import current
from lutsmith.signatures.declared import Classes, Form
from lutsmith.signatures.plain import constant_of, new_record
from lutsmith.values.choices import Choice
from lutsmith.values.items import Run, contents_for
from lutsmith.values.text import EMPTY, Text, alphabet_of
from lutsmith.values.traced import Traced, builtin


def fixed_bytes(codes: Traced) -> Text:
    return Text(bytes, codes, (alphabet_of(*codes.node().interval),) * len(codes), holds_codes=True)


def _padded_text(kind: type, symbols: Any) -> Text:
    if current().settings.distrusts_padding:
        symbols = np.where(np.logical_and.accumulate(symbols != 0), symbols, 0)
    alphabet = alphabet_of(0, 127 if kind is str else 255) | EMPTY
    return Text(kind, symbols, (alphabet,) * len(symbols))


def _choice(index: Any, options: list[Any]) -> Any:
    if len(options) == 1:
        return options[0]
    *others, last = options
    if type(last) is Choice:  # An optional enum.
        index = np.where(index == len(others), last.index + len(others), index)
        options = [*others, *last.options.values()]
    return Choice(index, dict(enumerate(options)))


def value_of(
    form: Form, ports: Sequence[Traced], classes: Classes, at: tuple[int, ...] = ()
) -> Any:
    """`at` has the value's place in each list around it."""

    def part(inner: Form, *place: int) -> Any:
        return value_of(inner, ports, classes, at + place)

    if isinstance(form, int):
        return builtin(ports[form][at].copy() if at else ports[form])
    if "text" in form or "bytes" in form:
        symbols = part(form.get("text", form.get("bytes")))
        return (
            fixed_bytes(symbols)
            if form.get("fixed")
            else _padded_text(str if "text" in form else bytes, symbols)
        )
    if "items" in form:
        slots = tuple(part(form["items"], place) for place in range(form["capacity"]))
        return contents_for(
            list, [Run(slots, part(form["length"]) if "length" in form else len(slots))]
        )
    if "choice" in form:
        return _choice(part(form["index"]).retyped("integer"), [*map(part, form["choice"])])
    if "tuple" in form:
        return tuple(map(part, form["tuple"]))
    if "dict" in form:
        return {key: part(inner) for key, inner in form["dict"]}
    if "record" in form:
        return new_record(form, {name: part(inner) for name, inner in form["record"]}, classes)
    return constant_of(form, classes)
