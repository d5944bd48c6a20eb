"""Composable results, packed and rounded to be kept."""

import numpy as np
import pytest

import lutsmith as ls


def with_keys(function, *types, **options):
    circuit = ls.compile(function, *types, compact_values=True, threads=1, **options)
    circuit.keygen()
    return circuit, circuit.client.evaluation_keys


def test_a_uint64_takes_4_kb_and_goes_on_being_an_argument(tmp_path):
    step, keys = with_keys(lambda a, b: (a + b) % 2**64, ls.uint64, ls.uint64)
    total, expected, term = step.run(2**64 - 1, 0), 2**64 - 1, 0x9E3779B97F4A7C15
    for _ in range(3):
        total.save(tmp_path / "total", keys)
        assert (tmp_path / "total").stat().st_size <= 4096
        loaded = ls.Value.load(tmp_path / "total")
        assert step.decrypt(loaded) == expected
        total, expected = step.run(loaded, term), (expected + term) % 2**64
    assert step.decrypt(total) == expected


def test_a_tensor_shrinks_with_the_noise_that_the_model_gives():
    numbers = np.random.default_rng(0).integers(256, size=1500)
    same, keys = with_keys(lambda v: v, ls.uint8[1500])
    small = same.run(numbers).compact(keys)
    assert len(small.serialize()) <= 32 * numbers.size
    assert same.decrypt(small).tolist() == numbers.tolist()
    # Its own rounding may take no more than a bootstrap bears at 2^-128: 13.1 deviations.
    errors = [error for _, error in same.client.secret_key._native.inspect(small._native)]
    margin = 2.0 ** -(same.stats.parameters.boundary["digit_bits"] + 2)
    assert margin / 60 < np.std(errors) < margin / 13.1


def test_signs_exceptions_and_parts_survive():
    def halve(v: ls.int4[2], by: ls.uint2) -> ls.int4[2]:
        return v // by

    circuit, keys = with_keys(halve)
    small = circuit.run([-7, 6], 2).compact(keys)
    swapped = ls.stack([small[1], small[0]])
    assert circuit.decrypt(circuit.run(swapped, 1)).tolist() == [3, -4]
    failed = ls.Value.deserialize(circuit.run([1, 1], 0).compact(keys).serialize())
    with pytest.raises(ZeroDivisionError):
        circuit.decrypt(circuit.run(failed, 1))
    with pytest.raises(ls.ArgumentError, match="only some of them are compact"):
        ls.stack([small, circuit.run([1, 1], 1)])


def test_a_value_that_cannot_shrink_stays_as_it_is():
    final = ls.compile(lambda x: x * x, ls.uint3)
    for value in (final.encrypt(3), final.run(3)):
        assert value.compact(final.client.evaluation_keys).serialize() == value.serialize()
    _, other_keys = with_keys(lambda x: x, ls.uint1)
    with pytest.raises(ls.KeyMismatchError):
        value.compact(other_keys)
