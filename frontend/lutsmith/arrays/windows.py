"""Slices such as `v[k : k + 2]`, whose start is encrypted and whose length is not."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lutsmith.arrays import assignment, indexing
from lutsmith.control import journal
from lutsmith.ir.graph import IDENTITIES, Node
from lutsmith.ir.trace import refuse
from lutsmith.values.arithmetic import integers
from lutsmith.values.plain_arrays import is_encrypted, memory_of, resolve
from lutsmith.values.traced import Traced, taken_from

_GATHER = "slice a list, as in list(v)[start:stop], or mask with np.where"
# Bounds that differ by a constant are short sums, so a longer search would only waste time.
_MOST_TERMS = 64


def _is_window(part: Any) -> bool:
    return isinstance(part, slice) and is_encrypted((part.start, part.stop, part.step))


def has_window(key: Any) -> bool:
    return any(map(_is_window, indexing.parts_of(key)))


def difference(a: Node, b: Node) -> int | None:
    """a - b, if their encrypted terms cancel."""
    constant, weights, terms = 0, Counter[int](), [(a, 1), (b, -1)]
    for node, weight in terms:
        plain = [part.interval[0] for part in node.operands if part.name == "constant"]
        if node.name == "constant":
            constant += weight * node.interval[0]
        elif len(terms) > _MOST_TERMS:
            return None
        elif node.name in (*IDENTITIES, "add", "sub"):
            signs = (1, -1 if node.name == "sub" else 1)
            terms += [(x, weight * sign) for x, sign in zip(node.operands, signs, strict=False)]
        elif node.name == "mul" and len(plain) == 1:
            terms += [(x, weight * plain[0]) for x in node.operands if x.name != "constant"]
        else:
            weights[node.value_number] += weight
    return None if any(weights.values()) else constant


def _length(window: slice) -> int | None:
    if window.start is None or window.stop is None or window.step is not None:
        return None
    start, stop = integers("a slice", window.start, window.stop)
    return None if start.ndim or stop.ndim else difference(stop.node(), start.node())


def always_fits(window: slice, size: int) -> bool:
    if not (length := _length(window)) or length < 1:
        return False
    low, high = integers("a slice", window.start)[0].node().interval
    return low >= 0 and high + length <= size


def _measure(window: slice, size: int) -> tuple[Traced, int]:
    """The start and the length."""
    if (length := _length(window)) is None or length < 1:
        refuse("an array's slice with these bounds would have an encrypted length", _GATHER)
    (start,) = integers("a slice", window.start)
    low, high = start.node().interval
    if low < 0 or high + length > size:
        refuse(
            f"a slice of {length} from a start in [{low}, {high}] may not fit in {size} elements,"
            " so it would have an encrypted length",
            f"test first that the start is from 0 to {size - length}",
        )
    return start.retyped("integer"), length


def _first_window(array: Any, key: Any) -> tuple[Any, Traced, int, tuple[Any, ...]]:
    """For the first window: a `:` for each earlier axis, its start and length, and the rest."""
    parts = indexing.parts_of(key)
    place = next(place for place, part in enumerate(parts) if _is_window(part))
    axis = indexing.axes_of(parts, array.ndim)[place]
    rest = (*parts[:place], slice(None), *parts[place + 1 :])
    return (slice(None),) * axis, *_measure(parts[place], array.shape[axis]), rest


def _take(array: Any, before: Any, start: Traced, length: int) -> Any:
    """All the windows are the rows of one table, so that their elements share the index."""
    axis = len(before)
    windows = np.moveaxis(sliding_window_view(array, length, axis), -1, axis + 1)
    return taken_from(indexing.read_array(windows, (*before, start)).copy(), [array])


def read_window(array: Any, key: Any) -> Any:
    """`array[key]`, as in NumPy."""
    if not has_window(key):
        return indexing.read_array(array, key)
    array = resolve(array)
    before, start, length, rest = _first_window(array, key)
    window = _take(array, before, start, length)
    window.storage.may_alias(memory_of(array))
    return read_window(window, rest)


def write_window(array: Any, key: Any, value: Any) -> None:
    """`array[key] = value`, as in NumPy."""
    if not has_window(key):
        return assignment.write_array(array, key, value)
    before, start, length, rest = _first_window(array, key)
    window = _take(resolve(array), before, start, length)
    write_window(window, rest, value)
    for offset in range(length):
        assignment.write_array(array, (*before, start + offset), window[(*before, offset)])


def slice_sequence(items: Sequence[Any], key: Any) -> Any:
    """`items[key]`, of a list or a tuple."""
    if type(items) not in (list, tuple) or not isinstance(key, slice):
        refuse(f"this slice of a {type(items).__name__} cannot have encrypted bounds", _GATHER)
    start, length = _measure(key, len(items))
    count = len(items) - length + 1
    found = [indexing.read_sequence(items[at : at + count], [start])[0] for at in range(length)]
    return journal.note_new(found) if type(items) is list else tuple(found)
