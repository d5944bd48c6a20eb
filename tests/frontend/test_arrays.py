import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from oracle import agrees, prepare, refused

import lutsmith as ls
from lutsmith.arrays.functions.sorting import network

M, V = ls.int4[3, 4], ls.uint2[4]
W = np.arange(-6, 6).reshape(4, 3) * 5 % 7 - 3
CUBE = np.arange(64).reshape(4, 4, 4) * 11 % 29

# Each takes a matrix M and a vector V.
EXPRESSIONS = [
    lambda m, v: (m + v, v - m, m * v, m // (v + 1), m % -3, divmod(m, 5), -m, +m, abs(m), ~m),
    lambda m, v: (m & v, m | v, m ^ 5, m << v, m >> v, 2**v, m**3, m**v, v ** [0, 1, 2, 3]),
    lambda m, v: (m < v, m <= 0, m > 1, m >= v, m == v, m != [0, 1, 2, 3], ~(m > 0), np.sign(m)),
    lambda m, v: (np.logical_and(m, v), np.logical_xor(m, 1), np.logical_not(m), np.gcd(m, v)),
    lambda m, v: (np.where(m, v, -1), np.where(W.T > 0, m, v), np.select([m > 3, m < 0], [v, 7])),
    lambda m, v: (np.clip(m, -2, v), m.clip(None, 1), np.maximum(m, 0), np.minimum(1, m)),
    lambda m, v: (m.astype(np.uint8), np.int8(v[0] * 60 % 128), m.astype(bool), np.round(m, -1)),
    lambda m, v: (m[1], m[-1, 2], m[::-1, 1:], m[..., None, 0], m[[2, 0], [1, 1]], m[W.T > 0]),
    lambda m, v: (m.T, m.reshape(2, -1), m.ravel("F"), np.swapaxes(m, 0, 1), m[None].squeeze()),
    lambda m, v: (np.flip(m), np.rot90(m), np.roll(m, 1, 0), np.tile(v, 2), np.repeat(m, 2, 1)),
    lambda m, v: (np.tril(m), np.diag(v), m.diagonal(), np.delete(m, 1, 1), np.split(m, 2, 1)),
    lambda m, v: (
        np.vstack([m, v]),
        np.stack([v, W[:, 0]], 1),
        np.append(v, 9),
        np.insert(v, 1, 8),
    ),
    lambda m, v: (np.pad(m, 1), np.pad(v, (1, 2), constant_values=5), np.pad(m, 2, "reflect")),
    lambda m, v: (np.array([[v[0], 1], [m[0, 0], True]]), np.full(2, v[0]), np.ones_like(m)),
    lambda m, v: (sliding_window_view(v, 2), np.broadcast_arrays(m, v), m.tolist(), list(m.flat)),
    lambda m, v: (m.sum(), np.sum(m, 0), m.sum(-1, keepdims=True), np.sum([v[0], v[1]]), sum(m)),
    lambda m, v: (m[:0].sum(0), np.sum(m, where=m > 0), np.prod(m, 1), np.trace(m), np.ptp(m, 0)),
    lambda m, v: (m.min(), m.max(0), np.max(m, initial=3), np.any(m > 5, 1), m.all()),
    lambda m, v: (m.argmax(), np.argmin(m, 0), np.argmax(v), m.argmin(1, keepdims=True)),
    lambda m, v: (m.cumsum(), np.cumsum(m, 0), np.cumsum(np.tile(m, 7)), np.cumprod(m, 1)),
    lambda m, v: (np.bitwise_xor.reduce(m), np.maximum.accumulate(m, 1), np.add.outer(v, m)),
    lambda m, v: (np.diff(m), np.count_nonzero(m), np.bincount(v, minlength=4), np.isin(m, [1, 3])),
    lambda m, v: (np.sort(m), np.sort(m, 0), np.sort(m, None), np.argsort(m, kind="stable")),
    lambda m, v: (np.median(m, 0), np.searchsorted([-2, 0, 3], m), np.digitize(m, [3, 0, -2])),
    lambda m, v: (m @ W, W @ m, m @ v, v @ W, v @ v, m @ m.T, CUBE @ v, m @ CUBE, W.T.dot(v)),
    lambda m, v: (np.dot(m, CUBE), np.inner(m, v), np.outer(v, m), np.tensordot(m, W.T)),
    lambda m, v: (np.einsum("ij,jk", m, W), np.einsum("ij->j", m), np.einsum("ii", m[:, 1:])),
    lambda m, v: (np.einsum("...j,j,jk->k...", m, v, W), np.einsum("i,j->ji", v, m[0])),
    lambda m, v: [
        np.convolve(m[0], v[:n], how) for n in (2, 3) for how in ("full", "same", "valid")
    ],
    lambda m, v: [np.correlate(a, b, "same") for a, b in ((m[0], v[:2]), (v[:2], m[0]), (v, W[0]))],
    lambda m, v: (np.polyval([2, -1, 3], m), np.array_equal(v, m[0]), m.shape, np.size(m), len(m)),
    lambda m, v: (
        W[v],
        W[v, 1],
        W[v[0]],
        CUBE[v, :, v[::-1]],
        CUBE[1:, v[0], [0, 2]],
        CUBE[..., v],
    ),
    lambda m, v: (
        CUBE[v[0]][v[1]][2],
        CUBE.ravel()[m],
        CUBE[v[:, None], v - 4, None],
        W.take(v, 0),
    ),
    lambda m, v: (m[:, v], m[v[0] % 3, v], m.T[v[0]], m[1, v - 2], v[v], np.roll(m, v[0], 1)),
    lambda m, v: (np.take_along_axis(m, np.argsort(m), 1) * 0, np.choose(v[:3] % 2, [m[:, 0], 7])),
    lambda m, v: ([[1, 2], [3, 4], [5, 6], [7, 8]][v[0]][v[1] % 2], b"abcd"[v[0]], range(9)[v[1]]),
    lambda m, v: ({0: 5, 1: v[1], 2: 7, 3: 0}[v[0]], {1: 4}.get(v[0], -1), (8, 9)[bool(v[0] > 1)]),
    lambda m, v: ([(1, [2]), (3, [4])][v[0] % 2] + (5,), [2**100, -1, 0, 2**64][v[0]]),
    lambda m, v: (~((m > 0) * (v > 1)), ~abs(m > 0), ~np.outer(v > 0, v < 3), (m > 0) * v),
    lambda m, v: (~np.pad(m > 0, 1), ~np.insert(v > 1, 1, 5), np.pad(v, 1, constant_values=2.5)),
    lambda m, v: (np.sum(m, 0, dtype=bool), np.cumsum(m, dtype=bool), m.sum(dtype=np.uint8)),
    lambda m, v: (np.diff(v, prepend=0), np.diff(m, 2, 0, v[None], 7), np.diff(m, 0, append=1)),
]


@pytest.mark.parametrize("function", EXPRESSIONS, ids=lambda f: str(f.__code__.co_firstlineno))
def test_agrees_with_numpy(function):
    agrees(function, M, V)


def test_astype_copies_unless_told_not_to():
    def change(v):
        v.astype(int)[0] = 7
        v.astype(int, copy=False)[1] = 8
        v.astype(bool, copy=False)[2] = True
        return v

    agrees(change, V)


def test_a_product_of_masks_is_a_mask():
    def zero_the_middle(v):
        v[(v > 0) * (v < 3)] = 0
        return v

    agrees(zero_the_middle, V)


def test_booleans_count_in_matrix_products():
    def products(a, b):
        return a @ b, np.einsum("i,i->i", a, b), np.convolve(a, b[:1]), ~(a[:, None] @ b[None])

    masks = ls.boolean[3], ls.boolean[3]
    agrees(products, *masks, like=lambda a, b: products(a * 1, b * 1))


def test_updates_read_overlapping_operands_first():
    def update(v, order, read=lambda operand: operand):
        a, b, c, d = v.copy(), order.copy(), v.copy(), order.copy()
        a[order] = read(a)
        b[read(b)] = [3, 2, 1, 0]
        np.subtract.at(c, order, read(c))
        np.bitwise_xor.at(d, read(d), 1)
        return a, b, c, d

    # Older releases of NumPy err here unless they are given copies.
    agrees(lambda v, i: update(v, i), ls.int4[4], V, like=lambda v, i: update(v, i, np.copy))


def test_fixed_point_meets_an_integer_dtype():
    agrees(lambda v, x: (np.insert(v, 1, x[0]), x.sum(dtype=int)), V, ls.fixed(4, 4)[3])


def test_the_average_of_equal_values_is_that_value():
    agrees(lambda x: np.average(np.full(3, x), weights=[0.1] * 3), ls.fixed(4, 4), like=float)


def test_wide_integers_round_to_tens():
    agrees(lambda x: (round(x, -1), round(x, -2)), ls.int8)
    agrees(lambda x: round(x, -3), ls.int64)


def test_tensors_never_wrap():
    agrees(lambda v: v * v * 2**70, ls.int64[2], like=lambda v: v.astype(object) ** 2 * 2**70)
    agrees(lambda v: (v > 0) + (v > 1), V, like=lambda v: (v > 0) * 1 + (v > 1))


@pytest.mark.parametrize("count", range(10))
def test_the_network_sorts_all_bit_patterns(count):
    rows = np.array(list(itertools.product((0, 1), repeat=count))).reshape(2**count, count)
    expected = np.sort(rows)
    for lower, upper in network(count):
        a, b = rows[:, lower], rows[:, upper]
        rows[:, lower], rows[:, upper] = a & b, a | b
    assert np.array_equal(rows, expected)


@pytest.mark.parametrize("function", [np.argmax, np.cumsum, np.max, np.sort])
def test_operations_grow_slowly_with_the_size(function):
    (traced,) = prepare(lambda v: function(v), ls.uint2[512]).functions
    assert len(traced.nodes) < 512


def convolve_by_definition(x, weight, bias, stride, padding, groups):
    x = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    outputs, channels, height, width = weight.shape
    rows, columns = (
        range(0, n - k + 1, stride) for n, k in zip(x.shape[2:], (height, width), strict=True)
    )
    out = np.zeros((len(x), outputs, len(rows), len(columns)), int)
    for n, o, i, j in np.ndindex(out.shape):
        first = o // (outputs // groups) * channels
        window = x[n, first : first + channels, rows[i] :, columns[j] :][:, :height, :width]
        out[n, o, i, j] = np.sum(window * weight[o]) + bias[o]
    return out


@pytest.mark.parametrize("options", [(1, 0, 1), (2, 1, 2)])
def test_conv(options):
    weight, bias = CUBE.ravel()[:48].reshape(2, 4, 2, 3)[:, : 4 // options[2]] - 14, [3, -4]

    def expected(x):
        result = convolve_by_definition(x, weight, bias, *options)
        assert np.array_equal(ls.conv(x, weight, bias, *options), result)
        return result

    agrees(lambda x: ls.conv(x, weight, bias, *options), ls.int3[2, 4, 3, 4], like=expected)


def test_pooling():
    x = -np.arange(1, 17).reshape(1, 1, 4, 4)
    assert ls.max_pool(x, 2).tolist() == [[[[-1, -3], [-9, -11]]]]
    assert ls.max_pool(x, 3, stride=2, padding=1).tolist() == [[[[-1, -2], [-5, -6]]]]
    assert ls.sum_pool(x, (1, 4)).tolist() == [[[[-10], [-26], [-42], [-58]]]]
    agrees(lambda x: (ls.max_pool(x, 3, 2, 1), ls.sum_pool(x, 2, padding=1)), ls.int3[1, 2, 4, 4])


@pytest.mark.parametrize(
    "function", [lambda m, v: m[v], lambda m, v: [7, 7, 7][v[0]], lambda m, v: {0: 1, 1: 2}[v[0]]]
)
def test_a_bad_index_or_key_raises(function):
    agrees(function, M, V)


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("encrypted shape", lambda m, v: v[v > 1]),
        ("encrypted shape", lambda m, v: np.where(v)),
        ("np.unique is not supported", lambda m, v: np.unique(v)),
        ("encrypted length", lambda m, v: v[: v[0]]),
        ("do not fit together", lambda m, v: v @ m),
        ("broadcast", lambda m, v: m + v[:3]),
        ("ls.fixed", lambda m, v: np.mean(v)),
        ("float constant", lambda m, v: np.clip(v, np.inf, None)),
        ("np.pad takes no reflect_type=", lambda m, v: np.pad(v, 1, "reflect", reflect_type="odd")),
        ("astype takes no casting=", lambda m, v: v.astype(int, casting="safe")),
        ("np.add.reduce takes no foo=", lambda m, v: np.add.reduce(v, foo=1)),
        ("np.linalg.norm is not supported", lambda m, v: np.linalg.norm(v)),
        ("IndexError", lambda m, v: v[4]),
        ("limit", lambda m, v: np.broadcast_to(v, (10**5, 10**5, 4)) + 1),
        ("multiply sequence", lambda m, v: [0, 1] * v[0]),
    ],
)
def test_refusals(cause, function):
    refused(cause, function, M, V)


def test_layers_count_masks_and_take_sizes_in_an_array():
    assert ls.conv([[True, True, False]], [[[True, True]]]).tolist() == [[2, 1]]
    assert ls.max_pool([[[[0, 3], [1, 2]]]], np.array([2])).tolist() == [[[[3], [2]]]]
