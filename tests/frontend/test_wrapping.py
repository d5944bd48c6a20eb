"""Integers of a dtype other than int64 wrap as NumPy's do."""

import copy
import itertools
import math
import statistics
from fractions import Fraction

import numpy as np
import pytest
from oracle import agrees, refused
from values import assert_same, traced

import lutsmith as ls

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

TABLE = (np.arange(16) * 17).astype(np.uint8)
VECTOR = ls.uint8[4]


def stored(v):
    out = np.zeros(4, np.uint8)
    out[:] = v * 2
    out[1:] += out[:3].copy()
    out[v[0] % 4] *= 3
    return out


def stored_in_a_copy(v):
    a = v.astype(np.int8)
    b, c, d = a.copy(), np.zeros_like(a), np.ones(4, a.dtype)
    b[:], c[:], d[:] = v + 200, v * 3, v << 2
    b.reshape(2, 2)[0] += 100
    return a, b, c, d


def stored_at_several_places(v):
    out = np.zeros(4, np.int8)
    out[v > 3] = v[0]
    out[[0, 1]] = v[1]
    return out


def hashed(v):
    total = np.uint32(2166136261)
    for byte in v.astype(np.uint8):
        total = (total ^ byte) * np.uint32(16777619)
    return total


def chosen(v):
    a, b = TABLE[v[0] % 16], TABLE[v[1] % 16]
    if v[2] > 100:
        a, b = b, a
    items = [a, b]
    items[v[3] % 2] += 200
    return a - b, max(a, b) * 2, sorted([a, b])[1] + 100, items


def widened(v):
    a = v.astype(np.uint8)
    return a.astype(int) * 300, int(a[0]) * 300, a[1].item() * 300, a.tolist()[2] * 300, a * v


OF_BYTES = [
    lambda a, b: (a + b, a - b, a * b, a << 3, a**2, -a, ~a, a // 3 - 9, divmod(a, 7)[1] - 5),
    lambda a, b: (a[0] + b[1], a[::-1] + 200, a[[0, 2]] * 5, a[b[0] % 4] * 3, a.T + b),
    lambda a, b: (a @ b, np.dot(a, b), a.dot(b), np.diff(a), np.convolve(a, b), np.outer(a, b)),
    lambda a, b: (a.sum() * 9, np.cumsum(a), a.sum(initial=1000), a.prod(), sum(a), a.max() + 99),
    lambda a, b: (np.add(a, b), np.square(a), np.where(a > b, a, b) * 2, np.sort(a) * 2),
    lambda a, b: (np.concatenate([a, b]) + 200, np.array([a[0], b[0]]) * 2, np.roll(a, 1) - b),
    lambda a, b: (a.astype(np.int16) * b, a + b.astype(np.int8), abs(a.astype(np.int8))),
    lambda a, b: (TABLE[a % 16] * 2, TABLE.take(a % 16) + b, TABLE[:4] + a, max(a) * 2),
    lambda a, b: (a.astype("uint64") - 300, np.int32(a[0]) << 30, (a > b) * np.uint8(200) * 2),
]


@pytest.mark.parametrize("function", OF_BYTES)
def test_operations_on_bytes(function):
    agrees(lambda a, b: function(a.astype(np.uint8), b.astype(np.uint8)), VECTOR, VECTOR)


@pytest.mark.parametrize(
    "function", [stored, stored_in_a_copy, stored_at_several_places, hashed, chosen, widened]
)
def test_programs(function):
    agrees(function, VECTOR)


OF_NUMBERS = [
    lambda t, y, v: (np.asarray(y) + t, np.asanyarray(y) * t, np.int64(y) + t, v[0] + t),
    lambda t, y, v: (y + t, v[0].item() + t, v.tolist()[1] + t, y.bit_length() * t),
    lambda t, y, v: [round(first := v[0]) + t, math.floor(first) + t, first + t],
    lambda t, y, v: (ls.uint8(v[0]) + t, ls.LookupTable(TABLE)[y % 16] + t),
    lambda t, y, v: (copy.copy(t) * 2, copy.deepcopy(TABLE[v % 16]) * 2, ls.assume(t, 0, 255) * 2),
    lambda t, y, v: (
        ls.univariate(lambda q: TABLE[q % 16])(y) * 2,
        ls.univariate(lambda q: q // 2)(y) + t,
    ),
    lambda t, y, v: (ls.approximate_shift(t, 0) * 2, getattr(np, "bitwise_count", abs)(v) - 9),
    lambda t, y, v: np.add(a := v.astype(np.uint8), a, out=np.zeros(4, int)),
    lambda t, y, v: [(TABLE[1], 1000), (TABLE[2], 2000)][y % 2][1] + 1,
    lambda t, y, v: np.array([TABLE[x % 16] // 2 if x > 3 else 0 for x in [*v, *v]]),
    lambda t, y, v: (sum(v) + t, v @ v + t, max(v) + t, [y, 1, y].count(y) * 80 + t),
    lambda t, y, v: ((y > 3) * 200 + t, (v[0] > 3) * 200 + t, (True if y > 3 else y) + t),
    lambda t, y, v: (divmod(y, 3)[0] + t, divmod(v[0], 3)[0] + t, round(y, -1) % 100 + t),
    lambda t, y, v: (statistics.median_low([t, TABLE[3], t]) * 2, t**t, 3**t),
    lambda t, y, v: (
        TABLE[v % 16].astype(object) * 2 + TABLE[:4],
        TABLE[v % 16].reshape(2, 2).T.flat[1] * 2,
    ),
    lambda t, y, v: (
        np.vectorize(lambda q: TABLE[q % 16])(v) * 2,
        np.vectorize(lambda q: q // 2)(TABLE[v % 16]) * 3,
    ),
    lambda t, y, v: (np.uint8(max(v[0] - v[1], 0) * 2), np.array_equal(v, v % 128) * 200 + t),
    lambda t, y, v: math.dist([t], [TABLE[9]]),
    lambda t, y, v: np.vectorize(lambda q: int(math.log2(q)))(TABLE[v % 16] | 1),
    # These have no source.
    eval("lambda t, y, v: (t + y, -t, y // 2 * t, v[0] + t, v.sum() + t, divmod(t, 3)[0] * 9)"),
    eval("lambda t, y, v: (np.add(a := v.astype(np.uint8), a), a * 2, a.max() * 2, sum(a))"),
]


@pytest.mark.parametrize("function", OF_NUMBERS)
def test_only_a_built_in_integer_takes_the_dtype_that_it_meets(function):
    agrees(lambda x, y, v: function(TABLE[x], y, v), ls.uint4, ls.uint8, VECTOR)


def test_a_function_that_becomes_a_table_sees_the_dtype():
    def doubled(t):
        return Fraction(int(t * 2), 7).numerator

    def function(wide, x):
        return wide + doubled(TABLE[x])

    calls = itertools.product([2**31], range(16))
    assert_same(traced(function, ls.uint32, ls.uint4, tabulates=True), function, calls)


def test_a_function_that_becomes_a_table_tells_an_int64_from_an_int():
    def added(number):
        return Fraction(int(number + TABLE[15]), 7).numerator

    def halved(number):
        return Fraction(int(TABLE[number]), 2).numerator

    def function(wide, v):
        return wide + added(v[0]) + 1000 * added(int(v[0])) + halved(min(v[0], 9))

    calls = [(2**31, np.array([x, 0])) for x in range(16)]
    assert_same(traced(function, ls.uint32, ls.uint4[2], tabulates=True), function, calls)


def test_only_an_array_of_bytes_becomes_bytes():
    def function(x):
        return int.from_bytes(TABLE[np.array([x, 3])], "little")

    assert_same(traced(function, ls.uint4), function, zip(range(16)))
    refused("memory of an array of int64", lambda v: int.from_bytes(v, "little"), VECTOR)


def test_a_rolled_loop_carries_the_dtype():
    def generate(seed):
        x = np.uint16(seed)
        for _ in range(3000):
            x = x * 25173 + 13849
        return x

    circuit = ls.compile(generate, ls.uint16)
    assert "fhe.loop" in circuit.mlir
    assert_same(circuit.simulate, generate, [(0,), (40000,)])


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 widens the dtype instead")
def test_a_built_in_integer_that_does_not_fit_raises():
    def added(x, y):
        return TABLE[x] + y

    def assigned(x, y):
        out = np.zeros(2, np.uint8)
        out[x % 2] = y
        return out.tolist()

    def listed(x, y):
        out = np.zeros(2, np.uint8)
        out[:] = [y, x]
        return out.tolist()

    def in_place(x, y):
        out = TABLE[:2].copy()
        out += y
        return out.tolist()

    others = [
        lambda x, y: np.add(TABLE[x], y),
        lambda x, y: np.uint8(y),
        lambda x, y: np.full(2, y, np.uint8)[1],
        lambda x, y: np.array([np.int64(y), x], np.int8)[0],
        lambda x, y: np.array([np.int64(y), x], np.uint8)[0],
        lambda x, y: np.clip(TABLE[x], 0, y),
        lambda x, y: TABLE[x] < y,
        lambda x, y: np.vectorize(lambda q: q // 2 if q < 99 else int(q) * 2)(TABLE[[0, x]])[1],
    ]
    for function in added, assigned, listed, in_place, *others:
        calls = itertools.product([0, 15], [-1, 0, 200, 255, 256])
        assert_same(traced(function, ls.uint4, ls.integer(-1, 256)), function, calls)
    refused("300 out of bounds for uint8", lambda x: TABLE[x] * 300, ls.uint4)


def test_a_dtype_that_a_condition_decides_is_refused_only_if_it_may_wrap():
    agrees(lambda x: (TABLE[x] if x > 3 else 7) // 2 + 100, ls.uint4)
    refused("whether this is a uint8", lambda x: (TABLE[x] if x > 3 else 7) * 2, ls.uint4)


def kept_as_an_object(t, y, v):
    objects = np.zeros(2, object)
    objects[0] = t
    return objects[0] * 2


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("whether this is a uint8", lambda t, y, v: (y if y > 3 else v[0]) + t),
        ("whether this is a uint8", lambda t, y, v: (t if y > 3 else ls.fixed(9, 2)(y)) * 2),
        ("whether this is a uint8", lambda t, y, v: v.astype(object)[0] + t),
        ("array of objects cannot take", kept_as_an_object),
        ("called by name", lambda t, y, v: t.__add__(t)),
    ],
)
def test_what_may_wrap_unseen_is_refused(cause, function):
    refused(cause, lambda x, y, v: function(TABLE[x], y, v), ls.uint4, ls.uint8, VECTOR)


def test_under_encryption():
    circuit = ls.compile(stored, VECTOR)
    v = np.array([100, 200, 3, 255])
    assert np.array_equal(circuit.encrypt_run_decrypt(v), stored(v))
