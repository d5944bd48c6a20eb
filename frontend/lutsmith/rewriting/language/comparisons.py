"""Comparisons and `in`, on values that may be encrypted or may be the program's own objects."""

import array
import functools
import operator
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence, Set, ValuesView
from typing import Any

import numpy as np

from lutsmith.base.contents import base_of, contents_of, lookup
from lutsmith.base.extension import Function
from lutsmith.base.numeric import NUMBERS
from lutsmith.control import branching
from lutsmith.control.branching import Condition, all_of, choose
from lutsmith.control.combining import has_own_operators
from lutsmith.ir.trace import unguarded
from lutsmith.rewriting.calling import data, native_code, purity, spreading
from lutsmith.rewriting.calling.calls import own_method, special_method
from lutsmith.rewriting.language import introspection, logic, operators, positions
from lutsmith.rewriting.language.iteration import Stepped
from lutsmith.strings import methods
from lutsmith.values.choices import Choice, is_constant
from lutsmith.values.items import SIZED, Run, is_variable
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.text import Text, text_kind
from lutsmith.values.traced import Traced, builtin
from lutsmith.values.wrapping import as_operator_gives
from lutsmith.variable import floats, sequences
from lutsmith.variable.choosing import each_option

REFLECTED = {
    **{"__eq__": "__eq__", "__lt__": "__gt__", "__le__": "__ge__"},
    **{"__ne__": "__ne__", "__gt__": "__lt__", "__ge__": "__le__"},
}
_NATIVE = {name: getattr(operator, name) for name in REFLECTED}
_SEARCHED_TYPES = (list, tuple, deque, array.array, ValuesView)
_TABLES = (list, dict, frozenset, range, array.array, *purity.VIEWS)
_ends = operator.attrgetter("start", "stop", "step")


def _has_own(value: Any, name: str) -> bool:
    return bool(own_method(value, name) or (name == "__ne__" and own_method(value, "__eq__")))


def _of_stand_ins(name: str, a: Any, b: Any) -> Any:
    """For text, choices and wide floats, and for what can never equal them."""
    kinds = type(a), type(b)
    if text_kind(a) and text_kind(a) is text_kind(b) and (Text in kinds or Choice in kinds):
        return methods.call(name, a, b)
    if Choice in kinds:
        return spreading.spread(functools.partial(relate, name), (a, b), {}, _NATIVE[name])
    for x, y, own in (a, b, name), (b, a, REFLECTED[name]):
        if issubclass(type(x), floats.WideFloat):
            return x.relate(_NATIVE[own], y)
        is_number = type(y) in (int, bool, float) or (type(y) is Traced and not y.ndim)
        is_unlike = is_number or y is None or text_kind(y) or (type(x) is Text and type(y) in SIZED)
        if (type(x) is Text or is_variable(x)) and is_unlike and name in ("__eq__", "__ne__"):
            return name == "__ne__"
    return NotImplemented


def relate(name: str, a: Any, b: Any) -> Any:
    """`a < b` and its like, by the name of the special method."""
    if type(a) is int and type(b) is int:
        return _NATIVE[name](a, b)
    if type(a) in operators.NUMBER_TYPES and type(b) in operators.NUMBER_TYPES:
        return operators.on_numbers(_NATIVE[name], a, b)
    if (result := _of_stand_ins(name, a, b)) is not NotImplemented:
        return result
    are_sized = issubclass(type(a), SIZED) and issubclass(type(b), SIZED)
    are_sequences = are_sized and (
        (isinstance(a, list | tuple) and isinstance(b, list | tuple)) or data.holds_encrypted(a, b)
    )
    if not (are_sequences or _has_own(a, name) or _has_own(b, REFLECTED[name])):
        return as_operator_gives(native_code.run(_NATIVE[name], a, b), _NATIVE[name], a, b)
    if (result := operators.ask_operands(a, name, b, REFLECTED[name])) is not NotImplemented:
        return result
    if name not in ("__eq__", "__ne__"):
        raise TypeError(f"a {type(a).__name__} and a {type(b).__name__} have no order")
    return introspection.identical(a, b) == (name == "__eq__")


def matches(a: Any, b: Any) -> Any:
    """Equality as containers test it: an object matches itself, even a NaN."""
    return a is b or relate("__eq__", a, b)


def _default_unequal(a: Any, b: Any) -> Any:
    method: Any = special_method(a, "__eq__")
    return result if (result := method(b)) is NotImplemented else logic.negation(result)


def _relate_in_turn(name: str, a: list[Any], b: list[Any], start: int = 0) -> Any:
    """The first items that differ decide, and none after them is looked at."""
    for at in range(start, min(len(a), len(b))):
        if (same := logic.truth(matches(a[at], b[at]))) is not True:
            go_on = functools.partial(_relate_in_turn, name, a, b, at + 1)
            if name in ("__eq__", "__ne__"):
                return branching.choose(same, go_on, lambda: name == "__ne__")
            return branching.choose(same, go_on, functools.partial(relate, name, a[at], b[at]))
    return _NATIVE[name](len(a), len(b))


def _relate_variable(name: str, a: Run, b: Run) -> Any:
    """The first items that differ decide, among those that both have. Otherwise the lengths do."""
    result = relate(name, a.length, b.length)
    pairs = list(enumerate(zip(a.slots, b.slots, strict=False)))

    def differs(place: int, x: Any, y: Any) -> Condition:
        in_both = all_of(sequences.is_within(place, a), sequences.is_within(place, b))
        return logic.truth(choose(in_both, lambda: logic.negation(matches(x, y)), lambda: False))

    if name in ("__eq__", "__ne__"):
        found = [branching.as_value(differs(place, *pair)) for place, pair in pairs]
        is_unequal = logic.any_of([relate("__ne__", a.length, b.length), *found])
        return is_unequal if name == "__ne__" else logic.negation(is_unequal)
    for place, pair in reversed(pairs):
        decided = functools.partial(relate, name, *pair)
        result = choose(differs(place, *pair), decided, functools.partial(logic.boolean, result))
    return result


def _relate_sequences(kind: type, name: str, a: Any, b: Any) -> Any:
    """`list.__lt__` and its like."""
    if not isinstance(b, kind):
        return NotImplemented
    if is_variable(a) or is_variable(b):
        return _relate_variable(name, sequences.dense(a), sequences.dense(b))
    a, b = contents_of(a), contents_of(b)
    if data.is_plain(a, b):
        return _NATIVE[name](a, b)
    is_equality = name in ("__eq__", "__ne__")
    if is_equality and len(a) != len(b) and (kind is list or data.is_data(a, b)):
        return name == "__ne__"
    if not data.is_data(a, b):
        return _relate_in_turn(name, a, b)
    if is_equality:
        differ = logic.any_of(map(logic.negation, map(matches, a, b)))
        return differ if name == "__ne__" else logic.negation(differ)
    result = _NATIVE[name](len(a), len(b))
    for x, y in reversed(list(zip(a, b, strict=False))):
        differs = functools.partial(relate, name, x, y)
        result = logic.conditional(matches(x, y), functools.partial(logic.boolean, result), differs)
    return result


@unguarded
def _is_among(item: Traced, numbers: Collection[Any]) -> Any:
    if not isinstance(numbers, range) or item.kind == "fixed":
        return builtin(np.isin(item, list(numbers)))
    start, stop, step = _ends(numbers if numbers.step > 0 else numbers[::-1])
    inside = (item >= start) & (item < stop)
    return builtin(inside if step == 1 else inside & ((item - start) % step == 0))


def _is_in_array(values: Any, item: Any) -> Any:
    return np.any(values == item)


def _are_numbers(options: Collection[Any]) -> bool:
    kinds = {int} if type(options) is range else set(map(type, options))
    return all(issubclass(kind, NUMBERS) and not has_own_operators(kind) for kind in kinds)


def _must_be_searched(container: Any, item: Any) -> bool:
    """Only the standard collections are known to contain just what they iterate over."""
    if not hasattr(type(container), "__contains__"):
        return True
    if isinstance(container, Set | Mapping | range):
        return data.holds_encrypted(item)
    is_sequence = isinstance(container, _SEARCHED_TYPES) or _has_mixin_test(container)
    return is_sequence and not data.is_plain(item, container)


def _has_mixin_test(container: Any) -> bool:
    """Whether its `in` is that of collections.abc, which compares the item with its own."""
    return getattr(lookup(type(container), "__contains__"), "__module__", "") == "collections.abc"


def contains(container: Any, item: Any) -> Any:
    if (method := own_method(container, "__contains__")) and not _has_mixin_test(container):
        return logic.boolean(method(container, item))
    if issubclass(type(container), np.ndarray | Traced | PlainArray):
        return logic.boolean(native_code.run(_is_in_array, container, item))
    subject = bytes(container) if type(container) is bytearray else container
    if text_kind(subject) and not data.is_plain(subject, item):
        return methods.call("__contains__", subject, item)
    if type(container) is Choice:
        return each_option(container, lambda option: contains(option, item))
    if issubclass(type(container), Stepped) or is_variable(container):
        return logic.search(container, lambda option: matches(option, item), item)
    if (
        (type(item) in (Choice, Text) or (type(item) is Traced and isinstance(container, dict)))
        and isinstance(container, (*SIZED, range))
        and all(map(is_constant, keys := [*container]))
    ):
        return relate("__lt__", positions.position_among(keys, item, matches), len(keys))
    if not _must_be_searched(container, item):
        checked = native_code.check_outermost(container), native_code.check(item)
        return native_code.run_checked(operator.contains, *checked)
    if isinstance(container, list | tuple) or base_of(container):
        container = contents_of(container)
    is_number = type(item) is Traced and not item.ndim
    if is_number and type(container) in _TABLES and container and _are_numbers(container):
        return _is_among(item, container)
    return logic.search(container, lambda option: matches(option, item), item)


_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": functools.partial(relate, "__eq__"),
    "NotEq": functools.partial(relate, "__ne__"),
    "Lt": functools.partial(relate, "__lt__"),
    "LtE": functools.partial(relate, "__le__"),
    "Gt": functools.partial(relate, "__gt__"),
    "GtE": functools.partial(relate, "__ge__"),
    "Is": introspection.identical,
    "IsNot": lambda a, b: logic.negation(introspection.identical(a, b)),
    "In": lambda item, container: contains(container, item),
    "NotIn": lambda item, container: logic.negation(contains(container, item)),
}


def compare(names: Sequence[str], left: Any, right: Any, *rest: logic.Thunk) -> Any:
    """A chain of comparisons, whose operators are named as in the ast module."""
    result = _COMPARISONS[names[0]](left, right)
    if not rest:
        return result
    return logic.conjunction(result, lambda: compare(names[1:], right, rest[0](), *rest[1:]))


SUBSTITUTES: dict[Any, Function] = {
    **{native: functools.partial(relate, name) for name, native in _NATIVE.items()},
    **{
        getattr(kind, name): functools.partial(_relate_sequences, kind, name)
        for kind in (list, tuple)
        for name in REFLECTED
    },
    object.__ne__: _default_unequal,
    operator.is_: introspection.identical,
    operator.is_not: _COMPARISONS["IsNot"],
    operator.contains: contains,
}
