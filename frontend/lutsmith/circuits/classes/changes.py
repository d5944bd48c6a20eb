"""Turns the values that a method leaves in a field into the tensors of the field's ports."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from lutsmith.base.contents import attributes_of, base_of, contents_of
from lutsmith.circuits.classes import in_python
from lutsmith.circuits.classes.fields import DeclaredField
from lutsmith.control import status
from lutsmith.control.branching import truth_of_array
from lutsmith.ir.reals import floors
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.entry import call_rewritten
from lutsmith.signatures import plain
from lutsmith.signatures.declared import Classes, Form
from lutsmith.signatures.results import conform, is_number
from lutsmith.strings import layout
from lutsmith.types import Type
from lutsmith.values import arithmetic
from lutsmith.values.choices import Choice
from lutsmith.values.items import is_variable, runs_of
from lutsmith.values.plain_arrays import resolve
from lutsmith.values.text import padded, text_kind, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import floats


def snapshot(value: Any, depth: int = 0) -> Any:
    """Equal for a value before and after a method only if the method has left it alone."""
    kind = type(value := resolve(value))
    if kind is Traced:
        return value.storage.ids.tobytes(), value.ids.tobytes(), value.shape, value.fraction_bits
    if issubclass(kind, np.ndarray):
        return value.shape, value.tobytes()
    if kind in (int, float, bool, str, bytes):
        return kind, value
    if kind is Choice:
        parts = [value.index, *value._options.values()]
    elif is_variable(value):
        parts = [part for run in runs_of(value) for part in (run.length, *run.slots)]
    elif issubclass(kind, tuple) or base_of(value):
        contents = contents_of(value)
        parts = [*contents, *contents.values()] if type(contents) is dict else list(contents)
    else:
        parts = [*(attributes_of(value) or {}).values()] if dataclasses.is_dataclass(kind) else []
    # The value is held, so that no later object can take its identity.
    return _Identity(value), [snapshot(part, depth + 1) for part in parts if depth < 32]


class _Identity:
    def __init__(self, value: Any) -> None:
        self._value = value

    def __eq__(self, other: Any) -> bool:
        return type(other) is _Identity and other._value is self._value


def blank_port(type: Type) -> Traced:
    """Holds the number nearest to zero."""
    graph = current().graph
    node = graph.gather(graph.scalar(min(max(0, type.low), type.high)), np.zeros(type.size, int))
    return Traced.of(node, type.shape, type.kind, type.fraction_bits)


def separate_parts(form: Form, value: Any) -> Iterator[tuple[Form, Any]]:
    """A record's fields change apart, so a call need not write all of them."""
    is_split = isinstance(form, dict) and form.keys() & {"tuple", "dict", "record"}
    if is_split and type(value) is not Choice:
        for part in call_rewritten(in_python.parts_of, form, value):
            yield from separate_parts(*part)
    else:
        yield form, value


class _Parts:
    """What `in_python.put` fills, and the steps that it leaves to the tracer."""

    def __init__(self, name: str, field: DeclaredField, form: Form, classes: Classes) -> None:
        self._name, self._shown, self._classes = name, field.stored.type, classes
        self._types = list(field.ports.values())
        # A first axis lets a scalar be assigned to.
        self.numbers = {
            port: blank_port(self._types[port]).reshape(1, *self._types[port].shape).copy()
            for port in plain.ports_in(form)
        }

    def overflow(self) -> OverflowError:
        error = OverflowError(f"{self._name} would leave its type, {self._shown}")
        return status.deliberate(error)

    def capacity(self, port: int) -> int:
        return self._types[port].shape[-1]

    def member(self, form: Form) -> Any:
        return plain.constant_of(form, self._classes)

    def _refuse_kind(self) -> None:
        refuse(
            f"{self._name} is left with a value of another kind than its type, {self._shown}",
            "correct the annotation, or convert the value",
        )

    @unguarded
    def checked(self, port: int, value: Any, depth: int) -> Traced:
        declared = self._types[port]
        declared = dataclasses.replace(declared, shape=declared.shape[depth - 1 :])
        value = floats.as_fixed(value)
        if not (is_number(value) or type(value) in (float, list, tuple)) or is_variable(value):
            self._refuse_kind()
        number = conform(value, declared, self._name)
        integers: Any = Traced.of(floors.result(number.node(), declared), number.shape)
        fits: Any = np.all((integers >= declared.low) & (integers <= declared.high))
        with status.checking():
            status.require(truth_of_array(fits), self.overflow())
        held = arithmetic.within(integers, declared.low, declared.high, "narrow")
        return held.retyped(declared.kind, declared.fraction_bits)

    @unguarded
    def symbols(self, form: Form, value: Any) -> Traced:
        port = form.get("text", form.get("bytes"))
        if text_kind(value) is not (str if "text" in form else bytes):
            self._refuse_kind()
        text, capacity = layout.dense(text_of(value)), self.capacity(port)
        text = layout.slots(padded(text, 0, max(0, capacity - text.capacity)), 0, capacity)
        symbols = layout.codes(text) if form.get("fixed") else text.symbols
        return self.checked(port, symbols, len(self._types[port].shape))


def changed_ports(
    name: str, field: DeclaredField, before: list[Any], value: Any, classes: Classes
) -> dict[int, Traced]:
    """`before` has a snapshot of each separate part. Leaving the type is an OverflowError."""
    parts = list(separate_parts(field.form, value))
    changed: dict[int, Traced] = {}
    for place, (form, part) in enumerate(parts):
        if len(parts) != len(before) or snapshot(part) != before[place]:
            filled = _Parts(name, field, form, classes)
            call_rewritten(in_python.put, form, part, (0,), filled)
            changed |= {port: numbers[0] for port, numbers in filled.numbers.items()}
    return changed
