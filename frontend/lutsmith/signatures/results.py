"""Finds the form of what a traced function returns, and the ports that hold it.

The items of a list whose length is encrypted share their ports, as those of an argument do. So a
form is found for a *batch* of values, each with the condition that it is there. Whatever is not
there is blanked, so that the ports hold nothing but the result.
"""

import collections
import dataclasses
import enum
import math
import typing
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lutsmith.base.contents import contents_of
from lutsmith.base.numeric import NUMBERS
from lutsmith.control import branching
from lutsmith.control.branching import Condition, all_of
from lutsmith.control.combining import has_own_operators
from lutsmith.ir.function import Result
from lutsmith.ir.reals import floors
from lutsmith.ir.trace import current, refuse
from lutsmith.rewriting.library.ordering import sorted_list
from lutsmith.signatures.declared import (
    Classes,
    Form,
    fields_of,
    is_named_tuple,
    member_form,
    optional_inner,
    record_form,
)
from lutsmith.signatures.plain import CONTAINERS
from lutsmith.strings import layout
from lutsmith.types import SequenceType, Type
from lutsmith.values import arithmetic
from lutsmith.values.array_like import ArrayLike
from lutsmith.values.choices import Choice, key_of
from lutsmith.values.items import SIZED, Run, is_variable
from lutsmith.values.opaque import Opaque
from lutsmith.values.operands import convert, is_whole, kind_of, operand, traced, unify
from lutsmith.values.stand_ins import PublicText
from lutsmith.values.text import Unwritten, padded, text_kind, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import choosing, floats, sequences

_Batch = list[tuple[Condition, Any]]
_Shape = tuple[int, ...]
_ABSENT: tuple[Condition, Any] = (False, None)


def conform(value: Any, declared: Type, what: str) -> Traced:
    """The value in the declared shape and scale. Proving its range is left to the compiler."""
    value = operand(value)
    if value.shape != declared.shape:
        refuse(
            f"{what} has the shape {value.shape}, but is declared as {declared}",
            "correct the annotation, or leave it out",
        )
    bits = value.fraction_bits if isinstance(value, Traced) else int(not is_whole(value))
    if bits > declared.fraction_bits:
        refuse(
            f"{what} has more fraction bits than its declared type {declared}",
            "round it by calling the type, as in ls.fixed(8, 4)(x)",
        )
    kind = kind_of(value) if declared.kind == "boolean" else declared.kind
    return convert(value, kind, declared.fraction_bits)


def _unreturnable(value: Any) -> typing.NoReturn:
    if issubclass(type(value), Opaque):
        value.refuse_as_result()
    if type(value) is Unwritten:
        value.refuse_unwritten()
    if issubclass(type(value), PublicText):
        refuse("a public str is not encrypted, so it cannot be a result", "leave it out")
    refuse(
        f"the function returns a {type(value).__name__}",
        "return numbers, arrays, text or enums, or containers and dataclasses of them",
    )


def _refuse_empty_array() -> typing.NoReturn:
    refuse("the function returns an empty array", "return a list, which may be empty")


def is_number(value: Any) -> bool:
    kind = type(value)
    if kind is float:
        return math.isfinite(value) and (value.is_integer() or bool(current().fraction_bits))
    return issubclass(kind, (*NUMBERS, ArrayLike, np.ndarray)) and not (
        issubclass(kind, enum.Enum) or (issubclass(kind, NUMBERS) and has_own_operators(kind))
    )


def _has_plain_keys(value: Any) -> bool:
    is_dict = isinstance(value, dict) and not is_variable(value)
    return is_dict and all(type(key) in (str, int) for key in contents_of(value))


def _sort_of(value: Any) -> Any:
    """A key that is equal for the values that can share one form."""
    kind = type(value)
    if is_number(value):
        return "number", getattr(value, "shape", ())
    if value is None or kind is float or issubclass(kind, enum.Enum):
        return "constant", key_of(value)
    if text_kind(value):
        return "text", text_kind(value)
    if is_named_tuple(kind) or (
        dataclasses.is_dataclass(kind) and not issubclass(kind, Opaque | Unwritten)
    ):
        return "record", kind
    if kind is tuple and not is_variable(value):
        return "tuple", len(value)
    if _has_plain_keys(value) and kind is not collections.Counter:
        return "dict", tuple(contents_of(value))
    names = (base.__name__ for base in kind.__mro__ if base.__name__ in CONTAINERS)
    return ("items", next(names)) if issubclass(kind, SIZED) else _unreturnable(value)


def _declared_parts(annotation: Any, count: int) -> Iterator[Any]:
    """The annotation of each item of a container."""
    if isinstance(annotation, SequenceType):
        return iter([annotation.item] * count)
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, tuple):
        origin, parts = tuple, annotation
    if origin is not tuple or ... in parts:
        return iter([next((part for part in reversed(parts) if part is not ...), None)] * count)
    if len(parts) != count:
        refuse(
            f"the function returns {count} values, but its annotation has {len(parts)}",
            "correct the annotation",
        )
    return iter(parts)


def _each(batch: _Batch, part: Any) -> _Batch:
    return [_ABSENT if is_there is False else (is_there, part(x)) for is_there, x in batch]


def _present(batch: _Batch) -> list[Any]:
    return [value for is_there, value in batch if is_there is not False]


def _capacity(needed: int, annotation: Any) -> int:
    if not isinstance(annotation, SequenceType):
        return needed
    if needed > annotation.capacity:
        refuse(
            f"the result may have a length of {needed}, but is declared as {annotation}",
            f"widen the annotation, or cut the result, as in result[:{annotation.capacity}]",
        )
    return annotation.capacity


class ChangedState(typing.NamedTuple):
    """One port of a field, before and after a method."""

    old: Traced
    new: Traced
    declared: Type


class WithState(typing.NamedTuple):
    """What a method returns, and what it has changed."""

    value: Any
    changes: list[ChangedState]


class Results:
    def __init__(self, classes: Classes) -> None:
        self.ports: list[Result] = []
        self._classes = classes

    def add_port(self, value: Any, declared: Type | None = None) -> int:
        value = conform(value, declared, "the result") if declared else traced(value)
        if not value.size:
            _refuse_empty_array()
        kind = declared.kind if declared else value.kind
        node = floors.result(value.node(), declared)
        self.ports.append(Result(node, value.shape, kind, value.fraction_bits, declared))
        return len(self.ports) - 1

    def add_state(self, old: Traced, new: Traced, declared: Type) -> None:
        """It comes after every check, since it keeps the old value if one has failed."""
        graph, node = current().graph, new.node()
        if has_raised := current().status.is_set:
            node = graph.select(
                graph.gather(has_raised, np.zeros(node.size, int)), old.node(), node
            )
        node = graph.identity("settle", node, node.interval)
        port = declared.shape, declared.kind, declared.fraction_bits
        self.ports.append(Result(node, *port, declared, is_state=True))

    def _numbers(self, batch: _Batch, shape: _Shape, annotation: Any) -> int:
        declared = annotation if isinstance(annotation, Type) else None
        if not shape and batch[0][0] is True:
            return self.add_port(batch[0][1], declared)
        if any(getattr(value, "size", 1) == 0 for value in _present(batch)):
            _refuse_empty_array()
        values = unify(_present(batch))
        like, nodes = values[0], [value.node() for value in values]
        low, high = min(n.interval[0] for n in nodes), max(n.interval[1] for n in nodes)
        blank = Traced.of(
            current().graph.scalar(min(max(0, low), high)), (), like.kind, like.fraction_bits
        )
        blanks: Any = np.broadcast_to(blank, like.shape)
        given = iter(values)
        rows = [blanks if there is False else next(given) for there, _ in batch]
        whole: Any = np.stack(rows)
        if uncertain := [at for at, (there, _) in enumerate(batch) if not isinstance(there, bool)]:
            flags = np.stack([branching.as_value(batch[at][0]) for at in uncertain])
            flags = flags.reshape(-1, *[1] * like.ndim)
            whole.ids[uncertain] = arithmetic.where(flags, whole[uncertain], blank).ids
        tensor = declared and dataclasses.replace(declared, shape=shape + declared.shape)
        return self.add_port(whole.reshape(shape + like.shape), tensor)

    def _text(self, batch: _Batch, shape: _Shape, annotation: Any) -> Form:
        kind = text_kind(_present(batch)[0]) or str
        texts = [
            layout.only_if(layout.dense(text_of(kind() if t is False else x)), t) for t, x in batch
        ]
        capacity = _capacity(max(1, *(text.capacity for text in texts)), annotation)
        is_fixed = kind is bytes and all(text.least == capacity for text in texts)
        if is_fixed and getattr(annotation, "is_fixed", True):
            rows = [layout.codes(text) for text in texts]
        else:
            is_fixed = False
            rows = [padded(text, 0, capacity - text.capacity).symbols for text in texts]
        low, high = (0, 255) if is_fixed else (0, max(t.alphabet.bit_length() for t in texts) - 1)
        symbols = traced(np.stack(rows).reshape(*shape, capacity))
        if not is_fixed:
            symbols = arithmetic.within(
                symbols, low, max(high, 0), "narrow" if current().is_conditional else "assume"
            )
        port = self.add_port(symbols)
        return {"text": port} if kind is str else {"bytes": port, "fixed": is_fixed}

    def _items(self, batch: _Batch, shape: _Shape, annotation: Any, name: str) -> Form:
        # A set's entries are in the order that they were added, which is no part of its value.
        ordered = _each(batch, sorted_list) if name in ("set", "frozenset") else batch
        runs = [Run((), 0) if there is False else sequences.dense(x) for there, x in ordered]
        capacity = _capacity(max(len(run.slots) for run in runs), annotation)
        is_fixed = all(
            r.is_full and r.length == capacity
            for r, (t, _) in zip(runs, batch, strict=True)
            if t is not False
        )
        items = [
            (all_of(there, sequences.is_within(at, run)), run.slots[at])
            if at < len(run.slots)
            else _ABSENT
            for (there, _), run in zip(batch, runs, strict=True)
            for at in range(capacity)
        ]
        if not _present(items):
            return {"items": {"constant": None}, "capacity": 0, "as": name}
        inner = next(_declared_parts(annotation, 1)) if name == "list" else None
        form = {
            "items": self.form(items, (*shape, capacity), inner),
            "capacity": capacity,
            "as": name,
        }
        if not (is_fixed and getattr(annotation, "is_fixed", True)):
            lengths = [(there, run.length) for (there, _), run in zip(batch, runs, strict=True)]
            form["length"] = self._numbers(lengths, shape, None)
        return form

    def _of_one_sort(self, batch: _Batch, shape: _Shape, annotation: Any) -> Form:
        first = _present(batch)[0]
        sort, detail = _sort_of(first)

        def parts(keys: Sequence[Any], declared: Any, read: Any) -> list[Form]:
            pairs = zip(keys, declared, strict=False)
            return [
                self.form(_each(batch, lambda x, k=key: read(x, k)), shape, own)
                for key, own in pairs
            ]

        def item(container: Any, key: Any) -> Any:
            return contents_of(container)[key]

        if sort == "number":
            if isinstance(annotation, tuple) or typing.get_origin(annotation) is tuple:
                refuse(
                    "the function returns one value, but its annotation is a tuple",
                    "correct the annotation",
                )
            return self._numbers(batch, shape, annotation)
        if sort == "constant":
            if isinstance(first, enum.Enum):
                return member_form(first, self._classes)
            return {"constant": None} if first is None else {"float": repr(first)}
        if sort == "text":
            return self._text(batch, shape, annotation)
        if sort == "record":
            names = getattr(detail, "_fields", None) or [f.name for f in dataclasses.fields(detail)]
            known = _annotations(detail) if annotation is detail else {}
            forms = parts(names, map(known.get, names), getattr)
            return record_form(detail, [*map(list, zip(names, forms, strict=True))], self._classes)
        if sort == "dict":
            known = _annotations(annotation) if typing.is_typeddict(annotation) else {}
            # The ports are in the order of an argument's, so that they can be fed back.
            keys = list(known) if known.keys() == set(detail) else detail
            declared = map(known.get, keys) if known else _declared_parts(annotation, len(keys))
            by_key = dict(zip(keys, parts(keys, declared, item), strict=True))
            return {"dict": [[key, by_key[key]] for key in detail]}
        is_plain_list = detail == "list" and not (
            shape or is_variable(first) or isinstance(annotation, SequenceType)
        )
        if sort == "tuple" or is_plain_list:
            rows = contents_of(first)
            places = range(len(rows))
            read = item if shape else lambda _, at: rows[at]
            return {
                "tuple" if sort == "tuple" else "list": parts(
                    places, _declared_parts(annotation, len(rows)), read
                )
            }
        return self._items(batch, shape, annotation, detail)

    def form(self, batch: _Batch, shape: _Shape, annotation: Any) -> Form:
        """Adds the ports of the values, which lie in row-major order in this shape."""
        if isinstance(annotation, Type):
            batch = _each(batch, _as_declared)
            return self._numbers(batch, shape, annotation)
        options = [_options(x) if there is not False else {} for there, x in batch]
        inner = optional_inner(annotation)
        sorts = _sorts([x for own in options for x in own.values()], inner is not None)
        if len(sorts) == 1 and all(len(own) <= 1 for own in options):
            single = [
                (t, next(iter(own.values()), None))
                for (t, _), own in zip(batch, options, strict=True)
            ]
            return self._of_one_sort(single, shape, annotation)
        numbers = {sort: number for number, sort in enumerate(sorts)}
        indices = _each(batch, lambda x: _index(x, numbers))
        index = self._numbers(indices, shape, None)
        forms = []
        for sort, example in sorts.items():
            chosen = (
                [(True, example)]
                if sort[0] == "constant"
                else [
                    _chosen(there, x, own, sort, at, numbers[sort])
                    for (there, x), own, (_, at) in zip(batch, options, indices, strict=True)
                ]
            )
            forms.append(self._of_one_sort(chosen, shape, inner or annotation))
        return {"choice": forms, "index": index}


def _annotations(kind: Any) -> dict[str, Any]:
    try:
        return fields_of(kind) or {}
    except ValueError:  # They name something that only a type checker imports.
        return {}


def _as_declared(value: Any) -> Any:
    value = floats.as_fixed(value)
    if (
        issubclass(type(value), Opaque)
        or is_variable(value)
        or not (is_number(value) or type(value) in (float, list, tuple))
    ):
        refuse(
            "the result is not always a number, as its annotation says",
            "correct the annotation, as in T | None",
        )
    return value


def _options(value: Any) -> dict[int, Any]:
    """Strings are one text, which unlike their index shows nothing of the others."""
    if type(value) is Choice and not text_kind(value):
        return value.options
    return {0: value}


def _sorts(values: list[Any], is_optional: bool) -> dict[Any, Any]:
    """An example of each. None is first, and an enum has all its members, as in an argument."""
    enums = dict.fromkeys(type(value) for value in values if isinstance(value, enum.Enum))
    members = [member for kind in enums for member in kind]
    nothing = [None] * (is_optional or any(value is None for value in values))
    examples: dict[Any, Any] = {}
    for value in (*nothing, *members, *values):
        examples.setdefault(_sort_of(value), value)
    return examples


def _index(value: Any, numbers: dict[Any, int]) -> Any:
    if type(value) is not Choice or text_kind(value):
        return numbers[_sort_of(value)]
    places = {at: numbers[_sort_of(option)] for at, option in value.options.items()}
    return choosing.tabled(lambda place: place, [Choice(value.index, places)])


def _chosen(
    there: Condition, value: Any, own: dict[int, Any], sort: Any, index: Any, number: int
) -> Any:
    """The value, where it is of this sort."""
    matching = {at: option for at, option in own.items() if _sort_of(option) == sort}
    if not matching:
        return _ABSENT
    is_there = all_of(there, choosing.holds(index == number))
    first = next(iter(matching.values()))
    if len(matching) == 1:
        return is_there, first
    if sort[0] == "text":
        return is_there, text_of(Choice(value.index, matching))
    return is_there, sequences.by_number(value.index, lambda at: matching.get(at, first))
