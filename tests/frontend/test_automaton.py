"""ls.automaton, on plain and on encrypted words."""

import itertools

import numpy as np
import pytest

import lutsmith as ls

PAIRS = [[0, 1], [0, 1]], [[0, 0], [0, 1]]
count_pairs = ls.automaton(*PAIRS)


def walk(next_state, weight, word):
    state = total = 0
    for symbol in word:
        state, total = next_state[state][symbol], total + weight[state][symbol]
    return total


def test_plain_words():
    assert count_pairs([1, 1, 1, 0, 1]) == count_pairs(b"\1\1\1") == count_pairs([True] * 3) == 2
    assert count_pairs([]) == 0
    assert count_pairs(np.array([[[1, 1, 1]], [[0, 1, 1]]])).tolist() == [[2], [1]]
    assert ls.automaton([[0]], [[2**62]])([0] * 8) == 2**65


@pytest.mark.parametrize(("states", "symbols", "length"), [(1, 2, 1), (3, 2, 6), (4, 3, 4)])
def test_every_word_of_a_random_automaton(states, symbols, length):
    draw = np.random.default_rng(states).integers
    tables = draw(states, size=(states, symbols)), draw(-9, 20, size=(states, symbols))
    circuit = ls.compile(ls.automaton(*tables), ls.integer(0, symbols - 1)[2, length])
    for word in itertools.product(range(symbols), repeat=length):
        words = [word, word[::-1]]
        assert circuit.simulate(words).tolist() == [walk(*tables, w) for w in words]


def test_a_list_of_computed_symbols_is_a_word():
    circuit = ls.compile(lambda x: count_pairs([x > 2, x & 1, 1, x < 6]), ls.uint3)
    for x in range(8):
        assert circuit.simulate(x) == walk(*PAIRS, [x > 2, x & 1, 1, x < 6])


def test_a_guard_keeps_symbols_in_range():
    circuit = ls.compile(
        lambda x, y: count_pairs([x - 4, y]) if 3 < x < 6 else 7, ls.uint4, ls.uint1
    )
    for x, y in itertools.product(range(16), range(2)):
        assert circuit.simulate(x, y) == (x & y if 3 < x < 6 else 7)


@pytest.mark.parametrize(
    ("next_state", "weight", "message"),
    [
        ([0, 0], [1, 1], r"next_state needs the shape \(states, symbols\)"),
        ([[]], [[]], "needs the shape"),
        ([[0, 0]], [[1]], r"weight has \(1, 1\)"),
        ([[0, 1]], [[1, 1]], r"next_state\[0, 1\] is 1, but the states are 0 to 0"),
        ([[-1]], [[1]], "is -1"),
        ([[0]], [[0.5]], "weight must hold integers"),
        ([[0, 0], [0]], [[1]], "rows differ in length"),
    ],
)
def test_bad_tables(next_state, weight, message):
    with pytest.raises(ls.ArgumentError, match=message):
        ls.automaton(next_state, weight)


@pytest.mark.parametrize(
    ("word", "message"),
    [([0, 2], "not 2"), ([-1], "not -1"), (1, "must be an array"), ("01", "must hold integers")],
)
def test_bad_plain_words(word, message):
    with pytest.raises(ls.ArgumentError, match=message):
        count_pairs(word)


@pytest.mark.parametrize(
    ("type", "message"),
    [
        (ls.uint2[3], "a symbol may be out of range: it can be from 0 to 3"),
        (ls.integer(-1, 1)[3], "a symbol may be out of range"),
        (ls.uint1, "must be an array"),
        (ls.fixed(1, 1)[3], "integer symbols"),
    ],
)
def test_bad_encrypted_words(type, message):
    with pytest.raises(ls.CompileError, match=message):
        ls.compile(lambda word: count_pairs(word), type)
