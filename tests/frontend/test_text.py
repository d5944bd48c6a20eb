"""Each operation on encrypted text, against Python's on short texts of a few letters."""

import itertools
import re

import pytest
from values import assert_same, sizes_of, traced, words

import lutsmith as ls
from lutsmith.base import limits

TEXTS = words("aB ", 3) + words("aB ", 4)[40::2]
TEXTS += ["a1_\n", "\0a", "Ab Cd", "-12", "+1_0", " 7 ", "0x1f", "A1b"]
WITH_GAPS = [s[: n % 3] + "#" + s[n % 3 :] for n, s in enumerate(TEXTS[::3]) if len(s) < 5]
PATTERNS = [*words("aB", 2), " ", "aBa"]


def gapped(s):
    """The same text, in runs with gaps between them."""
    return "".join(c for c in s[:3] if c != "#") + s[3:]


OF_ONE = [
    lambda s: (len(s), bool(s), s[::-1], s[1:], s[:-1], s[-2:], s[::2], s[3:0:-2], s[-9:9]),
    lambda s: (s[0], s[-1]),
    lambda s: (s.lower(), s.upper(), s.swapcase(), s.title(), s.capitalize(), s.casefold()),
    lambda s: (s.isalpha(), s.isdigit(), s.isalnum(), s.isspace(), s.isprintable(), s.isascii()),
    lambda s: (s.islower(), s.isupper(), s.istitle(), s.isidentifier(), s.isdecimal()),
    lambda s: (s.strip(), s.lstrip("a"), s.rstrip("B "), s.strip("")),
    lambda s: (s.split(), s.split(" "), s.split("a", 1), s.split(None, 1), s.split("aa")),
    lambda s: (s.rsplit(), s.rsplit("a", 1), s.rsplit("aa"), s.partition("B"), s.rpartition("aB")),
    lambda s: (
        s.replace("a", ""),
        s.replace("a", "xy"),
        s.replace("aa", "b"),
        s.replace("aB", "Ba"),
    ),
    lambda s: (s.replace("", "-"), s.replace("a", "b", 1), s.replace("aa", "xy", 0)),
    lambda s: (s.find("aB"), s.rfind("a"), s.count("aa"), s.count(""), s.find(""), "Ba" in s),
    lambda s: (
        s.find("a", 1),
        s.find("", 3),
        s.count("a", -2),
        s.rfind("", 1, 2),
        s.find("B", 2, 1),
    ),
    lambda s: (s.index("B"), s.rindex("a")),
    lambda s: (s.startswith(("a", "Ba")), s.endswith("aa"), s.endswith(""), s.startswith("", 2)),
    lambda s: (s.removeprefix("a"), s.removesuffix("Ba"), s * 2, 0 * s, s + "é"),
    lambda s: (s.zfill(4), s.center(6, "*"), s.center(5), s.ljust(3), s.rjust(4, "0"), f"{s:^6}|"),
    lambda s: (s == "aB", s != "", s < "aB", s >= "B", s == 3, s in ("a", "BB"), s in {"aa": 1}),
    lambda s: (list(s), sorted(s), set(s), [ord(c) for c in s], s.encode(), max(s, default="")),
    lambda s: (s.translate({97: "xy", 32: None}), re.sub("[^a-z]+", "", s), re.sub(r"\s", "_", s)),
    lambda s: int(s),
    lambda s: int(s, 16),
    lambda s: ord(s),
    lambda s: (f"{1}{s}", "<%s|%3s>" % (s, s), "-".join(s), s.join("xyz")),  # noqa: UP031
]


@pytest.mark.parametrize("operation", OF_ONE)
@pytest.mark.parametrize(
    ("layout", "texts"),
    [(str, TEXTS), (gapped, [*WITH_GAPS, "##a#", *TEXTS[-8:]])],
    ids=["dense", "gapped"],
)
def test_an_operation_on_one_text(operation, layout, texts):
    def function(s):
        return operation(layout(s))

    assert_same(traced(function, ls.text(5)), function, zip(texts))


OF_TWO = [
    lambda s, p: (s == p, s < p, s <= p, p in s, s + p, (s + p)[::-1], p + s == s + p),
    lambda s, p: (s.find(p), s.rfind(p), s.count(p), s.startswith(p), s.endswith(p), s.find(p, 2)),
    lambda s, p: (s.replace(p, "x"), s.replace("a", p), s.strip(p), s.removesuffix(p), p.join(s)),
    lambda s, p: (s.split(p), s.partition(p), s.rsplit(p, 1)),
    lambda s, p: ("aBa".find(p), p in "BaaB", max(s, p), s if len(p) > 1 else p),
]


@pytest.mark.parametrize("function", OF_TWO)
def test_an_operation_on_two_texts(function):
    calls = itertools.product([*words("aB", 3), "aaaa", "aBaB", "BaBa", "aaBa"], PATTERNS)
    assert_same(traced(function, ls.text(4), ls.text(3)), function, calls)


WITH_NUMBERS = [
    lambda s, i, j: (s[i:j], s[i:], s[:j], s[i:j:-1], s[i : i + 2], "abc"[i:j], s * i, s.zfill(i)),
    lambda s, i, j: s[i] + "xyz"[j],
    lambda s, i, j: (s.find("a", i, j), s.count("", i, j), s.replace("a", "", i), s.split("B", j)),
]


@pytest.mark.parametrize("function", WITH_NUMBERS)
def test_encrypted_places_and_counts(function):
    place, places = ls.integer(-4, 4), range(-4, 5)
    calls = itertools.product(["", "a", "aBa"], places, places)
    assert_same(traced(function, ls.text(3), place, place), function, calls)


def test_bytes():
    def function(b, c):
        return b + c, b[::-1], c.find(b), 97 in b, b.upper(), b < c, bytes(x ^ 1 for x in b), sum(b)

    calls = itertools.product([b"", b"\0", b"a\xff", b"ab"], [b"abc", b"a\xff\0"])
    assert_same(traced(function, ls.bytes(up_to=2), ls.bytes(3)), function, calls)


@pytest.mark.parametrize(
    "write",
    [
        lambda n: (str(n), repr(n), bin(n), hex(n), oct(n), bin(n)[2:], str(n)[::-1]),
        lambda n: f"{n:8}|{n:<+6}|{n:08d}|{n:#06x}|{n:,}|{n:_b}|{n:*^9X}|{n: }",
        lambda n: "%d %5d %-5d| %05d %x %s%%" % (n, n, n, n, n, n),  # noqa: UP031
        lambda n: (int(str(n)), f"{n > 0}", chr(n % 300)),
    ],
)
@pytest.mark.parametrize("bits", [8, 21])
def test_integers_as_text(write, bits):
    ends = [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1]
    numbers = [
        n for n in (0, 1, -1, 9, 10, -10, 99, 100, 1000, -12345, *ends) if ends[0] <= n <= ends[1]
    ]
    assert_same(traced(write, ls.sint(bits)), write, zip(numbers))


EXPRESSIONS = [
    *(
        "",
        "a",
        "a*B",
        "(a|B )+",
        "[^a]{2,3}",
        "a??B+?",
        r"^a|B$",
        r"\ba\b",
        r"a\B",
        r"\Aa*\Z",
        "a.$",
    ),
    *(
        "(?i)b+",
        "(?s)a.",
        "(?m)^B$",
        r"(?=.*B)a",
        r"(?!a)\w+",
        r"(a(?=B)|B(?!a))+",
        "(a*)*B",
        "(?i:A)B",
    ),
]


@pytest.mark.parametrize("pattern", EXPRESSIONS)
def test_a_regular_expression(pattern):
    def function(s):
        searches = re.match, re.search, re.fullmatch
        return [search(pattern, s) is not None for search in searches]

    texts = words("aB ", 3) + words("aB\n", 3) + ["aaaB", "B\nB\n"]
    assert_same(traced(function, ls.text(4)), function, zip(texts))


def test_an_automaton_is_minimal():
    def function(s):
        return bool(re.fullmatch("(a|b)*abb|(a|b)*a(b)(b)", s))

    # Three states for the progress through "abb", one after it, and one after any other letter.
    assert "tensor<5x129x" in ls.compile(function, ls.text(8)).mlir


@pytest.mark.parametrize(
    ("cause", "function"),
    [
        ("refers to a group", lambda s: bool(re.match(r"(a)\1", s))),
        ("looks behind", lambda s: bool(re.search("(?<=a)b", s))),
        ("match of a pattern", lambda s: re.match("a", s).group()),
        ("more than 64 states", lambda s: bool(re.fullmatch(".*a.{7}", s))),
        ("expandtabs is not supported", lambda s: s.expandtabs()),
        ("not an integer", lambda s: f"{[s]}"),
    ],
)
def test_a_refusal_has_a_suggestion(cause, function, monkeypatch):
    monkeypatch.setattr(limits, "AUTOMATON_STATES", 64)  # To give up sooner.
    with pytest.raises(ls.CompileError, match=cause) as caught:
        ls.compile(function, ls.text(30))
    assert caught.value.suggestion


def test_the_length_of_a_text_changes_no_size():
    circuit = ls.compile(lambda s: s.rstrip() + "!", ls.text(3))
    sizes = set()
    for text in ("", "a ", "abc"):
        result = circuit.run(argument := circuit.encrypt(text))
        assert circuit.decrypt(result) == text.rstrip() + "!"
        sizes.add((sizes_of(argument), sizes_of(result)))
    assert len(sizes) == 1


@pytest.mark.parametrize("old, new", [("ab", "xyz"), ("aa", "bbbb"), ("aba", "abab"), ("ab", "ba")])
def test_a_longer_replacement_moves_what_follows(old, new):
    def replaced(s):
        return s.replace(old, new), ("b" + s + "ab").replace(old, new, 2)

    assert_same(traced(replaced, ls.text(7)), replaced, zip(words("ab", 7)[::3]))


def test_a_compiled_pattern_has_its_methods():
    pattern = re.compile("a+B")

    def searched(s):
        return bool(pattern.search(s)), bool(pattern.match(s)), pattern.fullmatch(s) is None

    assert_same(traced(searched, ls.text(4)), searched, zip(words("aB", 4)))


@pytest.mark.parametrize("order", ["big", "little"])
@pytest.mark.parametrize("signed", [False, True])
def test_integers_from_bytes_and_back(order, signed):
    def read(data):
        return int.from_bytes(data, order, signed=signed)

    def write(number):
        return number.to_bytes(2, order, signed=signed)

    datas = [b"", b"\x80", b"\x7f", b"\x00\xff", b"\xff\x00", b"\x81\x02\xfe"]
    assert_same(traced(read, ls.bytes(up_to=3)), read, zip(datas))
    assert_same(traced(read, ls.list(ls.uint9, 2)), read, zip([[200, 1], [1, 255], [256, 0]]))
    numbers = [0, -1, 258, 2**15 - 1, 2**15, -(2**15), -(2**15) - 1, 2**16 - 1, 2**16]
    assert_same(traced(write, ls.int18), write, zip(numbers))
