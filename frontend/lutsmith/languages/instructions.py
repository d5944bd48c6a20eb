"""The instruction set of Trama et al., "Designing a General-Purpose 8-bit (T)FHE Processor
Abstraction". Each operation is given on unbounded numbers, and the assembler wraps its result.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from lutsmith import types
from lutsmith.rewriting.language import logic
from lutsmith.types import Type
from lutsmith.values.tables import read_public

UNSIGNED, SIGNED, FIXED = types.uint(8), types.sint(8), types.fixed(8, 8)
_PREFIXES = {"U": UNSIGNED, "S": SIGNED, "F": FIXED}


class Role(Enum):
    """How an instruction reads an operand."""

    VALUE = "in the type that the prefix names"
    COUNT = "as an unsigned byte"
    NIBBLE = "only its low four bits"
    CONDITION = "true unless it is 0"
    TABLE = "a table of bytes"
    NIBBLE_TABLE = "a table of nibbles"


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    roles: tuple[Role, ...]
    prefixes: str = ""
    default: Type | None = None
    """How it reads values when it has no prefix, if their sign matters."""
    immediates: int = 1
    """How many of the last operands the suffix `i` lets be numbers."""
    results: int = 1


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operation: Operation
    prefix: Type | None
    is_immediate: bool


def _unless_zero(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: logic.conditional(b != 0, lambda: function(a, b), lambda: 0)


_quotient = _unless_zero(lambda a, b: a / b if a.kind == "fixed" else a // b)
_remainder = _unless_zero(operator.mod)
_fraction = _unless_zero(lambda a, b: (a << 8) // b)


def _shift_left(a: Any, count: Any) -> Any:
    return np.where(count < 8, UNSIGNED(a << count % 8), 0)


def _shift_right(a: Any, count: Any) -> Any:
    return np.where(count < 8, a >> count % 8, a >> 8)


def _fold(wide: Any) -> Any:
    """Brings the bits that a shift has pushed into the other byte back."""
    return wide >> 8 | wide & 255


def _read_table(index: Any, entries: list[int]) -> Any:
    return read_public(np.array([entries]), np.zeros((), int), [index])


_ONE, _TWO = (Role.VALUE,), (Role.VALUE, Role.VALUE)
_BY_COUNT, _BY_NIBBLE = (Role.VALUE, Role.COUNT), (Role.VALUE, Role.NIBBLE)
_IF = (Role.CONDITION,)

_OPERATIONS = {
    "MOV": Operation(lambda a: a, _ONE, "F"),
    "ADD": Operation(operator.add, _TWO, "F"),
    "ADDZ": Operation(operator.add, _TWO, immediates=0),
    "SUB": Operation(operator.sub, _TWO, "F"),
    "NEG": Operation(operator.neg, _ONE, "F", immediates=0),
    "ABS": Operation(abs, _ONE, "F", SIGNED, immediates=0),
    "MUL": Operation(operator.mul, _TWO, "F"),
    "MULM": Operation(lambda a, b: a * b >> 8, _TWO, "US", UNSIGNED),
    "DIV": Operation(_quotient, _TWO, "USF", UNSIGNED),
    "DIV4": Operation(_quotient, _BY_NIBBLE, "US", UNSIGNED),
    "DIV_DEC": Operation(_fraction, _TWO, "US", UNSIGNED),
    "MOD": Operation(_remainder, _TWO, "US", UNSIGNED),
    "MOD4": Operation(_remainder, _BY_NIBBLE, "US", UNSIGNED),
    "MIN": Operation(np.minimum, _TWO, "USF", UNSIGNED),
    "MAX": Operation(np.maximum, _TWO, "USF", UNSIGNED),
    "AND": Operation(operator.and_, _TWO),
    "OR": Operation(operator.or_, _TWO),
    "XOR": Operation(operator.xor, _TWO),
    "INV": Operation(lambda a: a ^ 255, _ONE, immediates=0),
    "SHL": Operation(_shift_left, _BY_COUNT, "US"),
    "SHR": Operation(_shift_right, _BY_COUNT, "US", SIGNED),
    "ROL": Operation(lambda a, n: _fold(UNSIGNED(a) << n % 8), _BY_COUNT),
    "ROR": Operation(lambda a, n: _fold(UNSIGNED(a) << 8 >> n % 8), _BY_COUNT),
    "EQ": Operation(operator.eq, _TWO, "F"),
    "TZR": Operation(lambda a: a == 0, _ONE, "F", immediates=0),
    "GT": Operation(operator.gt, _TWO, "USF", UNSIGNED),
    "GTE": Operation(operator.ge, _TWO, "USF", UNSIGNED),
    "LT": Operation(operator.lt, _TWO, "USF", UNSIGNED),
    "LTE": Operation(operator.le, _TWO, "USF", UNSIGNED),
    "CDUP": Operation(lambda c, a: np.where(c, a, 0), _IF + _ONE, "F"),
    "NCDUP": Operation(lambda c, a: np.where(c, 0, a), _IF + _ONE, "F"),
    "CSEL": Operation(np.where, _IF + _TWO, "F", immediates=2),
    "XOP": Operation(_read_table, (Role.COUNT, Role.TABLE), immediates=0),
    "XOPN": Operation(_read_table, (Role.COUNT, Role.NIBBLE_TABLE), immediates=0),
    "DC": Operation(
        lambda a: [a >> i & 1 for i in range(8)], (Role.COUNT,), immediates=0, results=8
    ),
    "RC": Operation(lambda *bits: sum(b << i for i, b in enumerate(bits)), _IF * 8, immediates=0),
}


def _forms(name: str, operation: Operation) -> Iterator[Instruction]:
    for prefix in ["", *operation.prefixes]:
        yield Instruction(prefix + name, operation, _PREFIXES.get(prefix), False)
        if operation.immediates:
            yield Instruction(f"{prefix}{name}i", operation, _PREFIXES.get(prefix), True)


INSTRUCTIONS = {
    form.mnemonic.lower(): form for entry in _OPERATIONS.items() for form in _forms(*entry)
}
