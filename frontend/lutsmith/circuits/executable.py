"""The native runner: the one implementation of the verbs on program files."""

import platform
import struct
import subprocess
import sys
from pathlib import Path

from lutsmith import _runtime
from lutsmith.circuits.stored import PathLike
from lutsmith.errors import ArgumentError

_PACKAGE = Path(_runtime.__file__).parent
_RUNNER = _PACKAGE / "bin" / "lutsmith-run"
CMAKE_DIRECTORY = _PACKAGE / "lib" / "cmake" / "lutsmith"


def _runner_for(target: str | None) -> Path:
    runners = {f"{platform.machine()}-{sys.platform}": _RUNNER}
    runners |= {runner.parent.name: runner for runner in _PACKAGE.glob("targets/*/lutsmith-run")}
    if target is not None and target not in runners:
        raise ArgumentError(f"this Lutsmith builds for {' and '.join(runners)}, not {target!r}")
    return _RUNNER if target is None else runners[target]


def build(path: PathLike, program: bytes, function: str, target: str | None) -> None:
    """Appends the program to a copy of the runner, which so needs no linker here."""
    name = function.encode()
    trailer = struct.pack("<QQ16s", len(program), len(name), b"LUTSMITH PROGRAM")
    contents = _runner_for(target).read_bytes() + program + name + trailer
    _runtime.write_file(path, contents, executable=True)


def run(*arguments: str) -> int:
    """Gives the exit status, as a shell would. The runner gets every file that is open here."""
    command = ["lutsmith", *arguments]
    status = subprocess.run(command, executable=_RUNNER, close_fds=False).returncode
    return status if status >= 0 else 128 - status
