r"""Translates a regular expression of Python's into one of JavaScript's, for the flag `u`.

Python's own parser reads the pattern. A part that matches one character, such as `\w` or `(?i)k`,
is tried on every character, and becomes the class of those that it matched. Only the structure is
left to translate. The two engines backtrack in the same order, and differ in these cases, which
are refused:

- Python ends a repetition after a round that matched nothing, and JavaScript undoes that round.
- JavaScript forgets a group at the start of each round, and after a negative lookaround.
- Python does not backtrack between the compulsory rounds of a possessive repetition.
- A reference to a group that took no part fails in Python, and matches in JavaScript.
"""

import importlib
import itertools
import re
import sys
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from lutsmith.deploy.javascript.characters import class_matching, escaped
from lutsmith.errors import Error

_parser, _compiler = map(
    importlib.import_module,
    ("re._parser", "re._compiler") if sys.version_info >= (3, 11) else ("sre_parse", "sre_compile"),
)
_ALPHABETS = re.ASCII | re.UNICODE


@dataclass(frozen=True)
class _Context:
    flags: int
    is_optional: bool = False
    is_repeated: bool = False
    may_capture: bool = True

    def optional(self) -> "_Context":
        return replace(
            self, is_optional=True, may_capture=self.may_capture and not self.is_repeated
        )


def _one_character(part: Any, flags: int) -> str:
    state = _parser.State()
    state.flags = flags
    repeat = _parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [part]))
    return class_matching(_compiler.compile(_parser.SubPattern(state, [repeat])))


def _anchor(name: str, flags: int) -> str:
    if name.endswith("BOUNDARY"):
        word = class_matching(re.compile(r"\w+", flags & _ALPHABETS))
        boundary = f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
        if name == "AT_BOUNDARY":
            return boundary
        # Before 3.14, Python finds no such place in an empty text.
        return f"(?!{boundary})" if re.match(r"\B", "") else f"(?!{boundary}|^$)"
    return {
        "AT_BEGINNING": r"(?<![^\n])" if flags & re.MULTILINE else "^",
        "AT_END": r"(?![^\n])" if flags & re.MULTILINE else r"(?=\n?$)",
        "AT_BEGINNING_STRING": "^",
        "AT_END_STRING": "$",
    }[name]


class _Translation:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._atoms, self._always_captures = pattern, itertools.count(), False

    def _refuse(self, what: str) -> NoReturn:
        raise Error(f"the token pattern {self._pattern!r} has {what}")

    def sequence(self, parts: Any, context: _Context) -> str:
        return "".join(self._part(part, context) for part in parts)

    def _atomic(self, source: str) -> str:
        """A lookahead never backtracks."""
        name = f"atom{next(self._atoms)}"
        return f"(?=(?<{name}>{source}))\\k<{name}>"

    def _repeat(self, kind: str, least: int, most: int, body: Any, context: _Context) -> str:
        context = context.optional() if least == 0 else context
        source = self.sequence(body, replace(context, is_repeated=context.is_repeated or most > 1))
        is_lazy = kind == "MIN_REPEAT"
        if kind == "POSSESSIVE_REPEAT" and least > 1 and len(set(body.getwidth())) > 1:
            self._refuse("a possessive repetition with several compulsory rounds of any length")
        if (least, most) == (0, 1):
            source = f"(?:|{source})" if is_lazy else f"(?:{source}|)"
        elif least != most and body.getwidth()[0] == 0:
            self._refuse("a repetition of what may be empty")
        else:
            limit = "" if most == _parser.MAXREPEAT else most
            source = f"(?:{source}){{{least},{limit}}}{'?' * is_lazy}"
        return self._atomic(source) if kind == "POSSESSIVE_REPEAT" else source

    def _part(self, part: Any, context: _Context) -> str:
        flags = context.flags
        match str(part[0]), part[1]:
            case "LITERAL", code if not flags & re.IGNORECASE:
                return escaped(code)
            case (("LITERAL" | "NOT_LITERAL" | "IN" | "ANY"), _):
                return _one_character(part, flags)
            case "AT", place:
                return _anchor(str(place), flags)
            case "BRANCH", (_, options):
                return f"(?:{'|'.join(self.sequence(own, context.optional()) for own in options)})"
            case (("MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT") as kind, (least, most, body)):
                return self._repeat(kind, least, most, body, context)
            case "ATOMIC_GROUP", body:
                return self._atomic(self.sequence(body, context))
            case "SUBPATTERN", (group, added, removed, body):
                flags = (flags & ~_ALPHABETS if added & _ALPHABETS else flags) & ~removed | added
                source = self.sequence(body, replace(context, flags=flags))
                if group is None:
                    return f"(?:{source})"
                if not context.may_capture:
                    self._refuse("a group that is negated, or that a repetition may skip")
                self._always_captures = not context.is_optional
                # scikit-learn allows only one.
                return f"(?<token>{source})"
            case "GROUPREF", _ if self._always_captures and not flags & re.IGNORECASE:
                return r"\k<token>"
            case (("ASSERT" | "ASSERT_NOT") as kind, (direction, body)):
                may_capture = context.may_capture and kind == "ASSERT"
                source = self.sequence(body, replace(context, may_capture=may_capture))
                if direction < 0:  # Python's has a fixed width: step back, and read forwards.
                    source = f"(?={source})[^]{{{body.getwidth()[0]}}}"
                return f"(?{'<' * (direction < 0)}{'=' if kind == 'ASSERT' else '!'}{source})"
            case "FAILURE", _:
                return "(?!)"
        self._refuse("a condition, or a reference that ignores case or whose group is optional")


def translated(pattern: str) -> str:
    r"""
    >>> print(translated(r"(?a)#(\d+)$"))
    \u{23}(?<token>(?:[\u{30}-\u{39}]){1,})(?=\n?$)
    """
    parts = _parser.parse(pattern)
    return _Translation(pattern).sequence(parts, _Context(parts.state.flags))
