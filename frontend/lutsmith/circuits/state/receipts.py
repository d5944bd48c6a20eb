"""A call that changes the state leaves a receipt, so that sending it again changes nothing."""

import hashlib
import json
from dataclasses import dataclass

from lutsmith.circuits.classes.declarations import checked_name
from lutsmith.circuits.state.calls import Call
from lutsmith.circuits.state.database import Database
from lutsmith.circuits.stored import Value, join_values
from lutsmith.errors import ArgumentError

KEPT_FOR_EACH_USER = 1000
"""The latest so many. It bounds the file, and a client repeats only its recent calls."""


@dataclass(frozen=True)
class Receipt:
    user: str
    key: str
    request: bytes
    """A digest of the method and its arguments."""

    @staticmethod
    def of(user: str, key: str, call: Call, values: list[Value]) -> "Receipt":
        clear = [None if x is None else list(map(int, x)) for x in call.clear]
        digest = hashlib.sha256(json.dumps([call.function.name, call.texts, clear]).encode())
        digest.update(join_values(values))
        return Receipt(user, checked_name("an idempotency key", key), digest.digest())

    def earlier_result(self, database: Database) -> bytes | None:
        with database.reading() as connection:
            query = "SELECT request, result FROM receipts WHERE user = ? AND key = ?"
            row = connection.execute(query, [self.user, self.key]).fetchone()
        if row and row[0] != self.request:
            raise ArgumentError(
                f"the idempotency key {self.key!r} was used for another call; to repeat a call,"
                " send the very same encrypted values"
            )
        return row and row[1]  # type: ignore[no-any-return]

    def record(self, database: Database, result: bytes) -> None:
        with database.writing() as connection:
            row = self.user, self.key, self.request, result
            connection.execute("INSERT INTO receipts VALUES (NULL, ?, ?, ?, ?)", row)
            connection.execute(
                "DELETE FROM receipts WHERE number IN (SELECT number FROM receipts WHERE user = ?"
                " ORDER BY number DESC LIMIT -1 OFFSET ?)",
                [self.user, KEPT_FOR_EACH_USER],
            )
