"""One of several values that have no common form, such as None and a number, or two strings."""

import enum
from collections.abc import Iterable
from typing import Any

from lutsmith.values.opaque import Opaque
from lutsmith.values.traced import Traced

_CONSTANTS = frozenset({type(None), bool, int, float, complex, str, bytes, range})


def is_constant(value: Any) -> bool:
    """Whether it is plain, cannot change, and can be a key."""
    kind = type(value)
    if kind is tuple or kind is frozenset:
        return all(map(is_constant, value))
    return kind in _CONSTANTS or issubclass(kind, enum.Enum)


def key_of(constant: Any) -> Any:
    """Tells apart the constants that only compare equal, such as 1 and True, or 0.0 and -0.0."""
    if type(constant) is tuple:
        return tuple(map(key_of, constant))
    if isinstance(constant, enum.Enum):
        return id(constant)
    return type(constant), repr(constant) if type(constant) in (float, complex) else constant


def are_characters(values: Iterable[Any]) -> bool:
    return all(type(value) is str and len(value) <= 1 for value in values)


class Choice(Opaque):
    """`options[index]`. An option that holds encrypted values is right only where it is chosen.

    A character is a choice among strings, whose index is its symbol; see text.py.
    """

    __slots__ = ("_options", "index")

    def __init__(self, index: Traced, options: dict[int, Any]) -> None:
        super().__init__()
        self.index, self._options = index, options

    @property
    def options(self) -> dict[int, Any]:
        """Those that the open conditions leave."""
        low, high = self.index.node().interval
        return {at: value for at, value in self._options.items() if low <= at <= high} or (
            self._options
        )

    def is_among(self, *kinds: type) -> bool:
        return all(type(value) in kinds for value in self.options.values())

    def is_constant(self) -> bool:
        return all(map(is_constant, self.options.values()))

    def describe(self) -> str:
        if self.is_among(float, int):
            return "a float that is computed from encrypted integers"
        return "a value that an encrypted condition chooses"


def choice_of(index: Traced | int, options: list[Any]) -> Any:
    """`options[index]`, as the object itself."""
    return options[index] if type(index) is int else Choice(index, dict(enumerate(options)))  # type: ignore[arg-type]
