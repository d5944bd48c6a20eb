"""Models whose first layers run on the client."""

import base64
import json
import pickle
import zipfile

import numpy as np
import onnx
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import lutsmith as ls
from lutsmith import ml

from .test_onnx import expected, network

TOKENS = np.random.default_rng(2).integers(72, size=(60, 2))
LABELS = np.where(TOKENS[:, 0] % 2, "odd", "even")


def embedding():
    body = "e = Gather(dense, x) n = LayerNormalization(e, five) y = Flatten(n)"
    return network(body, "(int64[N, 2] x) => (float[] y)")


FEATURES = expected(embedding(), TOKENS)
LINEAR = LogisticRegression().fit(FEATURES, LABELS)


def in_another_file(model):
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin")
    model.graph.initializer[0].ClearField("raw_data")
    return model


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    front, path = embedding(), tmp_path_factory.mktemp("secret_folder") / "front.onnx"
    front.graph.node[0].doc_string = f"File {path}, line 1"
    onnx.save(front, path, save_as_external_data=True, size_threshold=0)
    return ml.compile(ml.Hybrid(client=path, server=LINEAR), TOKENS, sanitize=False)


def test_a_stored_client_embeds_and_encrypts(private, tmp_path):
    private.client.save(tmp_path / "model.client")
    client = ml.Client.load(tmp_path / "model.client")
    client.keygen()
    results = private.server.run_many(
        client.encrypt(TOKENS[:2]), evaluation_keys=client.evaluation_keys
    )
    assert client.decrypt_proba(results) == pytest.approx(
        LINEAR.predict_proba(FEATURES[:2]), abs=1e-3
    )


def test_a_pickle_has_the_graph_but_no_paths(private):
    data = pickle.dumps(private)
    copy = pickle.loads(data)
    assert b"secret_folder" not in data
    assert b"secret_folder" not in base64.b64decode(copy.client._codec.encoding[0][1]["graph"])
    assert copy.predict_proba(TOKENS) == pytest.approx(copy.model.predict_proba(TOKENS), abs=1e-3)
    assert np.array_equal(copy.predict(TOKENS), LINEAR.predict(FEATURES))


def test_trees_behind_an_embedding(quantise):
    tree = DecisionTreeClassifier(max_depth=4).fit(FEATURES, LABELS)
    ours = quantise(ml.Hybrid(embedding(), tree), TOKENS[:30])
    assert np.array_equal(ours.predict(TOKENS), tree.predict(FEATURES))


@pytest.mark.parametrize(
    ("row", "message"),
    [([1, 2.5], "feature 1 of row 1 is 2.5"), ([1, np.nan], "missing"), ([1, 72], "on row 1")],
)
def test_a_row_that_is_not_tokens_is_refused(private, row, message):
    with pytest.raises(ls.ArgumentError, match=message):
        private.predict([[0, 1], row])


@pytest.mark.parametrize(
    ("front", "message"),
    [
        (in_another_file(embedding()), "'dense' is in another file"),
        (network("[own] y = my.Op(x)", "(int64[N, 2] x) => (float[] y)"), "'own' .* its own"),
        (StandardScaler(), "not a StandardScaler"),
    ],
)
def test_a_client_that_cannot_be_stored_is_refused(front, message):
    with pytest.raises(ls.CompileError, match=message):
        ml.compile(ml.Hybrid(front, LINEAR), TOKENS)


def test_a_file_whose_graph_names_another_file_is_not_run(private, tmp_path):
    private.client.save(tmp_path / "good.client")
    with zipfile.ZipFile(tmp_path / "good.client") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["model.json"])
    graph = base64.b64encode(in_another_file(embedding()).SerializeToString()).decode()
    document["codec"]["encoding"][0][1]["graph"] = graph
    with zipfile.ZipFile(tmp_path / "odd.client", "w") as archive:
        for name, data in {**members, "model.json": json.dumps(document)}.items():
            archive.writestr(name, data)
    with pytest.raises(ls.FormatError, match="in another file"):
        ml.Client.load(tmp_path / "odd.client").encrypt(TOKENS)
