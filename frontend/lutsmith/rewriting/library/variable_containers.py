"""The methods of containers, where a size, a key or a place is encrypted.

Each replaces the general substitute of containers.py only for such arguments. A method of a list
that has no entry here runs once for each length.
"""

import collections
import functools
import heapq
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from lutsmith.base.contents import base_of
from lutsmith.base.extension import Function
from lutsmith.control import effects, journal, status
from lutsmith.control.branching import Condition, all_of, as_value, only_if
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data
from lutsmith.rewriting.language import (
    collecting,
    comparisons,
    iteration,
    keyed,
    lists,
    logic,
    operators,
    subscripts,
)
from lutsmith.rewriting.language.iteration import may_vary
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.library import arguments, containers, in_python
from lutsmith.values.choices import Choice, are_characters
from lutsmith.values.items import Run, bounds_of, check_capacity, full_run, is_variable, runs_of
from lutsmith.values.operands import traced
from lutsmith.values.text import text_of
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import floats, sequences, slices
from lutsmith.variable.choosing import holds

_Test = Callable[..., Any]
_deque, _OrderedDict = collections.deque, collections.OrderedDict


def _is_variable(container: Any, /, *args: Any, **kwargs: Any) -> bool:
    return is_variable(container)


def _any_varies(*args: Any, **kwargs: Any) -> bool:
    return is_variable(args[0]) or any(map(may_vary, args[1:]))


def _has_secret_key(container: Any, /, *args: Any, **kwargs: Any) -> bool:
    return is_variable(container) or any(map(keyed.is_secret, args[:1]))


def _any_is_secret(*args: Any, **kwargs: Any) -> bool:
    return any(map(may_vary, args)) or data.holds_encrypted(*args)


def _rewritten(function: Function) -> Function:
    return lambda *args, **kwargs: calls.callee(function)(*args, **kwargs)


# Lists, tuples and deques.


def _extend(items: Any, more: Any, /) -> None:
    if effects.is_iterator(more):  # It may read the list as that grows.
        append = functools.partial(calls.callee(base_of(items).append), items)
        for is_there, item, _ in iteration.steps(more):
            only_if(is_there, functools.partial(append, item))
        return None
    added = collecting.runs_in(more)
    if getattr(items, "maxlen", None) is not None and all(run.is_full for run in added):
        return _GENERAL[_deque.extend](items, [x for run in added for x in run.slots])  # type: ignore[no-any-return]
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


_OF_SEQUENCES: dict[str, tuple[_Test, Function]] = {
    "append": (
        _is_variable,
        lambda items, item, /: refill(items, [*runs_of(items), full_run([item])]),
    ),
    "appendleft": (
        _is_variable,
        lambda items, x, /: refill(items, [full_run([x]), *runs_of(items)]),
    ),
    "clear": (_is_variable, lambda items, /: refill(items, [])),
    "copy": (_is_variable, lambda items, /: sequences.made(items, runs_of(items))),
    "count": (_is_variable, _count),
    "extend": (_any_varies, _extend),
    "index": (_is_variable, _rewritten(in_python.index)),
    "insert": (
        _has_secret_key,
        lambda items, index, item, /: refill(items, sequences.inserted(items, index, item)),
    ),
    "pop": (_has_secret_key, lists.pop),
    "popleft": (_is_variable, lambda items, /: lists.pop(items, 0)),
    "remove": (_is_variable, _remove),
    "reverse": (
        _is_variable,
        lambda items, /: refill(items, sequences.reversed_runs(runs_of(items))),
    ),
    "__add__": (lambda a, b, /: current().has_opaque, _concatenated),
    "__iadd__": (_any_varies, _extended),
    "__len__": (_is_variable, sequences.length_of),
    **dict.fromkeys(
        ("__mul__", "__rmul__"),
        (lambda items, n, /: current().has_opaque or type(n) is Traced, _repeated),
    ),
}


def _new_deque(iterable: Any = (), maxlen: Any = None) -> Any:
    items: Any = journal.note_new(_deque((), maxlen))
    _extend(items, iterable)
    return items


# Sets.


def _frozen(members: Any, like: Any = frozenset()) -> Any:
    return sequences.made(like, runs_of(members)) if isinstance(like, frozenset) else members


def _making_set(function: Function, is_operator: bool) -> Function:
    def method(members: Any, /, *others: Any) -> Any:
        if is_operator and not isinstance(others[0], set | frozenset):
            return NotImplemented
        return _frozen(calls.callee(function)(members, *others), members)

    return method


def _updating_set(function: Function, is_operator: bool) -> Function:
    def method(members: Any, /, *others: Any) -> Any:
        if is_operator and not isinstance(others[0], set | frozenset):
            return NotImplemented
        refill(members, runs_of(calls.callee(function)(members, *others)))
        return members if is_operator else None

    return method


def _comparing(
    function: Function, kind: Any, swaps: bool = False, negates: bool = False
) -> Function:
    def method(a: Any, b: Any, /) -> Any:
        if not isinstance(b, kind):
            return NotImplemented
        result = calls.callee(function)(*((b, a) if swaps else (a, b)))
        return logic.negation(result) if negates else result

    return method


def _update_set(members: Any, /, *others: Any) -> None:
    for other in others:
        for is_there, item, _ in iteration.steps(other, in_any_order=True):
            keyed.add(members, item, is_there)


def _remove_member(members: Any, item: Any, /) -> None:
    status.require(logic.truth(comparisons.contains(members, item)), KeyError("no such item"))
    keyed.remove(members, item)


_ALGEBRA = {
    "union": "or",
    "intersection": "and",
    "difference": "sub",
    "symmetric_difference": "xor",
}
_SETS = (set, frozenset)
_OF_SETS: dict[str, Function] = {
    **{name: _making_set(getattr(in_python, name), False) for name in _ALGEBRA},
    **{f"__{op}__": _making_set(getattr(in_python, n), True) for n, op in _ALGEBRA.items()},
    **{f"{name}_update": _updating_set(getattr(in_python, name), False) for name in _ALGEBRA},
    **{f"__i{op}__": _updating_set(getattr(in_python, n), True) for n, op in _ALGEBRA.items()},
    **{n: _rewritten(getattr(in_python, n)) for n in ("issubset", "issuperset", "isdisjoint")},
    "__eq__": _comparing(in_python.are_equal_sets, _SETS),
    "__ne__": _comparing(in_python.are_equal_sets, _SETS, negates=True),
    "__le__": _comparing(in_python.issubset, _SETS),
    "__ge__": _comparing(in_python.issubset, _SETS, swaps=True),
    "__lt__": _comparing(in_python.is_proper_subset, _SETS),
    "__gt__": _comparing(in_python.is_proper_subset, _SETS, swaps=True),
    "add": keyed.add,
    "clear": lambda members, /: refill(members, []),
    "copy": lambda members, /: sequences.made(members, runs_of(members)),
    "discard": lambda members, item, /: (keyed.remove(members, item), None)[1],
    "remove": _remove_member,
    "update": _update_set,
}


# Dicts.


def _pairs(source: Any) -> Any:
    return keyed.pairs_of(source) if hasattr(type(source), "keys") else source


def _update_dict(mapping: Any, source: Any = (), /, **named: Any) -> None:
    keyed.update(mapping, _pairs(source))
    keyed.update(mapping, list(named.items()))


def _new_dict(kind: type, source: Any = (), /, **named: Any) -> Any:
    _update_dict(mapping := journal.note_new(kind()), source, **named)
    return mapping


def _from_keys(kind: Any, keys: Any, value: Any = None, /) -> Any:
    mapping = calls.callee(kind)()
    for is_there, key, _ in iteration.steps(keys):
        only_if(is_there, functools.partial(keyed.store, mapping, key, value))
    return mapping


def _has_secret_keys(mapping: Any, source: Any = (), /, **named: Any) -> bool:
    if is_variable(mapping) or may_vary(source):
        return True
    is_pairs = type(source) in (list, tuple, zip) and current().has_opaque
    return is_pairs or (type(source) in (list, tuple, zip) and _may_hold_secret_keys(source))


def _may_hold_secret_keys(pairs: Any) -> bool:
    return type(pairs) is zip or data.holds_encrypted(pairs)


_OF_DICTS: dict[str, tuple[_Test, Function]] = {
    **{
        part: (_is_variable, functools.partial(keyed.View, part=part))
        for part in ("keys", "values", "items")
    },
    "clear": (_is_variable, lambda mapping, /: refill(mapping, [])),
    "copy": (_is_variable, lambda mapping, /: sequences.made(mapping, runs_of(mapping))),
    "get": (
        _has_secret_key,
        lambda mapping, key, default=None, /: keyed.get(mapping, key, default),
    ),
    "pop": (_has_secret_key, keyed.pop),
    "setdefault": (_has_secret_key, lambda d, key, default=None: keyed.object_at(d, key, default)),
    "update": (_has_secret_keys, _update_dict),
    "__contains__": (_has_secret_key, lambda d, key, /: as_value(keyed.has_key(d, key))),
    "__getitem__": (_has_secret_key, keyed.read),
    "__setitem__": (_has_secret_key, keyed.write),
    "__len__": (_is_variable, sequences.length_of),
    "__eq__": (data.holds_encrypted, _comparing(in_python.are_equal_dicts, dict)),
    "__ne__": (data.holds_encrypted, _comparing(in_python.are_equal_dicts, dict, negates=True)),
}


@unguarded
def _comparable_numbers(items: list[Any]) -> Any:
    """An array whose elements are equal where the items are, or None."""
    if all(map(floats.is_integer, items)):
        return traced(np.stack(items))
    options = [
        x for item in items for x in (item.options.values() if type(item) is Choice else [item])
    ]
    if not are_characters(options) or "" in options:
        return None
    return np.concatenate([text_of(item).symbols for item in items])


@unguarded
def _tallied(steps: list[iteration.Step], numbers: Any) -> list[Run]:
    """All pairs are compared at once. An item counts its equals, and the first of them stays."""
    is_there = traced(np.stack([as_value(step.is_there) for step in steps]))
    first, second = np.triu_indices(len(steps), 1)
    equal = traced(np.zeros((len(steps),) * 2, bool))
    equal.ids[first, second] = (
        (numbers[first] == numbers[second]) & is_there[first] & is_there[second]
    ).ids
    counts, is_first = np.sum(equal, axis=1) + 1, is_there & ~np.any(equal, axis=0)
    rows = zip(steps, counts, is_first, strict=True)
    return sequences.runs_for([(holds(new), (step.item, builtin(n))) for step, n, new in rows])


def _count_elements(counter: Any, items: Any, /) -> None:
    """The compiled loop of a Counter."""
    steps: Any = iteration.steps(items)
    is_new = type(counter) is collections.Counter and not (is_variable(counter) or counter)
    if is_new and type(items) in (*iteration.COLLECTIONS, Choice) and data.holds_encrypted(items):
        steps = list(steps)
        if len(steps) > 1 and (numbers := _comparable_numbers([s.item for s in steps])) is not None:
            return refill(counter, _tallied(steps, numbers))

    def count(item: Any) -> None:
        before = calls.callee(counter.get)(item, 0)
        subscripts.write(counter, [item], operators.operate("Add", before, 1))

    for is_there, item, _ in steps:
        only_if(is_there, functools.partial(count, item))
    return None


_GENERAL = arguments.SUBSTITUTES | containers.SUBSTITUTES


def _where(test: _Test, special: Function, native: Any) -> tuple[Any, Function]:
    general = _GENERAL.get(native) or calls.unrewritten(native)

    def function(*args: Any, **kwargs: Any) -> Any:
        return (special if test(*args, **kwargs) else general)(*args, **kwargs)

    return native, function


def _all() -> Iterator[tuple[Any, Function]]:
    tables: list[tuple[tuple[type, ...], dict[str, Any]]] = [
        ((list, tuple, _deque), _OF_SEQUENCES),
        ((dict, _OrderedDict, collections.defaultdict), _OF_DICTS),
        ((set, frozenset), {name: (_any_is_secret, method) for name, method in _OF_SETS.items()}),
    ]
    for kinds, methods in tables:
        for kind in kinds:
            for name in methods.keys() & vars(kind):
                applies, method = methods[name]
                yield _where(applies, method, vars(kind)[name])
    yield _where(_any_is_secret, keyed.set_of, set)
    yield _where(_any_is_secret, lambda items, /: _frozen(keyed.set_of(items)), frozenset)
    yield _where(lambda *args, **_: any(map(may_vary, args[:1])), _new_deque, _deque)
    for kind in (dict, _OrderedDict):
        test = functools.partial(_has_secret_keys, {})
        yield _where(test, functools.partial(_new_dict, kind), kind)
        native = vars(kind)["fromkeys"]
        yield _where(lambda _, keys, *rest: _any_is_secret(keys), _from_keys, native)
    for name in ("heapify", "heappop", "heappush", "heappushpop", "heapreplace"):
        native = getattr(heapq, name)
        own = _rewritten(getattr(in_python, name))
        yield _where(lambda *args: current().sides or data.holds_encrypted(*args), own, native)
    for name in ("nlargest", "nsmallest"):
        yield getattr(heapq, name), _rewritten(getattr(in_python, name))


SUBSTITUTES: dict[Any, Function] = {
    **dict(_all()),
    vars(collections)["_count_elements"]: _count_elements,
    operator.concat: functools.partial(operators.operate, "Add"),
}
