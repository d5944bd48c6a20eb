"""The client turns documents into features as scikit-learn's vectorisers do."""

import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml import steps
from lutsmith.ml.importers import import_model
from lutsmith.ml.inputs.rows import as_table

WORDS = ["the", "and", "Café", "cafe", "NAÏVE", "good", "bad", "awful", "fine", "x", "it's", "42"]


def reviews(count, seed):
    draw = np.random.default_rng(seed)
    documents = [" ".join(draw.choice(WORDS, draw.integers(1, 12))) for _ in range(count)]
    return documents, [text.count("good") > text.count("bad") for text in documents]


@pytest.mark.parametrize(
    "vectoriser",
    [
        CountVectorizer(),
        CountVectorizer(binary=True, lowercase=False, stop_words=["the"], dtype=np.int8),
        CountVectorizer(vocabulary=["good", "bad", "x"], token_pattern=r"\S+"),
        TfidfVectorizer(stop_words="english", ngram_range=(1, 2), strip_accents="unicode"),
        TfidfVectorizer(analyzer="char", ngram_range=(2, 3), sublinear_tf=True, dtype=np.float32),
        TfidfVectorizer(analyzer="char_wb", use_idf=False, norm="l1", strip_accents="ascii"),
        HashingVectorizer(n_features=8),
        make_pipeline(HashingVectorizer(n_features=64, norm=None, binary=True), TfidfTransformer()),
        make_union(
            CountVectorizer(), make_pipeline(CountVectorizer(), TfidfTransformer(norm=None))
        ),
    ],
    ids=lambda vectoriser: type(vectoriser).__name__,
)
def test_features_to_the_last_bit(vectoriser):
    documents, labels = reviews(60, 0)
    pipeline = make_pipeline(vectoriser, Ridge()).fit(documents, labels)
    saved = json.loads(json.dumps(import_model(pipeline, documents).preprocessing))
    others = [*reviews(20, 1)[0], "", "unheard of"]
    ours = steps.apply(saved, as_table(others, ())).doubles()
    assert np.array_equal(ours, pipeline[:-1].transform(others).toarray())


@pytest.fixture
def sentiment():
    documents, labels = reviews(60, 0)
    return make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(documents, labels), documents


def test_the_forms_that_documents_come_in(sentiment, quantise):
    model, documents = sentiment
    for form in (list, tuple, np.array, pd.Series):
        ours = pickle.loads(pickle.dumps(quantise(model, form(documents))._compiled.codec))
        assert np.array_equal(ours.encode(form(documents)), ours.encode(documents))
    ours = quantise(model, documents)
    assert ours.predict_proba(documents) == pytest.approx(model.predict_proba(documents), abs=1e-4)
    assert ours.predict([]).shape == (0,)
    with pytest.raises(ls.ArgumentError, match="a single row goes in a list"):
        ours.predict("good")
    with pytest.raises(ls.ArgumentError, match="of row 1 is missing, not a text"):
        ours.predict(["good", None])


def test_a_text_column_of_a_frame(quantise):
    documents, labels = reviews(60, 0)
    frame = pd.DataFrame({"stars": np.arange(60) % 5, "review": documents})
    columns = make_column_transformer((TfidfVectorizer(), "review"), (StandardScaler(), ["stars"]))
    model = make_pipeline(columns, LogisticRegression()).fit(frame, labels)
    ours = quantise(model, frame)
    assert ours.predict_proba(frame) == pytest.approx(model.predict_proba(frame), abs=1e-4)
    with pytest.raises(ls.ArgumentError, match="feature 'review' of row 0 is 7, not a text"):
        ours.predict(frame.assign(review=7))


@pytest.mark.parametrize("is_sparse", [False, True])
def test_dictionaries(is_sparse, quantise):
    rows = [{"city": city, "age": age} for age, city in enumerate(["Oslo", "Lima", "Pune"] * 4)]
    model = make_pipeline(DictVectorizer(sparse=is_sparse), Ridge()).fit(rows, np.arange(12) % 3)
    others = [*rows, {"city": "Atlantis"}, {"city": ["Oslo", "Oslo"], "height": 2}]
    assert quantise(model, rows).predict(others) == pytest.approx(model.predict(others), abs=2e-4)


@pytest.mark.parametrize(
    "settings",
    [{"tokenizer": str.split}, {"analyzer": list}, {"preprocessor": str}, {"input": "filename"}],
    ids=lambda settings: next(iter(settings)),
)
def test_code_and_files_are_refused_by_name(settings, sentiment, quantise):
    model, documents = sentiment
    model[0].set_params(**settings)
    with pytest.raises(ls.CompileError, match=f"TfidfVectorizer.* {next(iter(settings))}"):
        quantise(model, documents)


def test_a_stored_client_takes_text_and_cannot_be_made_to_read_files(sentiment, tmp_path):
    (model, documents), path, edited = sentiment, tmp_path / "client", tmp_path / "edited"
    ours = ml.compile(model, documents, sanitize=False)
    ours.client.save(path)
    client = ml.Client.load(path)
    client.keygen()
    results = ours.server.run_many(
        client.encrypt(documents[:2]), evaluation_keys=client.evaluation_keys
    )
    assert client.decrypt_proba(results) == pytest.approx(
        model.predict_proba(documents[:2]), abs=1e-4
    )

    with zipfile.ZipFile(path) as source, zipfile.ZipFile(edited, "w") as target:
        document = json.loads(source.read("model.json"))
        document["codec"]["encoding"][0][1]["settings"]["input"] = "filename"
        target.writestr("model.json", json.dumps(document))
        target.writestr("circuit.client", source.read("circuit.client"))
    with pytest.raises(ls.FormatError, match="input"):
        ml.Client.load(edited).encrypt([str(path)])
