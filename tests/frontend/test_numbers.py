"""Types, fixed point and tabulated functions."""

import math

import numpy as np
import pytest
from oracle import agrees, case, prepare, refused

import lutsmith as ls

F = ls.fixed(3, 3)


def down(value, bits=3):
    return np.floor(np.multiply(value, 2**bits)) / 2**bits


def test_names_of_types():
    types = [ls.int8[2][3], ls.clear(ls.uint1), ls.integer(1, 6), ls.integer(-4, 3), F, ls.boolean]
    assert str(types) == "[int8[2, 3], clear(uint1), integer(1, 6), int3, fixed(3, 3), boolean]"


@pytest.mark.parametrize(
    "make",
    [
        lambda: ls.uint(257),
        lambda: ls.sint(0),
        lambda: ls.uint(2.5),
        lambda: ls.integer(3, 2),
        lambda: ls.integer(0, 2**256),
        lambda: ls.uint8[0],
        lambda: ls.uint8[2**20, 2**20],
        lambda: ls.integer(1, 6)(3),
    ],
)
def test_bad_types(make):
    with pytest.raises(ValueError, match=r"must be|empty|power-of-two"):
        make()


def test_types_wrap_as_c_does():
    assert (ls.uint8(-1), ls.int8(200), ls.int8(-2.7), ls.boolean(2)) == (255, -56, -2, True)
    assert (F(-0.01), F(4), ls.uint(100)(-1)) == (-0.125, -4.0, 2**100 - 1)
    agrees(lambda x: (ls.uint4(x), ls.int3(x), ls.boolean(x), F(x), ls.uint(90)(x)), ls.int7)
    agrees(lambda x: (ls.int2(x), ls.fixed(2, 1)(x), ls.fixed(4, 5)(x)), F[3])


@case(F, ls.fixed(2, 1))
def test_exact_arithmetic(x, y):
    return x + y, x - 1, x * y, 0.5 * x - 1.25, -x, abs(x), x**3, min(x, y), x // 0.75, x % 2


@case(F)
def test_rounding(x):
    whole = int(x), round(x), math.floor(x), math.ceil(x), math.trunc(x)
    return whole, np.floor(x), np.ceil(x), np.rint(x), np.sign(x), float(x > 0)


@case(F)
def test_comparisons_with_floats_are_exact(x):
    return x > 0.3, x <= -0.3, np.less(0.01, x), x == 0.3, x != 0.375, x < math.inf, x > 1


@case(F[3], ls.uint2)
def test_floats_in_arrays_and_branches(v, i):
    out = np.zeros(4)
    out[:3] = v
    out[i] = v[0] * v[1]
    scale = 0.5 if i else 1.25
    return out, v @ [[0.5], [-1], [2.125]], scale, np.where(v > 0, v, 0.25), [0.5, 1, 2, 3][i]


def test_inexact_operations_round_down():
    agrees(lambda x: (x / 3, 1 / x if x else 0), F, like=lambda x: (down(x / 3), x and down(1 / x)))
    agrees(lambda x: (np.exp(x), math.tanh(x)), F, like=lambda x: down([np.exp(x), np.tanh(x)]))
    agrees(lambda x: x**0.5 if x > 0 else 0, F, like=lambda x: down(max(x, 0) ** 0.5))
    agrees(lambda v: (v.mean(), v.var()), F[4], like=lambda v: (down(v.mean()), down(v.var(), 6)))


def test_float_constants_round_to_nearest():
    agrees(lambda x: x + 0.3, F, like=lambda x: x + 0.25)
    agrees(lambda x: x + 0.35, F, like=lambda x: x + 0.375)


@case(ls.int4, ls.uint2[3])
def test_tabulated_functions(x, v):
    digits = ls.univariate(lambda n: len(str(n)))
    either = ls.multivariate(lambda a, b, c: a in (b, c))
    return digits(x), either(x, v, 3), math.isqrt(abs(x)), ls.LookupTable([4, 5, 6, 7])[v]


@case(ls.int4)
def test_a_guard_excludes_undefined_entries(x):
    return ls.univariate(lambda n: 12 // n)(x) if x != 0 else 0


def test_approximate_shift_reaches_the_compiler():
    assert "fhe.approximate_shift" in prepare(lambda x: ls.approximate_shift(x, 3), ls.int8).text
    assert ls.approximate_shift(-9, 3) == -2


@pytest.mark.parametrize(
    ("function", "type"),
    [
        (lambda x: x / 2, ls.uint4),
        (lambda x: x * 0.5, ls.uint4),
        (lambda x: x + 1.0, ls.uint4),
        (lambda x: x**-1, ls.uint4),
    ],
)
def test_floats_of_small_integers(function, type):
    agrees(function, type)


@pytest.mark.parametrize(
    ("function", "type"),
    [
        (ls.univariate(lambda n: 1 // n), ls.int3),
        (lambda x: 9 // x, ls.uint4),
        (lambda x: 1 << x, ls.int4),
    ],
)
def test_arithmetic_raises_as_in_python(function, type):
    agrees(function, type)


@pytest.mark.parametrize(
    ("cause", "function", "type"),
    [
        ("use //", lambda x: x / 2, ls.uint32),
        ("ls.fixed", lambda x: x * 0.5, ls.uint32),
        ("ls.fixed", lambda x: np.sqrt(x), ls.uint4),
        ("ls.fixed", lambda x: (np.zeros(2) + x) * 1.5, ls.uint4),
        ("needs integers", lambda x: x & 1, F),
        ("needs integers", lambda x: [1, 2][x], F),
        (r"log\(0.0\) is -inf", lambda x: np.log(abs(x)), F),
        (r"limit is 2\^24", ls.univariate(abs), ls.int32),
        ("1024", lambda x: x**1000, ls.uint8),
        ("not one of its arguments", lambda x: ls.univariate(lambda n: n + x)(x), ls.uint2),
    ],
)
def test_refusals(cause, function, type):
    refused(cause, function, type)
