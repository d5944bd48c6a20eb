"""The HTTP interface. What touches the database or computes runs on other threads."""

import asyncio
import functools
import importlib.metadata
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import ClientDisconnect

from lutsmith.circuits.progress import Report
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.server import Server
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.state.key_sets import PART_BYTES, KeySets, Upload
from lutsmith.circuits.state.state import State
from lutsmith.deploy.functions import Body, ServedFunction
from lutsmith.deploy.javascript import for_javascript
from lutsmith.deploy.jobs import Job, Jobs
from lutsmith.deploy.keys import KeyStore
from lutsmith.deploy.monitoring import Metrics, RequestLog
from lutsmith.deploy.settings import Limits
from lutsmith.deploy.tokens import THE_OWNER, Tokens, User
from lutsmith.errors import ArgumentError, DeviceError, Error, ServerError, StateError

_BYTES = "application/octet-stream"
_TAKES_BYTES: dict[str, Any] = {"requestBody": {"content": {_BYTES: {}}}}
_GIVES_BYTES: dict[str, Any] = {"responses": {"200": {"content": {_BYTES: {}}}}}
_MAX_PUBLIC_KEY_BYTES = 2**24


async def _user(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> User:
    user: User = await request.app.state.routes.identify(bearer.credentials if bearer else "")
    request.state.user = user.name
    return user


_User = Annotated[User, Depends(_user)]
_Handle = Annotated[str, Path(max_length=64, description="Bytes 48 to 79 of the file, in hex.")]
_Function = Annotated[str | None, Query(description="Needed if the program has several.")]
_ClearBytes = Annotated[
    int, Query(ge=0, description="The body starts with so many bytes of JSON: clear arguments.")
]
_Language = Annotated[
    Literal["python", "javascript"], Query(description="That of the client of a model.")
]
_AsJob = Annotated[bool, Query(description="Answer at once, with the name of a job.")]


def _require_owner(user: User, what: str) -> None:
    if not user.is_owner:
        raise ServerError(f"only the owner may {what}", 403)


def _described(job: Job) -> dict[str, Any]:
    return {"job": job.name, "state": job.state, "progress": job.progress}


def _results(files: bytes) -> Response:
    return Response(files, media_type=_BYTES) if files else Response(status_code=204)


class Routes:
    """The docstring of each route is its description in OpenAPI."""

    def __init__(
        self,
        server: Server,
        functions: dict[str, ServedFunction],
        database: Database,
        token: str | None,
        limits: Limits,
    ) -> None:
        self._half = server._half
        self._functions, self._database, self._limits = functions, database, limits
        self._token, self._tokens = token, Tokens(database)
        self._service = server._service
        self._state = (
            State(server._program, self._service, database, server._device)
            if self._service
            else None
        )
        self._keys = KeyStore(KeySets(database, self._half.parameters), self._state, limits)
        self.metrics = Metrics(lambda: self._jobs.active)
        self._jobs: Jobs = Jobs(limits, self.metrics.count_call)

    @asynccontextmanager
    async def lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        yield
        await self._jobs.stop()
        self._database.close()

    async def identify(self, token: str) -> User:
        if self._token and secrets.compare_digest(token.encode(), self._token.encode()):
            return THE_OWNER
        if not (user := await asyncio.to_thread(self._tokens.user_of, token)):
            raise ServerError("the bearer token is missing or wrong", 401)
        return user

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

    def health(self) -> dict[str, str]:
        """Whether the server answers, and can read its database."""
        self._database.setting("fields")
        return {"status": "ok"}

    async def measurements(self, user: _User) -> Response:
        """Counts and times, in Prometheus's format. For the owner, and the role `monitor`."""
        if "monitor" not in user.roles:
            _require_owner(user, "read the metrics, or a token with the role monitor")
        text, media_type = self.metrics.exposition()
        return Response(text, media_type=media_type)

    def program(self, user: _User) -> dict[str, Any]:
        """Who the token is, and the functions that it may call with the clear arguments of each."""
        functions = {n: f.per_request for n, f in self._functions.items() if f.is_open_to(user)}
        return {
            "user": user.name,
            "roles": user.roles,
            "is_owner": user.is_owner,
            "functions": functions,
            "service": self._service and self._service.name,
            "key_set": self._state and self._state._key_set,
            "has_public_key": bool(self._state and self._database.setting("public_key")),
            "keeps_keys": not self._database.is_temporary,
        }

    @functools.cached_property
    def _javascript_half(self) -> bytes:
        return for_javascript(self._half).serialize()

    def client(self, user: _User, language: _Language = "python") -> Response:
        """The client's half of the program."""
        file = self._javascript_half if language == "javascript" else self._half.serialize()
        return Response(file, media_type=_BYTES)

    def public_key(self, user: _User) -> Response:
        """The public key of a service."""
        if not (file := self._state and self._database.setting("public_key")):
            raise ServerError("the server has no public key: its owner has uploaded none", 404)
        # It may be from an earlier version of the class, with other methods.
        key = PublicKey.deserialize(file)._native.for_program(self._half)
        return Response(key.serialize(), media_type=_BYTES)

    async def set_public_key(self, request: Request, user: _User) -> None:
        """Gives a service the public key to hand out."""
        _require_owner(user, "give a service its public key")
        if not self._state:
            raise ArgumentError("only a compiled class keeps a public key")
        file = await self._receive(request, _MAX_PUBLIC_KEY_BYTES, "a public key")
        await asyncio.to_thread(self._state._adopt_public_key, PublicKey.deserialize(file))

    async def upload(self, request: Request, user: _User) -> dict[str, str]:
        """Takes the whole file of evaluation keys, and answers with its handle."""
        self._keys.holder(user)
        with self._jobs.place_in_queue(user.name):
            file = await self._receive(request, self._keys.size, "evaluation keys")
            return {"keys": await asyncio.to_thread(self._keys.add, user, file)}

    def _progress(self, upload: Upload) -> dict[str, Any]:
        return {
            "received": upload.received,
            "size": self._keys.size,
            "complete": upload.is_complete,
        }

    def uploaded(self, keys: _Handle, user: _User) -> dict[str, Any]:
        """How much of these evaluation keys the server has."""
        return self._progress(self._keys.progress(user, keys))

    async def upload_part(
        self, keys: _Handle, start: Annotated[int, Query(ge=0)], request: Request, user: _User
    ) -> dict[str, Any]:
        """Takes up to 4 MiB of evaluation keys, if `start` is what the server has received."""
        self._keys.holder(user)
        with self._jobs.place_in_queue(user.name):
            part = await self._receive(request, PART_BYTES, "a part of the keys")
            upload = await asyncio.to_thread(self._keys.append, user, keys, start, part)
        return self._progress(upload)

    def delete(self, keys: _Handle, user: _User) -> None:
        """Forgets these evaluation keys."""
        self._keys.delete(user, keys)

    def _chosen(self, request: Request, user: User, name: str | None) -> ServedFunction:
        if name is None and len(self._functions) == 1:
            (name,) = self._functions
        if name is None or name not in self._functions:
            raise ArgumentError(f"choose one of the functions {', '.join(self._functions)}")
        request.state.function = name
        if not self._functions[name].is_open_to(user):
            roles = f"the role {' and '.join(user.roles)}" if user.roles else "no role"
            raise ServerError(f"{user.name} has {roles}, and so may not call {name}", 403)
        return self._functions[name]

    async def _answer(
        self,
        request: Request,
        user: User,
        function: ServedFunction,
        compute: Callable[[bytes, Report], bytes],
        as_job: bool,
    ) -> Response:
        limit = function.body_limit(user, self._limits.max_body_bytes)
        with self._jobs.place_in_queue(user.name):
            body = await self._receive(request, limit, "arguments")
            job = self._jobs.start(user.name, function.name, functools.partial(compute, body))
        if as_job:
            self._jobs.keep(job)
            return JSONResponse(_described(job), 202)
        # After the body, the only message left is that the client has gone.
        leaving = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([job.task, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            job.cancel()
        return _results(job.result())

    async def run(
        self,
        keys: _Handle,
        request: Request,
        user: _User,
        function: _Function = None,
        clear_bytes: _ClearBytes = 0,
        job: _AsJob = False,
    ) -> Response:
        """Runs a function on the files of its arguments, and answers with its results'."""
        if self._state:
            raise ArgumentError("a service has its own keys: call its methods at /run")
        chosen = self._chosen(request, user, function)
        await asyncio.to_thread(self._keys.require, user, keys)

        def compute(body: bytes, report: Report) -> bytes:
            return chosen.run(self._keys.use(user, keys), Body.read(body, clear_bytes), report)

        return await self._answer(request, user, chosen, compute, job)

    async def call(
        self,
        request: Request,
        user: _User,
        function: _Function = None,
        clear_bytes: _ClearBytes = 0,
        job: _AsJob = False,
        idempotency_key: Annotated[str | None, Header()] = None,
    ) -> Response:
        """Calls a method of a service, as one transaction. Only the owner gets its results."""
        if not (state := self._state):
            raise ArgumentError("this program has no keys of its own: give evaluation_keys")
        chosen = self._chosen(request, user, function)

        def compute(body: bytes, report: Report) -> bytes:
            return chosen.call(state, user, idempotency_key, Body.read(body, clear_bytes), report)

        return await self._answer(request, user, chosen, compute, job)

    async def job(self, job: str, user: _User) -> dict[str, Any]:
        """Whether a job is waiting, running, done, failed or cancelled, and how far it has got."""
        return _described(self._jobs.find(user.name, job))

    async def job_result(self, job: str, user: _User) -> Response:
        """What the request would have answered, had it not been a job."""
        return _results(self._jobs.find(user.name, job).result())

    async def cancel(self, job: str, user: _User) -> dict[str, Any]:
        """Stops a job, unless it has ended. It answers once that is known."""
        (found := self._jobs.find(user.name, job)).cancel()
        await asyncio.wait([found.task])
        return _described(found)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = ArgumentError(f"{first['loc'][-1]}: {first['msg']}")
    is_servers_fault = isinstance(error, StateError | DeviceError | MemoryError)
    status = error.status if isinstance(error, ServerError) else 503 if is_servers_fault else 400
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    message = str(error).encode(errors="backslashreplace").decode()
    return JSONResponse({"error": type(error).__name__, "message": message}, status, headers)


def make_app(routes: Routes) -> FastAPI:
    version = importlib.metadata.version("lutsmith")
    # FastAPI's own pages load scripts from other hosts.
    app = FastAPI(
        title="Lutsmith", version=version, docs_url=None, redoc_url=None, lifespan=routes.lifespan
    )
    app.state.routes = routes
    both = _TAKES_BYTES | _GIVES_BYTES
    app.get("/health")(routes.health)
    app.get("/metrics")(routes.measurements)
    app.get("/program")(routes.program)
    app.get("/client", openapi_extra=_GIVES_BYTES)(routes.client)
    app.get("/public-key", openapi_extra=_GIVES_BYTES)(routes.public_key)
    app.put("/public-key", status_code=204, openapi_extra=_TAKES_BYTES)(routes.set_public_key)
    app.post("/keys", status_code=201, openapi_extra=_TAKES_BYTES)(routes.upload)
    app.get("/keys/{keys}")(routes.uploaded)
    app.patch("/keys/{keys}", openapi_extra=_TAKES_BYTES)(routes.upload_part)
    app.delete("/keys/{keys}", status_code=204)(routes.delete)
    app.post("/keys/{keys}/run", openapi_extra=both)(routes.run)
    app.post("/run", openapi_extra=both)(routes.call)
    app.get("/jobs/{job}")(routes.job)
    app.get("/jobs/{job}/result", openapi_extra=_GIVES_BYTES)(routes.job_result)
    app.delete("/jobs/{job}")(routes.cancel)
    for refused in (Error, ValueError, MemoryError, RequestValidationError):
        app.add_exception_handler(refused, _refusal)
    app.add_middleware(RequestLog, metrics=routes.metrics)
    return app
