"""The native runtime: program files, keys, encryption and execution.

Numbers cross this boundary as integers, flattened in row-major order: a boolean is 0 or 1,
and a fixed-point number is its value times ``2**fraction_bits``.

A bad file raises ``lutsmith.errors.FormatError``, a key or value of another key set raises
``lutsmith.errors.KeyMismatchError`` (each is called with one message), and any other bad
argument raises ``ArgumentError``. Every object is immutable and may be shared between threads.
Long calls release the GIL, use ``LUTSMITH_THREADS`` threads and stop on Ctrl-C.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Integers: TypeAlias = NDArray[np.int64] | list[int]
"""One-dimensional. Either form is accepted; a result is a list only if its range exceeds int64."""

_NumberKind: TypeAlias = Literal["integer", "boolean", "fixed"]

_Progress: TypeAlias = Callable[[float], object]
"""Called on the calling thread, at most 20 times a second, with the fraction that is done.
An exception that it raises stops the work."""

def simd() -> str:
    """The kernel set in use: ``portable``, ``avx2`` or ``avx512``."""

def write_file(
    path: str | os.PathLike[str], data: bytes, force: bool = False, executable: bool = False
) -> None:
    """Atomic. A secret key is its owner's alone, and only ``force`` replaces one."""

def read_argument(given: str, function: Signature, name: str) -> list[_Integers]:
    """A parameter's ports, from JSON, or from ``@`` and the path of a .json, .csv or .npy file."""

def require_device(name: str) -> None:
    """Raises unless it can be used. An empty name stands for ``LUTSMITH_DEVICE``, or the CPU."""

def threads() -> int:
    """How many a run uses: ``LUTSMITH_THREADS``, by default all cores."""

@final
class Parameters:
    """What defines a key set. Programs with equal parameters accept the same keys."""

    def __eq__(self, other: object) -> bool: ...
    def as_dict(self) -> dict[str, Any]:
        """The ``Parameters`` table of program.fbs, by its field names, without absent fields."""

    @property
    def composable(self) -> bool: ...
    @property
    def public_key(self) -> bool: ...
    @property
    def security_bits(self) -> float: ...
    @property
    def evaluation_key_bytes(self) -> int:
        """Exactly ``len(evaluation_keys.serialize())``."""

    @property
    def expanded_key_bytes(self) -> int:
        """What the evaluation keys take in a server's memory, once it has run with them."""

@final
class Port:
    """An argument or a result of a function."""

    @property
    def name(self) -> str: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def kind(self) -> _NumberKind: ...
    @property
    def fraction_bits(self) -> int: ...
    @property
    def low(self) -> int: ...
    @property
    def high(self) -> int: ...
    @property
    def clear(self) -> bool: ...
    @property
    def advice_on_range(self) -> str:
        """What to add to a message about a value outside the range."""

@final
class Signature:
    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> list[Port]: ...
    @property
    def results(self) -> list[Port]: ...
    @property
    def structure(self) -> str:
        """How the results nest, as JSON; see ``Function`` in program.fbs."""
    @property
    def is_damaged(self) -> bool:
        """Whether the structure does not fit the ports."""

@final
class Value:
    """An encrypted scalar or tensor. It describes itself, so it decrypts without a program."""

    @staticmethod
    def deserialize(data: bytes) -> Value: ...
    @staticmethod
    def deserialize_all(data: bytes) -> list[Value]:
        """Of one or more files, end to end."""

    @staticmethod
    def stack(values: Sequence[Value]) -> Value: ...
    def serialize(self) -> bytes: ...
    def take(self, elements: Sequence[int], shape: Sequence[int]) -> Value:
        """These of its elements, by their row-major places, in this shape."""

    def for_argument(self, name: str) -> Value:
        """The same value, which only arguments of that name accept; any, if it is empty."""

    def has_type_of(self, port: Port) -> bool:
        """Whether it has the port's shape, range and meaning."""

    @property
    def has_meaning(self) -> bool:
        """Whether it is a field of a record, or its numbers stand for something else."""

    def require_numbers(self) -> None:
        """Raises ArgumentError if its numbers stand for something else, such as text."""

    def without_statuses(self) -> Value: ...
    @property
    def whole_bytes(self) -> int:
        """What its ciphertexts take in memory, each with its own mask."""

    @property
    def may_raise(self) -> bool:
        """Whether it carries the status of a call."""

    @property
    def fresh(self) -> bool:
        """Whether it was encrypted, not computed."""

    @property
    def key_set(self) -> str:
        """The identity of its key set, in hexadecimal."""

    @property
    def shape(self) -> list[int]: ...
    @property
    def kind(self) -> _NumberKind: ...
    @property
    def fraction_bits(self) -> int: ...
    @property
    def low(self) -> int: ...
    @property
    def high(self) -> int: ...

@final
class EvaluationKeys:
    @staticmethod
    def deserialize(data: bytes) -> EvaluationKeys: ...
    def compact(self, values: Sequence[Value], device: str = "") -> list[Value]:
        """As small as these keys can restore. Only a composable result shrinks."""

    def serialize(self) -> bytes: ...
    @property
    def key_set(self) -> str: ...
    @property
    def parameters(self) -> Parameters: ...

@final
class PublicKey:
    @staticmethod
    def deserialize(data: bytes) -> PublicKey: ...
    def serialize(self) -> bytes: ...
    @property
    def key_set(self) -> str: ...
    @property
    def parameters(self) -> Parameters: ...
    @property
    def program(self) -> ClientProgram: ...
    def for_program(self, program: ClientProgram) -> PublicKey:
        """The same key, with another program that has equal parameters."""

    def only(self, function: int) -> PublicKey:
        """The same key, with a program of that one function."""

    def encrypt(self, function: int, argument: int, integers: _Integers, indices: int) -> Value:
        """The part of an argument of ``program`` that ``indices`` subscripts would pick."""

@final
class SecretKey:
    @staticmethod
    def generate(parameters: Parameters, allow_insecure: bool = False) -> SecretKey:
        """Starts a new key set. This is instant; the evaluation keys take the time."""

    @staticmethod
    def deserialize(data: bytes) -> SecretKey: ...
    def serialize(self) -> bytes: ...
    @property
    def key_set(self) -> str: ...
    @property
    def parameters(self) -> Parameters: ...
    def make_evaluation_keys(self, progress: _Progress | None = None) -> EvaluationKeys: ...
    def make_public_key(self, program: ClientProgram) -> PublicKey: ...
    def inspect(self, value: Value) -> list[tuple[int, float]]:
        """The message of each ciphertext, limb by limb, and its noise in turns."""

    def decrypt(self, value: Value) -> _Integers:
        """Raises what a call that computed the value raised, and ``ValueError`` at an argument
        that holds only the bits its function reads.
        """

@final
class ClientProgram:
    """The client's half of a program: ports and parameters, and no operations or tables.

    ``function`` is an index into ``functions``, and ``argument`` one into its ``arguments``.
    """

    @staticmethod
    def deserialize(data: bytes) -> ClientProgram:
        """Reads a client half, or takes the half of a whole program file."""

    def serialize(self) -> bytes: ...
    @property
    def parameters(self) -> Parameters: ...
    @property
    def functions(self) -> list[Signature]: ...
    def constant(
        self, keys: EvaluationKeys, function: int, argument: int, integers: _Integers
    ) -> Value:
        """An argument that hides nothing. The program must be composable."""

    @property
    def client_data(self) -> bytes:
        """What `Program.with_client_data` was given; empty for most programs."""

    def with_only(self, kept: Sequence[tuple[int, int, str]], client_data: bytes) -> ClientProgram:
        """Each function keeps so many of its first arguments and results, in that structure."""

    def without_results(self) -> ClientProgram:
        """It only encrypts. Results' ranges and the identity depend on the program's constants."""

    def encrypt(self, key: SecretKey, function: int, argument: int, integers: _Integers) -> Value:
        """Checks the number of integers and their range, naming the argument."""

    def input_bytes(self, function: int) -> int:
        """The exact serialised size of its arguments; under the public key, if there is one."""

    def output_bytes(self, function: int) -> int:
        """The exact serialised size of all its results."""

@final
class Program:
    @staticmethod
    def deserialize(data: bytes) -> Program:
        """Reads and verifies the file that lutsmith-opt emits."""

    def serialize(self) -> bytes: ...
    def with_client_data(self, data: bytes) -> Program:
        """A copy that carries `data` for its clients. The runtime never reads it."""

    @property
    def client(self) -> ClientProgram: ...
    @property
    def report(self) -> str:
        """The compiler's account of its plan, as JSON; empty if the program has none."""

    def peak_bytes(self, function: int, threads: int) -> int: ...
    def run(
        self,
        function: int,
        arguments: Sequence[Value | _Integers],
        keys: EvaluationKeys,
        progress: _Progress | None = None,
        device: str = "",
    ) -> list[Value]:
        """Takes one entry for each argument: integers for a clear one, else a ``Value``.

        A value that was encrypted for an argument of another name is refused. A composable
        program accepts any other value whose range the argument's type holds. The rest accept
        only values in that argument's layout, and none twice.
        """

    def run_many(
        self,
        function: int,
        rows: Sequence[Sequence[Value | _Integers]],
        keys: EvaluationKeys,
        progress: _Progress | None = None,
        device: str = "",
    ) -> list[list[Value]]:
        """``run`` on each row, with the rows batched together."""

    def measure_noise(
        self,
        function: int,
        arguments: Sequence[Value | _Integers],
        keys: EvaluationKeys,
        secret: SecretKey,
    ) -> dict[int, tuple[int, float, float]]:
        """Runs once. For each operation that rotates: how many inputs it had, and the sums of
        their squared errors before and after the key switch and the modulus switch.
        """

    def simulate(
        self,
        function: int,
        arguments: Sequence[_Integers],
        noise: bool = False,
        seed: int | None = None,
    ) -> list[_Integers]:
        """Runs without encryption. ``seed``, below ``2**64``, fixes the noise that is drawn.

        Without noise, a phase off the centre of its box is a fault of the compiler, and raises
        ``RuntimeError``. With noise, results can be wrong, as they can under encryption.
        """
