"""Deterministic weighted automata over encrypted words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.base import limits
from lutsmith.base.numeric import Array, compact, exact_array
from lutsmith.errors import ArgumentError
from lutsmith.ir.trace import current, refuse
from lutsmith.values.operands import constant, traced
from lutsmith.values.plain_arrays import is_encrypted, resolve, track
from lutsmith.values.traced import Traced

_NOT_A_WORD = "a word must be an array of integer symbols"


def _integers(what: str, values: Any) -> Array:
    try:
        array = exact_array(resolve(values))
    except TypeError as error:
        raise ArgumentError(f"{what} must hold integers: {error}") from None
    if array.dtype.kind == "f" and array.size:
        raise ArgumentError(f"{what} must hold integers, not floats")
    return compact(array).copy()


def _table(name: str, values: Any) -> Array:
    if is_encrypted(values):
        refuse(
            f"the table {name} of an automaton cannot be encrypted",
            "index the table in a loop instead",
        )
    table = _integers(name, values)
    if table.ndim != 2 or not table.size:
        raise ArgumentError(f"{name} needs the shape (states, symbols), but has {table.shape}")
    if table.size > limits.TABLE_ENTRIES:
        raise ArgumentError(f"{name} has {table.size:,} entries; the limit is 2^24")
    return table


def _run_plain(next_states: Array, weights: Array, word: Array) -> Any:
    if not word.ndim:
        raise ArgumentError(_NOT_A_WORD)
    symbols = weights.shape[1]
    if (invalid := word[(word < 0) | (word >= symbols)]).size:
        raise ArgumentError(
            f"the automaton takes symbols from 0 to {symbols - 1}, not {invalid[0]}"
        )
    state, total = np.zeros(word.shape[:-1], int), np.zeros(word.shape[:-1], object)
    for symbol in np.moveaxis(word, -1, 0):
        total += np.asarray(weights[state, symbol]).astype(object)
        state = next_states[state, symbol]
    return track(compact(total), ()) if total.ndim else total.item()


def _run_traced(next_states: Array, weights: Array, word: Traced) -> Traced:
    if not word.ndim or word.kind == "fixed":
        refuse(_NOT_A_WORD, "pass an array, such as one of the type ls.uint8[16]")
    shape, length = word.shape[:-1], word.shape[-1]
    if not word.size:
        return constant(np.zeros(shape, int))
    interval = length * int(weights.min()), length * int(weights.max())
    tables = {"next_states": next_states, "weights": weights}
    node = current().graph.add("automaton", [word.node()], word.size // length, interval, **tables)
    return Traced.of(node, shape)


def automaton(next_state: Any, weight: Any) -> Callable[[Any], Any]:
    """The function that sums the weights along a word, from state 0.

    Both tables are indexed `[state, symbol]`. The last axis of the argument is the word.

    >>> count_pairs_of_ones = automaton([[0, 1], [0, 1]], [[0, 0], [0, 1]])
    >>> count_pairs_of_ones([1, 1, 1, 0, 1])
    2
    """
    next_states, weights = _table("next_state", next_state), _table("weight", weight)
    if next_states.shape != weights.shape:
        raise ArgumentError(
            f"next_state has the shape {next_states.shape}, but weight has {weights.shape}"
        )
    states = len(next_states)
    if (invalid := np.argwhere((next_states < 0) | (next_states >= states))).size:
        state, symbol = invalid[0]
        raise ArgumentError(
            f"next_state[{state}, {symbol}] is {next_states[state, symbol]}, "
            f"but the states are 0 to {states - 1}"
        )

    def run(word: Any) -> Any:
        if is_encrypted(word):
            return _run_traced(next_states, weights, traced(word))
        if isinstance(word, bytes | bytearray):
            word = list(word)
        return _run_plain(next_states, weights, _integers("a word", word))

    return run
