"""Checks what a request asks of a function, and computes the answer."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.ports import Parameter, Signature
from lutsmith.circuits.progress import Report
from lutsmith.circuits.server import Server
from lutsmith.circuits.state.calls import plan_call, texts_of
from lutsmith.circuits.state.state import State
from lutsmith.circuits.stored import EvaluationKeys, Value, join_values
from lutsmith.deploy.settings import ArgumentText
from lutsmith.deploy.tokens import User
from lutsmith.errors import ArgumentError, ServerError

_MAX_PUBLIC_BYTES = 2**16
"""Of the JSON that a user without the secret key sends with a call."""


@dataclass(frozen=True)
class Body:
    clear: dict[str, Any]
    files: bytes

    @staticmethod
    def read(body: bytes, clear_bytes: int) -> "Body":
        try:
            clear = json.loads(body[:clear_bytes]) if clear_bytes else {}
        except (ValueError, RecursionError) as error:
            raise ArgumentError(f"the clear arguments are not JSON: {error}") from None
        if not isinstance(clear, dict):
            raise ArgumentError("the clear arguments must be a JSON object, by their names")
        return Body(clear, body[clear_bytes:])

    def values(self) -> list[Any]:
        return [Value.deserialize(self.files)] if self.files else []


class ServedFunction:
    def __init__(
        self,
        server: Server,
        native: _runtime.Signature,
        clear: Mapping[str, Any],
        allowed: Collection[str],
    ) -> None:
        self._server, self._native = server[native.name], native
        self._function: Signature = self._server._function
        self.name = native.name
        self._method = server._service.methods[self.name] if server._service else None
        self._public = self._method.public if self._method else {}
        self._clear = [p for p in self._function.parameters if p.is_clear]
        self.per_request = [p.name for p in self._clear if p.name in (*allowed, *self._public)]
        self.per_request += [name for name, kind in self._public.items() if kind == "str"]
        own = {name: x for name, x in clear.items() if name not in self._public}
        self._defaults = self._integers(own | (self._method.defaults if self._method else {}))
        for parameter in self._clear:
            if (name := parameter.name) not in (*self._defaults, *self.per_request):
                raise ArgumentError(
                    f"the server needs its clear argument {name}, as {name}=ARG, or must allow"
                    " requests to give it"
                )

    def _ports(self, parameter: Parameter, value: Any) -> list[Any]:
        if isinstance(value, ArgumentText):
            return _runtime.read_argument(value, self._native, parameter.name)
        numbers = self._function.numbers(parameter, value)
        return [self._function.integers(port, numbers[port]) for port in parameter.ports]

    def _integers(self, given: Mapping[str, Any]) -> dict[str, list[Any]]:
        return {p.name: self._ports(p, given[p.name]) for p in self._clear if p.name in given}

    def _clear_integers(self, requested: Mapping[str, Any]) -> list[Any]:
        """For each port; None for an encrypted one."""
        for name in requested.keys() - self.per_request:
            if name in (*self._defaults, *self._public):
                raise ServerError(f"a request may not choose the argument {name}", 403)
            raise ArgumentError(f"{self.name} has no clear argument {name!r:.60}")
        # JSON never starts with @, so this reads no file.
        texts = {name: ArgumentText(json.dumps(value)) for name, value in requested.items()}
        known = self._defaults | self._integers(texts)
        ports: dict[int, Any] = {}
        for parameter in self._clear:
            if parameter.name not in known:
                raise ArgumentError(f"{self.name} takes the clear argument {parameter.name}")
            ports.update(zip(parameter.ports, known[parameter.name], strict=True))
        return [ports.get(port) for port in range(len(self._function.arguments))]

    def is_open_to(self, user: User) -> bool:
        return not self._method or user.is_owner or any(x in self._method.roles for x in user.roles)

    def body_limit(self, user: User, limit: int) -> int:
        """Without the secret key, a user has only fresh values, whose size is known."""
        if not self._method or user.is_owner:
            return limit
        return min(limit, self._server._half.input_bytes(self._function.index) + _MAX_PUBLIC_BYTES)

    def run(self, keys: EvaluationKeys, body: Body, report: Report) -> bytes:
        clear, rows = (
            self._clear_integers(body.clear),
            self._server._flattened([body.values()], keys),
        )
        return join_values(self._server._run_here(keys, clear, rows, report))

    def call(self, state: State, user: User, key: str | None, body: Body, report: Report) -> bytes:
        assert self._method
        clear = self._clear_integers(body.clear)
        callers = {name: user.name for name, kind in self._public.items() if kind == "caller"}
        texts = texts_of(self.name, self._method, self._method.defaults | body.clear | callers)
        call = plan_call(self._function, self._method, texts, clear)
        return state._perform(call, body.values(), user.name, key, user.is_owner, report)


def served_functions(
    server: Server, clear: Mapping[str, Any], allowed: Collection[str]
) -> dict[str, ServedFunction]:
    names = {p.name for f in server._functions.values() for p in f.parameters if p.is_clear}
    if unused := {*clear, *allowed} - names:
        raise ArgumentError(f"the program has no clear argument {min(unused)}")
    natives = server._half.functions
    return {native.name: ServedFunction(server, native, clear, allowed) for native in natives}
