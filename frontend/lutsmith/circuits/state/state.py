"""A compiled class, with its fields in a database."""

import functools
import json
import threading
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from lutsmith import _runtime
from lutsmith.circuits.classes.declarations import OWNER
from lutsmith.circuits.classes.description import Description, half_for_clients
from lutsmith.circuits.ports import Signature, check_name
from lutsmith.circuits.progress import Report, progress
from lutsmith.circuits.public import PublicKey
from lutsmith.circuits.state import layout
from lutsmith.circuits.state.calls import Call, Cell, call_by_keywords, initial_integers
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.state.key_sets import SERVICE, KeySets
from lutsmith.circuits.state.locks import RowLocks
from lutsmith.circuits.state.receipts import Receipt
from lutsmith.circuits.stored import (
    EvaluationKeys,
    Value,
    constant_values,
    native_keys,
    one_or_all,
    with_plain_replaced,
)
from lutsmith.errors import ArgumentError, FormatError, KeyMismatchError, StateError

_RECENT_BYTES = 2**26


class _RecentValues:
    """The latest values as they were before their rounding, which saves restoring them."""

    def __init__(self) -> None:
        self._values: OrderedDict[bytes, _runtime.Value] = OrderedDict()
        self._bytes, self._lock = 0, threading.Lock()

    def get(self, stored: bytes) -> _runtime.Value | None:
        return self._values.get(stored)

    def replace(self, old: bytes | None, stored: bytes, value: _runtime.Value) -> None:
        with self._lock:
            for key in {old or stored, stored} & self._values.keys():
                self._bytes -= len(key) + self._values.pop(key).whole_bytes
            self._values[stored] = value
            self._bytes += len(stored) + value.whole_bytes
            while self._bytes > _RECENT_BYTES:
                key, oldest = self._values.popitem(last=False)
                self._bytes -= len(key) + oldest.whole_bytes


class State:
    """The fields of a compiled class, as `Server.open` returns them. `state[name]` is a method.

    Each call is one transaction, and is on the disk when it returns. Threads may call at once.
    """

    def __init__(
        self, program: _runtime.Program, service: Description, database: Database, device: str
    ) -> None:
        self._program, self._service, self._database = program, service, database
        self._device = device
        self._half = half_for_clients(program.client)
        self._functions = {function.name: function for function in Signature.all_of(self._half)}
        self._key_sets = KeySets(database, self._half.parameters)
        self._locks, self._recent = RowLocks(), _RecentValues()
        self._keys: EvaluationKeys | None = None
        self._loading = threading.Lock()
        self._check_parameters()
        self._fields = layout.upgraded(database.setting("fields"), service.fields)
        self._layout = layout.serialize(self._fields)

    def _check_parameters(self) -> None:
        stored = self._database.setting("parameters")
        if stored and json.loads(stored) != self._half.parameters.as_dict():
            raise KeyMismatchError(
                f"{self._database.name} was made by a program with other keys: compile this one"
                " with compatible_with, and give it that program"
            )

    def _adopt_layout(self) -> None:
        """A later version does so at its first change, so only trying it leaves no trace."""
        stored = self._database.setting("fields")
        if stored != self._layout:
            if layout.serialize(layout.upgraded(stored, self._service.fields)) != self._layout:
                raise StateError("another version of the class has changed the fields: open again")
            self._database.set("fields", self._layout)

    @property
    def _key_set(self) -> str | None:
        """The identity of the keys, once there are some."""
        return self._database.setting("key_set")  # type: ignore[no-any-return]

    def _require_own(self, keys: _runtime.EvaluationKeys | _runtime.PublicKey, what: str) -> None:
        if keys.parameters != self._half.parameters:
            raise KeyMismatchError(f"{what} belong to a program with other parameters")
        if self._key_set not in (None, keys.key_set):
            raise KeyMismatchError(
                f"{self._database.name} is encrypted under key set {self._key_set}, and {what}"
                f" are of {keys.key_set}"
            )

    def _adopt_keys(self, keys: EvaluationKeys, uploaded_as: str | None = None) -> None:
        """The first keys stay for good. Later ones must be of the same secret key."""
        with self._database.writing():
            self._require_own(native_keys(keys), "the evaluation keys")
            self._check_parameters()
            if not self._key_set:
                handle = uploaded_as or self._key_sets.add(SERVICE, keys.serialize())
                self._database.set("keys", handle)
                self._database.set("key_set", keys._native.key_set)
                self._database.set("parameters", json.dumps(self._half.parameters.as_dict()))
                self._adopt_layout()
                for other, _ in self._key_sets.by_last_use(SERVICE):
                    if other != handle:  # An upload that broke off.
                        self._key_sets.delete(SERVICE, other)
        self._keys = keys

    def _adopt_public_key(self, key: PublicKey) -> None:
        if not self._key_set:
            raise KeyMismatchError("the evaluation keys must come before the public key")
        self._require_own(key._native, "the public key and its program")
        self._database.set("public_key", key.serialize())

    def _evaluation_keys(self) -> _runtime.EvaluationKeys:
        with self._loading:
            if not self._keys:
                upload = self._key_sets.find(SERVICE, self._database.setting("keys") or "")
                if not upload:
                    raise KeyMismatchError(
                        f"{self._database.name} has no keys yet: its owner must give the"
                        " evaluation keys once"
                    )
                self._keys = self._key_sets.load(upload)
            return native_keys(self._keys)

    def _read(self, cells: Iterable[Cell]) -> dict[Cell, bytes | None]:
        query = "SELECT value FROM cells WHERE field = ? AND key = ? AND port = ?"
        with self._database.reading() as connection:
            return {
                cell: (connection.execute(query, cell).fetchone() or [None])[0] for cell in cells
            }

    def _value(self, call: Call, number: int, stored: bytes | None) -> _runtime.Value:
        cell = call.reads[number]
        if stored is None:
            place = len(call.clear) + len(call.answers) + number
            integers = initial_integers(self._fields, cell)
            keys, program = self._evaluation_keys(), self._program.client
            return program.constant(keys, call.function.index, place, integers)
        try:
            if not isinstance(stored, bytes):
                raise FormatError("it is not a file")
            return self._recent.get(stored) or _runtime.Value.deserialize(stored)
        except FormatError as error:
            raise StateError(
                f"in {self._database.name}, {cell} is damaged, so restore a backup: {error}"
            ) from None

    def _attempt(
        self, call: Call, values: list[Value], receipt: Receipt | None, answers: bool, report: Any
    ) -> bytes | None:
        """Returns the results, or None if another process has got in between."""
        if receipt and (earlier := receipt.earlier_result(self._database)) is not None:
            return earlier
        keys, stored = self._evaluation_keys(), self._read(call.reads)
        given = (value._native for value in values)
        arguments = [next(given) if integers is None else integers for integers in call.clear]
        arguments += call.answers
        arguments += [self._value(call, at, stored[cell]) for at, cell in enumerate(call.reads)]
        outputs = self._program.run(call.function.index, arguments, keys, report, self._device)
        count = call.method.own_results
        pairs = zip(call.writes, outputs[count:], strict=True)
        changed = {cell: value.without_statuses() for cell, value in pairs if cell}
        small = keys.compact([*changed.values(), *outputs[: count if answers else 0]], self._device)
        files = [value.serialize() for value in small]
        result, written = b"".join(files[len(changed) :]), dict(zip(changed, files, strict=False))
        if not changed:
            return result
        if report:
            report(1)  # The last moment at which the call can be cancelled.
        with self._database.writing() as connection:
            is_repeated = receipt and receipt.earlier_result(self._database) is not None
            if is_repeated or self._read(stored) != stored:
                return None
            self._adopt_layout()
            rows = [(*cell, file) for cell, file in written.items()]
            connection.executemany("REPLACE INTO cells VALUES (?, ?, ?, ?)", rows)
            if receipt:
                receipt.record(self._database, result)
        for cell, file in written.items():
            self._recent.replace(stored.get(cell), file, changed[cell])
        return result

    def _perform(
        self,
        call: Call,
        given: Iterable[Any],
        user: str,
        idempotency_key: str | None,
        answers: bool,
        report: Report | None,
    ) -> bytes:
        """Returns the files of the results, or nothing unless it `answers`."""
        keys = self._evaluation_keys()
        constant = functools.partial(constant_values, self._half, call.function, keys)
        values = with_plain_replaced(call.function, given, constant)
        if any(value._native.may_raise for value in values):
            raise ArgumentError(
                "an argument is the result of a call that may have raised, which could not undo"
                " this one: decrypt it and encrypt it again"
            )
        writes = {cell[:2] for cell in call.writes if cell}
        receipt = None
        if idempotency_key is not None and writes:
            receipt = Receipt.of(user, idempotency_key, call, values)
        reads = {cell[:2] for cell in call.reads}
        # A call that only reads sees one moment of the database, and so needs no turn.
        turn = self._locks.holding({*reads}, {*writes}, lambda: report(0) if report else None)
        with turn if writes else nullcontext():
            while (result := self._attempt(call, values, receipt, answers, report)) is None:
                pass
        return result if answers else b""

    def __getitem__(self, name: str) -> "BoundMethod":
        """One of the class's methods."""
        check_name(name, self._functions)
        return BoundMethod(self, name)

    def close(self) -> None:
        """Closes the database, as leaving a `with` block does."""
        self._database.close()

    def __enter__(self) -> "State":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<State of {self._service.name} in {self._database.name}>"


class BoundMethod:
    """A method of a `State`."""

    def __init__(self, state: State, name: str) -> None:
        self._state, self._name = state, name

    def run(self, /, *values: Any, idempotency_key: str | None = None, **public: Any) -> Any:
        """Calls it on encrypted values, and returns its encrypted result.

        Public and clear arguments come by keyword. If a call with the same `idempotency_key` has
        been made, this one only returns that one's result.
        """
        state, name = self._state, self._name
        call = call_by_keywords(state._functions[name], state._service.methods[name], public)
        with progress("Running") as report:
            files = state._perform(call, values, OWNER, idempotency_key, True, report)
        if not files:
            raise ArgumentError("that idempotency key was used by a call that got no result")
        return one_or_all(list(map(Value, _runtime.Value.deserialize_all(files))))
