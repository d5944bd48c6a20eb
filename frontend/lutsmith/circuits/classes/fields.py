"""Finds the fields of a class, the ports that hold each, and the values that they start with."""

import dataclasses
import inspect
import typing
from collections.abc import Iterator
from dataclasses import MISSING, dataclass
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array, exact_array
from lutsmith.circuits.classes.declarations import Caller, Store, StoreType
from lutsmith.circuits.classes.description import Field, FieldPort
from lutsmith.circuits.ports import to_integers
from lutsmith.errors import ArgumentError, CompileError, Location
from lutsmith.signatures import plain
from lutsmith.signatures.declared import Classes, Form, Ports, is_declared, is_structured
from lutsmith.types import Type


@dataclass(frozen=True)
class DeclaredField:
    form: Form
    ports: dict[str, Type]
    stored: Field

    @property
    def is_store(self) -> bool:
        return self.stored.key is not None

    def initial(self, port: str) -> Array:
        return np.resize(exact_array(self.stored.ports[port].initial), self.ports[port].shape)


@dataclass(frozen=True)
class DeclaredClass:
    kind: type
    fields: dict[str, DeclaredField]
    constants: dict[str, Any]
    """The other attributes of a new instance."""


def location_of(kind: type) -> Location | None:
    try:
        return Location(inspect.getfile(kind), inspect.getsourcelines(kind)[1])
    except (OSError, TypeError):
        return None


def _key_type(name: str, declared: Any) -> Any:
    if declared in (str, int, Caller):
        return "int" if declared is int else "str"
    parts = typing.get_args(declared)
    if typing.get_origin(declared) is tuple and parts and ... not in parts:
        return [_key_type(name, part) for part in parts]
    raise ArgumentError(
        f"the keys of {name} are public, so they are str, int or tuples of them, not {declared!r}"
    )


def _meanings(form: Form, within: list[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """For each port: the forms around it, and the names of the options that it chooses among."""
    if isinstance(form, int):
        yield form, within, []
    elif "choice" in form:
        options = [x.get("member", "") if isinstance(x, dict) else "" for x in form["choice"]]
        yield form["index"], [*within, "index"], options
        for option in form["choice"]:
            yield from _meanings(option, [*within, "choice"])
    elif "items" in form:
        yield from _meanings(form["items"], [*within, "up_to" if "length" in form else "items"])
        yield from _meanings(form.get("length", {}), [*within, "length"])
    elif "text" in form or "bytes" in form:
        kind = "text" if "text" in form else "codes" if form["fixed"] else "bytes"
        yield form.get("text", form.get("bytes")), [*within, kind], []
    else:
        named = form.get("record", form.get("dict", ()))
        for part in (*form.get("tuple", ()), *(part for _, part in named)):
            yield from _meanings(part, within)


def _defaults(kind: Any) -> dict[str, Any]:
    if not dataclasses.is_dataclass(kind):
        return dict(kind._field_defaults)
    fields: Any = dataclasses.fields(kind)
    made = {x.name: x.default_factory() for x in fields if x.default_factory is not MISSING}
    return made | {x.name: x.default for x in fields if x.default is not MISSING}


def _default_parts(
    name: str, form: Form, classes: Classes, at: tuple[int, ...] = ()
) -> Iterator[tuple[str, Form, Any, tuple[int, ...]]]:
    """Also of records that are absent at first, since a stored one may lack a newer field."""
    if isinstance(form, int):
        return
    for place in range(form.get("capacity", 0)):
        yield from _default_parts(name, form["items"], classes, (*at, place))
    for part in (*form.get("choice", ()), *form.get("tuple", ())):
        yield from _default_parts(name, part, classes, at)
    defaults = _defaults(classes[form["class"]]) if "record" in form else {}
    for key, part in form.get("record", form.get("dict", ())):
        yield from _default_parts(f"{name}.{key}", part, classes, at)
        if key in defaults:
            yield f"{name}.{key}", part, defaults[key], at


def _field(name: str, annotation: Any, initial: dict[str, Any], classes: Classes) -> DeclaredField:
    is_store = isinstance(annotation, StoreType)
    ports = Ports(classes)
    form = ports.add(name, annotation.value if is_store else annotation)
    types = list(ports.types.values())
    if any(type.clear for type in types):
        raise ArgumentError(f"{name} is clear, and a field is always encrypted")
    encoder = plain.Encoder(form, types)
    defaults = list(_default_parts(name, form, classes))
    for default, again in zip(defaults, _default_parts(name, form, classes), strict=True):
        if repr(default) != repr(again):
            raise ArgumentError(f"the default of {default[0]} varies, and would become a constant")
        encoder.put(*default)
    if name in initial and not is_store:
        encoder.put(name, form, initial[name])
    elif isinstance(rows := initial.get(name), dict) and rows:
        raise ArgumentError(f"{name} starts with rows, and a store starts empty")
    stored = {}
    for place, within, members in sorted(_meanings(form, [])):
        port, type = list(ports.types)[place], types[place]
        integers = np.asarray(to_integers(port, type, encoder.numbers[place].tolist()), object)
        first = integers[:1] if (integers == integers[0]).all() else integers
        bounds = type.low, type.high, type.fraction_bits, list(type.shape)
        stored[port] = FieldPort(*bounds, within, members, first.tolist())
    shown, key = plain.described(form, types), None
    if is_store:
        key = _key_type(name, annotation.key)
        shown = f"Store[{str(key).replace(chr(39), '')}, {shown}]"
    return DeclaredField(form, ports.types, Field(shown, key, stored))


def _new_attributes(kind: type, stores: list[str]) -> dict[str, Any]:
    """Those of a new instance, with a dataclass's defaults in place of its arguments."""
    instance: Any = object.__new__(kind)
    if not hasattr(instance, "__dict__"):
        raise ArgumentError(f"{kind.__name__} has __slots__, which a service cannot have")
    vars(instance).update({name: {} for name in stores if not hasattr(kind, name)})
    initialize = instance.__init__
    if dataclasses.is_dataclass(kind):
        vars(instance).update(_defaults(kind))
        initialize = getattr(instance, "__post_init__", lambda: None)
    try:
        inspect.signature(initialize).bind()
    except TypeError:
        raise ArgumentError(f"{kind.__name__}.__init__ takes arguments, and gets none") from None
    try:
        initialize()
    except Exception as error:
        raise ArgumentError(f"making a {kind.__name__} raises {error!r}") from error
    return vars(instance)  # type: ignore[no-any-return]


def _annotations(kind: type) -> dict[str, Any]:
    try:
        found = [inspect.get_annotations(base, eval_str=True) for base in reversed(kind.__mro__)]
    except Exception as error:
        cause = f"the annotations of {kind.__name__} cannot be evaluated: {error}"
        raise ArgumentError(cause) from None
    annotations = {name: annotation for own in found for name, annotation in own.items()}
    for name in (name for name, annotation in annotations.items() if annotation is Store):
        raise ArgumentError(f"{name} needs the types of its keys and values")
    return {
        name: annotation
        for name, annotation in annotations.items()
        if isinstance(annotation, StoreType) or is_declared(annotation) or is_structured(annotation)
    }


def declared_class(kind: type, classes: Classes) -> DeclaredClass:
    try:
        annotations = _annotations(kind)
        stores = [name for name, own in annotations.items() if isinstance(own, StoreType)]
        attributes = _new_attributes(kind, stores)
        if not annotations:
            raise ArgumentError(f"{kind.__name__} has no encrypted field")
        initial = {name: getattr(kind, name) for name in annotations if hasattr(kind, name)}
        initial |= attributes
        fields = {name: _field(name, x, initial, classes) for name, x in annotations.items()}
    except ArgumentError as error:
        raise CompileError(
            str(error).replace("the argument ", "the field ", 1),
            "give each field a type, and any default of that type, as in total: ls.uint32 = 0 or"
            " rows: ls.Store[str, ls.uint32]",
            location_of(kind),
        ) from None
    constants = {name: value for name, value in attributes.items() if name not in fields}
    return DeclaredClass(kind, fields, constants)
