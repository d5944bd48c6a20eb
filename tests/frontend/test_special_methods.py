"""Objects that define Python's operators themselves."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from oracle import agrees, case, refused

import lutsmith as ls

U3 = ls.uint3


class Span:
    """Iterates over its two ends, but contains all that lies between them."""

    def __init__(self, low, high):
        self.low, self.high = low, high

    def __iter__(self):
        return iter((self.low, self.high))

    def __contains__(self, x):
        return self.low <= x <= self.high

    def __bool__(self):
        return self.low < self.high

    def __eq__(self, other):
        return self.low == other.low and self.high == other.high

    def __neg__(self):
        return Span(-self.high, -self.low if self.low > 2 else 0)

    def __call__(self, x):
        return x - self.low


class Card(NamedTuple):
    suit: int
    rank: int

    def __lt__(self, other):
        return self.rank < other.rank


class Unequal(NamedTuple):
    value: int

    def __eq__(self, other):
        return False


class Vector(tuple):
    def __add__(self, other):
        return Vector(x + y for x, y in zip(self, other, strict=True))


@dataclass
class Length:
    size: int

    def __add__(self, other):
        return self.size + other.size

    def __iadd__(self, other):
        return NotImplemented


class Feet(Length):
    def __radd__(self, other):
        return other.size + 12 * self.size


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: (a in Span(2, 5), 3 not in Span(a, b)),
        lambda a, b: a if Span(a, b) else -1,
        lambda a, b: (Span(a, 3) == Span(b, b), Span(a, b) != Span(b, a)),
        lambda a, b: list(-Span(a, b)),
        lambda a, b: max(Span(1, 2), Span(3, 4), key=Span.__bool__).high + a,
        lambda a, b: (Card(a, b) < Card(b, 3), min(Card(a, b), Card(b, 3)).suit),
        lambda a, b: (Card(a, 1) == Card(b, 1), Card(a, 1) != Card(b, 1), Card(a, b) >= Card(b, a)),
        lambda a, b: [Vector((a, 1)), Vector((2, b))][a % 2] + Vector((1, 1)),
        lambda a, b: Length(a) + Feet(b),
    ],
)
def test_an_object_decides_what_its_operators_mean(function):
    agrees(function, U3, U3)


@case(U3, U3)
def test_an_update_that_is_not_implemented_falls_back_on_the_operator(a, b):
    total = Length(a)
    total += Length(b)
    return total


@case(ls.uint1[5])
def test_sorting_is_stable_among_unequal_items_of_which_neither_is_less(ranks):
    cards = [Card(-suit, rank) for suit, rank in enumerate(ranks)]
    return sorted(cards), sorted(cards, reverse=True)


@case(U3, U3)
def test_a_container_finds_the_very_object_that_equals_nothing(a, b):
    odd = Unequal(a)
    found = odd in [odd], [odd] == [odd], [odd, Unequal(a)].count(odd), [odd, a] < [odd, b]
    return found, odd == odd, odd != Unequal(b), [math.nan, a] == [math.nan, b]


@pytest.mark.parametrize("base", [tuple, list])
def test_a_choice_does_not_drop_the_attributes_of_a_sequence(base):
    kind = type("Scaled", (base,), {"scale": 1})
    a, b = kind([1]), kind([3])
    a.scale, b.scale = 10, 20
    agrees(lambda c: (a if c else b).scale, ls.boolean)


def test_a_series_contains_its_labels_and_not_its_values():
    series = pytest.importorskip("pandas").Series([5, 6])
    refused("given to code that hashes it", lambda a: a in series, U3)
