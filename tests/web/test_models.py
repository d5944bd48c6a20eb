"""JavaScript must prepare a row, and read a result, just as Python does."""

import json

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from programs import patients, reviews
from servers import OWNERS_TOKEN, serving
from sklearn import preprocessing as steps
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from lutsmith import ml

ROWS, LABELS = patients()
NUMBERS = list(ROWS.columns[:3])
SMALL = {"n_estimators": 3, "max_depth": 2, "n_jobs": 1}


def after(final, *numeric, text=None, sparse_threshold=0.0):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), *numeric), NUMBERS),
        (text or steps.OneHotEncoder(), ["ward"]),
        sparse_threshold=sparse_threshold,
    )
    return make_pipeline(columns, final)


MODELS = {
    "logistic": after(LogisticRegression(), steps.StandardScaler()),
    "sparse": after(LogisticRegression(), steps.MaxAbsScaler(), sparse_threshold=1.0),
    "ridge": after(Ridge(), steps.MinMaxScaler(clip=True), steps.PolynomialFeatures(2)),
    "bayes": after(GaussianNB(var_smoothing=0.01), steps.PowerTransformer(), PCA(2)),
    "svm": after(SVC(kernel="linear"), steps.RobustScaler(), steps.Normalizer()),
    "network": after(MLPClassifier(4, solver="lbfgs", random_state=0), steps.StandardScaler()),
    "tree": after(
        DecisionTreeClassifier(max_depth=3),
        steps.KBinsDiscretizer(3, strategy="uniform"),
        text=steps.OrdinalEncoder(),
    ),
    "forest": after(RandomForestClassifier(**SMALL), steps.Binarizer(threshold=0.5)),
    "xgboost": after(XGBClassifier(**SMALL), steps.StandardScaler(), sparse_threshold=1.0),
    "lightgbm": LGBMClassifier(**SMALL, verbose=-1, min_data_per_group=1),
}
SCRIPT = """
    const secretKey = fs.readFileSync(`${given.folder}/secret`);
    const program = fs.readFileSync(`${given.folder}/program`);
    const model = new ls.Model(ls.Client.load(program, { secretKey }));
    show([
      given.rows.map((row) => model.encode(row).map(String)),
      model.decrypt(fs.readFileSync(`${given.folder}/result`)),
      model.features.at(-1).categories,
    ]);
"""


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", MODELS)
def test_it_agrees_with_python(node, tmp_path, name):
    rows = ROWS.astype({"ward": "category"}) if name == "lightgbm" else ROWS
    numbered = np.unique(LABELS, return_inverse=True)[1]
    model = MODELS[name].fit(rows, numbered if name in ("ridge", "xgboost") else LABELS)
    private = ml.compile(model, rows)
    client = private.client
    client.keygen()
    (result,) = private.server.run_many(
        client.encrypt(rows[:1]), evaluation_keys=client.evaluation_keys
    )
    private.server.save(tmp_path / "program")
    client.secret_key.save(tmp_path / "secret")
    result.save(tmp_path / "result")
    records = rows.astype(object).where(rows.notna(), None).to_dict("records")

    encoded, prediction, wards = node(SCRIPT, folder=tmp_path, rows=json.loads(json.dumps(records)))
    assert encoded == [[str(x) for x in row] for row in client._codec.encode(rows)]
    assert prediction["value"] == pytest.approx(client.decrypt(result)[0])
    if name not in ("ridge", "svm"):
        assert prediction["probabilities"] == pytest.approx(client.decrypt_proba(result)[0])
    assert wards == ["007", "north", "south"]


def test_a_served_model_of_documents_predicts_as_in_python(node, tmp_path):
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(*reviews())
    private = ml.compile(model, reviews()[0], bits=4)
    private.server.save(tmp_path / "program")
    script = """
        const unserved = ls.Client.load(fs.readFileSync(given.path));
        assert.throws(() => new ls.Model(unserved), /count_words.*downloadClient/);
        const server = await ls.connect(given.url, { token: given.token });
        const client = ls.Client.load((await server.downloadClient()).program.file);
        assert.equal(client.program.identity, unserved.program.identity);
        await client.keygen();
        const [model, { evaluationKeys }] = [new ls.Model(client), client];
        show(model.decrypt(await server.run(model.encrypt(given.text), { evaluationKeys })));
    """
    text = "A DULL plot, and très long"
    with serving(tmp_path / "program") as url:
        found = node(script, path=tmp_path / "program", url=url, token=OWNERS_TOKEN, text=text)
    assert found["value"] == private.predict([text])[0]
    assert found["probabilities"] == pytest.approx(private.predict_proba([text])[0])
