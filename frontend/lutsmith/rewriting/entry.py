"""Runs a Python function on the arguments of a trace."""

from typing import Any

from lutsmith.control import finalizers
from lutsmith.ir.trace import current
from lutsmith.rewriting import hooks
from lutsmith.rewriting.calling import calls, implicit_calls, reachable
from lutsmith.rewriting.language import (
    attributes,
    comparisons,
    instances,
    introspection,
    operators,
    subscripts,
)
from lutsmith.rewriting.library import (
    arguments,
    builtins,
    caches,
    containers,
    iterators,
    mathematics,
    ordering,
    ranges,
    records,
    tabulated,
    texts,
    variable_dicts,
    variable_sequences,
    variable_sets,
)
from lutsmith.rewriting.syntax.functions import HOOKS_CELL

HOOKS_CELL.cell_contents = hooks

# `arguments` and `containers` give general substitutes, which the others may replace.
for module in (
    *(arguments, containers, attributes, builtins, caches, comparisons, instances, introspection),
    *(operators, ordering, subscripts, records, mathematics, tabulated),
    *(iterators, ranges, texts, variable_dicts, variable_sequences, variable_sets),
):
    calls.substitute(module.SUBSTITUTES)


def call_rewritten(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    guard = current().guard
    with finalizers.finishing_generators(), guard.enforcing(implicit_calls.POLICY):
        guard.stays_on = reachable.hooks_may_test_a_type(function)
        guard.turn(guard.stays_on)
        return calls.callee(function)(*args, **kwargs)
