"""Library functions in plain Python, for arguments that the compiled ones cannot take.

This module is rewritten as the program is, so its loops and branches take encrypted values.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any


def reduce(function: Callable[[Any, Any], Any], items: Any, *initial: Any) -> Any:
    total = initial or None
    for item in items:
        total = (item,) if total is None else (function(total[0], item),)
    if total is None:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total[0]


def accumulate(items: Any, function: Callable[[Any, Any], Any], initial: Any) -> Iterator[Any]:
    total = None if initial is None else (initial,)
    if total is not None:
        yield initial
    for item in items:
        total = (item,) if total is None else (function(total[0], item),)
        yield total[0]


def chain(*iterables: Any) -> Iterator[Any]:
    return (item for items in iterables for item in items)


def chain_from(iterables: Any) -> Iterator[Any]:
    return (item for items in iterables for item in items)


def groupby(items: Any, key: Callable[[Any], Any] | None = None) -> Iterator[Any]:
    values = list(items)
    keys = values if key is None else [key(value) for value in values]
    starts = [at == 0 or keys[at] != keys[at - 1] for at in range(len(values))]
    numbers = list(accumulate(starts, lambda total, start: total + start, 0))[1:]
    return (
        (keys[at], [x for x, number in zip(values, numbers, strict=False) if number == numbers[at]])
        for at, is_start in enumerate(starts)
        if is_start
    )


def takewhile(test: Callable[[Any], Any], items: Any) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Callable[[Any], Any], items: Any) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and bool(test(item))
        if not is_dropping:
            yield item


def index(items: Any, wanted: Any, start: Any = 0, stop: Any = None) -> Any:
    first = max(start + len(items), 0) if start < 0 else start
    last = None if stop is None else stop + len(items) if stop < 0 else stop
    for place, item in enumerate(items):
        if place >= first and (last is None or place < last) and (wanted,) == (item,):
            return place
    raise ValueError("the item is not in the sequence")


def has_items(subject: Any, count: int) -> bool:
    """Whether a sequence pattern of that length can match it."""
    is_text = isinstance(subject, str | bytes | bytearray)
    return not is_text and isinstance(subject, Sequence) and len(subject) == count


def union(members: Any, *others: Any) -> set[Any]:
    result = set(members)
    for other in others:
        result.update(other)
    return result


def intersection(members: Any, *others: Any) -> set[Any]:
    sets = [set(other) for other in others]
    return {item for item in members if all(item in other for other in sets)}


def difference(members: Any, *others: Any) -> set[Any]:
    sets = [set(other) for other in others]
    return {item for item in members if not any(item in other for other in sets)}


def symmetric_difference(members: Any, other: Any) -> set[Any]:
    others = set(other)
    return union(difference(members, others), difference(others, members))


def issubset(members: Any, other: Any) -> bool:
    others = set(other)
    return all(item in others for item in members)


def issuperset(members: Any, other: Any) -> bool:
    return all(item in members for item in other)


def isdisjoint(members: Any, other: Any) -> bool:
    return not any(item in members for item in other)


def are_equal_sets(a: Any, b: Any) -> bool:
    return len(a) == len(b) and issubset(a, b)


def is_proper_subset(a: Any, b: Any) -> bool:
    return len(a) < len(b) and issubset(a, b)


def are_equal_dicts(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(key in b and b.get(key) == value for key, value in a.items())


def popitem(mapping: Any, last: Any = True) -> tuple[Any, Any]:
    if not mapping:
        raise KeyError("dictionary is empty")
    key = list(mapping)[-1 if last else 0]
    return key, mapping.pop(key)


def move_to_end(mapping: Any, key: Any, last: Any = True) -> None:
    value = mapping.pop(key)
    if last:
        mapping[key] = value
    else:
        others = list(mapping.items())
        mapping.clear()
        mapping[key] = value
        mapping.update(others)


def _is_big(byteorder: str) -> bool:
    if byteorder not in ("big", "little"):
        raise ValueError("byteorder must be either 'little' or 'big'")
    return byteorder == "big"


def from_bytes(kind: type, source: Any, /, byteorder: str = "big", *, signed: bool = False) -> int:
    if isinstance(source, int):
        raise TypeError("cannot convert 'int' object to bytes")
    codes, total = bytes(source), 0
    for place, code in enumerate(codes if _is_big(byteorder) else codes[::-1]):
        total = total * 256 + ((code ^ 128) - 128 if signed and place == 0 else code)
    return total


def to_bytes(
    number: int, /, length: int = 1, byteorder: str = "big", *, signed: bool = False
) -> bytes:
    if length < 0:
        raise ValueError("length argument must be non-negative")
    shifts, least = range(0, 8 * length, 8), -(256**length // 2) if signed else 0
    if not least <= number < least + 256**length:
        raise OverflowError("int too big to convert")
    return bytes([number >> shift & 255 for shift in shifts[:: -1 if _is_big(byteorder) else 1]])


def heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    _sift_up(heap, 0, len(heap) - 1)


def heappop(heap: list[Any]) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: list[Any], item: Any) -> Any:
    smallest = heap[0]
    heap[0] = item
    _sift_down(heap, 0)
    return smallest


def heappushpop(heap: list[Any], item: Any) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: list[Any]) -> None:
    for root in reversed(range(len(heap) // 2)):
        _sift_down(heap, root)


def _sift_up(heap: list[Any], root: Any, place: Any) -> None:
    while place > root and heap[place] < heap[(place - 1) // 2]:
        parent = (place - 1) // 2
        heap[place], heap[parent] = heap[parent], heap[place]
        place = parent


def _sift_down(heap: list[Any], root: Any) -> None:
    """Down to a leaf and then back up, which leaves the list in the order that heapq does."""
    place = root
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], heap[child] = heap[child], heap[place]
        place = child
    _sift_up(heap, root, place)


def nlargest(n: Any, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


def nsmallest(n: Any, iterable: Any, key: Any = None) -> list[Any]:
    return sorted(iterable, key=key)[: max(n, 0)]


def gcd(a: Any, b: Any, turns: int) -> Any:
    """Euclid's algorithm, in as many turns as it can need."""
    a, b = abs(a), abs(b)
    for _ in range(turns):
        if b:
            a, b = b, a % b
    return a


def lcm(a: Any, b: Any, divisor: Any) -> Any:
    return abs(a // divisor * b) if divisor else 0
