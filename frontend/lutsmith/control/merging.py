"""Joins what the two sides of one condition give to a variable, or do to an object."""

import dataclasses
import itertools
import operator
from collections.abc import Sequence
from types import CellType
from typing import Any

import numpy as np

from lutsmith.base.contents import base_of
from lutsmith.control import journal
from lutsmith.control.combining import combine, combine_contents
from lutsmith.control.journal import MOVE_OUT_ADVICE, UNBOUND
from lutsmith.errors import CompileError
from lutsmith.ir.facts import Facts
from lutsmith.ir.graph import Node
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.values.items import holds_items, items_in
from lutsmith.values.memory import Storage
from lutsmith.values.operands import common_type, convert, operand
from lutsmith.values.stand_ins import StandIn
from lutsmith.values.traced import Traced, taken_from


@dataclasses.dataclass(eq=False, repr=False)
class PartlyBound(StandIn):
    """A variable that only some paths have assigned. It is merged when it is read."""

    merge: "Merge"
    sides: tuple[Any, Any]
    resolved: tuple[Any, Any] | None = None

    def examples(self) -> list[Any]:
        refuse(f"{self.describe()} is used here", "give it a value before the branch")

    def describe(self) -> str:
        return "a variable that is not assigned on every path"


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

    def variables(self, name: str, a: Any, b: Any, is_read_by_hook: bool = False) -> Any:
        """A variable that cannot be merged is left unbound, which matters only if it is read."""
        if a is b:
            return a
        is_partial = any(side is UNBOUND or type(side) is PartlyBound for side in (a, b))
        trace = current()
        # One that an earlier merge or a loop's trial has unbound may have a value in Python.
        if is_partial and is_read_by_hook and not (trace.trial or name in trace.unmerged_variables):
            return PartlyBound(self, (a, b))
        failure = trace.failure
        try:
            if is_partial:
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
        if not base_of(place) or id(place) in current().namespaces:
            for name in a.keys() ^ b.keys():
                refuse(
                    f"an encrypted condition would decide whether an object has {name!r}",
                    f"give the attribute a value before the branch, or {MOVE_OUT_ADVICE}",
                )
            return {name: self.values(a[name], b[name]) for name in a}
        if isinstance(place, dict | set) or len(a) != len(b) or holds_items(a) or holds_items(b):
            contents = combine_contents(type(place), (a, b), self._numbers)
            if (items := items_in(contents)) is not None:
                items.origin = self.condition, a, b
            return contents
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
            if self.settles and not trace.has_open_guards:
                node = trace.graph.identity("settle", node, node.interval)
            ids[differs] = np.arange(node.start, node.start + count)
        return taken_from(Traced.new(ids, *common), options)


@unguarded
def undo_decided_merges() -> None:
    """Gives each container back what one side left in it, where the open conditions say which.

    So in `while stack: stack.pop()`, each turn sees the stack shrink, and the loop ends.
    """
    trace = current()
    for container, _ in list(trace.resized.values()):
        while (items := items_in(container)) is not None and items.origin:
            condition, *sides = items.origin
            if (holds := trace.facts.truth_of(condition)) is None:
                break
            journal.save(container)
            journal.restore(container, sides[not holds])
