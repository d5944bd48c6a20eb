"""Calls the functions of `functools.cache` and `functools.lru_cache`.

A call is *uncertain* if it is under an encrypted condition or has encrypted arguments: from then
on, nobody knows what Python's cache would hold. That cannot show as long as the function changes
nothing and gives the same result each time, so the tracer checks both, at every later call.
"""

import functools
from dataclasses import dataclass, field
from typing import Any

from lutsmith.base.extension import Function
from lutsmith.control import branching, journal
from lutsmith.ir.facts import Facts
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling import data, native_code
from lutsmith.rewriting.calling.calls import call_native, callee
from lutsmith.rewriting.calling.purity import CACHED
from lutsmith.rewriting.calling.reachable import State, reaches_stand_in
from lutsmith.values.choices import is_constant, key_of
from lutsmith.values.traced import Traced

_WITHOUT = "call it before the branch and on plain values, or do without the cache"


@dataclass
class _Calls:
    function: Any
    states: dict[int, tuple[Any, State]] = field(default_factory=dict)
    """What the function and its arguments could reach at the first call that matters."""
    are_uncertain: bool = False
    is_running: bool = False
    entry: list[Any] = field(default_factory=list)
    """Stands for a result in Python's cache, which a call on encrypted values might share."""
    results: dict[Any, Any] = field(default_factory=dict)
    """Those that hold on every path, by their plain arguments."""

    def note_states(self, values: list[Any]) -> None:
        for value in (self.function.__wrapped__, *values):
            if id(value) not in self.states and not data.is_data(value):
                self.states[id(value)] = value, State(value)


def _remembered(calls: _Calls, args: tuple[Any, ...]) -> Any:
    """For a function that reads encrypted values from around it, as dynamic programs do."""
    trace, key = current(), key_of(args)
    if key in calls.results:
        return calls.results[key]
    raises = trace.raises
    with trace.knowing(Facts(trace.graph)):
        result = callee(calls.function.__wrapped__)(*args)
    is_number = is_constant(result) or (type(result) is Traced and not result.ndim)
    if is_number and trace.raises == raises and not trace.trial:
        calls.results[key] = result
    return result


def _compute(calls: _Calls, is_encrypted: bool, args: Any, kwargs: Any) -> Any:
    function, trace = calls.function, current()
    if is_encrypted and not kwargs and is_constant(args):
        return _remembered(calls, args)
    if is_encrypted:
        return callee(function.__wrapped__)(*args, **kwargs)
    # What the cache keeps may be read on any path, so it must not rely on the open conditions.
    with trace.knowing(Facts(trace.graph)):
        native_code.check([function.__wrapped__, args, kwargs])
        return native_code.run_checked(function, *args, **kwargs)


def _call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    trace, values = current(), [*args, *kwargs.values()]
    calls: _Calls = trace.caches.setdefault(id(function), _Calls(function))
    is_encrypted = data.holds_encrypted(values) or reaches_stand_in(function.__wrapped__)
    if calls.is_running:
        return _compute(calls, is_encrypted, args, kwargs)
    if not (calls.are_uncertain or is_encrypted):
        if not trace.sides:
            calls.note_states(values)
            return call_native(function, *args, **kwargs)
        calls.states.clear()  # The real cache answers for the entries that it has so far.
    name, calls.are_uncertain = getattr(function, "__name__", "a function"), True
    calls.note_states(values)
    if any(state.has_changed() for _, state in calls.states.values()):
        refuse(
            f"encrypted values decide what the cache of {name} holds, and something that {name}"
            " reads has changed",
            _WITHOUT,
        )
    calls.is_running = True
    try:
        result = branching.without_changes(
            functools.partial(_compute, calls, is_encrypted, args, kwargs),
            f"{name} changes something, and encrypted values decide whether its cache lets it run",
            _WITHOUT,
        )
    finally:
        calls.is_running = False
    if is_encrypted and isinstance(result, list | dict):
        journal.may_alias(result, [calls.entry])
    return result


def _cache_info(function: Any, /) -> Any:
    if (calls := current().caches.get(id(function))) and calls.are_uncertain:
        refuse("encrypted values decide what this cache holds", _WITHOUT)
    return function.cache_info()


SUBSTITUTES: dict[Any, Function] = {
    vars(CACHED)["__call__"]: _call,
    vars(CACHED)["cache_info"]: _cache_info,
}
