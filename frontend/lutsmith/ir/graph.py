"""The operations of one traced function.

Every element that an operation produces has an id. A traced array is a NumPy array of ids, so
NumPy itself does the slicing, reshaping and aliasing, and a gather appears only when an operation
needs the elements in one flat tensor.
"""

import bisect
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lutsmith import _ranges
from lutsmith.base import limits
from lutsmith.base.numeric import Array, compact, extent
from lutsmith.errors import CompileError, Location
from lutsmith.ir import intervals
from lutsmith.ir.intervals import Interval
from lutsmith.ir.reals.bounds import Real, derive

ZERO = 0
"""The id of the constant 0, so that NumPy's own zero padding pads with it."""

IDENTITIES = ("narrow", "nonzero", "settle", "assume")
"""The ops that equal their operand on the path taken."""

_COMMUTATIVE = {"add", "mul", "and", "or", "xor", "min", "max", "equal"}


@dataclass(eq=False, slots=True)
class Node:
    """An op of the fhe dialect, or an argument."""

    name: str
    operands: Sequence["Node"]
    size: int
    interval: Interval
    attributes: dict[str, Any]
    start: int
    """The id of its first element."""
    value_number: int
    """Equal for scalars that are the same expression, so that a fact about one holds for all."""
    location: Location
    prefer: str | None
    is_check: bool
    real: Real | None = None
    """Set if its elements need not be whole numbers; see `reals`."""

    def as_real(self) -> Real:
        return self.real or Real.of_integers(self.interval, self.name == "nonzero")

    def __repr__(self) -> str:
        return f"<{self.name} {self.size} x {self.interval}>"


class Graph:
    def __init__(self, locate: Callable[[], Location]) -> None:
        self.nodes: list[Node] = []
        self.locate = locate
        self.prefer: str | None = None
        self.is_checking = False
        self.loops = 0
        """How many have been rolled."""
        self._discarded: set[Node] = set()
        self._starts = [0]
        self._numbers: dict[Hashable, int] = {}
        self._scalars: dict[int, Node] = {}
        self._tables: dict[Hashable, Array] = {}
        self.scalar(0)

    def add(
        self, name: str, operands: Sequence[Node], size: int, interval: Interval, **attributes: Any
    ) -> Node:
        """The node is real if it is given `real=`, or if it computes with a real operand."""
        if len(self.nodes) >= limits.OPERATIONS:
            raise CompileError(
                f"the function has more than {limits.OPERATIONS:,} operations",
                "work on whole arrays, which count as one operation, instead of looping",
                self.locate(),
            )
        real: Real | None = attributes.pop("real", None)
        if not real and name != "floor" and any(operand.real for operand in operands):
            real = derive(name, [operand.as_real() for operand in operands])
        start, interval = self._starts[-1], real.interval if real else intervals.saturate(*interval)
        context = self.locate(), self.prefer, self.is_checking
        node = Node(name, operands, size, interval, attributes, start, start, *context, real)
        self.nodes.append(node)
        self._starts.append(start + size)
        return node

    def discard(self, first: int) -> None:
        """Leaves the nodes from this one on out of the function. Nothing may read them."""
        self._discarded.update(node for node in self.nodes[first:] if node.name != "constant")

    def kept_nodes(self) -> list[Node]:
        return [node for node in self.nodes if node not in self._discarded]

    def value_number(self, name: str, *operands: Any) -> int:
        """The value number of an expression, whether or not it has been computed."""
        key = (name, *sorted(operands)) if name in _COMMUTATIVE else (name, *operands)
        return self._numbers.setdefault(key, ~len(self._numbers))

    def scalar(self, value: int) -> Node:
        if value not in self._scalars:
            values = compact(np.array([value], dtype=object))
            self._scalars[value] = self.add("constant", (), 1, (value, value), values=values)
        return self._scalars[value]

    def constant(self, values: Array) -> Node:
        """`values` is flat and compact."""
        if values.size == 1:
            return self.scalar(int(values[0]))
        return self.add("constant", (), values.size, extent(values), values=values.copy())

    def _shared(self, values: Array) -> Array:
        """One unchanging copy for all the lookups in equal tables."""
        contents = tuple(values.flat) if values.dtype == object else values.tobytes()
        key = values.shape, values.dtype, contents
        if key not in self._tables:
            self._tables[key] = values.copy()
        return self._tables[key]

    def binary(self, name: str, a: Node, b: Node) -> Node:
        interval = _ranges.BINARY[name](a.interval, b.interval)
        if name == "mul" and a.value_number == b.value_number:
            b, interval = a, intervals.square(a.interval)
        node = self.add(name, (a, b), a.size, interval)
        if node.size == 1:
            node.value_number = self.value_number(name, a.value_number, b.value_number)
        return node

    def lookup(self, indices: Sequence[Node], tables: Array, **attributes: Any) -> Node:
        """The tables hold integers, unless the node is given `real=`."""
        interval = attributes["real"].interval if "real" in attributes else extent(tables)
        tables = self._shared(tables)
        node = self.add("lookup", indices, indices[0].size, interval, tables=tables, **attributes)
        if node.size == 1:
            table = id(tables), *attributes["origins"].tolist()
            numbers = (index.value_number for index in indices)
            node.value_number = self.value_number("lookup", table, *numbers)
        return node

    def pick(self, entries: Node, index: Node, ids: Array, **attributes: Any) -> Node:
        """`ids` are those of the entries."""
        node = self.add("pick", (entries, index), index.size, entries.interval, **attributes)
        if node.size == 1:
            node.value_number = self.value_number("pick", ids.tobytes(), index.value_number)
        return node

    def select(self, condition: Node, a: Node, b: Node) -> Node:
        node = self.add("select", (condition, a, b), a.size, intervals.hull(a.interval, b.interval))
        if node.size == 1 and not node.real:
            numbers = (operand.value_number for operand in node.operands)
            node.value_number = self.value_number("select", *numbers)
        return node

    def identity(self, name: str, node: Node, interval: Interval, **attributes: Any) -> Node:
        """An op that equals its operand on the path taken."""
        result = self.add(name, (node,), node.size, interval, **attributes)
        result.value_number = node.value_number
        return result

    def within(self, name: str, node: Node, low: int, high: int) -> Node:
        """An `assume` or a `narrow` of the node to a range."""
        interval = intervals.overlap(node.interval, (low, high)) or (low, high)
        return self.identity(name, node, interval, low=low, high=high)

    def owner(self, element: int) -> Node:
        return self.nodes[bisect.bisect_right(self._starts, element) - 1]

    def element(self, element: int) -> Node:
        """The scalar that has this id."""
        owner = self.owner(element)
        if owner.size == 1:
            return owner
        node = self.gather(owner, np.array([element - owner.start]))
        if node.name == "gather":
            node.value_number = element
        return node

    def gather(self, node: Node, positions: Array) -> Node:
        if positions.size == node.size and np.array_equal(positions, np.arange(node.size)):
            return node
        if node.name == "constant":
            return self.constant(node.attributes["values"][positions])
        return self.add("gather", (node,), positions.size, node.interval, indices=positions)

    def source(self, ids: Array) -> tuple[Node, Array]:
        """A node that holds all of the flat `ids`, and where it holds each."""
        first = self.owner(int(ids.min()))
        if ids.max() < first.start + first.size:
            return first, ids - first.start
        distinct, positions = np.unique(ids, return_inverse=True)
        parts, begin = [], 0
        while begin < distinct.size:
            owner = self.owner(int(distinct[begin]))
            end = int(distinct.searchsorted(owner.start + owner.size))
            parts.append(self.gather(owner, distinct[begin:end] - owner.start))
            begin = end
        interval = intervals.hull(*(part.interval for part in parts))
        return self.add("concat", parts, distinct.size, interval), positions

    def collect(self, ids: Array) -> Node:
        """The elements, in row-major order."""
        return self.gather(*self.source(ids.ravel()))
