"""A short run of what campaign.py does at length. Hypothesis shrinks a program that fails."""

import random
from dataclasses import replace

import pytest
from campaign import compile_or_relax, is_worth_encrypting
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from random_programs import random_program

import lutsmith as ls

APPROXIMATE, OF_MODELS = ["truncate", "rough-round"], ["ranked-forest"]
EXACT = [name for name in ls.strategies() if name not in APPROXIMATE + OF_MODELS]
ENCRYPTED_PROGRAMS = 12


@seed(0)
@settings(max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.randoms().map(lambda rng: random_program(rng, most_bits=70)))
def test_random_programs_agree_with_python(program):
    program.check(compile_or_relax(program))


def test_random_programs_agree_with_python_under_encryption():
    """A program counts only if it bootstraps or selects, and one that is slow is passed over."""
    encrypted = []
    for attempt in range(60):
        program = random_program(random.Random(attempt), most_bits=8, size=1)
        circuit = compile_or_relax(program)
        if is_worth_encrypting(circuit.stats, under_seconds=0.1):
            program.check(circuit, encrypted=True)
            encrypted.append(circuit.stats)
        if len(encrypted) == ENCRYPTED_PROGRAMS:
            break
    assert len(encrypted) == ENCRYPTED_PROGRAMS
    assert any(stats.blind_rotations for stats in encrypted)
    assert any(stats.cmuxes for stats in encrypted)


@pytest.mark.parametrize("strategy", EXACT)
def test_random_programs_force_every_strategy(strategy):
    for attempt in range(60):
        program = random_program(random.Random(attempt), 6, size=0, strategy=strategy)
        if "prefer" not in program.options:
            continue
        circuit = compile_or_relax(program)
        program.check(circuit)
        if strategy in circuit.stats.strategies:
            return
    pytest.fail(f"no random program has a use for {strategy}")


def test_a_program_whose_estimate_flatters_every_plan_is_planned_again():
    rng = random.Random(90105)
    program = random_program(rng, rng.choice([6, 16, 70]), rng.choice([1, 2]))
    program = replace(program, options={"composable": True, "threads": 1})
    program.check(program.compile())
