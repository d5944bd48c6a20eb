"""Chooses the precision of every real node, and replaces the nodes with integer operations.

A pass backwards from the floors gives each node the step that its most demanding user needs. A pass
forwards approximates each node in about that step, and bounds the error. Errors add up, so a floor
may then be further off than it tolerates. Such a floor asks for a finer step, and both passes run
again, until none does.
"""

from fractions import Fraction
from typing import NoReturn

from lutsmith.base import limits
from lutsmith.ir.graph import Node
from lutsmith.ir.intervals import LARGEST
from lutsmith.ir.reals import bounds, real_nodes
from lutsmith.ir.reals.approximations import Approximation
from lutsmith.ir.reals.rules import RULES, needed_steps
from lutsmith.ir.trace import current, refuse

# The compiler must see these even if nothing uses them, since Python could raise in them.
_MAY_RAISE = ("quotient", "lookup", "function")
# The errors of a coarse attempt multiply each other, so they overstate how much finer it must be.
_MOST_REFINEMENT = Fraction(16)


def _refuse_width(node: Node) -> NoReturn:
    current().location = node.location
    refuse(
        f"this value needs more than {limits.VALUE_BITS} bits to give a right result",
        "round it by calling a type, as in ls.fixed(16, 16)(x)",
    )


def _needed(nodes: list[Node], demands: dict[Node, Fraction]) -> dict[Node, Fraction]:
    """The step of each node that a demand depends on."""
    needed = dict(demands)
    for node in filter(needed.__contains__, reversed(nodes)):
        if needed[node] * LARGEST < 1 or node.as_real().largest >= LARGEST:
            _refuse_width(node)
        for operand, step in zip(node.operands, needed_steps(node, needed[node]), strict=True):
            if operand.real:
                step = bounds.shortened((step, step))[1]
                needed[operand] = min(needed.get(operand, step), step)
    return needed


def _approximate(nodes: list[Node], needed: dict[Node, Fraction]) -> dict[Node, Approximation]:
    found: dict[Node, Approximation] = {}

    def of_operand(node: Node) -> Approximation:
        real = node.as_real()
        if real.is_point:
            value = real.bounds[0]
            return Approximation.of_point(value, node.size, abs(value) or Fraction(1))
        if node.real:
            return found[node]
        return Approximation(real.bounds, node.size, Fraction(1), bounds.point(0), lambda: node)

    for node in filter(needed.__contains__, nodes):
        found[node] = RULES[node.name](node, list(map(of_operand, node.operands)), needed[node])
        if found[node].shortfall >= 1:  # This attempt has failed, and the rest can be judged apart.
            found[node].error = bounds.point(0)
    return found


def _precise_enough(nodes: list[Node]) -> dict[Node, Approximation]:
    demands = {node: Fraction(1) for node in nodes if node.name == "floor"}
    for node in nodes:
        if node.name in _MAY_RAISE:
            demands[node] = max(node.as_real().largest, Fraction(1))
    while True:
        needed = _needed(nodes, demands)
        found = _approximate(nodes, needed)
        if not (short := [node for node in found if found[node].shortfall >= 1]):
            return found
        for node in short:
            refinement = 2 * bounds.power_of_two(found[node].shortfall)
            step = min(needed[node], bounds.largest(found[node].value) or needed[node])
            demands[node] = step / min(refinement, _MOST_REFINEMENT)


def without_reals() -> list[Node]:
    """The nodes of the finished trace, in an order in which they can run, and none of them real."""
    trace = current()
    graph, traced = trace.graph, trace.graph.kept_nodes()
    if not (replaced := [node for node in traced if node.real or node.name == "floor"]):
        return traced
    approximations, ordered = _precise_enough(replaced), []
    for node in traced:
        if node in approximations:
            trace.location, graph.prefer, first = node.location, node.prefer, len(graph.nodes)
            graph.is_checking = node.is_check
            integer = approximations[node].integer
            if node.name == "floor":  # Other nodes use it, so it becomes a copy of its integer.
                node.name, node.operands = "mul", (integer, real_nodes.filled(1, node.size))
                node.attributes = {}
            ordered += graph.nodes[first:]
        if not node.real:
            ordered.append(node)
    # Scalar constants are shared, so an early node may now use a late one.
    return sorted(ordered, key=lambda node: node.name != "constant")
