"""The client, which holds the secret key, and the server, which computes."""

import copy
from collections.abc import Sequence
from typing import Any, TypeVar

from lutsmith import _runtime
from lutsmith.circuits.ports import Signature, from_integers, to_integers
from lutsmith.circuits.stored import (
    EvaluationKeys,
    PathLike,
    SecretKey,
    Value,
    read_file,
    write_file,
)
from lutsmith.errors import ArgumentError, KeyMismatchError

_Self = TypeVar("_Self", bound="_Half")


class _Half:
    def __init__(self, program: _runtime.ClientProgram) -> None:
        self._functions = {function.name: function for function in Signature.all_of(program)}
        self._name = next(iter(self._functions)) if len(self._functions) == 1 else None

    def __getitem__(self: _Self, name: str) -> _Self:
        """The same half, for another of the program's functions."""
        if name not in self._functions:
            raise KeyError(f"there is no function {name!r}, only {', '.join(self._functions)}")
        chosen = copy.copy(self)
        chosen._name = name
        return chosen

    @property
    def _function(self) -> Signature:
        if self._name is None:
            names = list(self._functions)
            raise ArgumentError(
                f"choose one of the functions {', '.join(names)}, as in circuit[{names[0]!r}]"
            )
        return self._functions[self._name]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._function if self._name else list(self._functions)}>"


def _spread(values: Sequence[Any], verb: str) -> list[Value]:
    """Values come one by one, or in the tuples that `encrypt` and `run` give."""
    flat = [v for value in values for v in (value if isinstance(value, tuple | list) else [value])]
    for value in flat:
        if not isinstance(value, Value):
            raise ArgumentError(f"{verb} takes encrypted values, not {type(value).__name__}")
    return flat


def _one_or_all(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else tuple(values)


class Client(_Half):
    """Encrypts and decrypts. It holds none of the program's tables or weights."""

    def __init__(self, program: _runtime.ClientProgram, keys: dict[str, Any]) -> None:
        super().__init__(program)
        self._program = program
        # Shared by the circuits of one key set. setdefault settles races without a lock, which a
        # forked child could find held.
        self._keys = keys

    @staticmethod
    def load(path: PathLike, secret_key: SecretKey | PathLike | None = None) -> "Client":
        """Reads a saved client, or the client's half of a saved circuit."""
        program = read_file(path, _runtime.ClientProgram)
        if secret_key is None:
            return Client(program, {})
        key = secret_key if isinstance(secret_key, SecretKey) else SecretKey.load(secret_key)
        if key._native.parameters != program.parameters:
            raise KeyMismatchError("the secret key was made for a program with other parameters")
        return Client(program, {"secret": key})

    def save(self, path: PathLike) -> None:
        """Writes the client without its keys."""
        write_file(path, self._program.serialize())

    def keygen(self, force: bool = False) -> None:
        """Makes the keys, unless there are some. With `force`, it starts a new key set."""
        if force:
            self._keys.clear()
        self._make_secret_key()
        _ = self.evaluation_keys

    def _make_secret_key(self) -> None:
        if "secret" not in self._keys:
            key = _runtime.SecretKey.generate(self._program.parameters)
            self._keys.setdefault("secret", SecretKey(key))

    @property
    def secret_key(self) -> SecretKey:
        key: SecretKey | None = self._keys.get("secret")
        if key is None:
            raise KeyMismatchError("the client has no keys: call keygen(), or load a secret key")
        return key

    @property
    def evaluation_keys(self) -> EvaluationKeys:
        secret = self.secret_key._native
        keys: EvaluationKeys = self._keys.get(secret.key_set) or self._keys.setdefault(
            secret.key_set, EvaluationKeys(secret.make_evaluation_keys())
        )
        return keys

    def encrypt(self, *arguments: Any) -> Any:
        """One value for one argument, else a tuple. Clear arguments are left out."""
        function, key = self._function, self.secret_key._native
        function.check_count(len(arguments), with_clear=False)
        ports = [
            (place, *port) for place, port in enumerate(function.arguments) if not port[1].clear
        ]
        values = [
            self._program.encrypt(key, function.index, place, to_integers(name, type, argument))
            for (place, name, type), argument in zip(ports, arguments, strict=True)
        ]
        return _one_or_all(list(map(Value, values)))

    def decrypt(self, *values: Any) -> Any:
        """All the results of a run come back in the structure that the function returned."""
        key, flat = self.secret_key._native, _spread(values, "decrypt")
        types = [value.type for value in flat]
        plain = [from_integers(t, key.decrypt(v._native)) for t, v in zip(types, flat, strict=True)]
        if self._name and types == self._function.results:
            return self._function.nest(plain)
        return _one_or_all(plain)


class Server(_Half):
    """Runs the program on encrypted values."""

    def __init__(self, program: _runtime.Program) -> None:
        super().__init__(program.client)
        self._program = program

    @staticmethod
    def load(path: PathLike) -> "Server":
        """Reads a saved server or a saved circuit."""
        return Server(read_file(path, _runtime.Program))

    def save(self, path: PathLike) -> None:
        write_file(path, self._program.serialize())

    def run(self, /, *values: Any, evaluation_keys: EvaluationKeys, **clear: Any) -> Any:
        """Gives one value, or a tuple for several. Clear arguments come by keyword."""
        function, flat = self._function, _spread(values, "run")
        function.check_count(len(flat), with_clear=False)
        if not isinstance(evaluation_keys, EvaluationKeys):
            raise ArgumentError(f"run needs EvaluationKeys, not {type(evaluation_keys).__name__}")
        if clear.keys() != (wanted := {name for name, type in function.arguments if type.clear}):
            raise ArgumentError(
                f"{function.name} takes the clear arguments {sorted(wanted)} by keyword,"
                f" but was given {sorted(clear)}"
            )
        encrypted = iter(flat)
        arguments = [
            to_integers(name, type, clear[name]) if type.clear else next(encrypted)._native
            for name, type in function.arguments
        ]
        results = self._program.run(function.index, arguments, evaluation_keys._native)
        return _one_or_all(list(map(Value, results)))
