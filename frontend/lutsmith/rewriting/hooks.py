"""Everything that rewritten code calls."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.rewriting.builtins import first_of
from lutsmith.rewriting.calls import callee
from lutsmith.rewriting.frames import Frame
from lutsmith.rewriting.logic import (
    boolean,
    compare,
    conditional,
    conjunction,
    disjunction,
    negation,
)
from lutsmith.rewriting.objects import augment, operate, reading, unary, writing
from lutsmith.rewriting.patterns import Probe
from lutsmith.rewriting.places import Place
from lutsmith.tracing import journal
from lutsmith.tracing.branching import truth
from lutsmith.tracing.drafts import is_encrypted
from lutsmith.tracing.effects import consume, touch
from lutsmith.tracing.journal import born
from lutsmith.tracing.state import current, refuse

__all__ = [
    "Frame", "Place", "Probe", "augment", "born", "callee", "compare", "conditional",
    "conjunction", "consume", "disjunction", "first_of", "negation", "operate", "reading", "touch",
    "unary", "writing",
]  # fmt: skip

KEY = np.s_
"""`KEY[...]` is what stands in the brackets."""


def rebinding(variables: Callable[[], Any]) -> None:
    """Comes before a statement that assigns variables which other functions share."""
    for cell in variables.__closure__ or ():
        journal.will_change(cell)


def bind(variable: Any, value: Any) -> Any:
    """`variable := value`."""
    rebinding(variable)
    variable.__closure__[0].cell_contents = value
    return value


def stored_global(variable: Any) -> None:
    (name,) = variable.__code__.co_names
    if current().sides or is_encrypted(variable.__globals__.get(name)):
        refuse(f"the global {name} would depend on encrypted values", "return the value instead")


def _plain(test: Any, cause: str, suggestion: str) -> bool:
    if not isinstance(condition := truth(test), bool):
        refuse(cause, suggestion)
    return condition


def asserted(test: Any) -> bool:
    return _plain(
        test,
        "this assertion may fail, and an encrypted program cannot raise",
        "promise the range with ls.assume, or return a flag",
    )


def keeps(test: Any) -> bool:
    return _plain(
        test,
        "an encrypted filter would give a collection of an encrypted length",
        "keep every item, as in [x if keep else 0 for x in items]",
    )


def unless_false(test: Any) -> list[Any]:
    kept = boolean(test)
    return [] if kept is False else [kept]


def matched(subject: Any) -> Any:
    if is_encrypted(subject):
        refuse("an encrypted value can be matched only against numbers and _", "use if and elif")
    return subject
