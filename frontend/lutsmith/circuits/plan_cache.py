"""Keeps the programs that took long to compile, so that compiling one again is quick.

A program is filed under a hash of all that decides it: the module, the options, and the compiler.
It holds no key, but it does hold the function's constants, so only its owner may read the folder.
"""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lutsmith import _runtime
from lutsmith.circuits import tool
from lutsmith.circuits.stored import write_file
from lutsmith.errors import FormatError

# A quicker compilation is not worth a file.
_LEAST_SECONDS = 1.0
_MOST_BYTES = 2**30
_SUFFIX = ".plan"


def _folder() -> Path | None:
    if (chosen := os.environ.get("LUTSMITH_CACHE")) is not None:
        return Path(chosen) if chosen not in ("", "off") else None
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(caches, "lutsmith", "plans")


def _drop_least_recent(folder: Path) -> None:
    files = [(path.stat(), path) for path in folder.glob("*" + _SUFFIX)]
    room = _MOST_BYTES
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        if (room := room - status.st_size) < 0:
            path.unlink()


def cached(inputs: list[bytes], compile: Callable[[], bytes]) -> _runtime.Program:
    """The cache only saves time, so a file or a folder that cannot be used is passed over."""
    if not (folder := _folder()):
        return _runtime.Program.deserialize(compile())
    digests = (hashlib.sha256(part).digest() for part in [tool.version(), *inputs])
    path = folder / (hashlib.sha256(b"".join(digests)).hexdigest() + _SUFFIX)
    with suppress(OSError, FormatError):
        if path.stat().st_uid == os.getuid():
            program = _runtime.Program.deserialize(path.read_bytes())
            path.touch()
            return program
    start = time.monotonic()
    data = compile()
    if time.monotonic() - start >= _LEAST_SECONDS and len(data) <= _MOST_BYTES:
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            write_file(path, data)
            _drop_least_recent(folder)
    return _runtime.Program.deserialize(data)
