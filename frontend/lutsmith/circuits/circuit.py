"""A compiled program: a client and a server together."""

import numbers
import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lutsmith import _runtime
from lutsmith.circuits import executable
from lutsmith.circuits.client import Client
from lutsmith.circuits.noise import NoiseTable, measure_noise
from lutsmith.circuits.origin import Origin
from lutsmith.circuits.parameters import marked
from lutsmith.circuits.pictures import diagram, pages
from lutsmith.circuits.pictures.markup import picture_format
from lutsmith.circuits.ports import Signature, from_integers, listed_rows
from lutsmith.circuits.server import Server
from lutsmith.circuits.state.simulation import SimulatedInstance
from lutsmith.circuits.stats import Stats, describe, gather
from lutsmith.circuits.stored import (
    PathLike,
    holds_values,
    read_file,
    with_plain_replaced,
    write_file,
)
from lutsmith.errors import ArgumentError, Error, FormatError

_T = TypeVar("_T")


class Circuit:
    """A compiled function, as `compile` and `load` return it. Printing it shows its plan.

    It is both a `Client` and a `Server`, which suits trying a function out. To deploy it, give
    `client` to the owner of the data and `server` to whoever computes.
    """

    def __init__(self, client: Client, server: Server, origin: Origin) -> None:
        self._client, self._server, self._origin = client, server, origin
        self._program = server._program

    @staticmethod
    def _of(
        program: _runtime.Program, keys: dict[str, Any], origin: Origin, allow_insecure: bool
    ) -> "Circuit":
        return Circuit(Client(program.client, keys, allow_insecure), Server(program), origin)

    def __getitem__(self, name: str) -> "Circuit":
        """Chooses one of several functions that were compiled together, and so share keys."""
        return Circuit(self._client[name], self._server[name], self._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a deep copy is like a loaded circuit: it has no keys and no source."""
        return Circuit, (self._client, self._server, Origin())

    def __copy__(self) -> "Circuit":
        return Circuit(self._client, self._server, self._origin)

    @property
    def client(self) -> Client:
        """The part that encrypts and decrypts. It shares this circuit's keys."""
        return self._client

    @property
    def server(self) -> Server:
        """The part that computes. It has no keys."""
        return self._server

    def keygen(self, force: bool = False) -> None:
        """Makes the keys, unless there are some. With `force`, new keys replace them."""
        self._client.keygen(force)

    def encrypt(self, *arguments: Any) -> Any:
        """As `Client.encrypt`, but makes the secret key first if there is none."""
        self._client._make_secret_key()
        return self._client.encrypt(*arguments)

    def run(self, /, *values: Any, **clear: Any) -> Any:
        """As `Server.run`, with this circuit's own evaluation keys. It encrypts plain arguments."""
        self._server._refuse_service()
        self._client._make_secret_key()
        given = with_plain_replaced(self._client._function, values, self._client._encrypt_one)
        return self._server.run(*given, evaluation_keys=self._client.evaluation_keys, **clear)

    def _encrypt_row(self, number: int, row: Any) -> Any:
        function = self._client._function
        try:
            return self.encrypt(*function.arguments_in(row))
        except ArgumentError as error:
            clear = ", ".join(own.name for own in function.parameters if own.is_clear)
            advice = f" (rows leave out {clear}, which run_many takes by keyword)" if clear else ""
            raise ArgumentError(f"in row {number}: {error}{advice}") from None

    def run_many(self, rows: Iterable[Any], /, executor: Any = None, **clear: Any) -> list[Any]:
        """As `Server.run_many`, with this circuit's own evaluation keys.

        Rows of plain arguments are encrypted first, and their results decrypted.
        """
        rows = listed_rows(rows)
        is_plain = bool(rows) and not holds_values(rows[0])
        if is_plain:
            rows = [self._encrypt_row(number, row) for number, row in enumerate(rows)]
        self._client._make_secret_key()
        keys = self._client.evaluation_keys
        results = self._server.run_many(rows, evaluation_keys=keys, executor=executor, **clear)
        return list(map(self.decrypt, results)) if is_plain else results

    def decrypt(self, *values: Any) -> Any:
        """Turns encrypted results into Python values, as `Client.decrypt` does."""
        return self._client.decrypt(*values)

    def encrypt_run_decrypt(self, *arguments: Any) -> Any:
        """Calls the function under encryption, with the arguments that Python would take."""
        self._server._refuse_service()
        function = self._client._function
        function.check_count(len(arguments), with_clear=True)
        given = list(zip(function.parameters, arguments, strict=True))
        values = self.encrypt(*(value for parameter, value in given if not parameter.is_clear))
        clear = {parameter.name: value for parameter, value in given if parameter.is_clear}
        return self.decrypt(self.run(values, **clear))

    def simulate(self, *arguments: Any, noise: bool = False, seed: int | None = None) -> Any:
        """Runs the compiled program without encryption, which is quick and needs no keys.

        With `noise`, it imitates the random errors that encrypted values carry, drawn from `seed`.
        """
        self._server._refuse_service()
        function = self._client._function
        integers = function.all_integers(arguments)
        if seed is not None and not 0 <= (seed := operator.index(seed)) < 2**64:
            raise ArgumentError(f"the seed must be from 0 to 2**64 - 1, not {seed}")
        with self._client._raising_own():
            results = self._program.simulate(function.index, integers, bool(noise), seed)
        ports = list(map(from_integers, function.results, results))
        return function.nest(ports, self._client._classes)

    def simulated(self) -> Any:
        """A new instance of a compiled class, whose methods run as `simulate` runs a function."""
        if not self._server._service:
            raise ArgumentError("only a compiled class has instances; call simulate instead")
        return SimulatedInstance(self._program, self._server._service, self._client)

    def measure_noise(self, *arguments: Any, runs: int = 50) -> NoiseTable:
        """Runs encrypted `runs` times, and tabulates the noise found against that predicted."""
        self._server._refuse_service()
        self._client._function.check_count(len(arguments), with_clear=True)
        if not isinstance(runs, numbers.Integral) or runs < 1:
            raise ArgumentError(f"runs must be a positive integer, not {runs!r}")
        self.keygen()
        (plan,) = self._plans().values()
        function = self._client._function
        given = map(function.numbers, function.parameters, arguments)
        ports = [value for numbers in given for value in numbers.values()]
        return measure_noise(self._program, self._client, plan, ports, runs)

    def save(self, path: PathLike) -> None:
        """Writes the program to a file that `load` reads. It holds no keys."""
        self._server.save(path)

    def build(self, path: PathLike, client: bool = False, target: str | None = None) -> None:
        """Writes an executable that needs no Python. With `client`, it cannot `run`.

        It is for this kind of machine, unless `target` is "aarch64-linux".
        """
        if not client and self._server._service:
            raise ArgumentError("an executable keeps no state: build only the client, and serve")
        program = self._client._program if client else self._program
        executable.build(path, program.serialize(), self._client._name or "", target)

    @property
    def mlir(self) -> str:
        """The function as the compiler sees it, with the proven range of each value."""
        if not self._origin.dialects:
            raise Error("a loaded circuit has no MLIR: a program file holds only the plan")
        return self._origin.dialects["fhe"]()

    def _chosen(self) -> list[Signature]:
        client = self._client
        return [client._function] if client._name else list(client._functions.values())

    def _from_report(self, read: Callable[[Any, _runtime.Program, list[Signature]], _T]) -> _T:
        try:
            report = self._origin.read_report(self._program.report)
            return read(report, self._program, self._chosen())
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise FormatError(f"the program's report is missing or damaged: {error!r}") from None

    @property
    def stats(self) -> Stats:
        """The predicted costs of one run, summed over the functions if none is chosen."""
        return self._from_report(gather)

    def _plans(self) -> dict[str, Any]:
        """The report's account of each function, by its signature."""
        return self._from_report(
            lambda report, _, chosen: {str(f): report["functions"][f.name] for f in chosen}
        )

    def draw(self, path: PathLike) -> None:
        """Writes a diagram of the costly steps, as .svg, .png or .pdf. Needs the `plot` extra."""
        write_file(path, diagram.render(self._plans(), picture_format(path), self.stats.warning))

    def _repr_html_(self) -> str:
        threads = self._from_report(lambda report, *_: report["threads"])
        return pages.circuit_view(self._plans(), self.stats, threads)

    def __str__(self) -> str:
        """The plan, by source line."""
        return self._from_report(describe)

    def __repr__(self) -> str:
        name = marked("Circuit", self._client._security_bits)
        return f"<{name} {'; '.join(map(str, self._chosen()))}>"


def load(path: PathLike, allow_insecure: bool = False) -> Circuit:
    """Reads the file that `Circuit.save` or `lutsmith compile` wrote.

    Parameters under 128 bits of security are refused without `allow_insecure`.
    """
    program = read_file(path, _runtime.Program.deserialize)
    return Circuit._of(program, {}, Origin(), allow_insecure)
