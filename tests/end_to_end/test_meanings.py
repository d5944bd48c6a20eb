"""An encrypted value never passes for one of another meaning, though all are integers."""

import dataclasses
import enum
from typing import TypedDict

import pytest

import lutsmith as ls


class Fee(enum.IntEnum):
    LOW, HIGH = 5, 15


class Tally(TypedDict):
    total: ls.uint2
    count: ls.uint2


@dataclasses.dataclass
class Bounds:
    low: ls.uint2
    high: ls.uint2


def step(tally: Tally) -> Tally:
    return {"count": min(tally["count"] + 1, 3), "total": tally["total"]}


def backwards(a: ls.uint2, b: ls.uint2):
    return {"high": b, "low": a}


def spread(bounds: Bounds):
    return bounds.high - bounds.low


def fee(x: ls.uint2):
    return Fee.HIGH if x > 1 else Fee.LOW


def is_high(fee: Fee):
    return fee is Fee.HIGH


def word(x: ls.uint2):
    return "no" if x else "ok"


def first(data: ls.bytes(2)):
    return data[0]


def low_bit(x: ls.uint2):
    return x % 2


@pytest.fixture(scope="module")
def program():
    functions = step, backwards, spread, fee, is_high, word, first, low_bit
    return ls.compile({f.__name__: f for f in functions}, composable=True)


def test_a_dict_is_fed_back_by_its_keys(program):
    result = program["step"].run(program["step"].run({"total": 3, "count": 0}))
    assert list(program["step"].decrypt(result).items()) == [("count", 2), ("total", 3)]


def test_a_member_of_an_enum_is_fed_back(program):
    assert program["is_high"].decrypt(program["is_high"].run(program["fee"].run(3))) is True


def test_fields_in_another_order_move_only_on_purpose(program):
    high, low = program["backwards"].run(1, 3)
    with pytest.raises(ls.ArgumentError, match=r"'bounds.low' was given the field .high"):
        program["spread"].run((high, low))
    assert program["spread"].decrypt(program["spread"].run((low, high))) == 2
    swapped = high.for_argument("bounds.low"), low.for_argument("bounds.high")
    assert program["spread"].decrypt(program["spread"].run(swapped)) == -2


@pytest.mark.parametrize(
    ("giver", "taker", "cause"),
    [
        ("fee", "low_bit", r"takes numbers, and the value holds a choice of LOW \| HIGH"),
        ("low_bit", "is_high", r"takes a choice of LOW \| HIGH, and the value holds numbers"),
        ("word", "first", "takes numbers, and the value holds text"),
    ],
)
def test_another_encoding_is_refused(program, giver, taker, cause):
    stored = ls.Value.deserialize(program[giver].run(3).serialize())
    with pytest.raises(ls.ArgumentError, match=cause):
        program[taker].run(stored)


def test_results_decrypt_as_those_of_the_function_that_returned_them(program):
    assert program.decrypt(program["fee"].run(3)) is Fee.HIGH
    assert program.decrypt(program["word"].run(0)) == "ok"
    assert program.decrypt(program["backwards"].run(1, 2)) == {"low": 1, "high": 2}
    assert program.decrypt(program["low_bit"].run(3)) == 1
    assert program.decrypt(program["backwards"].run(1, 2)[0]) == 2
    with pytest.raises(ls.ArgumentError, match="this value holds a choice of LOW"):
        program["low_bit"].decrypt(program["fee"].run(3))
