"""The builtins and methods that take or give text, and the `re` module."""

import functools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from lutsmith.base.extension import Function
from lutsmith.control import status
from lutsmith.control.branching import only_if
from lutsmith.ir.trace import current, refuse, unguarded
from lutsmith.rewriting.calling import calls, data, native_code, purity
from lutsmith.rewriting.language import collecting, formatting, iteration
from lutsmith.rewriting.library import arguments, in_python
from lutsmith.rewriting.library.special_cases import any_is_secret, rewritten, special_case
from lutsmith.strings import layout, methods, numerals, patterns, splitting
from lutsmith.values.choices import Choice
from lutsmith.values.items import Run, bounds_of, runs_of
from lutsmith.values.plain_arrays import PlainArray
from lutsmith.values.text import Text, Unwritten, text_kind, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import choosing, sequences, slices

_LARGEST_CODE = 0xFFFF
_STAND_INS = {Traced, Text, Choice}


def _method(native: Any, subject: Any, /, *args: Any, **kwargs: Any) -> Any:
    if type(subject) is Unwritten:
        subject.refuse_unwritten()
    if not (text_kind(subject) and data.holds_encrypted(subject, *args, *kwargs.values())):
        return calls.call_native(native, subject, *args, **kwargs)
    return methods.call(native.__name__, subject, *args, **kwargs)


def _join(native: Any, separator: Any, items: Any, /) -> Any:
    if not (iteration.may_vary(items) or data.holds_encrypted(separator, items)) and (
        type(items) in iteration.COLLECTIONS or not current().has_opaque
    ):
        return arguments.SUBSTITUTES[native](separator, items)
    entries = [step[:2] for step in iteration.steps(items)]
    parts = [item for _, item in entries]
    if all(is_there is True for is_there, _ in entries) and data.is_plain(separator, parts):
        return native(separator, parts)
    if Unwritten in map(type, parts):
        return Unwritten()
    if not all(text_kind(part) is text_kind(separator) for part in parts):
        if not data.holds_encrypted(parts):
            return native(separator, parts)
        refuse("join is given an item that is not text", "convert each, as in map(str, items)")
    return unguarded(lambda: splitting.joined(text_of(separator), entries))()


def _format(template: Any, /, *args: Any, **kwargs: Any) -> Any:
    if type(template) is str and data.holds_encrypted(*args, *kwargs.values()):
        return formatting.by_braces(template, args, kwargs)
    return _format_plain(str.format, template, *args, **kwargs)


def _format_plain(native: Function, template: Any, /, *args: Any, **kwargs: Any) -> Any:
    if current().sides and type(template) is str and re.search(r"\{[^{}]*\.[^{}]*\[", template):
        refuse(
            "under an encrypted condition, a format cannot read an item of an attribute",
            "use an f-string",
        )
    return calls.call_native(native, template, *args, **kwargs)


def _percent(template: Any, given: Any, /) -> Any:
    if type(template) is str and data.holds_encrypted(given):
        return formatting.by_percent(template, given)
    return calls.call_native(str.__mod__, template, given)


def _str(*args: Any, **kwargs: Any) -> Any:
    if len(args) == 1 and not kwargs:
        return formatting.converted(str, args[0])
    is_decoding = args and type(args[0]) is Text
    return (
        methods.call("decode", *args, **kwargs)
        if is_decoding
        else calls.call_native(str, *args, **kwargs)
    )


def _in_base(native: Function, letter: str, number: Any, /) -> Any:
    if type(number) is not Traced:
        return calls.call_native(native, number)
    return formatting.formatted(slices.whole(number), "#" + letter)


@unguarded
def _character(code: Traced) -> Any:
    code, error = slices.whole(code), ValueError("chr() arg not in range(0x110000)")
    if type(code) is int:
        return chr(code)
    for is_inside in (code >= 0, code < 0x110000):
        status.require(choosing.holds(is_inside), error)
    low, high = bounds_of(code)
    if high > _LARGEST_CODE:
        refuse(f"chr is given a code that may be {high}", "keep it below 65,536, as with % 256")
    return Choice(code + 1, {at + 1: chr(at) for at in range(low, high + 1)})


def _chr(code: Any, /) -> Any:
    return _character(code) if type(code) is Traced else calls.call_native(chr, code)


def _ord(text: Any, /) -> Any:
    if type(text) is not Text:
        return calls.call_native(ord, text)
    is_one = choosing.holds(layout.length_of(text) == 1)
    status.require(is_one, TypeError("ord() expected a character"))
    item = layout.item_at(text, 0)
    return item if text.kind is bytes else _ord(item)


def _bytes(*args: Any, **kwargs: Any) -> Any:
    if not args or not (iteration.may_vary(args[0]) or data.holds_encrypted(args[0])):
        return calls.call_native(bytes, *args, **kwargs)
    if kind := text_kind(source := args[0]):
        return source if kind is bytes else methods.call("encode", *args, **kwargs)
    if type(source) is Traced and not source.ndim:
        return methods.call("__mul__", b"\0", source)
    if isinstance(source, Traced | PlainArray) and source.dtype != np.uint8:
        refuse(
            f"bytes would copy the memory of an array of {source.dtype}, and not its values",
            "convert it with .astype(np.uint8) or .tolist()",
        )
    parts = list(map(_bytes_of_run, runs_of(collecting.list_of(source))))
    return (
        parts[0]
        if len(parts) == 1
        else unguarded(layout.concatenated)(bytes, [*map(text_of, parts)])
    )


def _bytes_of_run(run: Run) -> Any:
    if run.is_full:
        return unguarded(methods.of_codes)(bytes, list(run.slots))
    entries = sequences.entries_of([run])
    checked = [
        only_if(there, functools.partial(methods.of_codes, bytes, [x])) for there, x in entries
    ]
    return unguarded(splitting.joined)(
        text_of(b""), [entry for entry in checked if entry[0] is not False]
    )


def _is_secret_number(number: Any, /, *args: Any, **options: Any) -> bool:
    return type(number) is Traced


def _makes_int_of_secret(kind: type, /, *args: Any, **options: Any) -> bool:
    return kind is int and any_is_secret(*args[:1])


def parse_integer(text: Any, /, base: Any = 10) -> Any:
    """`int(text, base)`."""
    if methods.is_cheap_table([text, base]):
        return choosing.tabled(int, [text, base])
    return numerals.parse(unguarded(text_of)(text), base)


def _matching(how: str, pattern: Any, /, string: Any, *window: Any) -> Any:
    if type(string) not in _STAND_INS:
        return native_code.run(getattr(re.Pattern, how), pattern, string, *window)
    if window or text_kind(string) is not type(pattern.pattern):
        refuse("a pattern takes only text of its own kind here", "slice or convert the text first")
    is_match = patterns.matches(unguarded(text_of)(string), pattern, how)
    if type(is_match) is bool:
        return patterns.Match() if is_match else None
    return Choice(is_match, {0: None, 1: patterns.Match()})


@unguarded
def _compiled(pattern: Any, flags: Any = 0) -> Any:
    if data.holds_encrypted(pattern, flags):
        refuse("a regular expression cannot be encrypted", "use `in`, find or startswith")
    return re.compile(pattern, flags)


def _by_pattern(how: str, pattern: Any, string: Any, flags: Any = 0) -> Any:
    return _matching(how, _compiled(pattern, flags), string)


def _substituted(pattern: Any, repl: Any, string: Any, count: Any = 0, flags: Any = 0) -> Any:
    """A pattern of single characters is a table of them."""
    pattern = _compiled(pattern, flags)
    if type(string) not in _STAND_INS:
        return native_code.run(re.Pattern.sub, pattern, arguments.callback(repl), string, count)
    if count or not data.is_plain(repl) or not patterns.is_of_characters(pattern, not repl):
        refuse(
            "re.sub takes only a pattern of one character, and a plain replacement",
            "use replace, or join the characters that pass a test",
        )
    return methods.map_characters(string, lambda character: pattern.sub(repl, character))


def _found(pattern: Any, string: Any, flags: Any = 0) -> Any:
    """`re.findall`."""
    pattern = _compiled(pattern, flags)
    if type(string) not in _STAND_INS:
        return native_code.run(re.Pattern.findall, pattern, string)
    if pattern.groups or not patterns.is_of_characters(pattern, may_repeat=False):
        refuse(
            "re.findall takes only a pattern of one character on encrypted text",
            "test with search, match or fullmatch, and take the parts with split or find",
        )
    return collecting.list_of(methods.map_characters(string, lambda c: c * bool(pattern.match(c))))


def _methods() -> Iterator[tuple[Any, Function]]:
    for kind in (str, bytes):
        for name, native in purity.methods_of(kind).items():
            if hasattr(native, "__objclass__") and name in {*methods.METHODS, *dir(kind)} - _KEPT:
                yield native, functools.partial(_method, native)
        yield kind.join, functools.partial(_join, kind.join)


_KEPT = {"fromhex", "__getattribute__", "__hash__", "__iter__", "__repr__", "__str__", "__format__"}
_SEARCHES = ("match", "fullmatch", "search")

SUBSTITUTES: dict[Any, Function] = {
    **dict(_methods()),
    **{getattr(re, how): functools.partial(_by_pattern, how) for how in _SEARCHES},
    **{getattr(re.Pattern, how): functools.partial(_matching, how) for how in _SEARCHES},
    **{native: functools.partial(formatting.converted, native) for native in (repr, ascii)},
    **{
        f: functools.partial(_in_base, f, letter)
        for f, letter in {bin: "b", oct: "o", hex: "x"}.items()
    },
    **special_case(vars(int)["from_bytes"], _makes_int_of_secret, rewritten(in_python.from_bytes)),
    **special_case(int.to_bytes, _is_secret_number, rewritten(in_python.to_bytes)),
    re.compile: _compiled,
    re.findall: _found,
    re.Pattern.findall: _found,
    re.sub: _substituted,
    re.Pattern.sub: _substituted,
    str.format: _format,
    str.format_map: functools.partial(_format_plain, str.format_map),
    str.__mod__: _percent,
    str: _str,
    bytes: _bytes,
    format: lambda value, specification="", /: formatting.formatted(value, specification),
    chr: _chr,
    ord: _ord,
}
