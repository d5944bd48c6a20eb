"""Stands in for the methods that `dataclass` and `namedtuple` generate, which have no source."""

import dataclasses
import enum
import functools
import inspect
from dataclasses import MISSING
from types import FunctionType
from typing import Any

from lutsmith.base.contents import attributes_of
from lutsmith.control import journal, status
from lutsmith.ir.trace import refuse, unguarded
from lutsmith.rewriting.calling import calls, data, native_code, purity
from lutsmith.rewriting.calling.calls import callee
from lutsmith.rewriting.language import keyed
from lutsmith.rewriting.language.attributes import get_attribute, set_attribute, store_attribute
from lutsmith.rewriting.language.comparisons import REFLECTED, relate
from lutsmith.variable import choosing

_signature = functools.lru_cache(maxsize=256)(inspect.signature)


def _owner(method: FunctionType, record: Any) -> Any:
    """The dataclass that the method was generated for."""
    return next(base for base in reversed(type(record).__mro__) if method in vars(base).values())


@unguarded
def _bind(method: FunctionType, args: Any, kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments that are given, and the defaults of the others."""
    signature = _signature(method)
    defaults = {name: parameter.default for name, parameter in signature.parameters.items()}
    return signature.bind(*args, **kwargs).arguments, defaults


def _initialize(method: FunctionType, record: Any, /, *args: Any, **kwargs: Any) -> None:
    owner = _owner(method, record)
    given, defaults = _bind(method, (record, *args), kwargs)
    store = store_attribute if owner.__dataclass_params__.frozen else set_attribute
    fields = {field.name: field for field in dataclasses.fields(owner)}
    for name, field in fields.items():
        if field.init and name in given:
            store(record, name, given[name])
        elif field.default_factory is not MISSING:
            store(record, name, callee(field.default_factory)())
        elif field.init or (field.default is not MISSING and "__slots__" in vars(owner)):
            store(record, name, field.default)
    if "__post_init__" in method.__code__.co_names:
        variables = [n for n in owner.__dataclass_fields__ if n in defaults and n not in fields]
        callee(get_attribute(record, "__post_init__"))(*map((defaults | given).get, variables))


def _compare(method: FunctionType, a: Any, b: Any) -> Any:
    if type(a) is not type(b):
        return NotImplemented
    names = [field.name for field in dataclasses.fields(_owner(method, a)) if field.compare]
    rows = (tuple(get_attribute(record, name) for name in names) for record in (a, b))
    return relate(method.__code__.co_name, *rows)


def _change_frozen(method: FunctionType, record: Any, *args: Any) -> None:
    """A frozen dataclass raises here, except for an attribute that a subclass adds."""
    journal.will_change(attributes_of(record) or record)
    method(record, *args)


def _dataclass(kind: Any = None, /, **options: Any) -> Any:
    if kind is None:
        return functools.partial(_dataclass, **options)
    if not journal.is_fresh(kind):
        purity.refuse_impure(dataclasses.dataclass)
    return journal.note_new(native_code.run_checked(dataclasses.dataclass, kind, **options))


def _call_enum(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
    """`Colour(value)`."""
    if len(args) != 1 or kwargs or not data.holds_encrypted(*args):
        return calls.call_native(_CALL_ENUM, kind, *args, **kwargs)
    if choosing.fits_table(args):
        return choosing.tabled(kind, args)
    if issubclass(kind, enum.Flag) or "_missing_" in vars(kind):
        refuse(f"{kind.__name__} is looked up by too wide a value", "give that a narrower type")
    members = {member.value: member for member in kind}
    status.require(keyed.has_key(members, args[0]), ValueError(f"not a valid {kind.__name__}"))
    return keyed.read(members, args[0])


_CALL_ENUM = vars(enum.EnumMeta)["__call__"]

SUBSTITUTES: dict[Any, Any] = {
    _CALL_ENUM: _call_enum,
    dataclasses.dataclass: _dataclass,
    "__new__": native_code.run_checked,
    "__init__": _initialize,
    **dict.fromkeys(REFLECTED, _compare),
    **dict.fromkeys(("__hash__", "__repr__"), native_code.run),
    **dict.fromkeys(("__setattr__", "__delattr__"), _change_frozen),
}
