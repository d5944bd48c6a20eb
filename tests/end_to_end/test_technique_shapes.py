"""The rarer techniques on awkward operands, under simulation."""

import numpy as np
import pytest
from harness import check, scrambled

import lutsmith as ls

TABLE, OTHER = scrambled(32, 4, signed=True), scrambled(32, 3) + 100
GRID = scrambled(3 * 8, 3).reshape(3, 8)
OFFSET = ls.integer(-3, 9)

TABLES = {
    "offset": (lambda x: (TABLE[x], OTHER[x]), OFFSET),
    "odd length": (lambda x: (TABLE[x], OTHER[x]), ls.integer(17, 21)),
    "tensor": (lambda v: (TABLE[v], OTHER[v]), ls.int3[2, 2]),
    "of a sum": (lambda a, b: (TABLE[a - b], OTHER[a - b]), ls.uint3, ls.uint2),
    "clear term": (lambda a, b: (TABLE[a + b], OTHER[a + b]), ls.uint3, ls.clear(ls.int2)),
}
BY_LANE = lambda v: (GRID[np.arange(3), v], GRID[::-1][np.arange(3), v]), ls.uint3[3]
TREES = {
    **TABLES,
    "by lane": BY_LANE,
    "two indices": (lambda x, y: GRID[x, y], ls.integer(-3, 2), ls.uint3),
    "private": (lambda v, i: v[i], ls.int5[6], ls.integer(-6, 5)),
    "private by lane": (lambda v, i: v[np.arange(2), i], ls.uint3[2, 4], ls.uint2[2]),
}
PRODUCTS = {
    "offset": (lambda a, b: a * b, OFFSET, ls.integer(5, 11)),
    "negative": (lambda a, b: a * b, ls.integer(-7, -2), ls.int3),
    "one bit": (lambda a, b: a * b, ls.uint1, ls.int3),
    "square": (lambda a, b: (a + b) * (a + b), ls.int2, ls.uint2),
    "wrapped": (lambda a, b: a * b % 8, ls.uint3, ls.int3),
    "broadcast": (lambda v, b: v * b, ls.int2[2, 2], ls.uint2[2]),
    "clear term": (lambda a, b, c: a * b + c, ls.uint2, ls.int3, ls.clear(ls.int3)),
}
CASES = {
    "many-lut-blocks": {**TABLES, "by lane": BY_LANE},
    "fdfb-pubmux": TABLES,
    "fdfb-tensor": {**TABLES, "by lane": BY_LANE},
    "ggsw-bootstrap": TREES,
    "unfolded-mvb": TREES,
    "bit-slice": {
        "offset": (lambda a, b: TABLE[(a + b) % 8], OFFSET, ls.integer(101, 120)),
        "negative weights": (lambda a, b: TABLE[(5 * a - 3 * b) & 3], ls.int4, ls.uint3),
        "tensor": (lambda v: TABLE[v.sum(axis=1) % 8], ls.int4[2, 3]),
        "by lane": (lambda v, b: GRID[np.arange(3), (v + b) % 8], ls.uint4[3], ls.int4),
        "clear term": (lambda a, b: TABLE[(a + b) % 8], ls.uint5, ls.clear(ls.int4)),
    },
    "tensor-product": {**PRODUCTS, "dot": (lambda v, w: v @ w, ls.int2[3], ls.uint2[3])},
    "tbsr": {
        **PRODUCTS,
        "sum": (lambda a, b: a + b, OFFSET, ls.integer(-20, -3)),
        "column sums": (lambda v: v.sum(axis=0), ls.int3[5, 2]),
        "count": (lambda v: v.sum(), ls.boolean[16]),
    },
    "hybrid-lut": {
        "signed": (lambda a, b: TABLE[a ^ b], ls.int3, ls.int2),
        "offset": (lambda a, b: TABLE[a ^ b], OFFSET, ls.integer(5, 11)),
        "four terms": (lambda v: TABLE[v[0] ^ v[1] ^ v[2] ^ v[3]], ls.uint2[4]),
        "constant term": (lambda a, b: TABLE[a ^ b ^ 5], ls.uint3, ls.uint3),
        "rolled": (lambda v: TABLE[np.roll(v ^ v[::-1], 1)], ls.uint3[3]),
        "by lane": (lambda v, b: GRID[np.arange(3), v ^ b], ls.uint3[3], ls.uint2),
        "clear term": (lambda a, b, c: TABLE[a ^ b ^ c], ls.uint3, ls.uint2, ls.clear(ls.uint3)),
        "three rounds": (lambda a, b: GRID[0][GRID[1][GRID[2][a ^ b] ^ a] ^ b], ls.uint3, ls.uint3),
    },
}


@pytest.mark.parametrize("composable", [False, True])
@pytest.mark.parametrize(
    ("strategy", "case"), [(strategy, case) for strategy in CASES for case in CASES[strategy]]
)
def test_forced(strategy, case, composable):
    circuit = check(*CASES[strategy][case], simulated=100, prefer=strategy, composable=composable)
    assert circuit.stats.strategies[strategy] > 0
