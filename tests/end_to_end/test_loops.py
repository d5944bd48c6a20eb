"""Long loops, which are rolled where they can be, and give Python's answer either way."""

import contextlib
from dataclasses import dataclass

import numpy as np
import pytest
from harness import assert_agrees, check, rolling_short_loops, samples, scrambled

import lutsmith as ls

TURNS = 45
TABLE = scrambled(TURNS, 4).tolist()


@pytest.fixture(autouse=True)
def short_loops_are_rolled():
    with rolling_short_loops():
        yield


def a_register(x, k):
    for _ in range(TURNS):
        x = (5 * x + k) % 13
    return x


def a_count_that_grows(x, k):
    up = down = 0
    for _ in range(TURNS):
        x = (3 * x + k) % 16
        if x > 6:
            up += 2
        else:
            down -= k
    return up, down


def a_count_that_saturates(x, k):
    for _ in range(TURNS):
        x = min(x + k, 100)
    return x


def a_sum_of_a_count(x, k):
    total = 0
    for _ in range(TURNS):
        x += k & 1
        total += x
    return total


def values_that_only_move(x, k):
    a, b, c = x, k, -x
    for _ in range(TURNS):
        a, b, c = b, c, a ^ 1
    return a, b, c


def the_index(x, k):
    for i in range(200, 200 - 3 * TURNS, -3):
        x = (x + (k ^ i)) % 16
    return x, i


def a_public_list(x, k):
    for entry in TABLE:
        x = (x * 3 + k ^ entry) % 16
    return x


def an_encrypted_array(x, k):
    data = (x * np.arange(TURNS) + k) % 8
    for item in data:
        x = (x * 3 ^ item) % 16
    return x


def an_array_in_place(x, k):
    v = np.array([x, k, x ^ k, 3])
    view = v[1:]
    for _ in range(TURNS):
        view[:2] = (v[:2] + v[2:]) % 8
    return v


def an_array_made_anew(x, k):
    v = first = np.array([x, k, 1])
    for _ in range(TURNS):
        v = np.roll(v, 1)
        v[0] ^= v[2]
    return v, first


def a_list_and_a_dict(x, k):
    items, named = [x, k], {"odd": x & 1, "fixed": 7}
    for _ in range(TURNS):
        items[0], items[1] = items[1], (items[0] + items[1]) % 8
        named["odd"] ^= items[0] & 1
    return items, named["odd"] + named["fixed"]


@dataclass
class Walker:
    place: int

    def step(self, by):
        self.place = (self.place + by) % 11


def an_object(x, k):
    walker = Walker(x)
    for _ in range(TURNS):
        walker.step(k)
    return walker.place


def a_closure(x, k):
    def step():
        nonlocal x
        x = (x * x + k) % 7

    for _ in range(TURNS):
        step()
    return x


def a_plain_flag_that_alternates(x, k):
    is_even = True
    for _ in range(TURNS):
        x = (x + k if is_even else x * 3) % 16
        is_even = not is_even
    return x


def two_loops_and_an_inner_one(x, k):
    for _ in range(TURNS):
        x = (x * 3 + k) % 8
    for _ in range(TURNS):
        for shift in range(2):
            k = (k ^ x >> shift) + 1 & 7
    else:
        k += 1
    return x, k


def a_check(x, k):
    for _ in range(TURNS):
        x = ls.assume((x + k) % 17, 0, 16)
        k = ls.assume(k + x % 2 - x % 2 * (k > 0), 0, 15)
    return x, k


ROLLED = [
    a_register, a_count_that_grows, a_count_that_saturates, a_sum_of_a_count, values_that_only_move,
    the_index, a_public_list, an_encrypted_array, an_array_in_place, an_array_made_anew,
    a_list_and_a_dict, an_object, a_closure, a_plain_flag_that_alternates,
    two_loops_and_an_inner_one, a_check,
]  # fmt: skip


def a_plain_counter(x, k):
    count = 0
    for _ in range(TURNS):
        count += 1
        x = (x + k * count) % 8
    return x, len(range(count))


def a_list_that_grows(x, k):
    seen = []
    for _ in range(TURNS):
        x = (x + k) % 4
        seen.append(x)
    return seen


def a_plain_array_that_changes(x, k):
    counts = np.zeros(1, int)
    for _ in range(TURNS):
        counts[0] += 1
        x = (x + k) % 4
    return x, len(range(counts[0]))


def an_iterator(x, k):
    entries = iter(TABLE)
    for _ in range(TURNS):
        x = (x + k + next(entries)) % 8
    return x


def a_handler_that_would_hide_a_counter(x, k):
    count = 0
    for i in range(TURNS):
        with contextlib.suppress(Exception):
            x = (x + k + count) % 8
        count = i
    return x


def an_array_with_two_names(x, k):
    v = w = np.array([x, k])
    for _ in range(TURNS):
        v[0] = (v[0] + 1) % 8
        v = w = (w + v[1]) % 8
    return v


def a_value_that_doubles(x, k):
    for _ in range(TURNS):
        x = 2 * x + k
    return x


def under_a_condition(x, k):
    if k < 3:
        for _ in range(TURNS):
            x = (x + TABLE[k]) % 4
    return x


UNROLLED = [
    a_plain_counter, a_list_that_grows, a_plain_array_that_changes, an_iterator,
    a_handler_that_would_hide_a_counter, an_array_with_two_names, a_value_that_doubles,
    under_a_condition,
]  # fmt: skip


@pytest.mark.parametrize("function", ROLLED + UNROLLED)
def test_a_loop_gives_pythons_answer(function):
    circuit = check(function, ls.uint4, ls.uint3, simulated=6, threads=1)
    assert ("fhe.loop" in circuit.mlir) == (function in ROLLED)


def test_an_error_in_a_late_turn_is_pythons():
    def function(x):
        for i in range(TURNS + 1):
            x = (x + TABLE[i]) % 8
        return x

    with pytest.raises(ls.CompileError, match="index"):
        ls.compile(function, ls.uint3)


def test_a_check_that_fails_in_a_rolled_turn_raises():
    def function(x):
        for _ in range(TURNS):
            x = ls.assume(x + 1, 0, 70) % 64 + (x == 25) * 64
        return x

    circuit = ls.compile(function, ls.uint5)
    assert "fhe.loop" in circuit.mlir
    assert circuit.simulate(26) == function(26)
    with pytest.raises(ValueError, match="assume"):
        circuit.simulate(5)


@pytest.mark.parametrize("function", [a_count_that_grows, an_encrypted_array, an_array_in_place])
@pytest.mark.parametrize("composable", [False, True])
def test_under_encryption(function, composable):
    circuit = ls.compile(function, ls.uint2, ls.uint2, composable=composable, threads=1)
    assert "fhe.loop" in circuit.mlir
    assert_agrees(circuit.encrypt_run_decrypt, function, [[*samples([ls.uint2] * 2, 1)][-1]])


def test_a_programs_size_and_memory_do_not_grow_with_its_turns():
    def compiled(turns):
        def function(x, k):
            for _ in range(turns):
                x = (5 * x + k) % 256
            return x

        circuit = ls.compile(function, ls.uint8, ls.uint8, composable=True, threads=1)
        assert circuit.simulate(7, 9) == function(7, 9)
        return circuit

    few, many = compiled(1000), compiled(100_000)
    assert len(many._program.serialize()) < 1.1 * len(few._program.serialize())
    assert many.stats.peak_bytes < 1.1 * few.stats.peak_bytes
    assert many.stats.blind_rotations == pytest.approx(100 * few.stats.blind_rotations, rel=0.02)


def test_independent_turns_become_one_tensor_operation():
    def function(v, k):
        total, largest = 0, 0
        for item in v:
            if item > k:
                total += item
            largest = max(largest, item ^ k)
        return total, largest, np.array([item * k % 5 for item in v])

    with rolling_short_loops(False):
        circuit = check(function, ls.uint3[200], ls.uint3, simulated=4)
    assert circuit.mlir.count("= fhe.") < 50
