"""Parses an .s8 file into its ports, tables and instructions."""

import difflib
import re
from dataclasses import dataclass
from typing import Any

import lark

from lutsmith import types
from lutsmith.errors import CompileError, Location
from lutsmith.languages.instructions import FIXED, INSTRUCTIONS, Instruction
from lutsmith.languages.parsing import SourceFile, parser
from lutsmith.types import Type

_INPUT_TYPES = {
    **{name: type for name, type in types.NAMED.items() if type.high - type.low < 256},
    "boolean": types.boolean,
    "fixed": FIXED,
}
_OUTPUT_TYPES = {**_INPUT_TYPES, "ufixed": Type(0, 2**16 - 1, "fixed", 8)}
_TERMINALS = {"NAME": "a name", "NUMBER": "a number", "COMMA": "','", "_NEWLINE": "a new line"}


@dataclass(frozen=True)
class Port:
    name: lark.Token
    type: Type | None


@dataclass(frozen=True)
class Line:
    mnemonic: lark.Token
    instruction: Instruction
    destinations: list[lark.Token]
    sources: list[lark.Token]


class Listing(SourceFile):
    """A file in which each line has the right form. Names are looked up in lower case."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.inputs: dict[str, Port] = {}
        self.outputs: list[Port] = []
        self.tables: dict[str, list[lark.Token]] = {}
        self.lines: list[Line] = []
        entries = None
        for statement in self._parse(text):
            parts = statement.children
            if statement.data != "entries":
                entries = getattr(self, f"_add_{statement.data}")(*parts)
            elif entries is None:
                self.fail(statement.meta, ".byte must follow .table NAME, or another .byte")
            else:
                entries += parts
        for directive, ports in ((".in", self.inputs), (".out", self.outputs)):
            if not ports:
                cause = f"the file has no {directive} line"
                raise CompileError(cause, f"add one, such as {directive} a, b", Location(file, 1))

    def number(self, token: lark.Token, type: Type) -> int | float:
        """The value of a numeral, which `type` must hold."""
        based = token.lstrip("+-")[:2].lower() in ("0x", "0o", "0b")
        fractional = type.kind == "fixed" and re.fullmatch(r"[-+]?\d+\.\d+", token)
        try:
            value = float(token) if fractional else int(token, 0 if based else 10)
        except ValueError:
            wanted = "a number" if type.kind == "fixed" else "an integer"
            self.fail(token, f"{token[:40]} is not {wanted}", "write one such as 12 or 0x0c")
        scale = 2**type.fraction_bits
        if not type.low <= value * scale <= type.high:
            ends = f"{type.low / scale:.11g} to {type.high / scale:.11g}"
            self.fail(token, f"{token[:40]} is out of range: this takes numbers from {ends}")
        return value

    def _parse(self, text: str) -> list[Any]:
        try:
            return parser("s8.lark").parse(text + "\n").children
        except lark.UnexpectedCharacters as error:
            hints = {
                ".": "the directives are .in, .out, .table and .byte; a fraction needs its 0",
                "#": "start a comment with ; and write a number without #",
            }
            cause = f"syntax error: unexpected character {error.char!r}"
            self.fail(error, cause, hints.get(error.char, ""))
        except lark.UnexpectedToken as error:
            found = "end of line" if error.token.type == "_NEWLINE" else repr(error.token[:40])
            accepted = error.accepts or error.expected
            expected = " or ".join(words for name, words in _TERMINALS.items() if name in accepted)
            self.fail(error, f"syntax error: unexpected {found}", f"write {expected}")

    def _port(self, tree: Any, known: dict[str, Type]) -> Port:
        name, type = tree.children
        if type and type.lower() not in known:
            others = ", ".join(name for name in known if name not in types.NAMED)
            self.fail(
                type, f"'{type}' is not a type here", f"uint1 to uint8, int2 to int8, {others}"
            )
        return Port(name, known[type.lower()] if type else None)

    def _add_inputs(self, *trees: Any) -> None:
        for port in (self._port(tree, _INPUT_TYPES) for tree in trees):
            if "." in port.name:
                self.fail(port.name, "an input must be a whole register", ".in x: fixed")
            if (first := self.inputs.setdefault(port.name.lower(), port)) is not port:
                cause = (
                    f"the input '{port.name}' is declared twice; first on line {first.name.line}"
                )
                self.fail(port.name, cause)

    def _add_outputs(self, *trees: Any) -> None:
        self.outputs += (self._port(tree, _OUTPUT_TYPES) for tree in trees)

    def _add_table(self, name: lark.Token) -> list[lark.Token]:
        """Returns the list that the next lines fill."""
        if name.lower() in self.tables:
            self.fail(name, f"the table '{name}' is defined twice")
        return self.tables.setdefault(name.lower(), [])

    def _add_instruction(self, mnemonic: lark.Token, *operands: lark.Token) -> None:
        if not (instruction := INSTRUCTIONS.get(mnemonic.lower())):
            similar = difflib.get_close_matches(mnemonic.lower(), INSTRUCTIONS)
            suggestion = " or ".join(INSTRUCTIONS[name].mnemonic for name in similar)
            self.fail(mnemonic, f"'{mnemonic}' is not an instruction", suggestion)
        results = instruction.operation.results
        if len(operands) != (count := results + len(instruction.operation.roles)):
            cause = f"{instruction.mnemonic} takes {count} operands, not {len(operands)}"
            self.fail(mnemonic, cause, "write the destination first")
        line = Line(mnemonic, instruction, list(operands[:results]), list(operands[results:]))
        self._check_immediates(line)
        self.lines.append(line)

    def _check_immediates(self, line: Line) -> None:
        name, operands = line.instruction.mnemonic, line.destinations + line.sources
        first_free = len(operands) - line.instruction.operation.immediates
        for position, operand in enumerate(operands):
            if operand.type != "NUMBER":
                continue
            if position < first_free:
                self.fail(operand, f"{name} needs a name here, not a number")
            if not line.instruction.is_immediate:
                self.fail(operand, f"{name} takes registers, not numbers", f"{name}i")
            return
        if line.instruction.is_immediate:
            self.fail(operands[-1], f"{name} needs a number here", name[:-1])
