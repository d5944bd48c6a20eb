"""Sends a client's requests. Each is safe to repeat, so one that gets no answer is sent again."""

import ssl
import time
from typing import Any

from lutsmith.circuits.extras import requires_extra
from lutsmith.circuits.stored import PathLike
from lutsmith.deploy.settings import checked_token
from lutsmith.errors import ArgumentError, FormatError, KeyMismatchError, ServerError, StateError

_ERRORS = {x.__name__: x for x in (ArgumentError, FormatError, KeyMismatchError, StateError)}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_CONNECT_SECONDS = 10
"""A run may take any time, but a server that is there connects at once."""
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.02, 1.0


def _refusal(response: Any) -> Exception:
    try:
        kind, message = (str(response.json()[field]) for field in ("error", "message"))
    except (ValueError, LookupError, TypeError):
        kind, message = "", f"the server answered {response.status_code} {response.reason_phrase}"
    return _ERRORS[kind](message) if kind in _ERRORS else ServerError(message, response.status_code)


def _trusting(certificate: PathLike | None) -> ssl.SSLContext | bool:
    try:
        return certificate is None or ssl.create_default_context(cafile=str(certificate))
    except OSError as error:
        raise ArgumentError(f"{certificate} is not a certificate in PEM: {error}") from None


class Connection:
    def __init__(
        self,
        url: str,
        token: str,
        timeout: float | None,
        certificate: PathLike | None,
        retry_seconds: float,
    ) -> None:
        with requires_extra("serve"):
            import httpx

        try:
            host = httpx.URL(url).host
        except httpx.InvalidURL as error:
            raise ArgumentError(f"{url!r} is not a URL: {error}") from None
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {checked_token(token)}"},
            timeout=httpx.Timeout(timeout, connect=timeout or _CONNECT_SECONDS),
            verify=_trusting(certificate),
            # A proxy that the environment names has no business with a local server's token.
            trust_env=host not in _LOOPBACK,
        )
        self._retry_seconds = retry_seconds
        self._failure = httpx.HTTPError
        self._broken = httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError
        self._passing = httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout

    def _once(self, method: str, path: str, **parts: Any) -> Any:
        try:
            return self.http.request(method, path, **parts)
        except self._broken:  # The server may have closed a kept connection just then.
            return self.http.request(method, path, **parts)

    def request(self, method: str, path: str, **parts: Any) -> Any:
        deadline, pause = time.monotonic() + self._retry_seconds, _FIRST_PAUSE_SECONDS
        while True:
            try:
                response = self._once(method, path, **parts)
            except self._failure as error:
                may_pass = isinstance(error, self._passing)
                refusal: Exception = ServerError(f"no answer from {self.http.base_url}: {error}")
            else:
                if response.is_success:
                    return response
                may_pass, refusal = response.status_code in (502, 503), _refusal(response)
            if not may_pass or time.monotonic() + pause > deadline:
                raise refusal
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def json(self, method: str, path: str, *fields: str, **parts: Any) -> list[Any]:
        return self.fields(self.request(method, path, **parts), *fields)

    def fields(self, response: Any, *names: str) -> list[Any]:
        try:
            return [response.json()[name] for name in names]
        except (ValueError, LookupError, TypeError):
            cause = f"{self.http.base_url} is not a Lutsmith server"
            raise ServerError(cause, response.status_code) from None
