"""Python's logical operators, on values that may be encrypted."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lutsmith.control import effects
from lutsmith.control.branching import Condition, as_value, choose, truth_of_array
from lutsmith.ir.trace import current, unguarded
from lutsmith.rewriting.calling import calls, data, native_code
from lutsmith.rewriting.language.iteration import COLLECTIONS, Step, has_own_steps, length_of, steps
from lutsmith.strings.patterns import Match
from lutsmith.values.arithmetic import logical_not
from lutsmith.values.choices import Choice, is_constant
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.text import Text
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable.choosing import each_option, flag_of, holds

Thunk = Callable[[], Any]


def truth(value: Any) -> Condition:
    """Python's `bool(value)`: plain if the ranges or the open conditions decide it."""
    if type(value) is bool:
        return value
    if type(value) is Traced or type(value) is PlainArray:
        return truth_of_array(value)
    if type(value) is Choice:
        return truth(flag_of(value, bool) if value.is_constant() else each_option(value, boolean))
    if (type(value) is Text and value.least) or type(value) is Match:
        return True
    if (type(value) is Text or has_own_steps(value)) and not calls.own_method(value, "__bool__"):
        return holds(length_of(value) > 0)
    if type(value) is int or value is None or type(value) in COLLECTIONS:
        return bool(value)
    if method := calls.own_method(value, "__bool__"):
        return truth(method(value))
    if not hasattr(type(value), "__bool__") and (method := calls.own_method(value, "__len__")):
        return truth(method(value))
    return bool(native_code.run_checked(bool, native_code.check_outermost(value)))


def boolean(value: Any = False) -> Any:
    return as_value(truth(value))


@unguarded
def _opposite(flag: Traced) -> Traced:
    return builtin(logical_not(flag))


def negation(value: Any) -> Any:
    value = boolean(value)
    return not value if isinstance(value, bool) else _opposite(value)


def conditional(test: Any, then: Thunk, otherwise: Thunk) -> Any:
    return choose(truth(test), then, otherwise)


def conjunction(first: Any, *rest: Thunk) -> Any:
    if not rest:
        return first
    return conditional(first, lambda: conjunction(rest[0](), *rest[1:]), lambda: first)


@unguarded
def _if_true(value: Any) -> Any:
    """Drops the options that cannot be true, so that `x or 0` is no longer None on any path."""
    if type(value) is not Choice:
        return value
    options = {at: x for at, x in value.options.items() if not is_constant(x) or x}
    current().has_open_guards = True
    return Choice(value.index, options) if len(options) > 1 else [*options.values(), value][0]


def disjunction(first: Any, *rest: Thunk) -> Any:
    if not rest:
        return first
    return conditional(first, lambda: _if_true(first), lambda: disjunction(rest[0](), *rest[1:]))


@unguarded
def any_of(tests: Iterable[Any]) -> Any:
    """For tests that run none of the program's code, so that all of them may run."""
    found = []
    for test in map(boolean, tests):
        if test is True:
            return True
        found += [] if test is False else [test]
    return builtin(np.any(np.stack(found))) if found else False


def _passes(step: Step, test: Callable[[Any], Any]) -> Any:
    return choose(step.is_there, lambda: boolean(test(step.item)), lambda: False)


def search(items: Any, test: Callable[[Any], Any], *others: Any) -> Any:
    """Whether any item passes. As in Python, none is looked at after one has.

    `others` are the values that the test uses besides the item.
    """
    if type(items) in COLLECTIONS and data.is_data(items, *others):
        return any_of(_passes(step, test) for step in steps(items, in_any_order=True))
    source, found, ended = steps(items, in_any_order=True), False, []

    def advance() -> Any:
        for step in source:
            return test(step.item) if step.is_there is True else _passes(step, test)
        ended.append(True)
        return False

    while not ended and (known := truth(found)) is not True:
        if known is not False:
            effects.make_position_uncertain(source)
        found = choose(known, lambda: True, advance)
    return boolean(found)
