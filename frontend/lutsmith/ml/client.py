"""The client of a model, which takes raw rows and gives labels."""

import contextlib
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from lutsmith import _runtime
from lutsmith.base.numeric import Array
from lutsmith.circuits.client import Client as CircuitClient
from lutsmith.circuits.parameters import insecurity
from lutsmith.circuits.stored import (
    EvaluationKeys,
    PathLike,
    SecretKey,
    Value,
    read_file,
    write_file,
)
from lutsmith.errors import ArgumentError, FormatError
from lutsmith.ml.codec import Codec

_CODEC, _CIRCUIT = "model.json", "circuit.client"


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        EOFError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise FormatError(f"not a model's client, or a damaged one: {error}") from None


def _unpack(data: bytes) -> tuple[Codec, _runtime.ClientProgram]:
    with _reading(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        # What is not compressed cannot unpack into more memory than the file takes.
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is compressed")
        codec = Codec.from_json(archive.read(_CODEC))
        return codec, _runtime.ClientProgram.deserialize(archive.read(_CIRCUIT))


def served_client(client: CircuitClient) -> "Client":
    """From the client of a program that `Estimator.server` gave its codec to."""
    with _reading():
        return Client(client, Codec.from_json(client._program.client_data))


def _restore(codec: Codec, program: bytes) -> "Client":
    client = CircuitClient(_runtime.ClientProgram.deserialize(program), {}, allow_insecure=True)
    if warning := insecurity(client._security_bits):
        warnings.warn(f"this client has {warning}", stacklevel=2)
    return Client(client, codec)


class Client:
    """Encrypts raw rows and decrypts predictions, for the owner of the data.

    It holds the preprocessing, the labels and the keys, but none of the model's weights or
    thresholds. Get one from `Estimator.client`, `load` or `RemoteServer.download_client`.
    """

    def __init__(self, client: CircuitClient, codec: Codec) -> None:
        self._client, self._codec = client, codec

    @staticmethod
    def load(
        path: PathLike, secret_key: SecretKey | PathLike | None = None, allow_insecure: bool = False
    ) -> "Client":
        """Reads the file that `save` wrote. The options are those of `lutsmith.Client.load`."""
        codec, program = read_file(path, _unpack)
        return Client(CircuitClient._restore(program, secret_key, allow_insecure), codec)

    def save(self, path: PathLike) -> None:
        """Writes the client to a file, which holds no keys and no code."""
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_CODEC), self._codec.as_json())
            archive.writestr(zipfile.ZipInfo(_CIRCUIT), self._program_bytes())
        write_file(path, file.getvalue())

    def _program_bytes(self) -> bytes:
        """The range of the scores would tell of the weights, and each result brings its own."""
        return self._client._program.without_results().serialize()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy holds what the file does, and so no keys."""
        return _restore, (self._codec, self._program_bytes())

    def keygen(self, force: bool = False) -> None:
        """Makes the keys, unless there are some. With `force`, new keys replace them."""
        self._client.keygen(force)

    @property
    def secret_key(self) -> SecretKey:
        """The key that decrypts. Keep it to yourself."""
        return self._client.secret_key

    @property
    def evaluation_keys(self) -> EvaluationKeys:
        """The keys to send to the server, made on first use."""
        return self._client.evaluation_keys

    def encrypt(self, rows: Any) -> list[Value]:
        """Encrypts rows as the model takes them. Returns one value a row, for `Server.run_many`."""
        ((name, _),) = self._client._function.arguments
        values = map(self._client.encrypt, self._codec.encode(rows))
        return [Value(value._native.for_argument(name)) for value in values]

    def _results(self, values: Any) -> list[Any]:
        values = [values] if isinstance(values, Value) else list(values)
        for value in values:
            is_result = isinstance(value, Value) and not value._native.fresh
            if not is_result or value.type.shape != self._codec.result_shape:
                raise ArgumentError(f"{value!r} is not a result of this model's server")
        return list(map(self._client.decrypt, values))

    def decrypt(self, values: Any) -> Array:
        """Turns the server's results into what the model's `predict` gives."""
        return self._codec.predict(self._results(values))

    def decrypt_proba(self, values: Any) -> Array:
        """Turns the server's results into what the model's `predict_proba` gives."""
        return self._codec.probabilities(self._results(values))
