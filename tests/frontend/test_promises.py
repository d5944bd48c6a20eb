"""`ls.assume` returns what it does in Python, and a handler catches a failed check."""

import collections
import contextlib

import numpy as np
import pytest
from oracle import agrees, case, prepare, refused, run

import lutsmith as ls

U3 = ls.uint3
Point = collections.namedtuple("Point", "x y")


@case(U3, U3)
def test_a_list_stays_the_same_list(x, y):
    v = [x, y]
    same = ls.assume(v, 0, 7)
    same[0] = 1
    return same + v


def test_a_sequence_keeps_its_type_and_those_of_its_items():
    def function(x, y):
        point, rows = ls.assume(Point(x, y), -9, 9), [[x], [1]]
        if x > 3:
            rows[0][0] = (ls.assume(rows, 0, 7) + rows)[3][0]
        return point.x >> 1, len(point + point), rows, isinstance(point.x, int)

    agrees(function, U3, ls.fixed(2, 2))


def test_the_items_of_a_list_are_narrowed_and_checked():
    (function,) = prepare(lambda x, y: [5, 6][ls.assume([x, y], 0, 1)[1]], U3, U3).functions
    assert run(function, [[0], [1]]) == 6
    with pytest.raises(ValueError, match="promised"):
        run(function, [[2], [1]])


def promising(x):
    return ls.assume(x, 0, 5)


def halving(x):
    while ls.bounded(1) and x > 1:
        x //= 2
    return x


def searching(x):
    return np.searchsorted([x, 3], 2)


@pytest.mark.parametrize("caught", [ValueError, Exception, (KeyError, ValueError)])
@pytest.mark.parametrize("checking", [promising, halving])
def test_a_handler_catches_a_failed_check(checking, caught):
    def function(x):
        try:
            return checking(x)
        except caught:
            return -1

    agrees(function, U3)


def test_a_handler_catches_the_check_that_an_array_is_sorted():
    def function(x):
        try:
            return searching(x)
        except ValueError:
            return -1

    agrees(function, U3, like=lambda x: searching(x) if x <= 3 else -1)


@case(U3)
def test_a_handler_raises_another_exception(x):
    try:
        return promising(x)
    except ValueError as error:
        raise KeyError("large") from error


class Scope:
    def __enter__(self):
        return self

    def __exit__(self, *exception):
        return False


class Forgiving(Scope):
    def __exit__(self, kind, *details):
        return kind is not None


@contextlib.contextmanager
def forgiving():
    with contextlib.suppress(ValueError):
        yield


@pytest.mark.parametrize("manager", [Forgiving, forgiving, lambda: contextlib.suppress(Exception)])
def test_refuses_a_check_that_a_context_manager_may_swallow(manager):
    def function(x):
        with manager():
            x = promising(x)
        return x

    refused("a with statement.* would see it", function, U3)


def test_a_check_may_stand_where_its_exception_gets_through():
    def function(x):
        with Scope(), ls.prefer("pbs"), contextlib.suppress(KeyError):
            try:
                x = promising(x)
            except KeyError:
                x = 0
            except Exception:
                raise
        try:
            x = ls.assume(x, 0, 7) + ls.assume(x, 0, 4, check=False)
        except ValueError:
            return 0
        else:
            return ls.assume(x, 0, 6)

    (traced,) = prepare(function, U3).functions
    assert run(traced, [[3]]) == 6
    with pytest.raises(ValueError, match=r"\[0, 5\]"):
        run(traced, [[7]])
