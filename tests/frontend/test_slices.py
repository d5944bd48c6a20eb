"""Slices at encrypted starts, and encrypted masks among slices."""

import numpy as np
import pytest
from oracle import case, refusal, refused

import lutsmith as ls

M, K = ls.int4[5, 6], ls.uint2
TABLE = np.arange(48).reshape(6, 8) * 7 % 31


@case(M, K)
def test_reading_windows(m, k):
    rows = m[k : k + 2], m[0][k + 1 : k + 3], TABLE[k : 3 + k], m[k][k : k + 1]
    mixed = m[k : k + 2, [0, 3]], m[[1, 2], k : k + 2], m[..., None, k : k + 3], m[k, k : k + 2]
    return rows, mixed, TABLE[k : k + 2, 2 * k : (k + 1) * 2], m[3 - k : 5 - k].sum()


@case(ls.uint3[5], ls.int4)
def test_a_guard_keeps_a_window_inside(v, k):
    if k >= 1 and k + 2 <= len(v):
        return v[k - 1 : k + 2].sum()
    return -1


@case(ls.uint3[5], K)
def test_windows_of_lists(v, k):
    return list(v)[k : k + 2] + [9], (4, 5, 6, 7, 8)[k : k + 2]  # noqa: RUF005


@case(M, K)
def test_assigning_to_windows(m, k):
    made = np.zeros(6, int)
    made[k : k + 3] = m[0, :3]
    m[k : k + 2, 1] = 7
    m[k : k + 2, k + 1 : k + 3] += [1, 2]
    m[0][k : k + 2] = m[0, 1:3]
    m[k][k : k + 2] *= 2
    return m, made


@refusal("shares memory", M, K)
def test_a_window_is_a_view(m, k):
    window = m[k : k + 2]
    window[0] = 0
    return m


@case(K)
def test_a_window_of_plain_bytes(k):
    return b"abcdef"[k : k + 2]


@case(M, K)
def test_a_list_is_assigned_at_a_window(m, k):
    items = list(m[0])
    items[k : k + 2] = [0, 0]
    return items


@case(M, K)
def test_masks_among_slices(m, k):
    made, cube = np.ones((2, 6), int), m.reshape(5, 2, 3).copy()
    made[1, m[0] > 0] = k
    cube[1:, cube[0] < 0] = 9
    cube[2, ..., m[1, :3] > 0] = -9
    m[:, m[0] > 0] = 0
    m[m[:, 1] < 0, ::2] += k
    m[k : k + 2, m[4] > 2] = 5
    return m, made, cube


@case(M)
def test_a_masked_update_reads_before_its_operand_is_evaluated(m):
    def reset():
        m[:] = 1
        return 2

    mask = m[0] > 0
    m[:, mask] += reset()
    return m


@refusal("encrypted boolean index", M, ls.boolean)
def test_a_flag_chooses_a_copy(m, flag):
    m[flag][:] = 3
    return m


@refusal("the same value", M)
def test_a_mask_among_slices_takes_a_scalar(m):
    m[:, m[0] > 0] = m[1]
    return m


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("start is from 0 to 2", lambda m, k: m[k : k + 3]),
        ("may not fit", lambda m, k: m[k - 1 : k + 1]),
        ("encrypted length", lambda m, k: m[k : 2 * k + 1]),
        ("encrypted length", lambda m, k: m[k : m[0, 0] + 1]),
        ("encrypted length", lambda m, k: m[k:]),
        ("encrypted length", lambda m, k: m[k : k + 2 : 2]),
        ("encrypted shape", lambda m, k: m[:, m[0] > 0]),
    ],
)
def test_refusals(cause, function):
    refused(cause, function, M, K)
