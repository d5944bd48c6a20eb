"""A compiled class on plain values, for trying it out."""

import inspect
from collections.abc import Callable
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.classes.description import Description
from lutsmith.circuits.client import Client
from lutsmith.circuits.ports import from_integers
from lutsmith.circuits.state.calls import Cell, call_by_keywords, initial_integers
from lutsmith.errors import ArgumentError


class SimulatedInstance:
    """Has the class's public methods, and runs their compiled form without encryption."""

    def __init__(self, program: _runtime.Program, service: Description, client: Client) -> None:
        self._program, self._service, self._client = program, service, client
        self._cells: dict[Cell, Any] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or name not in self._service.methods:
            raise AttributeError(f"the class has no public method {name!r}")
        return lambda *args, **kwargs: self._call(name, args, kwargs)

    def _call(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        method, function = self._service.methods[name], self._client._functions[name]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        signature = inspect.Signature([inspect.Parameter(x, kind) for x in method.parameters])
        try:
            given = signature.bind_partial(*args, **kwargs).arguments
            signature.bind(**method.defaults | given)
        except TypeError as error:
            raise ArgumentError(f"{name}: {error}") from None
        encrypted = [parameter for parameter in function.parameters if not parameter.is_clear]
        numbers = [
            function.numbers(parameter, given.pop(parameter.name)) for parameter in encrypted
        ]
        own = {port: function.integers(port, x) for ports in numbers for port, x in ports.items()}
        call = call_by_keywords(function, method, given)
        arguments = [own.get(port, clear) for port, clear in enumerate(call.clear)] + call.answers
        for cell in call.reads:
            arguments.append(self._cells.get(cell, initial_integers(self._service.fields, cell)))
        with self._client._raising_own():
            outputs = self._program.simulate(function.index, arguments)
        changed = zip(call.writes, outputs[method.own_results :], strict=True)
        self._cells |= {cell: integers for cell, integers in changed if cell}
        results = list(map(from_integers, function.results, outputs))
        return function.nest(results, self._client._classes)
