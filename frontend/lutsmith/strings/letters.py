"""Case, and the tests of what characters a text has. Python's own methods fill the tables."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.ir.trace import refuse
from lutsmith.strings import automata, layout
from lutsmith.values.text import EMPTY, UNKNOWN, Text, chosen_among, codes_of, members
from lutsmith.values.traced import Traced

_OF_EVERY_CHARACTER = (
    *("isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isnumeric"),
    *("isprintable", "isspace"),
)
TESTS = (*_OF_EVERY_CHARACTER, "isidentifier", "islower", "istitle", "isupper")


def mapped(text: Text, function: Callable[[Any], Any]) -> Text:
    """With each character replaced by the text that the function gives for it."""
    images = {
        symbol: [code + 1 for code in codes_of(function(text.character(symbol)))] if symbol else []
        for symbol in members(text.alphabet)
    }
    lengths = {len(image) for symbol, image in images.items() if symbol} or {0}
    if not (size := max(lengths)):
        return layout.slots(text, 0, 0)
    rows = {symbol: image + [0] * (size - len(image)) for symbol, image in images.items()}

    def column(place: int) -> Any:
        return layout.by_symbol(text, lambda symbol: rows[symbol][place]).ids

    def alphabets(own: int) -> list[int]:
        return [layout.union([1 << rows[s][place] for s in members(own)]) for place in range(size)]

    known = {own: alphabets(own) for own in set(text.alphabets)}
    starts = text.starts if len(lengths) == 1 else range(1, text.capacity)
    return Text(
        text.kind,
        Traced.new(np.column_stack([column(place) for place in range(size)]).ravel()),
        tuple(alphabet for own in text.alphabets for alphabet in known[own]),
        tuple(start * size for start in starts),
        longest=text.longest and text.longest * size,
    )


def _check_simple_case(text: Text) -> None:
    for character in map(text.character, members(text.alphabet & ~EMPTY)):
        if character == "Σ":  # Its small form depends on where it stands in a word.
            refuse("the case of text that may hold Σ is not supported", "use ASCII text")


def in_case(text: Text, method: str) -> Text:
    _check_simple_case(text)
    return mapped(text, lambda character: getattr(character, method)())


def capitalized(text: Text) -> Text:
    text = layout.dense(text)
    first, rest = layout.slots(text, 0, 1), layout.slots(text, 1)
    parts = [in_case(first, "capitalize"), in_case(rest, "lower")]
    result = layout.concatenated(text.kind, parts)
    return replace(result, starts=()) if result.capacity == text.capacity else result


def _is_cased(character: Any) -> bool:
    return bool(character.islower() or character.istitle())


def titled(text: Text) -> Text:
    text = layout.dense(text)
    small, large = in_case(text, "lower"), in_case(text, "title")
    if not small.capacity == large.capacity == text.capacity:
        refuse("title is not supported on text that may hold ligatures", "use ASCII text")
    follows = np.concatenate([[False], layout.flags(text, _is_cased)])[:-1]
    result = chosen_among([small, large], lambda options: np.where(follows, *options))
    return replace(result, starts=(), outline=UNKNOWN)


def _summary(seen: Any, character: Any, method: str) -> Any:
    """A short text that the test cannot tell from `seen + character`, whatever follows."""
    text = seen + character
    as_kind: Any = str if type(text) is str else str.encode
    if method in _OF_EVERY_CHARACTER or method == "isidentifier":
        good = next(c for c in map(as_kind, "a0 ") if getattr(c, method)())
        return good if getattr(text, method)() else None
    cased = as_kind("a" if method == "islower" else "A")
    if not any(map(_is_cased, (text[at : at + 1] for at in range(len(text))))):
        return text[:0]
    if not getattr(text, method)():
        return None
    return cased if method != "istitle" or _is_cased(character) else cased + as_kind(" ")


def test(text: Text, method: str) -> Any:
    def step(seen: Any, character: Any) -> Any:
        return None if seen is None else _summary(seen, character, method)

    def passes(seen: Any) -> bool:
        return seen is not None and getattr(seen, method)()

    return automata.accepts(text, text.kind(), step, passes)
