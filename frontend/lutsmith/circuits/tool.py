"""Runs lutsmith-opt in a child process, so that no fault of its can end the interpreter."""

import re
import signal
import subprocess
import tempfile
from pathlib import Path

from lutsmith import _runtime
from lutsmith.circuits.progress import progress
from lutsmith.errors import CompileError, Location

_TOOL = Path(_runtime.__file__).absolute().parent / "bin" / "lutsmith-opt"
_PROGRESS = re.compile(r"progress: (\d+)\n")
_DIAGNOSTIC = re.compile(r"^(?:(\S.*?):(\d+)(?::(\d+))?: )?(error|note): (.*)$", re.MULTILINE)


def _failure(status: int, output: str) -> CompileError:
    found = _DIAGNOSTIC.findall(output)
    errors = [place for place, diagnostic in enumerate(found) if diagnostic[3] == "error"]
    if status < 0 or not errors:
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        details = "\n".join(output.strip().splitlines()[:5])
        return CompileError(
            f"the compiler stopped ({ending})\n{details}".rstrip(),
            "unless it ran out of memory, this is a fault of Lutsmith's: please report it",
        )
    (file, line, column, _, cause), *notes = found[errors[0] : [*errors, None][1]]
    location = Location(file, int(line), int(column or 0)) if file and int(line) else None
    return CompileError(cause, "; ".join(note[4] for note in notes), location)


def version() -> bytes:
    """Changes whenever the tool is built or installed again."""
    status = _TOOL.stat()
    return repr((str(_TOOL), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()


def _diagnostics(child: "subprocess.Popen[str]") -> str:
    """Reads its standard error to the end, and shows the progress that it tells of."""
    lines = []
    with progress("Compiling") as report:
        for line in child.stderr or ():
            if not (told := _PROGRESS.fullmatch(line)):
                lines.append(line)
            elif report:
                report(int(told[1]) / 100)
    return "".join(lines)


def run(*arguments: str, module: str = "", folder: str | None = None) -> str:
    """Gives the tool `module` on its standard input, and returns its standard output."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(module.encode(errors="replace"))
        given.seek(0)
        try:
            child = subprocess.Popen(
                [_TOOL, *arguments],
                stdin=given,
                stdout=output,
                stderr=subprocess.PIPE,
                cwd=folder,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            cause = f"cannot start the compiler: {error}"
            raise CompileError(cause, "reinstall Lutsmith") from None
        with child:
            try:
                diagnostics = _diagnostics(child)
            except BaseException:
                child.kill()
                raise
        if child.returncode:
            raise _failure(child.returncode, diagnostics)
        output.seek(0)
        return output.read().decode(errors="replace")


def run_passes(module: str, *arguments: str, folder: str | None = None) -> str:
    return run("--mlir-print-op-on-diagnostic=false", *arguments, module=module, folder=folder)
