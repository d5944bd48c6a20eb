"""The errors that Lutsmith raises."""

import builtins
import linecache
from typing import Any, NamedTuple


class Location(NamedTuple):
    """A place in a source file. Lines and columns count from 1; column 0 is unknown."""

    file: str
    line: int
    column: int = 0


class Error(Exception):
    """The base of all of Lutsmith's errors."""


class ArgumentError(Error, ValueError):
    """A type or a circuit was given arguments that it cannot take."""


class FormatError(Error):
    """Bytes are not the file that they should be."""


class KeyMismatchError(Error):
    """A key or a value belongs to another key set, or there is no key."""


class DeviceError(Error):
    """A GPU cannot be used, or has failed."""


class StateError(Error):
    """A service's database cannot be opened, read or written. It is as it was."""


class ServerError(Error):
    """A server refused a request, or gave no answer. `status` is HTTP's, or 0."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class CompileError(Error):
    """A program cannot be compiled: where, why, and what to try.

    >>> print(CompileError("the divisor may be 0", "divide by max(b, 1)"))
    the divisor may be 0
    try: divide by max(b, 1)
    """

    def __init__(self, cause: str, suggestion: str = "", location: Location | None = None) -> None:
        super().__init__(cause, suggestion, location)
        self.cause = cause
        self.suggestion = suggestion
        self.file = location.file if location else None
        self.line = location.line if location else None
        self.column = location.column if location else None
        self.source = linecache.getline(location.file, location.line).rstrip() if location else ""

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line, self.column) if part)
        lines = [f"{place} {self.cause}".lstrip()]
        if text := self.source.lstrip():
            lines.append(f"    {text}")
            if self.column:
                indent = len(self.source) - len(text)
                lines.append("    " + " " * (self.column - 1 - indent) + "^")
        if self.suggestion:
            lines.append(f"try: {self.suggestion}")
        return "\n".join(lines)


class Raisable(NamedTuple):
    """An exception that a compiled function may raise; see `Exception` in program.fbs.

    >>> Raisable("KeyError", "", "no such row", "store.py:7").instance()
    KeyError('no such row')
    """

    kind: str
    subclass: str
    message: str
    place: str

    def instance(self) -> Exception:
        """A file can name only a built-in exception or ArgumentError, so it runs no code."""
        is_ours = self.subclass == ArgumentError.__name__
        kind = ArgumentError if is_ours else getattr(builtins, self.kind, None)
        if not (isinstance(kind, type) and issubclass(kind, Exception)):
            return FormatError(f"the function raised the unknown exception {self.kind!r}")
        error: Exception = kind.__new__(kind)
        error.args = (self.message,) if self.message else ()
        # As add_note does, from Python 3.11 on.
        vars(error)["__notes__"] = [f"raised by the compiled function, at {self.place}"]
        vars(error)["_raisable"] = tuple(self)
        return error

    @staticmethod
    def of(error: BaseException) -> Any:
        """The fields of the one that made this instance, if one did."""
        return vars(error).get("_raisable")
