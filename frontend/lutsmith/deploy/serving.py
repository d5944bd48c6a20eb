"""Starts the HTTP server."""

import ipaddress
import os
import secrets
import socket
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from lutsmith.circuits.halves import Server
from lutsmith.deploy.extras import needing
from lutsmith.errors import ArgumentError


@dataclass(frozen=True)
class Limits:
    """What clients may ask of a server."""

    max_body_bytes: int = 2**28
    """Of the arguments of one run. Keys must have exactly their size."""
    max_queue: int = 16
    """Uploads and runs that are being received, waiting or running."""
    max_keys: int = 8
    idle_seconds: float = 3600
    """When the store is full, keys unused for this long make room."""
    stall_seconds: float = 30
    """A request whose body pauses for this long loses its place."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if not (value := getattr(self, field.name)) > 0:
                raise ArgumentError(f"{field.name} must be positive, not {value}")


class Written(str):
    """A clear argument as a command line has it. Each function reads it as its own type."""


def checked_token(token: str) -> str:
    if not (token and token.isascii() and token.isprintable()) or " " in token:
        raise ArgumentError("a token must be printable ASCII, without spaces")
    return token


def serve(
    server: Server,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    clear: Mapping[str, Any] | None = None,
    max_body_bytes: int = Limits.max_body_bytes,
    max_queue: int = Limits.max_queue,
    max_keys: int = Limits.max_keys,
    idle_seconds: float = Limits.idle_seconds,
    stall_seconds: float = Limits.stall_seconds,
) -> None:
    """Serves until interrupted. The token is by default LUTSMITH_TOKEN, or else printed."""
    with needing("serve"):
        import uvicorn

        from lutsmith.deploy.service import make_app

    if not isinstance(server, Server):
        raise ArgumentError(f"serve takes circuit.server, not {type(server).__name__}")
    given = os.environ.get("LUTSMITH_TOKEN") if token is None else token
    token = secrets.token_hex(24) if given is None else checked_token(given)
    limits = Limits(max_body_bytes, max_queue, max_keys, idle_seconds, stall_seconds)
    app = make_app(server, token, clear or {}, limits)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        print(f"Serving on http://{shown}:{port}", file=sys.stderr)
        if given is None:
            print(f"LUTSMITH_TOKEN={token}", file=sys.stderr)
        if not ipaddress.ip_address(address).is_loopback:
            print("The token travels unencrypted: put a TLS proxy in front.", file=sys.stderr)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
