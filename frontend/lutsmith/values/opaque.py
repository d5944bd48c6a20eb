"""The stand-ins that only rewritten code can use.

Python would take `x is None` or `len(items)` from the stand-in itself, and be wrong. So once one
exists, all code that is not rewritten is searched for it first.
"""

from typing import Any, NoReturn

from lutsmith.ir.trace import current, refuse
from lutsmith.values.stand_ins import StandIn

_OPERATORS = "add sub mul truediv floordiv mod divmod pow lshift rshift and or xor matmul"
_SPECIAL_METHODS = """
    bool len iter contains getitem setitem delitem call index int float neg pos abs invert round
    eq ne lt le gt ge array copy deepcopy
"""


class Opaque(StandIn):
    __slots__ = ()

    def __init__(self) -> None:
        trace = current()
        if not trace.has_opaque:
            trace.has_opaque = trace.guard.stays_on = True
            if not trace.guard.is_paused:
                trace.guard.turn(True)

    def examples(self) -> list[Any]:
        self.refuse()

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        refuse(f"{self.describe()} is given to code that cannot take it", self.advice())

    def refuse_as_result(self) -> NoReturn:
        refuse(f"the function returns {self.describe()}", self.advice())

    def advice(self) -> str:
        return "write it in a file of your own, with the operations in the language reference"


def _refusing(self: Opaque, *args: Any, **kwargs: Any) -> NoReturn:
    self.refuse()


for _name in (*_SPECIAL_METHODS.split(), *(r + n for n in _OPERATORS.split() for r in ("", "r"))):
    setattr(Opaque, f"__{_name}__", _refusing)


class Maybe(Opaque):
    """What an iterator gives for an item that Python has only if a condition holds."""

    __slots__ = ("_condition", "_value", "is_in_place")

    def __init__(self, condition: Any, value: Any, is_in_place: bool = False) -> None:
        super().__init__()
        self._condition, self._value = condition, value
        self.is_in_place = is_in_place
        """Whether no gap is around it; see `Step`."""
        current().unclaimed.add(self)
        current().has_open_guards = True

    def claim(self) -> tuple[Any, Any]:
        """The condition and the item. One that nobody claims fails the compilation."""
        current().unclaimed.discard(self)
        return self._condition, self._value

    def describe(self) -> str:
        return "an iterator with an encrypted number of items"

    def advice(self) -> str:
        return "make a list of it first"
