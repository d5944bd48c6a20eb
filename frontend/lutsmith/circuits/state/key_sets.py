"""Evaluation keys in the database. They arrive in parts, so an upload can go on after a break.

A set's handle is the checksum in its file's header. Only who has the file can know it, and nothing
else can be stored under it.
"""

import time
from typing import NamedTuple

from lutsmith import _runtime
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.stored import EvaluationKeys
from lutsmith.errors import ArgumentError, Error, FormatError, KeyMismatchError

PART_BYTES = 2**22
SERVICE = ""
"""The user that a service's own keys belong to. No token has this name."""


def handle_of(file: bytes) -> str:
    return file[48:80].hex()


class Upload(NamedTuple):
    number: int
    received: int
    is_complete: bool


class KeySets:
    def __init__(self, database: Database, parameters: _runtime.Parameters) -> None:
        self._database, self._parameters = database, parameters
        self.size = parameters.evaluation_key_bytes

    def find(self, user: str, handle: str) -> Upload | None:
        with self._database.reading() as connection:
            row = connection.execute(
                "SELECT number, received, is_complete FROM key_sets WHERE user = ? AND handle = ?",
                [user, handle],
            ).fetchone()
        return Upload(row[0], row[1], bool(row[2])) if row else None

    def by_last_use(self, user: str) -> list[tuple[str, float]]:
        with self._database.reading() as connection:
            query = "SELECT handle, last_use FROM key_sets WHERE user = ? ORDER BY last_use"
            return list(connection.execute(query, [user]))

    def note_use(self, upload: Upload) -> None:
        with self._database.writing() as connection:
            update = "UPDATE key_sets SET last_use = ? WHERE number = ?"
            connection.execute(update, [time.time(), upload.number])

    def append(self, user: str, handle: str, start: int, data: bytes) -> Upload:
        """A part that is not the next is ignored, as when a client sends one twice."""
        if start + len(data) > self.size:
            raise ArgumentError(f"the evaluation keys have {self.size} bytes, and no more")
        with self._database.writing() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO key_sets VALUES (NULL, ?, ?, 0, 0, ?)",
                [user, handle, time.time()],
            )
            upload = self.find(user, handle)
            assert upload
            if upload.received != start or not data:
                return upload
            for at in range(0, len(data), PART_BYTES):
                part = upload.number, start + at, memoryview(data)[at : at + PART_BYTES]
                connection.execute("INSERT INTO key_parts VALUES (?, ?, ?)", part)
            connection.execute(
                "UPDATE key_sets SET received = ?, last_use = ? WHERE number = ?",
                [start + len(data), time.time(), upload.number],
            )
        return upload._replace(received=start + len(data))

    def checked(self, file: bytes) -> EvaluationKeys:
        keys = EvaluationKeys.deserialize(file)
        if keys._native.parameters != self._parameters:
            raise KeyMismatchError("the keys were made for a program with other parameters")
        return keys

    def _read(self, upload: Upload) -> bytes:
        parts, size = [], 0
        while size < upload.received:  # A part at a time, so that calls need not wait.
            with self._database.reading() as connection:
                query = "SELECT data FROM key_parts WHERE key_set = ? AND start = ?"
                row = connection.execute(query, [upload.number, size]).fetchone()
            if not (row and row[0]):
                break
            parts.append(row[0])
            size += len(row[0])
        return b"".join(parts)

    def complete(self, user: str, handle: str, upload: Upload) -> EvaluationKeys:
        """Checks an upload whose last part has come. A bad one is deleted."""
        file = self._read(upload)
        try:
            keys = self.checked(file)
            if handle_of(file) != handle:
                raise FormatError("the keys' checksum is not the handle that they were sent to")
        except Error:
            self.delete(user, handle)
            raise
        with self._database.writing() as connection:
            update = "UPDATE key_sets SET is_complete = 1 WHERE number = ?"
            connection.execute(update, [upload.number])
        return keys

    def add(self, user: str, file: bytes) -> str:
        """Stores a whole file that has been checked, and returns its handle."""
        handle = handle_of(file)
        with self._database.writing() as connection:
            self.delete(user, handle)
            upload = self.append(user, handle, 0, file)
            update = "UPDATE key_sets SET is_complete = 1 WHERE number = ?"
            connection.execute(update, [upload.number])
        return handle

    def load(self, upload: Upload) -> EvaluationKeys:
        try:
            return self.checked(self._read(upload))
        except FormatError as error:
            raise FormatError(f"the evaluation keys in {self._database.name}: {error}") from None

    def delete(self, user: str, handle: str) -> None:
        with self._database.writing() as connection:
            connection.execute("DELETE FROM key_sets WHERE user = ? AND handle = ?", [user, handle])
