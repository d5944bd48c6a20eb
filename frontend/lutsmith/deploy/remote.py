"""The client of `lutsmith serve`."""

import copy
import functools
import os
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.client import Client
from lutsmith.circuits.extras import requires_extra
from lutsmith.circuits.stored import (
    EvaluationKeys,
    Value,
    constant_values,
    is_all_encrypted,
    join_values,
    native_keys,
    with_plain_replaced,
)
from lutsmith.deploy.settings import checked_token
from lutsmith.errors import ArgumentError, FormatError, KeyMismatchError, ServerError

_ERRORS = {error.__name__: error for error in (ArgumentError, FormatError, KeyMismatchError)}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_CONNECT_SECONDS = 10
"""A run may take any time, but a server that is there connects at once."""


def _refusal(response: Any) -> Exception:
    try:
        kind, message = (str(response.json()[field]) for field in ("error", "message"))
    except (ValueError, LookupError, TypeError):
        kind, message = "", f"the server answered {response.status_code} {response.reason_phrase}"
    return _ERRORS[kind](message) if kind in _ERRORS else ServerError(message, response.status_code)


class RemoteServer:
    """A `Server` on another machine, which runs `serve` at `url`.

    `token` is by default LUTSMITH_TOKEN. `timeout` bounds each wait, in seconds.
    """

    def __init__(self, url: str, token: str | None = None, timeout: float | None = None) -> None:
        with requires_extra("serve"):
            import httpx

        if not (token := token or os.environ.get("LUTSMITH_TOKEN")):
            raise ArgumentError("give the server's token, or set LUTSMITH_TOKEN")
        try:
            host = httpx.URL(url).host
        except httpx.InvalidURL as error:
            raise ArgumentError(f"{url!r} is not a URL: {error}") from None
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {checked_token(token)}"},
            timeout=httpx.Timeout(timeout, connect=timeout or _CONNECT_SECONDS),
            # A proxy that the environment names has no business with a local server's token.
            trust_env=host not in _LOOPBACK,
        )
        self._failure = httpx.HTTPError
        self._handles: dict[str, str] = {}
        self._query: dict[str, str] = {}

    def __getitem__(self, name: str) -> "RemoteServer":
        """The same connection, for one of the program's functions."""
        chosen = copy.copy(self)
        chosen._query = {"function": name}
        return chosen

    def _request(self, method: str, path: str, body: bytes | None = None) -> Any:
        try:
            response = self._http.request(method, path, content=body, params=self._query)
        except self._failure as error:
            raise ServerError(f"no answer from {self._http.base_url}: {error}") from None
        if not response.is_success:
            raise _refusal(response)
        return response

    def _program_client(self) -> Client:
        half = _runtime.ClientProgram.deserialize(self._request("GET", "/client").content)
        client = Client(half, {})
        return client[self._query["function"]] if self._query else client

    def download_client(self) -> Any:
        """Fetches a `Client` for the server's program, or an `ml.Client` if that is a model.

        It has no keys yet.
        """
        client = self._program_client()
        if not client._program.client_data:
            return client
        from lutsmith.ml.client import served_client  # Only a model needs the `ml` extra.

        return served_client(client)

    def _run(self, keys: _runtime.EvaluationKeys, body: bytes) -> Any:
        if keys.key_set not in self._handles:
            uploaded = self._request("POST", "/keys", keys.serialize())
            try:
                self._handles[keys.key_set] = uploaded.json()["keys"]
            except (ValueError, LookupError, TypeError):
                cause = f"{self._http.base_url} is not a Lutsmith server"
                raise ServerError(cause, uploaded.status_code) from None
        results = self._request("POST", f"/keys/{self._handles[keys.key_set]}/run", body).content
        return Value.deserialize(results) if results else ()

    def run(self, *values: Any, evaluation_keys: EvaluationKeys) -> Any:
        """As `Server.run`. It uploads the keys the first time, and if the server has lost them."""
        keys = native_keys(evaluation_keys)
        if not all(map(is_all_encrypted, values)):
            client = self._program_client()
            constant = functools.partial(constant_values, client._program, client._function, keys)
            values = tuple(with_plain_replaced(client._function, values, constant))
        body = join_values(values)
        try:
            return self._run(keys, body)
        except ServerError as error:
            if error.status != HTTPStatus.GONE:
                raise
        self._handles.pop(keys.key_set, None)
        return self._run(keys, body)

    def run_many(self, rows: Iterable[Any], /, *, evaluation_keys: EvaluationKeys) -> list[Any]:
        """`run` on each row, in a request of its own."""
        return [self.run(row, evaluation_keys=evaluation_keys) for row in rows]

    def close(self) -> None:
        """Deletes the uploaded keys and disconnects, as leaving a `with` block does."""
        while self._handles:
            with suppress(ServerError):  # A server that is gone holds no keys.
                self._request("DELETE", f"/keys/{self._handles.popitem()[1]}")
        self._http.close()

    def __enter__(self) -> "RemoteServer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
