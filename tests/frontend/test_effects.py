"""Changes under encrypted conditions and at encrypted indices are Python's own, or are refused."""

import collections
import dataclasses
import heapq
import random

import numpy as np
from oracle import case, refusal

import lutsmith as ls

U2, U3 = ls.uint2, ls.uint3
SHARED = np.zeros(4, int)
calls = 0

Point = collections.namedtuple("Point", "x y")


@dataclasses.dataclass
class Box:
    low: int
    high: int


class Account:
    def __init__(self, balance):
        self.__balance = balance if balance > 1 else 0

    def withdraw(self, amount):
        if amount <= self.__balance:
            self.__balance -= amount
            return True
        return False

    @property
    def overdrawn(self):
        return self.__balance < 1 or self.__balance > 6

    def __radd__(self, other):
        return other if self.overdrawn else other + self.__balance

    def __getitem__(self, scale):
        return self.__balance * scale if scale else -1


@case(U3[4])
def test_bubble_sort_of_a_list_and_an_array(v):
    items = list(v)
    for sequence in (items, v):
        for end in range(3, 0, -1):
            for i in range(end):
                if sequence[i] > sequence[i + 1]:
                    sequence[i], sequence[i + 1] = sequence[i + 1], sequence[i]
    return items, v


@case(U2[5])
def test_histograms(v):
    array, items, table = np.zeros(4, dtype=int), [0] * 4, dict.fromkeys(range(4), 0)
    for x in v:
        array[x] += 1
        items[x] += 2
        table[x] += 3
    return array, items, table


@case(ls.int3, U2, U3)
def test_nested_and_negative_encrypted_indices(i, j, value):
    grid, rows = np.arange(16).reshape(4, 4), [[0, 1, 2, 3] for _ in range(4)]
    grid[i][j] = value
    grid[1:3, j] += 5
    grid[i] = grid[j] * 2
    rows[i][j] += value
    return grid, rows, grid[j, i], rows[j][i]


@case(U3[4], U2[3])
def test_index_arrays_and_masks(v, i):
    counts = np.zeros(4, int)
    np.add.at(counts, i, 2)
    np.maximum.at(counts, i, v[:3])
    v[i] = [10, 11, 12]
    v[v < 3] = -1
    v[v > 10] += 5
    v[i] += 1
    return v, counts


@case(U3, U3)
def test_a_plain_array_keeps_its_aliases(x, y):
    out = np.zeros((2, 3))
    column, holder = out[:, 1], {"rows": list(out)}

    def fill(target):
        target[0] = x

    fill(column)
    if y > 3:
        out[1] = 7
    holder["rows"][1][2] += y
    return out, column, np.stack(holder["rows"]).T, out.sum()


@case(U3[2, 3])
def test_an_array_like_another_keeps_its_memory_order(m):
    made = np.zeros_like(m.T), np.full_like(m.T, m[0, 0]), np.ones_like(m)
    for array in made:
        array.ravel()[1] = 9
    return made


@refusal("np.max on encrypted values: too many positional", U3[3])
def test_refuses_options_by_position(v):
    return np.max(v, 0, None, True)


@case(U2, U3[2])
def test_an_array_chosen_from_a_collection_changes_in_place(i, v):
    made = np.zeros(2, int)
    rows, named = [made, v + 1, v, v * 2], {0: v, 1: made}
    rows[i] += 3
    rows[i] += rows[3 - i]
    rows[i][1:] *= 2
    named[i % 2] -= v
    return made, v, rows


@case(U3[2])
def test_views_of_a_plain_array_follow_it(v):
    made = np.zeros(2, int)
    _, view = np.broadcast_arrays(v, made)
    made[0] = v[1]
    return view


@case(U3)
def test_an_array_is_itself(x):
    made = np.zeros(2, int)
    return x, np.asarray(made) is made, made[:] is made


@case(U3[3])
def test_accumulators(v):
    total, biased, flags = np.zeros(3, dtype=np.int64), SHARED[:3] + 4, np.zeros(3, bool)
    total += v
    biased *= v
    flags[:] = v
    empty = np.empty_like(v)
    empty.fill(v[0])
    np.multiply(v, 2, out=empty[:3])
    return total, biased, flags, empty


@case(U3[2, 3])
def test_views_share_memory_as_in_numpy(m):
    flat, copied, picked = m.reshape(-1), m.T.reshape(-1), m[[0, 1]]
    scalar = m[0, 0]
    flat[0] = 50
    copied[1] = picked[0, 1] = 60
    m[1] *= 2
    transposed = m.T + 1
    transposed.reshape(-1)[0] = 70
    scalar += 1
    m[:, ::-1].sort()
    return m, flat, copied, picked, scalar, transposed


@case(U3[3], U3)
def test_changes_after_an_early_exit(v, x):
    for i in range(3):
        if v[i] == x:
            return v
        v[i] = 9
    v += 1
    return v


@case(U3, U3)
def test_objects(balance, amount):
    account = Account(balance)
    first = account.withdraw(amount)
    second = first and account.withdraw(1)
    return first, second, account[amount], amount + account


@case(U3, U2)
def test_records_merge(x, i):
    box = Box(x, 9) if x > 2 else Box(0, x)
    point = [Point(1, 2), Point(x, 4), Point(5, 6), Point(7, x)][i]
    if i:
        box.low += 1
    return box.low, box.high, point.y, ({"k": x} if i else {"k": 2})["k"]


@case(U3[3])
def test_nonlocal(v):
    total = 0

    def add(x):
        nonlocal total
        total += x
        return x > 4

    for x in v:
        if x != 1 and add(x):
            break
    return total


@case(U3)
def test_lists_that_only_one_side_sees_or_both_extend(x):
    def digits(n):
        found = []
        for shift in range(3):
            found.append(n >> shift & 1)
        return found

    out = []
    if x > 2:
        out.append(digits(x))
    else:
        out += [[0, x, 0]]
    return out


@case(U3)
def test_containers_that_change_and_are_chosen(x):
    a, b = [1], [2]
    outer = [a]
    if x > 3:
        outer[0] = b
        b[0] = x
    else:
        a[0] = -x
    return outer


@case(U3[2], U3)
def test_a_chosen_array_may_change_once_its_sources_are_dead(v, x):
    items = [x, 1] if x > 2 else [2, x]
    if x > 3:
        v = v + 1
    v[0] = items[0] = 0
    return v, items


@refusal("shares memory", U3[2], U3[2])
def test_refuses_a_change_through_a_chosen_array(a, b):
    chosen = a if a[0] > b[0] else b
    chosen[1] = 0
    return a


@refusal("shares memory", U3[2, 2], ls.uint1)
def test_refuses_a_change_behind_an_encrypted_row(m, i):
    row = m[i]
    m[0, 0] = 9
    return row


@case(U3)
def test_a_change_through_a_chosen_list(x):
    a, b = [1], [2]
    (a if x else b)[0] = 5
    return a


@case(U3)
def test_append_under_a_condition(x):
    out = []
    if x > 3:
        out.append(x)
    return len(out)


@case(U3)
def test_a_set_grows_under_a_condition(x):
    seen = set()
    if x > 3:
        seen.add(1)
    return len(seen)


@refusal("the global calls", U3)
def test_refuses_a_global(x):
    global calls
    if x > 3:
        calls += 1
    return x


@refusal("print would show", U3)
def test_refuses_print(x):
    if x > 3:
        print("large")
    return x


@refusal("not made in the function", U2)
def test_refuses_to_fill_an_outer_array(x):
    SHARED[x] = 1
    return x


@case(U3)
def test_a_heap_grows_under_a_condition(x):
    heap = [3]
    if x > 3:
        heapq.heappush(heap, 1)
    return heap[0]


@refusal("cannot be undone", U3)
def test_refuses_randomness(x):
    return random.getrandbits(2) if x else 0


@refusal("changes an array", U3)
def test_refuses_an_unseen_change_of_an_array(x):
    a = np.arange(3)
    if x > 3:
        np.putmask(a, a > 0, 7)
    return a


@refusal("iterator has advanced", U3)
def test_refuses_next(x):
    numbers = iter(range(5))
    if x > 3:
        next(numbers)
    return next(numbers)


@refusal("iterator has advanced", U3)
def test_refuses_the_rest_of_a_broken_iterator(x):
    numbers = iter(range(5))
    for number in numbers:
        if number == x:
            break
    return sum(numbers)


@refusal("fraction is assigned", ls.fixed(3, 2))
def test_refuses_to_truncate_on_assignment(x):
    out = np.zeros(2, int)
    out[0] = x
    return out


@case(U3[3])
def test_a_list_may_grow_after_an_early_return(v):
    doubled = []
    for x in v:
        if x == 7:
            return 0
        doubled.append(2 * x)
    return sum(doubled)


@case(U3)
def test_an_early_return_keeps_the_shorter_list(x):
    items = [1]
    if x == 7:
        return items
    items.append(x)
    return items


@refusal("'k'", U3)
def test_refuses_a_closure_over_the_variables_of_one_path(x):
    def make():
        def read():
            return k

        k = 1
        if x > 3:
            return read
        k = 2
        return read

    return make()()


@refusal("whether an object has 'entries'", U3)
def test_refuses_an_attribute_that_only_one_side_adds(x):
    class Depth:
        entries = 0

        def __enter__(self):
            self.entries += 1

        def __exit__(self, *exception):
            pass

    depth = Depth()
    if x > 3:
        with depth:
            x = 0
    return depth.entries


@case(U3)
def test_an_effect_in_a_callback(x):
    log = []
    if x > 3:
        np.apply_along_axis(lambda row: log.append(1) or 0, 0, np.ones(2))
    return len(log)


@refusal("iterator has advanced", U3)
def test_refuses_to_unpack_an_older_iterator(x):
    numbers = iter([1, 2])
    if x > 3:
        x, _ = numbers
    return x + sum(numbers)
