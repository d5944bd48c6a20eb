"""What the planner chooses, and the options that steer it."""

import re

import free_choice
import numpy as np
import pytest
from harness import check, scrambled

import lutsmith as ls

TABLES = {bits: scrambled(2**bits, bits) for bits in (2, 4, 6, 8, 12, 16)}


def lookup(bits):
    table = TABLES[bits]
    return lambda x: table[x]


def mixed(x, v):
    return TABLES[12][x], TABLES[4][v]


@pytest.mark.parametrize("name", ["lookup2", "lookup4", "lookup6", "less", "pick"])
def test_the_free_choice_is_no_slower_than_any_forced_one(name):
    """`campaign.py --free-choice` has the programs that take longer to compile."""
    free_choice.check(name)


def test_readers_of_an_argument_share_its_selectors_for_any_threads():
    """Neither the comparisons nor the selections of a sort would pay for them alone."""
    # A smaller ring is about as fast, with more and cheaper rotations.
    options = {"composable": True, "parameters": {"polynomial_size": 2048}}
    alone, *shared = (
        ls.compile(lambda v: np.sort(v), ls.uint8[5], threads=count, **options).stats
        for count in (1, 2, 3, 4)
    )
    assert alone.cmuxes
    for stats in shared:
        assert stats.cmuxes and stats.blind_rotations <= alone.blind_rotations


def test_a_level_takes_as_long_as_its_slowest_rotation():
    """The wider lookup is extended further, so the two threads do not get half each."""

    def both(narrow: ls.uint4, wide: ls.uint6):
        return TABLES[4][narrow], TABLES[6][wide]

    one_key = {"polynomial_size": 2048, "small_keys": [{"rotating": "singly"}]}
    stats = ls.compile(both, prefer="extended-pbs", parameters=one_key, threads=2).stats
    assert stats.blind_rotations == 2 and stats.wall_seconds > 0.6 * stats.seconds


def test_one_helper_saves_only_a_part_of_an_extended_rotation():
    stats = ls.compile(lambda x: TABLES[6][x], ls.uint6, prefer="extended-pbs", threads=8).stats
    assert stats.blind_rotations == 1 and stats.wall_seconds > 0.7 * stats.seconds


@pytest.mark.parametrize(
    ("key", "threads", "helped"),
    [("block-key", 2, True), ("unfolded", 2, True), ("block-key", 1, False)],
)
def test_idle_threads_help_a_chain(key, threads, helped):
    def chain(digits):
        state = 0
        for digit in digits:
            state = (TABLES[4] % 4)[4 * state + digit]
        return state

    options = {"prefer": ["pbs", key], "forbid": ["wopbs", "automaton"], "threads": threads}
    stats = check(chain, ls.uint2[20], encrypted=1, **options).stats
    assert (stats.wall_seconds < 0.9 * stats.seconds) == helped


def test_one_program_mixes_bootstraps_and_selectors():
    circuit = check(mixed, ls.uint12, ls.uint4[16], encrypted=1, composable=True, threads=1)
    assert "wopbs" in circuit.stats.strategies
    assert {"pbs", "extended-pbs", "mvb", "many-lut"} & set(circuit.stats.strategies)


def test_lookups_of_different_widths_get_keys_of_their_own():
    def both(narrow, wide):
        return TABLES[2][narrow], TABLES[6][wide]

    circuit = check(both, ls.uint2[40], ls.uint5, encrypted=1, prefer="pbs", threads=1)
    assert len({key["dimension"] for key in circuit.stats.parameters.small_keys}) > 1


@pytest.mark.parametrize(("bits", "limit"), [(4, 32e6), (16, 80e6)])
def test_key_sizes(bits, limit):
    circuit = check(lookup(bits), ls.uint(bits), simulated=4, encrypted=2, composable=True)
    assert len(circuit.client.evaluation_keys.serialize()) == circuit.stats.key_bytes < limit


def test_compiling_is_deterministic(tmp_path):
    def function(v, i):
        return np.sort(v)[i] * TABLES[8][v[0]] // 7

    for name in "abc":
        ls.compile(function, ls.uint8[4], ls.uint2).save(tmp_path / name)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


def test_forbid_removes_each_winner_in_turn():
    forbidden = []
    for _ in range(3):
        used = check(lookup(6), ls.uint6, forbid=forbidden, composable=True).stats.strategies
        assert not set(used) & set(forbidden)
        forbidden.append(max(used, key=used.get))


def test_prefer_can_cover_one_line():
    def function(x, y):
        with ls.prefer("tree"):
            first = TABLES[4][x]
        return first, TABLES[4][y]

    plan = str(check(function, ls.uint4, ls.uint4)).splitlines()
    (line,) = (line for line in plan if "tree x" in line)
    assert line.endswith("first = TABLES[4][x]")


def test_a_looser_bound_is_faster():
    bounds = [2.0**-256, 2.0**-128, 2.0**-40, 2.0**-10]
    plans = [ls.compile(lookup(4), ls.uint4, p_fail=p, prefer="pbs").stats for p in bounds]
    assert all(2**plan.log2_p_fail <= p for plan, p in zip(plans, bounds, strict=True))
    seconds = [plan.wall_seconds for plan in plans]
    assert seconds == sorted(set(seconds), reverse=True)


def test_a_tighter_key_budget_is_met_at_a_price():
    free = ls.compile(lookup(4), ls.uint4, composable=True).stats
    tight = check(lookup(4), ls.uint4, composable=True, max_key_bytes=free.key_bytes - 1).stats
    assert tight.key_bytes < free.key_bytes and tight.wall_seconds >= free.wall_seconds


def test_a_key_budget_too_small_for_quiet_keys_still_lets_wide_sums_accumulate():
    weights = np.random.default_rng(0).integers(-3000, 3000, (3, 40))
    circuit = ls.compile(lambda x: np.argmax(weights @ x), ls.uint4[40], max_key_bytes=10**8)
    assert "accumulate" in circuit.stats.strategies


def square(x):
    return x * x % 13


@pytest.mark.parametrize(
    ("option", "measure"), [("max_key_bytes", "key_bytes"), ("max_input_bytes", "input_bytes")]
)
def test_a_budget_that_binds_names_the_line_and_a_budget_that_fits(option, measure):
    options = {"composable": True, "prefer": "pbs"}
    with pytest.raises(ls.CompileError, match="the limit is 500") as caught:
        ls.compile(square, ls.uint4[100], **options, **{option: 500})
    error = caught.value
    assert error.file == __file__ and error.source.strip().startswith(("def square", "return x *"))
    enough = int(re.search(f"{option}=([0-9]+)", error.suggestion)[1])
    circuit = ls.compile(square, ls.uint4[100], **options, **{option: enough})
    assert getattr(circuit.stats, measure) <= enough


@pytest.mark.parametrize(
    ("options", "cause", "suggestion"),
    [
        ({"prefer": "long-division"}, "'long-division' applies nowhere", "prefer"),
        ({"prefer": "pbs", "forbid": ["tree", "pbs"]}, "both preferred and forbidden", "list"),
        ({"forbid": ls.strategies()}, "every strategy for this is forbidden", "forbid"),
        ({"prefer": "pbs", "p_fail": 1e-300, "composable": True}, r"under 2\^-996", "p_fail"),
        ({"prefer": "pbs", "p_fail": 1e-300, "composable": True}, "no parameters", "prefer no"),
    ],
)
def test_demands_that_cannot_be_met(options, cause, suggestion):
    with pytest.raises(ls.CompileError, match=cause) as caught:
        ls.compile(lookup(8), ls.uint8, **options)
    assert caught.value.file == __file__ and suggestion in caught.value.suggestion


def test_a_long_program_is_not_made_of_huge_tables(tmp_path):
    def spend(balance, amounts):
        for amount in amounts:
            if amount <= balance:
                balance -= amount
        return balance

    # Each step is a function of 18 bits, and as tables they would have 26 million entries.
    check(spend, ls.uint12, ls.uint6[100], simulated=2).save(tmp_path / "program")
    assert (tmp_path / "program").stat().st_size < 20e6
