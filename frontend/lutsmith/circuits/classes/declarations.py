"""The names with which a class describes its state and its callers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NewType, TypeVar

from lutsmith.errors import ArgumentError

_Method = TypeVar("_Method", bound=Callable[..., Any])

OWNER = "owner"
"""The role of whoever has the secret key. It may call every method, and alone gets results."""

Caller = NewType("Caller", str)
"""Annotates a method's parameter that takes the name to which the caller's token was issued."""


@dataclass(frozen=True)
class StoreType:
    key: Any
    value: Any


class Store:
    """Annotates a field that is a table, as in `balances: ls.Store[str, ls.uint32]`.

    Its keys are public: `str`, `int` or tuples of them. Its values are encrypted, and a key that
    was never assigned reads as zero, or as a record's defaults.
    """

    def __class_getitem__(cls, types: Any) -> StoreType:
        if not (isinstance(types, tuple) and len(types) == 2):
            raise ArgumentError("Store takes two types, as in ls.Store[str, ls.uint32]")
        return StoreType(*types)


def checked_name(what: str, name: Any) -> str:
    """Of a user or a role. It is shown in lists and logs, so it must be one plain line."""
    if not (isinstance(name, str) and 0 < len(name) <= 200 and name.isprintable()):
        raise ArgumentError(f"{what} must be 1 to 200 printable characters, not {name!r:.60}")
    if name != name.strip():
        raise ArgumentError(f"{what} must not start or end with a space, as {name!r} does")
    return name


def allow(*roles: str) -> Callable[[_Method], _Method]:
    """Lets tokens of these roles call a method, as in `@ls.allow("voter")`. They get no result."""
    if not roles or callable(roles[0]):
        raise ArgumentError('allow takes the names of roles, as in @ls.allow("voter")')
    names = [checked_name("a role", role) for role in roles]

    def mark(method: _Method) -> _Method:
        vars(method)["_lutsmith_roles"] = [*roles_of(method), *names]
        return method

    return mark


def roles_of(method: Any) -> list[str]:
    return list(getattr(method, "_lutsmith_roles", ()))
