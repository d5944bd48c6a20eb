"""Arithmetic operators, which may run the program's methods or change an object."""

import collections
import functools
import operator
from typing import Any

import numpy as np

from lutsmith.arrays.dispatch import call
from lutsmith.base.contents import lookup
from lutsmith.base.extension import Function
from lutsmith.base.numeric import NUMBERS
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import calls, data, native_code, spreading
from lutsmith.strings import methods
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.choices import Choice
from lutsmith.values.items import SIZED
from lutsmith.values.plain_arrays import track
from lutsmith.values.text import Unwritten, text_kind
from lutsmith.values.traced import Traced, builtin
from lutsmith.values.wrapping import as_operator_gives
from lutsmith.variable import floats
from lutsmith.variable.choosing import each_option

# By their names in the ast module: the name of the special method, and NumPy's function.
OPERATORS: dict[str, tuple[str, np.ufunc]] = {
    "Add": ("add", np.add),
    "Sub": ("sub", np.subtract),
    "Mult": ("mul", np.multiply),
    "MatMult": ("matmul", np.matmul),
    "Div": ("truediv", np.true_divide),
    "FloorDiv": ("floordiv", np.floor_divide),
    "Mod": ("mod", np.remainder),
    "Pow": ("pow", np.power),
    "LShift": ("lshift", np.left_shift),
    "RShift": ("rshift", np.right_shift),
    "BitAnd": ("and", np.bitwise_and),
    "BitOr": ("or", np.bitwise_or),
    "BitXor": ("xor", np.bitwise_xor),
}
_NATIVE = {name: getattr(operator, f"__{stem}__") for name, (stem, _) in OPERATORS.items()}
_ROUNDINGS = ("__floor__", "__ceil__", "__trunc__", "__int__", "__round__")
_UNARY = {"USub": "neg", "UAdd": "pos", "Invert": "invert"}

NUMBER_TYPES = frozenset({Traced, int, bool, float})
"""Operators on these need no dispatch. `Traced` may also be an array."""

_SEQUENCES = (list, tuple, str, bytes, bytearray, collections.deque)


def _is_asked_first(b: Any, reflected: str, a: Any, name: str) -> bool:
    """Whether Python asks the right operand before the left one."""
    if type(a) is not type(b) and issubclass(type(b), type(a)):
        is_comparison = not reflected.endswith(name[2:]) or name == reflected
        return is_comparison or lookup(type(b), reflected) is not lookup(type(a), reflected)
    # A sequence joins and repeats only as a last resort.
    joins = isinstance(a, _SEQUENCES) and name in ("__add__", "__mul__")
    return joins and not calls.own_method(a, name)


def ask_operands(a: Any, name: str, b: Any, reflected: str | None) -> Any:
    """Tries `a.name(b)` and `b.reflected(a)` in Python's order. May give NotImplemented."""
    attempts = [(a, name, b), (b, reflected, a)] if reflected else [(a, name, b)]
    # An encrypted number stands for a built-in one, which yields to its subclasses.
    yields = type(a) is Traced and not a.ndim
    if reflected and (yields or _is_asked_first(b, reflected, a, name)):
        attempts.reverse()
    for receiver, method_name, other in attempts:
        is_number = type(receiver) is Traced and not receiver.ndim
        if is_number and not isinstance(other, (*NUMBERS, ArrayLike, np.ndarray)):
            continue
        method = calls.special_method(receiver, method_name)
        if method and (result := method(other)) is not NotImplemented:
            return result
    return NotImplemented


def _is_of_containers(a: Any, b: Any) -> bool:
    """Whether the containers' substitutes must run, since Python's own methods could not."""
    sized = [issubclass(type(value), SIZED) for value in (a, b)]
    if all(sized):
        return current().has_opaque
    number = b if sized[0] else a
    is_count = type(number) is Traced and floats.is_integer(number) and number.is_builtin
    return any(sized) and (is_count or (type(number) is int and current().has_opaque))


def _of_options(native: Function, stem: str, a: Any, b: Any) -> Any:
    if type(a) in NUMBER_TYPES and type(b) in NUMBER_TYPES:
        return _arithmetic(native, a, b)
    return _binary(native, stem, a, b)


def _arithmetic(native: Function, a: Any, b: Any) -> Any:
    if floats.gives_float(native, a, b):
        return floats.operate(native, a, b)
    return on_numbers(native, a, b)


def _binary(native: Function, stem: str, a: Any, b: Any) -> Any:
    name, reflected = f"__{stem}__", f"__r{stem}__"
    if (
        text_kind(a)
        and type(b) is not Unwritten
        and stem in ("add", "mul", "mod")
        and not data.is_plain(a, b)
        and not calls.own_method(b, reflected)
    ):
        return calls.callee(getattr(text_kind(a), name))(a, b)
    if text_kind(b) and stem == "mul" and floats.is_integer(a) and not data.is_plain(a, b):
        return methods.call(name, b, a)
    if floats.Monotonic in (type(a), type(b)):
        return floats.operate(native, a, b)
    if Choice in (type(a), type(b)):
        return spreading.spread(functools.partial(_of_options, native, stem), (a, b), {}, native)
    if _is_of_containers(a, b):
        # NumPy's integers would take a list for an array.
        a, b = (b, a) if stem == "mul" and type(a) is Traced else (a, b)
    elif not (calls.own_method(a, name) or calls.own_method(b, reflected)):
        result = as_operator_gives(native_code.run(native, a, b), native, a, b)
        return track(result, (a, b)) if type(result) is np.ndarray else result
    result = ask_operands(a, name, b, None if type(a) is type(b) else reflected)
    if result is NotImplemented:
        kinds = f"{type(a).__name__!r} and {type(b).__name__!r}"
        raise TypeError(f"unsupported operand types for {stem}: {kinds}")
    return result


def operate(name: str, a: Any, b: Any) -> Any:
    """`a + b`, and its like."""
    if type(a) is int and type(b) is int:
        return _NATIVE[name](a, b)
    if type(a) in NUMBER_TYPES and type(b) in NUMBER_TYPES:
        return _arithmetic(_NATIVE[name], a, b)
    return _binary(_NATIVE[name], OPERATORS[name][0], a, b)


@unguarded
def on_numbers(native: Function, *operands: Any) -> Any:
    return as_operator_gives(native(*operands), native, *operands)


def convert(native: Function, name: str, value: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`native(value)`, which Python leaves to the value's special method of this name."""
    if type(value) in NUMBER_TYPES and not (args or kwargs):
        result = on_numbers(native, value)
        return builtin(result) if name in _ROUNDINGS else result
    if issubclass(type(value), floats.WideFloat) and name in _ROUNDINGS and not args:
        return value.rounded(name.strip("_"))
    if type(value) is Choice and not value.is_constant():
        return each_option(value, lambda x: convert(native, name, x, *args, **kwargs))
    if method := calls.own_method(value, name):
        return method(value, *args, **kwargs)
    result = native_code.run(native, value, *args, **kwargs)
    return as_operator_gives(result, native, value, *args, *kwargs.values())


def unary(name: str, value: Any) -> Any:
    """`-value`, and its like."""
    method = f"__{_UNARY[name]}__"
    return convert(getattr(operator, method), method, value)


def augment(name: str, target: Any, value: Any) -> Any:
    """`target += value`, and its like."""
    if type(target) is int or (type(target) is Traced and not target.ndim):
        return operate(name, target, value)
    stem, ufunc = OPERATORS[name]
    if text_kind(target) or (type(target) is Choice and target.is_constant()):
        return operate(name, target, value)
    if type(target) is Choice:
        return each_option(target, lambda option: augment(name, option, value))
    if isinstance(target, np.ndarray | ArrayLike) and not calls.own_method(target, f"__i{stem}__"):
        return native_code.run(call, ufunc, target, value, out=target)
    method = calls.special_method(target, f"__i{stem}__")
    result = method(value) if method else NotImplemented
    return operate(name, target, value) if result is NotImplemented else result


def _of_plain_number(native: Function, /, *args: Any) -> Any:
    """Refuses `(1).__eq__(x)`, which would give NotImplemented for an encrypted x."""
    if any(isinstance(value, Traced) for value in args):
        refuse(f"{native.__qualname__} cannot take encrypted values", "use the operator")
    return native_code.run(native, *args)


SUBSTITUTES: dict[Any, Function] = {
    **{native: functools.partial(operate, name) for name, native in _NATIVE.items()},
    **{
        getattr(operator, f"__i{stem}__"): functools.partial(augment, name)
        for name, (stem, _) in OPERATORS.items()
    },
    **{getattr(operator, stem): functools.partial(unary, name) for name, stem in _UNARY.items()},
    **{
        method: functools.partial(_of_plain_number, method)
        for kind in (int, bool, float)
        for method in vars(kind).values()
        if type(method) is type(int.__add__)
    },
    operator.inv: functools.partial(unary, "Invert"),
    divmod: functools.partial(_binary, divmod, "divmod"),
}
