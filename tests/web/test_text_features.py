"""JavaScript must turn a text into the features that Python does."""

import re
import sys
import unicodedata

import numpy as np
import pytest
from both_clients import check_features, encoding, in_javascript
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer

from lutsmith.ml.importers.transformers import steps_of

TEXTS = [
    "The the THE cat's 007 hats, and a well-known cat_2!",
    "Ça déjà vu: naïve cafe\u0301, Straße İstanbul ǅ ﬁn ½ x² \u212a \u017f",
    "ΟΔΟΣ ΟΔΟΣ. ΣΔΣ'Δ Δ.Σ Σ \u0295Σ",
    "日本語のテキスト 한국어 हिन्दी ٣٤٥ 😀😀 a😀b \U0001d400\U0001d401 \U00010400",
    "tabs\tand\x1c\x1dgaps \x85 \ufeff \u2028line\r\nlast\n",
    "\u1c89\u1c89 \U00010d50\U00010d51 \U0001e030x a\U0001e08f",  # From Unicode 15 and 16.
    "aaa abab #tag <b>bold</b> 3.14",
    "a",
    "",
]
PATTERNS = [
    *(r"(?u)\b\w+\b", r"\S+", r"(?a)\w+", r"[^\W\d_]+", r"\d+(?:\.\d+)?", r"#(\w+)", r"."),
    *(r"(?s).{2,3}?", r"(?i)[k-s]+", r"(?i:the)|(?a:\b[a-z])", r"\w+$", r"(?m)^\w+|\w$", r"\w+\Z"),
    *(r"\w*", r"\w*?", r"\B", r"\B\w", r"(\w)\1+", r"(a)?b", r"(\w\w)+", r"(?:a*?)?\w?"),
    *(r"(?<=\s)\w+(?!')", r"(?<!\w)(?=(\w\w))", r"(?<=(\w){2})\s", r"(?x) [\]\-{] | \# \w+ # tag"),
    *([r"\w++s|(?>\w|\w\w)t"] if sys.version_info >= (3, 11) else []),
]


def fitted(vectoriser, texts=TEXTS):
    return steps_of(vectoriser.fit(texts)), (), texts


def test_each_setting_of_a_vectoriser(node):
    vectorisers = [
        CountVectorizer(),
        CountVectorizer(ngram_range=(2, 3), stop_words="english", strip_accents="unicode"),
        CountVectorizer(analyzer="char", ngram_range=(1, 2), lowercase=False, binary=True),
        CountVectorizer(analyzer="char_wb", ngram_range=(4, 5), strip_accents="ascii"),
        TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2)),
        TfidfVectorizer(use_idf=False, norm="l1", analyzer="char_wb"),
        TfidfVectorizer(dtype=np.float32),
        HashingVectorizer(n_features=37, ngram_range=(1, 2)),
        HashingVectorizer(n_features=8, analyzer="char", binary=True, norm=None),
        HashingVectorizer(n_features=64, alternate_sign=False, norm="l1"),
    ]
    cases = {repr(own): fitted(own) for own in vectorisers}
    cases["wrapping"] = fitted(CountVectorizer(dtype=np.int8), ["ha " * 200])
    check_features(node, cases)


def test_token_patterns_match_what_they_do_in_python(node):
    cases = {own: fitted(CountVectorizer(token_pattern=own, lowercase=False)) for own in PATTERNS}
    check_features(node, cases)


def test_every_character_that_changes_is_lowered_and_stripped_as_in_python(node):
    def changes(own):
        return own.lower() != own or unicodedata.decomposition(own) or unicodedata.combining(own)

    text = " ".join(f"{own}Σ{own}" for own in filter(changes, map(chr, range(sys.maxunicode))))
    settings = {"token_pattern": "[^ ]+"}
    cases = {
        kind: fitted(CountVectorizer(strip_accents=kind, **settings), [text])
        for kind in (None, "ascii", "unicode")
    }
    check_features(node, cases)


@pytest.mark.parametrize("pattern", [r"(?:\w*|-)+", r"(?:(a)|b)+", r"(a)?\1", r"(<)?\w+(?(1)>)"])
def test_a_pattern_that_javascript_would_read_otherwise_is_named(node, pattern):
    case = fitted(CountVectorizer(token_pattern=pattern))
    (refusal,) = in_javascript(node, [encoding(*case)])
    assert re.match(f"LutsmithError: .* token pattern {re.escape(repr(pattern))} has", refusal)


def test_what_is_no_text_is_refused(node):
    own, shape, _ = fitted(HashingVectorizer(n_features=4, analyzer="char"))
    ((missing, number, broken),) = in_javascript(
        node, [encoding(own, shape, [[None], 7, "\ud800"])]
    )
    assert missing == "ArgumentError: feature 0 is missing, not a text"
    assert number == "ArgumentError: feature 0 is 7, not a text"
    assert "surrogate" in broken


def test_dictionaries(node):
    known = [{"city": "Oslo", "age": 0.1, "tags": ["a", "b"]}, {"city": "007", "constructor": True}]
    rows = [*known, {"city": "Lima", "age": None, "tags": ["b", "b"], "other": 1}, {}]
    vectorisers = DictVectorizer(), DictVectorizer(dtype=np.float32, separator=":", sparse=False)
    check_features(node, {repr(own): (steps_of(own.fit(known)), (), rows) for own in vectorisers})


def test_a_map_is_a_dictionary_too(node):
    codec, _, _ = encoding(steps_of(DictVectorizer(sparse=False).fit([{"m": 1, "n": 1}])), (), [])
    script = """
        const model = new ls.Model({ program: { data: { format: 2, codec: given.codec } } });
        show(model.encode(new Map([["n", 7]])));
    """
    assert node(script, codec=codec) == [0, 7]
