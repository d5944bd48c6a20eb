"""Whether a regular expression matches, as an automaton.

Python parses the pattern, and says which characters each class holds. A *thread* is what is left of
the pattern, with the lookaheads that it still has to settle; a state is a set of threads.
Backtracking finds a match if there is any, so greedy and lazy repetition are the same here.
"""

import functools
import importlib
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from lutsmith.ir.trace import refuse, unguarded
from lutsmith.strings import automata
from lutsmith.values.opaque import Opaque
from lutsmith.values.text import Text

_MODULES = ("re._parser", "re._compiler") if sys.version_info >= (3, 11) else ()
_PARSER, _COMPILER = map(importlib.import_module, _MODULES or ("sre_parse", "sre_compile"))
_OF_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_UNSUPPORTED = {
    **dict.fromkeys(("GROUPREF", "GROUPREF_EXISTS"), "refers to a group"),
    **dict.fromkeys(("ATOMIC_GROUP", "POSSESSIVE_REPEAT"), "forbids backtracking"),
}

_Steps = tuple[tuple[Any, ...], ...]
"""What is left to match. Each step is its name, and then its fields."""

_ANYTHING: _Steps = (("repeat", 0, None, (("character", None),)),)
_END: _Steps = (("at", "AT_END_STRING", 0),)


class _Thread(NamedTuple):
    steps: _Steps
    lookaheads: frozenset[tuple[bool, frozenset["_Thread"]]] = frozenset()


_MATCHES_ALL = _Thread(_ANYTHING)


class Match(Opaque):
    """It is true, and nothing else is known of it."""

    __slots__ = ()

    def examples(self) -> list[Any]:
        return [re.match("", "")]

    def describe(self) -> str:
        return "the match of a pattern in encrypted text"

    def advice(self) -> str:
        return "use it only as a truth value, and take the parts with find, split or a slice"


def _unsupported(what: str) -> Any:
    refuse(f"the pattern {what}, which an automaton cannot", "write the test without that")


def _step_of(name: str, code: Any, flags: int, state: Any) -> _Steps:
    if name in _UNSUPPORTED:
        _unsupported(_UNSUPPORTED[name])
    if name == "SUBPATTERN":
        return _steps_of(code[3], (flags | code[1]) & ~code[2], state)
    if name == "BRANCH":
        return (("branch", tuple(_steps_of(option, flags, state) for option in code[1])),)
    if name in ("MAX_REPEAT", "MIN_REPEAT"):
        most = None if code[1] == _PARSER.MAXREPEAT else code[1]
        return (("repeat", code[0], most, _steps_of(code[2], flags, state)),)
    if name in ("ASSERT", "ASSERT_NOT"):
        if code[0] < 0:
            _unsupported("looks behind")
        return (("ahead", name == "ASSERT", _steps_of(code[1], flags, state) + _ANYTHING),)
    if name == "AT" and str(code) == "AT_END" and not flags & re.MULTILINE:
        newline = ("character", re.compile("\n" if flags & re.UNICODE else b"\n"))
        return (("ahead", True, (("repeat", 0, 1, (newline,)), *_END)),)
    return (("at", str(code), flags),) if name == "AT" else (("branch", ()),)


def _steps_of(parsed: Any, flags: int, state: Any) -> _Steps:
    steps: _Steps = ()
    for operation, code in parsed:
        if str(operation) in _OF_ONE_CHARACTER:
            alone = _PARSER.SubPattern(_PARSER.State(), [(operation, code)])
            steps += (("character", _COMPILER.compile(alone, flags)),)
        else:
            steps += _step_of(str(operation), code, flags, state)
    return steps


def _is_word(character: str, flags: int) -> bool:
    return bool(re.match(r"\w", character, 0 if flags & re.UNICODE else re.ASCII))


def _is_at(place: str, flags: int, before: str, after: str) -> bool:
    """An empty string stands for either end of the text."""
    if place.endswith("BOUNDARY"):
        if not (before or after):
            return bool(re.match(r"\b" if place == "AT_BOUNDARY" else r"\B", ""))
        return (_is_word(before, flags) != _is_word(after, flags)) == (place == "AT_BOUNDARY")
    neighbour = before if place.startswith("AT_BEGINNING") else after
    by_line = flags & re.MULTILINE and not place.endswith("STRING")
    return not neighbour or bool(by_line and neighbour == "\n")


def _expanded(threads: frozenset[_Thread], before: str, after: str) -> list[_Thread]:
    """The threads that next read a character, or are at their end."""
    seen, pending, ready = set(threads), list(threads), []
    for thread in pending:
        (name, *fields), rest = (
            thread.steps[0] if thread.steps else ("character",),
            thread.steps[1:],
        )
        found = []
        if name == "character":
            ready.append(thread)
        elif name == "branch":
            found = [thread._replace(steps=option + rest) for option in fields[0]]
        elif name == "repeat":
            least, most, body = fields
            again = "repeat", max(least - 1, 0), most and most - 1, body
            found = [thread._replace(steps=(*body, again, *rest))] * (most != 0)
            found += [thread._replace(steps=rest)] * (not least)
        elif name == "ahead":
            lookahead = fields[0], frozenset({_Thread(fields[1])})
            found = [_Thread(rest, thread.lookaheads | {lookahead})]
        elif _is_at(fields[0], fields[1], before, after):
            found = [thread._replace(steps=rest)]
        pending += [new for new in found if new not in seen]
        seen.update(found)
    return ready


class _Matcher:
    def __init__(self) -> None:
        self.advanced = functools.cache(self._advanced)
        self.expanded = functools.cache(_expanded)

    def _advanced(self, threads: frozenset[_Thread], before: str, character: Any) -> Any:
        result = set()
        for steps, lookaheads in self.expanded(threads, before, _sort_of(character)):
            if steps and (steps[0][1] is None or steps[0][1].match(character)):
                left = {
                    (wanted, self.advanced(own, before, character)) for wanted, own in lookaheads
                }
                settled = {(w, own) for w, own in left if not own or _MATCHES_ALL in own}
                if all(wanted == bool(own) for wanted, own in settled):
                    result.add(_Thread(steps[1:], frozenset(left - settled)))
        return frozenset({_MATCHES_ALL} if _MATCHES_ALL in result else result)

    def is_final(self, threads: frozenset[_Thread], before: str) -> bool:
        return any(
            not steps and all(wanted == self.is_final(own, before) for wanted, own in lookaheads)
            for steps, lookaheads in self.expanded(threads, before, "")
        )


def _tests_in(part: Any) -> Iterator[re.Pattern[Any]]:
    if isinstance(part, re.Pattern):
        yield part
    for inner in part if isinstance(part, tuple) else ():
        yield from _tests_in(inner)


def _sort_of(character: Any) -> str:
    """A character that no anchor tells from it."""
    letter = character if type(character) is str else chr(character[0])
    if _is_word(letter, re.UNICODE):
        return "a" if letter.isascii() else "é"
    return "\n" if letter == "\n" else " "


@unguarded
def is_of_characters(pattern: re.Pattern[Any], may_repeat: bool) -> bool:
    """Whether it matches just one character, or with `may_repeat`, any run of such."""
    parsed = _PARSER.parse(pattern.pattern, pattern.flags)
    steps = _steps_of(parsed, pattern.flags, parsed.state)
    if may_repeat and len(steps) == 1 and steps[0][:3] == ("repeat", 1, None):
        steps = steps[0][3]
    return len(steps) == 1 and steps[0][0] == "character"


@unguarded
def matches(text: Text, pattern: re.Pattern[Any], how: str) -> Any:
    """`how` is the name of the pattern's method: match, fullmatch or search."""
    if pattern.flags & re.LOCALE:
        _unsupported("depends on the locale")
    parsed = _PARSER.parse(pattern.pattern, pattern.flags)
    steps = _steps_of(parsed, pattern.flags, parsed.state)
    steps = _ANYTHING * (how == "search") + steps + _ANYTHING * (how != "fullmatch")
    matcher = _Matcher()

    def step(state: Any, character: Any) -> Any:
        return matcher.advanced(*state, character), _sort_of(character)

    def classify(character: Any) -> Any:
        return _sort_of(character), *(bool(test.match(character)) for test in tests)

    first, tests = (frozenset({_Thread(steps)}), ""), set(_tests_in(steps))
    return automata.accepts(text, first, step, lambda state: matcher.is_final(*state), classify)
