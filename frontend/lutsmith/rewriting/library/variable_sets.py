"""The methods of sets, where the members are encrypted."""

from typing import Any

from lutsmith.base.extension import Function
from lutsmith.control import status
from lutsmith.rewriting.calling import calls
from lutsmith.rewriting.language import (
    comparisons,
    iteration,
    keyed,
    logic,
)
from lutsmith.rewriting.language.lists import refill
from lutsmith.rewriting.library import in_python
from lutsmith.rewriting.library.special_cases import (
    any_is_secret,
    comparing,
    rewritten,
    special_case,
    special_methods,
)
from lutsmith.values.items import runs_of
from lutsmith.variable import sequences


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
_METHODS: dict[str, Function] = {
    **{name: _making_set(getattr(in_python, name), False) for name in _ALGEBRA},
    **{f"__{op}__": _making_set(getattr(in_python, n), True) for n, op in _ALGEBRA.items()},
    **{f"{name}_update": _updating_set(getattr(in_python, name), False) for name in _ALGEBRA},
    **{f"__i{op}__": _updating_set(getattr(in_python, n), True) for n, op in _ALGEBRA.items()},
    **{n: rewritten(getattr(in_python, n)) for n in ("issubset", "issuperset", "isdisjoint")},
    "__eq__": comparing(in_python.are_equal_sets, _SETS),
    "__ne__": comparing(in_python.are_equal_sets, _SETS, negates=True),
    "__le__": comparing(in_python.issubset, _SETS),
    "__ge__": comparing(in_python.issubset, _SETS, swaps=True),
    "__lt__": comparing(in_python.is_proper_subset, _SETS),
    "__gt__": comparing(in_python.is_proper_subset, _SETS, swaps=True),
    "add": keyed.add,
    "clear": lambda members, /: refill(members, []),
    "copy": lambda members, /: sequences.made(members, runs_of(members)),
    "discard": lambda members, item, /: (keyed.remove(members, item), None)[1],
    "remove": _remove_member,
    "update": _update_set,
}


SUBSTITUTES: dict[Any, Function] = {
    **special_methods(_SETS, {name: (any_is_secret, method) for name, method in _METHODS.items()}),
    **special_case(set, any_is_secret, keyed.set_of),
    **special_case(frozenset, any_is_secret, lambda items, /: _frozen(keyed.set_of(items))),
}
