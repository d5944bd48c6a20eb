"""A refusal speaks in the user's terms, and what it suggests compiles and agrees with Python."""

import math
import re
from collections import deque

import pytest
from values import assert_same, lists, traced, words

import lutsmith as ls
from lutsmith.base import limits

INTERNAL_NAMES = re.compile(r"\b(Traced|Opaque|Items|Run|Choice|Text|WideFloat|Quotient)\b")
# Each type has too many values for a table of the whole function, which would hide the refusal.
LIST = ls.list(ls.uint8, up_to=3), lists([0, 1, 200], 3)
TEXT = ls.text(4), words("a1 ", 3)
NUMBER = ls.uint32, [0, 1, 2, 6, 7, 1000, 2**32 - 1]


def unbounded(n):
    while n % 3:
        n ^= n >> 1
    return n


def bounded(n):
    while ls.bounded(8) and n % 3:
        n ^= n >> 1
    return n


def validated(n):
    if n > 6:
        raise ValueError("too many")
    return [0] * n


def deleting_by_steps(v):
    del v[::2]
    return v


def windowed(v):
    return list(deque(v, maxlen=2))


def changing_in_a_loop(v):
    for x in reversed(v):
        v.append(x)
    return v


def changing_a_copy(v):
    for x in reversed(v.copy()):
        v.append(x)
    return v


# What is refused, its argument, words of the suggestion, and the function that follows it.
CASES = {
    "set order": (lambda v: list(set(v)), LIST, "sorted(items)", lambda v: sorted(set(v))),
    "repeats": (lambda v: [*set(v)], LIST, "dict.fromkeys", lambda v: list(dict.fromkeys(v))),
    "unbounded loop": (unbounded, NUMBER, "ls.bounded(8)", bounded),
    "capacity": (lambda n: [0] * n, NUMBER, "raise an exception first", validated),
    "long text": (lambda n: "ab" * n, NUMBER, "narrow", lambda n: "ab" * min(n, 3)),
    "iterator": (
        lambda v: (next(rest := (x for x in v if x), 0), next(rest, 0)),
        LIST,
        "make a list",
        lambda v: (next(rest := iter([x for x in v if x]), 0), next(rest, 0)),
    ),
    "changed list": (changing_in_a_loop, LIST, "a copy", changing_a_copy),
    "deleted slice": (deleting_by_steps, LIST, "build a new list", lambda v: v[1::2]),
    "slice step": (
        lambda v: v[:: v[0] % 2 + 1],
        LIST,
        "a range with that step",
        lambda v: [v[i] for i in range(0, len(v), v[0] % 2 + 1)],
    ),
    "range step": (
        lambda n: list(range(0, 3, n % 3 - 1)),
        NUMBER,
        "test its sign",
        lambda n: list(range(0, 3, step)) if (step := n % 3 - 1) > 0 else [],
    ),
    "maxlen": (windowed, LIST, "slice it", lambda v: v[-2:]),
    "join": (lambda v: ",".join(v), LIST, "map(str, items)", lambda v: ",".join(map(str, v))),
    "wide chr": (lambda n: chr(n), NUMBER, "% 256", lambda n: chr(n % 256)),
    "wide float": (lambda n: n / 7, NUMBER, "int(a / b)", lambda n: int(n / 7)),
    "wide power": (lambda n: int(n**1.5), NUMBER, "math.isqrt", lambda n: math.isqrt(n**3)),
    "encrypted pattern": (
        lambda s: bool(re.search(s, "a1 a")),
        TEXT,
        "`in`",
        lambda s: s in "a1 a",
    ),
    "substitution": (
        lambda s: re.sub("a1", "-", s),
        TEXT,
        "use replace",
        lambda s: s.replace("a1", "-"),
    ),
    "encrypted format": (
        lambda s: f"{s:>{len(s) + 1}}",
        TEXT,
        "rjust",
        lambda s: s.rjust(len(s) + 1),
    ),
    "identity": (lambda v: v[0] is v[1], LIST, "use ==", lambda v: v[0] == v[1]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_refusal_suggests_what_works(name, monkeypatch):
    monkeypatch.setattr(limits, "UNBOUNDED_ITERATIONS", 50)  # To give up sooner.
    function, (type, values), advice, rewritten = CASES[name]
    with pytest.raises(ls.CompileError) as caught:
        ls.compile(function, type)
    assert advice in caught.value.suggestion
    assert caught.value.file == __file__
    assert not INTERNAL_NAMES.search(str(caught.value))
    assert_same(traced(rewritten, type), rewritten, zip(values))
