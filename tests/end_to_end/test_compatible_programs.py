"""Keys that were made for one small function run any other."""

import re

import numpy as np
import pytest
from harness import rolling_short_loops

import lutsmith as ls

RANDOM = np.random.default_rng(0)
TABLE = RANDOM.integers(0, 4, 2**13 - 5)
GRID = RANDOM.integers(-4, 4, (19, 21))
WEIGHTS = RANDOM.integers(-100, 100, (4, 8))


@pytest.fixture(scope="module")
def first():
    """Its keys have no selectors, no trace, and no room to spare."""
    return ls.compile(lambda a, b: a ^ b, ls.boolean, ls.boolean, composable=True)


@pytest.mark.parametrize(
    ("function", "types", "rows"),
    [
        (lambda i: TABLE[i], [ls.integer(0, len(TABLE) - 1)], [[0], [4097], [len(TABLE) - 1]]),
        (
            lambda i, j: GRID[i + 9, j],
            [ls.integer(-9, 9)[2], ls.integer(0, 20)[2]],
            [[np.array([-9, 3]), np.array([20, 7])], [np.array([9, 0]), np.array([0, 13])]],
        ),
        (lambda x: WEIGHTS @ x, [ls.uint4[8]], [[np.arange(8) * 2], [np.full(8, 15)]]),
        (lambda s: bool(re.search("a+b", s)), [ls.text(3)], [["aab"], ["ba"], ["xab"], [""]]),
    ],
)
def test_any_function_takes_them(first, function, types, rows):
    later = ls.compile(function, *types, compatible_with=first)
    for row in rows:
        assert np.array_equal(later.simulate(*row, noise=True), function(*row))


def test_keys_with_wide_digits_take_a_signed_result():
    """The digits above such a result are 15 times its sign, and as noisy."""
    wide = ls.compile(lambda a, b: a + b, ls.uint32, ls.uint32, composable=True)
    later = ls.compile(
        lambda a, b: np.sum((a - WEIGHTS[0]) * b), ls.uint5, ls.int5, compatible_with=wide
    )
    for a, b in [(0, -16), (31, 15), (7, -1)]:
        assert later.simulate(a, b, noise=True) == np.sum((a - WEIGHTS[0]) * b)


def test_keys_with_the_widest_digits_take_a_cautious_plan():
    """To refresh a digit of six bits takes an extended rotation."""
    left, right = np.array([-7, 4, 4, 1, -4]), np.array([0, 3, -8, 7, 5])
    widest = ls.compile(lambda x: (x + left) @ (x + right), ls.uint1, composable=True, threads=1)
    assert widest.stats.parameters.boundary["digit_bits"] == 6

    def function(x):
        chosen = np.where(x + left <= np.array([-511, 31, 64, 15, -127]), x + right, 2768)
        return chosen @ np.array([1, -2, -70, -2, 0]) % 8, ls.sint(3)((chosen >> 10) % 32)

    later = ls.compile(function, ls.integer(-7, 21145), compatible_with=widest, threads=1)
    for x in -7, 27, 21145:
        for found, expected in zip(later.simulate(x, noise=True), function(x), strict=True):
            assert np.array_equal(found, expected)


def test_pins_and_limits_come_before_the_room_for_later_programs():
    def compiled(**options):
        return ls.compile(lambda x: x * x % 4, ls.uint2, composable=True, threads=1, **options)

    noisy = {"small_keys": [{"dimension": 784, "rotation": {"base_log": 20, "levels": 1}}]}
    assert compiled(parameters=noisy).simulate(3, noise=True) == 1
    with pytest.raises(ls.CompileError, match="max_key_bytes=") as refusal:
        compiled(max_key_bytes=1000)
    least = int(re.search(r"max_key_bytes=(\d+)", str(refusal.value))[1])
    assert least < compiled().stats.key_bytes
    assert compiled(max_key_bytes=least).simulate(3, noise=True) == 1


def test_keys_for_lone_rotations_take_a_rolled_loop():
    """It needs more room for noise than if it were unrolled, which narrow masks would not leave."""
    offsets = np.array([-8, 1, 2, 0, -3, 1, 3, 7, 4, -3, 0, 3, 0, 0, 7, 2, 3])

    def fold(x):
        kept = x + 0
        for item in x - offsets:
            kept = ((item if item < kept else x) - kept) % 81156
        return kept

    wide = ls.compile(lambda a, b: a + b, ls.uint32, ls.uint32, composable=True)
    with rolling_short_loops():
        later = ls.compile(fold, ls.integer(1, 2), compatible_with=wide, threads=1)
    for x in (1, 2):
        assert later.simulate(x, noise=True) == fold(x)


def test_keys_take_sums_whose_terms_share_their_noise():
    """The estimate takes the terms to be independent, so the fastest plans prove too noisy."""
    picks = np.array([[3, 1, 3, 1, 0], [2, 0, 1, 3, 0], [0, 1, 0, 2, 0]])
    table = np.array([[-64, -64, -64], [-64, -21, -64], [-64, 32, -64], [-64, -64, 35]])

    def function(a, b, c):
        kept = b + 0
        for offset in -30, -3, 4, 6, -1, 2, 31:
            kept = (c[1] + a + (kept + offset)) % 32
        total = np.sum(kept[picks], axis=0) @ a[[1, 2, 0, 0, 1]]
        chosen = np.where(b <= a, a, np.array([20, -2, 7, 7]))
        return table[a % 4, c % 3], chosen, total > c * (a & 7)

    narrow = ls.compile(lambda a, b: a + b, ls.uint3, ls.uint3, composable=True)
    types = ls.integer(0, 12)[4], ls.uint5[4], ls.uint5[4]
    later = ls.compile(function, *types, compatible_with=narrow, threads=1)
    row = np.array([1, 0, 12, 7]), np.array([31, 2, 20, 25]), np.array([31, 9, 31, 0])
    assert np.array_equal(later.simulate(*row, noise=True), function(*row))


def test_a_forest_takes_them(first, tmp_path):
    (tmp_path / "forest.mlir").write_text("""
        func.func @f(%x: !fhe.int<2 x [0, 15]>) -> !fhe.int<2> {
          %0 = fhe.forest %x nodes dense<[[0, 3, -1, 1], [1, 5, -2, -3]]> : tensor<2x4xsi8>
              roots dense<[0, -1]> : tensor<2xsi8>
              leaves dense<[[1, 0], [2, -4], [3, 9]]> : tensor<3x2xsi8>
              : (!fhe.int<2 x [0, 15]>) -> !fhe.int<2>
          return %0 : !fhe.int<2>
        }""")
    later = ls.compile(tmp_path / "forest.mlir", compatible_with=first)
    for row, expected in [([2, 9], [2, 0]), ([3, 4], [3, -4]), ([15, 5], [4, 9])]:
        assert later.encrypt_run_decrypt(row).tolist() == expected


def test_keys_that_cannot_sanitise_say_so(first):
    with pytest.raises(ls.CompileError, match="compile the first with sanitize=True"):
        ls.compile(lambda x: x + 1, ls.uint4, compatible_with=first, sanitize=True)
