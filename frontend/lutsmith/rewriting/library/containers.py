"""The methods of Python's containers."""

import collections
import functools
from collections.abc import Iterator
from typing import Any

from lutsmith.base.contents import base_of, contents_of, fill
from lutsmith.base.extension import Function
from lutsmith.rewriting.calling import calls, data, native_code, purity
from lutsmith.rewriting.language import comparisons, iteration, logic, subscripts
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.library import in_python
from lutsmith.rewriting.library.arguments import Role, changed, entries, stored, with_roles
from lutsmith.rewriting.library.ordering import sorted_list
from lutsmith.values.items import is_variable, runs_of
from lutsmith.values.traced import builtin

_SEQUENCES = (list, tuple, collections.deque)
_SET_METHODS = """
    __init__ difference difference_update intersection intersection_update isdisjoint issubset
    issuperset symmetric_difference symmetric_difference_update union update
"""


def _roles(kind: type, name: str) -> tuple[Role, ...]:
    """How to prepare each argument after the container; see arguments.py."""
    if issubclass(kind, BaseException):
        return (stored,)
    if issubclass(kind, dict):
        if name in ("update", "__ior__", "__init__"):
            return (stored, entries) if kind is collections.defaultdict else (entries,)
        return (iteration.checked_items if name == "fromkeys" else native_code.check, stored)
    if kind is set:
        return (iteration.checked_items if name in _SET_METHODS.split() else native_code.check,)
    if kind in _SEQUENCES and name in ("append", "appendleft", "insert"):
        return (stored,)
    if kind in _SEQUENCES and name in ("extend", "extendleft", "__iadd__", "__init__"):
        return (iteration.iterable, native_code.check)
    return (native_code.check,)


def _methods() -> Iterator[tuple[Any, Function]]:
    for kind in purity.MUTABLE:
        for name, method in purity.methods_of(kind).items():
            if name not in ("__new__", "__setattr__", "__delattr__"):
                owner = native_code.check_outermost if purity.is_pure(method) else changed
                yield method, with_roles(method, (owner, *_roles(kind, name)))


def _sort(items: list[Any], /, **options: Any) -> None:
    ordered = sorted_list(contents_of(items), **options)
    if is_variable(ordered):
        refill(items, runs_of(ordered))
    else:
        fill(changed(items), ordered)


def _count(native: Function, items: Any, wanted: Any, /) -> Any:
    if data.is_plain(found := contents_of(items), wanted):
        return native(items, wanted)
    return builtin(sum(logic.boolean(comparisons.matches(item, wanted)) for item in found))


def _index(native: Function, items: Any, wanted: Any, /, *window: Any) -> Any:
    if data.is_plain(found := contents_of(items), wanted):
        return native(items, wanted, *window)
    return calls.callee(in_python.index)(found, wanted, *window)


def _remove(items: Any, wanted: Any, /) -> None:
    subscripts.delete_own(items, _index(base_of(items).index, items, wanted))


def _get(mapping: Any, key: Any, default: Any = None, /) -> Any:
    return native_code.run_checked(dict.get, mapping, native_code.check(key), default)


def _missing(mapping: Any, key: Any, /) -> Any:
    if mapping.default_factory is None:
        raise KeyError(key)
    subscripts.write(mapping, [key], value := calls.callee(mapping.default_factory)())
    return value


SUBSTITUTES: dict[Any, Function] = {
    **dict(_methods()),
    **{kind.count: functools.partial(_count, kind.count) for kind in _SEQUENCES},
    **{kind.index: functools.partial(_index, kind.index) for kind in _SEQUENCES},
    list.remove: _remove,
    collections.deque.remove: _remove,
    list.sort: _sort,
    dict.get: _get,
    collections.defaultdict.__missing__: _missing,
}
