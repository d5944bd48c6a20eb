"""Divisions so wide that they take 32 bits of the quotient at a time."""

import random

import pytest

import lutsmith as ls


def awkward(bits, count):
    """Runs of ones and zeros bring a digit's estimate closest to its bounds."""
    draw = random.Random(bits)
    numbers = [1, 2**bits - 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 2 ** (bits - 1) + 1]
    while len(numbers) < count:
        length = draw.randint(1, bits)
        run = draw.randint(0, length)
        numbers += [draw.getrandbits(length) | 1, max(2**length - 2**run, 1), 2**length - 1]
    return numbers


@pytest.mark.parametrize(("dividend_bits", "divisor_bits"), [(170, 131), (130, 160)])
def test_quotient_and_remainder_are_pythons(dividend_bits, divisor_bits):
    circuit = ls.compile(divmod, ls.uint(dividend_bits), ls.uint(divisor_bits))
    assert "fhe.mul" in circuit.mlir
    for a in [0, *awkward(dividend_bits, 11)]:
        for b in awkward(divisor_bits, 11):
            assert circuit.simulate(a, b) == divmod(a, b)
    with pytest.raises(ZeroDivisionError):
        circuit.simulate(5, 0)


def test_the_length_of_a_wide_number_is_found_by_halving():
    circuit = ls.compile(lambda x: x.bit_length(), ls.sint(131))
    assert circuit.stats.blind_rotations < 600
    for x in [0, -(2**130), *(2**k + d for k in range(0, 130, 7) for d in (-1, 0))]:
        assert circuit.simulate(x) == x.bit_length()
