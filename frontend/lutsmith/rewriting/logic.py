"""Python's logical operators and comparisons, on values that may be encrypted."""

import functools
import operator
from collections.abc import (
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from typing import Any

import numpy as np

from lutsmith.numeric import NUMBERS
from lutsmith.rewriting.functions import rewritten
from lutsmith.tracing.arithmetic import logical_not
from lutsmith.tracing.branching import as_value, choose, truth
from lutsmith.tracing.drafts import Draft, is_encrypted, resolve
from lutsmith.tracing.effects import consume, spend, touch
from lutsmith.tracing.locations import users_method
from lutsmith.tracing.operators import ArrayLike
from lutsmith.tracing.state import refuse
from lutsmith.tracing.values import Traced

Thunk = Callable[[], Any]


def boolean(value: Any = False) -> Any:
    return as_value(truth(value))


def negation(value: Any) -> Any:
    value = boolean(value)
    return not value if isinstance(value, bool) else logical_not(value)


def conditional(test: Any, then: Thunk, otherwise: Thunk) -> Any:
    return choose(truth(test), then, otherwise)


def conjunction(first: Any, *rest: Thunk) -> Any:
    if not rest:
        return first
    return conditional(first, lambda: conjunction(rest[0](), *rest[1:]), lambda: first)


def disjunction(first: Any, *rest: Thunk) -> Any:
    if not rest:
        return first
    return conditional(first, lambda: first, lambda: disjunction(rest[0](), *rest[1:]))


def _any_of(tests: Iterable[Any]) -> Any:
    found = []
    for test in map(boolean, tests):
        if test is True:
            return True
        found += [] if test is False else [test]
    return np.any(np.stack(found)) if found else False


def search(iterable: Iterable[Any], test: Callable[[Any], Any]) -> Any:
    """Whether any item passes. As in Python, an iterator advances only while none has."""
    if not isinstance(iterable, Iterator):
        return _any_of(map(test, iterable))
    found, ended = False, []
    consume(iterable)

    def advance() -> Any:
        for item in iterable:
            return test(item)
        ended.append(True)
        return False

    while not ended and (known := truth(found)) is not True:
        if known is not False:
            spend(iterable)
        found = choose(known, lambda: True, advance)
    return boolean(found)


_ends = operator.attrgetter("start", "stop", "step")
_REFLECTED = {"__lt__": "__gt__", "__le__": "__ge__", "__gt__": "__lt__", "__ge__": "__le__"}


def _relate(relation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """`relation(a, b)`, where the user's own method for it runs as rewritten code."""
    method = users_method(a, f"__{relation.__name__}__")
    is_first = type(a) is type(b) or not isinstance(b, type(a))
    own = is_first and method and rewritten(method)
    return result if own and (result := own(a, b)) is not NotImplemented else relation(a, b)


def _unequal(a: Any, b: Any) -> Any:
    default: Any = object.__ne__
    if type(a) is type(b) and type(a).__ne__ is default and users_method(a, "__eq__"):
        return negation(_equal(a, b))
    return _differ(a, b) if _are_sequences(operator.ne, a, b) else _relate(operator.ne, a, b)


def _equal(a: Any, b: Any) -> Any:
    if _are_sequences(operator.eq, a, b):
        return negation(_differ(a, b))
    return _relate(operator.eq, a, b)


def matches(a: Any, b: Any) -> Any:
    """Equality as containers test it: an object matches itself, even a NaN."""
    return a is b or _equal(touch(a), touch(b))


def _differ(a: Any, b: Any) -> Any:
    return len(a) != len(b) or _any_of(map(negation, map(matches, a, b)))


def _are_sequences(relation: Callable[[Any, Any], Any], a: Any, b: Any) -> bool:
    """Whether they are two lists or two tuples, and Python's own comparison would branch."""
    alike = isinstance(a, list | tuple) and isinstance(b, list if isinstance(a, list) else tuple)
    name = f"__{relation.__name__}__"
    own = alike and (users_method(a, name) or users_method(b, _REFLECTED.get(name, name)))
    return alike and not own and is_encrypted((a, b))


def ordered(relation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """`relation(a, b)`, which on sequences is decided by the first items that differ."""
    if not _are_sequences(relation, a, b):
        return _relate(relation, a, b)
    result = relation(len(a), len(b))
    for x, y in reversed(list(zip(a, b, strict=False))):
        differs = functools.partial(ordered, relation, x, y)
        result = choose(truth(matches(x, y)), functools.partial(boolean, result), differs)
    return result


def contains(container: Any, item: Any) -> Any:
    container = resolve(consume(container))
    if isinstance(container, np.ndarray | Traced):
        return boolean(np.any(container == item))
    if method := users_method(container, "__contains__"):
        return boolean((rewritten(method) or method)(container, item))
    # Only the standard collections are known to contain just what they iterate over.
    is_standard = isinstance(container, Sequence | Set | Mapping | ValuesView)
    has_test = getattr(type(container), "__contains__", None)
    if has_test and not (is_standard and is_encrypted((item, container))):
        return item in container
    if isinstance(item, Traced) and not item.ndim and isinstance(container, Collection):
        if isinstance(container, range) and item.kind != "fixed":
            start, stop, step = _ends(container if container.step > 0 else container[::-1])
            inside = (item >= start) & (item < stop)
            return inside if step == 1 else inside & ((item - start) % step == 0)
        if container and all(isinstance(option, NUMBERS) for option in container):
            return np.isin(item, list(container))
    return search(container, lambda option: matches(option, item))


def _identical(a: Any, b: Any) -> bool:
    if type(a) is type(b) is Draft:
        return a.is_same(b)
    comparable = all(isinstance(x, (*NUMBERS, ArrayLike, np.ndarray)) for x in (a, b))
    if a is not b and comparable:
        for x in (a, b):
            if isinstance(x, Traced) and (not x.ndim or x.storage.is_entangled):
                refuse("`is` cannot tell whether encrypted values are the same object", "use ==")
    return a is b


_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": _equal,
    "NotEq": _unequal,
    "Lt": functools.partial(ordered, operator.lt),
    "LtE": functools.partial(ordered, operator.le),
    "Gt": functools.partial(ordered, operator.gt),
    "GtE": functools.partial(ordered, operator.ge),
    "Is": _identical,
    "IsNot": lambda a, b: not _identical(a, b),
    "In": lambda item, container: contains(container, item),
    "NotIn": lambda item, container: negation(contains(container, item)),
}


def compare(names: Sequence[str], left: Any, right: Any, *rest: Thunk) -> Any:
    """A chain of comparisons, whose operators are named as in the ast module."""
    result = _COMPARISONS[names[0]](touch(left), touch(right))
    if not rest:
        return result
    return conjunction(result, lambda: compare(names[1:], right, rest[0](), *rest[1:]))
