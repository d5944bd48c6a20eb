"""What a server is started with."""

from dataclasses import dataclass, fields

from lutsmith.errors import ArgumentError


@dataclass(frozen=True)
class Limits:
    """What clients may ask of a server."""

    max_body_bytes: int = 2**28
    """Of the arguments of one run. Keys must have exactly their size."""
    max_queue: int = 16
    """Of one user: uploads and runs that are being received, waiting or running."""
    max_running: int = 2
    """Of one user. All users together may have twice as many, so none can keep the others out."""
    max_keys: int = 8
    """That one user stores, and that the server keeps in memory."""
    idle_seconds: float = 3600
    """When the store is full, keys unused for this long make room."""
    stall_seconds: float = 30
    """A request whose body pauses for this long loses its place."""
    stop_seconds: float = 30
    """When the server is told to stop, calls get this long to end."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if not (value := getattr(self, field.name)) > 0:
                raise ArgumentError(f"{field.name} must be positive, not {value}")


class ArgumentText(str):
    """A clear argument as a command line has it. Each function reads it as its own type."""


def checked_token(token: str) -> str:
    if not (token and token.isascii() and token.isprintable()) or " " in token:
        raise ArgumentError("a token must be printable ASCII, without spaces")
    return token
