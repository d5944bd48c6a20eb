"""Reads and changes attributes as Python does, with rewritten code for the program's hooks."""

import decimal
import functools
import inspect
import operator
from collections.abc import Callable
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from lutsmith.base.contents import attributes_of, base_of, lookup
from lutsmith.base.extension import Function
from lutsmith.control import effects, journal
from lutsmith.control.journal import MOVE_OUT_ADVICE
from lutsmith.control.status import Handler
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.calling.calls import callee, own_method, special_method
from lutsmith.rewriting.calling.native_code import run, run_checked
from lutsmith.rewriting.language import introspection, operators
from lutsmith.rewriting.syntax.functions import is_rewritable
from lutsmith.values.choices import Choice
from lutsmith.values.text import text_kind
from lutsmith.variable.choosing import each_option

_WITHOUT_HOOKS = frozenset({ModuleType, list, dict, set, tuple, str, int, np.ndarray})


def _cache(found: functools.cached_property[Any], instance: Any, name: str) -> Any:
    attributes = vars(instance)
    if not journal.is_fresh(attributes):
        refuse(f"{name} is first cached under an encrypted condition", "read it before that")
    value = callee(found.func)(instance)
    journal.will_change(attributes)
    attributes[name] = value
    return value


def _is_hidden(descriptor: Any, instance: Any, name: str) -> bool:
    """Whether an attribute of the instance itself may come before this one of its class."""
    has_own = issubclass(type(instance), type) or name in (attributes_of(instance) or ())
    return has_own and not inspect.isdatadescriptor(descriptor)


def _inherited_property(parent: Any, name: str) -> property | None:
    """What `super().name` finds, if it is a property of the program's."""
    bases = type(parent.__self__).__mro__
    later = bases[bases.index(parent.__thisclass__) + 1 :] if parent.__thisclass__ in bases else ()
    found = next((vars(base)[name] for base in later if name in vars(base)), None)
    return found if type(found) is property and is_rewritable(found.fget) else None


def _find(instance: Any, name: str) -> Any:
    """`object.__getattribute__`, or that of whichever built-in class the instance has."""
    kind = type(instance)
    if kind is super and (found := _inherited_property(instance, name)):
        return callee(found.fget)(instance.__self__)
    found = lookup(kind, name)
    getter = lookup(type(found), "__get__")
    if getter is property.__get__:
        if is_rewritable(found.fget) or type(found.fget) not in (FunctionType, type(None)):
            return callee(found.fget)(instance)
    elif is_rewritable(getter) and not _is_hidden(found, instance, name):
        if type(found) is functools.cached_property:
            return _cache(found, instance, name)
        return callee(getter)(found, instance, kind)
    methods = (vars(base).get("__getattribute__") for base in kind.__mro__)
    return run_checked(next(m for m in methods if m and not is_rewritable(m)), instance, name)


def _attribute_of_float(choice: Choice, name: str) -> Any:
    found = getattr(float, name)
    return functools.partial(run, found, choice) if callable(found) else run(getattr, choice, name)


def get_attribute(instance: Any, name: str) -> Any:
    if type(instance) in _WITHOUT_HOOKS:
        return getattr(instance, name)
    if type(instance) is Choice and not text_kind(instance):
        if instance.is_among(float):
            return _attribute_of_float(instance, name)
        return each_option(instance, lambda option: get_attribute(option, name))
    if introspection.stands_in(instance):
        return introspection.attribute_of(instance, name)
    if type(instance) is decimal.Context and name == "flags":
        refuse("the flags of decimal would show both sides of a branch", "use fractions instead")
    effects.check_position_known(instance)
    find = own_method(instance, "__getattribute__") or _find
    if lookup(type(instance), "__getattr__") is None:
        return find(instance, name)
    try:
        with Handler(lambda: AttributeError, counts=False):
            return find(instance, name)
    except AttributeError:
        fallback: Any = special_method(instance, "__getattr__")
    return fallback(name)


def _will_change(instance: Any, name: str, found: Any) -> None:
    """The attributes of a class or a module outlive the function, as globals do."""
    kind, attributes = type(instance), attributes_of(instance)
    is_slot = type(found) is MemberDescriptorType and "__slots__" in vars(found.__objclass__)
    if issubclass(kind, type):
        current().harmless_classes.clear()
    if introspection.stands_in(instance):
        refuse(
            f"the attribute {name} of an array or an encrypted value cannot be assigned",
            "keep it in a variable or a dataclass",
        )
    elif is_slot and not base_of(instance):
        journal.will_change(instance)
    elif not (attributes is None or inspect.isdatadescriptor(found) or kind is ModuleType):
        current().namespaces[id(attributes)] = attributes
        journal.will_change(attributes)
    elif not (journal.is_fresh(instance) or name == "__traceback__"):
        refuse(
            f"the attribute {name} of a {kind.__name__} cannot be assigned here", MOVE_OUT_ADVICE
        )


def _change(native: Function, instance: Any, name: str, /, *value: Any) -> None:
    """`object.__setattr__` if there is a value, and `object.__delattr__` if not."""
    found = lookup(type(instance), name)
    if method := own_method(found, "__set__" if value else "__delete__"):
        method(found, instance, *value)
    elif isinstance(found, property) and (accessor := found.fset if value else found.fdel):
        callee(accessor)(instance, *value)
    else:
        _will_change(instance, name, found)
        run_checked(native, instance, name, *value)


def store_attribute(instance: Any, name: str, value: Any) -> None:
    """Passes by the class's own `__setattr__`."""
    _change(object.__setattr__, instance, name, value)


def set_attribute(instance: Any, name: str, value: Any) -> None:
    if type(instance) is Choice:
        each_option(instance, lambda option: set_attribute(option, name, value))
    else:
        callee(lookup(type(instance), "__setattr__"))(instance, name, value)


def _delete_attribute(instance: Any, name: str) -> None:
    callee(lookup(type(instance), "__delattr__"))(instance, name)


def updating_attribute(instance: Any, name: str, operation: str) -> Callable[[Any], None]:
    """`instance.name += value`, in two steps because Python reads before it evaluates."""
    old = get_attribute(instance, name)
    return lambda value: set_attribute(instance, name, operators.augment(operation, old, value))


class Attributes:
    """Stands for an object where one of its attributes is assigned or deleted."""

    def __init__(self, instance: Any) -> None:
        vars(self)["instance"] = instance

    def __setattr__(self, name: str, value: Any) -> None:
        set_attribute(vars(self)["instance"], name, value)

    def __delattr__(self, name: str) -> None:
        _delete_attribute(vars(self)["instance"], name)


def _getattr(instance: Any, name: str, /, *default: Any) -> Any:
    if type(instance) is Choice and not text_kind(instance):
        return each_option(instance, lambda option: _getattr(option, name, *default))
    if default and introspection.stands_in(instance) and not _hasattr(instance, name):
        return default[0]
    if not default:
        return get_attribute(instance, name)
    try:
        with Handler(lambda: AttributeError, counts=False):
            return get_attribute(instance, name)
    except AttributeError:
        return default[0]


def _hasattr(instance: Any, name: str, /) -> Any:
    if introspection.stands_in(instance):
        return introspection.ask(instance, lambda example: hasattr(example, name))
    missing = object()
    return _getattr(instance, name, missing) is not missing


def _get_attributes(getter: Any, instance: Any, /) -> Any:
    _, paths = getter.__reduce__()
    values = tuple(functools.reduce(get_attribute, path.split("."), instance) for path in paths)
    return values if len(values) > 1 else values[0]


def _call_method(caller: Any, instance: Any, /) -> Any:
    maker, args = caller.__reduce__()  # With keywords, the maker is a partial that has the name.
    name, *args = maker.args + args if isinstance(maker, functools.partial) else args
    return callee(get_attribute(instance, name))(*args, **getattr(maker, "keywords", {}))


_CHANGERS = {
    lookup(kind, name)
    for kind in (object, type, ModuleType, SimpleNamespace, BaseException)
    for name in ("__setattr__", "__delattr__")
}

SUBSTITUTES: dict[Any, Function] = {
    getattr: _getattr,
    hasattr: _hasattr,
    setattr: set_attribute,
    delattr: _delete_attribute,
    object.__getattribute__: _find,
    operator.attrgetter.__call__: _get_attributes,
    operator.methodcaller.__call__: _call_method,
    **{native: functools.partial(_change, native) for native in _CHANGERS},
}
