"""Finds the types of a Python function's arguments, and traces it."""

import functools
import inspect
import typing
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.circuits.attempts import trace_body
from lutsmith.errors import ArgumentError, CompileError, Location
from lutsmith.ir.function import Function
from lutsmith.ir.trace import Settings
from lutsmith.rewriting.entry import call_rewritten
from lutsmith.signatures import inference, symbolic
from lutsmith.signatures.annotations import as_annotated
from lutsmith.signatures.declared import Classes, Ports, is_declared, is_structured
from lutsmith.signatures.plain import ports_in
from lutsmith.types import Declared, Type

_P = inspect.Parameter


def _samples(inputset: Iterable[Any], names: list[str], location: Location) -> dict[str, list[Any]]:
    """Each sample is a tuple of the leading arguments, or the only one."""
    if len(names) == 1:
        rows = [row if type(row) is tuple and len(row) == 1 else (row,) for row in inputset]
    else:
        rows = [tuple(x) if isinstance(x, tuple | list | np.ndarray) else (x,) for x in inputset]
    if not rows or len(set(map(len, rows))) > 1 or len(rows[0]) > len(names):
        cause = f"the inputset needs at least one sample, and each must give ({', '.join(names)})"
        raise CompileError(cause, "give it a tuple of arguments for each call", location)
    return {name: [row[place] for row in rows] for place, name in enumerate(names[: len(rows[0])])}


def _globals(function: Any) -> dict[str, Any]:
    return getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})


def evaluated(annotation: Any, function: Any, location: Location) -> Any:
    """Under `from __future__ import annotations`, an annotation is its text."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, _globals(function))
    except Exception as error:
        raise CompileError(
            f"the annotation {annotation} cannot be evaluated: {error}",
            "give the types to compile, or use only global names in annotations",
            location,
        ) from None


def parameters_of(signature: inspect.Signature, count: int) -> list[inspect.Parameter]:
    """The parameters, with `*args` spelled out so that there are `count` positional ones."""
    found: list[inspect.Parameter] = []
    for parameter in signature.parameters.values():
        if parameter.kind is _P.VAR_POSITIONAL:
            names = [f"{parameter.name}{place}" for place in range(count - len(found))]
            found += [parameter.replace(name=name, kind=_P.POSITIONAL_ONLY) for name in names]
        elif parameter.kind is not _P.VAR_KEYWORD:
            found.append(parameter)
    return found


def _signature(function: Any, count: int) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # Builtins and ufuncs do not say.
        return inspect.Signature([_P(f"x{place}", _P.POSITIONAL_ONLY) for place in range(count)])


def location_of(function: Any) -> Location:
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return Location(code.co_filename, code.co_firstlineno) if code else Location("<function>", 0)


def _inferred(name: str, samples: list[Any], annotation: Any, location: Location) -> Any:
    try:
        if np.ndarray in (annotation, typing.get_origin(annotation)):
            return inference.tensor_type(name, samples)
        return inference.type_of_samples(name, samples)
    except CompileError as error:
        raise CompileError(error.cause, error.suggestion, location) from None


def argument_types(
    function: Any, parameters: list[inspect.Parameter], given: Sequence[Any], inputset: Any
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """With the samples that gave types. One with a default and no type keeps its default."""
    location, names = location_of(function), [parameter.name for parameter in parameters]
    if len(given) > len(names):
        cause = f"{len(given)} types were given for ({', '.join(names)})"
        raise CompileError(cause, "give one type for each argument", location)
    samples = {} if inputset is None else _samples(inputset, names, location)
    found, inferred = {}, {}
    for place, parameter in enumerate(parameters):
        name, is_given = parameter.name, place < len(given)
        type = given[place] if is_given else evaluated(parameter.annotation, function, location)
        # A switch with a default, such as `verbose: bool = False`, stays plain.
        is_switch = parameter.default is not _P.empty and not isinstance(type, Declared)
        if is_given or (is_declared(type) and not is_switch):
            found[name] = type
        elif name in samples:
            found[name] = _inferred(name, samples[name], type, location)
            inferred[name] = samples[name]
        elif parameter.default is _P.empty:
            if not is_structured(type):
                has = (
                    "no type"
                    if type is _P.empty
                    else f"{type!r}, which is not a type of Lutsmith's"
                )
                raise CompileError(f"the argument {name} has {has}", _advice(name), location)
            found[name] = type
    return found, inferred


def _advice(name: str) -> str:
    return (
        f"annotate it, as in {name}: ls.uint8, ls.text(16) or ls.list(ls.uint8, up_to=8), or give"
        " compile the types or an inputset"
    )


class Arguments:
    """The ports of a function's typed parameters."""

    def __init__(
        self,
        function: Any,
        parameters: list[inspect.Parameter],
        types: dict[str, Any],
        classes: Classes,
    ) -> None:
        self._function, self._parameters = function, parameters
        self._types, self._classes = types, classes
        self.ports, self.forms = Ports(classes), {}
        for key, type in types.items():
            try:
                self.forms[key] = self.ports.add(key, type)
            except ArgumentError as error:
                cause = f"the argument {error}"
                raise CompileError(cause, _advice(key), location_of(function)) from None

    def call(self, ports: Sequence[Any], others: dict[str, Any], *leading: Any) -> Any:
        """`others` are for parameters without ports, and `leading` come before all parameters."""
        parameters, namespace = self._parameters, _globals(self._function)
        annotations = {p.name: p.annotation for p in parameters}
        known = others | {
            key: as_annotated(key, ports[form], self._types[key], annotations[key], namespace)
            if isinstance(self._types[key], Type)
            else symbolic.value_of(form, ports, self._classes)
            for key, form in self.forms.items()
        }
        keywords = {p.name for p in parameters if p.kind is _P.KEYWORD_ONLY}
        last = max(
            (i for i, p in enumerate(parameters) if p.name in known.keys() - keywords), default=-1
        )
        positional = [known.get(p.name, p.default) for p in parameters[: last + 1]]
        named = {key: known[key] for key in keywords & known.keys()}
        return call_rewritten(self._function, *leading, *positional, **named)


def trace(
    name: str,
    function: Callable[..., Any],
    given: Sequence[Any],
    inputset: Any,
    settings: Settings,
    classes: Classes,
) -> Function:
    signature, location = _signature(function, len(given)), location_of(function)
    parameters = parameters_of(signature, len(given))
    found, inferred = argument_types(function, parameters, given, inputset)
    if any(isinstance(x, np.generic) for samples in inferred.values() for x in samples):
        settings = replace(settings, has_numpy_samples=True)
    own = Arguments(function, parameters, found, classes)
    returns = evaluated(signature.return_annotation, function, location)
    types, forms = own.ports.types, own.forms
    traced = trace_body(
        name,
        function,
        lambda *ports: own.call(ports, {}),
        types,
        returns,
        location,
        settings,
        classes,
    )
    names, structure = list(types), traced.structure
    if not all(isinstance(form, int) for form in forms.values()):
        structure = {"returns": structure, "parameters": [*map(list, forms.items())]}
    sampled = frozenset(names[port] for key in inferred for port in ports_in(forms[key]))
    return replace(traced, inferred=sampled, structure=structure)


def name_of(function: Any) -> str:
    inner = function.func if isinstance(function, functools.partial) else function
    name: str = getattr(inner, "__name__", "")
    return name if name.isidentifier() else "function"
