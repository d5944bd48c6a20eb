"""Sorting gives NumPy's order by ranks and by a network, and computes only what is read."""

import numpy as np
import pytest

import lutsmith as ls


def ordered(v):
    return np.sort(v)


@pytest.mark.parametrize(
    "kind",
    [ls.uint8[5], ls.int5[2, 4], ls.integer(1000, 1006)[7], ls.uint2[6], ls.uint4[33]],
    ids=str,
)
def test_values_with_ties_come_out_in_order(kind):
    circuit, random = ls.compile(ordered, kind), np.random.default_rng(0)
    for _ in range(30):
        few = [kind.low, kind.high, *random.integers(kind.low, kind.high + 1, 3)]
        values = random.choice(few, kind.shape)
        assert np.array_equal(circuit.simulate(values), np.sort(values))


def test_ranks_need_one_round_of_rotations():
    circuit = ls.compile(ordered, ls.uint8[5], threads=1)
    assert circuit.stats.blind_rotations <= 10
    assert circuit.encrypt_run_decrypt([200, 7, 255, 7, 0]).tolist() == [0, 7, 7, 200, 255]


def test_a_long_sum_of_lanes_that_share_selectors_finds_a_plan():
    def scatter(places, values):
        hits = np.where(places == np.arange(32)[:, None], values, 0)
        return sum(ls.assume(np.sum(hits >> low & 3, axis=1), 0, 3) << low for low in (0, 2))

    circuit = ls.compile(scatter, ls.uint5[32], ls.uint3[32], composable=True)
    places, values = np.arange(32)[::-1], np.arange(32) % 8
    assert np.array_equal(circuit.simulate(places, values), values[::-1])


def test_a_value_whose_range_the_tracer_overstates():
    def loosened(v):
        x = v[0]
        for _ in range(10):
            x = x * 2 - x
        return sorted([x, v[1], v[2]])

    assert ls.compile(loosened, ls.uint4[3]).simulate([15, 0, 9]) == [0, 9, 15]


def test_the_least_of_a_network_costs_no_more_than_a_minimum():
    least = ls.compile(lambda v: np.sort(v)[0], ls.uint2[40], threads=1)
    minimum = ls.compile(lambda v: np.min(v), ls.uint2[40], threads=1)
    assert least.stats.seconds <= minimum.stats.seconds
    assert least.simulate(np.arange(40) % 3 + 1) == 1
