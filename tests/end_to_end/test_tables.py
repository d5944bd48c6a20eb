"""Public and private tables."""

import numpy as np
import pytest
from harness import assert_agrees, check, samples, scrambled

import lutsmith as ls


@pytest.mark.parametrize("composable", [False, True])
@pytest.mark.parametrize("bits", [1, 2, 3, 5, 7, 8, 9, 11])
def test_every_entry_of_a_public_table(bits, composable):
    table = scrambled(2**bits, bits + 1, signed=True)
    check(lambda x: table[x], ls.uint(bits), simulated=2**bits, composable=composable)


@pytest.mark.parametrize("length", [3, 5, 100, 1000])
def test_negative_indices_count_from_the_end(length):
    table = scrambled(length, 6)
    check(lambda x: table[x], ls.integer(-length, length - 1), simulated=length)


def test_entries_wider_than_a_machine_word():
    table = [(-3) ** (7 * i) for i in range(16)]
    check(lambda x: table[x], ls.uint4, encrypted=2)


def test_a_table_of_two_indices_and_a_table_for_each_lane():
    table = scrambled(3 * 20, 5).reshape(3, 20)
    check(lambda x, y: table[x, y], ls.integer(0, 2), ls.integer(0, 19))
    check(lambda v: table[np.arange(3), v], ls.integer(0, 19)[3], encrypted=2)


def test_a_large_public_table():
    table = scrambled(2**18, 7)
    check(lambda x: table[x], ls.uint18, simulated=20, encrypted=2)


@pytest.mark.parametrize("strategy", ["wopbs", "tree", "select-tree"])
@pytest.mark.parametrize("entry", [ls.uint2, ls.int5])
def test_a_private_table(strategy, entry):
    types = entry[6], ls.integer(-6, 5)
    circuit = check(lambda v, i: v[i], *types, simulated=100, encrypted=2, prefer=strategy)
    assert circuit.stats.strategies[strategy] > 0


def test_a_private_table_longer_than_a_polynomial():
    table = scrambled(5000, 2)
    circuit = ls.compile(lambda v, i: v[i], ls.uint2[5000], ls.integer(0, 4999))
    indices = [[table, i] for (i,) in samples([ls.integer(0, 4999)], 10)]
    assert_agrees(circuit.simulate, lambda v, i: v[i], indices)
    assert circuit.encrypt_run_decrypt(table, 4321) == table[4321]


def test_a_table_that_the_server_gives():
    check(lambda v, i: v[i], ls.clear(ls.int6[16]), ls.uint4, encrypted=2)


def test_a_negacyclic_table_needs_no_padding_bit():
    half = scrambled(8, 3).tolist()
    negacyclic, general = half + [7 - y for y in half], half + half[::-1]

    def after_wrapping(table):
        circuit = check(lambda x: table[x], ls.uint4, encrypted=4, prefer="pbs", threads=1)
        return circuit.stats

    unpadded, padded = after_wrapping(negacyclic), after_wrapping(general)
    assert unpadded.blind_rotations == padded.blind_rotations == 1
    three_bits = ls.compile(lambda x: half[x], ls.uint3, prefer="pbs", threads=1).stats
    assert unpadded.parameters == three_bits.parameters != padded.parameters
