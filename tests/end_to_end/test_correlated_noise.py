"""Equal ciphertexts must not leave their bootstraps with equal noise."""

import numpy as np
from harness import assert_agrees

import lutsmith as ls

TABLE = np.array([0, 1, 1, 0])


def test_one_ciphertext_bootstraps_to_different_ones():
    circuit = ls.compile(lambda x: TABLE[x], ls.uint2, composable=True, prefer="pbs")
    value = circuit.encrypt(1)
    results = [circuit.run(value) for _ in range(2)]
    assert [circuit.decrypt(result) for result in results] == [1, 1]
    assert results[0].serialize() != results[1].serialize()


def test_a_sum_of_lookups_in_copies_of_one_value():
    def count(x):
        return TABLE[np.broadcast_to(x, (127,))].sum()

    # With equal noise in all copies, about one run in three is wrong.
    circuit = ls.compile(count, ls.uint2, threads=1, prefer=["pbs", "accumulate"])
    assert circuit.stats.blind_rotations == 127
    assert_agrees(circuit.encrypt_run_decrypt, count, [[1], [2]] * 4)
