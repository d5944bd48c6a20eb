"""A CMux's noise depends on its operands' difference alone, so unlike networks may share it."""

import numpy as np
import pytest
from harness import scrambled
from test_measured_noise import assert_bounded, compiled, gadget, probe

import lutsmith as ls

# The CMuxes' rounding, which has no charge for its tail to hide behind, is then the largest noise.
PINS = {"trace": gadget(8, 5), "selectors": {"gadget": gadget(4, 4), "scheme_switch": gadget(8, 5)}}
TABLE = scrambled(256, 2)
OTHERS = np.random.default_rng(0).integers(4, size=(15, 256))


def on_lifted_selectors(program, *types):
    """No whole selector fits the budget. Networks that share one are always charged in full."""
    return compiled(program, *types, pins=PINS, max_input_bytes=8000)


def sum_of(tables, strategy="wopbs"):
    def program(x):
        with ls.prefer(strategy):
            entries = [table[x] for table in tables]
        with ls.prefer("accumulate"):
            total = sum(entries)
        return probe(total)

    circuit = on_lifted_selectors(program, ls.uint8)
    assert (circuit.stats.strategies[strategy], circuit.stats.blind_rotations) == (len(tables), 1)
    return circuit


def predicted(circuit, argument):
    (noise,) = circuit.measure_noise(argument, runs=1)
    return noise.predicted_before_switching


@pytest.mark.parametrize("offsets", [0, np.arange(15)[:, None]], ids=["equal", "offset"])
def test_a_sum_of_tables_that_agree_in_the_bits_that_are_read(offsets):
    assert_bounded(sum_of((TABLE + offsets) % 4 + 4 * OTHERS), 255, runs=40)


def test_a_sum_of_tables_that_differ_is_charged_less():
    agreeing, differing = (sum_of(low + 4 * OTHERS) for low in (TABLE, OTHERS[::-1]))
    assert predicted(agreeing, 255) > 15 * predicted(differing, 255)


def test_lanes_that_read_one_selector_as_different_operands():
    """The first lane's second operand is the second lane's first."""
    a, b = np.indices((64, 64))
    table = TABLE[np.where(a < 32, b, a) % 32]

    def sum_over(first, second):
        def program(v):
            with ls.prefer("automaton"):
                entries = table[v[first], v[second]]
            with ls.prefer("accumulate"):
                total = entries.sum()
            return probe(total)

        return on_lifted_selectors(program, ls.uint6[4])

    sliding, apart = sum_over([0, 1], [1, 3]), sum_over([0, 2], [1, 3])
    assert predicted(sliding, [31, 63, 63, 63]) > 1.9 * predicted(apart, [31, 63, 63, 63])


def test_nearly_equal_tables_on_selectors_from_a_private_key_switch():
    """Their first CMuxes multiply one selector's body rows by nearly the same polynomial."""
    tables = np.tile(scrambled(1024, 2), (1000, 1))
    tables[np.arange(1000), np.arange(1000)] ^= 1

    def program(x):
        with ls.prefer("wopbs"):
            entries = [table[x] for table in tables]
        with ls.prefer("accumulate"):
            total = sum(entries)
        return probe(total)

    pins = {"selectors": {"gadget": gadget(12, 2), "private_switch": gadget(10, 4)}}
    circuit = compiled(program, ls.uint10, pins=pins, max_input_bytes=8000, forbid="bit-slice")
    assert circuit.stats.blind_rotations == 1
    assert_bounded(circuit, 1023, runs=40)
