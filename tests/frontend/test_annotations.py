"""A parameter that is annotated as a list, a tuple or bytes is one, and is no array."""

import typing
from collections.abc import Iterable, Sequence

import numpy as np
import numpy.typing as npt
import pytest
from oracle import agrees, refused

import lutsmith as ls

U3 = ls.uint3
PAIR_OF_BYTES = ls.integer(97, 98)[2]


def annotated(function, annotation):
    def wrapper(v):
        return function(v)

    wrapper.__annotations__["v"] = annotation
    return wrapper


def rotate(v):
    old = v[:]
    return old[2:] + old[:2], v == old[::-1], v * 2, isinstance(v, list), isinstance(v[0], int)


@pytest.mark.parametrize(
    "annotation",
    [
        *(list, list[int], typing.List, typing.List[int], Sequence[int], typing.Sequence),  # noqa: UP006
        *("list[int]", "List[Unknown]", "MutableSequence[int]", list[int] | None, int | list[int]),
        *(typing.Annotated[list[int], "scores"], typing.NewType("Scores", list[int])),
    ],
)
def test_a_list(annotation):
    agrees(annotated(rotate, annotation), U3[4], like=lambda v: rotate(v.tolist()))


@pytest.mark.parametrize("annotation", [tuple, tuple[int, ...], typing.Tuple[int, int, int]])  # noqa: UP006
def test_a_tuple(annotation):
    agrees(annotated(rotate, annotation), U3[3], like=lambda v: rotate(tuple(v.tolist())))


@pytest.mark.parametrize(
    "annotation", [np.ndarray, npt.NDArray[np.int64], npt.ArrayLike, Iterable[int], "Tensor"]
)
def test_other_annotations_see_an_array(annotation):
    agrees(annotated(lambda v: v[1:] + v[:1], annotation), U3[3])


def test_rows_follow_their_own_annotation():
    def function(grid: list, rows: list[np.ndarray], *lines: tuple[bytes, ...]):
        first = grid[0][:]
        grid[0][0] = 9
        return grid[0] + first, rows[0] + rows[1], lines[0][0] == lines[0][1]

    def plain(grid, rows, lines):
        return function(grid.tolist(), list(rows), tuple(map(bytes, lines.tolist())))

    agrees(function, U3[2, 2], U3[2, 2], ls.uint1[2, 2], like=plain)


def test_a_list_at_an_encrypted_index():
    def function(v: list[int], i):
        v[i] += 1
        return v, v[3 - i], sorted(v), np.sum(v)

    agrees(function, U3[4], ls.uint2, like=lambda v, i: function(v.tolist(), i))


def by_verb(verb):
    match verb:
        case b"ab" | b"ba":
            return 1
    return 0


@pytest.mark.parametrize(
    "function",
    [
        by_verb,
        lambda v: (v == b"ab", b"ba" != v, v == b"abc", v[:0] == b"", v == v[::-1], v == [97, 98]),  # noqa: SIM300
        lambda v: (v in [b"aa", b"bb"], v not in (b"a", None), v == bytearray(b"ab")),
        lambda v: (b"b" in v, b"ab" in v + v, b"" in v, b"abc" in v, 98 in v, v in b"aab"),
        lambda v: (len(b"c" + v), list(v + b"c"), v[-1], v[v[0] - 97], sum(v), max(reversed(v))),
        lambda v: (isinstance(v, bytes), type(v[0]) is int, hasattr(v, "shape"), bool(v)),
    ],
)
def test_bytes(function):
    agrees(annotated(function, bytes), PAIR_OF_BYTES, like=lambda v: function(bytes(v.tolist())))


@pytest.mark.parametrize(
    "function",
    [
        lambda v: v.startswith(b"a"),
        lambda v: v < b"b",
        lambda v: len(2 * v),
        lambda v: {b"ab": 1}.get(v, 0),
        lambda v: v == "ab",
        lambda v: v[1:],
    ],
)
def test_bytes_have_their_methods_and_operators(function):
    agrees(annotated(function, bytes), PAIR_OF_BYTES, like=lambda v: function(bytes(v.tolist())))


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("conversion is not supported", lambda v: np.sum(v)),
        ("no text", lambda v: len(str(v))),
    ],
)
def test_refuses_the_rest_of_bytes(cause, function):
    refused(cause, annotated(function, bytes), PAIR_OF_BYTES)


@pytest.mark.parametrize(
    ("annotation", "type"),
    [
        *((str, U3[2]), (bytearray, U3[2]), (set[int], U3[2]), (list, U3)),
        *((tuple[int, int], U3[3]), (bytes, ls.int4[2]), (bytes, U3[2, 2])),
    ],
)
def test_refuses_an_annotation_that_the_type_cannot_meet(annotation, type):
    refused("the argument v is annotated", annotated(len, annotation), type)
