"""Keeps a value that stands in for another from answering as the object that it really is.

Rewritten code asks the hooks for a value's type. This is for all other code, which would take
`repr(x)` or `isinstance(x, int)` from `object`.
"""

import re
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

from lutsmith.ir.trace import active, is_third_party, refuse

_DEBUGGERS = ("bdb", "pdb", "pydev", "_pydev", "debugpy")
# These read a class on their caller's behalf.
_TYPE_TESTERS = ("abc", "functools", "typing")
_TERMS = {
    **{"Traced": "an encrypted number", "Text": "encrypted text", "PlainArray": "an array"},
    **{"Choice": "a value that a condition chooses", "Unwritten": "encrypted text"},
}


def in_users_terms(message: str) -> str:
    """One of Python's messages, without the names of the stand-ins' classes."""
    return re.sub(
        rf"(?:Object of type )?'?\b(?:[\w.]+\.)?({'|'.join(_TERMS)})\b'?",
        lambda found: _TERMS[found[1]],
        message,
    )


def refuse_unknown_type() -> NoReturn:
    refuse(
        "this encrypted number comes from an array, a table or a choice, so its type may be one"
        " of several",
        "test against numbers.Integral or numbers.Real, or convert it first, as in int(x)",
    )


def _check_unread() -> None:
    """Only `print` and debuggers may get a description. The program would take it for the value."""
    if not (trace := active()) or trace.is_printing:
        return
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not trace.run.__code__:
        if str(frame.f_globals.get("__name__")).startswith(_DEBUGGERS):
            return
        frame = frame.f_back
    refuse(
        "an encrypted value is written as text by code that cannot take it",
        "use str(x) or an f-string, or return it and print the decrypted result",
    )


class StandIn:
    __slots__ = ()

    def examples(self) -> list[Any]:
        """A plain value of each type that Python may have here."""
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` and class patterns read this when the real type does not match."""
        frame: Any = sys._getframe(1)
        while frame.f_globals.get("__name__") in _TYPE_TESTERS:
            frame = frame.f_back
        if is_third_party(frame.f_code.co_filename):
            return type(self)
        first, *others = self.examples()
        return refuse_unknown_type() if others else type(first)

    def __repr__(self) -> str:
        _check_unread()
        return self.describe()

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __dir__(self) -> Iterable[str]:
        _check_unread()
        return super().__dir__()

    def __sizeof__(self) -> int:
        _check_unread()
        return super().__sizeof__()

    def __reduce_ex__(self, protocol: Any) -> Any:
        refuse("an encrypted value cannot be pickled", "return it, and pickle the decrypted result")


class PublicText(StandIn):
    """A `str` that the server will know, but only when a method is called.

    Its special methods may return encrypted values, so rewritten code calls them itself.
    """

    expression: list[Any]
    outline: str

    def examples(self) -> list[Any]:
        return [""]

    def describe(self) -> str:
        return "<public text>"
