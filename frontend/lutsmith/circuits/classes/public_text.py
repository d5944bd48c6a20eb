"""What a method sees of a public `str`, whose value is not known until the call."""

import functools
from typing import Any

from lutsmith.circuits.classes.expressions import TEXT_METHODS, TEXT_TESTS, Expression
from lutsmith.circuits.classes.needs import Call
from lutsmith.control.branching import as_value, negated, truth_of_array
from lutsmith.ir.trace import refuse, refusing, unguarded
from lutsmith.values.stand_ins import PublicText, StandIn
from lutsmith.values.text import UNKNOWN, Unwritten, outline_of
from lutsmith.values.traced import Traced

_CAUSE = "a public str is not known until the call, so it cannot be used in this way"
_ADVICE = "use ==, <, in, +, len, or methods such as lower and startswith"


def _is_public_text(value: Any) -> bool:
    return issubclass(type(value), str | PublicText)


def _expression(value: Any) -> Expression:
    if not _is_public_text(value):
        refuse("a public str meets a value that is no public str", _ADVICE)
    return value.expression if type(value) is Name else ["constant", str.__str__(value)]


def _not(answer: Any) -> Any:
    return as_value(negated(truth_of_array(answer))) if type(answer) is Traced else not answer


class Name(PublicText):
    def __init__(self, call: Call, expression: Expression, outline: str = UNKNOWN) -> None:
        self._call, self.expression, self.outline = call, expression, outline

    @unguarded
    def _ask(self, operation: str, *texts: Any) -> Any:
        return self._call.ask([operation, *map(_expression, texts)])

    def _derived(self, operation: str, *texts: Any) -> "Name":
        return Name(self._call, [operation, *map(_expression, texts)])

    def _joined(self, a: Any, b: Any) -> Any:
        outline = outline_of(a) + outline_of(b)
        if not (_is_public_text(a) and _is_public_text(b)):
            return Unwritten(outline)
        return Name(self._call, ["add", _expression(a), _expression(b)], outline)

    def __eq__(self, other: Any) -> Any:
        is_unlike = not (_is_public_text(other) or issubclass(type(other), StandIn))
        return not is_unlike and self._ask("equal", self, other)

    def __ne__(self, other: Any) -> Any:
        return _not(self == other)

    def __lt__(self, other: Any) -> Any:
        return self._ask("less", self, other)

    def __gt__(self, other: Any) -> Any:
        return self._ask("less", other, self)

    def __le__(self, other: Any) -> Any:
        return _not(self > other)

    def __ge__(self, other: Any) -> Any:
        return _not(self < other)

    def __contains__(self, part: Any) -> Any:
        return self._ask("contains", self, part)

    def __len__(self) -> Any:
        return self._ask("len", self)

    def __bool__(self) -> Any:
        return self != ""

    def __add__(self, other: Any) -> Any:
        return self._joined(self, other)

    def __radd__(self, other: Any) -> Any:
        return self._joined(other, self)

    def __format__(self, specification: str) -> Any:
        return Unwritten() if specification else self

    def __str__(self) -> Any:
        return self

    def __repr__(self) -> Any:
        return Unwritten()

    def __getattr__(self, name: str) -> Any:
        if name not in (*TEXT_METHODS, *TEXT_TESTS):
            return refuse(_CAUSE, _ADVICE) if hasattr("", name) else getattr("", name)
        return functools.partial(self._ask if name in TEXT_TESTS else self._derived, name, self)

    __hash__ = __iter__ = __getitem__ = __int__ = __mul__ = refusing(_CAUSE, _ADVICE)
