"""An operation on an encrypted value gives Python's answer or is refused, and never a default."""

import collections
import dataclasses
import decimal
import enum
import functools
import numbers
import operator
import pickle
import sys
from collections.abc import Iterable

import numpy as np
import pytest
from oracle import agrees, case, prepare, refused

import lutsmith as ls

U3 = ls.uint3
MISSING = object()


@dataclasses.dataclass
class Pair:
    a: int
    b: int


class Even:
    def __eq__(self, other):
        return other % 2 == 0 if isinstance(other, int) else NotImplemented


class Modular(int):
    def __eq__(self, other):
        return int(self) % 3 == other % 3

    def __add__(self, other):
        return (int(self) + other) % 3

    __hash__ = int.__hash__


class Level(enum.IntEnum):
    LOW, HIGH = 1, 2


@functools.singledispatch
def doubled_if_integer(value):
    return value


@doubled_if_integer.register
def _(value: int):
    return 2 * value


def matching_text(x, v):
    match v[0]:
        case "a":
            return 1
    return 0


def matching_text_inside(x, v):
    match {"key": x}:
        case {"key": b"a"}:
            return 1
    return 0


def catching_a_type_error(x, v):
    try:
        return int(decimal.Decimal(x))
    except TypeError:
        return 0


@pytest.mark.parametrize(
    "function",
    [
        lambda x, v: (x == None, x != None, x == MISSING, x in (None, 3), x is MISSING),  # noqa: E711
        lambda x, v: (x == [x], x != (1,), x == {1}, x == {}, x in [(1, 2), 3], x == Pair(x, 1)),
        lambda x, v: (x == Even(), Even() != x, x in [Even()], [x, 1].count(Even())),
        lambda x, v: (x == Modular(4), Modular(4) == x, x in [Modular(4)], x == Level.HIGH),
        lambda x, v: (v == bytearray(b"\1\2"), v != collections.deque([1, 2]), x in b"\1\5"),
        lambda x, v: (Pair(x, 1) in [Pair(2, 1)], 3 in {"a": x}.values(), [1, x].index(1)),
        lambda x, v: (operator.eq(x, 2), operator.contains([x], 2), operator.is_(x, None)),
        lambda x, v: (isinstance(x + 1, int), type(x > 1) is bool, x.__class__ is int),
        lambda x, v: (isinstance(max(x, 2), bool), isinstance(int(v[0]), int), type(v) is list),
        lambda x, v: (isinstance(v[0], numbers.Integral), isinstance(v[0], float | str)),
        lambda x, v: (isinstance(x, Iterable), isinstance(v, Iterable), doubled_if_integer(x)),
        lambda x, v: (hasattr(x, "__len__"), hasattr(v, "kind"), getattr(x, "ndim", 7)),
        lambda x, v: (x, np.zeros(2, int) == None, len(f"{np.zeros(2)}")),  # noqa: E711
    ],
)
def test_agrees_with_python(function):
    agrees(function, U3, U3[2])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, v: x - 1 in b"ab",
        lambda x, v: [1, 2].index(x),
        lambda x, v: isinstance(Level.LOW if x else Level.HIGH, Level),
        lambda x, v: (Modular(1) if x else Modular(2)) + 2,
        lambda x, v: [Modular(1), Modular(2)][x % 2] + 2,
        lambda x, v: len(repr(x)),
    ],
)
def test_errors_choices_and_text_are_those_of_python(function):
    agrees(function, U3, U3[2])


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("compared with 'a'", lambda x, v: v[0] == "a"),
        ("compared with b'a'", lambda x, v: b"a" != x),  # noqa: SIM300
        ("compared with 'a'", lambda x, v: x in ["a", "b"]),
        ("compared with 'a'", lambda x, v: ["a"].count(x)),
        ("compared with 'a'", lambda x, v: {"key": x} == {"key": "a"}),
        ("compared with 'a'", matching_text),
        ("compared with b'a'", matching_text_inside),
        ("annotate its parameter as bytes", lambda x, v: v == b"ab"),
        ("annotate its parameter as bytes", lambda x, v: b"a" in v),
        ("annotate its parameter as bytes", lambda x, v: v in [b"ab", b"cd"]),
        ("cannot meet", lambda x, v: v == None),  # noqa: E711
        ("cannot meet", lambda x, v: v == {1, 2}),
        ("cannot meet", lambda x, v: v == Even()),
        ("compared with a list", lambda x, v: v[0] == [1, 2]),
        ("looked for in bytes", lambda x, v: v in b"ab"),
        ("cannot raise", lambda x, v: collections.deque([x, 2]).remove(2)),
        ("cannot take encrypted", lambda x, v: (1).__eq__(x)),
        ("use ==", lambda x, v: operator.is_(x, 1)),
        ("use ==", lambda x, v: id(v[0]) == id(v[0])),
        ("one of several", lambda x, v: isinstance(v[0], int)),
        ("one of several", lambda x, v: isinstance(v[0], np.uint8)),
        ("one of several", lambda x, v: type(True if x else 2) is int),
        ("no text", lambda x, v: len(f"{v!r}")),
        ("no text", lambda x, v: len(str({"key": [x]}))),
        ("no text", lambda x, v: "ndim" in dir(x)),
        ("no text", lambda x, v: sys.getsizeof(x)),
        ("pickled", lambda x, v: len(pickle.dumps(x))),
        ("raises TypeError", catching_a_type_error),
    ],
)
def test_refuses(cause, function):
    assert refused(cause, function, U3, U3[2]).file == __file__


@pytest.mark.parametrize("make", [lambda n: [n], lambda n: (n,), lambda n: Pair(n, 0)])
def test_refuses_the_identity_of_a_chosen_object(make):
    def function(x):
        first = make(1)
        return (first if x else make(2)) is first

    refused("same object", function, U3)


@case(U3)
def test_a_choice_between_objects_that_compare_by_identity(x):
    @dataclasses.dataclass(eq=False)
    class Node:
        value: int

    first = Node(1)
    return (first if x else Node(2)) == first


@case(U3)
def test_an_attribute_of_the_tracer_is_missing(x):
    try:
        return x.kind
    except AttributeError:
        return x


def test_code_without_source_sees_the_type_or_is_refused():
    agrees(eval("lambda x, v: (x * isinstance(x, int), isinstance(v, list))"), U3, U3[2])
    refused("one of several", eval("lambda v: isinstance(v[0], int)"), U3[2])
    refused("needs the source", eval("lambda x: type(x) == int"), U3)
    refused("needs the source", eval("lambda x: (x > 1) is True"), U3)
    refused("compared with 'a'", eval("lambda x: x == 'a'"), U3)


def test_print_describes_encrypted_values(capsys):
    prepare(lambda x, v: print(x, [v]) or x, U3, U3[2])
    assert capsys.readouterr().out == "<encrypted integer> [<encrypted integer[2]>]\n"
