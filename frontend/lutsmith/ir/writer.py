"""Writes traced functions as MLIR text in the fhe dialect."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lutsmith.base.numeric import Array, extent
from lutsmith.errors import Location, Raisable
from lutsmith.ir.function import Function, Result
from lutsmith.ir.graph import Node
from lutsmith.ir.port_meanings import Meaning, port_meanings
from lutsmith.types import Type, width

# Longer arrays are written in hexadecimal, which MLIR parses much faster than decimals.
_INLINE_ELEMENTS = 64

# The attributes that follow an op's operands, in order. Each is named by itself or by a keyword.
_CLAUSES = {
    "gather": ["indices"],
    "linear": ["starts", "columns", "weights"],
    "carried": ["loop", "slot", "turns"],
    "approximate_shift": ["shift"],
    "pick": ["length", "rows"],
    "automaton": ["next_states", "weights"],
    "forest": ["nodes", "roots", "leaves"],
    "lookup": ["tables", "origins", "numbers", "undefined", "reason"],
}
_KEYWORDS = {"shift": "by", "length": "size", "reason": "because"}


def quoted(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data)
    return '"' + "".join(plain) + '"'


def _ranged(type: Type) -> str:
    return f"!fhe.int<{type.size} x [{type.low}, {type.high}]>"


def _port(shape: tuple[int, ...], kind: str, fraction_bits: int) -> list[str]:
    sizes = ": " + ", ".join(map(str, shape)) if shape else ""
    fraction = [f"fhe.fraction_bits = {fraction_bits}"] if kind == "fixed" else []
    return [f"fhe.shape = array<i64{sizes}>", f'fhe.kind = "{kind}"', *fraction]


def _meaning(meaning: Meaning | None) -> list[str]:
    given = meaning._asdict().items() if meaning else ()
    return [f"fhe.{name} = {quoted(text)}" for name, text in given if text]


def _result(result: Result, type: str, meaning: Meaning | None) -> str:
    attributes = _port(result.shape, result.kind, result.fraction_bits) + _meaning(meaning)
    attributes += [f"fhe.declared = {_ranged(result.declared)}"] if result.declared else []
    attributes += ["fhe.state"] * result.is_state
    return f"{type} {{{', '.join(attributes)}}}"


def _listed(exceptions: Iterable[Raisable]) -> str:
    return "[" + ", ".join(f"[{', '.join(map(quoted, fields))}]" for fields in exceptions) + "]"


class _Writer:
    def __init__(self) -> None:
        self.resources: dict[bytes, str] = {}
        self.locations: dict[tuple[Location, bool], str] = {}
        self.arrays: dict[int, str] = {}
        self.types: dict[Node, str] = {}

    def location(self, location: Location, is_check: bool = False) -> str:
        alias = self.locations.setdefault((location, is_check), f"#loc{len(self.locations)}")
        return f"loc({alias})"

    def type(self, node: Node) -> str:
        return self.types.get(node) or f"!fhe.int<{node.size}>"

    def integers(self, values: Array) -> str:
        low, high = extent(values) if values.size else (0, 0)
        needed = width(min(low, -1), high)
        bits = max(8, 1 << (needed - 1).bit_length()) if needed <= 64 else -(-needed // 64) * 64
        type = f"tensor<{''.join(f'{size}x' for size in values.shape)}si{bits}>"
        if values.size and low == high:
            return f"dense<{low}> : {type}"
        if values.size <= _INLINE_ELEMENTS:
            return f"dense<{values.tolist()}> : {type}"
        if bits > 64:
            words = (value.to_bytes(bits // 8, "little", signed=True) for value in values.flat)
            return f'dense<"0x{b"".join(words).hex()}"> : {type}'
        data = values.astype(f"<i{bits // 8}").tobytes()
        name = self.resources.setdefault(data, f"data{len(self.resources)}")
        return f"dense_resource<{name}> : {type}"

    def attribute(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            if id(value) not in self.arrays:  # Lookups share their tables.
                self.arrays[id(value)] = self.integers(value)
            return self.arrays[id(value)]
        return quoted(value) if isinstance(value, str) else str(value)

    def operation(self, node: Node) -> str:
        head = f"  %{node.start} = fhe.{node.name}"
        tail = f"{self.type(node)} {self.location(node.location, node.is_check)}"
        if node.name == "constant":
            return f"{head} {self.integers(node.attributes['values'])} -> {tail}"
        names = [f"%{operand.start}" for operand in node.operands]
        words = ["{}[{}]".format(*names) if node.name == "pick" else ", ".join(names)]
        for name in _CLAUSES.get(node.name, ()):
            if (value := node.attributes.get(name)) is not None:
                words += [_KEYWORDS.get(name, name), self.attribute(value)]
        if node.name in ("narrow", "assume", "carried"):
            low, high = (node.attributes[end] for end in ("low", "high"))
            words += ["clear"] * ("clear" in node.attributes)
            words.append(f"[{'?' if low is None else low}, {'?' if high is None else high}]")
        if node.prefer:
            words.append(f"{{fhe.prefer = {quoted(node.prefer)}}}")
        return f"{head} {' '.join(words)} : ({', '.join(map(self.type, node.operands))}) -> {tail}"

    def argument(self, function: Function, at: int, meaning: Meaning | None) -> str:
        name, type, node = function.arguments[at]
        self.types[node] = _ranged(type)
        attributes = [f"fhe.name = {quoted(name)}", *_meaning(meaning)]
        attributes += _port(type.shape, type.kind, type.fraction_bits) + ["fhe.clear"] * type.clear
        attributes += ["fhe.inferred"] * (name in function.inferred)
        attributes += ["fhe.state"] * (name in (function.state or ()))
        place = self.location(node.location)
        return f"%{node.start}: {self.types[node]} {{{', '.join(attributes)}}} {place}"

    def function(self, function: Function) -> Iterator[str]:
        of_arguments, of_results = port_meanings(function.structure)
        arguments = ", ".join(
            self.argument(function, at, of_arguments.get(at))
            for at in range(len(function.arguments))
        )
        returned = [result.node for result in function.results]
        results = ", ".join(
            _result(result, self.type(result.node), of_results.get(at))
            for at, result in enumerate(function.results)
        )
        if status := function.status.value:
            returned.append(status)
            results += f", {self.type(status)} {{fhe.status = {_listed(function.status.numbers)}}}"
        structure = quoted(json.dumps(function.structure))
        mark = "" if function.state is None else "fhe.method, "
        yield (
            f"func.func @{quoted(function.name)}({arguments}) -> ({results})"
            f" attributes {{{mark}fhe.structure = {structure}}} {{"
        )
        used = {operand for node in function.nodes for operand in node.operands}.union(returned)
        for node in function.nodes:
            if node.name != "argument" and (node.name != "constant" or node in used):
                yield self.operation(node)
        names = ", ".join(f"%{node.start}" for node in returned)
        place = self.location(function.location)
        yield f"  return {names} : {', '.join(map(self.type, returned))} {place}"
        yield f"}} {place}"

    def definitions(self) -> Iterator[str]:
        for ((file, line, column), is_check), name in self.locations.items():
            place = f"{quoted(file)}:{line}:{column}"
            yield f'{name} = loc("check"({place}))' if is_check else f"{name} = loc({place})"
        if self.resources:
            # The first word of a resource is its alignment.
            blobs = (f'{name}: "0x08000000{data.hex()}"' for data, name in self.resources.items())
            yield "{-# dialect_resources: {builtin: {" + ",\n".join(blobs) + "}} #-}"


def write_module(functions: list[Function]) -> str:
    writer = _Writer()
    lines = [line for function in functions for line in writer.function(function)]
    return "\n".join([*lines, *writer.definitions(), ""])
