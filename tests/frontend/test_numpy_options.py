"""Options and indices that are easy to ignore: each gives NumPy's answer or is refused."""

import bisect
import math

import numpy as np
import pytest
from oracle import agrees, refused

import lutsmith as ls

V, MASK = ls.int3[4], ls.boolean[4]
FLAGS = np.array([True, False, True, True])


def changed(v, change):
    change(v := v.copy())
    return v


@pytest.mark.parametrize(
    "function",
    [
        lambda v, b: np.negative(np.arange(4), out=v, where=FLAGS),
        lambda v, b: (np.add(v, 1, out=v.copy(), where=b), np.clip(v * 2, 0, 1, out=v, where=b)),
        lambda v, b: np.sum(v.reshape(2, 2), 0, where=b[:2], out=v[:2].copy()),
        lambda v, b: (~np.bitwise_or.reduce(b, where=FLAGS), np.max(b, initial=5)),
        lambda v, b: (np.gcd.reduce(v[:1]), np.polyval(v, [1, 2]), np.convolve(v[0], v)),
        lambda v, b: np.roll([v[0], v[1], 3], v[2]),
        lambda v, b: (np.take(v, FLAGS), np.take(v, b), np.choose(FLAGS, [v, 3])),
        lambda v, b: (changed(v, lambda a: a.put(b, 7)), changed(v, lambda a: a.put([0, 1], []))),
        lambda v, b: changed(v.reshape(2, 2), lambda a: np.fill_diagonal(a, [7, 8, 9])),
        lambda v, b: changed(v, lambda a: np.add.at(a, [v[0] % 4, 1], v[2:])),
    ],
    ids=lambda f: str(f.__code__.co_firstlineno),
)
def test_agrees_with_numpy(function):
    agrees(function, V, MASK)


def test_options_take_wide_integers():
    def place(v):
        return np.digitize(v, [0, 2**70]), np.pad(v, (0, 1), constant_values=2**70)[-1]

    agrees(place, V, like=lambda v: ((v >= 0) * 1, 2**70))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: math.e**x,
        lambda x: np.array([[1.2, 1.05], [1.2, 0.7]]) ** x,
        lambda x: np.power([1.05, 1.2], x),
        lambda x: np.float32(1.05) ** x,
        lambda x: np.float_power(1.05, x),
        lambda x: np.hypot(x, 0.6),
        lambda x: ls.multivariate(math.pow)([1.05, 1.2], x),
    ],
)
def test_the_constants_of_a_float_function_are_not_rounded(function):
    agrees(function, ls.fixed(4, 2), like=lambda x: ls.fixed(16, 2)(function(x)))


def test_an_element_has_the_attributes_of_a_number():
    agrees(lambda v, b: getattr(v[0], "real", 0), V, MASK)


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("out= only by keyword", lambda v, b: np.concatenate([v[:2], v[2:]], 0, np.zeros(4, int))),
        ("too many positional", lambda v, b: np.max(v[None], 0, v)),
        ("where= without out=", lambda v, b: np.add(v, 1, where=b)),
        ("needs initial=", lambda v, b: np.max(v, where=b)),
        ("only integer indices", lambda v, b: np.add.at(v, b, 1)),
        ("only integer indices", lambda v, b: np.multiply.at(v, FLAGS, 2)),
        ("one encrypted shift", lambda v, b: np.roll(v, v)),
        ("may be negative", lambda v, b: np.choose(v[0] // 4, [5, 6])),
        ("ascending order", lambda v, b: np.searchsorted([3, 0, 1], v[0])),
        ("a sequence and a number", lambda v, b: bisect.bisect([(0, 1), (2, 3)], (v[0], v[1]))),
        ("monotonic", lambda v, b: np.digitize(v, [0, 3, 1])),
        ("non-negative", lambda v, b: np.diff(v, -1)),
        ("has no mode", lambda v, b: np.take(v, 9, mode="wrapped")),
        ("as many dimensions", lambda v, b: np.take_along_axis(v.reshape(2, 2), v[:2] % 2, 0)),
        ("needs weights", lambda v, b: np.average(ls.fixed(4, 2)(v), 0, [2])),
        ("takes no options", lambda v, b: np.vectorize(abs, otypes=[bool])(v)),
        ("their types differ", lambda v, b: np.vectorize(lambda x: x > 1 or 2)(v)),
    ],
)
def test_refusals(cause, function):
    refused(cause, function, V, MASK)


def test_a_handler_cannot_take_a_refusal_for_numpys_error():
    def total(v):
        try:
            return np.sum(v[0], axis=0)
        except ValueError:
            return 0

    refused("np.sum on encrypted values raises AxisError", total, V)
