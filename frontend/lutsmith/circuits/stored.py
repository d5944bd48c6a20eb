"""Keys and encrypted values, and their files."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeAlias, TypeVar

import numpy as np

from lutsmith import _runtime
from lutsmith.circuits.parameters import marked
from lutsmith.circuits.ports import Parameter, Signature, type_of
from lutsmith.errors import ArgumentError, FormatError
from lutsmith.types import Type

PathLike: TypeAlias = str | os.PathLike[str]
_Self = TypeVar("_Self", bound="Stored")
_T = TypeVar("_T")

write_file = _runtime.write_file


def read_file(path: PathLike, deserialize: Callable[[bytes], _T]) -> _T:
    try:
        return deserialize(Path(path).read_bytes())
    except FormatError as error:
        raise FormatError(f"{os.fspath(path)}: {error}") from None


def is_stored(path: PathLike) -> bool:
    """Whether the file claims to be one of Lutsmith's."""
    with open(path, "rb") as file:
        return file.read(8) == b"LUTSMITH"


class Stored:
    """An object of the runtime that can be sent or kept."""

    _NATIVE: ClassVar[Any]

    def __init__(self, native: Any) -> None:
        self._native = native

    @classmethod
    def deserialize(cls: type[_Self], data: bytes) -> _Self:
        """Reads the bytes that `serialize` returned."""
        return cls(cls._NATIVE.deserialize(bytes(memoryview(data))))

    @classmethod
    def load(cls: type[_Self], path: PathLike) -> _Self:
        """Reads the file that `save` wrote."""
        return read_file(path, cls.deserialize)

    def serialize(self) -> bytes:
        """Returns bytes to send or to keep."""
        return bytes(self._native.serialize())

    def save(self, path: PathLike) -> None:
        """Writes a file, either whole or not at all."""
        write_file(path, self.serialize())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).deserialize, (self.serialize(),)

    def __repr__(self) -> str:
        name = marked(type(self).__name__, self._native.parameters.security_bits)
        return f"<{name} of the key set {self._native.key_set[:8]}>"


class Value(Stored):
    """An encrypted number or array. Only the holder of the secret key can read it."""

    _NATIVE = _runtime.Value

    @classmethod
    def deserialize(cls, data: bytes) -> Any:
        """Reads one value, or a tuple if the bytes hold several, as an executable writes them."""
        return one_or_all(list(map(cls, cls._NATIVE.deserialize_all(bytes(memoryview(data))))))

    def compact(self, evaluation_keys: "EvaluationKeys") -> "Value":
        """The same value, as small as these keys can make it. Running on it costs a little more.

        Only a composable program's results shrink, and surely only with `compact_values=True`.
        """
        return Value(native_keys(evaluation_keys).compact([self._native])[0])

    def save(self, path: PathLike, evaluation_keys: "EvaluationKeys | None" = None) -> None:
        """Writes a file, either whole or not at all. Given the keys, it is of `compact`."""
        Stored.save(self if evaluation_keys is None else self.compact(evaluation_keys), path)

    @property
    def type(self) -> Type:
        """Its shape, and the range that it is proven to lie in."""
        return type_of(self._native)

    def __getitem__(self, key: Any) -> "Value":
        """Some of an array's elements, by a plain index as in NumPy. It needs no key."""
        shape = self.type.shape
        places = np.arange(math.prod(shape)).reshape(shape)[key]
        if not places.size:
            raise ArgumentError(f"the index {key!r} picks no element")
        return Value(self._native.take(places.ravel().tolist(), list(places.shape)))

    def __iter__(self) -> Iterator["Value"]:
        if not self.type.shape:
            raise TypeError(f"{self!r} is one number, so it cannot be iterated over")
        return map(self.__getitem__, range(self.type.shape[0]))

    def __contains__(self, item: object) -> NoReturn:
        raise TypeError("an encrypted value cannot be searched: decrypt it first")

    def for_argument(self, name: str) -> "Value":
        """Lets a value that was encrypted for one argument be given for the one named."""
        if not (isinstance(name, str) and name):
            raise ArgumentError(f"for_argument takes the name of an argument, not {name!r}")
        return Value(self._native.for_argument(name))

    def __repr__(self) -> str:
        return f"<encrypted {self.type}>"


class EvaluationKeys(Stored):
    """The keys that a server needs in order to compute. They cannot decrypt."""

    _NATIVE = _runtime.EvaluationKeys


class SecretKey(Stored):
    """The key that decrypts. It should never leave the client, and so cannot be pickled."""

    _NATIVE = _runtime.SecretKey

    def save(self, path: PathLike, force: bool = False) -> None:
        """Writes a file that only you can read. It replaces another key only with `force`."""
        write_file(path, self.serialize(), force)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a secret key is not pickled, lest it travel by accident; use save")


def one_or_all(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else tuple(values)


def holds_values(row: Any) -> bool:
    return any(map(holds_values, row)) if type(row) in (tuple, list) else isinstance(row, Value)


def _leaves(given: Any) -> list[Any]:
    """Values come one by one, or in the tuples that `encrypt` and `run` give."""
    is_group = type(given) in (tuple, list) and (holds_values(given) or given == ())
    return [leaf for part in given for leaf in _leaves(part)] if is_group else [given]


def is_all_encrypted(given: Any) -> bool:
    return all(isinstance(leaf, Value) for leaf in _leaves(given))


def spread(values: Iterable[Any], verb: str) -> list[Value]:
    flat = [leaf for value in values for leaf in _leaves(value)]
    for value in flat:
        if not isinstance(value, Value):
            raise ArgumentError(f"{verb} takes encrypted values, not {type(value).__name__}")
    return flat


def with_plain_replaced(
    function: Signature, given: Iterable[Any], encrypt: Callable[[Parameter, Any], Any]
) -> list[Value]:
    """A value for each encrypted port. `encrypt` makes those of an argument that is plain."""
    leaves = [leaf for part in given for leaf in _leaves(part)]
    parameters = [parameter for parameter in function.parameters if not parameter.is_clear]
    values: list[Value] = []
    for done, parameter in enumerate(parameters):
        count = len(parameter.ports) if leaves and isinstance(leaves[0], Value) else 1
        if not leaves:
            function.check_count(done, with_clear=False)
        own, leaves = leaves[:count], leaves[count:]
        if len(own) < count:
            raise ArgumentError(f"the argument {parameter.name} is {count} values, not {len(own)}")
        values += spread(own if isinstance(own[0], Value) else [encrypt(parameter, own[0])], "run")
    function.check_count(len(parameters) + len(leaves), with_clear=False)
    return values


def constant_values(
    program: _runtime.ClientProgram,
    function: Signature,
    keys: _runtime.EvaluationKeys,
    parameter: Parameter,
    argument: Any,
) -> list[Value]:
    """A plain argument as ciphertexts that hide nothing, which need no secret key."""
    ports = function.numbers(parameter, argument).items()
    integers = ((port, function.integers(port, numbers)) for port, numbers in ports)
    return [Value(program.constant(keys, function.index, *port)) for port in integers]


def join_values(values: Iterable[Any]) -> bytes:
    return b"".join(value.serialize() for value in spread(values, "run"))


def native_keys(keys: EvaluationKeys) -> _runtime.EvaluationKeys:
    if not isinstance(keys, EvaluationKeys):
        raise ArgumentError(f"run needs EvaluationKeys, not {type(keys).__name__}")
    native: _runtime.EvaluationKeys = keys._native
    return native


def stack(values: Iterable[Any]) -> Any:
    """Joins encrypted values of one type into an array, as `np.stack` does. It needs no key.

    Records, which are tuples of values, are joined field by field into a list of records.
    """
    rows = [spread([value], "stack") for value in values]
    if len(set(map(len, rows))) > 1:
        raise ArgumentError("cannot stack records that have different numbers of fields")
    columns = list(zip(*rows, strict=True)) or [()]
    return one_or_all([Value(_runtime.Value.stack([x._native for x in own])) for own in columns])
