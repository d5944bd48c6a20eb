"""Compares texts, and finds one in another.

A plain pattern is found by an automaton, which reads each character once. An encrypted one is
compared with every window of the text.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.strings import automata, layout
from lutsmith.values import arithmetic
from lutsmith.values.items import bounds_of
from lutsmith.values.operands import traced
from lutsmith.values.text import EMPTY, Text, padded, text_of
from lutsmith.values.traced import builtin
from lutsmith.variable import slices


def is_plain(value: Any) -> bool:
    return type(value) in (str, bytes)


def negation(flag: Any) -> Any:
    return not flag if type(flag) is bool else builtin(~flag)


def _side_by_side(a: Any, b: Any) -> tuple[Text, Text]:
    x, y = layout.dense(text_of(a)), layout.dense(text_of(b))
    # Past the shorter one's slots, only the next character of the longer one matters.
    size = min(max(x.capacity, y.capacity), min(x.capacity, y.capacity) + 1)
    x, y = layout.slots(x, 0, size), layout.slots(y, 0, size)
    return padded(x, 0, size - x.capacity), padded(y, 0, size - y.capacity)


def _comparable(a: Text, b: Text) -> tuple[Any, Any]:
    if (a.holds_codes or b.holds_codes) and a.least == a.capacity and b.least == b.capacity:
        return layout.codes(a), layout.codes(b)
    return a.symbols, b.symbols


def equal(a: Any, b: Any) -> Any:
    if is_plain(a) or is_plain(b):
        text, plain = (text_of(b), a) if is_plain(a) else (text_of(a), b)
        if len(layout.runs(text)) > 1:
            return builtin(automata.position_among(text, [plain]) == 0)
    x, y = _side_by_side(a, b)
    if not all(p & q for p, q in zip(x.alphabets, y.alphabets, strict=True)):
        return False
    return builtin(np.all(np.equal(*_comparable(x, y)))) if x.capacity else True


def precedes(a: Any, b: Any) -> Any:
    """`a < b`. Halves are compared, and the first half decides unless it is equal."""
    x, y = _side_by_side(a, b)
    if not x.capacity:
        return False
    p, q = _comparable(x, y)
    is_less, is_equal = p < q, p == q
    while (count := len(is_less)) > 1:
        first, second, last = slice(0, count - 1, 2), slice(1, None, 2), slice(count & ~1, None)
        decided = is_less[first] | is_equal[first] & is_less[second]
        is_less = np.concatenate([decided, is_less[last]])
        is_equal = np.concatenate([is_equal[first] & is_equal[second], is_equal[last]])
    return builtin(is_less[0])


def _progress(pattern: Any, stays: bool) -> automata.Step:
    """The state is the longest start of the pattern that the text so far ends in."""

    def step(matched: Any, character: Any) -> Any:
        if stays and matched == pattern:
            return matched
        seen = matched + character
        return next(seen[cut:] for cut in range(len(seen) + 1) if pattern.startswith(seen[cut:]))

    return step


def starts_of(text: Text, pattern: Any) -> Any:
    """For each slot of a dense text, and for its end, whether the pattern stands there."""
    if is_plain(pattern) and len(pattern) == 1:
        return layout.flags(padded(text, 0, 1), lambda character: character == pattern)
    wanted = layout.dense(text_of(pattern))
    wanted = layout.slots(wanted, 0, text.capacity + 1)
    is_inside = np.concatenate([[True], layout.filled(text)]) if not wanted.least else True
    if not wanted.capacity:
        return traced(is_inside)
    symbols = padded(text, 0, wanted.capacity).symbols
    agrees = sliding_window_view(symbols, wanted.capacity) == wanted.symbols
    if wanted.least < wanted.capacity:
        agrees = agrees | ~layout.filled(wanted)
    found = np.all(agrees, axis=1)
    return found if is_inside is True else found & is_inside


def contains(text: Text, pattern: Any) -> Any:
    if is_plain(pattern) and not text.holds_codes:
        step = _progress(pattern, stays=True)
        return automata.accepts(text, pattern[:0], step, lambda matched: matched == pattern)
    wanted = text_of(pattern)
    if text.least == text.capacity and wanted.least == wanted.capacity:
        if not 0 < wanted.capacity <= text.capacity:
            return not wanted.capacity
        p, q = _comparable(text, wanted)
        return builtin(np.any(np.all(sliding_window_view(p, wanted.capacity) == q, axis=1)))
    return builtin(np.any(starts_of(layout.dense(text), pattern)))


def _leading_misses(found: Any) -> Any:
    return np.sum(~np.logical_or.accumulate(found))


def find(text: Text, pattern: Any) -> Any:
    text = layout.dense(text)
    if not text.capacity or (is_plain(pattern) and not pattern):
        return builtin(equal(pattern, text.kind()) - 1) if not text.capacity else 0
    if not is_plain(pattern):
        places = _leading_misses(starts_of(text, pattern))
        return builtin(traced(np.append(np.arange(text.capacity + 1), -1)[None])[0][places])
    step = _progress(pattern, stays=True)
    last = automata.slots_before(text, pattern[:0], step, lambda matched: matched == pattern)
    starts = np.append(np.maximum(np.arange(text.capacity) - len(pattern) + 1, 0), -1)
    return builtin(traced(starts)[last])


def find_last(text: Text, pattern: Any) -> Any:
    text = layout.dense(text)
    return builtin(text.capacity - _leading_misses(starts_of(text, pattern)[::-1]))


def starts_with(text: Text, prefix: Any) -> Any:
    wanted = layout.dense(text_of(prefix))
    if wanted.least == wanted.capacity:
        return equal(layout.slots(layout.dense(text), 0, wanted.capacity), prefix)
    head = layout.slots(layout.dense(text), 0, wanted.capacity)
    head = padded(head, 0, wanted.capacity - head.capacity)
    return builtin(np.all((head.symbols == wanted.symbols) | ~layout.filled(wanted)))


def ends_with(text: Text, suffix: Any) -> Any:
    if not is_plain(suffix):
        return starts_with(layout.reversed_text(text), layout.reversed_text(text_of(suffix)))
    step = _progress(suffix, stays=False)
    return automata.accepts(text, suffix[:0], step, lambda matched: matched == suffix)


def _overlaps_itself(pattern: Any) -> bool:
    return any(pattern.startswith(pattern[cut:]) for cut in range(1, len(pattern)))


def separate_matches(text: Text, pattern: Any, most: Any = -1) -> tuple[Any, Any]:
    """Where the first matches that do not overlap start, and which slots they cover.

    The first has one more element than the dense text has slots, for a match at its end.
    """
    found, wanted = starts_of(text, pattern), layout.dense(text_of(pattern))
    reach = min(wanted.capacity, text.capacity)
    is_filled = layout.filled(wanted)[:reach]
    if reach > 1 and (not is_plain(pattern) or _overlaps_itself(pattern)):
        taken = [found[0]]
        for place in range(1, len(found)):
            earlier = np.stack(taken[::-1][: reach - 1])
            taken.append(found[place] & ~np.any(earlier & is_filled[1 : len(earlier) + 1]))
        found = np.stack(taken)
    if bounds_of(most := slices.whole(most))[1] >= 0:
        found = found & ((np.cumsum(found) <= most) | (most < 0))
    if not reach:
        return found, traced(np.zeros(text.capacity, bool))
    windows = sliding_window_view(np.concatenate([np.zeros(reach - 1, bool), found[:-1]]), reach)
    covers = windows[:, ::-1] & is_filled if wanted.alphabet & EMPTY else windows
    # The matches do not overlap, so a sum joins them.
    covered = arithmetic.within(traced(np.sum(covers, axis=1)), 0, 1)
    return found, covered.retyped("boolean")


def count(text: Text, pattern: Any) -> Any:
    if not is_plain(pattern) or not pattern:
        return builtin(np.sum(separate_matches(layout.dense(text), pattern)[0]))
    advance = _progress(pattern, stays=False)

    def step(state: tuple[int, Any], character: Any) -> Any:
        matched = advance(state[1], character)
        return (state[0] + 1, pattern[:0]) if matched == pattern else (state[0], matched)

    return automata.final_value(text, (0, pattern[:0]), step, lambda state: state[0])
