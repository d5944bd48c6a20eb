"""`str`, `repr`, `format` and f-strings, on values that may be encrypted."""

import functools
import operator
import re
import string
from typing import Any

from lutsmith.base.contents import lookup
from lutsmith.control import status
from lutsmith.ir.trace import refuse, unguarded
from lutsmith.rewriting.calling import calls, data, native_code
from lutsmith.strings import layout, methods, numerals
from lutsmith.values.choices import Choice
from lutsmith.values.stand_ins import PublicText
from lutsmith.values.text import UNKNOWN, Text, Unwritten, outline_of, text_kind, text_of
from lutsmith.values.traced import Traced
from lutsmith.variable import choosing, floats

_CONVERSIONS: dict[str, Any] = {"s": str, "r": repr, "a": ascii}
# For each function, the methods that Python tries in turn.
_METHODS = {str: ("__str__", "__repr__"), repr: ("__repr__",), ascii: ()}
_PERCENT_FIELD = re.compile(r"%([-+ 0#]*)(\d*)(\.\d+)?(.)", re.DOTALL)


def _of_encrypted(native: Any, value: Any, specification: str = "") -> Any:
    def plain(x: Any) -> str:
        return format(x, specification) if native is format else native(x)  # type: ignore[no-any-return]

    is_number = type(value) is Traced and floats.is_integer(value) and not value.may_be_bool
    if is_number and native is not format and native is not str and not value.is_builtin:
        return Unwritten()  # NumPy's integers show their class.
    is_float = type(value) is Choice and value.is_among(float, int)
    if (is_number or type(value) is Choice) and (
        methods.is_cheap_table([value]) or (is_float and choosing.fits_table([value]))
    ):
        return choosing.tabled(plain, [value])
    if is_number:
        return numerals.format_integer(value, specification)
    if text_kind(value) is str and native in (str, format):
        return numerals.format_text(unguarded(text_of)(value), specification)
    if type(value) is Choice:
        return choosing.each_option(value, lambda x: converted(native, x, specification))
    return value if type(value) is Unwritten else Unwritten()


def _of_exception(native: Any, error: BaseException) -> Any:
    if native not in (str, format) or len(error.args) > 1:
        return Unwritten()
    return converted(repr if isinstance(error, KeyError) else str, error.args[0])


def converted(native: Any, value: Any, specification: str = "") -> Any:
    """`native(value)`, for `str`, `repr`, `ascii` or `format`."""
    if native is format and (method := calls.own_method(value, "__format__")):
        return method(value, specification)
    is_default = native is format and lookup(type(value), "__format__") is object.__format__
    for name in _METHODS[str] if is_default and not specification else _METHODS.get(native, ()):
        if method := calls.own_method(value, name):
            return method(value)
        if getattr(type(value), name) is not getattr(object, name):
            break
    if issubclass(type(value), BaseException) and data.holds_encrypted(value.args):
        return _of_exception(native, value)
    if type(value) is Unwritten or data.holds_encrypted(value):
        return _of_encrypted(native, value, specification)
    return calls.call_native(native, value, *[specification] * (native is format))


def formatted(value: Any, specification: Any = "", conversion: str = "") -> Any:
    if type(specification) is not str:
        refuse("this format is itself encrypted", "pad with zfill, rjust or ljust instead")
    if conversion:
        value = converted(_CONVERSIONS[conversion], value)
    return converted(format, value, specification)


def joined_text(*parts: Any) -> Any:
    if all(issubclass(type(part), str) for part in parts):
        return "".join(parts)
    if all(issubclass(type(part), str | PublicText) for part in parts):
        return functools.reduce(operator.add, parts)
    if any(issubclass(type(part), Unwritten | PublicText) for part in parts):
        return Unwritten("".join(map(outline_of, parts)))
    return _joined(parts)


@unguarded
def _joined(parts: tuple[Any, ...]) -> Any:
    if len(parts) == 1 and type(parts[0]) in (Text, Choice):
        return parts[0]
    texts = [text_of(str.__str__(x) if issubclass(type(x), str) else x) for x in parts]
    whole = layout.concatenated(str, texts)
    outline = "".join(map(outline_of, parts)).replace(UNKNOWN * 2, UNKNOWN)
    return Text(**{**vars(whole), "outline": outline})


def by_braces(template: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """`template.format`."""
    parts, count = [], 0
    for literal, field, specification, conversion in string.Formatter().parse(template):
        parts.append(literal)
        if field is not None:
            if not re.fullmatch(r"\w*", field) or "{" in (specification or ""):
                refuse(f"the field {{{field}}} is not supported here", "use an f-string")
            count += not field
            key = int(field or count - 1) if not field or field.isdigit() else None
            value = kwargs[field] if key is None else args[key]
            parts.append(formatted(value, specification or "", conversion or ""))
    return joined_text(*parts)


def by_percent(template: str, given: Any) -> Any:
    """`template % given`."""
    values, parts, end = list(given if type(given) is tuple else [given]), [], 0
    for field in _PERCENT_FIELD.finditer(template):
        parts.append(template[end : field.start()])
        end = field.end()
        if field[0] != "%%" and not values:
            raise status.deliberate(TypeError("not enough arguments for format string"))
        parts.append("%" if field[0] == "%%" else _percent_field(field, values.pop(0)))
    if values:
        raise status.deliberate(TypeError("not all arguments converted during string formatting"))
    return joined_text(*parts, template[end:])


def _percent_field(field: re.Match[str], value: Any) -> Any:
    flags, width, precision, kind = field.groups()
    if not data.holds_encrypted(value):
        return calls.call_native(str.__mod__, field[0], (native_code.check(value),))
    if methods.is_cheap_table([value]) and not getattr(value, "may_be_bool", False):
        return choosing.tabled(lambda x: field[0] % (x,), [value])
    if precision or kind not in "sdiuoxX":
        return Unwritten()
    alignment = "<" if "-" in flags else "" if "0" in flags and kind != "s" else ">"
    if kind == "s":
        return formatted(value, alignment + width, "s")
    sign = "+" if "+" in flags else " " * (" " in flags)
    marks = "#" * ("#" in flags) + "0" * (not alignment)
    return formatted(value, alignment + sign + marks + width + (kind if kind in "oxX" else "d"))
