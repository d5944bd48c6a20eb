"""The methods of `str` and `bytes`, where the text or an argument is encrypted."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.control import branching, status
from lutsmith.ir.trace import refuse, unguarded
from lutsmith.strings import layout, letters, searching, splitting
from lutsmith.strings.searching import is_plain, negation
from lutsmith.values import arithmetic
from lutsmith.values.items import bounds_of
from lutsmith.values.operands import traced
from lutsmith.values.text import METHOD, Text, alphabet_of, text_kind, text_of
from lutsmith.values.traced import Traced, builtin
from lutsmith.variable import choosing, slices

_ASCII = alphabet_of(0, 127) | 1


def _operand(text: Text, other: Any) -> Any:
    """Plain text stays plain, since that is quicker to look for."""
    other = bytes(other) if type(other) is bytearray else other
    if text_kind(other) is not text.kind:
        refuse(
            f"encrypted {text.kind.__name__} meets a value that is not {text.kind.__name__}",
            "convert it first, as with str(x), chr(x) or .encode()",
        )
    return other if is_plain(other) else text_of(other)


def _needle(text: Text, wanted: Any) -> Any:
    """In bytes, a number stands for one byte."""
    if text.kind is str or not (type(wanted) is Traced or isinstance(wanted, int | np.integer)):
        return _operand(text, wanted)
    return of_codes(bytes, [wanted])


def of_codes(kind: type, codes: list[Any]) -> Any:
    """`bytes(codes)`."""
    codes = list(map(slices.whole, codes))
    for code in codes:
        for is_inside in (code >= 0, code < 256):
            status.require(choosing.holds(is_inside), ValueError("bytes must be in range(0, 256)"))
    if Traced not in map(type, codes):
        return kind(codes)
    alphabets = tuple(alphabet_of(*bounds_of(code)) for code in codes)
    scalars = [Traced.of(code.node(), ()) if type(code) is Traced else code for code in codes]
    return Text(kind, traced(np.stack(scalars)), alphabets, holds_codes=True)


def _in_window(search: Function, missing: Any, is_place: bool = False) -> Function:
    """Gives a search the optional `start` and `end`."""

    def method(text: Text, wanted: Any, start: Any = None, end: Any = None, /) -> Any:
        wanted = _needle(text, wanted)
        if start is None and end is None:
            return search(text, wanted)
        length = layout.length_of(text)
        first = 0 if start is None else slices.from_start(slices.whole(start), length)
        first = slices.larger(first, 0)
        found = search(layout.sliced(text, slice(start, end)), wanted)
        found = builtin(arithmetic.where(found < 0, -1, found + first)) if is_place else found
        if text_of(wanted).least:
            return found
        last = length if end is None else slices.clamped(end, length)
        return branching.select(choosing.holds(first <= last), found, missing)

    return method


def _any_affix(search: Function) -> Function:
    single = _in_window(search, False)

    def method(text: Text, affix: Any, /, *window: Any) -> Any:
        options = affix if type(affix) is tuple else (affix,)
        found = (choosing.holds(single(text, option, *window)) for option in options)
        return branching.as_value(branching.any_of(*found))

    return method


def _raising(find: Function) -> Function:
    def method(*arguments: Any) -> Any:
        place = find(*arguments)
        status.require(choosing.holds(place >= 0), ValueError("substring not found"))
        return place

    return method


def _without_affix(text: Text, affix: Any, /, *, at_end: bool) -> Any:
    affix = _operand(text, affix)
    has = (searching.ends_with if at_end else searching.starts_with)(text, affix)
    size = has * layout.length_of(text_of(affix))
    if not at_end:
        return layout.sliced(text, slice(size, None))
    return layout.truncated(layout.dense(text), layout.length_of(text) - size)


def _stripping(left: bool, right: bool) -> Function:
    def method(text: Text, characters: Any = None, /) -> Any:
        known = None if characters is None else _operand(text, characters)
        return splitting.strip(text, known, left, right)

    return method


def _splitting(split: Function) -> Function:
    def method(text: Text, sep: Any = None, maxsplit: Any = -1) -> Any:
        return split(text, None if sep is None else _operand(text, sep), maxsplit)

    return method


def _justifying(alignment: str) -> Function:
    def method(text: Text, width: Any, fill: Any = None, /) -> Any:
        fill = text.character(ord(" ") + 1) if fill is None else _operand(text, fill)
        return splitting.justified(text, width, fill, alignment)

    return method


def _recoded(kind: type, text: Text, /, encoding: str = "utf-8", errors: str = "strict") -> Text:
    """Only ASCII, which these encodings leave as it is."""
    is_same = bytes(range(128)).decode(encoding, "replace") == bytes(range(128)).decode()
    if not is_same or text.alphabet & ~_ASCII:
        refuse("only ASCII can be encoded or decoded", "work on the codes, as in map(ord, s)")
    return Text(kind, text.symbols, text.alphabets, text.starts, longest=text.longest)


@unguarded
def map_characters(text: Any, function: Function) -> Text:
    return letters.mapped(text_of(text), function)


def _translated(text: Text, table: Any, /, **options: Any) -> Text:
    return letters.mapped(text, lambda character: character.translate(table, **options))


def _get_item(text: Text, key: Any) -> Any:
    return layout.sliced(text, key) if type(key) is slice else layout.item_at(text, key)


def _binary(compute: Callable[[Any, Any], Any]) -> Function:
    def method(text: Text, other: Any) -> Any:
        if text.kind is bytes and type(other) is bytearray:
            other = bytes(other)
        return compute(text, other) if text_kind(other) is text.kind else NotImplemented

    return method


def _joined(a: Any, b: Any) -> Text:
    return layout.concatenated(text_of(a).kind, [text_of(a), text_of(b)])


def _repeated(text: Text, count: Any) -> Any:
    return layout.repeated(text, slices.whole(count))


_find, _find_last = (_in_window(f, -1, True) for f in (searching.find, searching.find_last))

METHODS: dict[str, Function] = {
    "__add__": _binary(_joined),
    "__radd__": _binary(lambda a, b: _joined(b, a)),
    "__contains__": lambda text, wanted: searching.contains(text, _needle(text, wanted)),
    "__eq__": _binary(searching.equal),
    "__ne__": _binary(lambda a, b: negation(searching.equal(a, b))),
    "__lt__": _binary(searching.precedes),
    "__gt__": _binary(lambda a, b: searching.precedes(b, a)),
    "__le__": _binary(lambda a, b: negation(searching.precedes(b, a))),
    "__ge__": _binary(lambda a, b: negation(searching.precedes(a, b))),
    "__getitem__": _get_item,
    "__len__": layout.length_of,
    "__mul__": _repeated,
    "__rmul__": _repeated,
    **{name: functools.partial(letters.test, method=name) for name in letters.TESTS},
    **{
        name: functools.partial(letters.in_case, method=name)
        for name in ("casefold", "lower", "swapcase", "upper")
    },
    "capitalize": letters.capitalized,
    "title": letters.titled,
    "translate": _translated,
    "count": _in_window(searching.count, 0),
    "find": _find,
    "rfind": _find_last,
    "index": _raising(_find),
    "rindex": _raising(_find_last),
    "startswith": _any_affix(searching.starts_with),
    "endswith": _any_affix(searching.ends_with),
    "removeprefix": functools.partial(_without_affix, at_end=False),
    "removesuffix": functools.partial(_without_affix, at_end=True),
    "strip": _stripping(left=True, right=True),
    "lstrip": _stripping(left=True, right=False),
    "rstrip": _stripping(left=False, right=True),
    "split": _splitting(splitting.split),
    "rsplit": _splitting(splitting.split_from_end),
    "partition": lambda text, sep, /: splitting.partition(text, _operand(text, sep), False),
    "rpartition": lambda text, sep, /: splitting.partition(text, _operand(text, sep), True),
    "replace": lambda text, old, new, /, count=-1: splitting.replaced(
        text, _operand(text, old), _operand(text, new), count
    ),
    "center": _justifying("c"),
    "ljust": _justifying("<"),
    "rjust": _justifying(">"),
    "zfill": splitting.zero_filled,
    "encode": functools.partial(_recoded, bytes),
    "decode": functools.partial(_recoded, str),
}


@METHOD.implement
@unguarded
def call(name: str, subject: Any, /, *args: Any, **kwargs: Any) -> Any:
    """The subject is text of any sort: plain, encrypted, or a choice."""
    given, kind = (subject, *args), text_kind(subject)
    grows = name == "__radd__" or (name in ("__add__", "__mul__") and not is_plain(subject))
    if not (kwargs or grows) and is_cheap_table(given):
        return choosing.tabled(getattr(kind, name), given)
    if name not in METHODS:
        refuse(
            f"{name} is not supported on encrypted text",
            "build it from the methods in the language reference",
        )
    return METHODS[name](text_of(subject), *args, **kwargs)


# Two characters have 2^14 combinations. They compare and join faster as symbols.
_MOST_ENTRIES = 2**12


def is_cheap_table(values: Any) -> bool:
    return choosing.entry_count(values) <= _MOST_ENTRIES
