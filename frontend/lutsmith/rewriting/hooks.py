"""Everything that rewritten code calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.control import journal
from lutsmith.control.journal import note_new
from lutsmith.control.status import Handler
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling.calls import callee
from lutsmith.rewriting.calling.data import holds_encrypted
from lutsmith.rewriting.calling.native_code import check, check_outermost
from lutsmith.rewriting.language.attributes import Attributes, get_attribute, updating_attribute
from lutsmith.rewriting.language.collecting import concatenation, each_unpacked, listed, unpacked
from lutsmith.rewriting.language.comparisons import compare
from lutsmith.rewriting.language.comprehensions import each, each_under, item_under, passing
from lutsmith.rewriting.language.formatting import formatted, joined_text
from lutsmith.rewriting.language.frames import Frame
from lutsmith.rewriting.language.generators import Output
from lutsmith.rewriting.language.handlers import (
    Attempt,
    ContextManager,
    cleanup,
    raise_again,
    raising,
)
from lutsmith.rewriting.language.instances import defined
from lutsmith.rewriting.language.iteration import iterable
from lutsmith.rewriting.language.keyed import dict_of, pairs_of, set_of
from lutsmith.rewriting.language.logic import (
    boolean,
    conditional,
    conjunction,
    disjunction,
    negation,
)
from lutsmith.rewriting.language.loops import Loop
from lutsmith.rewriting.language.operators import augment, operate, unary
from lutsmith.rewriting.language.rolling import ends_trial, turns
from lutsmith.rewriting.language.subscripts import Subscripted, item_to_change
from lutsmith.rewriting.language.variables import bound
from lutsmith.rewriting.library.in_python import has_items
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.items import is_variable
from lutsmith.values.plain_arrays import is_encrypted
from lutsmith.values.text import Text

__all__ = [
    "Attempt", "Attributes", "ContextManager", "Frame", "Handler", "Loop",
    "Output", "Subscripted", "augment", "bound", "callee", "check", "check_outermost", "cleanup",
    "compare", "concatenation", "conditional", "conjunction", "defined", "dict_of", "disjunction",
    "each", "each_under", "each_unpacked", "ends_trial", "formatted", "get_attribute", "has_items",
    "item_to_change", "item_under", "iterable", "joined_text", "listed", "negation", "note_new",
    "operate", "pairs_of", "passing", "raise_again", "raising", "set_of", "turns", "unary",
    "unpacked", "updating_attribute",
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
    if current().sides or holds_encrypted(value):
        refuse(f"the global {name} would depend on encrypted values", "return the value instead")
    return value


def stored_global(variable: Any) -> None:
    (name,) = variable.__code__.co_names
    storing_global(name, variable.__globals__.get(name))


def assertion_error() -> type:
    """The class itself, whatever the name means to the program."""
    return AssertionError


def unless_false(test: Any) -> list[Any]:
    kept = boolean(test)
    return [] if kept is False else [kept]


def matched(subject: Any) -> Any:
    if is_encrypted(subject) or type(subject) is Text or is_variable(subject):
        refuse(
            "an encrypted value can be matched only against values, names and sequences without *",
            "use if and elif",
        )
    return check(subject)


class _RefusingStandIns(type):
    def __instancecheck__(cls, value: Any) -> bool:
        if isinstance(value, ArrayLike | Text):
            refuse("a pattern cannot test the type of an encrypted value or an array", "use if")
        return False


class RefusedIfStandIn(metaclass=_RefusingStandIns):
    """Matches nothing, and refuses the values that stand in for another type."""
