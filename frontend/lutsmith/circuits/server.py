"""The server, which computes on values that it cannot read."""

import functools
import warnings
from collections.abc import Iterable
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.functions import FunctionChoice
from lutsmith.circuits.parameters import insecurity
from lutsmith.circuits.progress import Report, progress
from lutsmith.circuits.stored import (
    EvaluationKeys,
    PathLike,
    Value,
    constant_values,
    native_keys,
    one_or_all,
    read_file,
    with_plain_replaced,
    write_file,
)
from lutsmith.errors import ArgumentError


class Server(FunctionChoice):
    """Runs the program on encrypted values. It never has the secret key, so it cannot read them."""

    def __init__(self, program: _runtime.Program) -> None:
        super().__init__(program.client)
        self._program = program

    @staticmethod
    def load(path: PathLike) -> "Server":
        """Reads the file that `Server.save` or `Circuit.save` wrote."""
        server = Server(read_file(path, _runtime.Program.deserialize))
        if warning := insecurity(server._security_bits):
            warnings.warn(f"{path} has {warning}", stacklevel=2)
        return server

    def save(self, path: PathLike) -> None:
        """Writes the program to a file. It holds no keys."""
        write_file(path, self._program.serialize())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._program.serialize(), self._name)

    def _clear_integers(self, clear: dict[str, Any]) -> list[Any]:
        """For each argument; None for an encrypted one."""
        function = self._function
        parameters = [parameter for parameter in function.parameters if parameter.is_clear]
        if clear.keys() != (wanted := {parameter.name for parameter in parameters}):
            raise ArgumentError(
                f"{function.name} takes the clear arguments {sorted(wanted)} by keyword,"
                f" but was given {sorted(clear)}"
            )
        given = (function.numbers(parameter, clear[parameter.name]) for parameter in parameters)
        ports = {port: function.integers(port, x) for own in given for port, x in own.items()}
        return [ports.get(place) for place in range(len(function.arguments))]

    def _run_here(
        self, keys: EvaluationKeys, clear: list[Any], rows: list[Any], report: Report | None = None
    ) -> list[Any]:
        arguments = [
            [next(values)._native if given is None else given for given in clear]
            for values in map(iter, rows)
        ]
        results = self._program.run_many(self._function.index, arguments, keys._native, report)
        return [one_or_all(list(map(Value, row))) for row in results]

    def _run_rows(
        self, rows: Iterable[Any], keys: EvaluationKeys, clear: list[Any], executor: Any = None
    ) -> list[Any]:
        function, program = self._function, self._program.client
        constant = functools.partial(constant_values, program, function, native_keys(keys))
        flat = [with_plain_replaced(function, row, constant) for row in rows]
        run = functools.partial(self._run_here, keys, clear)
        with progress("Running") as report:
            if executor is None:
                return run(flat, report)
            from lutsmith.circuits import cluster  # Dask is optional.

            return cluster.run(executor, run, flat, report)

    def run(self, /, *values: Any, evaluation_keys: EvaluationKeys, **clear: Any) -> Any:
        """Computes on encrypted arguments, and returns an encrypted `Value` or a tuple of them.

        `evaluation_keys` come from the client. Arguments marked `clear` are given by keyword. A
        composable program also takes a plain value for an encrypted one, as to start a total.
        """
        return self._run_rows([values], evaluation_keys, self._clear_integers(clear))[0]

    def run_many(
        self,
        rows: Iterable[Any],
        /,
        *,
        evaluation_keys: EvaluationKeys,
        executor: Any = None,
        **clear: Any,
    ) -> list[Any]:
        """Like `run` on each row of encrypted arguments, but faster. Returns a list of results.

        With a Dask `distributed.Client` as `executor`, its workers share the rows.
        """
        integers = self._clear_integers(clear)
        return self._run_rows(([row] for row in rows), evaluation_keys, integers, executor)


def _restore(file: bytes, name: str | None) -> Server:
    return Server(_runtime.Program.deserialize(file))._choosing(name)
