"""The functions of textbook.py agree with Python on their examples, edges and random arguments."""

import dataclasses
import random

import pytest
from textbook import FUNCTIONS
from values import assert_same, traced

import lutsmith as ls

ROUNDS = 2
# From these, the sequence is longer than the function's max_iterations.
LONG_COLLATZ = (25, 27)


def drawn(type, pick, letters):
    """A value of the type. `pick(low, high)` chooses each number, length and letter."""
    if isinstance(type, ls.Type):
        return pick(type.low, type.high)
    if not hasattr(type, "capacity"):
        return type(*(drawn(field.type, pick, letters) for field in dataclasses.fields(type)))
    places = range(type.capacity if type.is_fixed else pick(0, type.capacity))
    if type.kind is str:
        return "".join(letters[pick(0, len(letters) - 1)] for _ in places)
    return [drawn(type.item, pick, letters) for _ in places]


def calls_of(name, types, examples):
    rng = random.Random(name)
    # Other letters would rarely get past a function's validation.
    letters = [c for c in sorted(set(repr(examples))) if c not in "()[]',"]

    def near_the_lowest(low, high):
        """So that items repeat."""
        return rng.randint(low, min(high, low + 4))

    picks = [min, max, *[rng.randint, rng.randint, near_the_lowest] * ROUNDS]
    return [*examples, *([drawn(type, pick, letters) for type in types] for pick in picks)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_trace_agrees_with_python(name):
    function, types, examples, options = FUNCTIONS[name]
    calls = calls_of(name, types, examples)
    if name == "collatz":
        calls = [(n,) for n in range(1, 31) if n not in LONG_COLLATZ]
    assert_same(traced(function, *types, **options), function, calls)


@pytest.mark.parametrize("name", ["binary_search", "clock_time", "is_strong", "rot13"])
def test_a_planned_circuit_agrees_with_python(name):
    function, types, examples, options = FUNCTIONS[name]
    circuit = ls.compile(function, *types, **options)
    assert_same(circuit.simulate, function, calls_of(name, types, examples))
