"""Cuts a text into parts, and joins parts into a text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.control import status
from lutsmith.control.branching import Condition, all_of, any_of
from lutsmith.strings import layout, letters, searching
from lutsmith.strings.searching import is_plain
from lutsmith.values import arithmetic, tables
from lutsmith.values.items import Run, bounds_of
from lutsmith.values.operands import traced
from lutsmith.values.text import EMPTY, Text, padded, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import choosing, sequences, slices


def _is_among(text: Text, characters: Any) -> Any:
    if characters is None:
        return layout.flags(text, lambda character: character.isspace())
    if is_plain(characters):
        return layout.flags(text, lambda character: character in characters)
    return np.any(text.symbols[:, None] == text_of(characters).symbols, axis=1)


def strip(text: Text, characters: Any, left: bool, right: bool) -> Text:
    if not (text := layout.dense(text)).capacity:
        return text
    stays = layout.filled(text) & ~_is_among(text, characters)
    if right:
        text = layout.masked(text, np.logical_or.accumulate(stays[::-1])[::-1], is_prefix=True)
    if left:
        text = layout.shifted(text, np.sum(~np.logical_or.accumulate(stays)), text.capacity)
    return text


def _parts(text: Text, part: Callable[[int], tuple[Any, Any]], count: Any, least: int) -> Any:
    """`part(k)` gives the slots of a part and the first of them. Each takes `least` slots."""

    def cut(number: int) -> Text:
        belongs, first = part(number)
        first = slices.smaller(slices.larger(first, number * least), text.capacity)
        moved = layout.shifted(layout.masked(text, belongs), first, text.capacity)
        return replace(moved, starts=())

    return sequences.made([], [sequences.trimmed([*map(cut, range(bounds_of(count)[1]))], count)])


def _split_words(text: Text, most: Any) -> Any:
    is_filled = layout.filled(text)
    in_word = is_filled & ~_is_among(text, None)
    numbers: Any = np.cumsum(in_word & ~np.concatenate([[False], in_word[:-1]]))
    numbers = arithmetic.within(numbers, 0, (text.capacity + 1) // 2)
    if bounds_of(most)[1] >= 0:
        is_rest = (numbers > most) & (most >= 0)
        in_word, numbers = in_word | is_rest, np.where(is_rest, most + 1, numbers)
    count = slices.smaller(numbers[-1], (text.capacity + 1) // 2)
    return _parts(text, lambda k: (in_word & (numbers == k + 1), np.sum(numbers <= k)), count, 2)


def _require_separator(separator: Any) -> Any:
    length = layout.length_of(text_of(separator))
    status.require(choosing.holds(length > 0), ValueError("empty separator"))
    return length


def split(text: Text, sep: Any = None, maxsplit: Any = -1) -> Any:
    text, most = padded(layout.dense(text), 0, not text.capacity), slices.whole(maxsplit)
    if sep is None:
        return _split_words(text, most)
    length = _require_separator(sep)
    found, covered = searching.separate_matches(text, sep, most)
    least = max(bounds_of(length)[0], 1)
    numbers = np.cumsum(found[:-1])
    cuts = slices.smaller(numbers[-1], text.capacity // least)
    cuts = slices.smaller(cuts, most) if bounds_of(most)[0] >= 0 else cuts

    def part(k: int) -> tuple[Any, Any]:
        return ~covered & (numbers == k), np.sum(numbers < k) + length if k else 0

    return _parts(text, part, cuts + 1, least)


def split_from_end(text: Text, sep: Any = None, maxsplit: Any = -1) -> Any:
    backwards = sep and sep[::-1] if sep is None or is_plain(sep) else _reversed(sep)
    run = sequences.dense(split(layout.reversed_text(text), backwards, maxsplit))
    parts = Run(tuple(map(_reversed, run.slots)), run.length)
    return sequences.made([], sequences.reversed_runs([parts]))


def _reversed(value: Any) -> Text:
    return layout.reversed_text(text_of(value))


def partition(text: Text, separator: Any, from_end: bool) -> tuple[Text, Text, Text]:
    length = _require_separator(separator)
    place = (searching.find_last if from_end else searching.find)(text, separator)
    is_found = choosing.holds(place >= 0)
    nowhere = 0 if from_end else text.capacity
    stop = slices.larger(arithmetic.where(place >= 0, place, nowhere), 0)
    start = slices.larger(arithmetic.where(place >= 0, place + length, nowhere), 0)
    middle = layout.only_if(text_of(separator), is_found)
    return layout.sliced(text, slice(stop)), middle, layout.sliced(text, slice(start, None))


def joined(separator: Text, entries: Sequence[tuple[Condition, Any]]) -> Text:
    parts, is_later = [], False
    for is_there, item in entries:
        parts.append(layout.only_if(separator, all_of(is_later, is_there)))
        parts.append(layout.only_if(text_of(item), is_there))
        is_later = any_of(is_later, is_there)  # type: ignore[assignment]
    return layout.concatenated(separator.kind, parts)


def replaced(text: Text, old: Any, new: Any, count: Any = -1) -> Text:
    is_all = type(count) is int and count < 0
    if is_all and is_plain(old) and is_plain(new) and len(old) == 1:
        return letters.mapped(text, lambda character: new if character == old else character)
    text, before, after = layout.dense(text), text_of(old), layout.dense(text_of(new))
    found, covered = searching.separate_matches(text, old, count)
    if 0 < (size := before.least) == before.capacity <= after.least == after.capacity:
        text = _overwritten(text, found, layout.slots(after, 0, size))
        ends = np.concatenate([np.zeros(size - 1, bool), found])
        return layout.spliced(text, ends, size, layout.slots(after, size))
    rest = layout.masked(text, ~covered)
    # Each slot becomes a run for the new text, and a run for its own character.
    inserts = arithmetic.where(found[:, None], after.symbols, 0)
    kept = padded(rest, 0, 1)
    size = after.capacity + 1
    ids = np.column_stack([inserts.ids, kept.symbols.ids]).ravel()
    open_alphabets = tuple(alphabet | EMPTY for alphabet in after.alphabets)
    alphabets = tuple(a for own in kept.alphabets for a in (*open_alphabets, own))
    starts = sorted({*range(size, len(ids), size), *range(size - 1, len(ids), size)} - {0})
    matches = text.capacity // before.least if before.least else text.capacity + 1
    matches = min(matches, bounds_of(count)[1]) if bounds_of(count)[0] >= 0 else matches
    longest = text.capacity + matches * max(after.capacity - before.least, 0)
    return Text(text.kind, Traced.new(ids), alphabets, tuple(starts), longest=longest)


def _overwritten(text: Text, found: Any, new: Text) -> Text:
    """The new text is as long as the old one, so nothing moves."""
    if not text.capacity:
        return text
    starts = np.concatenate([np.zeros(new.capacity - 1, bool), found[:-1]])
    offsets = sliding_window_view(starts, new.capacity)[:, ::-1]
    # The matches do not overlap, so each slot has one offset at most.
    numbers = np.arange(1, new.capacity + 1)
    which = arithmetic.within(traced(np.sum(offsets * numbers, axis=1)), 0, new.capacity)
    options = np.column_stack([text.symbols, np.broadcast_to(new.symbols, offsets.shape)])
    symbols = tables.read_private(traced(options), np.arange(text.capacity), [which])
    alphabets = tuple(alphabet | new.alphabet for alphabet in text.alphabets)
    return Text(text.kind, symbols, alphabets)


def justified(text: Text, width: Any, fill: Any, alignment: str) -> Text:
    """`alignment` is one of `<`, `>` and `^` as in a format, or `c` for `center`."""
    filler, width = text_of(fill), slices.whole(width)
    status.require(
        choosing.holds(layout.length_of(filler) == 1),
        TypeError("The fill character must be exactly one character long"),
    )
    filler = layout.slots(layout.dense(filler), 0, 1)
    spare = slices.larger(width - layout.length_of(text), 0)
    halves = {"<": 0, ">": spare, "^": spare // 2, "c": spare // 2 + (spare & width & 1)}
    left = halves[alignment]
    right = 0 if alignment == ">" else spare - left
    parts = [layout.repeated(filler, left), text, layout.repeated(filler, right)]
    longest = max(text.most, bounds_of(width)[1])
    return replace(layout.concatenated(text.kind, parts), longest=longest)


def zero_filled(text: Text, width: Any) -> Text:
    zero, signs = ("0", "+-") if text.kind is str else (b"0", b"+-")
    text = layout.dense(text)
    has_sign = choosing.holds(np.any(_is_among(layout.slots(text, 0, 1), signs)))
    if has_sign is False:
        return justified(text, width, zero, ">")
    skipped = 1 if has_sign is True else Traced.of(has_sign, ())
    sign = layout.only_if(layout.slots(text, 0, 1), has_sign)
    digits = justified(layout.shifted(text, skipped, text.capacity), width - skipped, zero, ">")
    longest = max(text.most, bounds_of(width)[1])
    return replace(layout.concatenated(text.kind, [sign, digits]), longest=longest)
