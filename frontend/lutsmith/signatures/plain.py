"""Converts between plain values and the numbers of their ports, by their form."""

import collections
import dataclasses
import enum
import functools
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lutsmith.errors import ArgumentError
from lutsmith.signatures.declared import Classes, Form
from lutsmith.types import Type

CONTAINERS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (list, tuple, set, frozenset, dict, collections.deque, collections.OrderedDict)
} | {"Counter": lambda pairs: collections.Counter(dict(pairs))}
"""What a sequence of items may come back as. The items of a dict are pairs."""

_named_tuple = functools.lru_cache(maxsize=256)(collections.namedtuple)


def constant_of(form: Form, classes: Classes) -> Any:
    """Without its class, a member of an enum is its name."""
    if "member" not in form:
        return float(form["float"]) if "float" in form else form["constant"]
    kind: Any = classes.get(form["class"])
    if kind is None:
        return form["member"]
    return kind(form["value"]) if "value" in form else kind[form["member"]]


def new_record(form: Form, fields: dict[str, Any], classes: Classes) -> Any:
    """Is made without its class's methods, since the function has run those already."""
    kind = classes.get(form["class"])
    if form["as"] == "namedtuple":
        kind = kind or _named_tuple(form["class"].rstrip("'"), tuple(fields), rename=True)
        return tuple.__new__(kind, fields.values())
    record = object.__new__(kind) if kind else types.SimpleNamespace()
    for name, value in fields.items():
        object.__setattr__(record, name, value)
    return record


def decoded(form: Form, ports: Sequence[Any], classes: Classes, at: tuple[int, ...] = ()) -> Any:
    """Each port is a number or an array. A damaged form raises one of Python's own errors."""

    def part(inner: Form, *place: int) -> Any:
        return decoded(inner, ports, classes, at + place)

    if isinstance(form, int):
        value = ports[form][at] if at else ports[form]
        return value.item() if isinstance(value, np.generic) else value
    if "text" in form:
        return "".join(chr(symbol - 1) for symbol in part(form["text"]).tolist() if symbol)
    if "bytes" in form:
        values = part(form["bytes"]).tolist()
        return bytes(values if form["fixed"] else (symbol - 1 for symbol in values if symbol))
    if "items" in form:
        length = part(form["length"]) if "length" in form else form["capacity"]
        items = [part(form["items"], place) for place in range(min(length, form["capacity"]))]
        return CONTAINERS[form.get("as", "list")](items)
    if "choice" in form:
        return part(form["choice"][int(part(form["index"]))])
    if "tuple" in form or "list" in form:
        return tuple(map(part, form["tuple"])) if "tuple" in form else list(map(part, form["list"]))
    if "dict" in form:
        return {key: part(inner) for key, inner in form["dict"]}
    if "record" in form:
        return new_record(form, {name: part(inner) for name, inner in form["record"]}, classes)
    return constant_of(form, classes)


def ports_in(form: Form) -> Iterator[int]:
    if isinstance(form, int):
        yield form
        return
    parts = [form[key] for key in ("text", "bytes", "items", "length", "index") if key in form]
    parts += [x for key in ("choice", "tuple", "list") for x in form.get(key, ())]
    for part in [*parts, *(x for key in ("dict", "record") for _, x in form.get(key, ()))]:
        yield from ports_in(part)


def is_of_tensors(form: Form) -> bool:
    """Whether it only nests whole ports."""
    if isinstance(form, int):
        return True
    parts = form.get("tuple", form.get("list", [x for _, x in form.get("dict", [(0, {})])]))
    return bool(form) and all(map(is_of_tensors, parts))


def described(form: Form, ports: Sequence[Type], depth: int = 0) -> str:
    """As a type. `depth` counts the lists around it."""

    def part(inner: Form) -> str:
        return described(inner, ports, depth)

    if isinstance(form, int):
        return str(dataclasses.replace(ports[form], shape=ports[form].shape[depth:]))
    if "text" in form:
        return f"text({ports[form['text']].shape[-1]})"
    if "bytes" in form:
        return f"bytes({'' if form['fixed'] else 'up_to='}{ports[form['bytes']].shape[-1]})"
    if "items" in form:
        size = f"{'up_to=' * ('length' in form)}{form['capacity']}"
        return f"{form.get('as', 'list')}({described(form['items'], ports, depth + 1)}, {size})"
    if "choice" in form:
        options = list(dict.fromkeys(map(part, form["choice"])))
        return " | ".join(sorted(options, key="None".__eq__))
    if "tuple" in form or "list" in form:
        kind = "tuple" if "tuple" in form else "list"
        return f"{kind}[{', '.join(map(part, form[kind]))}]"
    if "dict" in form or "record" in form:
        fields = ", ".join(f"{key}: {part(x)}" for key, x in form.get("dict", form.get("record")))
        return f"{form['class']}({fields})" if "record" in form else f"{{{fields}}}"
    if "member" in form:
        return str(form["class"])
    value = constant_of(form, {})
    return "None" if value is None else type(value).__name__


class Encoder:
    """Fills the ports of one argument. What no value fills holds the number nearest to zero."""

    def __init__(self, form: Form, ports: Sequence[Type]) -> None:
        self._types = ports
        self.numbers = {port: self._blank(ports[port]) for port in ports_in(form)}

    @staticmethod
    def _blank(type: Type) -> Any:
        nearest = min(max(0, type.low), type.high)
        return np.full(
            type.shape, nearest / 2**type.fraction_bits if type.fraction_bits else nearest, object
        )

    def _mismatch(self, name: str, form: Form, at: tuple[int, ...], found: str) -> ArgumentError:
        expected = described(form, self._types, len(at))
        return ArgumentError(f"the argument {name} must be {expected}, but {found}")

    def put(self, name: str, form: Form, value: Any, at: tuple[int, ...] = ()) -> None:
        def mismatch(found: str = "") -> ArgumentError:
            return self._mismatch(name, form, at, found or f"is {_shown(value)}")

        if isinstance(form, int):
            shape = self._types[form].shape[len(at) :]
            given = np.asarray(list(value) if isinstance(value, bytes) else value, object)
            if given.shape != shape or np.ma.is_masked(value) or isinstance(value, str | None):
                raise mismatch()
            self.numbers[form][at] = given if shape else value
        elif "text" in form or "bytes" in form:
            self._put_text(form, value, at, mismatch)
        elif "items" in form:
            if (
                not isinstance(value, list | tuple | range | bytes | np.ndarray)
                or getattr(value, "ndim", 1) == 0
            ):
                raise mismatch()
            if len(value) > form["capacity"] or (
                "length" not in form and len(value) < form["capacity"]
            ):
                raise mismatch(f"has {len(value)} items")
            for place, item in enumerate(value):
                self.put(f"{name}[{place}]", form["items"], item, (*at, place))
            if "length" in form:
                self.numbers[form["length"]][at] = len(value)
        elif "choice" in form:
            index = next((at for at, x in enumerate(form["choice"]) if _is_option(x, value)), None)
            if index is None:
                names = ", ".join(x["member"] for x in form["choice"])
                raise mismatch(f"is {_shown(value)}; its members are {names}")
            self.numbers[form["index"]][at] = index
            self.put(name, form["choice"][index], value, at)
        elif "tuple" in form:
            if not isinstance(value, tuple | list) or len(value) != len(form["tuple"]):
                raise mismatch()
            for place, (inner, item) in enumerate(zip(form["tuple"], value, strict=True)):
                self.put(f"{name}[{place}]", inner, item, at)
        elif fields := form.get("dict", form.get("record")):
            held = _fields_of(value, [key for key, _ in fields])
            if not held and not isinstance(value, Mapping):
                raise mismatch()
            for key in sorted(held.keys() ^ dict(fields).keys(), key=str):
                raise mismatch(f"has {'a' if key in held else 'no'} field {key!r}")
            for key, inner in fields:
                self.put(f"{name}.{key}", inner, held[key], at)

    def _put_text(self, form: Form, value: Any, at: tuple[int, ...], mismatch: Any) -> None:
        port = form.get("text", form.get("bytes"))
        if not isinstance(value, str if "text" in form else bytes | bytearray):
            raise mismatch()
        if isinstance(value, str) and not value.isascii():
            raise mismatch(f"has {next(c for c in value if not c.isascii())!r}, which is not ASCII")
        codes, capacity = (
            value.encode() if isinstance(value, str) else value,
            self._types[port].shape[-1],
        )
        if len(codes) > capacity or (form.get("fixed") and len(codes) < capacity):
            raise mismatch(f"has a length of {len(codes)}")
        symbols = [code + (not form.get("fixed")) for code in codes]
        self.numbers[port][at] = symbols + [0] * (capacity - len(symbols))


def _shown(value: Any) -> str:
    return f"{value!r:.60}"


def _is_option(form: Form, value: Any) -> bool:
    if isinstance(form, dict) and "member" in form:
        is_own = type(value).__name__ == form["class"].rstrip("'")
        name = value.name if is_own and isinstance(value, enum.Enum) else value
        return type(name) in (str, np.str_) and bool(name == form["member"])
    return bool(form == {"constant": None}) == (value is None)


def _fields_of(value: Any, names: list[Any]) -> Mapping[Any, Any]:
    """A record may be given as an object, a mapping, or a tuple of its fields."""
    if isinstance(value, Mapping):
        return value
    if type(value) is tuple and len(value) == len(names):
        return dict(zip(names, value, strict=True))
    return {name: getattr(value, name) for name in names if hasattr(value, str(name))}
