"""Joins the values that different paths give to one variable.

Numbers and arrays are joined by a select. Lists, tuples, dicts and dataclasses of one structure are
joined item by item, into a copy: `(x, 1) if c else (y, 1)` is `(select(c, x, y), 1)`.
"""

import dataclasses
import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from types import CellType
from typing import Any

import numpy as np

from lutsmith.base.contents import attributes_of, base_of, contents_of, fill, lookup, slots_of
from lutsmith.base.locations import is_users
from lutsmith.base.numeric import NUMBERS
from lutsmith.control import journal
from lutsmith.control.journal import MOVE_OUT_ADVICE, UNBOUND
from lutsmith.errors import CompileError
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.values.memory import Storage
from lutsmith.values.operands import common_type, convert, operand
from lutsmith.values.plain_arrays import PlainArray, memory_of
from lutsmith.values.traced import Traced, builtin_choice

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


def has_own_operators(kind: type) -> bool:
    """Whether a subclass of a number or of text behaves in a way of its own."""
    return any(
        name.startswith("__") and name not in ("__new__", "__init__") and is_users(entry)
        for base in kind.__mro__
        for name, entry in vars(base).items()
    )


def _is_record(value: Any) -> bool:
    """Whether it is a dataclass that compares by value. By identity, a copy would equal nothing."""
    kind = type(value)
    by_value = dataclasses.is_dataclass(kind) and lookup(kind, "__eq__") is not object.__eq__
    return by_value and attributes_of(value) is not None


def _form(value: Any) -> Any:
    """A key that is equal for values that can be merged, or None if this one cannot be."""
    if type(value) in (Traced, int, bool, float):
        return getattr(value, "shape", ())
    if isinstance(value, _NUMERIC):
        return None if has_own_operators(type(value)) else getattr(value, "shape", ())
    if slots_of(value):
        return None
    if not isinstance(value, list | tuple | dict):
        return type(value) if _is_record(value) else None
    if attributes_of(value):
        return None  # Only its items would be merged, and not its attributes.
    contents = contents_of(value)
    factory = value.default_factory if isinstance(value, defaultdict) else None
    return type(value), list(contents) if isinstance(value, dict) else len(contents), factory


def parts(value: Any) -> Iterable[Any]:
    """The items or attributes that are merged when the value is."""
    if isinstance(value, list | tuple | dict):
        contents = contents_of(value)
        return list(contents.values() if isinstance(value, dict) else contents)
    return [attributes_of(value)] if _is_record(value) else []


def is_same(a: Any, b: Any) -> bool:
    alike = type(a) is type(b) and isinstance(a, _COMPARABLE)
    return a is b or (alike and not is_users(lookup(type(a), "__eq__")) and bool(a == b))


def combine(options: Sequence[Any], choose: Callable[[Sequence[Any]], Traced]) -> Any:
    """One of the options, which have one structure. `choose` picks among numbers or arrays."""
    first = options[0]
    if all(is_same(first, option) for option in options[1:]):
        return first
    options = [option.value if type(option) is PlainArray else option for option in options]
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
            chosen.storage.may_alias(memory_of(option))
    return chosen


def _combine_containers(options: Sequence[Any], choose: Callable[[Sequence[Any]], Traced]) -> Any:
    """The result is made without its class's methods, since Python would run none here."""
    first = options[0]
    if isinstance(first, tuple):
        columns = zip(*map(contents_of, options), strict=True)
        return tuple.__new__(type(first), [combine(column, choose) for column in columns])
    result = holder = (base_of(first) or object).__new__(type(first))
    if isinstance(first, defaultdict):
        result.default_factory = first.default_factory
    if not isinstance(first, list | dict):
        holder, options = attributes_of(result), list(map(attributes_of, options))
    rows = list(map(contents_of, options))
    if isinstance(holder, list):
        fill(holder, [combine(column, choose) for column in zip(*rows, strict=True)])
    else:
        keys = dict.fromkeys(itertools.chain(*rows))
        if any(len(row) != len(keys) for row in rows):
            refuse(f"an encrypted value would decide which attributes {_describe(first)} has")
        fill(holder, {key: combine([row[key] for row in rows], choose) for key in keys})
    journal.may_alias(journal.note_new(holder), list(options))
    return result


@dataclasses.dataclass
class Merge:
    """Selects by one condition, narrowing each side's value to what that side knows."""

    condition: Node
    facts: tuple[Facts, Facts]
    settles: bool
    """No guard is open afterwards, so the merged values are Python's own."""

    @unguarded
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
            trace.failure, trace.unmerged_variables[name] = failure, error.with_traceback(None)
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
            keys = [key for key in a | b if (key in a) != (key in b)] if isinstance(a, dict) else []
            refuse(
                f"the size or the keys of a {type(place).__name__} would depend on an encrypted"
                " condition" + "".join(f": only one side has {key!r}" for key in keys[:1]),
                f"assign to entries and attributes that exist already, or {MOVE_OUT_ADVICE}",
            )
        if isinstance(a, dict):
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
        return builtin_choice(Traced.new(ids, *common), options)
