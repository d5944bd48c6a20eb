"""Random programs on lists, text, dicts, sets and exceptions agree with Python."""

import os

import pytest
from random_collections import TYPES, check, random_calls, random_function
from values import assert_same

import lutsmith as ls

PROGRAMS = int(os.environ.get("LUTSMITH_FRONTEND_PROGRAMS", "24"))
# A program that always raises is refused, so a test takes several, of which some must compile.
BATCH = 4


@pytest.mark.parametrize("first", range(0, PROGRAMS, BATCH))
def test_a_trace_agrees_with_python(first):
    assert sum(check(seed) for seed in range(first, first + BATCH))


@pytest.mark.parametrize("seed", [1, 3, 9])
def test_a_planned_circuit_agrees_with_python(seed):
    assert check(seed, compiles=True)


def test_an_encrypted_run_agrees_with_python():
    function, _ = random_function(11)
    assert_same(ls.compile(function, *TYPES).encrypt_run_decrypt, function, random_calls(11, 2))
