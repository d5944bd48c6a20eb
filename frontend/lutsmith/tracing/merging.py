"""Joins the values that different paths give to one variable."""

import copy
import dataclasses
import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from types import CellType
from typing import Any

import numpy as np

from lutsmith.errors import CompileError
from lutsmith.numeric import NUMBERS
from lutsmith.tracing import journal
from lutsmith.tracing.drafts import Draft, memory_of
from lutsmith.tracing.graph import Node
from lutsmith.tracing.guards import Facts
from lutsmith.tracing.journal import MOVE_OUT, UNBOUND
from lutsmith.tracing.memory import Storage
from lutsmith.tracing.operands import common_type, convert, operand
from lutsmith.tracing.state import current, refuse
from lutsmith.tracing.values import Traced

_NUMERIC = (*NUMBERS, Traced, np.ndarray)
_COMPARABLE = (*NUMBERS, str, bytes, range, frozenset)


def _describe(value: Any) -> str:
    if isinstance(value, _NUMERIC):
        shape = getattr(value, "shape", ())
        return f"an array of shape {shape}" if shape else "a number"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)}"
    if isinstance(value, dict):
        return f"a dict of {list(value)}"
    return repr(value) if value is None or isinstance(value, str) else f"a {type(value).__name__}"


def _form(value: Any) -> Any:
    """Equal for the values that one encrypted value can stand for."""
    if isinstance(value, _NUMERIC):
        return getattr(value, "shape", ())
    if isinstance(value, list | tuple | dict):
        if getattr(value, "__dict__", None) or getattr(value, "__slots__", None):
            return None  # Only its items would be merged, and not its attributes.
        return type(value), list(value) if isinstance(value, dict) else len(value)
    return type(value) if dataclasses.is_dataclass(value) and hasattr(value, "__dict__") else None


def parts(value: Any) -> Iterable[Any]:
    """What merging a value goes on to merge."""
    if isinstance(value, list | tuple | dict):
        return value.values() if isinstance(value, dict) else value
    return [vars(value)] if isinstance(_form(value), type) else []


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and isinstance(a, _COMPARABLE) and bool(a == b))


def combine(options: Sequence[Any], choose: Callable[[Sequence[Any]], Traced]) -> Any:
    """One of the options, which have one structure. `choose` picks among numbers or arrays."""
    first = options[0]
    if all(_is_same(first, option) for option in options[1:]):
        return first
    options = [option.value if type(option) is Draft else option for option in options]
    first, form = options[0], _form(options[0])
    for option in options[1:]:
        if form is None or _form(option) != form:
            refuse(
                f"an encrypted value cannot choose between {_describe(first)} and"
                f" {_describe(option)}",
                "give every path numbers or arrays in the same shape and structure",
            )
    if not isinstance(first, _NUMERIC):
        return _combine_containers(options, choose)
    chosen = choose(options)
    if form:
        for option in options:
            chosen.storage.may_be(memory_of(option))
    return chosen


def _combine_containers(options: Sequence[Any], choose: Callable[[Sequence[Any]], Traced]) -> Any:
    first = options[0]
    if isinstance(first, tuple):
        items = [combine(column, choose) for column in zip(*options, strict=True)]
        return tuple.__new__(type(first), items)
    result = contents = copy.copy(first)
    if not isinstance(first, list | dict):
        contents, options = vars(result), [vars(option) for option in options]
    for key in range(len(contents)) if isinstance(contents, list) else list(contents):
        contents[key] = combine([option[key] for option in options], choose)
    journal.may_be(journal.born(contents), list(options))
    return result


@dataclasses.dataclass
class Merge:
    """Selects by one condition, narrowing each side's value to what that side knows."""

    condition: Node
    facts: tuple[Facts, Facts]
    settles: bool
    """No guard is open afterwards, so the merged values are Python's own."""

    def values(self, a: Any, b: Any) -> Any:
        return combine((a, b), self._numbers)

    def variables(self, name: str, a: Any, b: Any) -> Any:
        """A variable that cannot be merged is left unbound, which matters only if it is read."""
        if a is b:
            return a
        trace = current()
        failure = trace.failure
        try:
            if a is UNBOUND or b is UNBOUND:
                refuse("it is not assigned on every path", "give it a value before the branch")
            return self.values(a, b)
        except CompileError as error:
            trace.failure, trace.lost[name] = failure, error.with_traceback(None)
            return UNBOUND

    def states(self, place: Any, a: Any, b: Any) -> Any:
        """Merges two snapshots of an object that the sides have changed."""
        if type(place) is CellType:
            return self.variables("", a, b)
        if isinstance(place, Storage):
            array = self._numbers([Traced.new(ids, place.kind, bits) for ids, bits in (a, b)])
            return array.ids, array.fraction_bits
        if isinstance(place, set) and set(a) == set(b):
            return a
        if isinstance(place, set) or _form(a) != _form(b):
            refuse(
                f"the size or the keys of a {type(place).__name__} would depend on an encrypted"
                " condition",
                f"assign to entries that exist already, or {MOVE_OUT}",
            )
        if isinstance(place, dict):
            return {key: self.values(a[key], b[key]) for key in a}
        merged = list(a)
        for index in itertools.compress(itertools.count(), map(operator.is_not, a, b)):
            merged[index] = self.values(a[index], b[index])
        return merged

    def _numbers(self, options: Sequence[Any]) -> Traced:
        trace = current()
        operands = [operand(option) for option in options]
        common = common_type(operands)
        sides = []
        for value, facts in zip(operands, self.facts, strict=True):
            with trace.knowing(facts):
                sides.append(convert(value, *common))
        ids = sides[0].ids.copy("K")
        differs = ids != sides[1].ids
        if count := np.count_nonzero(differs):
            nodes = [trace.graph.gather(self.condition, np.zeros(count, int))]
            for side, facts in zip(sides, self.facts, strict=True):
                with trace.knowing(facts):
                    nodes.append(Traced.new(side.ids[differs]).node())
            node = trace.graph.select(*nodes)
            if self.settles:
                node = trace.graph.identity("settle", node, node.interval)
            ids[differs] = np.arange(node.start, node.start + count)
        return Traced.new(ids, *common)
