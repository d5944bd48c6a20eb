"""What the nodes of a loop's body say about it, and the nodes that close it.

The body is traced once, on *carried* nodes that stand for the values at the start of any turn.
Their bounds must hold in every turn, which `bounds_after` proves by induction.
"""

from collections.abc import Sequence

from lutsmith.ir import intervals
from lutsmith.ir.graph import IDENTITIES, Graph, Node
from lutsmith.ir.intervals import Interval

_MOVES = ("gather", "concat", *IDENTITIES)
# A shift or a quotient by a number that varies is a circuit, where by a constant it is far less.
_COSTLY_IF_VARIABLE, _COSTLY = ("shl", "shr", "floordiv", "mod"), 8


def _drift_of(node: Node, drifts: dict[Node, Interval]) -> Interval | None:
    if node.name in ("add", "sub"):
        a, b = node.operands
        if node.name == "add" and a not in drifts:
            a, b = b, a
        low, high = b.interval if node.name == "add" else (-b.interval[1], -b.interval[0])
        return (drifts[a][0] + low, drifts[a][1] + high) if a in drifts else None
    options = node.operands[node.name == "select" :]
    if node.name in ("select", "min", "max", *_MOVES) and all(x in drifts for x in options):
        return intervals.hull(*(drifts[x] for x in options))
    return None


def drifted(carried: Node, body: Sequence[Node], following: Node) -> Interval | None:
    """Bounds on every turn's value, if a turn only adds bounded amounts to it."""
    drifts = {carried: (0, 0)}
    for node in body:
        if not node.real and (drift := _drift_of(node, drifts)):
            drifts[node] = drift
    if following not in drifts:
        return None
    (low, high), turns = carried.operands[0].interval, carried.attributes["turns"]
    down, up = intervals.hull(drifts[following], (0, 0))
    return intervals.saturate(low + turns * down, high + turns * up)


def bounds_after(carried: Node, body: Sequence[Node], following: Node) -> tuple[Interval, Interval]:
    """Bounds on every turn's value, which are proven if they lie within the carried node's.

    If they do not, the second ones are worth trying next.
    """
    proven = intervals.hull(carried.operands[0].interval, following.interval)
    if intervals.hull(proven, carried.interval) == carried.interval:
        return proven, proven
    if not (by_drift := drifted(carried, body, following)):
        return proven, proven
    return intervals.overlap(proven, by_drift) or by_drift, by_drift


def work_of(body: Sequence[Node], counter: Node | None = None) -> int:
    """A rough count of the operations on encrypted elements."""
    known = {counter}
    work = 0
    for node in body:
        if node.operands and all(x in known or x.name == "constant" for x in node.operands):
            known.add(node)
        elif node.name not in ("constant", "carried", *_MOVES):
            is_costly = node.name in _COSTLY_IF_VARIABLE and node.operands[1].name != "constant"
            work += node.size * (_COSTLY if is_costly else 1)
    return work


def close(graph: Graph, pairs: dict[Node, Node]) -> dict[Node, Node]:
    """Ends the body, given what each carried node becomes. Gives their values after the loop."""
    following = [graph.within("assume", pairs[node], *node.interval) for node in pairs]
    loop = graph.add("loop", [*pairs, *following], 1, (0, 1))
    return {node: graph.add("after_loop", (loop, node), node.size, node.interval) for node in pairs}
