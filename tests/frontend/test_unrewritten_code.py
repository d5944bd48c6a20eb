"""Iterators, caches and libraries run as they are, yet show no stale array and no guarded value."""

import dataclasses
import functools
import heapq
import itertools
import random

import numpy as np
import pytest
from oracle import agrees, case, refusal, refused

import lutsmith as ls

U3 = ls.uint3


@pytest.mark.parametrize(
    "items", [iter, lambda a: a.flat, lambda a: map(abs, a), lambda a: reversed(a[::-1])]
)
def test_an_iterator_follows_an_array_that_takes_encrypted_values(items):
    def running_sums(x):
        sums = np.zeros(4, int)
        for i, last in enumerate(items(sums[:-1])):
            sums[i + 1] = last + x
        return sums

    agrees(running_sums, U3)


@case(U3)
def test_rows_stay_views(x):
    grid = np.zeros((2, 2), int)
    for factor, row in zip([1, 2], grid, strict=True):
        row[0] = factor * x
        row[1] += row[0]
    first, _ = tuple(grid)
    return grid, first


@case(U3)
def test_an_array_passes_through_reduce(x):
    def step(totals, _):
        totals[0] += x
        totals[1] += totals[0]
        return totals

    return functools.reduce(step, range(3), np.zeros(2, int))


@case(U3)
def test_iter_calls_back_under_a_condition(x):
    calls = [0]

    def count():
        calls[0] += 1

    if x < 2:
        next(iter(count, 9))
    return calls


@dataclasses.dataclass
class Tally:
    counts: np.ndarray

    def __post_init__(self):
        self.size = len(self.counts)


@case(U3)
def test_an_array_passes_through_a_function_without_source(x):
    tally = Tally(counts := np.zeros(2, int))
    counts[0] = x
    return tally.counts + tally.size


@case(U3)
def test_compiled_code_still_reads_a_plain_array(x):
    return x + len(bytes(np.zeros(2, np.int16))) + memoryview(np.arange(3)).nbytes


@refusal("an iterator or a library holds", U3)
def test_refuses_to_fill_an_array_under_an_iterator_of_numpy(x):
    sums = np.zeros(4, int)
    for (i,), last in np.ndenumerate(sums[:-1]):
        sums[i + 1] = last + x
    return sums


def choose_then_change(make, change):
    def function(x):
        first = make([3, 1, 2])
        chosen = first if x > 2 else make([3, 1, 2])
        change(first)
        return chosen

    return function


@pytest.mark.parametrize("change", [heapq.heapify, lambda a: random.Random(0).shuffle(a)])
def test_a_change_reaches_the_list_that_a_condition_chose(change):
    agrees(choose_then_change(list, change), U3)


@pytest.mark.parametrize("change", [lambda a: a.partition(0), lambda a: np.putmask(a, a > 1, 0)])
def test_refuses_a_change_to_an_array_that_a_condition_may_have_chosen(change):
    refused("changed in place", choose_then_change(np.array, change), U3)


def test_a_cache_filled_under_a_condition_holds_outside_it():
    def twice(x):
        @functools.cache
        def square():
            return x * x % 5

        return (square() if x < 2 else 0) + square()

    circuit = ls.compile(twice, U3)
    assert [circuit.simulate(x) for x in range(8)] == list(map(twice, range(8)))


class Squares(dict):
    def __missing__(self, key):
        return self.setdefault(key, self["x"] ** 2)

    @functools.cached_property
    def square(self):
        return self["x"] ** 2


class Lazy:
    def __getattr__(self, name):
        self.square = self.x**2
        return self.square


@refusal("square is first cached", U3)
def test_refuses_a_cached_property_under_a_condition(x):
    squares = Squares(x=x)
    return (squares.square if x < 2 else 0) + squares.square


@case(U3)
def test_a_missing_key_under_a_condition(x):
    squares = Squares(x=x)
    return (squares[2] if x < 2 else 0) + squares[2]


@refusal("whether an object has 'square'", U3)
def test_refuses_a_lazy_attribute_under_a_condition(x):
    lazy = Lazy()
    lazy.x = x
    return (lazy.square if x < 2 else 0) + lazy.square


def passing_on(numbers):
    yield from numbers


def until_above(x, pairs):
    for _, number in pairs:
        if number > x:
            break


def assigning_a_slice(numbers):
    [][:] = numbers


@pytest.mark.parametrize(
    "advance",
    [
        lambda x, numbers: x in numbers,
        lambda x, numbers: any(number > x for number in numbers),
        lambda x, numbers: any(number > x for number in passing_on(numbers)),
        lambda x, numbers: until_above(x, enumerate(numbers)),
        lambda x, numbers: until_above(x, zip("abc", numbers, strict=False)),
        lambda x, numbers: x and sum(passing_on(numbers)),
        lambda x, numbers: x and sum(itertools.chain.from_iterable([numbers])),
        lambda x, numbers: x and len(list(enumerate(iterable=numbers))),
        lambda x, numbers: set().update(numbers) if x else None,
        lambda x, numbers: assigning_a_slice(numbers) if x else None,
    ],
)
def test_refuses_an_iterator_that_has_advanced_by_an_encrypted_count(advance):
    def rest(x):
        numbers = iter([1, 2, 3, 4])
        advance(x, numbers)
        return sum(numbers)

    refused("iterator has advanced", rest, U3)
