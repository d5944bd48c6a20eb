"""What cannot be traced becomes a table of Python's answers, if it is pure and has few of them."""

import calendar
import colorsys
import datetime
import functools
import itertools
import math
import operator
import random
from fractions import Fraction
from statistics import mode

import numpy as np
import pytest
from oracle import prepare
from values import assert_same, traced, words

import lutsmith as ls
from lutsmith.base import limits

OF_ONE = {
    "root": lambda x: int(x**0.5),
    "cube root": lambda x: round(x ** (1 / 3)),
    "logarithm": lambda x: math.ceil(math.log2(x)),
    "rounding error": lambda x: x * 0.1 == x / 10,
    "halves to even": lambda x: round(x / 2),
    "float result": lambda x: x * 1.8 + 32,
    "reciprocal": lambda x: int(100 / (x - 7)),
    "domain": lambda x: int(10 * math.asin(x / 50)),
    "overflow": lambda x: math.exp(x * 8) > 1e100,
}


@pytest.mark.parametrize("name", OF_ONE)
def test_floats_of_a_small_integer(name):
    assert_same(traced(OF_ONE[name], ls.uint7), OF_ONE[name], zip(range(128)))


@pytest.mark.parametrize(
    "function", [lambda a, b: a / b > 0.3, lambda a, b: int(math.hypot(a, b)), lambda a, b: a / b]
)
def test_floats_of_two_small_integers(function):
    calls = itertools.product(range(-8, 8), range(16))
    assert_same(traced(function, ls.int4, ls.uint4), function, calls)


def lowest_terms(a, b):
    fraction = Fraction(a, b)
    if fraction > 3:
        raise OverflowError("too large")
    return fraction.numerator, str(fraction)


def inside_a_wide_function(wide, a, b):
    try:
        return wide + lowest_terms(a, b)[0] if a != 5 else wide
    except OverflowError:
        return -1


def test_a_table_of_a_function_holds_its_exceptions():
    compiled = traced(lowest_terms, ls.uint3, ls.uint3, tabulates=True)
    assert_same(compiled, lowest_terms, itertools.product(range(8), repeat=2))
    with pytest.raises(OverflowError, match="too large"):
        compiled(7, 1)


def test_a_helper_becomes_a_table_where_its_caller_is_too_wide():
    compiled = traced(inside_a_wide_function, ls.uint32, ls.uint3, ls.uint3, tabulates=True)
    calls = itertools.product([0, 2**32 - 1], range(8), range(8))
    assert_same(compiled, inside_a_wide_function, calls)


def test_a_function_of_short_text_becomes_a_table():
    def function(s):
        return s.expandtabs(3)

    assert_same(traced(function, ls.text(1), tabulates=True), function, zip(words("a\t\0", 1)))


def test_a_loop_that_nothing_bounds_becomes_a_table(monkeypatch):
    def function(n):
        steps = 0
        while n != 1:
            n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
        return steps

    monkeypatch.setattr(limits, "UNBOUNDED_ITERATIONS", 50)  # To give up tracing sooner.
    assert_same(traced(function, ls.integer(1, 40), tabulates=True), function, zip(range(1, 41)))


def test_a_planned_circuit_reads_its_tables():
    def function(a, b):
        return int(a**0.5), a / b > 0.3, lowest_terms(a, 6)[0]

    circuit = ls.compile(function, ls.uint4, ls.uint4)
    assert_same(circuit.simulate, function, itertools.product(range(16), repeat=2))
    assert_same(circuit.encrypt_run_decrypt, function, [(3, 10), (4, 13), (9, 0)])


def test_a_function_that_uses_what_numpy_has_no_traced_form_of():
    def function(x):
        return len(np.unique(np.linspace(0, x, 9).round() + np.array(np.arange(9) % 2)))

    assert_same(traced(function, ls.uint5, tabulates=True), function, zip(range(32)))


CALLS = []


def logging(x):
    CALLS.append(1)
    return Fraction(x, 6).denominator + len(CALLS)


def drawing(x):
    return Fraction(x, 6).denominator + random.randrange(100)


def drawing_with_numpy(x):
    return Fraction(x, 6).denominator + np.random.randint(100)


def printing(x):
    denominator = Fraction(x, 6).denominator
    print(denominator)
    return denominator


@pytest.mark.parametrize("function", [logging, drawing, drawing_with_numpy, printing])
def test_an_impure_function_does_not_become_a_table(function, capsys):
    with pytest.raises(ls.CompileError) as caught:
        ls.compile(function, ls.uint3)
    assert caught.value.suggestion
    assert not capsys.readouterr().out


def test_a_table_does_not_lose_a_change_to_an_argument():
    def append_denominator(items):
        items.append(Fraction(items[0], 6).denominator)
        return 0

    def function(wide, x):
        items = [x]
        return append_denominator(items) + wide, items

    with pytest.raises(ls.CompileError):
        ls.compile(function, ls.uint32, ls.uint3)


def test_a_function_that_never_ends_is_refused_with_its_argument(monkeypatch):
    def function(x):
        x = Fraction(x)
        while x != 3:
            x = min(x + 1, 5)
        return 1

    monkeypatch.setattr(limits, "TABULATING_SECONDS", 0.5)
    with pytest.raises(ls.CompileError, match=r"took over 0.5 seconds, up to the arguments \(4,\)"):
        ls.compile(function, ls.uint3)


def around(*numbers):
    return sorted({n + step for n in numbers for step in (-1, 0, 1) if 0 <= n + step < 2**32})


WIDE = around(0, 3, 243, 1000, 10**6, 10**9, 4097**2, 2**29, 2**31, 65535**2, 2**32)
OF_A_WIDE_ONE = {
    "root": lambda x: (int(x**0.5), math.ceil(math.sqrt(x))),
    "root compared": lambda x: (math.sqrt(x) == 4097, x**0.5 > 1000),
    "root of a negative": lambda x: int(math.sqrt(x - 1000)),
    "digits": lambda x: int(math.log10(x)) + 1,
    "bits": lambda x: math.ceil(math.log2(x)),
    "inexact logarithm": lambda x: (int(math.log(x, 3)), math.floor(math.log(x) / math.log(10))),
    "scaled": lambda x: x * 0.1 > 100,
}


@pytest.mark.parametrize("name", OF_A_WIDE_ONE)
def test_a_float_of_a_wide_integer_is_rounded_or_compared_exactly(name):
    assert_same(traced(OF_A_WIDE_ONE[name], ls.uint32), OF_A_WIDE_ONE[name], zip(WIDE))


TERMS = [0, 1, -1, 3, -3, 10, -10, 300_000, 300_001, 999_999, 1_000_000, -(2**23), 2**23 - 1]


def test_a_wide_quotient_is_rounded_exactly():
    def function(a, b):
        return int(a / b), math.floor(a / b), math.ceil(a / b)

    assert_same(traced(function, ls.int24, ls.int24), function, itertools.product(TERMS, TERMS))


@pytest.mark.parametrize("bound", [0.3, -0.1, 1 / 3, 0.1 + 0.2, 3])
def test_a_wide_quotient_is_compared_as_its_float_would_be(bound):
    def function(a, b):
        return [compare(a / b, bound) for compare in (operator.lt, operator.eq, operator.ge)]

    assert_same(traced(function, ls.int24, ls.int24), function, itertools.product(TERMS, TERMS))


@pytest.mark.parametrize(
    ("function", "type"),
    [
        (lambda a, b: a / b, ls.uint32),
        (lambda a, b: int(a / b + b / a), ls.uint32),
        (lambda a, b: int(a / b), ls.uint64),  # Python's float has lost the last bits.
    ],
)
def test_refuses_a_wide_float_that_integers_cannot_reproduce(function, type):
    with pytest.raises(ls.CompileError, match="float") as caught:
        ls.compile(function, type, type)
    assert caught.value.suggestion


def test_a_wide_quotient_or_root_rounds_as_pythons_does():
    def rounded(a, b):
        return round(a / b), round(math.sqrt(abs(a)))

    calls = itertools.product([*range(-13, 14), 2**30, -(2**31)], [-4, -3, -2, 0, 1, 2, 6])
    assert_same(traced(rounded, ls.int32, ls.int8), rounded, calls)


def test_a_function_that_calls_a_pure_library():
    def red(hue):
        return int(255 * colorsys.hsv_to_rgb(hue / 16, 1, 1)[0])

    assert_same(traced(red, ls.uint4, tabulates=True), red, zip(range(16)))


@pytest.mark.parametrize(
    "function",
    [
        lambda year, month: calendar.isleap(year) + calendar.monthrange(year, month)[1],
        lambda year, month: datetime.date(year, month, 29).weekday(),
        lambda year, month: mode([year % 3, month % 3, 1]),
    ],
)
def test_dates_and_functions_that_are_imported_by_name(function):
    compiled = traced(function, ls.integer(1995, 2005), ls.integer(1, 12), tabulates=True)
    assert_same(compiled, function, itertools.product(range(1995, 2006), range(1, 13)))


def test_a_function_that_reads_the_clock_does_not_become_a_table():
    with pytest.raises(ls.CompileError):
        ls.compile(lambda x: Fraction(x, datetime.datetime.now().year).denominator, ls.uint3)


def test_a_decorated_function_becomes_a_table():
    @(lambda function: function)
    def denominator(x):
        return Fraction(x, 6).denominator

    def function(wide, x):
        return wide + denominator(x)

    assert_same(traced(denominator, ls.uint3, tabulates=True), denominator, zip(range(8)))
    calls = itertools.product([2**32 - 1], range(8))
    assert_same(traced(function, ls.uint32, ls.uint3, tabulates=True), function, calls)


def is_prime(n):
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return n > 1


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@pytest.mark.parametrize(
    ("function", "most"), [(is_prime, 2**14 - 1), (fibonacci, 40), (lambda n: fibonacci(n) + 1, 40)]
)
def test_many_branches_on_few_values_become_a_table(function, most):
    circuit = ls.compile(function, ls.integer(0, most))
    assert circuit.stats.blind_rotations <= 2
    assert_same(circuit.simulate, function, zip([*range(12), most - 2, most]))


def long_trace(a, b):
    return sum(a * b % (i + 2) if a > b + i else 0 for i in range(40))


def test_a_long_function_with_an_effect_is_still_traced():
    log = []

    def function(a, b):
        log.append("called")
        return long_trace(a, b)

    assert traced(function, ls.uint6, ls.uint6, tabulates=True)(50, 3) == long_trace(50, 3)
    assert len(log) < 5


def test_no_table_changes_what_a_cache_holds():
    held = functools.cache(list)

    def function(a, b):
        held().append(1)
        return long_trace(a, b)

    traced(function, ls.uint6, ls.uint6, tabulates=True)
    assert len(held()) < 5


def test_a_branch_with_a_large_result_is_still_traced():
    offsets = np.arange(100)

    def function(a, b):
        result = offsets + a
        if a > b:
            result = result + b
        return result

    assert "fhe.select" in prepare(function, ls.uint7, ls.uint7, tabulates=True).text


@pytest.mark.parametrize("function", [lambda v: v[0] == "a", lambda v: v == b"ab"])
def test_no_table_hides_a_comparison_of_numbers_with_text(function):
    with pytest.raises(ls.CompileError, match=r"no number equals|meets text"):
        ls.compile(function, ls.uint2[2])
