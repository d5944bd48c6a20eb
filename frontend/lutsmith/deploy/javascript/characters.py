"""Python's Unicode rules, as classes of characters for JavaScript's regular expressions.

Each Python and each browser has its own version of Unicode, so a name such as "letter" means
something else to each. A class therefore lists its characters. What a character lowers or
decomposes to never changes once it is defined, so JavaScript needs only to know which ones do.
"""

import functools
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable


def escaped(code: int) -> str:
    return f"\\u{{{code:x}}}"


def _every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


def _class_of(runs: Iterable[re.Match[str]] | Iterable[re.Match[bytes]]) -> str:
    """Each run spans the code points of one range."""
    ranges = (dict.fromkeys([run.start(), run.end() - 1]) for run in runs)
    return f"[{''.join('-'.join(map(escaped, ends)) for ends in ranges)}]"


@functools.cache
def class_matching(runs: re.Pattern[str]) -> str:
    r"""
    >>> print(class_matching(re.compile("(?i)[j-k]+")))
    [\u{4a}-\u{4b}\u{6a}-\u{6b}\u{212a}]
    """
    return _class_of(runs.finditer(_every_character()))


@functools.cache
def class_where(test: Callable[[str], object]) -> str:
    return _class_of(re.finditer(b"\1+", bytes(map(bool, map(test, _every_character())))))


def _is_cased(character: str) -> bool:
    """Python shows this property only by how it lowers a sigma that follows."""
    return f"{character}Σ".lower()[-1] == "ς"


def _is_case_ignorable(character: str) -> bool:
    return _is_cased(f"a{character}") and not _is_cased(character)


@functools.cache
def lowering() -> dict[str, str]:
    """What `str.lower` changes. Only the sigma that ends a word depends on its neighbours."""
    cased, ignorable = class_where(_is_cased), class_where(_is_case_ignorable)
    return {
        "final_sigma": f"Σ(?<={cased}{ignorable}*Σ)(?!{ignorable}*{cased})",
        "upper": class_where(lambda character: character.lower() != character),
    }


@functools.cache
def stripping(kind: str) -> dict[str, str]:
    """What scikit-learn's `strip_accents` decomposes, and what it then drops."""
    return {
        "composed": class_where(lambda character: not unicodedata.is_normalized("NFKD", character)),
        "dropped": r"[^\0-\x7f]" if kind == "ascii" else class_where(unicodedata.combining),
    }
