"""Converts between users' numbers and the integers of a program's arguments and results."""

import functools
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lutsmith import _runtime
from lutsmith.base.numeric import exact_array, scaled
from lutsmith.errors import ArgumentError, FormatError
from lutsmith.signatures import plain
from lutsmith.signatures.declared import Classes, Form
from lutsmith.types import Type


def type_of(port: _runtime.Port | _runtime.Value) -> Type:
    return Type(port.low, port.high, port.kind, port.fraction_bits, tuple(port.shape))


def unpacked(value: Any) -> Any:
    """NumPy would take bytes as one string."""
    return list(value) if isinstance(value, bytes) else value


def _is_masked(value: Any, axes: int) -> bool:
    """NumPy drops the masks of the rows in a list."""
    if axes > 1 and isinstance(value, list | tuple):
        return any(_is_masked(row, axes - 1) for row in value)
    return isinstance(value, np.ma.MaskedArray) and bool(np.ma.getmaskarray(value).any())


def _require_unrounded(name: str, type: Type, value: Any, floats: Any) -> None:
    """A Fraction or a long double may have bits that the type holds and a float does not."""
    matters = (type.kind != "fixed") | (
        np.abs(floats) >= 2.0 ** (sys.float_info.mant_dig - type.fraction_bits)
    )
    given = np.asarray(value, object).ravel()[matters]
    if (rounded := given[given != floats[matters]]).size:
        raise ArgumentError(f"the argument {name} holds {rounded[0]!r}, which a float would round")


def to_integers(name: str, type: Type, value: Any, advice_on_range: str = "") -> Any:
    """The flat integers of an argument. Floats round to the nearest fixed-point number."""
    if _is_masked(value, len(type.shape)):
        raise ArgumentError(f"the argument {name} must be {type}, but has masked elements")
    if isinstance(value, str) and len(type.shape) == 1:
        raise ArgumentError(f"the argument {name} must be {type}, but is text; try its .encode()")
    try:
        array = exact_array(unpacked(value))
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(f"the argument {name} must be {type}, but {error}") from None
    if array.shape != type.shape:
        raise ArgumentError(f"the argument {name} must be {type}, but has the shape {array.shape}")
    flat = array.ravel()
    if flat.dtype.kind == "f":
        with np.errstate(over="ignore"):
            bad = ~np.isfinite(np.ldexp(flat, type.fraction_bits))
        bad |= (type.kind != "fixed") & (flat != np.floor(flat))
        if bad.any():
            raise ArgumentError(f"the argument {name} must be {type}, but holds {flat[bad][0]}")
        _require_unrounded(name, type, value, flat)
    integers = scaled(flat, type.fraction_bits, np.rint)
    if int(integers.min()) < type.low or int(integers.max()) > type.high:
        worst = integers.argmin() if int(integers.min()) < type.low else integers.argmax()
        scale = 2**type.fraction_bits
        ends = [end / scale if type.kind == "fixed" else end for end in (type.low, type.high)]
        raise ArgumentError(
            f"the argument {name} holds {flat[worst]}, which is outside the range {ends} of {type}"
            + advice_on_range
        )
    return integers.tolist() if integers.dtype == object else np.ascontiguousarray(integers)


def rank(value: Any) -> int:
    """How many axes an argument has, even if its rows differ in length."""
    array = np.asarray(value, object)
    return array.ndim + any(isinstance(item, bytes) for item in array.flat[:1])


def listed_rows(rows: Iterable[Any]) -> list[Any]:
    if isinstance(rows, Mapping) or hasattr(rows, "columns"):
        raise ArgumentError(
            f"iterating over a {type(rows).__name__} gives its keys, not rows;"
            " give a list or an array, with the arguments in their order"
        )
    return list(rows)


def from_integers(type: Type, integers: Any) -> Any:
    array = exact_array(integers).reshape(type.shape)
    if type.kind == "fixed":
        array = np.asarray(np.ldexp(array.astype(float), -type.fraction_bits))
    elif type.kind == "boolean":
        array = array.astype(bool)
    return array if type.shape else array.item()


def check_name(name: str, functions: Collection[str]) -> None:
    if name not in functions:
        raise KeyError(f"there is no function {name!r}, only {', '.join(functions)}")


class Parameter(NamedTuple):
    """One of the Python function's, which may travel in several ports."""

    name: str
    form: Form
    ports: list[int]
    is_clear: bool


# What a damaged form raises, wherever it is walked.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)


@dataclass(frozen=True)
class Signature:
    """One function of a program. Its arguments and results are ports."""

    index: int
    name: str
    arguments: list[tuple[str, Type]]
    results: list[Type]
    structure: str
    advice_on_ranges: list[str]
    is_damaged: bool = False
    """Whether the runtime found that the structure does not fit the ports."""

    @staticmethod
    def all_of(program: _runtime.ClientProgram) -> list["Signature"]:
        return [
            Signature(
                index,
                function.name,
                [(p.name, replace(type_of(p), clear=p.clear)) for p in function.arguments],
                [type_of(port) for port in function.results],
                function.structure,
                [port.advice_on_range for port in function.arguments],
                function.is_damaged,
            )
            for index, function in enumerate(program.functions)
        ]

    @contextmanager
    def _reading_forms(self) -> Iterator[None]:
        try:
            yield
        except ArgumentError:
            raise
        except _DAMAGE:
            raise FormatError(f"the structure of the values of {self.name} is damaged") from None

    @functools.cached_property
    def _forms(self) -> tuple[list[Any], Form]:
        if self.is_damaged:
            raise ValueError
        forms = json.loads(self.structure)
        if isinstance(forms, dict) and "parameters" in forms:
            return forms["parameters"], forms["returns"]
        return [[name, place] for place, (name, _) in enumerate(self.arguments)], forms

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        with self._reading_forms():
            found = [(name, form, sorted(plain.ports_in(form))) for name, form in self._forms[0]]
            if [port for *_, ports in found for port in ports] != [*range(len(self.arguments))]:
                raise ValueError
            return [Parameter(*x, self.arguments[x[2][0]][1].clear) for x in found if x[2]]

    @property
    def returned_form(self) -> Form:
        with self._reading_forms():
            return self._forms[1]

    def integers(self, place: int, value: Any, indices: int = 0) -> Any:
        """Of a port, or of the part of it that so many indices would pick."""
        name, type = self.arguments[place]
        part = replace(type, shape=type.shape[indices:])
        return to_integers(name, part, value, self.advice_on_ranges[place])

    def numbers(self, parameter: Parameter, value: Any) -> dict[int, Any]:
        """What each of its ports holds."""
        if isinstance(parameter.form, int):
            return {parameter.form: value}
        with self._reading_forms():
            encoder = plain.Encoder(parameter.form, [type for _, type in self.arguments])
            encoder.put(parameter.name, parameter.form, value)
        return {port: encoder.numbers[port].tolist() for port in parameter.ports}

    def part(self, parameter: Parameter, value: Any) -> tuple[dict[int, Any], int]:
        """The integers of an argument or of one item of it, and how many indices pick that."""
        form = parameter.form
        if isinstance(form, int):
            indices = max(0, len(self.arguments[form][1].shape) - rank(value))
            return {form: self.integers(form, value, indices)}, indices
        try:
            return {p: self.integers(p, x) for p, x in self.numbers(parameter, value).items()}, 0
        except ArgumentError as error:
            if "items" not in form or "length" in form:
                raise
            as_whole = error
        # An item may be a list or a tuple itself, so only trying both tells them apart.
        try:
            return self._item(parameter, value), 1
        except ArgumentError as as_item:
            raise ArgumentError(f"as one item, {as_item}; as the whole list, {as_whole}") from None

    def _item(self, parameter: Parameter, value: Any) -> dict[int, Any]:
        ports = [replace(type, shape=type.shape[1:]) for _, type in self.arguments]
        with self._reading_forms():
            encoder = plain.Encoder(parameter.form["items"], ports)
            encoder.put(parameter.name, parameter.form["items"], value)
        return {p: self.integers(p, encoder.numbers[p].tolist(), 1) for p in parameter.ports}

    def all_integers(self, arguments: Sequence[Any]) -> list[Any]:
        """For each port, given a value for each parameter."""
        self.check_count(len(arguments), with_clear=True)
        given = map(self.numbers, self.parameters, arguments)
        return [self.integers(*port) for numbers in given for port in numbers.items()]

    def clear_integers(self, clear: Mapping[str, Any]) -> list[Any]:
        """For each argument; None for an encrypted one."""
        parameters = [parameter for parameter in self.parameters if parameter.is_clear]
        if clear.keys() != (wanted := {parameter.name for parameter in parameters}):
            raise ArgumentError(
                f"{self.name} takes the clear arguments {sorted(wanted)} by keyword,"
                f" but was given {sorted(clear)}"
            )
        given = (self.numbers(parameter, clear[parameter.name]) for parameter in parameters)
        ports = {port: self.integers(port, x) for own in given for port, x in own.items()}
        return [ports.get(place) for place in range(len(self.arguments))]

    def nest(self, results: Sequence[Any], classes: Classes) -> Any:
        """The value that the function returned."""
        with self._reading_forms():
            return plain.decoded(self._forms[1], results, classes)

    def check_count(self, given: int, with_clear: bool) -> None:
        names = [p.name for p in self.parameters if with_clear or not p.is_clear]
        if given != len(names):
            kind = "" if len(names) == len(self.parameters) else "encrypted "
            raise ArgumentError(
                f"{self.name} takes {len(names)} {kind}argument{'s' * (len(names) != 1)}"
                f" ({', '.join(names)}), but was given {given}"
            )

    def arguments_in(self, row: Any) -> Sequence[Any]:
        """A row lists the encrypted arguments, or is the only one."""
        forms = [parameter.form for parameter in self.parameters if not parameter.is_clear]
        if len(forms) == 1 and not isinstance(forms[0], int):
            is_wrapped = type(row) is tuple and len(row) == 1
            return row if is_wrapped else [row]
        if len(forms) == 1 and rank(row) <= len(self.arguments[forms[0]][1].shape):
            return [row]
        return list(row) if isinstance(row, tuple | list | np.ndarray) else [row]

    def __str__(self) -> str:
        with self._reading_forms():
            ports, returned = [type for _, type in self.arguments], self._forms[1]
            parts = (f"{p.name}: {plain.described(p.form, ports)}" for p in self.parameters)
            results = ", ".join(map(str, self.results))
            if not plain.is_of_tensors(returned):
                results = plain.described(returned, self.results)
            return f"{self.name}({', '.join(parts)}) -> {results}"
