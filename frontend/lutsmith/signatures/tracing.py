"""Traces one function, from the ports of its arguments to those of its results."""

import functools
import re
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from lutsmith.base.contents import fill
from lutsmith.control import status
from lutsmith.control.branching import LongTraceError, PathEndedError, check_closed
from lutsmith.errors import CompileError, Location
from lutsmith.ir.function import Function
from lutsmith.ir.reals import precision
from lutsmith.ir.trace import Settings, Trace, current, refuse
from lutsmith.rewriting.syntax.functions import is_rewritten
from lutsmith.signatures.declared import Classes
from lutsmith.signatures.results import Results, WithState
from lutsmith.types import Type
from lutsmith.values.stand_ins import in_users_terms
from lutsmith.values.traced import Traced


def _explain(error: BaseException, trace: Trace) -> CompileError:
    """An exception in the user's code, as an error at their line."""
    location = status.place_of(error, trace.location)
    name = re.search(r"variable '(\w+)'", str(error)) if isinstance(error, NameError) else None
    if name and (lost := trace.unmerged_variables.get(name[1])):
        cause = f"'{name[1]}' has no single value after the encrypted condition: {lost.cause}"
        return CompileError(cause, lost.suggestion, location)
    if isinstance(error, RecursionError):
        return CompileError(
            "the function recurses or nests too deeply",
            "give compile max_iterations, or end the recursion on a plain condition",
            location,
        )
    if isinstance(error, PathEndedError):
        kinds = " or ".join(dict.fromkeys(raisable.kind for raisable in trace.status.numbers))
        cause = f"the function raises {kinds} for every argument of its types"
        return CompileError(cause, "give it types whose values it accepts", location)
    text = in_users_terms(traceback.format_exception_only(status.public(error))[-1].strip())
    if not _callers(error) and trace.location.line and "encrypted" in text:
        return CompileError(text, "define the function in a file or a notebook", location)
    if trace.sides and not status.is_pythons(error):
        return CompileError(
            f"the encrypted condition on line {trace.sides[-1].location.line} may lead to {text}",
            "correct that path, or raise the exception yourself if it is meant",
            location,
        )
    advice = "check that the function runs on plain values of its arguments' types"
    if _takes_list_for_array(error):
        advice = "make it an array: call np.array, or give the inputset arrays for samples"
    return CompileError(text, advice, location)


def _takes_list_for_array(error: BaseException) -> bool:
    is_attribute = isinstance(error, AttributeError) and hasattr(np.ndarray, error.name or "")
    return is_attribute and str(error).startswith(("'list'", "'tuple'"))


def _callers(error: BaseException) -> frozenset[tuple[str, int]]:
    """The functions of the program that it came through, by file and line."""
    frames: list[FrameType] = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    codes = (frame.f_code for frame in frames if is_rewritten(frame.f_code))
    return frozenset((code.co_filename, code.co_firstlineno) for code in codes)


class RefusedTraceError(Exception):
    """With what another trace might do otherwise."""

    def __init__(self, error: CompileError, raised: BaseException, trace: Trace) -> None:
        self.error = error
        self.callers = frozenset() if trace.has_mistake else _callers(raised)
        self.keeps_objects_at = trace.settings.keeps_objects_at | trace.must_keep_objects_at


class AbandonedTraceError(Exception):
    """It grew too long inside these functions, which are given by file and line."""

    def __init__(self, callers: frozenset[tuple[str, int]]) -> None:
        self.callers = callers


def _results_of(value: Any, returns: Any, classes: Classes) -> tuple[Any, Results]:
    trace, results = current(), Results(classes)
    for maybe in trace.unclaimed:
        maybe.refuse()
    is_method = type(value) is WithState
    value, changes = value if is_method else (value, [])
    structure = results.form([(True, value)], (), returns)
    if not results.ports:
        if value is None and not (trace.status.value or is_method):
            refuse(
                "the function returns None", "return its result, or the argument that it changes"
            )
        results.add_port(0)  # The status travels with a result.
    for change in changes:
        results.add_state(*change)
    return structure, results


def attempt_trace(
    name: str,
    body: Callable[..., Any],
    types: dict[str, Type],
    returns: Any,
    location: Location,
    settings: Settings,
    classes: Classes,
) -> Function:
    """As `trace_function`, but raises `RefusedTraceError` or `AbandonedTraceError`."""
    fraction_bits = max((type.fraction_bits for type in types.values()), default=0)
    trace = Trace(location, fraction_bits, settings)
    arguments = [
        (name, type, trace.graph.add("argument", (), type.size, (type.low, type.high)))
        for name, type in types.items()
    ]

    def run() -> Function:
        value = body(*(Traced.of(n, t.shape, t.kind, t.fraction_bits) for _, t, n in arguments))
        check_closed(None)
        structure, results = _results_of(value, returns, classes)
        parts = precision.without_reals(), results.ports, structure, trace.status
        return Function(
            name,
            location,
            arguments,
            *parts,
            varies=trace.has_branched or trace.has_open_guards,
            needs_proof=trace.needs_proof,
        )

    try:
        function: Function = trace.run(run)
        if caught := trace.impatience or trace.failure:
            raise caught
    except (Exception, PathEndedError, LongTraceError) as error:
        if trace.impatience:
            raise AbandonedTraceError(_callers(error) | _callers(trace.impatience)) from None
        refusal = error if isinstance(error, CompileError) else None
        if not (refusal := trace.failure or refusal):
            refusal = trace.run(functools.partial(_explain, error, trace))
            refusal.__cause__ = error
        raise RefusedTraceError(refusal, error, trace) from None
    finally:
        # Some of them may be older than the function, and outlive it.
        for container, contents in trace.resized.values():
            fill(container, contents)
    return function


def trace_function(
    name: str, body: Callable[..., Any], types: dict[str, Type], returns: Any, location: Location
) -> Function:
    """Calls `body` on one symbolic value for each type. `returns` is its return annotation."""
    try:
        return attempt_trace(name, body, types, returns, location, Settings(), {})
    except RefusedTraceError as refused:
        error = refused.error
    raise error.with_traceback(None)
