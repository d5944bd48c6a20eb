import bisect
import contextlib
import itertools

import numpy as np
import pytest
from oracle import agrees, case, prepare, refusal, refused, run

import lutsmith as ls

U3, U4, S4 = ls.uint3, ls.uint4, ls.int4


@case(U4, S4)
def test_elif_and_chained_comparison(age, score):
    if 3 <= age < 11 and not score < 0:
        band = 2
    elif age < 3 or score == -1:
        band = 0
    else:
        band = score >> 1
    return band


@case(S4, S4)
def test_logic_gives_operands(a, b):
    return a and b, a or b, (a and b) or 7, not a, (a > 0 and b) + 1, len([]) or a, len([]) and a


@case(U3, U3[2])
def test_a_test_needs_only_truth(a, v):
    items = [1]
    return 1 if a and items and not (None or v[0]) else 2


@case(U4, U4)
def test_membership(a, b):
    found = a in (1, 5, 9), a not in [b, 3], a in range(2, 13, 3), a in range(9, 2, -2), a in {4, 7}
    return found, 3 in [a, b], (a, b) in [(1, 2), (3, 3)], a in {1: 0}, a in np.array([2, 6])


@case(U3, U3)
def test_sequences_compare_lexicographically(a, b):
    return (a, b) < (b, 3), [a, b] >= [4], (a, (b, 1)) == (2, (a, 1)), (a, b) != (b, a), [a] == (a,)


@case(U4, U4)
def test_nested_early_returns(a, b):
    total = a
    if a > 4:
        if b > 9:
            return -1, total
        total += b
    elif b == 0:
        return -2, 0
    total *= 2
    return (5, total) if total > 20 else (6, -total)


@case(U3[5], U3)
def test_break_continue_and_else(v, wanted):
    total, i = 0, -1
    for i, x in enumerate(v):  # noqa: B007
        if x == 7:
            continue
        if x == wanted:
            break
        total += x
    else:
        total = -total
    return total, i


@case(ls.uint2[3, 3])
def test_jumps_in_nested_loops(m):
    count = 0
    for row in m:
        for x in row:
            if x == 3:
                break
            if x == 0 and count > 3:
                return -count
            count += x
        else:
            continue
        count += 10
        if count > 22:
            break
    return count


@case(U3[6], U3)
def test_a_counter_stays_plain_after_a_break(v, wanted):
    i = 0
    while i < len(v) and v[i] != 0:
        if v[i] == wanted:
            break
        i += 1
    else:
        return -i
    return i


@case(ls.integer(1, 12))
def test_bounded_loop(x):
    steps = 0
    while ls.bounded(19) and x > 1:
        x = ls.assume(3 * x + 1 if x % 2 else x // 2, 1, 52)
        steps += 1
    return steps


@case(U3)
def test_a_bound_outlasts_a_loop_in_the_test(x):
    def halved(n):
        while n > 8:
            n //= 2
        return n

    while ls.bounded(4) and x * halved(20) % 7 > 4:
        x = (x + 1) % 8
    return x


@case(ls.uint8)
def test_a_loop_that_the_ranges_end(x):
    bits = 0
    while x:
        x >>= 1
        bits += 1
    return bits


def halvings(x):
    count = 0
    for _ in range(2):
        y = x
        while ls.bounded(3) and y > 1:
            y //= 2
            count += 1
    return count


def test_too_low_a_bound_raises_when_plain_and_when_evaluated():
    (function,) = prepare(halvings, ls.uint8).functions
    assert halvings(15) == run(function, [[15]]) == 6
    for call in (lambda: halvings(16), lambda: run(function, [[16]])):
        with pytest.raises(ValueError, match="more than the 3 iterations"):
            call()


def test_a_promise_counts_only_on_the_path_taken():
    (function,) = prepare(lambda x: ls.assume(x, 0, 5) if x < 8 else 99, U4).functions
    assert [run(function, [[x]]) for x in (5, 12)] == [5, 99]
    with pytest.raises(ValueError, match=r"\[0, 5\].*\n.* at test_control_flow.py:\d+"):
        run(function, [[6]])


@case(U4, U4)
def test_guards_on_differences(a, b):
    table = list(range(100, 116))
    return table[a - b] if b <= a else 1 << (b - a - 1), 60 // (a - b) if a != b else 0


@case(S4, S4)
def test_guards_through_logic_and_returns(i, d):
    if not (0 <= i < 3) or d == 0:
        return -1
    return (5, 6, 7)[i] % d


@case(S4, U3[2])
def test_guards_on_expressions_and_elements(x, v):
    a = (1, 2, 3)[x + v[0]] if 0 <= x + v[0] < 3 else 0
    b = v[1] and 9 // v[1]
    return a, b, (4, 5, 6, 7, 8)[x + 2] if abs(x) <= 2 else 0


def test_a_guard_proves_the_annotation():
    def clamp(x: ls.int8) -> ls.uint4:
        if x < 0:
            x = 0
        return 15 if x > 15 else x

    agrees(clamp)


@case(U4)
def test_a_check_that_cannot_fail(x):
    assert 0 <= x < 16
    if x < 0:
        raise ValueError("negative")
    return x


@case(U4, U4)
def test_walrus(a, b):
    big = 0
    if (d := a - b) > 0 and (big := d * 2) > 9:
        return big + 100
    return d + big


@case(U3)
def test_plain_exceptions_and_context_managers(x):
    for key in ("a", "b"):
        try:
            with contextlib.nullcontext(), ls.prefer("pbs"):
                step = {"b": 2}[key]
                if x > 5:
                    return 0
        except KeyError:
            step = 1
        else:
            x += 10
        x += step
    return x


@case(U3[4])
def test_generators(v):
    def pairs():
        for a, b in itertools.pairwise(v):
            yield a if a > b else b

    return (
        list(pairs()),
        v[0] and max(pairs()),
        sum(x for x in v if x > 3),
        all(7 // x > 1 for x in v if x),
    )


@case(U3[4])
def test_filters(v):
    first = next((i for i, x in enumerate(v) if x > 5), -1)
    return first, len([x for x in v if x > 2]), bisect.bisect([1, 3, 5], v[0])


@case(U3[4])
def test_any_stops_as_python_does(v):
    seen = [0]

    def visit(x):
        seen[0] += 1
        return x == 3

    return any(visit(x) for x in v), seen[0], all([v[0], v[1]]), any(v)


@case(U3[4], S4)
def test_builtins(v, x):
    pairs = [(value % 3, place) for place, value in enumerate(v)]
    return (
        (min(v), max(x, 2, v[0]), sum(v, x), sorted(v, reverse=True), abs(x), divmod(x, 3)),
        (int(x > 0), bool(x), pow(x, 5, 7), pow(3, int(v[0]), 11), round(x), x.bit_length()),
        (max(pairs), min(v, key=lambda e: abs(e - 4)), sorted(pairs, key=lambda p: -p[0])),
        (sorted(v, key=lambda e: e // 2, reverse=True), list(v).count(x), x.bit_count()),
        (isinstance(x, int), isinstance(v, np.ndarray), min(float("inf"), x), x is None),
    )


@case(U3)
def test_a_variable_that_cannot_be_merged_and_is_not_read(x):
    if x > 3:
        scratch = "wide"
        y = len(scratch)
    else:
        scratch = [x, x]
        y = scratch[0]
    return y


@case(U3)
def test_a_variable_of_one_path_is_unbound_on_the_other(x):
    if x > 3:
        y = 1
    return y


@case(U3)
def test_a_path_without_return_gives_none(x):
    if x > 3:
        return x


@case(U3)
def test_raise_under_a_condition(x):
    if x > 3:
        raise ValueError("big")
    return x


@case(U3)
def test_a_caught_raise(x):
    try:
        if x > 3:
            raise ValueError
    except ValueError:
        return 0
    return x


@refusal("where this try statement is left", U3)
def test_refuses_finally_after_an_encrypted_return(x):
    out = [0]
    try:
        if x > 3:
            return out
        x += 1
    finally:
        out[0] = x
    return out


@refusal("use ==", U3)
def test_a_refusal_cannot_be_caught(x):
    try:
        return id(x)
    except Exception:
        return 0


@case(U3)
def test_an_assertion_that_may_fail(x):
    assert x > 0
    return x


@refusal("ls.bounded", U3, U3)
def test_refuses_an_unbounded_loop(x, y):
    while x != y:
        x = (x + 1) % 8
    return x


@case(U3)
def test_a_range_of_an_encrypted_count(x):
    return sum(range(x))


@case(U3[3])
def test_a_filter_gives_an_encrypted_length(v):
    return [x for x in v if x > 2]


@case(U3[3])
def test_a_conditional_yield(v):
    def large():
        for x in v:
            if x > 2:
                yield x

    return len(list(large()))


@case(U3)
def test_a_comparison_is_true_or_false(x):
    return 1 if (x > 2) is True else 0


@refusal("ambiguous", U3[2])
def test_refuses_the_truth_of_an_array(v):
    return 1 if v > 2 else 0


def test_refuses_encrypted_recursion():
    def count(x, y):
        return 0 if x == y else 1 + count((x + 1) % 8, y)

    refused("recurses", count, U3, U3)


@case(ls.uint3[4], ls.uint2, ls.uint2)
def test_a_guard_holds_for_an_element_at_an_encrypted_index(v, i, j):
    if v[i] == 0:
        return v[j]
    quotient = 20 // v[i]
    v[0] = 0
    return quotient + (v[i] == 0) + 2 * (v[j] == 0)


def matching(a, b):
    n = 9
    match a, b:
        case 0, _:
            return 1
        case (n, 3) if n > 2:
            return n + 10
        case (1 | 2) as low, other:
            return low * 20 + other
    match a > b:
        case True:
            return n
    match [x for x in (a, b) if x > 1]:
        case [only]:
            return only + 50
        case rest if len(rest) == 2:
            return rest[1] + 60
    return 0


def test_match_takes_names_sequences_and_guards():
    agrees(matching, ls.uint3, ls.uint3)


def test_a_handler_sees_the_missing_key():
    def function(key):
        try:
            return {0: 10, 1: 20}[key]
        except KeyError as error:
            return error.args[0], f"no item {error}"

    agrees(function, ls.uint2)


def test_inverting_a_built_in_boolean_gives_an_integer():
    agrees(lambda a, v: (a & ~(a > 2), ~(v[0] > a), ~(v > a)), ls.uint3, ls.uint3[2])
    with pytest.raises(ls.CompileError, match="may be either"):
        ls.compile(lambda x: ~(x > 3), inputset=np.arange(16))
    refused("may be either", lambda a, v: ~(a > 1 if a % 2 else v[0] > 1), ls.uint3, ls.uint3[2])
