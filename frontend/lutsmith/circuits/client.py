"""The client, which holds the secret key."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.classes.description import half_for_clients
from lutsmith.circuits.functions import FunctionChoice
from lutsmith.circuits.parameters import insecurity
from lutsmith.circuits.ports import Parameter, Signature, from_integers
from lutsmith.circuits.progress import progress
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.stored import (
    EvaluationKeys,
    PathLike,
    SecretKey,
    Value,
    one_or_all,
    read_file,
    spread,
    write_file,
)
from lutsmith.control.status import public
from lutsmith.errors import Error, KeyMismatchError, Raisable
from lutsmith.signatures.declared import Classes


class Client(FunctionChoice):
    """Makes the keys, encrypts arguments and decrypts results, for the owner of the data.

    It holds none of the program's tables or weights. Get one from `Circuit.client` or `load`.
    """

    def __init__(
        self, program: _runtime.ClientProgram, keys: dict[str, Any], allow_insecure: bool = False
    ) -> None:
        super().__init__(program := half_for_clients(program))
        if not allow_insecure and (warning := insecurity(self._security_bits)):
            raise Error(
                f"the program has {warning}; to use it anyway, load it with allow_insecure=True"
            )
        self._program = program
        # Shared by the circuits of one key set. setdefault settles races without a lock, which a
        # forked child could find held.
        self._keys = keys
        self._classes: Classes = {}
        self._exceptions: dict[Raisable, BaseException] = {}

    def _know(self, classes: Classes, exceptions: dict[Raisable, BaseException]) -> None:
        """The function's own classes, which only the process that compiled it has."""
        self._classes.update(classes)
        self._exceptions.update(exceptions)

    @contextmanager
    def _raising_own(self) -> Iterator[None]:
        """The runtime raises the nearest built-in class."""
        try:
            yield
        except Exception as error:
            if (original := self._exceptions.get(Raisable.of(error))) is None:
                raise
            own = public(original)
            vars(own)["__notes__"] = vars(error)["__notes__"]
            raise own from None

    @staticmethod
    def load(
        path: PathLike, secret_key: SecretKey | PathLike | None = None, allow_insecure: bool = False
    ) -> "Client":
        """Reads the file that `Client.save` or `Circuit.save` wrote.

        Give an earlier `secret_key`, or its file, to go on using it; else call `keygen`.
        Parameters under 128 bits of security are refused without `allow_insecure`.
        """
        program = read_file(path, _runtime.ClientProgram.deserialize)
        return Client._restore(program, secret_key, allow_insecure)

    @staticmethod
    def _restore(
        program: _runtime.ClientProgram,
        secret_key: SecretKey | PathLike | None,
        allow_insecure: bool = False,
    ) -> "Client":
        if secret_key is None:
            return Client(program, {}, allow_insecure)
        key = secret_key if isinstance(secret_key, SecretKey) else SecretKey.load(secret_key)
        if key._native.parameters != program.parameters:
            raise KeyMismatchError("the secret key was made for a program with other parameters")
        return Client(program, {"secret": key}, allow_insecure)

    def save(self, path: PathLike) -> None:
        """Writes the client to a file, without its keys: see `SecretKey.save`."""
        write_file(path, self._program.serialize())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a deep copy has no keys, lest the secret one travel by accident."""
        # This stays empty, so that clients that are copied together share one new key set.
        shared = self._keys.setdefault("copies", {})
        return _unpickle, (self._program.serialize(), self._name, shared)

    def keygen(self, force: bool = False) -> None:
        """Makes the keys, unless there are some. With `force`, new keys replace them."""
        if force:
            self._keys.clear()
        self._make_secret_key()
        _ = self.evaluation_keys

    def _make_secret_key(self) -> None:
        if "secret" not in self._keys:
            key = _runtime.SecretKey.generate(self._program.parameters, allow_insecure=True)
            self._keys.setdefault("secret", SecretKey(key))

    @property
    def secret_key(self) -> SecretKey:
        """The key that decrypts. Keep it to yourself."""
        key: SecretKey | None = self._keys.get("secret")
        if key is None:
            raise KeyMismatchError("the client has no keys: call keygen(), or load a secret key")
        return key

    @property
    def evaluation_keys(self) -> EvaluationKeys:
        """The keys to send to the server, made on first use."""
        secret = self.secret_key._native
        if secret.key_set not in self._keys:
            with progress("Making keys") as report:
                made = EvaluationKeys(secret.make_evaluation_keys(report))
            self._keys.setdefault(secret.key_set, made)
        keys: EvaluationKeys = self._keys[secret.key_set]
        return keys

    @property
    def public_key(self) -> PublicKey:
        """A key with which others can encrypt. The program must have `public_key=True`."""
        key = PublicKey(self.secret_key._native.make_public_key(self._program))
        return key[self._name] if self._name else key

    def encrypt(self, *arguments: Any) -> Any:
        """Encrypts all but the `clear` arguments. Returns a `Value`, or a tuple of several.

        A list with `up_to`, a record or an optional argument is itself a tuple of values.
        """
        function = self._function
        function.check_count(len(arguments), with_clear=False)
        parameters = (parameter for parameter in function.parameters if not parameter.is_clear)
        return one_or_all(list(map(self._encrypt_one, parameters, arguments)))

    def _encrypt_one(self, parameter: Parameter, argument: Any) -> Any:
        ports = self._function.numbers(parameter, argument).items()
        return one_or_all([Value(self._prepare(*port)) for port in ports])

    def _prepare(self, place: int, argument: Any) -> Any:
        """An argument as the runtime takes it: its integers if it is clear, and else encrypted."""
        function, key = self._function, self.secret_key._native
        integers = function.integers(place, argument)
        is_clear = function.arguments[place][1].clear
        return integers if is_clear else self._program.encrypt(key, function.index, place, integers)

    def decrypt(self, *values: Any) -> Any:
        """Decrypts results into what the Python function returned, or raises what it raised."""
        key, flat = self.secret_key._native, spread(values, "decrypt")
        with self._raising_own():
            plain = [from_integers(value.type, key.decrypt(value._native)) for value in flat]
        if function := self._function_that_returns(flat):
            return function.nest(plain, self._classes)
        for value in flat:
            value._native.require_numbers()
        return one_or_all(plain)

    def _function_that_returns(self, values: list[Value]) -> Signature | None:
        """The chosen one, or else any that the values point to, if all would read them alike."""
        if not (self._name or any(value._native.has_meaning for value in values)):
            return None
        natives, found = self._program.functions, {}
        for function in [self._function] if self._name else self._functions.values():
            ports = natives[function.index].results
            pairs = zip(values, ports, strict=False)
            if len(values) == len(ports) and all(x._native.has_type_of(p) for x, p in pairs):
                found[repr(function.returned_form)] = function
        return found.popitem()[1] if len(found) == 1 else None


def _unpickle(file: bytes, name: str | None, keys: dict[str, Any]) -> Client:
    program = _runtime.ClientProgram.deserialize(file)
    return Client(program, keys, allow_insecure=True)._choosing(name)
