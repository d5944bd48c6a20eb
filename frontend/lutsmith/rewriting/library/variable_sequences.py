"""The methods of lists, tuples, deques and heaps, where a length or a place is encrypted.

A method that has no entry here runs once for each length.
"""

import collections
import functools
import heapq
import operator
from typing import Any

from lutsmith.base.contents import base_of
from lutsmith.base.extension import Function
from lutsmith.control import effects, journal
from lutsmith.control.branching import Condition, all_of, as_value, only_if
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data
from lutsmith.rewriting.language import (
    collecting,
    comparisons,
    iteration,
    lists,
    logic,
    operators,
)
from lutsmith.rewriting.language.iteration import may_vary
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.library import in_python
from lutsmith.rewriting.library.special_cases import (
    GENERAL,
    Test,
    any_varies,
    has_secret_key,
    is_first_variable,
    rewritten,
    special_case,
    special_methods,
)
from lutsmith.values.items import Run, bounds_of, check_capacity, full_run, is_variable, runs_of
from lutsmith.values.traced import Traced
from lutsmith.variable import floats, sequences, slices

_deque = collections.deque


def _extend(items: Any, more: Any, /) -> None:
    if effects.is_iterator(more):  # It may read the list as that grows.
        append = functools.partial(calls.callee(base_of(items).append), items)
        for is_there, item, _ in iteration.steps(more):
            only_if(is_there, functools.partial(append, item))
        return None
    added = collecting.runs_in(more)
    if getattr(items, "maxlen", None) is not None and all(run.is_full for run in added):
        return GENERAL[_deque.extend](items, [x for run in added for x in run.slots])  # type: ignore[no-any-return]
    return refill(items, [*runs_of(items), *added])


def _extended(items: Any, more: Any, /) -> Any:
    _extend(items, more)
    return items


def _concatenated(a: Any, b: Any, /) -> Any:
    kind = next(base for base in (list, tuple, _deque) if isinstance(a, base))
    return (
        sequences.made(kind(), [*runs_of(a), *runs_of(b)])
        if isinstance(b, kind)
        else NotImplemented
    )


@unguarded
def _repeated(items: Any, count: Any, /) -> Any:
    if not floats.is_integer(count):
        return NotImplemented
    like: Any = () if isinstance(items, tuple) else []
    runs = runs_of(items)
    count = slices.larger(slices.whole(count), 0)
    check_capacity(bounds_of(count)[1] * sum(len(run.slots) for run in runs))
    if not is_variable(items):
        slots = runs[0].slots
        return sequences.made(
            like, [Run(slots * bounds_of(count)[1], slices.simplest(count * len(slots)))]
        )
    copies = (copy < count for copy in range(bounds_of(count)[1]))
    return sequences.made(
        like, [Run(r.slots, r.length * is_there) for is_there in copies for r in runs]
    )


def _matches(step: iteration.Step, wanted: Any) -> Condition:
    is_there, is_equal = only_if(step.is_there, lambda: comparisons.matches(step.item, wanted))
    return is_there is not False and all_of(is_there, logic.truth(is_equal))


def _count(items: Any, wanted: Any, /) -> Any:
    flags = [as_value(_matches(step, wanted)) for step in iteration.steps_of_runs(runs_of(items))]
    return functools.reduce(functools.partial(operators.operate, "Add"), flags, 0)


def _remove(items: Any, wanted: Any, /) -> None:
    lists.pop(items, calls.callee(in_python.index)(items, wanted))


_METHODS: dict[str, tuple[Test, Function]] = {
    "append": (
        is_first_variable,
        lambda items, item, /: refill(items, [*runs_of(items), full_run([item])]),
    ),
    "appendleft": (
        is_first_variable,
        lambda items, x, /: refill(items, [full_run([x]), *runs_of(items)]),
    ),
    "clear": (is_first_variable, lambda items, /: refill(items, [])),
    "copy": (is_first_variable, lambda items, /: sequences.made(items, runs_of(items))),
    "count": (is_first_variable, _count),
    "extend": (any_varies, _extend),
    "index": (is_first_variable, rewritten(in_python.index)),
    "insert": (
        has_secret_key,
        lambda items, index, item, /: refill(items, sequences.inserted(items, index, item)),
    ),
    "pop": (has_secret_key, lists.pop),
    "popleft": (is_first_variable, lambda items, /: lists.pop(items, 0)),
    "remove": (is_first_variable, _remove),
    "reverse": (
        is_first_variable,
        lambda items, /: refill(items, sequences.reversed_runs(runs_of(items))),
    ),
    "__add__": (lambda a, b, /: current().has_opaque, _concatenated),
    "__iadd__": (any_varies, _extended),
    "__len__": (is_first_variable, sequences.length_of),
    **dict.fromkeys(
        ("__mul__", "__rmul__"),
        (lambda items, n, /: current().has_opaque or type(n) is Traced, _repeated),
    ),
}


def _new_deque(iterable: Any = (), maxlen: Any = None) -> Any:
    items: Any = journal.note_new(_deque((), maxlen))
    _extend(items, iterable)
    return items


def _of_heap(name: str) -> dict[Any, Function]:
    own = rewritten(getattr(in_python, name))
    return special_case(
        getattr(heapq, name), lambda *args: current().sides or data.holds_encrypted(*args), own
    )


SUBSTITUTES: dict[Any, Function] = {
    **special_methods((list, tuple, _deque), _METHODS),
    **special_case(_deque, lambda *args, **_: any(map(may_vary, args[:1])), _new_deque),
    **_of_heap("heapify"),
    **_of_heap("heappop"),
    **_of_heap("heappush"),
    **_of_heap("heappushpop"),
    **_of_heap("heapreplace"),
    heapq.nlargest: rewritten(in_python.nlargest),
    heapq.nsmallest: rewritten(in_python.nsmallest),
    operator.concat: functools.partial(operators.operate, "Add"),
}
