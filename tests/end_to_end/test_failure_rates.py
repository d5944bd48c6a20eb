"""At a loose bound, real ciphertexts fail as often as the compiler says, and no more."""

import math

import numpy as np
import pytest

import lutsmith as ls

LANES = 8
SURPRISE = 1e-9
"""A count less likely than this fails a test."""


def tail(count, mean):
    """Chernoff's bound on a sum of independent failures lying so far out."""
    return math.exp(count - mean - (count * math.log(count / mean) if count else 0))


def failures(strategy, bits, tables, lookups, **options):
    """How many lanes came out wrong, and the compiler's bound on the mean of that."""
    rng = np.random.default_rng(0)
    # In a permutation, any slip of the index shows.
    permutations = [rng.permutation(2**bits) for _ in range(tables)]
    circuit = ls.compile(
        lambda x: [table[x] for table in permutations],
        ls.uint(bits)[LANES],
        prefer=strategy,
        p_fail=2**-6,
        threads=1,
        # Otherwise the client would send the selectors, and nothing be bootstrapped.
        composable=strategy == "wopbs",
        **options,
    )
    stats = circuit.stats
    assert stats.strategies[strategy] >= 1 and stats.log2_p_fail <= -6
    assert stats.log2_p_fail_total < 0, "the bound says nothing"
    wrong = 0
    for x in rng.integers(2**bits, size=(lookups // LANES, LANES)):
        results = np.array(circuit.encrypt_run_decrypt(x))
        wrong += np.any(results != [table[x] for table in permutations], axis=0).sum()
    return wrong, lookups // LANES * 2**stats.log2_p_fail_total


def test_plain_bootstraps_fail_about_as_predicted():
    # A key that is switched in the ring grows in steps, and so stays further under the bound.
    wrong, predicted = failures("pbs", 4, 1, 6000, forbid="ring-key-switch")
    assert predicted > 80, "too few failures to tell"
    assert wrong <= predicted or tail(wrong, predicted) > SURPRISE
    assert wrong >= 0.7 * predicted or tail(wrong, 0.7 * predicted) > SURPRISE


@pytest.mark.parametrize(
    ("strategy", "bits", "tables", "lookups"),
    [
        ("unfolded", 4, 1, 1000),
        ("many-lut", 3, 2, 1200),
        ("mvb", 3, 2, 1200),
        ("extended-pbs", 5, 1, 1000),
        ("fdfb-chain", 3, 1, 1000),
        ("tree", 4, 1, 1000),
        ("wopbs", 4, 1, 1000),
    ],
)
def test_failures_stay_under_the_bound(strategy, bits, tables, lookups):
    wrong, bound = failures(strategy, bits, tables, lookups)
    assert wrong <= bound or tail(wrong, bound) > SURPRISE
