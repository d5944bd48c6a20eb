"""Operators and attributes, which may run a user's methods or change an object."""

import functools
import inspect
import operator
from types import SimpleNamespace
from typing import Any

import numpy as np

from lutsmith.numeric import NUMBERS
from lutsmith.rewriting.calls import callee
from lutsmith.tracing import journal
from lutsmith.tracing.drafts import adopt
from lutsmith.tracing.effects import consume, touch
from lutsmith.tracing.journal import MOVE_OUT
from lutsmith.tracing.locations import is_users, users_method
from lutsmith.tracing.operators import ArrayLike, apply
from lutsmith.tracing.state import refuse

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
_UNARY = {"USub": "neg", "UAdd": "pos", "Invert": "invert"}


def own_method(instance: Any, name: str) -> Any:
    """The special method as rewritten code would call it, if the user wrote it."""
    method = users_method(instance, name)
    return method and callee(method)


def changing(container: Any) -> None:
    if isinstance(container, list | dict | set):
        journal.will_change(container)
    elif not journal.is_fresh(container):
        refuse(f"a {type(container).__name__} is changed under an encrypted condition", MOVE_OUT)


def operate(name: str, a: Any, b: Any) -> Any:
    """`a + b`, and its like. An array or a list that comes of it is new."""
    if type(a) is int and type(b) is int:
        return _NATIVE[name](a, b)
    stem = OPERATORS[name][0]
    reflected = isinstance(a, (*NUMBERS, ArrayLike))
    receiver, other, method = (b, a, f"__r{stem}__") if reflected else (a, b, f"__{stem}__")
    # Python asks a subclass on the right first.
    is_second = not reflected and type(a) is not type(b) and isinstance(b, type(a))
    own = not is_second and own_method(receiver, method)
    if own and (result := own(receiver, other)) is not NotImplemented:
        return result
    result = _NATIVE[name](a, b)
    if type(result) is np.ndarray:
        return adopt(result, (a, b))
    return journal.born(result) if type(result) is list else result


def unary(name: str, value: Any) -> Any:
    """`-value`, and its like."""
    method = f"__{_UNARY[name]}__"
    return (own_method(value, method) or getattr(operator, method))(touch(value))


def augment(name: str, target: Any, value: Any) -> Any:
    """`target += value`, and its like."""
    stem, ufunc = OPERATORS[name]
    method = f"__i{stem}__"
    if isinstance(target, np.ndarray):
        return apply(ufunc, target, value, out=target)
    if not hasattr(type(target), method):
        return operate(name, target, value)
    if own := own_method(target, method):
        result = own(target, value)
        return operate(name, target, value) if result is NotImplemented else result
    if not isinstance(target, ArrayLike):
        changing(target)
    return getattr(operator, method)(target, consume(value))


def reading(instance: Any, name: str) -> Any:
    """What to read the attribute from. A property runs as rewritten code."""
    found = getattr(type(instance), name, None)
    if type(found) is property and is_users(found.fget):
        return SimpleNamespace(**{name: callee(found.fget)(instance)})
    if type(found) is functools.cached_property and name not in vars(instance):
        if not journal.is_fresh(vars(instance)):
            refuse(f"{name} is first cached under an encrypted condition", "read it before that")
    elif own_method(found, "__get__"):
        touch(found)
    elif own_method(instance, "__getattr__"):
        touch(instance)
    return instance


def writing(instance: Any, name: str) -> Any:
    """Comes before an attribute is assigned."""
    kind: Any = type(instance)
    ordinary = kind.__setattr__ in (object.__setattr__, SimpleNamespace.__setattr__)
    described = inspect.isdatadescriptor(inspect.getattr_static(kind, name, None))
    if ordinary and not described and hasattr(instance, "__dict__"):
        journal.will_change(vars(instance))
    elif not journal.is_fresh(instance) or isinstance(instance, ArrayLike):
        refuse(f"the attribute {name} of a {kind.__name__} cannot be assigned here", MOVE_OUT)
    return instance
