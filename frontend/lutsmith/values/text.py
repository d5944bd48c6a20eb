"""Encrypted text and bytes.

Each slot holds a *symbol*: the character's code plus one, or 0 if the slot is empty. So nothing but
the symbols is encrypted, a mask removes characters, and a shorter text sorts first. The slots form
runs, as those of a list do, and in each run the empty slots come last:

    "ab" in ls.text(4)       [98, 99, 0, 0]
    that + "!"               [98, 99, 0, 0] [34]

What each slot may hold is known at compile time, as a set of symbols in the bits of an integer.
"""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lutsmith.base.extension import ExtensionPoint, Function
from lutsmith.ir.graph import ZERO
from lutsmith.ir.trace import refuse, refusing
from lutsmith.values import tables
from lutsmith.values.choices import Choice
from lutsmith.values.items import check_capacity
from lutsmith.values.operands import traced
from lutsmith.values.stand_ins import PublicText, StandIn
from lutsmith.values.traced import Traced

METHOD = ExtensionPoint()
"""Calls a method of `str` or `bytes` by its name; see strings/methods.py."""

EMPTY = 1
"""The alphabet of a slot that is always empty."""
UNKNOWN = "…"


def alphabet_of(low: int, high: int) -> int:
    """The symbols of these codes."""
    return (1 << high + 2) - (1 << low + 1)


def members(alphabet: int) -> list[int]:
    return [at for at, bit in enumerate(reversed(f"{alphabet:b}")) if bit == "1"]


def _method(name: str) -> Function:
    return lambda self, *args: METHOD.call(name, self, *args)


@dataclass(frozen=True, eq=False, repr=False)
class Text(StandIn):
    kind: type
    values: Traced
    alphabets: tuple[int, ...]
    starts: tuple[int, ...] = ()
    """Of the runs after the first."""
    holds_codes: bool = False
    """Whether `values` are codes and not symbols, as bytes of one length keep theirs."""
    longest: int | None = None
    """A bound on the length, besides the number of slots."""
    outline: str = UNKNOWN
    """The parts that are plain, for the message of an exception."""

    def __post_init__(self) -> None:
        if self.least < self.capacity:
            check_capacity(self.capacity)

    @property
    def capacity(self) -> int:
        return len(self.alphabets)

    @property
    def least(self) -> int:
        return sum(not alphabet & EMPTY for alphabet in self.alphabets)

    @property
    def most(self) -> int:
        return self.capacity if self.longest is None else min(self.longest, self.capacity)

    @property
    def alphabet(self) -> int:
        return functools.reduce(operator.or_, self.alphabets, 0)

    @property
    def symbols(self) -> Any:
        return self.values + 1 if self.holds_codes else self.values

    def character(self, symbol: int) -> Any:
        codes = [symbol - 1] if symbol else []
        return bytes(codes) if self.kind is bytes else "".join(map(chr, codes))

    def examples(self) -> list[Any]:
        return [self.kind()]

    def describe(self) -> str:
        return "<encrypted text>" if self.kind is str else "<encrypted bytes>"

    def __len__(self) -> int:
        if self.least != self.capacity:
            refuse(
                "Python needs a plain number here, and this text has an encrypted length",
                "use it in a function that has source, in a file or a notebook",
            )
        return self.capacity

    def __iter__(self) -> Any:
        return (self[place] for place in range(len(self)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self.kind, name):
            raise AttributeError(f"{self.kind.__name__!r} object has no attribute {name!r}")
        return functools.partial(METHOD.call, name, self)

    def __copy__(self) -> "Text":
        return self

    def __deepcopy__(self, memo: Any) -> "Text":
        return self

    __getitem__, __eq__, __ne__ = _method("__getitem__"), _method("__eq__"), _method("__ne__")
    __add__, __radd__ = _method("__add__"), _method("__radd__")
    __lt__, __le__ = _method("__lt__"), _method("__le__")
    __gt__, __ge__ = _method("__gt__"), _method("__ge__")
    __hash__ = __bytes__ = __int__ = __float__ = __array__ = __contains__ = refusing(
        "encrypted text is given to code that cannot take it",
        "use the operations in the language reference, or work on its codes, as in map(ord, s)",
    )


@dataclass(frozen=True, eq=False, repr=False)
class Unwritten(StandIn):
    """Text that would hold a value which cannot be written. An exception's message may be one."""

    outline: str = UNKNOWN

    def examples(self) -> list[Any]:
        return [""]

    def describe(self) -> str:
        return "<encrypted text>"

    def __add__(self, other: Any) -> "Unwritten":
        return Unwritten(self.outline + outline_of(other))

    def __radd__(self, other: Any) -> "Unwritten":
        return Unwritten(outline_of(other) + self.outline)

    __eq__ = __ne__ = __len__ = __iter__ = __getitem__ = __hash__ = refuse_unwritten = refusing(
        "this text holds an encrypted value that cannot be written, such as a fraction, a list or"
        " the repr of text",
        "write only integers and text, as in ', '.join(map(str, items)) or str(int(x))",
    )


def outline_of(value: Any) -> str:
    if issubclass(type(value), Text | Unwritten | PublicText):
        return value.outline  # type: ignore[no-any-return]
    return value if type(value) is str else UNKNOWN


def codes_of(plain: str | bytes) -> list[int]:
    return list(map(ord, plain)) if isinstance(plain, str) else list(plain)


def text_kind(value: Any) -> type | None:
    """`str` or `bytes`, if the value is one, plain or encrypted."""
    if type(value) is Choice:
        kinds = set(map(text_kind, value.options.values()))
        return kinds.pop() if len(kinds) == 1 and value.is_among(str, bytes) else None
    kind: type = value.kind if type(value) is Text else type(value)
    return kind if kind in (str, bytes) else None


def text_of(value: Any) -> Text:
    """Of a value that has a `text_kind`."""
    if type(value) is Text:
        return value
    if type(value) is Choice:
        return _chosen_text(value)
    symbols = [code + 1 for code in codes_of(value)]
    outline = value if type(value) is str else UNKNOWN
    alphabets = tuple(1 << symbol for symbol in symbols)
    return Text(type(value), traced(np.array(symbols, np.int64)), alphabets, outline=outline)


def _chosen_text(choice: Choice) -> Text:
    options, index = choice.options, choice.index.retyped("integer")
    low, high = index.node().interval
    rows = {at: [code + 1 for code in codes_of(value)] for at, value in options.items()}
    kind, capacity = type(next(iter(options.values()))), max(map(len, rows.values()))
    rows = {at: row + [0] * (capacity - len(row)) for at, row in rows.items()}
    columns = zip(*rows.values(), strict=True)
    alphabets = tuple(sum(1 << symbol for symbol in set(column)) for column in columns)
    if not capacity:
        return text_of(kind())
    if all(row == [at] for at, row in rows.items()):
        return Text(kind, index.reshape(1), alphabets)
    filler = next(iter(rows.values()))
    table = np.array([rows.get(at, filler) for at in range(low, high + 1)]).T
    place: Any = np.broadcast_to(index - low if low else index, (capacity,))
    return Text(kind, tables.read_public(table, np.arange(capacity), [place]), alphabets)


def padded(text: Text, before: int, after: int) -> Text:
    """With so many empty slots around it."""
    if not (before or after):
        return text
    ids = np.concatenate([np.full(before, ZERO), text.symbols.ids, np.full(after, ZERO)])
    starts = (*range(1, before + 1), *(before + start for start in text.starts))
    alphabets = (EMPTY,) * before + text.alphabets + (EMPTY,) * after
    return Text(text.kind, Traced.new(ids), alphabets, starts, longest=text.most)


def chosen_among(texts: Sequence[Text], choose: Function) -> Text:
    """Slot by slot. Texts that grew at their front are aligned at their end."""
    capacity = max(text.capacity for text in texts)
    if not capacity:
        return texts[0]
    ends = {int(text.values.ids[-1]) for text in texts if text.capacity}
    is_prepended = len(ends) == 1 and all(text.capacity for text in texts)
    gaps = [capacity - text.capacity for text in texts]
    texts = [
        padded(text, gap * is_prepended, gap * (not is_prepended))
        for text, gap in zip(texts, gaps, strict=True)
    ]
    as_codes = all(text.holds_codes for text in texts)
    columns = zip(*(text.alphabets for text in texts), strict=True)
    return replace(
        texts[0],
        values=choose([(text.values if as_codes else text.symbols).copy() for text in texts]),
        alphabets=tuple(functools.reduce(operator.or_, column) for column in columns),
        starts=tuple(sorted({start for text in texts for start in text.starts})),
        holds_codes=as_codes,
        longest=max(text.most for text in texts),
        outline=UNKNOWN,
    )
