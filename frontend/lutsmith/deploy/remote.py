"""The client of `lutsmith serve`."""

import copy
import dataclasses
import enum
import functools
import json
import os
import secrets
import time
import urllib.parse
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import numpy as np

from lutsmith import _runtime
from lutsmith.circuits.classes.description import is_service
from lutsmith.circuits.client import Client
from lutsmith.circuits.progress import progress
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.state.key_sets import PART_BYTES, handle_of
from lutsmith.circuits.stored import (
    EvaluationKeys,
    PathLike,
    Value,
    constant_values,
    is_all_encrypted,
    join_values,
    native_keys,
    with_plain_replaced,
)
from lutsmith.deploy.connection import Connection
from lutsmith.errors import ArgumentError, KeyMismatchError, ServerError

_POLL_SECONDS = 0.2


def _as_json(value: Any) -> Any:
    """As the command line takes an argument."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, np.ndarray | np.generic):
        return _as_json(value.tolist())
    if dataclasses.is_dataclass(value) or hasattr(value, "_asdict"):
        names = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return {name: _as_json(getattr(value, name)) for name in names}
    if isinstance(value, dict):
        return {key: _as_json(part) for key, part in value.items()}
    if isinstance(value, list | tuple | range | bytes | bytearray):
        return list(map(_as_json, value))
    if not isinstance(value, str | int | float | None):
        raise ArgumentError(f"a clear argument cannot be sent as a {type(value).__name__}")
    return value


def _results(response: Any) -> Any:
    return Value.deserialize(response.content) if response.content else None


class Job:
    """A call that the server works on by itself, as `RemoteServer.submit` returns it."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self._path = connection, f"/jobs/{urllib.parse.quote(name, '')}"
        self.name = name

    def status(self) -> tuple[str, float]:
        """Whether it is waiting, running, done, failed or cancelled, and the fraction done."""
        state, fraction = self._connection.json("GET", self._path, "state", "progress")
        return state, 1.0 if state == "done" else fraction

    def result(self) -> Any:
        """Waits, and returns or raises what `run` would have."""
        with progress("Running") as report:
            while (status := self.status())[0] in ("waiting", "running"):
                if report:
                    report(status[1])
                time.sleep(_POLL_SECONDS)
        return _results(self._connection.request("GET", f"{self._path}/result"))

    def cancel(self) -> bool:
        """Stops it. Returns False if it had ended, and so may have changed the state."""
        return self._connection.json("DELETE", self._path, "state") == ["cancelled"]


class RemoteServer:
    """A `Server` on another machine, which runs `serve` at `url`.

    `token` is by default LUTSMITH_TOKEN. `timeout` bounds each wait, in seconds. `certificate` is
    the file of one to trust in place of the system's. A request is repeated for `retry_seconds`
    while the server is away or busy.
    """

    def __init__(
        self,
        url: str,
        token: str | None = None,
        timeout: float | None = None,
        certificate: PathLike | None = None,
        retry_seconds: float = 0,
    ) -> None:
        if not (token := token or os.environ.get("LUTSMITH_TOKEN")):
            raise ArgumentError("give the server's token, or set LUTSMITH_TOKEN")
        self._connection = Connection(url, token, timeout, certificate, retry_seconds)
        self._name: str | None = None
        # For each key set: the path to run at, and whether the server keeps the keys for later.
        self._uploads: dict[str, tuple[str, bool]] = {}

    def __getitem__(self, name: str) -> "RemoteServer":
        """The same connection, for one of the program's functions."""
        chosen = copy.copy(self)
        chosen._name = name
        return chosen

    def _program_client(self, secret_key: Any = None) -> Client:
        file = self._connection.request("GET", "/client").content
        client = Client._restore(_runtime.ClientProgram.deserialize(file), secret_key)
        return client[self._name] if self._name else client

    def download_client(self, secret_key: Any = None) -> Any:
        """Fetches a `Client` for the server's program, or an `ml.Client` if that is a model.

        It has no keys yet, unless it is given an earlier `secret_key` or its file.
        """
        client = self._program_client(secret_key)
        if not client._program.client_data or is_service(client._program):
            return client
        from lutsmith.ml.client import served_client  # Only a model needs the `ml` extra.

        return served_client(client)

    def download_public_key(self) -> PublicKey:
        """Fetches the public key that a service's owner has uploaded."""
        key = PublicKey.deserialize(self._connection.request("GET", "/public-key").content)
        return key[self._name] if self._name else key

    def _send(self, keys: EvaluationKeys) -> str:
        """Sends what the server lacks of the keys, and returns their path."""
        file = keys.serialize()
        path, fields = f"/keys/{handle_of(file)}", ("received", "size")
        received, size = self._connection.json("GET", path, *fields)
        if size != len(file):
            raise KeyMismatchError("the keys were made for a program with other parameters")
        with progress("Sending keys") as report:
            while received < size:
                part = {
                    "content": file[received : received + PART_BYTES],
                    "params": {"start": received},
                }
                received, _ = self._connection.json("PATCH", path, *fields, **part)
                if report:
                    report(received / size)
        return path

    def upload_keys(self, evaluation_keys: EvaluationKeys, public_key: Any = None) -> None:
        """Sends the keys now, or what an earlier try left unsent. `run` does so by itself.

        A service also takes its `public_key`, which it hands to those who call it.
        """
        if not isinstance(public_key, PublicKey | None):
            raise ArgumentError(f"public_key must be a PublicKey, not {type(public_key).__name__}")
        key_set = native_keys(evaluation_keys).key_set
        about = self._connection.json("GET", "/program", "service", "key_set", "keeps_keys")
        service, held, are_kept = about
        if held not in (None, key_set):
            raise KeyMismatchError(f"{service} is encrypted under key set {held}, not {key_set}")
        path = "" if held else self._send(evaluation_keys)
        self._uploads[key_set] = "" if service else path, are_kept
        if public_key is not None:
            self._connection.request("PUT", "/public-key", content=public_key.serialize())

    def delete_keys(self, evaluation_keys: EvaluationKeys) -> None:
        """Makes the server forget the keys, which one with a state file would keep."""
        self._uploads.pop(native_keys(evaluation_keys).key_set, None)
        self._connection.request("DELETE", f"/keys/{handle_of(evaluation_keys.serialize())}")

    def _files(self, values: tuple[Any, ...], keys: EvaluationKeys | None) -> bytes:
        if keys is not None and not all(map(is_all_encrypted, values)):
            client, native = self._program_client(), native_keys(keys)
            constant = functools.partial(constant_values, client._program, client._function, native)
            values = tuple(with_plain_replaced(client._function, values, constant))
        return join_values(values)

    def _post(
        self,
        values: tuple[Any, ...],
        keys: EvaluationKeys | None,
        idempotency_key: str | None,
        clear: dict[str, Any],
        as_job: bool,
    ) -> Any:
        text = json.dumps(_as_json(clear)).encode() if clear else b""
        query = {"function": self._name, "clear_bytes": len(text), "job": as_job}
        key = secrets.token_hex(16) if idempotency_key is None else idempotency_key
        if not (
            isinstance(key, str) and key.isascii() and key.isprintable() and key == key.strip()
        ):
            raise ArgumentError(f"an idempotency key must be printable ASCII, not {key!r:.60}")
        parts = {
            "content": text + self._files(values, keys),
            "params": {name: value for name, value in query.items() if value},
            "headers": {"Idempotency-Key": key},
        }
        if keys is None:
            return self._connection.request("POST", "/run", **parts)
        if known := self._uploads.get(key_set := native_keys(keys).key_set):
            try:
                return self._connection.request("POST", f"{known[0]}/run", **parts)
            except ServerError as error:
                if error.status != HTTPStatus.GONE:
                    raise
        self.upload_keys(keys)
        return self._connection.request("POST", f"{self._uploads[key_set][0]}/run", **parts)

    def run(
        self,
        /,
        *values: Any,
        evaluation_keys: EvaluationKeys | None = None,
        idempotency_key: str | None = None,
        **clear: Any,
    ) -> Any:
        """As `Server.run`, or for a service as a `State`'s method. It uploads keys as needed.

        A service needs keys only once, and answers None to all but its owner.
        """
        return _results(self._post(values, evaluation_keys, idempotency_key, clear, as_job=False))

    def submit(
        self,
        /,
        *values: Any,
        evaluation_keys: EvaluationKeys | None = None,
        idempotency_key: str | None = None,
        **clear: Any,
    ) -> Job:
        """As `run`, but returns at once. The call goes on even if this client goes away."""
        response = self._post(values, evaluation_keys, idempotency_key, clear, as_job=True)
        return self.job(*self._connection.fields(response, "job"))

    def job(self, name: str) -> Job:
        """A job that this user submitted earlier, by its `name`."""
        return Job(self._connection, name)

    def run_many(
        self, rows: Iterable[Any], /, *, evaluation_keys: EvaluationKeys | None = None, **clear: Any
    ) -> list[Any]:
        """`run` on each row, in a request of its own."""
        return [self.run(row, evaluation_keys=evaluation_keys, **clear) for row in rows]

    def close(self) -> None:
        """Ends the connection, as a `with` block does. It deletes keys that are not being kept."""
        while self._uploads:
            path, are_kept = self._uploads.popitem()[1]
            if not are_kept:
                with suppress(ServerError):  # A server that is gone holds no keys.
                    self._connection.request("DELETE", path)
        self._connection.http.close()

    def __enter__(self) -> "RemoteServer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
