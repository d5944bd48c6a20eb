"""Writes encrypted integers as text, and reads them from it."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.control import status
from lutsmith.ir.trace import refuse, unguarded
from lutsmith.strings import layout, patterns, searching, splitting
from lutsmith.values import arithmetic
from lutsmith.values.items import bounds_of
from lutsmith.values.operands import traced
from lutsmith.values.text import EMPTY, Text, text_of
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing, slices

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_BASES = {"": 10, "d": 10, "b": 2, "o": 8, "x": 16, "X": 16}
_PREFIXES = {2: "bB", 8: "oO", 16: "xX"}
_SPECIFICATION = re.compile(
    r"(?:(?P<fill>.)?(?P<alignment>[<>=^]))?(?P<sign>[-+ ]?)(?P<prefix>#?)(?P<zero>0?)"
    r"(?P<width>\d*)(?P<grouping>[,_]?)(?P<type>[bdosxX]?)",
    re.DOTALL,
)


def _digits(number: Any, base: int, count: int) -> list[Any]:
    """From the highest. Halving the count keeps most of the divisions narrow."""
    if count == 1:
        return [number]
    high, low = divmod(number, base ** (count // 2))
    return [*_digits(high, base, count - count // 2), *_digits(low, base, count // 2)]


def _written(magnitude: Any, base: int, letters: str, grouping: str) -> Text:
    least, most = (len(np.base_repr(end, base)) for end in bounds_of(magnitude))
    digits: Any = np.stack([traced(digit) for digit in _digits(magnitude, base, most)])
    symbols = traced(np.array([ord(letter) + 1 for letter in letters[:base]]))
    written = digits + ord("0") + 1 if base <= 10 else symbols[digits]
    alphabet = sum(1 << ord(letter) + 1 for letter in letters[:base])
    is_shown = np.logical_or.accumulate(digits[: most - least] != 0)
    shown = arithmetic.where(is_shown, written[: most - least], 0)
    ids = np.concatenate([shown.ids, written.ids[most - least :]])
    alphabets = (alphabet | EMPTY,) * (most - least) + (alphabet,) * least
    text = Text(str, Traced.new(ids), alphabets, tuple(range(1, most - least + 1)))
    if not grouping:
        return text
    size, parts = 3 if base == 10 else 4, []
    for place in range(most):
        parts.append(layout.slots(text, place, place + 1))
        if (most - 1 - place) % size == 0 and place < most - 1:
            is_there = place >= most - least or choosing.holds(is_shown[place])
            parts.append(layout.only_if(text_of(grouping), is_there))
    return layout.concatenated(str, parts)


def _unsupported(specification: str) -> Any:
    refuse(
        f"the format {specification!r} is not supported on this encrypted value",
        "use a fill, a sign, a width and one of d, b, o and x",
    )


@unguarded
def format_integer(number: Any, specification: str) -> Text:
    parts = _SPECIFICATION.fullmatch(specification)
    if not parts or parts["type"] == "s" or (parts["zero"] and parts["grouping"]):
        return _unsupported(specification)  # type: ignore[no-any-return]
    try:
        format(0, specification)
    except ValueError as error:
        raise status.deliberate(error) from None
    number, base = traced(slices.whole(number)), _BASES[parts["type"]]
    letters = _DIGITS.upper() if parts["type"] == "X" else _DIGITS
    digits = _written(abs(number), base, letters, parts["grouping"])
    is_negative = choosing.holds(number < 0)
    signs = [layout.only_if(text_of("-"), is_negative)]
    if parts["sign"] in ("+", " "):
        signs.append(layout.only_if(text_of(parts["sign"]), choosing.holds(number >= 0)))
    sign = replace(layout.concatenated(str, signs), longest=1)
    prefix = text_of("0" + parts["type"] if parts["prefix"] and base != 10 else "")
    lead = layout.concatenated(str, [sign, prefix])
    alignment = parts["alignment"] or ("=" if parts["zero"] else ">")
    fill, width = parts["fill"] or ("0" if parts["zero"] else " "), int(parts["width"] or 0)
    if width and alignment == "=":
        digits = splitting.justified(digits, width - layout.length_of(lead), fill, ">")
    whole = layout.concatenated(str, [lead, digits])
    return (
        splitting.justified(whole, width, fill, alignment) if width and alignment != "=" else whole
    )


@unguarded
def format_text(text: Text, specification: str) -> Text:
    parts = _SPECIFICATION.fullmatch(specification)
    fields = ("sign", "prefix", "zero", "grouping")
    if not parts or parts["type"] not in ("", "s") or parts["alignment"] == "=":
        return _unsupported(specification)  # type: ignore[no-any-return]
    if any(parts[field] for field in fields):
        _unsupported(specification)
    if not parts["width"]:
        return text
    fill, alignment = parts["fill"] or " ", parts["alignment"] or "<"
    return splitting.justified(text, int(parts["width"]), fill, alignment)


@unguarded
def parse(text: Text, base: Any = 10) -> Any:
    """`int(text, base)`."""
    if type(base) is not int or not 2 <= base <= len(_DIGITS) or text.alphabet >> 129:
        refuse("int needs ASCII text here, and a plain base from 2 to 36", "give such a base")
    digit = f"[{_DIGITS[:base]}{_DIGITS[10:base].upper()}]"
    prefix = f"(0[{_PREFIXES[base]}]_?)?" if base in _PREFIXES else ""
    syntax = rf"\s*[-+]?{prefix}{digit}+(_{digit}+)*\s*"
    pattern = re.compile(syntax if text.kind is str else syntax.encode(), re.ASCII)
    with status.checking():
        is_valid = _is_surely_valid(text, base) or patterns.matches(text, pattern, "fullmatch")
    error = ValueError(f"invalid literal for int() with base {base}")
    status.raise_if(choosing.holds(searching.negation(is_valid)), error)

    def value(symbol: int) -> int:
        return _DIGITS[:base].find(chr(symbol - 1).lower()) if symbol else -1

    values = layout.by_symbol(text, lambda symbol: max(value(symbol), 0))
    is_digit = layout.by_symbol(text, lambda symbol: value(symbol) >= 0)
    total: Any = 0
    for place in range(text.capacity):
        longer = total * base + values[place]
        is_here = choosing.holds(is_digit[place])
        if is_here is not False:
            total = longer if is_here is True else arithmetic.where(is_digit[place], longer, total)
    if type(total) is Traced and text.most < text.capacity:
        total = slices.smaller(total, base**text.most - 1)
    is_negative = searching.contains(text, "-" if text.kind is str else b"-")
    return builtin(total if is_negative is False else arithmetic.where(is_negative, -total, total))


def _is_surely_valid(text: Text, base: int) -> bool:
    digits = sum(1 << ord(letter) + 1 for letter in _DIGITS[:base])
    return text.least > 0 and not text.alphabet & ~(digits | EMPTY)
