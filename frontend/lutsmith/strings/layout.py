"""Where the characters of a text lie: its length, its items and its slices."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lutsmith.control.branching import Condition
from lutsmith.ir.graph import ZERO
from lutsmith.ir.trace import current, unguarded
from lutsmith.values import arithmetic, tables
from lutsmith.values.choices import Choice
from lutsmith.values.items import bounds_of, check_capacity
from lutsmith.values.operands import traced
from lutsmith.values.text import EMPTY, UNKNOWN, Text, members, text_of
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing, sequences, slices


def union(alphabets: Sequence[int]) -> int:
    return functools.reduce(operator.or_, alphabets, 0)


def by_symbol(text: Text, function: Callable[[int], int]) -> Any:
    """A table of each slot's symbol. A slot for which it has one answer costs nothing."""
    answers = {symbol: int(function(symbol)) for symbol in members(text.alphabet)}
    own = {alphabet: {answers[s] for s in members(alphabet)} for alphabet in set(text.alphabets)}
    result = traced(np.array([min(own[alphabet]) for alphabet in text.alphabets], np.int64))
    if varying := [at for at, alphabet in enumerate(text.alphabets) if len(own[alphabet]) > 1]:
        index, filler = text.values[varying], min(answers.values())
        low, high = index.node().interval
        offset = int(text.holds_codes)
        table = np.array([[answers.get(at + offset, filler) for at in range(high + 1)]])
        index = index if low >= 0 else np.maximum(index, 0)
        result.ids[varying] = tables.read_public(table, np.zeros(len(varying), int), [index]).ids
    return result


def flags(text: Text, test: Callable[[Any], Any]) -> Any:
    """Which slots hold a character that passes the test."""
    found = by_symbol(text, lambda symbol: bool(symbol and test(text.character(symbol))))
    return found.retyped("boolean")


def filled(text: Text) -> Any:
    return flags(text, lambda _: True)


@unguarded
def length_of(text: Text) -> Any:
    if not (open_slots := [at for at, own in enumerate(text.alphabets) if own & EMPTY]):
        return text.capacity
    graph = current().graph
    total = np.sum(filled(text)[open_slots]) + text.least
    node = graph.within("narrow", total.node(), 0, text.most) if text.longest else total.node()
    # Each computation of it is then known to be the same number.
    number = graph.value_number("length", text.values.ids.tobytes())
    node = graph.binary("add", node, graph.scalar(0))
    node.value_number = number
    return slices.simplest(Traced.of(node, ()))


def runs(text: Text) -> list[Text]:
    """Those that the gaps really part."""
    gaps = [start for start in text.starts if text.alphabets[start - 1] & EMPTY]
    ends = itertools.pairwise([0, *gaps, text.capacity])
    return [slots(text, start, stop) for start, stop in ends] if gaps else [text]


def slots(text: Text, start: int, stop: int | None = None) -> Text:
    alphabets = text.alphabets[start:stop]
    starts = tuple(at - start for at in text.starts if 0 < at - start < len(alphabets))
    return replace(
        text, values=text.values[start:stop], alphabets=alphabets, starts=starts, outline=UNKNOWN
    )


def concatenated(kind: type, parts: Sequence[Text]) -> Text:
    outline = "".join(part.outline for part in parts).replace(UNKNOWN * 2, UNKNOWN)
    if len(parts := [part for part in parts if part.capacity]) <= 1:
        return parts[0] if parts else text_of(kind())
    as_codes = kind is bytes and all(part.least == part.capacity for part in parts)
    ids = [(codes(part) if as_codes else part.symbols).ids for part in parts]
    starts, offset = [], 0
    for part in parts:
        starts += [offset + start for start in ((0, *part.starts) if offset else part.starts)]
        offset += part.capacity
    alphabets = tuple(alphabet for part in parts for alphabet in part.alphabets)
    gaps = tuple(start for start in starts if alphabets[start - 1] & EMPTY)
    longest = sum(part.most for part in parts)
    longest_or_none = longest if longest < len(alphabets) else None
    values = Traced.new(np.concatenate(ids))
    return Text(kind, values, alphabets, gaps, as_codes, longest_or_none, outline)


def codes(text: Text) -> Any:
    """Of a text without empty slots."""
    return text.values if text.holds_codes else text.values - 1


def masked(text: Text, keeps: Any, is_prefix: bool = False) -> Text:
    """With the other slots emptied. `is_prefix` says that this opens no gap inside a run."""
    if not text.capacity:
        return text
    return replace(
        text,
        values=arithmetic.where(keeps, text.symbols, 0),
        alphabets=tuple(alphabet | EMPTY for alphabet in text.alphabets),
        starts=text.starts if is_prefix else tuple(range(1, text.capacity)),
        holds_codes=False,
        outline=UNKNOWN,
    )


def only_if(text: Text, condition: Condition) -> Text:
    if isinstance(condition, bool):
        return text if condition else text_of(text.kind())
    starts = {*text.starts}
    return replace(masked(text, Traced.of(condition, (), "boolean")), starts=tuple(sorted(starts)))


def _rearranged(text: Text, number: Any, source: Callable[[int], Any], capacity: int) -> Text:
    """`source(number)` gives, for each new slot, the slot to take. Outside the text is empty."""
    low, high = bounds_of(number)
    places = np.array([source(value) for value in range(low, high + 1)]).reshape(-1, capacity)
    is_inside = (places >= 0) & (places < text.capacity)
    places = np.where(is_inside, places, text.capacity)
    as_codes = text.holds_codes and bool(is_inside.all())
    ids = np.append((text.values if as_codes else text.symbols).ids, ZERO)[places]
    known = (*text.alphabets, EMPTY)
    alphabets = tuple(union([known[at] for at in set(column)]) for column in places.T.tolist())
    result = ids[0].copy()
    if (varies := (ids != ids[0]).any(axis=0)).any():
        options = list(Traced.new(ids[:, varies]))
        result[varies] = tables.read_among(options, number - low if low else number).ids
    return Text(text.kind, Traced.new(result), alphabets, holds_codes=as_codes)


def _joined(a: Text, b: Text, number: Any, length: Callable[[int], int], most: int) -> Text:
    """The first `length(number)` slots of one text, and then the other."""
    places = np.arange(min(a.capacity + b.capacity, most))

    def source(value: int) -> Any:
        return np.where(places < length(value), places, places - length(value) + a.capacity)

    return _rearranged(concatenated(a.kind, [a, b]), number, source, len(places))


def _closed(parts: Sequence[Text], most: int) -> Text:
    """Joins halves, so that one length decides where a whole half goes."""
    if len(parts) == 1:
        return slots(parts[0], 0, most)
    a, b = _closed(parts[: len(parts) // 2], most), _closed(parts[len(parts) // 2 :], most)
    return _joined(a, b, length_of(a), int, most)


def spliced(text: Text, marks: Any, spacing: int, extra: Text) -> Text:
    """A dense text, with a full one after each marked character. Marks are `spacing` apart or more.

    So a block of that many slots has one at most, and where a block goes depends only on how many
    came before it.
    """
    more = extra.capacity

    def block(start: int, size: int) -> tuple[Text, Any]:
        def source(place: int) -> Any:
            inserted = [*range(place), *range(size, size + more), *range(place, size)]
            return inserted if place else [*range(size), *[-1] * more]

        own = traced(marks[start : start + size])
        place = arithmetic.within(np.sum(own * np.arange(1, size + 1)), 0, size)
        both = concatenated(text.kind, [slots(text, start, start + size), extra])
        return _rearranged(both, place, source, size + more), arithmetic.within(np.sum(own), 0, 1)

    def blocks(start: int, size: int) -> tuple[Text, Any]:
        if size <= spacing:
            return block(start, size)
        half = -(-size // spacing) // 2 * spacing
        (a, before), (b, after) = blocks(start, half), blocks(start + half, size - half)
        most = a.capacity + b.capacity
        return _joined(a, b, before, lambda count: half + more * count, most), before + after

    if not more or text.capacity < spacing:
        return text
    return slots(blocks(0, text.capacity)[0], 0, text.capacity + text.capacity // spacing * more)


@unguarded
def dense(text: Text) -> Text:
    """As one run."""
    if len(parts := runs(text)) == 1 or not text.most:
        whole = slots(text, 0, text.most) if text.most < text.capacity else text
        return replace(whole, starts=(), longest=None)
    result = _closed([replace(part, starts=(), longest=None) for part in parts], text.most)
    known = tuple(own & ~(at < text.least) for at, own in enumerate(result.alphabets))
    return replace(result, alphabets=known, outline=text.outline)


def shifted(text: Text, by: Any, capacity: int) -> Text:
    """A dense text without its first characters, in at most so many slots."""
    low, high = bounds_of(by)
    if (capacity := min(capacity, text.capacity - low)) <= 0:
        return text_of(text.kind())
    if low == high:
        return slots(text, low, low + capacity)
    return _rearranged(text, by, lambda by: np.arange(capacity) + by, capacity)


def truncated(text: Text, length: Any) -> Text:
    """The first characters of a dense text."""
    low, high = bounds_of(length)
    if low >= min(high, text.capacity):
        return slots(text, 0, max(high, 0))
    low = max(low, 0)
    rest = slots(text, low, high)
    keeps = np.arange(low, low + rest.capacity) < length
    result = concatenated(text.kind, [slots(text, 0, low), masked(rest, keeps, is_prefix=True)])
    return replace(result, starts=())


def reversed_text(text: Text) -> Text:
    def of_run(run: Text) -> Text:
        places = np.arange(run.capacity)
        return _rearranged(run, length_of(run), lambda length: length - 1 - places, run.capacity)

    parts = [of_run(replace(run, longest=None)) for run in runs(text)[::-1] if run.capacity]
    return replace(concatenated(text.kind, parts), longest=text.longest)


@unguarded
def sliced(text: Text, key: slice) -> Text:
    is_reversed, start, stop, step = slices.forwards(key)
    text = reversed_text(text) if is_reversed else text
    is_plain_start = start is None or (type(start) is int and start >= 0)
    if (
        is_plain_start
        and stop is None
        and step == 1
        and not any(alphabet & EMPTY for alphabet in text.alphabets[: start or 0])
    ):
        return slots(text, start or 0)
    text = dense(text)
    if is_plain_start and (stop is None or (type(stop) is int and stop >= 0)):
        text = slots(text, start or 0, stop)
    else:
        first, count = slices.window(start, stop, length_of(text))
        text = shifted(text, first, bounds_of(count)[1])
        text = text if stop is None else truncated(text, count)
    return replace(text, values=text.values[::step], alphabets=text.alphabets[::step])


def _item(text: Text, value: Traced, alphabet: int) -> Any:
    """What iteration gives for a slot that is not empty."""
    symbols = members(alphabet & ~EMPTY) or [1]
    if len(symbols) == 1:
        return text.character(symbols[0])[0]
    if text.kind is str:
        return Choice(value, {symbol: text.character(symbol) for symbol in symbols})
    if text.holds_codes:
        return builtin(value)
    current().has_open_guards = True
    return builtin(arithmetic.within(value, symbols[0], symbols[-1], "narrow") - 1)


@unguarded
def item_at(text: Text, index: Any) -> Any:
    if text.least == text.capacity and type(index) is Traced:
        return _item(text, text.values[slices.whole(index)], text.alphabet)
    name = "string " if text.kind is str else ""
    place = sequences.place_in(length_of(text), index, f"{name}index out of range")
    text = dense(text)
    low, high = bounds_of(place)
    options = list(text.values[np.clip(np.arange(low, high + 1), 0, text.capacity - 1)])
    value = options[0] if low == high else tables.read_among(options, place - low)
    return _item(text, value, union(text.alphabets[max(low, 0) : high + 1]))


@unguarded
def _entry(text: Text, at: int, is_filled: Any) -> tuple[Condition, Any]:
    alphabet = text.alphabets[at]
    is_there = alphabet != EMPTY and (not alphabet & EMPTY or choosing.holds(is_filled[at]))
    return is_there, _item(text, text.values[at], alphabet)


def entries_of(text: Text) -> Iterator[tuple[Condition, Any]]:
    is_filled = unguarded(filled)(text)
    return (_entry(text, at, is_filled) for at in range(text.capacity))


def repeated(text: Text, count: Any) -> Text:
    if type(count) is Traced:
        check_capacity(bounds_of(count)[1] * text.capacity)
    copies = (choosing.holds(copy < count) for copy in range(bounds_of(count)[1]))
    result = concatenated(text.kind, [only_if(text, is_there) for is_there in copies])
    return replace(result, starts=()) if text.least == text.capacity else result
