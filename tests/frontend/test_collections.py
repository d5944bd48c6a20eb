"""Lists, dicts, sets, iterators and loops whose sizes or keys are encrypted, against Python's."""

import dataclasses
import enum
import itertools
import operator
import random
from collections import Counter, OrderedDict, defaultdict, deque

import numpy as np
import pytest
from oracle import agrees, refused
from values import assert_same, lists, numbers, on_all, sizes_of, traced, words

import lutsmith as ls
from lutsmith.base import limits

LIST, EVERY_LIST = ls.list(ls.uint2, up_to=3), lists(range(4), 3)
LISTS, TEXTS = (LIST, EVERY_LIST), (ls.text(3), words("ab ", 3))
FEW_LISTS = LIST, lists([0, 3], 2) + [list(order) for order in itertools.permutations([0, 1, 3])]
SMALL, PLACES = numbers(0, 3), numbers(-4, 4)


def without_ones(v):
    """A list that has gaps where its ones were."""
    return [x for x in v if x != 1]


LAYOUTS = pytest.mark.parametrize("layout", [list, without_ones], ids=["dense", "gapped"])
CHANGES = {
    "append": lambda v, i: v.append(i),
    "extend": lambda v, i: v.extend(v[:i]),
    "insert": lambda v, i: v.insert(i, 9),
    "pop": lambda v, i: v.pop(),
    "pop at": lambda v, i: v.pop(i),
    "remove": lambda v, i: v.remove(i),
    "clear": lambda v, i: v.clear(),
    "reverse": lambda v, i: v.reverse(),
    "sort": lambda v, i: v.sort(reverse=True),
}


@pytest.mark.parametrize("name", CHANGES)
@LAYOUTS
def test_a_list_method_under_an_encrypted_condition(name, layout):
    change = CHANGES[name]

    def function(v, i, is_taken):
        v, result = layout(v), None
        if is_taken:
            result = change(v, i)
        return v, result

    calls = [(v, i, True) for v in FEW_LISTS[1] for i in PLACES[1]]
    calls += [(v, 4, False) for v in FEW_LISTS[1]]
    assert_same(traced(function, LIST, PLACES[0], bool), function, calls)


READINGS = {
    "item": lambda v, i: v[i],
    "index": lambda v, i: v.index(i),
    "slices": lambda v, i: (v[i:], v[:i], v[i::-1], v[1:i], v[i : i + 2], v[::2], v[-2:]),
    "searches": lambda v, i: (i in v, v.count(i), v == [i], v < [i, 1], any(v), all(v)),
    "totals": lambda v, i: (len(v), sum(v), min(v, default=i), max(v, default=None)),
    "pairs": lambda v, i: (list(enumerate(v, i)), list(zip(v, reversed(v), strict=True))),
    "joins": lambda v, i: (v + v, [i, *v, i], v * (i % 3)),
    "stable order": lambda v, i: (sorted(v), sorted(v, key=lambda x: x > i, reverse=True)),
}


@pytest.mark.parametrize("name", READINGS)
@LAYOUTS
def test_reading_a_list(name, layout):
    read = READINGS[name]

    def function(v, i):
        return read(layout(v), i)

    calls = itertools.product(FEW_LISTS[1], PLACES[1])
    assert_same(traced(function, LIST, PLACES[0]), function, calls)


@on_all(FEW_LISTS, numbers(-2, 3), numbers(-2, 3))
def test_a_slice_is_assigned_and_deleted(v, i, j):
    w = v.copy()
    v[i:j] = [7, 8]
    del w[i:j]
    return v, w


@on_all(LISTS)
def test_a_list_is_unpacked(v):
    first, *middle, last = v
    return last, middle, first


@on_all(LISTS)
def test_a_deque_changes_at_both_ends(v):
    queue = deque()
    for x in v:
        if x > 1:
            queue.appendleft(x)
        elif x:
            queue.append(x)
        else:
            queue.popleft()
    return list(queue)


@on_all(FEW_LISTS, SMALL)
def test_two_names_for_one_list_see_its_changes(v, x):
    same, copy, holder = v, v[:], {"items": v}
    if x > 1:
        same.append(x)
    if x % 2:
        v += [5]
    else:
        v = [*v, 6]
    return v, same, copy, holder["items"]


@on_all(SMALL, SMALL)
def test_a_list_that_a_condition_chose_is_changed_in_place(a, b):
    low, high = [1], [2]
    chosen = high if a > b else low
    chosen.append(a)
    return low, high, chosen


@on_all(SMALL, SMALL)
def test_repeated_rows_are_one_list(a, b):
    shared, apart = [[0]] * 2, [[0] for _ in range(2)]
    shared[a % 2].append(b)
    apart[a % 2].append(b)
    return shared, apart


WIDE = {key: place for place, key in enumerate(random.Random(0).sample(range(2**32), 256))}
WIDE_KEYS = [0, 2**32 - 1, *(key ^ bit for key in list(WIDE)[::32] for bit in (0, 1, 2**31))]
COLOURS = {"red": 1, "green": 2, "grey": 3, "re": 4, "": 5}


@on_all((ls.uint32, WIDE_KEYS))
def test_a_dict_with_sparse_wide_keys(key):
    return WIDE[key]


@on_all((ls.uint32, WIDE_KEYS))
def test_a_wide_key_is_tested_before_it_is_read(key):
    if key in WIDE:
        return WIDE[key]
    return None


@on_all((ls.text(5), [*COLOURS, "r", "reds", "gree", "greys", "Red", "red\0"]))
def test_a_dict_with_text_keys(name):
    return name in COLOURS, COLOURS.get(name, -1), COLOURS[name.lower()[:4]]


@on_all(FEW_LISTS, SMALL)
def test_a_dict_with_encrypted_keys_keeps_their_order(v, x):
    places = {item: place for place, item in enumerate(v)}
    removed = places.pop(x, None)
    places.setdefault(3, 9)
    places[x] = 7
    return list(places.items()), removed, len(places)


@on_all(FEW_LISTS, SMALL)
def test_deleting_a_missing_key_raises(v, x):
    seen = dict.fromkeys(v, 0)
    del seen[x]
    return seen


@on_all(LISTS)
def test_a_defaultdict_groups_items(v):
    groups = defaultdict(list)
    for x in v:
        groups[x % 2].append(x)
    return dict(groups)


@on_all(FEW_LISTS, SMALL)
def test_the_algebra_of_sets(v, x):
    a, b = set(v), {x, 1}
    return a | b, a & b, a - b, a ^ b, a <= b, a == b, a.isdisjoint(b), len(a), sorted(a)


@on_all(FEW_LISTS, SMALL)
def test_a_set_changes_under_a_condition(v, x):
    seen = {1}
    for item in v:
        if item in seen:
            seen.discard(item)
        else:
            seen.add(item)
    seen.remove(x)
    return seen


@on_all(TEXTS)
def test_a_counter(s):
    counts = Counter(s)
    return dict(counts), counts["a"], counts["z"], counts.most_common(1), counts == Counter("ab")


@pytest.mark.parametrize(
    "function",
    [
        lambda v: list(set(v)),
        lambda v: [x + 1 for x in set(v)],
        lambda v: next(iter(set(v)), -1),
    ],
)
def test_refuses_to_show_the_order_of_a_set(function):
    refused("order of this set", function, ls.list(ls.uint8, up_to=3))


@on_all(numbers(-2, 3), numbers(-2, 3))
def test_a_range_of_encrypted_numbers(a, b):
    ranges = range(a), range(a, b), range(a, b, 2), range(a, b, -1), range(-2, a, b % 3 + 1)
    return [list(each) for each in ranges], len(range(a, b)), 1 in range(a, b, 2)


@on_all(numbers(0, 5), SMALL)
def test_a_loop_over_an_encrypted_range_breaks_or_reaches_its_else(n, x):
    total = 0
    for i in range(n):
        if i == x:
            continue
        if total > 3:
            break
        total += i
    else:
        return -total
    return total


@on_all(numbers(0, 120))
def test_a_while_loop_that_ranges_bound(n):
    digits = []
    while n:
        digits.append(n % 10)
        n //= 10
    return digits


def count_bits(n):
    return n % 2 + count_bits(n // 2) if n else 0


def test_a_recursion_that_ranges_bound():
    assert_same(traced(count_bits, ls.uint5), count_bits, zip(range(32)))


def steps_by_loop(n):
    steps = 0
    while n != 1:
        n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
    return steps


def steps_by_recursion(n):
    return 0 if n == 1 else 1 + steps_by_recursion(3 * n + 1 if n % 2 else n // 2)


@pytest.mark.parametrize("function", [steps_by_loop, steps_by_recursion])
def test_max_iterations_bounds_what_nothing_else_does(function):
    compiled = traced(function, ls.integer(1, 16), max_iterations=7)
    for n in range(1, 17):
        if function(n) <= 7:
            assert compiled(n) == function(n)
        else:
            with pytest.raises(ValueError, match="7"):
                compiled(n)


@pytest.mark.parametrize("function", [steps_by_loop, steps_by_recursion])
def test_refuses_what_nothing_bounds(function, monkeypatch):
    monkeypatch.setattr(limits, "UNBOUNDED_ITERATIONS", 50)  # To give up sooner.
    assert "max_iterations" in refused(None, function, ls.integer(1, 16)).suggestion


@on_all(numbers(0, 6), max_iterations=2)
def test_max_iterations_leaves_a_loop_with_its_own_bound_alone(n):
    total = i = 0
    while i < 5:
        total, i = total + n, i + 1
    return total + sum(range(n))


@pytest.mark.parametrize("function", [lambda n: [0] * n, lambda n: [*range(n)]])
def test_refuses_a_length_past_the_capacity(function):
    refused("limit for an encrypted length is 65,536", function, ls.uint32)


ITERATIONS = {
    "first": lambda v: next(iter(without_ones(v))),
    "first or default": lambda v: next(iter(without_ones(v)), -1),
    "first two": lambda v: (next(rest := iter(without_ones(v)), -1), next(rest, -1)),
    "pairs": lambda v: list(zip(*[iter(v)] * 2, strict=False)),
    "pairs of a generator": lambda v: list(zip(*[(x for x in v)] * 2, strict=False)),
    "sums of pairs": lambda v: list(map(operator.add, rest := iter(v), rest)),
    "rest after zip": lambda v: (list(zip([0], rest := iter(v), strict=False)), list(rest)),
    "used up": lambda v: (sum(rest := (x for x in v if x)), sum(rest)),
    "any stops early": lambda v: any(map(lambda x: 2 // x, v)),
    "filter stops early": lambda v: next(filter(lambda x: 2 // x, v), -1),
    "takewhile stops early": lambda v: list(itertools.takewhile(lambda x: 1 // x, v)),
}


@pytest.mark.parametrize("name", ITERATIONS)
def test_an_iterator_advances_as_far_as_in_python(name):
    assert_same(traced(ITERATIONS[name], LIST), ITERATIONS[name], zip(EVERY_LIST))


@pytest.mark.parametrize(
    "function",
    [
        lambda v: (next(rest := (x for x in v if x)), next(rest, None)),
        lambda v: list(zip(*[(x for x in v if x)] * 2, strict=False)),
        lambda v: (list(zip(v, rest := iter(range(6)), strict=False)), list(rest)),
        lambda v: (list(itertools.islice(rest := iter(v), 1)), list(rest)),
    ],
)
def test_refuses_an_iterator_whose_position_is_encrypted(function):
    refused("iterator", function, LIST)


def changing_during(view):
    def function(v):
        seen = []
        for x in view(v):
            v[0] = v[-1] = 7
            seen.append(x)
        return seen

    return function


@pytest.mark.parametrize("view", [iter, enumerate, lambda v: filter(None, v)])
def test_an_iterator_sees_later_changes_to_its_list(view):
    function = changing_during(view)
    assert_same(traced(function, LIST), function, zip(EVERY_LIST))


@pytest.mark.parametrize(
    "view", [reversed, lambda v: itertools.islice(v, 3), itertools.pairwise, itertools.accumulate]
)
def test_refuses_a_change_that_an_iterator_would_miss(view):
    refused("changes", changing_during(view), LIST)


@on_all(SMALL, SMALL)
def test_reversed_sees_changes_to_a_list_of_plain_length(a, b):
    return changing_during(reversed)([a, b, a])


@on_all(LISTS)
def test_an_iterator_sees_what_is_appended_before_it_starts(v):
    plain, mapped = iter(v), map(abs, v)
    v.append(3)
    return list(plain), list(mapped)


@on_all(LISTS)
def test_a_generator_reads_the_list_that_it_extends(v):
    distinct = []
    distinct.extend(x for x in v if x not in distinct)
    return distinct


def rearranged(v, x):
    kept = [item for item in v if item != x]
    if len(kept) > 1:
        kept.insert(x, kept.pop())
    return kept


def test_a_planned_circuit_agrees_with_python():
    circuit = ls.compile(rearranged, LIST, ls.uint2)
    assert_same(circuit.simulate, rearranged, itertools.product(FEW_LISTS[1], range(4)))


def test_a_planned_circuit_looks_up_wide_keys():
    circuit = ls.compile(lambda key: WIDE[key], ls.uint32)
    assert_same(circuit.simulate, WIDE.__getitem__, zip(WIDE_KEYS))


def test_the_length_of_a_list_changes_no_size():
    circuit = ls.compile(without_ones, LIST)
    sizes = set()
    for items in ([], [1, 2, 1], [3, 0, 2]):
        result = circuit.run(argument := circuit.encrypt(items))
        assert circuit.decrypt(result) == without_ones(items)
        sizes.add((sizes_of(argument), sizes_of(result)))
    assert len(sizes) == 1


def test_an_optional_enum_is_returned():
    colour = enum.Enum("Colour", "RED GREEN BLUE")
    circuit = ls.compile(lambda c: (c, c is colour.GREEN, c is None), colour | None)
    for value in (None, *colour):
        assert circuit.simulate(value) == (value, value is colour.GREEN, value is None)


def test_an_array_annotation_makes_arrays_of_the_samples():
    def doubled(v: np.ndarray):
        return v + v

    assert ls.compile(doubled, inputset=[[1, 2], [3, 3]]).simulate([1, 2]).tolist() == [2, 4]


@on_all(LISTS, SMALL)
def test_a_cache_that_drops_its_oldest_key(keys, first):
    cache = OrderedDict()
    for key in keys:
        cache[key] = cache.get(key, 0) + 1
        cache.move_to_end(key, last=key != first)
        if len(cache) > 2:
            cache.popitem(last=False)
    return cache.popitem(), list(cache.items())


@dataclasses.dataclass(frozen=True)
class Square:
    row: int
    column: int


@dataclasses.dataclass
class Piece:
    row: int


def test_frozen_records_may_be_keys():
    def function(a, b):
        squares = [Square(a, 1), Square(b, 1), Square(2, b)]
        visits = Counter(squares)
        visits[Square(2, 1)] += 10
        return len(set(squares)), visits[squares[0]], Square(3, 1) in visits

    agrees(function, ls.uint2, ls.uint2)
    refused("unhashable type: 'Piece'", lambda a: len({Piece(a)}), ls.uint2)
