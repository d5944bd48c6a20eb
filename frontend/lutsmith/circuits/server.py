"""The server, which computes on values that it cannot read."""

import functools
import os
import warnings
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.classes.description import description_of, half_for_clients
from lutsmith.circuits.devices import take_device
from lutsmith.circuits.functions import FunctionChoice
from lutsmith.circuits.parameters import insecurity
from lutsmith.circuits.progress import Report, progress
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.state.state import State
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
from lutsmith.errors import ArgumentError, StateError


class Server(FunctionChoice):
    """Runs the program on encrypted values. It never has the secret key, so it cannot read them."""

    def __init__(self, program: _runtime.Program) -> None:
        self._half = half_for_clients(program.client)
        super().__init__(self._half)
        self._service = description_of(program.client)
        self._program = program
        self._device = ""
        """Where calls run that name no device. Empty leaves it to LUTSMITH_DEVICE."""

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

    def open(
        self,
        path: PathLike,
        evaluation_keys: EvaluationKeys | None = None,
        public_key: PublicKey | None = None,
    ) -> State:
        """Opens or creates the database in which a compiled class keeps its fields.

        A new one needs `evaluation_keys`, and keeps them. It also keeps a `public_key`, which
        `serve` then hands out.
        """
        if not self._service:
            raise ArgumentError("only a compiled class has a state; call run instead")
        if evaluation_keys is None and not os.path.exists(path):
            raise StateError(f"{os.fspath(path)} does not exist; to make it, give evaluation_keys")
        with ExitStack() as on_failure:
            on_failure.callback((database := Database(path)).close)
            state = State(self._program, self._service, database, self._device)
            if evaluation_keys is not None:
                state._adopt_keys(evaluation_keys)
            if public_key is not None:
                state._adopt_public_key(public_key)
            on_failure.pop_all()
        return state

    def _refuse_service(self) -> None:
        if self._service:
            raise ArgumentError(
                f"the methods of {self._service.name} need its fields: call them on"
                " server.open(FILE), or without encryption on circuit.simulated()"
            )

    def _run_here(
        self,
        keys: EvaluationKeys,
        clear: list[Any],
        rows: list[Any],
        report: Report | None = None,
        device: str = "",
    ) -> list[Any]:
        arguments = [
            [next(values)._native if given is None else given for given in clear]
            for values in map(iter, rows)
        ]
        index, device = self._function.index, device or self._device
        results = self._program.run_many(index, arguments, keys._native, report, device)
        return [one_or_all(list(map(Value, row))) for row in results]

    def _flattened(self, rows: Iterable[Any], keys: EvaluationKeys) -> list[list[Value]]:
        function, program = self._function, self._program.client
        constant = functools.partial(constant_values, program, function, native_keys(keys))
        return [with_plain_replaced(function, row, constant) for row in rows]

    def _run_rows(
        self,
        rows: Iterable[Any],
        keys: EvaluationKeys,
        keywords: dict[str, Any],
        executor: Any = None,
    ) -> list[Any]:
        self._refuse_service()
        device = take_device(self._function, keywords)
        clear = self._function.clear_integers(keywords)
        flat = self._flattened(rows, keys)
        run = functools.partial(self._run_here, keys, clear, device=device)
        with progress("Running") as report:
            if executor is None:
                return run(flat, report)
            from lutsmith.circuits import cluster  # Dask is optional.

            return cluster.run(executor, run, flat, report)

    def run(self, /, *values: Any, evaluation_keys: EvaluationKeys, **clear: Any) -> Any:
        """Computes on encrypted arguments, and returns an encrypted `Value` or a tuple of them.

        `evaluation_keys` come from the client. Arguments marked `clear` are given by keyword. A
        composable program also takes a plain value for an encrypted one, as to start a total.
        The keyword `device` is "cpu" or "cuda", unless a clear argument has that name.
        """
        return self._run_rows([values], evaluation_keys, clear)[0]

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
        return self._run_rows(([row] for row in rows), evaluation_keys, clear, executor)


def _restore(file: bytes, name: str | None) -> Server:
    return Server(_runtime.Program.deserialize(file))._choosing(name)
