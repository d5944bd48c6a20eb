"""Sums of many terms in one ciphertext: on packed arguments, and cut where they are read."""

import numpy as np
import pytest
from harness import check, scrambled

import lutsmith as ls

WEIGHTS = np.random.default_rng(0).integers(-3, 4, (8, 3000))


def lowered(circuit):
    return circuit._origin.dialects["tfhe"]()


def test_a_wide_layer_multiplies_polynomials():
    circuit = check(lambda x: WEIGHTS @ x >> 9, ls.uint2[3000], simulated=3, encrypted=1)
    assert "packed" in lowered(circuit)


def test_an_argument_with_another_reader_is_not_packed():
    circuit = check(lambda x: (WEIGHTS @ x, x[7] > 1), ls.uint2[3000], simulated=3, encrypted=1)
    assert "packed" not in lowered(circuit)


@pytest.mark.parametrize(("shift", "width"), [(0, 2), (1, 4), (5, 3), (6, 1), (7, 5)])
def test_a_sum_is_cut_where_it_is_read(shift, width):
    table = scrambled(2**width, 2)

    def program(x):
        with ls.prefer("accumulate"):
            total = 97 * WEIGHTS[0, :12] @ x + 5 * x[0] + x[1]
        return table[(total >> shift) % 2**width], total >> shift + width

    check(program, ls.uint2[12], simulated=200, encrypted=int(shift == 1), threads=1)
