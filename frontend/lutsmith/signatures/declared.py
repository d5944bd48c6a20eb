"""The ports that an argument of some type travels in, and the form that they make up.

A list adds an axis to every port of its items: a list of three records with two fields is two
vectors of three.
"""

import dataclasses
import enum
import typing
from dataclasses import replace
from types import NoneType, UnionType
from typing import Any, TypeAlias

from lutsmith import types
from lutsmith.errors import ArgumentError
from lutsmith.types import ClearType, Declared, OptionalType, SequenceType, Type

Form: TypeAlias = Any
Classes: TypeAlias = dict[str, type]

_DEEPEST = 16


def class_key(classes: Classes, kind: type) -> str:
    """Its name, with a prime for each earlier class of that name."""
    key = kind.__name__
    while classes.setdefault(key, kind) is not kind:
        key += "'"
    return key


def is_named_tuple(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")


def fields_of(declared: Any) -> dict[str, Any] | None:
    """The annotations of a record's fields, or None if it is no class of records."""
    is_dataclass = isinstance(declared, type) and dataclasses.is_dataclass(declared)
    if not (is_dataclass or is_named_tuple(declared) or typing.is_typeddict(declared)):
        return None
    try:
        hints = typing.get_type_hints(declared)
    except Exception as error:
        raise ArgumentError(
            f"the annotations of {declared.__name__} cannot be evaluated: {error}"
        ) from None
    if is_dataclass:
        return {field.name: hints[field.name] for field in dataclasses.fields(declared)}
    return {name: hints.get(name) for name in getattr(declared, "_fields", hints)}


@dataclasses.dataclass(frozen=True)
class RecordType:
    """A record whose fields have other types than its class says, as samples give them."""

    kind: Any
    fields: dict[Any, Any]


def optional_inner(declared: Any) -> Any:
    """T, of `T | None`; otherwise None."""
    if isinstance(declared, OptionalType):
        return declared.inner
    is_union = typing.get_origin(declared) in (typing.Union, UnionType)
    others = [part for part in typing.get_args(declared) if part is not NoneType]
    return others[0] if is_union and len(others) == 1 else None


def member_form(member: enum.Enum, classes: Classes) -> Form:
    is_combined = isinstance(member, enum.Flag)
    form = {"member": member.name or str(member.value), "class": class_key(classes, type(member))}
    return form | {"value": member.value} if is_combined else form


def record_form(kind: Any, fields: list[list[Any]], classes: Classes) -> Form:
    if not (dataclasses.is_dataclass(kind) or is_named_tuple(kind)):
        return {"dict": fields}
    how = "namedtuple" if is_named_tuple(kind) else "dataclass"
    return {"record": fields, "class": class_key(classes, kind), "as": how}


class Ports:
    """Collects the ports of a function's arguments."""

    def __init__(self, classes: Classes) -> None:
        self.types: dict[str, Type] = {}
        self._classes = classes

    def _port(self, name: str, type: Type, shape: tuple[int, ...], is_clear: bool) -> int:
        while name in self.types:
            name += "'"
        whole = replace(type, shape=(), clear=type.clear or is_clear)
        self.types[name] = whole[shape + type.shape] if shape or type.shape else whole
        return len(self.types) - 1

    def add(
        self, name: str, declared: Any, shape: tuple[int, ...] = (), is_clear: bool = False
    ) -> Form:
        def port(name: str, type: Type) -> int:
            return self._port(name, type, shape, is_clear)

        def part(suffix: str, inner: Any) -> Form:
            return self.add(name + suffix, inner, shape, is_clear)

        if name.count(".") > _DEEPEST:
            raise ArgumentError(f"the type of {name.partition('.')[0]} contains itself")
        declared = types.boolean if declared is bool else declared
        if typing.get_origin(declared) is typing.Annotated:
            inner, *notes = typing.get_args(declared)
            return part("", next((x for x in notes if isinstance(x, Declared)), inner))
        if isinstance(declared, Type):
            return port(name, declared)
        if isinstance(declared, ClearType):
            return self.add(name, declared.inner, shape, True)
        if isinstance(declared, SequenceType):
            return self._sequence(name, declared, shape, is_clear)
        if (inner := optional_inner(declared)) is not None:
            index = port(f"{name}?", types.boolean)
            return {"choice": [{"constant": None}, part("", inner)], "index": index}
        if isinstance(declared, type) and issubclass(declared, enum.Enum) and len(declared):
            members = [member_form(member, self._classes) for member in declared]
            return {"choice": members, "index": port(name, types.integer(0, len(members) - 1))}
        items = declared if type(declared) is tuple else typing.get_args(declared)
        if (type(declared) is tuple or typing.get_origin(declared) is tuple) and ... not in items:
            return {"tuple": [part(f".{at}", item) for at, item in enumerate(items)]}
        is_inferred = isinstance(declared, RecordType)
        if (fields := declared.fields if is_inferred else fields_of(declared)) is None:
            shown = getattr(declared, "__name__", None) if isinstance(declared, type) else None
            raise ArgumentError(
                f"{name} has {shown or repr(declared)}, which is not a type of Lutsmith's"
            )
        forms = [[field, part(f".{field}", inner)] for field, inner in fields.items()]
        return record_form(declared.kind if is_inferred else declared, forms, self._classes)

    def _sequence(
        self, name: str, declared: SequenceType, shape: tuple[int, ...], is_clear: bool
    ) -> Form:
        inner, capacity = (*shape, declared.capacity), declared.capacity
        if declared.kind is str:
            return {"text": self._port(name, types.integer(0, 128), inner, is_clear)}
        if declared.kind is bytes:
            type = types.uint(8) if declared.is_fixed else types.integer(0, 256)
            return {"bytes": self._port(name, type, inner, is_clear), "fixed": declared.is_fixed}
        form = {"items": self.add(name, declared.item, inner, is_clear), "capacity": capacity}
        if not declared.is_fixed:
            form["length"] = self._port(f"len({name})", types.integer(0, capacity), shape, is_clear)
        return form


def is_declared(annotation: Any) -> bool:
    """Whether it is a type of Lutsmith's all the way down."""
    try:
        ports = Ports({})
        ports.add("x", annotation)
    except ArgumentError:
        return False
    return bool(ports.types)


def is_structured(annotation: Any) -> bool:
    """Whether it is meant as one, even if some part of it is not."""
    is_class = isinstance(annotation, type) and not typing.get_origin(annotation)
    is_record = is_class and (dataclasses.is_dataclass(annotation) or is_named_tuple(annotation))
    return isinstance(annotation, Declared) or is_record or typing.is_typeddict(annotation)
