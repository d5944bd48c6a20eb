"""What the open conditions imply about scalars.

Under `if b != 0`, `a // b` is safe, but the compiler sees only a graph in which both sides run. So
each condition is followed back to its operands, and a value that is then read gets a *guard*: a
`narrow` or `nonzero` op that states what holds on this path. Under `if x + 1 < 5`, x is at most 3.
"""

from typing import NamedTuple

from lutsmith.ir.graph import IDENTITIES, Graph, Node
from lutsmith.ir.intervals import LARGEST
from lutsmith.ir.reals.facts import RealFacts

# A loop with an early exit builds a condition of any length; its latest terms matter most.
_MOST_TERMS = 128


class Fact(NamedTuple):
    low: int = -LARGEST
    high: int = LARGEST
    nonzero: bool = False

    def __and__(self, other: "Fact") -> "Fact":
        low, high = max(self.low, other.low), min(self.high, other.high)
        nonzero = self.nonzero or other.nonzero
        return Fact(low + (nonzero and low == 0), high - (nonzero and high == 0), nonzero)

    def __neg__(self) -> "Fact":
        return Fact(-self.high, -self.low, self.nonzero)


_TRUE, _FALSE = Fact(1, 1), Fact(0, 0)
_Claim = tuple[Node, Fact]


class Facts:
    """Facts about expressions, by their value number. `possible` is false if they contradict."""

    def __init__(self, graph: Graph, outer: "Facts | None" = None) -> None:
        self.possible = True
        self.reals: RealFacts = RealFacts(graph, outer.reals if outer else None)
        self._graph = graph
        self._known: dict[int, Fact] = dict(outer._known) if outer else {}
        self._guarded: dict[int, Node] = {}
        self._latest: dict[Node, list[Facts]] = {}

    def given(self, condition: Node, holds: bool) -> "Facts":
        if condition not in self._latest:
            self._latest = {condition: [self._derive(condition, side) for side in (False, True)]}
        return self._latest[condition][holds]

    def _derive(self, condition: Node, holds: bool) -> "Facts":
        facts = Facts(self._graph, self)
        claims = [(condition, _TRUE if holds else _FALSE)]
        for node, fact in claims:
            fact = facts._learn(node.value_number, fact & Fact(*node.interval))
            if len(claims) < _MOST_TERMS and facts.possible:
                claims += facts._consequences(node, fact)
        return facts

    def truth_of(self, condition: Node) -> bool | None:
        known = self._known.get(condition.value_number)
        return bool(known.low) if known and known.low == known.high else None

    def element(self, element: int) -> Node:
        """The scalar that has this id, narrowed to what is known about it."""
        if element not in self._guarded:
            self._guarded[element] = self._guard(self._graph.element(element))
        return self._guarded[element]

    def _guard(self, node: Node) -> Node:
        if node.real:
            return self.reals.guard(node)
        if node.value_number not in self._known or node.name == "constant":
            return node
        known = self._known[node.value_number]
        fact = known & Fact(*node.interval)
        if fact.low > fact.high:
            fact = known
        low, high = node.interval
        if (fact.low, fact.high) != node.interval:
            least = None if fact.low == low else fact.low
            most = None if fact.high == high else fact.high
            node = self._graph.identity("narrow", node, fact[:2], low=least, high=most)
        if fact.nonzero and fact.low < 0 < fact.high:
            node = self._graph.identity("nonzero", node, node.interval)
        return node

    def _learn(self, number: int, fact: Fact) -> Fact:
        fact = self._known[number] = fact & self._known.get(number, fact)
        self.possible &= fact.low <= fact.high
        return fact

    def _consequences(self, node: Node, fact: Fact) -> list[_Claim]:
        """What `fact` about `node` says about its operands."""
        if node.name in IDENTITIES:
            return [(node.operands[0], fact)]
        if node.name == "floor":
            return [(x, Fact(*known)) for x, known in self.reals.learn(node, *fact)]
        if node.name in ("less", "equal") and fact.low == fact.high:
            return self._compare(node, bool(fact.low))
        if node.name == "select":
            condition, a, b = node.operands
            if _excludes(fact, b):
                return [(a, fact), (condition, _TRUE)]
            return [(b, fact), (condition, _FALSE)] if _excludes(fact, a) else []
        return _invert(node, fact) if len(node.operands) == 2 else []

    def _compare(self, node: Node, holds: bool) -> list[_Claim]:
        a, b = node.operands
        if node.name == "less":
            difference = Fact(high=-1) if holds else Fact(low=0)
        else:
            difference = _FALSE if holds else Fact(nonzero=True)
        self._learn(self._graph.value_number("sub", a.value_number, b.value_number), difference)
        self._learn(self._graph.value_number("sub", b.value_number, a.value_number), -difference)
        if difference.nonzero:
            return [(a, _other_than(a, b)), (b, _other_than(b, a))]
        return _invert_difference(a, b, difference)


def _excludes(fact: Fact, node: Node) -> bool:
    both = fact & Fact(*node.interval)
    return both.low > both.high


def _other_than(node: Node, other: Node) -> Fact:
    (low, high), (value, last) = node.interval, other.interval
    if value != last:
        return Fact()
    return Fact(low + (low == value), high - (high == value), value == 0)


def _invert_difference(a: Node, b: Node, fact: Fact) -> list[_Claim]:
    return [
        (a, Fact(b.interval[0] + fact.low, b.interval[1] + fact.high)),
        (b, Fact(a.interval[0] - fact.high, a.interval[1] - fact.low)),
    ]


def _invert(node: Node, fact: Fact) -> list[_Claim]:
    a, b = node.operands
    unsigned = a.interval[0] >= 0 and b.interval[0] >= 0
    if node.name == "sub":
        return _invert_difference(a, b, fact)
    if node.name == "add":
        return [
            (x, Fact(fact.low - y.interval[1], fact.high - y.interval[0]))
            for x, y in ((a, b), (b, a))
        ]
    if node.name == "max" or (node.name == "or" and unsigned):
        return [(x, Fact(high=fact.high)) for x in (b, a)]
    if node.name == "min" or (node.name == "and" and unsigned):
        return [(x, Fact(low=fact.low)) for x in (b, a)]
    if node.name == "mul" and (fact.nonzero or fact.low > 0 or fact.high < 0):
        return [(x, Fact(nonzero=True)) for x in (b, a)]
    if node.name == "shl" and b.name == "constant" and (count := b.interval[0]) >= 0:
        return [(a, Fact(-(-fact.low >> count), fact.high >> count, fact.nonzero))]
    return []
