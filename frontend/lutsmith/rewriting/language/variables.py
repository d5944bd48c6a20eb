"""Reads a variable that only some paths have assigned."""

from dataclasses import replace
from typing import Any

from lutsmith.control import status
from lutsmith.control.branching import Condition, either
from lutsmith.control.journal import UNBOUND
from lutsmith.control.merging import PartlyBound
from lutsmith.ir.trace import current, unguarded
from lutsmith.values.choices import is_constant
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced


def _cannot_change(value: Any) -> bool:
    return is_constant(value) or type(value) is Text or (type(value) is Traced and not value.ndim)


@unguarded
def _resolved(variable: PartlyBound) -> tuple[Condition, Any]:
    """Whether it has a value, and that value. A loop's chain is too long to recurse on."""
    known: dict[int, tuple[Condition, Any]] = {}
    pending = [variable]
    while pending:
        partial = pending[-1]
        sides = [side for side in partial.sides if type(side) is PartlyBound]
        if not partial.resolved and (left := [side for side in sides if id(side) not in known]):
            pending += left
            continue
        if not (result := partial.resolved):
            pairs = [known.get(id(side), (side is not UNBOUND, side)) for side in partial.sides]
            (has_a, a), (has_b, b) = pairs
            merge = replace(partial.merge, settles=False)
            value = a if has_b is False else b if has_a is False else merge.values(a, b)
            result = either(merge.condition, has_a, has_b), value
            partial.resolved = result if _cannot_change(value) else None
        known[id(pending.pop())] = result
    return known[id(variable)]


def bound(value: Any, name: str) -> Any:
    if type(value) is not PartlyBound:
        return value
    trace = current()
    if trace.trial:
        value.examples()
    trace.has_open_guards = True
    has_value, value = _resolved(value)
    status.require(has_value, UnboundLocalError(f"the variable '{name}' has no value"))
    return value
