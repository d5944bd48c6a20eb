"""The SQLite file of a server: a service's fields, evaluation keys, and tokens."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lutsmith.circuits.stored import PathLike
from lutsmith.errors import StateError

_APPLICATION_ID = int.from_bytes(b"LUTS", "big")
VERSION = 1
LOCK_WAIT_SECONDS = 5.0
_MAX_LOG_BYTES = 2**23

_TABLES = (
    "settings (name TEXT PRIMARY KEY, value NOT NULL)",
    "cells (field TEXT, key TEXT, port TEXT, value BLOB NOT NULL, PRIMARY KEY (field, key, port))",
    "receipts (number INTEGER PRIMARY KEY, user TEXT, key TEXT, request BLOB, result BLOB,"
    " UNIQUE (user, key))",
    "key_sets (number INTEGER PRIMARY KEY AUTOINCREMENT, user TEXT, handle TEXT, received INTEGER,"
    " is_complete INTEGER, last_use REAL, UNIQUE (user, handle))",
    "key_parts (key_set INTEGER REFERENCES key_sets ON DELETE CASCADE, start INTEGER, data BLOB,"
    " PRIMARY KEY (key_set, start))",
    "tokens (name TEXT PRIMARY KEY, digest BLOB UNIQUE, roles TEXT, created TEXT)",
)


class Database:
    """Any thread may use it. They take turns, so a transaction must be short."""

    def __init__(self, path: PathLike | None, must_exist: bool = False) -> None:
        """With no path, it is a temporary file that vanishes with the process."""
        # A server's errors reach its clients, so they name no directory.
        self.name = "the temporary database" if path is None else os.path.basename(path)
        self.is_temporary = path is None
        self._lock = threading.RLock()
        # An absolute path is never one of SQLite's special names, such as ":memory:".
        file = self._file = "" if path is None else os.path.abspath(path)
        if file and not os.path.exists(file):
            if must_exist:
                raise StateError(f"{path} does not exist")
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        with self._explaining():
            self._connection = sqlite3.connect(
                file, LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _is_new(self) -> bool:
        execute = self._connection.execute
        (application,) = execute("PRAGMA application_id").fetchone()
        (version,) = execute("PRAGMA user_version").fetchone()
        if not application and not execute("SELECT 1 FROM sqlite_master").fetchone():
            return True
        if application != _APPLICATION_ID:
            raise StateError(f"{self.name} is another program's database")
        if version > VERSION:
            raise StateError(
                f"{self.name} is of version {version}, and this Lutsmith reads up to {VERSION}:"
                " upgrade Lutsmith"
            )
        return False

    def _prepare(self) -> None:
        with self.reading():
            is_new = self._is_new()
        with self._explaining():
            # With FULL, a commit returns only once the log is on the disk.
            for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
                self._connection.execute(f"PRAGMA {setting}")
            self._connection.execute(f"PRAGMA journal_size_limit = {_MAX_LOG_BYTES}")
        if is_new:
            with self.writing() as connection:
                for table in _TABLES if self._is_new() else ():
                    connection.execute(f"CREATE TABLE {table}")
                connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                connection.execute(f"PRAGMA user_version = {VERSION}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StateError(f"cannot use {self.name}: {error}") from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining():
            connection = self._connection
            if connection.in_transaction:
                yield connection
                return
            connection.execute(begin)
            try:
                yield connection
                connection.execute("COMMIT")
            finally:
                connection.rollback()

    def reading(self) -> Any:
        """For a `with` statement, in which every query sees the same contents."""
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """For a `with` statement. When that ends, its changes are durable, or else all undone."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection
            connection.execute("DELETE FROM settings WHERE name = 'is_copy'")

    def setting(self, name: str) -> Any:
        with self.reading() as connection:
            row = connection.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def set(self, name: str, value: str | bytes) -> None:
        with self.writing() as connection:
            connection.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])

    def back_up(self, copy: PathLike, force: bool = False) -> None:
        """Writes the contents at one moment, while other processes go on writing."""
        target = Path(copy)
        if target.exists() and not force:
            raise StateError(f"{target} exists already; to replace an earlier copy, use --force")
        # SQLite would replay the log onto the copy.
        if Path(f"{target}-wal").exists():
            raise StateError(f"{target} is in use, or has left its log: choose another name")
        if target.exists():
            with closing(Database(target)) as earlier:
                has_own_keys = earlier.setting("key_set") in (None, self.setting("key_set"))
                if not (earlier.setting("is_copy") and has_own_keys):
                    raise StateError(f"{target} is not an unchanged copy of {self.name}")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lutsmith-") as folder:
            (partial := Path(folder, "copy")).touch(0o600)
            with self._lock, self._explaining(), closing(sqlite3.connect(partial)) as other:
                self._connection.backup(other)
                with other:
                    other.execute("REPLACE INTO settings VALUES ('is_copy', 1)")
            partial.replace(target)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
