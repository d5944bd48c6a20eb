"""Expressions on a call's public arguments. A program stores them as JSON, so they run no code.

>>> evaluate(["add", ["constant", "poll "], ["lower", ["argument", "name"]]], {"name": "North"})
'poll north'
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

Expression: TypeAlias = list[Any]

MAX_TEXT_LENGTH = 1000
"""Of a public argument."""

TEXT_METHODS = ("casefold", "lower", "lstrip", "removeprefix", "rstrip", "strip", "upper")
TEXT_TESTS = ("endswith", "isalnum", "isalpha", "isascii", "isdigit", "startswith")

INTEGER_OPERATIONS: dict[str, Callable[..., Any]] = {  # By their names in the fhe dialect.
    "add": operator.add,
    "sub": operator.sub,
    "mul": lambda a, b: int(a) * int(b),
    # Where Python would raise, the call does, and its row does not matter.
    "floordiv": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: int(a) % b if b else a,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "min": min,
    "max": max,
    "less": lambda a, b: int(a < b),
    "equal": lambda a, b: int(a == b),
    "select": lambda condition, a, b: a if condition else b,
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **INTEGER_OPERATIONS,
    **{name: getattr(str, name) for name in TEXT_METHODS},
    **{name: lambda *texts, name=name: int(getattr(str, name)(*texts)) for name in TEXT_TESTS},
    "contains": lambda text, part: int(part in text),
    "len": len,
    "tuple": lambda *parts: parts,
}


def evaluate(expression: Expression, arguments: Mapping[str, Any]) -> Any:
    name, *operands = expression
    if name == "constant":
        return operands[0]
    if name == "argument":
        return arguments[operands[0]]
    return _OPERATIONS[name](*(evaluate(operand, arguments) for operand in operands))


def is_constant(expression: Expression) -> bool:
    name, *operands = expression
    return name == "constant" or (name != "argument" and all(map(is_constant, operands)))
