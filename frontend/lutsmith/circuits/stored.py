"""Keys and encrypted values, and their files."""

import os
import uuid
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeAlias, TypeVar

from lutsmith import _runtime
from lutsmith.circuits.ports import type_of
from lutsmith.errors import FormatError
from lutsmith.types import Type

PathLike: TypeAlias = str | os.PathLike[str]
_Self = TypeVar("_Self", bound="Stored")


def write_file(path: PathLike, data: bytes, mode: int = 0o666) -> None:
    """A reader finds the old file or the whole new one, which has `mode` from its first byte."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        target.write_bytes(data)  # A pipe or a device must not be replaced.
        return
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def read_file(path: PathLike, native: Any) -> Any:
    try:
        return native.deserialize(Path(path).read_bytes())
    except FormatError as error:
        raise FormatError(f"{os.fspath(path)}: {error}") from None


class Stored:
    """An object of the runtime that can be sent or kept."""

    _NATIVE: ClassVar[Any]
    _MODE: ClassVar[int] = 0o666

    def __init__(self, native: Any) -> None:
        self._native = native

    @classmethod
    def deserialize(cls: type[_Self], data: bytes) -> _Self:
        return cls(cls._NATIVE.deserialize(bytes(memoryview(data))))

    @classmethod
    def load(cls: type[_Self], path: PathLike) -> _Self:
        return cls(read_file(path, cls._NATIVE))

    def serialize(self) -> bytes:
        data: bytes = self._native.serialize()
        return data

    def save(self, path: PathLike) -> None:
        write_file(path, self.serialize(), self._MODE)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).deserialize, (self.serialize(),)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of the key set {self._native.key_set[:8]}>"


class Value(Stored):
    """An encrypted scalar or tensor."""

    _NATIVE = _runtime.Value

    @property
    def type(self) -> Type:
        """Its shape, and the range that it is proven to lie in."""
        return type_of(self._native)

    def __repr__(self) -> str:
        return f"<encrypted {self.type}>"


class EvaluationKeys(Stored):
    """What a server needs to compute. They reveal nothing about the values."""

    _NATIVE = _runtime.EvaluationKeys


class SecretKey(Stored):
    """What decrypts. Only its owner can read a saved one."""

    _NATIVE = _runtime.SecretKey
    _MODE = 0o600

    def __reduce__(self) -> NoReturn:
        raise TypeError("a secret key is not pickled, lest it travel by accident; use save")
