"""Starts the HTTP server."""

import ipaddress
import os
import socket
import ssl
import sys
from collections.abc import Collection, Mapping
from contextlib import closing
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.extras import requires_extra
from lutsmith.circuits.server import Server
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.stored import PathLike
from lutsmith.deploy.functions import served_functions
from lutsmith.deploy.settings import Limits, checked_token
from lutsmith.deploy.tokens import Tokens, new_token
from lutsmith.errors import ArgumentError


def _tls_settings(certificate: PathLike | None, private_key: PathLike | None) -> dict[str, Any]:
    if certificate is None and private_key is None:
        return {}
    if certificate is None or private_key is None:
        raise ArgumentError("TLS needs both a certificate and its private key")
    try:
        # The empty password keeps OpenSSL from asking for one.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, private_key, "")
    except OSError as error:
        raise ArgumentError(
            f"{certificate} and {private_key} must be a certificate and its private key, in PEM and"
            f" without a password: {error}"
        ) from None
    return {"ssl_certfile": os.fspath(certificate), "ssl_keyfile": os.fspath(private_key)}


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    # Connections inherit this. Without it, an answer's body waits 40 ms for its header's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    server: Server,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    clear: Mapping[str, Any] | None = None,
    allow_clear: Collection[str] = (),
    allow_origin: Collection[str] = (),
    state: PathLike | None = None,
    certificate: PathLike | None = None,
    private_key: PathLike | None = None,
    max_body_bytes: int = Limits.max_body_bytes,
    max_queue: int = Limits.max_queue,
    max_running: int = Limits.max_running,
    max_keys: int = Limits.max_keys,
    idle_seconds: float = Limits.idle_seconds,
    stall_seconds: float = Limits.stall_seconds,
    stop_seconds: float = Limits.stop_seconds,
) -> None:
    """Runs `server` over HTTP for `RemoteServer` clients, until interrupted.

    `token` is the owner's: by default LUTSMITH_TOKEN, or else a new one, which is printed. `clear`
    gives the server's own arguments by name, and requests may give those in `allow_clear`. The
    database `state` keeps evaluation keys, other users' tokens, and the fields of a compiled class.
    `certificate` and `private_key` turn on TLS. Browsers get a page at `/`, and the pages of
    `allow_origin` may call too. The manual's page on HTTP explains the limits.
    """
    with requires_extra("serve"):
        import uvicorn

        from lutsmith.deploy.page import add_page, allow_origins
        from lutsmith.deploy.routes import Routes, make_app

    if not isinstance(server, Server):
        raise ArgumentError(f"serve takes circuit.server, not {type(server).__name__}")
    _runtime.require_device(server._device)
    if server._service and state is None:
        raise ArgumentError(f"{server._service.name} needs a file for its state, as --state FILE")
    given = os.environ.get("LUTSMITH_TOKEN") if token is None else token
    token = None if given is None else checked_token(given)
    counts = max_body_bytes, max_queue, max_running, max_keys
    limits = Limits(*counts, idle_seconds, stall_seconds, stop_seconds)
    allowed = [allow_clear] if isinstance(allow_clear, str) else allow_clear
    functions = served_functions(server, clear or {}, allowed)
    tls = _tls_settings(certificate, private_key)
    with _listen(host, port) as listener, closing(Database(state)) as database:
        if not (token or any(user.is_owner for user, _ in Tokens(database).users())):
            token = new_token()
        app = make_app(Routes(server, functions, database, token, limits))
        add_page(app)
        allow_origins(app, [allow_origin] if isinstance(allow_origin, str) else allow_origin)
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        print(f"Serving on {'https' if tls else 'http'}://{shown}:{port}", file=sys.stderr)
        if token and given is None:
            print(f"LUTSMITH_TOKEN={token}", file=sys.stderr)
        if not (tls or ipaddress.ip_address(address).is_loopback):
            print("Tokens travel unencrypted: give a certificate and its key.", file=sys.stderr)
        tls["timeout_graceful_shutdown"] = stop_seconds
        uvicorn.Server(uvicorn.Config(app, log_level="warning", **tls)).run([listener])
