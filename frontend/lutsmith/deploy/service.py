"""The HTTP interface. Its state changes only on the event loop, so it needs no lock."""

import asyncio
import functools
import secrets
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from lutsmith import _runtime
from lutsmith.circuits.ports import Signature
from lutsmith.circuits.server import Server
from lutsmith.circuits.stored import EvaluationKeys, Value, join_values
from lutsmith.deploy.settings import ArgumentText, Limits
from lutsmith.errors import ArgumentError, Error, KeyMismatchError, ServerError

_BYTES = "application/octet-stream"


class _KeyStore:
    """Handles are drawn at random, so that no client can replace or delete another's keys."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._by_last_use: dict[str, tuple[EvaluationKeys, float]] = {}

    def require_room(self) -> None:
        if len(self._by_last_use) < self._limits.max_keys:
            return
        _, last_use = next(iter(self._by_last_use.values()))
        if time.monotonic() - last_use < self._limits.idle_seconds:
            cause = f"the server already holds its limit of {self._limits.max_keys} key sets"
            raise ServerError(cause, 507)

    def add(self, keys: EvaluationKeys) -> str:
        self.require_room()
        if len(self._by_last_use) == self._limits.max_keys:
            self.remove(next(iter(self._by_last_use)))
        handle = secrets.token_hex(16)
        self._by_last_use[handle] = keys, time.monotonic()
        return handle

    def remove(self, handle: str) -> EvaluationKeys:
        if handle not in self._by_last_use:
            raise ServerError("the server does not hold these keys: upload them again", 410)
        return self._by_last_use.pop(handle)[0]

    def use(self, handle: str) -> EvaluationKeys:
        keys = self.remove(handle)
        self._by_last_use[handle] = keys, time.monotonic()
        return keys


def _integers(
    native: _runtime.Signature, function: Signature, clear: Mapping[str, Any]
) -> list[Any]:
    """For each port; None for an encrypted one."""
    found: dict[int, Any] = {}
    for parameter in (parameter for parameter in function.parameters if parameter.is_clear):
        if (name := parameter.name) not in clear:
            raise ArgumentError(f"the server needs its clear argument {name}, as {name}=ARG")
        if isinstance(clear[name], ArgumentText):
            ports = _runtime.read_argument(clear[name], native, name)
            found.update(zip(parameter.ports, ports, strict=True))
        else:
            numbers = function.numbers(parameter, clear[name])
            found.update({port: function.integers(port, own) for port, own in numbers.items()})
    return [found.get(port) for port in range(len(function.arguments))]


def _runs(server: Server, clear: Mapping[str, Any]) -> dict[str, Any]:
    """What runs each function on rows, with its clear arguments checked and bound."""
    functions = Signature.all_of(program := server._program.client)
    if unused := set(clear) - {p.name for f in functions for p in f.parameters if p.is_clear}:
        raise ArgumentError(f"the program has no clear argument {min(unused)}")
    return {
        function.name: functools.partial(
            server[function.name]._run_rows, clear=_integers(native, function, clear)
        )
        for native, function in zip(program.functions, functions, strict=True)
    }


class _Service:
    def __init__(self, server: Server, token: str, clear: Mapping[str, Any], limits: Limits):
        self._half = server._program.client
        self._runs = _runs(server, clear)
        self._token, self._limits = token.encode(), limits
        self._keys = _KeyStore(limits)
        self._queued = 0
        # One run uses every core.
        self._worker = ThreadPoolExecutor(1)

    async def authorise(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secrets.compare_digest(token.encode(), self._token):
            raise ServerError("the bearer token is missing or wrong", 401)

    @contextmanager
    def _place_in_queue(self) -> Iterator[None]:
        if self._queued >= self._limits.max_queue:
            raise ServerError(f"the server's queue of {self._queued} is full: try again later", 503)
        self._queued += 1
        try:
            yield
        finally:
            self._queued -= 1

    async def _receive(self, request: Request, limit: int, what: str) -> bytes:
        too_large = ServerError(f"{what} may have at most {limit} bytes here", 413)
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body, chunks = bytearray(), request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(chunks, b""), self._limits.stall_seconds):
                body += chunk
                if len(body) > limit:
                    raise too_large
        except (asyncio.TimeoutError, ClientDisconnect):
            raise ServerError("the request's body stopped arriving", 408) from None
        return bytes(body)

    async def client(self) -> Response:
        return Response(self._half.serialize(), media_type=_BYTES)

    async def upload(self, request: Request) -> dict[str, str]:
        self._keys.require_room()
        parameters = self._half.parameters
        with self._place_in_queue():
            body = await self._receive(request, parameters.evaluation_key_bytes, "evaluation keys")
            keys = await asyncio.to_thread(EvaluationKeys.deserialize, body)
        if keys._native.parameters != parameters:
            raise KeyMismatchError("the keys were made for a program with other parameters")
        return {"keys": self._keys.add(keys)}

    async def delete(self, keys: str) -> None:
        self._keys.remove(keys)

    def _compute(self, function: str, keys: EvaluationKeys, body: bytes) -> bytes:
        values = Value.deserialize(body) if body else ()
        return join_values(self._runs[function]([[values]], keys))

    async def run(self, keys: str, request: Request, function: str | None = None) -> Response:
        if function is None and len(self._runs) == 1:
            (function,) = self._runs
        if function is None or function not in self._runs:
            raise ArgumentError(f"choose one of the functions {', '.join(self._runs)}")
        held = self._keys.use(keys)
        with self._place_in_queue():
            body = await self._receive(request, self._limits.max_body_bytes, "arguments")
            results = self._worker.submit(self._compute, function, held, body)
            return Response(await asyncio.wrap_future(results), media_type=_BYTES)


async def _refusal(request: Request, error: Exception) -> Response:
    status = error.status if isinstance(error, ServerError) else 400
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": type(error).__name__, "message": str(error)}, status, headers)


def make_app(server: Server, token: str, clear: Mapping[str, Any], limits: Limits) -> FastAPI:
    service = _Service(server, token, clear, limits)
    app = FastAPI(dependencies=[Depends(service.authorise)], openapi_url=None)
    app.get("/client")(service.client)
    app.post("/keys", status_code=201)(service.upload)
    app.delete("/keys/{keys}", status_code=204)(service.delete)
    app.post("/keys/{keys}/run")(service.run)
    for refused in (Error, ValueError):
        app.add_exception_handler(refused, _refusal)
    return app
