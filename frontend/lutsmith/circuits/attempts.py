"""Traces a function again and again, until a trace is short enough and is not refused."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lutsmith.base import limits
from lutsmith.errors import CompileError, Location
from lutsmith.ir.function import Function
from lutsmith.ir.trace import OUTSIDE_ITS_TRACE, Settings, Trace
from lutsmith.rewriting.calling.outer_objects import OuterObjects
from lutsmith.rewriting.syntax import source
from lutsmith.signatures.declared import Classes
from lutsmith.signatures.tracing import AbandonedTraceError, RefusedTraceError, attempt_trace
from lutsmith.types import Type, width

# A quick table beats a trace whose costly ops have more bits than this, and surely one that has run
# out of patience.
_MOST_TRACED_BITS, _PATIENCE = 500, 6000
# A polynomial holds 2,048 digits of 4 bits. A traced bit takes a CMux at the least.
_TABLE_BITS_PER_CMUX = 8192
_COSTLY = ("mul", "floordiv", "mod", "select", "less", "equal", "lookup", "pick")


def _is_long(function: Function) -> bool:
    """Whether a table of its results would be the smaller circuit."""
    bits = (node.size * width(*node.interval) for node in function.nodes if node.name in _COSTLY)
    entries = math.prod((t.high - t.low + 1) ** t.size for _, t, _ in function.arguments)
    result_bits = sum(r.node.size * width(*r.node.interval) for r in function.results)
    return sum(bits) > max(_MOST_TRACED_BITS, entries * result_bits // _TABLE_BITS_PER_CMUX)


def _keeping_objects(attempt: Callable[[Settings], Function], settings: Settings) -> Function:
    """Traces again wherever a copy was changed that stood for one of several objects."""
    while True:
        try:
            return attempt(settings)
        except RefusedTraceError as refused:
            if refused.keeps_objects_at == settings.keeps_objects_at:
                raise
            settings = replace(settings, keeps_objects_at=refused.keeps_objects_at)


def _leaving_objects_plain(
    attempt: Callable[[Settings], Function], root: Any, location: Location, settings: Settings
) -> Function:
    """A function may keep an encrypted value in an older object, unless its next call reads it."""
    within_trace = Trace(location, 0).run
    outer: OuterObjects = within_trace(functools.partial(OuterObjects, root))
    function = None
    try:
        return (function := attempt(settings))
    finally:
        if within_trace(outer.hold_encrypted):
            try:
                if function:
                    _check_next_call(attempt, settings)
            finally:
                within_trace(outer.restore)


def _check_next_call(attempt: Callable[[Settings], Function], settings: Settings) -> None:
    try:
        attempt(settings)
    except RefusedTraceError as refused:
        if (error := refused.error).cause != OUTSIDE_ITS_TRACE:
            return
        raise CompileError(
            "this reads an encrypted value that the call before would have left in an older object,"
            " and a circuit keeps nothing between calls",
            "work on a copy, take it as an argument and return it, or compile a class with fields",
            Location(error.file or "", error.line or 0, error.column or 0),
        ) from None


def _with_tables(
    attempt: Callable[[Settings], Function], settings: Settings, location: Location
) -> Function:
    """Traces again with a table, if the first trace is long or is refused.

    The tables are for the functions that the trace was inside when it stopped.
    """
    try:
        tabulated = frozenset({location[:2]})
        try:
            function = attempt(settings)
            if not (settings.patience and function.varies and _is_long(function)):
                return function
        except AbandonedTraceError as long:
            tabulated |= long.callers
        settings = replace(settings, patience=None, tabulated=tabulated, is_table_optional=True)
        return attempt(settings)
    except RefusedTraceError as refused:
        error, callers = refused.error, refused.callers
    settings = replace(settings, tabulated=frozenset(), patience=None, is_table_optional=False)
    # Each further trace may stop in another function.
    while settings.tabulates and not callers <= settings.tabulated:
        settings = replace(settings, tabulated=settings.tabulated | callers)
        try:
            return attempt(settings)
        except RefusedTraceError as refused:
            error, callers = refused.error, refused.callers
    raise error.with_traceback(None)


def trace_body(
    name: str,
    root: Any,
    body: Callable[..., Any],
    types: dict[str, Type],
    returns: Any,
    location: Location,
    settings: Settings,
    classes: Classes,
) -> Function:
    """Calls `body` on one value for each type, as often as it takes. It calls the user's `root`."""
    once = functools.partial(attempt_trace, name, body, types, returns, location, classes=classes)
    attempt = functools.partial(_leaving_objects_plain, once, root, location)
    bits = sum(math.log2(t.high - t.low + 1) * t.size for t in types.values())
    if settings.tabulates and settings.prefers_tables and bits <= math.log2(limits.QUICK_ENTRIES):
        settings = replace(settings, patience=_PATIENCE)
    try:
        return _with_tables(functools.partial(_keeping_objects, attempt), settings, location)
    except CompileError as error:
        if not source.differs_from_its_file(root):
            raise
        cause = f"{name} is not as its file has it, so its source cannot be used: {error.cause}"
    raise CompileError(cause, "if the file was edited, import it again", location._replace(line=0))
