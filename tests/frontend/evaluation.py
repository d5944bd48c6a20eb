"""Evaluates a traced function on plain integers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array
from lutsmith.ir.function import Function
from lutsmith.ir.graph import IDENTITIES, Node
from lutsmith.ir.intervals import LARGEST


def _count(count: int) -> int:
    return min(max(count, 0), limits.VALUE_BITS)


_SCALAR: dict[str, Callable[[int, int], int]] = {
    "add": int.__add__,
    "sub": int.__sub__,
    # Only an untaken side can exceed the limit, and its values are not used.
    "mul": lambda a, b: max(min(a * b, LARGEST), -LARGEST),
    "floordiv": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else a,
    "shl": lambda a, b: a << _count(b),
    "shr": lambda a, b: a >> _count(b),
    "and": int.__and__,
    "or": int.__or__,
    "xor": int.__xor__,
    "min": min,
    "max": max,
    "less": lambda a, b: int(a < b),
    "equal": lambda a, b: int(a == b),
}


def _clamped(index: Array, size: int) -> Array:
    return np.asarray(np.clip(index, 0, size - 1), np.int64)


def _lookup(*indices: Array, tables: Array, origins: Array, **attributes: Any) -> Any:
    numbers = attributes.get("numbers")
    axes = zip(indices, origins.tolist(), tables.shape[1:], strict=True)
    positions = [_clamped(index - origin, size) for index, origin, size in axes]
    return tables[(0 if numbers is None else numbers, *positions)]


def _pick(entries: Array, index: Array, length: int, rows: Array | None) -> Any:
    return entries.reshape(-1, length)[0 if rows is None else rows, _clamped(index, length)]


def _linear(values: Array, starts: Array, columns: Array, weights: Array) -> Any:
    return np.diff(np.cumsum(np.append(0, values[columns] * weights.astype(object)))[starts])


def _automaton(word: Array, next_states: Array, weights: Array) -> Any:
    """Of one word."""
    state = total = 0
    for symbol in _clamped(word, weights.shape[1]):
        state, total = next_states[state, symbol], total + int(weights[state, symbol])
    return np.array([total])


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: np.frompyfunc(function, 2, 1) for name, function in _SCALAR.items()},
    **dict.fromkeys(IDENTITIES, lambda value, **ends: value),
    "constant": lambda values: values,
    "select": lambda condition, a, b: np.where(condition != 0, a, b),
    "gather": lambda values, indices: values[indices],
    "concat": lambda *parts: np.concatenate(parts),
    "approximate_shift": lambda value, shift: value >> shift,
    "lookup": _lookup,
    "pick": _pick,
    "linear": _linear,
    "automaton": _automaton,
}


def evaluate(function: Function, arguments: Sequence[Any]) -> list[Array]:
    """The flat integers of each result. Raises what the status stands for."""
    values: dict[Node, Array] = {}
    for (_, _, node), integers in zip(function.arguments, arguments, strict=True):
        values[node] = np.asarray(integers, dtype=object)
    for node in function.nodes:
        if node.name != "argument":
            operands = (values[operand] for operand in node.operands)
            values[node] = _OPERATIONS[node.name](*operands, **node.attributes).astype(object)
    if function.status.value and (number := values[function.status.value][0]):
        raise list(function.status.numbers)[number - 1].instance()
    return [values[result.node] for result in function.results]
