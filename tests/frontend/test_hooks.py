"""What Python calls by itself under an encrypted condition has Python's effects, or is refused."""

import array
import collections
import contextlib
import copy
import dataclasses
import decimal
import enum
import fractions
import functools
import itertools
import math
import operator
import types
import typing

import numpy as np
import pytest
from oracle import agrees, case, refusal, refused

import lutsmith as ls

U2, U3 = ls.uint2, ls.uint3
OUTER = np.zeros(2)
latest = 0


class Counting:
    """Counts the calls of its special methods."""

    def __init__(self):
        self.calls = 0

    def count(self, result=None):
        self.calls += 1
        return result

    def __enter__(self):
        return self.count((1, 2))

    def __exit__(self, *exception):
        return self.count(False)

    def __len__(self):
        return self.count(2)

    def __iter__(self):
        yield from self.count((1, 2))

    def __radd__(self, other):
        return self.count(other)

    def __str__(self):
        return self.count("")

    def __hash__(self):
        return self.count(1)

    def __eq__(self, other):
        return self.count(False)

    def __lt__(self, other):
        return self.count(False)

    def __index__(self):
        return self.count(1)

    def __abs__(self):
        return self.count(1)

    def __getattr__(self, name):
        if name != "missing":
            raise AttributeError(name)
        return self.count(1)

    @property
    def size(self):
        return self.count(1)

    @size.setter
    def size(self, value):
        self.count()


def entering(counting):
    with counting as (_, _):
        pass


def unpacking(counting):
    for (_, _), _ in [(counting, 0)]:
        pass


def in_a_class_body(counting):
    class Unused:
        size = len(counting) if counting else 0
        counting.calls += size


def decorating(counting):
    @counting.count
    def unused(a=counting.size, *, b=counting.size):
        pass


def updating(counting):
    counting.size += 1


@pytest.mark.parametrize(
    "use",
    [
        *(entering, unpacking, in_a_class_body, decorating, updating),
        *(len, bool, list, str, hash, abs, range, sorted),
        lambda counting: sum([counting]),
        lambda counting: f"{counting}",
        lambda counting: "%s" % counting,  # noqa: UP031
        lambda counting: {counting: 1},
        lambda counting: [1, 2][counting],
        lambda counting: [*counting],
        lambda counting: 1 in [counting],
        lambda counting: counting != 1,
        lambda counting: min(counting, counting),
        lambda counting: sorted([counting, counting]),
        lambda counting: list(itertools.accumulate([1, counting])),
        lambda counting: counting.missing,
        lambda counting: "{0.size}{0.missing}".format(counting),  # noqa: UP032
        lambda counting: operator.methodcaller("count", result=1)(counting),
        lambda counting: collections.defaultdict(counting.count)[0],
    ],
)
def test_a_hook_has_its_effect_only_on_the_path_taken(use):
    def function(x):
        counting = Counting()
        if x > 3:
            use(counting)
        return counting.calls, x

    agrees(function, U3)


@case(U3)
def test_numpy_calls_the_methods_of_the_objects_in_an_array(x):
    class Sized:
        def __abs__(self):
            self.calls += 1

    sized = Sized()
    sized.calls = 0
    if x > 3:
        np.abs(np.array([sized]))
    return sized.calls


@case(U2, U2)
def test_a_search_stops_comparing_where_python_does(x, y):
    counting = Counting()
    found = x in [1, counting], (x, counting) == (y, 0), any([x, counting])
    return found, counting.calls


@functools.total_ordering
class Clamped:
    def __init__(self, value):
        self.value = value

    def __setattr__(self, name, value):
        super().__setattr__(name, value if value < 6 else 5)

    def __bool__(self):
        return self.value > 1 and self.value != 4

    def __eq__(self, other):
        return self.value == other.value

    def __lt__(self, other):
        return self.value < other.value

    def __radd__(self, other):
        return other + self.value if self else other

    def __rmul__(self, other):
        return other * self.value if self else other

    @property
    def half(self):
        return self.value // 2 if self else 0


class Doubled(Clamped):
    @property
    def half(self):
        return 2 * super().half


@case(U3, U3)
def test_special_methods_branch(a, b):
    first, second = Clamped(a), Doubled(b)
    totals = sum([first, second]), math.prod([first, second]), second.half
    return bool(first), first <= second, first > second, totals


@dataclasses.dataclass(order=True)
class Version:
    major: int
    scale: dataclasses.InitVar[int] = 1
    minor: int = dataclasses.field(default=0, kw_only=True)
    notes: list = dataclasses.field(default_factory=list, compare=False)

    def __post_init__(self, scale):
        if self.major > 5:
            self.minor *= scale


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    value: int
    unit: int = dataclasses.field(default=3, init=False)


@case(U3, U3)
def test_dataclasses(a, b):
    old, new = Version(a, 3, minor=b), Version(b)
    if a > 2:
        new = dataclasses.replace(old, major=Frozen(b).value + Frozen(0).unit, scale=2)
    ordered = [version.minor for version in sorted([old, new, Version(3)])]
    return old == new, old < new, old in [new], max(old, new).minor, ordered


class Slotted:
    __slots__ = ("__total",)

    def __init__(self):
        self.__total = 1

    def add(self, x):
        self.__total += x
        return self.__total


class Tagged(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, value + 1)


@case(U3[3])
def test_containers_with_hooks(v):
    counts, tally = collections.defaultdict(int, a=0), collections.Counter("ab")
    window, order = collections.deque([0, 0], 2), collections.OrderedDict(a=1, b=2)
    chain, tagged, slotted = collections.ChainMap({"a": 1}), Tagged(a=0), Slotted()
    for x, key in zip(v, itertools.chain(order, "a"), strict=True):
        if x > 3:
            counts["a"] += x + tally["none"]
            tally.update("b")
            window.append(x)
            order[key] += 1
            chain["a"] *= 2
            tagged["a"] = slotted.add(x)
    return dict(counts), dict(tally), list(window), dict(order), chain["a"], tagged["a"]


@case(U2)
def test_standard_containers_at_an_encrypted_key(x):
    chain = collections.ChainMap({0: 4, 1: 5}, {2: 6, 3: 7})
    return chain[x], x + 1 in chain, collections.UserDict(chain)[x], collections.UserList(chain)[x]


class Colour(enum.IntEnum):
    RED = 1


T = typing.TypeVar("T")


class Box(typing.Generic[T]):
    def __init__(self, item):
        self.item = item


@contextlib.contextmanager
def adding(totals, x):
    totals[0] += x if x > 4 else 0
    try:
        yield
    finally:
        totals[0] *= 2


@case(U3)
def test_the_standard_library_works_under_a_condition(x):
    totals = [1]
    if x > 2:
        buffer, pair = bytearray(1), collections.namedtuple("Pair", "a b")(1, x)
        buffer[0] += Colour(1).value + int(fractions.Fraction(7, 2) * 2)
        with contextlib.ExitStack() as stack, ls.prefer("pbs"), np.errstate(all="ignore"):
            stack.enter_context(adding(totals, x))
            totals[0] += copy.deepcopy([pair._replace(a=buffer[0])])[0].a + Box[int](x).item
        totals[0] += collections.Counter("aab").most_common(1)[0][1] + len(repr(Frozen(1)))
    return totals


@pytest.mark.parametrize(
    "read",
    [
        operator.itemgetter("a"),
        lambda counts: operator.getitem(counts, "a"),
        lambda counts: "%(a)s" % counts,  # noqa: UP031
        "{a}".format_map,
        lambda counts: types.MappingProxyType(counts)["a"],
        lambda counts: collections.ChainMap(counts)["a"],
    ],
)
def test_a_defaultdict_gains_a_key_under_a_condition(read):
    def function(x):
        counts = collections.defaultdict(int)
        if x > 3:
            read(counts)
        return len(counts)

    agrees(function, U3)


@pytest.mark.parametrize(
    ("make", "change", "cause"),
    [
        (lambda: bytearray(1), lambda b: b.reverse(), "a bytearray is changed"),
        (lambda: bytearray(1), lambda b: memoryview(b).__setitem__(0, 1), "cannot be undone"),
        (lambda: array.array("i", [0]), lambda a: operator.setitem(a, 0, 1), "is changed"),
        (lambda: np.random.default_rng(0), lambda rng: rng.random(), "cannot be undone"),
        (lambda: np.zeros(4), lambda a: a.resize(2, 2), "cannot be undone"),
        (lambda: OUTER, lambda a: setattr(a[:], "flat", 1), "cannot be assigned"),
        (lambda: {Counting(): 0}, dict.clear, "hashing these keys"),
        (lambda: type("Shared", (), {}), lambda kind: setattr(kind, "a", 1), "cannot be assigned"),
    ],
)
def test_refuses_a_change_that_cannot_be_merged(make, change, cause):
    def function(x):
        older = make()
        if x > 3:
            change(older)
        return x

    refused(cause, function, U3)


@refusal("the global latest", U3)
def test_refuses_a_global_that_a_test_assigns(x):
    global latest
    if x > 3 and (latest := 1):
        x = 0
    return x


@case(U2)
def test_a_loop_assigns_a_shared_variable_until_it_breaks(x):
    last = seen = 0

    def scan():
        nonlocal last, seen
        for last in range(4):
            if last == x:
                break
        while (seen := seen + 1) < 4 and ls.bounded(4):
            if seen == x:
                break

    scan()
    return last, seen


@case(U3)
def test_a_deque_grows_and_an_ordered_dict_is_reordered_under_a_condition(x):
    queue, ordered = collections.deque(), collections.OrderedDict(a=1, b=2)
    if x > 3:
        queue.append(1)
        ordered.move_to_end("a")
    return list(queue), list(ordered.items())


@case(U3)
def test_a_class_body_fills_an_older_dict(x):
    names = {}

    class Meta(type):
        @classmethod
        def __prepare__(cls, name, bases):
            return names

    if x > 3:

        class Unused(metaclass=Meta):
            pass

    return len(names)


@refusal("flags of decimal", U3)
def test_refuses_to_read_the_flags_of_decimal(x):
    return x and int(decimal.Decimal(1) / 3), decimal.getcontext().flags[decimal.Inexact]


@refusal("which subclasses Base has", U3)
def test_refuses_to_list_a_class_that_only_one_side_makes(x):
    class Base:
        pass

    if x > 3:

        class Derived(Base):
            pass

    return len(Base.__subclasses__())


@refusal("reads attributes that the function does not", U3)
def test_refuses_an_object_that_counts_every_read(x):
    reads = [0]

    class Watchful:
        def __getattribute__(self, name):
            reads[0] += 1
            return super().__getattribute__(name)

    return x + len([Watchful()] * 2) + reads[0]


@refusal("comparing these items changes something", U2[3])
def test_refuses_to_count_the_comparisons_of_a_sort(v):
    comparisons = [0]

    @dataclasses.dataclass
    class Item:
        value: int

        def __lt__(self, other):
            comparisons[0] += 1
            return self.value < other.value

    return sorted(map(Item, v))[0].value, comparisons
