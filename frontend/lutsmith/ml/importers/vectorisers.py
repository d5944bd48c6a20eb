"""Turns scikit-learn's fitted vectorisers, of text and of dictionaries, into steps."""

import dataclasses
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer, text

from lutsmith.errors import CompileError
from lutsmith.ml.steps import Step, step
from lutsmith.ml.steps.text import TextSettings

KINDS = text.CountVectorizer, text.HashingVectorizer, text.TfidfTransformer, DictVectorizer
NORMS = {"l1": 1, "l2": 2, "max": np.inf}
_HOOKS = "build_analyzer", "build_preprocessor", "build_tokenizer", "decode"
"""The methods by which a subclass reads text in its own way."""


def _settings(vectoriser: Any) -> dict[str, Any]:
    kind = type(vectoriser)
    if vectoriser.input != "content":
        raise CompileError(
            f"this {kind.__name__} has input={vectoriser.input!r}, and a client reads no files",
            "read the files yourself, and set input='content'",
        )
    names = "analyzer", "preprocessor", "strip_accents", "tokenizer"
    code = [name for name in names if callable(getattr(vectoriser, name))]
    code += [h for h in _HOOKS if getattr(kind, h) is not getattr(text.CountVectorizer, h)]
    if code:
        raise CompileError(
            f"the client cannot apply this {kind.__name__}, whose {code[0]} is code and not data",
            "use token_pattern, or apply the vectoriser yourself and compile the rest",
        )
    settings = {f.name: getattr(vectoriser, f.name) for f in dataclasses.fields(TextSettings)}
    return settings | {"stop_words": sorted(vectoriser.get_stop_words() or ()) or None}


def _normalising(vectoriser: Any) -> list[Step]:
    return [step("normalise", order=NORMS[vectoriser.norm])] if vectoriser.norm else []


def _weighing(weigher: Any) -> list[Step]:
    idf = weigher.idf_ if weigher.use_idf else None
    dtype = "float64" if idf is None else idf.dtype.name
    weighing = step("weigh_words", idf=idf, dtype=dtype, sublinear=weigher.sublinear_tf)
    return [weighing, *_normalising(weigher)]


def steps_of_vectoriser(vectoriser: Any) -> list[Step]:
    if isinstance(vectoriser, text.TfidfTransformer):
        return _weighing(vectoriser)
    dtype = np.dtype(vectoriser.dtype).name
    if isinstance(vectoriser, DictVectorizer):
        settings = {"separator": vectoriser.separator, "is_sparse": vectoriser.sparse}
        features = vectoriser.feature_names_
        return [step("spread_dictionaries", features=features, dtype=dtype, **settings)]
    settings = _settings(vectoriser)
    if isinstance(vectoriser, text.HashingVectorizer):
        hashes = {"count": vectoriser.n_features, "alternate_sign": vectoriser.alternate_sign}
        hashing = step("hash_words", settings=settings, dtype=dtype, **hashes)
        return [hashing, *_normalising(vectoriser)]
    words = vectoriser.get_feature_names_out()
    counting = step("count_words", settings=settings, vocabulary=words, dtype=dtype)
    is_weighed = isinstance(vectoriser, text.TfidfVectorizer)
    return [counting, *(_weighing(vectoriser) if is_weighed else [])]
