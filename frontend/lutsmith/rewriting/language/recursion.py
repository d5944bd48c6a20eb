"""Bounds a recursion that only encrypted conditions end, by `max_iterations`."""

from types import CodeType
from typing import NamedTuple

from lutsmith.control import progress, status
from lutsmith.errors import ArgumentError
from lutsmith.ir.trace import Side, current


class Activation(NamedTuple):
    code: CodeType
    outer: "Activation | None"
    side: Side | None
    depth: int
    """How many calls of the function, this one included, came under a further condition."""
    overlaps: list[progress.Overlap]


def exceeded(most: int) -> ArgumentError:
    return ArgumentError(f"this needs more than the {most} iterations that max_iterations allows")


def enter(code: CodeType) -> Activation | None:
    trace = current()
    if (most := trace.settings.max_iterations) is None:
        return None
    outer, sides = trace.activations.get(code), trace.sides
    while outer and outer.side and outer.side not in sides:  # An exception has ended that call.
        outer = outer.outer
    since = outer.side.opened if outer and outer.side else -1
    opened = [side for side in sides if side.opened > since] if outer else []
    overlaps = [own for side in opened for own in progress.overlaps(side.condition)]
    depth = outer.depth + bool(opened) if outer else 0
    if outer and opened and depth > most and not progress.is_end_near(outer.overlaps, overlaps):
        raise status.deliberate(exceeded(most))
    known = overlaps if opened or not outer else outer.overlaps
    trace.activations[code] = Activation(code, outer, sides[-1] if sides else None, depth, known)
    return trace.activations[code]  # type: ignore[no-any-return]


def leave(activation: Activation | None) -> None:
    if activation:
        current().activations[activation.code] = activation.outer
