"""The operands for which Python raises: a divisor of zero, an index out of range, and their like.

The compiler proves more than the tracer's intervals do. So a function is first traced without
checks, and with them only if that proof fails. A function that cannot raise then pays nothing.
"""

from typing import Any

from lutsmith.base.extension import ExtensionPoint
from lutsmith.ir.trace import current
from lutsmith.values.traced import Traced

RAISE_IF = ExtensionPoint()
"""Takes an encrypted truth value and an exception; see control/status.py."""
REQUIRE = ExtensionPoint()
"""Takes a function that gives a truth value, and the exception for when it is false."""

PARTIAL_OPS = ("floordiv", "mod", "shl", "shr")


def _is_checked() -> bool:
    trace = current()
    trace.needs_proof |= not trace.checks
    return trace.checks


def _guarded(value: Traced, name: str, **ends: Any) -> Traced:
    """A scalar gets its guard from the facts, as it is read."""
    if not value.ndim:
        return value
    graph, node = current().graph, value.node()
    node = graph.within(name, node, **ends) if ends else graph.identity(name, node, node.interval)
    return Traced.of(node, value.shape, value.kind, value.fraction_bits)


def _within(value: Traced, least: int, most: int, error: Exception) -> Traced:
    low, high = value.node().interval
    if (least <= low and high <= most) or not _is_checked():
        return value
    if low < least:
        REQUIRE.call(lambda: (value >= least).all(), error)
    if high > most:
        REQUIRE.call(lambda: (value <= most).all(), error)
    return _guarded(value, "narrow", low=least, high=most)


def index_into(index: Traced, size: int) -> Traced:
    if not index.size:
        return index
    return _within(index, -size, size - 1, IndexError("index out of range"))


def right_operand(name: str, value: Traced) -> Traced:
    """Of the dialect's op of this name."""
    if name not in PARTIAL_OPS or not value.size:
        return value
    node = value.node()
    low, high = node.interval
    if name in ("shl", "shr"):
        return _within(value, 0, max(high, 0), ValueError("negative shift count"))
    is_safe = node.name == "nonzero" or (
        node.name == "constant" and node.attributes["values"].all()
    )
    if low > 0 or high < 0 or is_safe or node.real or not _is_checked():
        return value
    REQUIRE.call(lambda: (value != 0).all(), ZeroDivisionError("division by zero"))
    return _guarded(value, "nonzero")
