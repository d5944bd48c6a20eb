"""Traces an .s8 file: assembly for a processor whose registers hold encrypted bytes."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lark

from lutsmith import types
from lutsmith.ir.function import Function
from lutsmith.ir.trace import current, refuse
from lutsmith.languages.instructions import FIXED, SIGNED, UNSIGNED, Role
from lutsmith.languages.microcode import MICROCODE
from lutsmith.languages.s8_parser import Line, Listing, Port
from lutsmith.signatures.tracing import trace_function
from lutsmith.types import Type
from lutsmith.values.operands import convert, operand, traced
from lutsmith.values.traced import Traced

_NIBBLE = types.uint(4)
_EITHER_SIGN = types.integer(SIGNED.low, UNSIGNED.high)


def _is_signed(value: Traced) -> bool:
    return value.node().interval[0] < 0


class _Registers:
    """A byte is kept signed or unsigned, as it was written, so that rereading it costs nothing.

    A fixed-point register x is also the two bytes x.int and x.frac.
    """

    def __init__(self, listing: Listing) -> None:
        self._fail = listing.fail
        self._values: dict[str, Traced] = {}

    def _split(self, name: lark.Token) -> tuple[str, str]:
        whole, _, part = name.lower().partition(".")
        if part not in ("", "int", "frac"):
            self._fail(name, f"'{name}' is not a register", f"{whole}.int or {whole}.frac")
        return whole, part

    def write(self, name: lark.Token, value: Traced) -> None:
        whole, part = self._split(name)
        for stale in [whole] if part else [f"{whole}.int", f"{whole}.frac"]:
            self._values.pop(stale, None)
        if value.kind != "fixed":
            self._values[name.lower()] = value.retyped("integer")
            return
        if part:
            self._fail(name, f"'{name}' is one byte, so it cannot hold a fixed-point number")
        raw = value.retyped("integer")
        self._values |= {whole: value, f"{whole}.int": raw >> 8, f"{whole}.frac": raw & 255}

    def read(self, name: lark.Token) -> Traced:
        whole, part = self._split(name)
        if name.lower() in self._values:
            return self._values[name.lower()]
        high, low = (self._values.get(f"{whole}.{half}") for half in ("int", "frac"))
        if part or (high is None and low is None):
            self._fail(name, f"'{name}' has no value yet", "write to it first, or list it in .in")
        if high is None or low is None:
            self._fail(name, f"'{name}.{'int' if high is None else 'frac'}' has no value yet")
        return traced((high << 8) + UNSIGNED(low)).retyped("fixed", 8)

    def read_as(self, name: lark.Token, fixed: bool) -> Traced:
        value = self.read(name)
        if value.kind == "fixed" and not fixed:
            suggestion = (
                f"an instruction that starts with F, or the bytes {name}.int and {name}.frac"
            )
            self._fail(name, f"'{name}' is a fixed-point number, not a byte", suggestion)
        if value.kind != "fixed" and fixed:
            suggestion = "make one by writing to x.int and x.frac"
            self._fail(name, f"'{name}' is a byte, not a fixed-point number", suggestion)
        return value


class _Processor:
    def __init__(self, listing: Listing, by_nibbles: bool) -> None:
        self._listing = listing
        self._microcode = MICROCODE if by_nibbles else {}
        self._registers = _Registers(listing)

    def run(self, *arguments: Traced) -> Any:
        for port, argument in zip(self._listing.inputs.values(), arguments, strict=True):
            self._registers.write(port.name, argument)
        for line in self._listing.lines:
            current().location = self._listing.locate(line.mnemonic)
            self._execute(line)
        results = tuple(map(self._output, self._listing.outputs))
        return results if len(results) > 1 else results[0]

    def _output(self, port: Port) -> Any:
        current().location = self._listing.locate(port.name)
        if port.type:
            return port.type(self._registers.read_as(port.name, port.type.kind == "fixed"))
        value = self._registers.read(port.name)
        return FIXED(value) if value.kind == "fixed" else UNSIGNED(value)

    def _execute(self, line: Line) -> None:
        operation, written = line.instruction.operation, self._result_type(line)
        operands: list[Any] = []
        for role, token in zip(operation.roles, line.sources, strict=True):
            if role in (Role.TABLE, Role.NIBBLE_TABLE):
                operands.append(self._table(token, role, operands[0]))
            else:
                operands.append(self._operand(line, token, role, written))

        def wrapped(function: Callable[..., Any]) -> list[Traced]:
            results = function(*operands)
            values = map(traced, results if operation.results > 1 else [results])
            return [value if value.kind == "boolean" else written(value) for value in values]

        values = wrapped(operation.function)
        if microcode := self._microcode.get(line.instruction.mnemonic):
            # Microcode loses ranges, which must not change whether a register counts as signed.
            pairs = zip(values, wrapped(microcode), strict=True)
            values = [UNSIGNED(y) if _is_signed(y) > _is_signed(x) else y for x, y in pairs]
        for name, value in zip(line.destinations, values, strict=True):
            self._registers.write(name, value)

    def _result_type(self, line: Line) -> Type:
        """Without a prefix, a result is signed if an operand is."""
        if line.instruction.prefix:
            return line.instruction.prefix
        operation, name = line.instruction.operation, line.instruction.mnemonic
        for role, token in zip(operation.roles, line.sources, strict=True):
            is_register = role is Role.VALUE and token.type == "NAME"
            if is_register and _is_signed(self._registers.read_as(token, fixed=False)):
                if operation.default is UNSIGNED:
                    cause = f"'{token}' is signed, but {name} reads unsigned bytes"
                    self._listing.fail(token, cause, f"S{name}, or U{name} if you mean that")
                return SIGNED
        return UNSIGNED

    def _operand(self, line: Line, token: lark.Token, role: Role, written: Type) -> Any:
        explicit = line.instruction.prefix or line.instruction.operation.default
        types_read = {Role.COUNT: UNSIGNED, Role.NIBBLE: _NIBBLE, Role.CONDITION: types.boolean}
        type = types_read.get(role, explicit or written)
        if token.type == "NAME":
            return type(self._registers.read_as(token, type is FIXED))
        any_sign = role is Role.VALUE and not explicit
        number = self._listing.number(token, _EITHER_SIGN if any_sign else type)
        if type is not FIXED:
            return type(number)
        if number and not round(number * 256):
            refuse(f"the constant {number} rounds to 0 with 8 fraction bits")
        return convert(operand(round(number * 256) / 256), "fixed", 8)

    def _table(self, name: lark.Token, role: Role, index: Traced) -> list[int]:
        if (tokens := self._listing.tables.get(name.lower())) is None:
            self._listing.fail(name, f"there is no table '{name}'", f".table {name}, then .byte")
        needed = index.node().interval[1] + 1
        if not needed <= len(tokens) <= 256:
            wanted = "256" if needed == 256 else f"{needed} to 256"
            cause = f"the table '{name}' has {len(tokens)} entries, and this index needs {wanted}"
            self._listing.fail(name, cause)
        type = _EITHER_SIGN if role is Role.TABLE else _NIBBLE
        return [int(self._listing.number(token, type)) % 256 for token in tokens]


def trace_assembly(text: str, file: str, by_nibbles: bool) -> Function:
    """With `by_nibbles`, instructions run as their microcode where they have any."""
    listing = Listing(text, file)
    inputs = {str(port.name): port.type or UNSIGNED for port in listing.inputs.values()}
    name = re.sub(r"\W", "_", Path(file).stem)
    location = listing.locate(next(iter(listing.inputs.values())).name)
    return trace_function(name, _Processor(listing, by_nibbles).run, inputs, None, location)
