"""Python's builtins, for arguments that may be encrypted or may be the program's own objects."""

import bisect
import functools
import itertools
import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from lutsmith import helpers
from lutsmith.arrays.functions import elementwise, sorting
from lutsmith.arrays.methods import call_programs_method
from lutsmith.base.extension import Function
from lutsmith.control import branching
from lutsmith.ir.trace import current, refuse, setting
from lutsmith.rewriting.calling import calls, data, spreading
from lutsmith.rewriting.calling.native_code import run
from lutsmith.rewriting.language import instances, introspection, iteration, logic, operators
from lutsmith.rewriting.language.iteration import Step
from lutsmith.rewriting.library import texts
from lutsmith.rewriting.library.arguments import callback
from lutsmith.rewriting.library.ordering import as_vector
from lutsmith.values import casts
from lutsmith.values.choices import Choice
from lutsmith.values.items import is_variable
from lutsmith.values.operands import operand
from lutsmith.values.plain_arrays import PlainArray, is_encrypted, resolve, track
from lutsmith.values.text import text_kind
from lutsmith.values.traced import Traced, builtin
from lutsmith.values.wrapping import wraps
from lutsmith.variable import floats
from lutsmith.variable.choosing import each_option

_add = functools.partial(operators.operate, "Add")


def _fold(name: str, total: Any, steps: Iterable[Step], neutral: int) -> Any:
    """An item that may be missing is masked, so that the compiler sees one long sum."""
    combine = functools.partial(operators.operate, name)
    for is_there, item, _ in steps:
        if is_there is True:
            total = combine(total, item)
        elif floats.is_integer(item) and floats.is_integer(total):
            total = combine(total, branching.select(is_there, item, neutral))
        else:
            total = _combine_if(is_there, combine, total, item)
    return total


def _combine_if(condition: branching.Condition, combine: Function, total: Any, item: Any) -> Any:
    return branching.choose(condition, lambda: combine(total, item), lambda: total)


def _sum(values: Iterable[Any], /, start: Any = 0) -> Any:
    array = values.value if type(values) is PlainArray else values
    if type(array) is Traced and array.ndim and not wraps(array):
        return _add(start, run(call_programs_method, array, "sum", axis=0))
    if type(start) is int and type(values) in iteration.COLLECTIONS and data.is_plain(values):
        return track(run(sum, values, start), ())
    steps, numbers = iteration.steps(values, in_any_order=True), []
    if type(start) in (int, float):  # Python adds plain floats more exactly than `+` does.
        for step in steps:
            if step.is_there is not True or type(step.item) not in (int, bool, float):
                steps = itertools.chain([step], steps)
                break
            numbers.append(step.item)
    with setting(current(), "is_gathering", True):
        return _fold("Add", sum(numbers, start), steps, 0)


def _prod(values: Iterable[Any], /, *, start: Any = 1) -> Any:
    return _fold("Mult", start, iteration.steps(values, in_any_order=True), 1)


def _any(values: Any, /) -> Any:
    if (vector := as_vector(values)) is not None:
        return builtin(run(np.any, vector))
    return logic.search(values, logic.boolean)


def _all(values: Any, /) -> Any:
    if (vector := as_vector(values)) is not None:
        return builtin(run(np.all, vector))
    return logic.negation(logic.search(values, logic.negation))


def _convert(native: type, traced: Function, /, *args: Any, **kwargs: Any) -> Any:
    if native is int and args and text_kind(args[0]) and type(args[0]) not in (str, bytes):
        return texts.parse_integer(*args, **kwargs)
    if len(args) != 1 or kwargs:
        return calls.call_native(native, *resolve(args), **kwargs)
    if type(value := resolve(args[0])) is Choice and not value.is_constant():
        return each_option(value, functools.partial(_convert, native, traced))
    if type(value) is Traced:
        return builtin(run(lambda number: traced(number.item()), value))
    return operators.convert(native, f"__{native.__name__}__", value)


def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return operators.operate("Pow", base, exp)
    native = elementwise.modular_power if is_encrypted((base, exp, mod)) else pow
    return builtin(run(native, base, exp, mod))


def _bisecting(native: Any, side: str) -> Function:
    def function(*args: Any, key: Any = None, **kwargs: Any) -> Any:
        if args and is_variable(args[0]):
            return spreading.each_length(
                args[0], lambda x: function(x, *args[1:], key=key, **kwargs)
            )
        if not is_encrypted(args):
            return run(native, *args, key=callback(key), **kwargs)
        if type(args[0]) in (list, tuple) and not args[0]:
            return 0
        if len(args) != 2 or kwargs or key or operand(args[1]).ndim:
            refuse(
                "bisect takes only a sequence and a number on encrypted values",
                "make a list of the keys, and slice it",
            )
        return builtin(run(sorting.bisect, args[0], args[1], side))

    return function


def _type(value: Any, /, *rest: Any, **options: Any) -> Any:
    return instances.make_class(value, *rest, **options) if rest else introspection.ask(value, type)


def _print(*values: Any, **options: Any) -> None:
    if current().sides:
        refuse("print would show whether an encrypted condition holds", "print outside the branch")
    with setting(current(), "is_printing", True):
        print(*values, **options)


def _bounded(n: int) -> bool:
    current().loop_bound = operator.index(n)
    return True


_CONVERSIONS: dict[Any, str] = {abs: "abs", operator.abs: "abs", round: "round"}
_CONVERSIONS |= {native: native.__name__ for native in (math.floor, math.ceil, math.trunc)}

SUBSTITUTES: dict[Any, Function] = {
    # These read the frame that calls them.
    **{native: native for native in (super, locals, globals, vars, dir)},
    **{
        native: functools.partial(operators.convert, native, f"__{name}__")
        for native, name in _CONVERSIONS.items()
    },
    sum: _sum,
    math.prod: _prod,
    any: _any,
    all: _all,
    bool: logic.boolean,
    int: functools.partial(_convert, int, casts.trunc),
    float: functools.partial(_convert, float, lambda value: casts.astype(value, float)),
    pow: _pow,
    len: iteration.length_of,
    type: _type,
    print: _print,
    bisect.bisect_left: _bisecting(bisect.bisect_left, "left"),
    bisect.bisect_right: _bisecting(bisect.bisect_right, "right"),
    operator.not_: logic.negation,
    operator.truth: logic.boolean,
    helpers.bounded: _bounded,
}
