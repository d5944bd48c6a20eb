"""Code that repeats, which becomes routines and calls, and gives Python's answer."""

import numpy as np
import pytest
from harness import assert_agrees, check, rolling_short_loops, samples, scrambled

import lutsmith as ls

KEYS = (scrambled(9, 4) + 1).tolist()
TYPES = ls.uint4, ls.uint3


def mix(a, b):
    return (5 * a + (b ^ a >> 1)) % 13


def from_several_places(x, k):
    first = mix(x, k)
    second = mix(first + x, k * k)
    return mix(second * 3, first) - mix(x ^ 9, second)


def with_a_constant_for_each_turn(x, k):
    for place, key in enumerate(KEYS):
        x, k = k, mix(x + key, k + place + 1)
    return x, k


def over_an_array(x, k):
    for item, key in zip((x * np.arange(1, 10) + k) % 8, KEYS, strict=True):
        x = mix(x, item) ^ key
    return x


def in_a_while_loop_that_appends(x, k):
    seen = []
    while len(seen) < 6:
        x = mix(x, k)
        seen.append(x)
    return seen


def by_recursion(x, k, depth=3):
    if depth == 0:
        return x
    return mix(by_recursion(x, k, depth - 1), by_recursion((x + depth) * k % 16, k, depth - 1))


def under_conditions(x, k):
    for limit in range(3, 9):
        if x > limit:
            x = mix(x - limit, k)
    return x


def on_arrays(x, k):
    v = np.array([x, k, x ^ k])
    for _ in range(5):
        v = mix(np.roll(v, 1), v)
    return v


def with_signs_and_growing_ranges(x, k):
    for key in KEYS:
        x = max(x - key, -x * k // 3) - k
    return x


def inside_a_rolled_loop(x, k):
    for _ in range(40):
        for key in KEYS[:4]:
            x, k = k, mix(x + key, k)
    return x


def after_a_rolled_loop(x, k):
    for _ in range(40):
        k = (3 * k + x) % 7
    for _ in range(5):
        x = mix(x, k)
    return x


PROGRAMS = [
    from_several_places, with_a_constant_for_each_turn, over_an_array,
    in_a_while_loop_that_appends, under_conditions, on_arrays, with_signs_and_growing_ranges,
    inside_a_rolled_loop, after_a_rolled_loop, lambda x, k: by_recursion(x, k),
]  # fmt: skip


def rolled(function, *types, **options):
    with rolling_short_loops():
        circuit = check(function, *types, simulated=8, prefer="subroutine", **options)
    assert circuit.stats.strategies["subroutine"] >= 2
    return circuit


@pytest.mark.parametrize("function", PROGRAMS)
def test_calls_give_pythons_answer(function):
    rolled(function, *TYPES, threads=1)


@pytest.mark.parametrize("options", [{"composable": True}, {"public_key": True}])
def test_calls_under_encryption(options):
    circuit = rolled(over_an_array, *TYPES, **options)
    assert_agrees(circuit.encrypt_run_decrypt, over_an_array, [[*samples(TYPES, 1)][-1]])


def test_calls_for_existing_keys():
    first = ls.compile(lambda a, b: a + b, ls.boolean, ls.boolean, composable=True)
    rolled(from_several_places, *TYPES, compatible_with=first, composable=True)


def test_calls_on_clear_arguments_leave_them_clear():
    def function(v, i):
        total = 0
        for _ in range(5):
            i = (i + 3) % 8
            total = (total * 3 + v[i]) % 11
        return total

    circuit = rolled(function, ls.uint3[8], ls.clear(ls.uint3), sanitize=False)
    assert circuit.stats.strategies["clear-index"] == 5


def test_a_clear_result_is_read_after_its_call():
    def function(x, known):
        for key in KEYS[:5]:
            known = (known + key + (known >> 4)) % 128
        return x * known + (known & 5)

    rolled(function, ls.uint2, ls.clear(ls.uint7), composable=True)


def test_many_rows_share_their_calls():
    circuit = rolled(in_a_while_loop_that_appends, *TYPES, threads=1)
    rows = [(3, 5), (15, 0), (8, 7)]
    results = circuit.run_many([circuit.encrypt(*row) for row in rows])
    assert list(map(circuit.decrypt, results)) == [in_a_while_loop_that_appends(*r) for r in rows]


def test_a_check_that_fails_in_a_call_raises():
    def function(x):
        for _ in range(6):
            x = (100 // (x - 7) + x + 1) % 16
        return x

    circuit = ls.compile(function, ls.uint4, prefer="subroutine")
    assert circuit.simulate(9) == function(9)
    with pytest.raises(ZeroDivisionError):
        circuit.simulate(7)


def power(x):
    result = x
    for bit in f"{0xD5A3F19C:b}"[1:]:
        result = result * result % 4294967291
        if bit == "1":
            result = result * x % 4294967291
    return result


def test_a_long_function_is_rolled_unasked():
    circuit = check(power, ls.uint32, simulated=1, composable=True, threads=1)
    assert circuit.stats.strategies["subroutine"] >= 20


def test_calls_are_not_kept_where_they_are_much_slower():
    def place_of_largest(v):
        largest = place = 0
        for i, x in enumerate(v):
            if x > largest:
                largest, place = x, i
        return largest, place

    free, inline = (
        ls.compile(place_of_largest, ls.uint32[300], threads=16, forbid=names).stats
        for names in ([], ["subroutine"])
    )
    assert free.wall_seconds < 1.15 * inline.wall_seconds


def test_a_body_counts_once_for_each_call():
    circuit = rolled(in_a_while_loop_that_appends, *TYPES, composable=True, threads=1)
    rotated = sum(noise.samples for noise in circuit.measure_noise(1, 2, runs=1))
    assert circuit.stats.key_switches == rotated >= 6


def test_a_short_function_is_left_inline():
    assert "subroutine" not in ls.compile(over_an_array, *TYPES).stats.strategies


def test_the_preference_needs_a_repeat_and_a_whole_program():
    def inside(x):
        with ls.prefer("subroutine"):
            return mix(x, x)

    with pytest.raises(ls.CompileError, match="applies nowhere"):
        ls.compile(mix, *TYPES, prefer="subroutine")
    with pytest.raises(ls.CompileError, match="whole program"):
        ls.compile(inside, ls.uint4)
