"""Statistics, roots and interpolation."""

import math
import statistics

import numpy as np
import pytest
from oracle import agrees, case, refused

import lutsmith as ls

F = ls.fixed(4, 3)


def rounds_down(function, *types, bits=3):
    """The allowance is for Python's own floats, which may fall just short of an exact result."""

    def down(*arguments):
        return np.floor(np.multiply(function(*arguments), 2**bits) + 1e-9) / 2**bits

    agrees(function, *types, like=down)


@pytest.mark.parametrize(
    "function",
    [
        lambda m: [m.std(), np.std(m[0], ddof=1), statistics.stdev(m[1]), statistics.pstdev(m[2])],
        lambda m: np.std(m, 0, keepdims=True),
        lambda m: [np.median(m), statistics.median(m[0]), statistics.mean(x for x in m[1])],
        lambda m: np.median(m, 1, keepdims=True),
        lambda m: np.percentile(m, [[0, 10], [33, 100]], axis=1),
        lambda m: np.quantile(m, [0.25, 0.3], axis=(0, 1), method="midpoint", keepdims=True),
        lambda m: np.interp(m, [-3, 0.3, 5], [10, 2, 4.7], right=-1),
    ],
    ids=lambda f: str(f.__code__.co_firstlineno),
)
def test_statistics_of_fixed_point_round_down(function):
    rounds_down(function, F[3, 4])


def test_variances_keep_twice_the_fraction():
    rounds_down(lambda v: [statistics.variance(v), statistics.pvariance(v)], F[3], bits=6)


@case(ls.int5[6])
def test_statistics_of_integers(v):
    medians = statistics.median_low(v), statistics.median_high(list(v)), np.median(v[:5])
    ranked = np.percentile(v, [20, 100]), np.quantile(v, 0.3, method="nearest")
    return medians, ranked, math.fsum(v), statistics.mean([1, 3]), np.interp(v, [0, 4], [0, 8])


@pytest.mark.parametrize("type", [ls.int4, F])
def test_histograms(type):
    def histograms(v):
        ends = [-np.inf, 0.5, 3, np.inf]
        thirds, _ = np.histogram(v, 3, (-5, 5))
        return np.histogram(v, [-4, 0, 0, 7]), thirds, np.histogram(v, ends)[0]

    agrees(histograms, type[3, 3])


@pytest.mark.parametrize("bits", [16, 17, 18, 41, 100])
def test_wide_integer_roots(bits):
    agrees(lambda x: math.isqrt(x), ls.uint(bits))


@case(ls.uint12)
def test_roots_beside_squares(n):
    return [math.isqrt(n * n + 1 + step) for step in (-1, 2 * n - 1, 2 * n)]


def test_wide_fixed_point_roots():
    rounds_down(lambda v: [*np.sqrt(abs(v)), math.sqrt(max(v[0], 0))], ls.fixed(26, 3)[2])


def test_a_wide_root_is_planned():
    circuit = ls.compile(lambda x: math.isqrt(x), ls.uint20)
    for x in [0, 1000**2 - 1, 1000**2, 2**20 - 1]:
        assert circuit.simulate(x) == math.isqrt(x)


@case(ls.int4[3])
def test_a_histogram_returns_the_edges_that_it_was_given(v):
    bins = np.array([0, 1, 3])
    given, made = np.histogram(v, bins)[1], np.histogram(v, 2, (0, 4))[1]
    given[0] = made[0] = v[0]
    return bins, made


@pytest.mark.parametrize(
    "function",
    [
        lambda v: v.sum() / 4,
        lambda v: math.isqrt(v[0] % 8 - 1),
        lambda v: math.isqrt(v[0] * v[1] - 1),
    ],
)
def test_quotients_and_roots_of_negative_numbers(function):
    agrees(function, ls.uint18[4])


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        (r"mean of integers(.|\n)*ls.fixed\(19, 8\)", lambda v: v.mean()),
        (r"ls.fixed\(19, 8\)", lambda v: v * 0.5),
        ("variance of integers", lambda v: np.var(v)),
        ("math.isqrt", lambda v: v.std()),
        ("use math.isqrt", lambda v: math.sqrt(v[0] * v[1])),
        ("median_low", lambda v: np.median(v)),
        ("rank must be plain", lambda v: np.percentile(v, v[0])),
        ("give plain edges", lambda v: np.histogram(v)),
        ("give plain edges", lambda v: np.histogram(v, "auto")),
        ("minlength=262144", lambda v: np.bincount(v)),
        ("plain points", lambda v: np.interp(1, v, v)),
        ("interp gives floats", lambda v: np.interp(v % 4, [0, 3], [0, 1])),
        ("not rows", lambda v: statistics.median_low([(v[0], v[1]), (v[2], v[3])])),
        ("only its data", lambda v: statistics.pvariance(v, 3)),
        ("np.histogram takes no density=", lambda v: np.histogram(v, [0, 9], density=True)),
    ],
)
def test_refusals_say_what_to_write(cause, function):
    refused(cause, function, ls.uint18[4])


@pytest.mark.parametrize(
    "function",
    [
        lambda m: [np.linalg.norm(m), np.linalg.norm(m[0] - m[1], 2), math.dist(m[0], m[1])],
        lambda m: np.linalg.norm(m, axis=1, keepdims=True),
        lambda m: [np.linalg.norm(m[0], 1), np.linalg.norm(m[1], np.inf)],
    ],
)
def test_norms(function):
    rounds_down(function, F[2, 3])


def test_distances_and_closeness():
    agrees(lambda a, b: math.dist((a, 2), (3, b)), ls.uint3, ls.uint3)
    agrees(lambda a, b: math.isclose(a, b, abs_tol=0.5), ls.fixed(2, 2), ls.fixed(2, 2))
    refused("takes no ord=2", lambda m: np.linalg.norm(m, 2), F[2, 2])
