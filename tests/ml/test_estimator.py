"""Compiled models: their circuits, their halves, and their place in scikit-learn."""

import zipfile
from xml.etree import ElementTree

import joblib
import numpy as np
import pandas as pd
import pytest
import xgboost
from distributed import Client as Cluster
from sklearn import ensemble, linear_model, metrics, neural_network, tree
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import _runtime, ml

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

NAMES = np.array(["setosa", "versicolor", "virginica"])
MODELS = {
    "linear": linear_model.LogisticRegression(),
    "network": neural_network.MLPClassifier((4, 3), "tanh", solver="lbfgs", random_state=0),
    "forest": ensemble.RandomForestClassifier(6, max_depth=3, random_state=0),
    "boosted": xgboost.XGBClassifier(n_estimators=4, max_depth=3),
}


def extremes(rows):
    """Every corner of the calibration range, where the sums are largest, and beyond."""
    corners = (np.arange(2 ** rows.shape[1])[:, None] >> np.arange(rows.shape[1])) % 2
    return np.where(corners, 1e9, -1e9)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("output", ["scores", "label"])
@pytest.mark.parametrize("kind", MODELS)
def test_the_circuit_is_the_integer_model(kind, output, classes, iris):
    model = clone(MODELS[kind]).fit(iris.x, iris.y if classes == 3 else iris.y // 2)
    ours = ml.compile(model, iris.x, bits=4, output=output)
    rows = np.vstack([iris.held_x, extremes(iris.x)])
    if kind in ("forest", "boosted"):
        rows = np.vstack([np.where(np.eye(4), np.nan, iris.x[:4]), rows])
    answer = ours.predict if output == "label" else ours.decision_function
    assert np.array_equal(answer(rows, fhe="simulate"), answer(rows))
    assert np.mean(ours.predict(iris.held_x) == model.predict(iris.held_x)) > 0.85
    if (output, classes) == ("scores", 3) or (output, classes, kind) == ("label", 2, "linear"):
        assert np.array_equal(answer(rows[:2], fhe="execute"), answer(rows[:2]))


def test_a_label_hides_the_scores(iris):
    model = linear_model.LogisticRegression().fit(iris.x, NAMES[iris.y])
    ours = ml.compile(model, iris.x, bits=4, output="label")
    ours.client.keygen()
    result = ours.circuit.run(ours.client.encrypt(iris.x[:1]))
    assert (result.type.shape, result.type.low, result.type.high) == ((), 0, 2)
    assert ours.client.decrypt(result).tolist() == ours.predict(iris.x[:1]).tolist()
    assert not hasattr(ours, "predict_proba")
    with pytest.raises(ls.Error, match="output='label' there are no scores"):
        ours.client.decrypt_proba(result)


def test_an_approximate_network_takes_one_rotation_a_neuron(iris):
    """Two neurons of the first layer are saturated, so no sum reads them, and they cost nothing."""
    model = clone(MODELS["network"]).fit(iris.x, iris.y)
    first_layer = np.tanh(iris.x @ model.coefs_[0] + model.intercepts_[0])
    ours = ml.compile(model, iris.x, bits=4, approximate=True, sanitize=False)
    assert ours.circuit.stats.blind_rotations == np.sum(np.ptp(first_layer, axis=0) > 0.01) + 3
    assert ours.score(iris.held_x, iris.held_y, fhe="simulate") > 0.85
    assert np.isin(ours.predict(extremes(iris.x), fhe="simulate"), model.classes_).all()


def test_wide_tables_that_feed_wide_sums_stay_rotations(wine):
    """Selectors would read them faster, but leave the next layer to long additions."""
    network = neural_network.MLPClassifier((32, 32, 32), max_iter=30, random_state=0)
    model = make_pipeline(StandardScaler(), network).fit(wine.x, wine.y)
    stats = ml.compile(model, wine.x, bits=6, sanitize=False).circuit.stats
    assert stats.cmuxes == 0
    # A sign and a refresh peel three bits off a sum, and one more rotation reads the table. The
    # outer layers drop 7 bits, in three peels. The middle one's 15 bits are peeled whole, in five.
    assert stats.blind_rotations <= 32 * sum(2 * peels + 1 for peels in (3, 5, 3))


def test_weights_and_neurons_that_are_dead(iris):
    lasso = linear_model.Lasso(alpha=100).fit(iris.x, iris.y)
    network = clone(MODELS["network"]).fit(iris.x, iris.y)
    network.coefs_[0][:, 0] = network.coefs_[1][:] = 0
    for model in (lasso, network):
        ours = ml.compile(model, iris.x, bits=3)
        assert ours.predict(iris.x[:2], fhe="execute") == pytest.approx(model.predict(iris.x[:2]))


def test_hundreds_of_trees(diabetes):
    model = xgboost.XGBRegressor(n_estimators=200, max_depth=2, learning_rate=0.1)
    model.fit(diabetes.x, diabetes.y)
    ours = ml.compile(model, diabetes.x, bits={"weights": 10}, sanitize=False)
    rows = diabetes.held_x
    assert np.array_equal(ours.predict(rows[:1], fhe="execute"), ours.predict(rows[:1]))
    assert metrics.r2_score(model.predict(rows), ours.predict(rows)) > 0.95


@pytest.fixture(scope="module")
def frame(iris):
    return pd.DataFrame(iris.x, columns=list("abcd"))


@pytest.fixture(scope="module")
def flowers(iris, frame):
    model = make_pipeline(StandardScaler(), linear_model.LogisticRegression())
    return ml.compile(model.fit(frame, NAMES[iris.y]), frame, bits=6, sanitize=False)


def test_the_halves_work_from_their_files(flowers, frame, tmp_path):
    flowers.client.save(tmp_path / "client")
    flowers.server.save(tmp_path / "server")
    client = ml.Client.load(tmp_path / "client")
    with pytest.raises(ls.KeyMismatchError, match="call keygen"):
        client.encrypt(frame)
    client.keygen()
    values = client.encrypt(frame[list("dcba")])
    server = ls.Server.load(tmp_path / "server")
    results = server.run_many(values, evaluation_keys=client.evaluation_keys)
    with pytest.raises(ls.ArgumentError, match="is not a result of this model's server"):
        client.decrypt(values)
    later = ml.Client.load(tmp_path / "client", secret_key=client.secret_key)
    assert later.decrypt(results).tolist() == flowers.predict(frame).tolist()
    assert np.array_equal(later.decrypt_proba(results), flowers.predict_proba(frame))


def client_file(model, rows, path, bits=5, sanitize=False):
    """Without bootstraps, two models have the same plan, and so the same parameters."""
    ours = ml.compile(model, rows, bits=bits, sanitize=sanitize)
    ours.client.save(path)
    return ours, path.read_bytes()


def test_a_client_holds_no_weights(tmp_path):
    """One feature is the hardest case: the two ends of the score's range give the line."""
    x = np.linspace(0, 1, 50)[:, None]
    (first, file), (second, other_file) = (
        client_file(linear_model.LinearRegression().fit(x, y), x, tmp_path / "client")
        for y in (3.7 * x[:, 0] + 2, -3.2 * x[:, 0] + 11)
    )
    assert file == other_file
    client = ml.Client.load(tmp_path / "client")
    client.keygen()
    values, keys = client.encrypt([[1]]), client.evaluation_keys
    for ours, wanted in [(first, 5.7), (second, 7.8)]:
        results = ours.server.run_many(values, evaluation_keys=keys)
        assert client.decrypt(results) == pytest.approx([wanted], abs=0.1)


@pytest.mark.parametrize("bits", [None, 5])
def test_a_client_holds_no_threshold(bits, tmp_path):
    """One split is the hardest case: at a round number, it could do without the low bits."""
    x = np.arange(31.0)[:, None]
    stumps = (tree.DecisionTreeClassifier().fit(x, x[:, 0] >= at) for at in (1, 8, 13, 16, 30))
    files = {client_file(stump, x, tmp_path / "client", bits, sanitize=True)[1] for stump in stumps}
    assert len(files) == 1


@pytest.mark.parametrize("kind", ["network", "forest", "boosted"])
def test_a_client_holds_nothing_of_the_model_but_its_magnitude(kind, iris, tmp_path):
    """Only the plan's choice of keys may differ, and the power of two of the scores."""
    documents = []
    for labels in (iris.y, np.digitize(iris.x[:, 1], [2.85, 3.25])):
        client_file(clone(MODELS[kind]).fit(iris.x, labels), iris.x, tmp_path / "client")
        client = ml.Client.load(tmp_path / "client")
        assert client._client._function.results == []
        documents.append(client._codec.as_data())
        assert np.all(np.frexp(documents[-1].pop("scales"))[0] == 0.5)
    assert documents[0] == documents[1]


def test_sanitising_adds_only_parameters_to_a_client(tmp_path):
    x, halves = np.linspace(0, 1, 50)[:, None], []
    for y in (3.7 * x[:, 0] + 2, -3.2 * x[:, 0] + 11):
        ours = ml.compile(linear_model.LinearRegression().fit(x, y), x, bits=5)
        assert ours.circuit.stats.strategies["sanitize"]
        ours.client.save(tmp_path / "client")
        with zipfile.ZipFile(tmp_path / "client") as archive:
            circuit = _runtime.ClientProgram.deserialize(archive.read("circuit.client"))
            halves.append(archive.read("model.json"))
        assert not circuit.functions[0].results
    assert halves[0] == halves[1]


def test_a_server_refuses_a_client_of_other_calibration_rows(iris):
    model = linear_model.Ridge().fit(iris.x, iris.y)
    old, new = (ml.compile(model, rows, bits=6, sanitize=False) for rows in (iris.x, iris.x + 1))
    old.client.keygen()
    with pytest.raises(ls.ArgumentError, match="use the client that was saved with this program"):
        new.server.run_many(old.client.encrypt(iris.x), evaluation_keys=old.client.evaluation_keys)


def test_labels_that_a_client_cannot_save_are_named(iris, tmp_path):
    model = linear_model.LogisticRegression().fit(iris.x, np.datetime64("2020-01-01") + iris.y)
    with pytest.raises(ls.Error, match=r"labels and categories are numbers or text: .* date"):
        ml.compile(model, iris.x).client.save(tmp_path / "client")


def test_a_damaged_client_is_refused(flowers, tmp_path):
    path = tmp_path / "client"
    flowers.client.save(path)
    good = path.read_bytes()
    flowers.circuit.client.save(path)
    for data in [path.read_bytes(), b"", good[:-30], good.replace(b"setosa", b"Setosa")]:
        path.write_bytes(data)
        with pytest.raises(ls.FormatError, match="client: not a model's client, or a damaged"):
            ml.Client.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", '{"format": 3, "codec": {}}')
        archive.writestr("circuit.client", "")
    with pytest.raises(ls.FormatError, match="it has format 3"):
        ml.Client.load(path)


def test_joblib_keeps_the_circuit_and_drops_the_keys(flowers, frame, tmp_path):
    expected = flowers.predict_proba(frame[:3], fhe="execute")
    joblib.dump(flowers, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model")
    with pytest.raises(ls.KeyMismatchError):
        _ = loaded.client.secret_key
    assert np.array_equal(loaded.predict_proba(frame[:3], fhe="execute"), expected)


def test_pipelines_scorers_and_cross_validation(flowers, frame, iris):
    assert is_classifier(flowers)
    assert metrics.get_scorer("roc_auc_ovr")(flowers, frame, NAMES[iris.y]) > 0.98
    assert not hasattr(ml.Estimator(linear_model.Ridge()), "predict_proba")
    with pytest.raises(NotFittedError):
        clone(flowers).predict(frame)
    pipeline = make_pipeline(StandardScaler(), ml.Estimator(linear_model.Ridge(), bits=8))
    assert is_regressor(pipeline)
    assert cross_val_score(pipeline, iris.x, iris.y, cv=2).min() > 0.85
    pipeline.fit(iris.x, iris.y)
    assert np.array_equal(pipeline.predict(iris.x[:2], fhe="execute"), pipeline.predict(iris.x[:2]))


def test_an_estimator_and_a_report_default_to_the_models_own_answers(iris):
    model, held = (
        tree.DecisionTreeRegressor(max_depth=2, random_state=0),
        (iris.held_x, iris.held_y),
    )
    ours = ml.Estimator(model).fit(iris.x, iris.y)
    wanted = model.fit(iris.x, iris.y).predict(iris.held_x)
    assert ours.predict(iris.held_x) == pytest.approx(wanted, abs=1e-4 * np.ptp(wanted))
    report = ml.report(model, iris.x, *held)
    assert [entry.bits for entry in report.entries] == [3, 4, 5, 6, 7, 8, None]
    assert report.entries[-1].score == ours.score(*held)
    assert report.entries[-1].max_error <= 1e-4 * np.ptp(wanted) < report.entries[0].max_error
    assert "output error" in str(report)


def test_many_rows_go_in_chunks(quantise, iris, frame):
    model = linear_model.Ridge().fit(frame, iris.y)
    ours, rows = quantise(model, frame), pd.concat([frame] * 50, ignore_index=True)
    assert ours.predict(rows) == pytest.approx(model.predict(rows), abs=1e-3)
    rows.iloc[4100, 1] = 1e6
    with pytest.raises(ls.ArgumentError, match="from row 4096, feature 'b' of row 4 "):
        ours.predict(rows)


def test_rows_on_a_cluster(flowers, frame):
    local = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with Cluster(**local) as cluster:
        found = flowers.predict_proba(frame[:12], fhe="execute", executor=cluster)
    assert np.array_equal(found, flowers.predict_proba(frame[:12]))


def test_report(cancer, tmp_path):
    model = ensemble.RandomForestClassifier(5, max_depth=3, random_state=0).fit(cancer.x, cancer.y)
    held = cancer.held_x, cancer.held_y
    report = ml.report(model, cancer.x, *held, bits=[2, 8], max_input_bytes=2**16)
    coarse, fine = report.entries
    assert report.float_score == model.score(*held)
    assert fine.score == ml.compile(model, cancer.x, bits=8).score(*held)
    assert (fine.bits, fine.key_bytes) == (8, fine.estimator.circuit.stats.key_bytes)
    assert coarse.seconds < fine.seconds
    kept = coarse.estimator.predict(cancer.x) == model.predict(cancer.x)
    assert coarse.estimator.agreement == np.mean(kept) < 1
    assert str(report).splitlines()[-1].split()[:2] == ["8", f"{fine.score:.3f}"]
    ours, rows = coarse.estimator, cancer.held_x
    assert coarse.agreement == np.mean(ours.predict(rows) == model.predict(rows))
    errors = np.abs(ours.predict_proba(rows) - model.predict_proba(rows))
    assert (coarse.mean_error, coarse.max_error) == pytest.approx((errors.mean(), errors.max()))
    assert coarse.row_bytes == ours.circuit.stats.input_bytes
    header, _, line, _ = str(report).splitlines()
    assert all(name in header for name in ("agreement", "probability error", "a row", "keys"))
    assert line.split()[2:4] == [f"{coarse.agreement:.3f}", f"{errors.mean():.2g}"]
    report.plot(tmp_path / "bits.svg")
    texts = list(ElementTree.parse(tmp_path / "bits.svg").getroot().itertext())
    assert sum(text.startswith(("2 (", "8 (")) for text in texts) == 2
    assert "measured time" in str(ml.report(model, cancer.x, *held, bits=[3], measure=True))


@pytest.mark.filterwarnings("error:quantising")
@pytest.mark.parametrize("model", [linear_model.RidgeClassifier(), linear_model.Ridge()])
def test_a_wild_calibration_row_is_not_silent(quantise, cancer, model):
    quantise(model.fit(cancer.x, cancer.y), cancer.x, bits=6)
    with pytest.warns(UserWarning, match="without outliers"):
        quantise(model, np.vstack([cancer.x, 1000 * cancer.x[:1]]), bits=6)


def test_an_insecure_model_loads_again_and_says_so(iris, tmp_path):
    weak = {"glwe_dimension": 1, "polynomial_size": 1024, "log2_noise": -40}
    model = linear_model.Ridge().fit(iris.x, iris.y)
    ours = ml.compile(model, iris.x, bits=6, parameters=weak, allow_insecure=True)
    joblib.dump(ours, tmp_path / "model")
    with pytest.warns(UserWarning, match="INSECURE"):
        assert np.array_equal(joblib.load(tmp_path / "model").predict(iris.x), ours.predict(iris.x))
    ours.client.save(tmp_path / "client")
    with pytest.raises(ls.Error, match="INSECURE"):
        ml.Client.load(tmp_path / "client")
    ml.Client.load(tmp_path / "client", allow_insecure=True)
