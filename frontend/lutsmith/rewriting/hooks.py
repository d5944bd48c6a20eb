"""Everything that rewritten code calls."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.arrays.byte_strings import Bytes
from lutsmith.control import journal
from lutsmith.control.journal import note_new
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling.calls import callee
from lutsmith.rewriting.calling.native_code import check, check_outermost
from lutsmith.rewriting.language.attributes import Attributes, get_attribute, updating_attribute
from lutsmith.rewriting.language.comparisons import compare
from lutsmith.rewriting.language.frames import Frame
from lutsmith.rewriting.language.handlers import ContextManager, TryBody
from lutsmith.rewriting.language.instances import defined
from lutsmith.rewriting.language.iteration import delegated, each_unpacked, iterable, unpacked
from lutsmith.rewriting.language.logic import (
    boolean,
    conditional,
    conjunction,
    disjunction,
    first_of,
    negation,
    truth,
)
from lutsmith.rewriting.language.operators import augment, operate, unary
from lutsmith.rewriting.language.rolling import ends_trial, turns
from lutsmith.rewriting.language.subscripts import Subscripted
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.plain_arrays import is_encrypted

__all__ = [
    "Attributes", "ContextManager", "Frame", "Subscripted", "TryBody", "augment", "callee", "check",
    "check_outermost", "compare", "conditional", "conjunction", "defined", "delegated",
    "disjunction", "each_unpacked", "ends_trial", "first_of", "get_attribute", "iterable",
    "negation", "note_new", "operate", "turns", "unary", "unpacked", "updating_attribute",
]  # fmt: skip

KEY = np.s_
"""`KEY[...]` is what stands in the brackets."""


class _Names:
    def __getattr__(self, name: str) -> str:
        return name


NAME = _Names()
"""`NAME.__private` is that name, with the class's name in front as Python puts it."""


def rebinding(variables: Callable[[], Any]) -> None:
    """Comes before a statement that assigns variables which other functions share."""
    for cell in variables.__closure__ or ():
        journal.will_change(cell)


def bind(variable: Any, value: Any) -> Any:
    """`variable := value`."""
    if not variable.__closure__:
        (name,) = variable.__code__.co_names
        variable.__globals__[name] = storing_global(name, value)
        return value
    rebinding(variable)
    variable.__closure__[0].cell_contents = value
    return value


def storing_global(name: str, value: Any) -> Any:
    if current().sides or is_encrypted(value):
        refuse(f"the global {name} would depend on encrypted values", "return the value instead")
    return value


def stored_global(variable: Any) -> None:
    (name,) = variable.__code__.co_names
    storing_global(name, variable.__globals__.get(name))


def _plain_truth(cause: str, suggestion: str, test: Any) -> bool:
    if not isinstance(condition := truth(test), bool):
        refuse(cause, suggestion)
    return condition


asserted = functools.partial(
    _plain_truth,
    "this assertion may fail, and an encrypted program cannot raise",
    "promise the range with ls.assume, or return a flag",
)
keeps = functools.partial(
    _plain_truth,
    "an encrypted filter would give a collection of an encrypted length",
    "keep every item, as in [x if keep else 0 for x in items]",
)


def unless_false(test: Any) -> list[Any]:
    kept = boolean(test)
    return [] if kept is False else [kept]


def matched(subject: Any) -> Any:
    if is_encrypted(subject) or type(subject) is Bytes:
        refuse("an encrypted value can be matched only against values and _", "use if and elif")
    return check(subject)


class _RefusingStandIns(type):
    def __instancecheck__(cls, value: Any) -> bool:
        if isinstance(value, ArrayLike | Bytes):
            refuse("a pattern cannot test the type of an encrypted value or an array", "use if")
        return False


class RefusedIfStandIn(metaclass=_RefusingStandIns):
    """Matches nothing, and refuses the values that stand in for another type."""
