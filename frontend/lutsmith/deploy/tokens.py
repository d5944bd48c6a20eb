"""A token for each user. The database holds only its hash, so a copy of that lets nobody in."""

import datetime
import hashlib
import json
import secrets
from collections.abc import Iterable
from typing import NamedTuple

from lutsmith.circuits.classes.declarations import OWNER, checked_name
from lutsmith.circuits.state.database import Database
from lutsmith.errors import ArgumentError


class User(NamedTuple):
    name: str
    roles: list[str]

    @property
    def is_owner(self) -> bool:
        return OWNER in self.roles


THE_OWNER = User(OWNER, [OWNER])
"""Whoever presents the token that the server was started with."""


def new_token() -> str:
    return secrets.token_hex(24)


def _digest(token: str) -> bytes:
    """A token has 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).digest()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, roles: Iterable[str]) -> str:
        """Returns the token, which cannot be found again."""
        listed = sorted({checked_name("a role", role) for role in roles})
        if checked_name("a user's name", name) == OWNER and OWNER not in listed:
            raise ArgumentError(f"only a token with the role {OWNER} may have that name")
        token, now = new_token(), datetime.datetime.now(datetime.timezone.utc)
        row = name, _digest(token), json.dumps(listed), now.strftime("%Y-%m-%d %H:%M:%SZ")
        with self._database.writing() as connection:
            if not connection.execute(
                "INSERT OR IGNORE INTO tokens VALUES (?, ?, ?, ?)", row
            ).rowcount:
                raise ArgumentError(f"{name} has a token already; to replace it, revoke it first")
        return token

    def revoke(self, name: str) -> None:
        with self._database.writing() as connection:
            if not connection.execute("DELETE FROM tokens WHERE name = ?", [name]).rowcount:
                raise ArgumentError(f"there is no token for {name!r}")

    def users(self) -> list[tuple[User, str]]:
        """Each with when its token was made."""
        with self._database.reading() as connection:
            rows = connection.execute("SELECT name, roles, created FROM tokens ORDER BY name")
            return [(User(name, json.loads(roles)), created) for name, roles, created in rows]

    def user_of(self, token: str) -> User | None:
        with self._database.reading() as connection:
            query = "SELECT name, roles FROM tokens WHERE digest = ?"
            row = connection.execute(query, [_digest(token)]).fetchone()
        return User(row[0], json.loads(row[1])) if row else None
