"""A short run of what campaign.py does at length. Hypothesis shrinks a program that fails."""

from campaign import compile_or_relax
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from random_programs import random_program


@seed(0)
@settings(max_examples=100, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.randoms().map(lambda rng: random_program(rng, most_bits=70)))
def test_random_programs_agree_with_python(program):
    program.check(compile_or_relax(program))
