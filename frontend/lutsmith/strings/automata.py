"""Automata that read a text once. They pass over its empty slots, so gaps cost nothing.

An automaton is given as Python functions on states of any kind. Its states are found from the
first, and those that no text tells apart are joined, by Moore's refinement.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array
from lutsmith.ir.trace import current, refuse
from lutsmith.values.text import EMPTY, Text, members
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import slices

Step = Callable[[Any, Any], Hashable]
"""From a state and a character, to the next state."""


def _explored(
    text: Text, first: Hashable, step: Step, classify: Callable[[Any], Hashable] | None = None
) -> tuple[list[Any], Array]:
    """The states, and the next one for each state and symbol.

    Characters that `classify` puts together take the same steps, so one is tried for all.
    """
    classes: dict[Hashable, list[int]] = {}
    for symbol in members(text.alphabet & ~EMPTY):
        classes.setdefault(classify(text.character(symbol)) if classify else symbol, []).append(
            symbol
        )
    moves = [(text.character(symbols[0]), symbols) for symbols in classes.values()]
    numbers, states, depths, rows = {first: 0}, [first], [0], []
    width, most = max(text.alphabet.bit_length(), text.symbols.node().interval[1] + 1), text.most
    for number, state in enumerate(states):
        row = np.full(width, number)
        # No text is long enough to go on from the deepest states.
        for character, symbols in moves if depths[number] < most else ():
            if (following := step(state, character)) not in numbers:
                numbers[following] = len(states)
                states.append(following)
                depths.append(depths[number] + 1)
            row[symbols] = numbers[following]
        rows.append(row)
        if len(states) > limits.AUTOMATON_STATES:
            refuse(
                f"this needs an automaton of more than {limits.AUTOMATON_STATES:,} states",
                "split the pattern into several, or repeat its parts less often",
            )
    return states, np.array(rows)


def minimised(following: Array, outputs: Array) -> tuple[Array, Array]:
    """Joins the states that give the same outputs on every text. State 0 stays the first."""
    classes = np.unique(outputs, return_inverse=True)[1]
    while True:
        rows = np.column_stack([classes, classes[following]])
        _, firsts, refined = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        if len(firsts) == classes.max() + 1:
            break
        classes = refined.ravel()
    order = np.argsort(firsts)
    renumbered = np.argsort(order)[refined.ravel()]
    return renumbered[following[firsts[order]]], outputs[firsts[order]]


def _run(text: Text, following: Array, weights: Array, low: int, high: int) -> Traced:
    """The sum of the weights, which is known to lie from `low` to `high`."""
    tables = {"next_states": following, "weights": weights}
    graph, ends = current().graph, (weights.min(), weights.max())
    interval = text.capacity * int(ends[0]), text.capacity * int(ends[1])
    node = graph.add("automaton", [text.symbols.node()], 1, interval, **tables)
    return Traced.of(graph.within("assume", node, low, high), ())


def final_value(
    text: Text, first: Hashable, step: Step, value: Callable[[Any], int], classify: Any = None
) -> Any:
    """An integer that the last state decides. Each step weighs what it changes about that."""
    if not text.capacity:
        return int(value(first))
    states, following = _explored(text, first, step, classify)
    following, values = minimised(following, np.array([int(value(state)) for state in states]))
    start, low, high = int(values[0]), int(values.min()), int(values.max())
    if low == high:
        return start
    change = _run(text, following, values[following] - values[:, None], low - start, high - start)
    return slices.simplest(change + start if start else change)


def accepts(
    text: Text, first: Hashable, step: Step, is_final: Callable[[Any], Any], classify: Any = None
) -> Any:
    result = final_value(text, first, step, lambda state: bool(is_final(state)), classify)
    return bool(result) if type(result) is int else as_flag(result)


def as_flag(bit: Traced) -> Traced:
    return builtin(bit.retyped("boolean"))


def slots_before(text: Text, first: Hashable, step: Step, is_final: Callable[[Any], Any]) -> Any:
    """How many slots leave the automaton in a state that is not final."""
    states, following = _explored(text, first, step)
    following, finals = minimised(following, np.array([int(bool(is_final(s))) for s in states]))
    return _run(text, following, 1 - finals[following], 0, text.capacity)


def position_among(text: Text, keys: Iterable[Any]) -> Any:
    """Which of the plain texts it is, or their number if it is none. Other keys are passed over."""
    listed = list(keys)
    places: dict[Any, int] = {
        key: at for at, key in reversed(list(enumerate(listed))) if type(key) is text.kind
    }
    prefixes = {key[:size] for key in places for size in range(min(len(key), text.most) + 1)}

    def step(prefix: Any, character: Any) -> Any:
        return prefix + character if prefix is not None and prefix + character in prefixes else None

    return final_value(text, text.kind(), step, lambda prefix: places.get(prefix, len(listed)))
