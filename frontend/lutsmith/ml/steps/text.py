"""The steps that turn documents and dictionaries into features.

scikit-learn does the work, with a vectoriser that is built anew from plain data. Each step names
the settings that it passes on, so a client's file cannot set `input` to make it read files.
"""

import reprlib
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import feature_extraction
from sklearn.feature_extraction import text

from lutsmith.errors import ArgumentError, FormatError
from lutsmith.ml.inputs.tables import Table, with_entries


@dataclass(frozen=True)
class TextSettings:
    """What counting and hashing have in common, under scikit-learn's names."""

    analyzer: str
    binary: bool
    decode_error: str
    encoding: str
    lowercase: bool
    ngram_range: Sequence[int]
    stop_words: Sequence[str] | None
    strip_accents: str | None
    token_pattern: str | None


def _keywords(settings: Mapping[str, Any]) -> dict[str, Any]:
    try:
        known = TextSettings(**settings)
    except TypeError as error:
        raise FormatError(f"the client's vectoriser is damaged: {error}") from None
    return {**vars(known), "ngram_range": tuple(known.ngram_range)}


def _column(table: Table, kind: Any, wanted: str) -> list[Any]:
    if len(table.names) != 1:
        raise ArgumentError(f"each row must be {wanted}, not {len(table.names)} features")
    cells = table.cells.astype(object)
    table.refuse_if(
        np.vectorize(lambda cell: not isinstance(cell, kind), [bool])(cells),
        lambda cell, _: f"is {'missing' if cell != cell else reprlib.repr(cell)}, not {wanted}",
    )
    return list(cells[:, 0])


def _vectorised(vectoriser: Any, table: Table, names: Sequence[str]) -> Table:
    documents = _column(table, str | bytes, "a text")
    if not documents:
        return Table([sparse.csr_array((0, len(names)), dtype=vectoriser.dtype)], names, "csr")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Advice on the settings, which fitting gave already.
        try:
            return Table([sparse.csr_array(vectoriser.transform(documents))], names, "csr")
        except UnicodeError as error:
            raise ArgumentError(f"feature {table.names[0]} is not a text: {error}") from None


def count_words(
    table: Table, settings: Mapping[str, Any], vocabulary: Sequence[str], dtype: str
) -> Table:
    keywords = _keywords(settings)
    counter = text.CountVectorizer(**keywords, vocabulary=vocabulary, dtype=np.dtype(dtype).type)
    return _vectorised(counter, table, list(map(repr, vocabulary)))


def hash_words(
    table: Table, settings: Mapping[str, Any], count: int, alternate_sign: bool, dtype: str
) -> Table:
    hasher = text.HashingVectorizer(
        **_keywords(settings),
        n_features=count,
        alternate_sign=alternate_sign,
        norm=None,
        dtype=np.dtype(dtype).type,
    )
    return _vectorised(hasher, table, [f"'hash {place}'" for place in range(count)])


def weigh_words(table: Table, idf: Sequence[float] | None, dtype: str, sublinear: bool) -> Table:
    """TF-IDF, before it is normalised. `dtype` is that of `idf`."""
    counts = Table([table.matrix()], table.names, "csr")
    weights = np.log(counts.floats()) + 1 if sublinear else counts.floats()
    if idf is not None:
        weights = (weights * counts.for_entries(np.array(idf, dtype))).astype(weights.dtype)
    return Table([with_entries(counts.matrix(), weights)], table.names, "csr")


def spread_dictionaries(
    table: Table, features: Sequence[Any], separator: str, dtype: str, is_sparse: bool
) -> Table:
    vectoriser = feature_extraction.DictVectorizer(dtype=np.dtype(dtype).type, separator=separator)
    vectoriser.feature_names_ = list(features)
    vectoriser.vocabulary_ = {name: place for place, name in enumerate(features)}
    rows = _column(table, Mapping, "a dictionary")
    try:
        # It refuses to transform no rows at all.
        matrix = sparse.csr_array(vectoriser.transform([*rows, {}]))[:-1]
    except TypeError as error:
        raise ArgumentError(f"the model cannot read feature {table.names[0]}: {error}") from None
    found = Table([matrix], list(map(repr, features)), "csr")
    return found if is_sparse else found.dense()


STEPS = count_words, hash_words, weigh_words, spread_dictionaries
