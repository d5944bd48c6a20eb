"""The client prepares rows as the model's own pipeline does."""

import json

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy import sparse
from sklearn import decomposition, feature_selection, preprocessing
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml import steps
from lutsmith.ml.importers import import_model
from lutsmith.ml.inputs.rows import as_table


def people(count, seed):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "name": [f"person {number}" for number in range(count)],
            "age in years": pd.array(draw.integers(18, 90, count), "Int64"),
            "city": draw.choice(["Oslo", "Lima", "Pune", "Köln"], count, p=[0.5, 0.3, 0.18, 0.02]),
            "plan": pd.Categorical(draw.choice(["free", "paid"], count)),
            "income": draw.lognormal(10, 1, count),
        }
    )
    labels = np.where((frame.city == "Oslo") ^ (frame.income > 3e4), "stays", "leaves")
    frame.loc[::7, "age in years"] = pd.NA
    frame.loc[::11, "city"] = np.nan
    return frame, labels


def assert_same_features(pipeline, rows, others):
    """To the last bit, and with the same entries left out. The last step is the model's own."""
    saved = json.dumps(import_model(pipeline, rows).preprocessing)
    ours = steps.apply(json.loads(saved)[:-1], as_table(others, np.shape(others)[1:]))
    theirs = pipeline[:-1].transform(others)
    theirs = as_table(theirs, theirs.shape[1:])
    assert np.array_equal(ours.doubles(), theirs.doubles(), equal_nan=True)
    assert np.array_equal(ours.stored, theirs.stored)


def mixed_frame(rows):
    return pd.DataFrame(rows).astype({0: "f4", 2: "f4", 3: "f4", 4: "i2"}).rename(columns=str)


def with_stored_zeros(rows):
    matrix = sparse.csr_matrix(np.where(np.rint(rows * 100) % 3, rows, 0))
    matrix.data[::5] = 0
    return matrix


DENSE_FORMS = {
    "doubles": np.array,
    "singles": np.float32,
    "integers": lambda rows: np.int16(10 * rows),
    "list": lambda rows: list(np.float32(rows)),
    "frame": mixed_frame,
}
SPARSE_FORMS = {"csr": with_stored_zeros, "csc": lambda x: with_stored_zeros(x).astype("f").tocsc()}
DENSE_TRANSFORMERS = [
    StandardScaler(),
    StandardScaler(with_std=False),
    preprocessing.MinMaxScaler((-1, 2), clip=True),
    preprocessing.RobustScaler(),
    preprocessing.KBinsDiscretizer(3, strategy="uniform"),
    preprocessing.KBinsDiscretizer(3, strategy="uniform", encode="ordinal", dtype=np.float32),
    preprocessing.PowerTransformer(),
    preprocessing.PowerTransformer("box-cox", standardize=False),
    decomposition.PCA(3, whiten=True),
    make_union(StandardScaler(), make_pipeline("passthrough", decomposition.PCA(2))),
    make_pipeline(
        make_column_transformer(("passthrough", [0, 1])).set_output(transform="pandas"),
        make_column_transformer((StandardScaler(), [0])),
    ),
    make_column_transformer((OneHotEncoder(handle_unknown="ignore"), [-9]), ("drop", [1])),
]
TRANSFORMERS = [
    StandardScaler(with_mean=False),
    preprocessing.MaxAbsScaler(),
    preprocessing.Binarizer(threshold=2.3),
    preprocessing.QuantileTransformer(n_quantiles=20, output_distribution="normal"),
    *map(preprocessing.Normalizer, ["l1", "l2", "max"]),
    preprocessing.PolynomialFeatures(3),
    preprocessing.FunctionTransformer(np.log1p),
    decomposition.TruncatedSVD(3),
    SimpleImputer(missing_values=2, add_indicator=True),
    make_pipeline(feature_selection.SelectKBest(k=3), preprocessing.MaxAbsScaler()),
    make_column_transformer(
        (StandardScaler(with_mean=False), slice(2, 4)),
        remainder="passthrough",
        sparse_threshold=1,
    ).set_params(transformer_weights={"standardscaler": 0.3}),
]


@pytest.mark.parametrize(
    ("transformer", "forms"),
    [(transformer, DENSE_FORMS) for transformer in DENSE_TRANSFORMERS]
    + [(transformer, DENSE_FORMS | SPARSE_FORMS) for transformer in TRANSFORMERS],
    ids=lambda parameter: type(parameter).__name__,
)
def test_numeric_transformers(transformer, forms, wine):
    for form in forms.values():
        pipeline = make_pipeline(transformer, DecisionTreeRegressor(max_depth=1))
        assert_same_features(pipeline.fit(form(wine.x), wine.y), form(wine.x), form(wine.held_x))


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize(
    "encoder",
    [
        OneHotEncoder(handle_unknown="ignore"),
        OneHotEncoder(handle_unknown="ignore", drop="first"),
        OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=10),
        preprocessing.TargetEncoder(),
        OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2
        ),
        make_pipeline(
            SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
        ),
    ],
)
def test_categories(encoder):
    (frame, labels), (others, _) = people(200, 0), people(40, 1)
    others.loc[3, "city"] = "Atlantis"
    columns = make_column_transformer(
        (encoder, ["city", "plan"]),
        (SimpleImputer(add_indicator=True), make_column_selector(dtype_include="number")),
    )
    pipeline = make_pipeline(columns, Ridge()).fit(frame, labels == "stays")
    assert_same_features(pipeline, frame, others)


@pytest.mark.parametrize("marker", [np.int64(-1), -999.9])
def test_markers_of_missing_values_in_single_precision(marker):
    rows = np.arange(12, dtype=np.float32).reshape(6, 2)
    pipeline = make_pipeline(SimpleImputer(missing_values=marker), Ridge()).fit(rows, range(6))
    assert_same_features(pipeline, rows, np.array([[marker, 1]], np.float32))


@pytest.fixture
def churn():
    frame, labels = people(300, 0)
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer(
        (OneHotEncoder(), ["city", "plan"]), (numbers, ["age in years", "income"])
    )
    return make_pipeline(columns, LogisticRegression()).fit(frame, labels), frame


def test_frames_and_text_labels(churn, quantise):
    pipeline, frame = churn
    ours = quantise(pipeline, frame, bits=12)
    assert ours.classes_.tolist() == ["leaves", "stays"]
    assert ours.predict_proba(frame) == pytest.approx(pipeline.predict_proba(frame), abs=0.01)
    expected = ours.predict(frame)
    assert np.array_equal(ours.predict(frame[frame.columns[::-1]].assign(extra=1)), expected)
    assert np.array_equal(ours.predict(frame.to_numpy().tolist()), expected)
    assert ours.predict(frame[:0]).shape == (0,)
    with pytest.raises(ls.ArgumentError, match=r"lack the columns \['plan'\]"):
        ours.predict(frame.drop(columns="plan"))
    with pytest.raises(ls.ArgumentError, match="row 0 has the category 'Atlantis'"):
        ours.predict(frame.assign(city="Atlantis"))


@pytest.mark.parametrize("transformer", ["passthrough", StandardScaler()], ids=str)
def test_text_among_numbers_names_its_cell(transformer, quantise):
    frame = pd.DataFrame({"age": [20, 30, 40], "income": [1.0, 5.0, 2.0]})
    model = make_pipeline(transformer, Ridge()).fit(frame, range(3))
    wrong, message = frame.assign(income=[1, "n/a", 2]), "feature 'income' of row 1 is 'n/a'"
    with pytest.raises(ls.ArgumentError, match=message):
        quantise(model, frame).predict(wrong)
    with pytest.raises(ls.ArgumentError, match=message):
        quantise(model, wrong)


@pytest.mark.parametrize("wrong", [np.nan, np.inf])
@pytest.mark.parametrize("transformer", ["passthrough", StandardScaler()], ids=str)
def test_a_calibration_value_that_the_library_refuses_is_named(transformer, wrong, quantise):
    frame = pd.DataFrame({"age": [20, 30, 40], "income": [1.0, 5.0, 2.0]})
    model = make_pipeline(transformer, Ridge()).fit(frame, range(3))
    with pytest.raises(ls.CompileError, match=f"feature 'income' of row 1 is {wrong}"):
        quantise(model, frame.assign(income=[1, wrong, 2]))


def test_xgboost_takes_the_zeros_of_a_sparse_matrix_as_missing(quantise):
    frame, labels = people(300, 0)
    columns = make_column_transformer(
        (OneHotEncoder(), ["city"]), (StandardScaler(), ["income"]), sparse_threshold=1
    )
    model = make_pipeline(columns, xgboost.XGBClassifier(n_estimators=5))
    model.fit(frame, labels == "stays")
    ours = quantise(model, frame, bits=12)
    assert ours.predict_proba(frame) == pytest.approx(model.predict_proba(frame), abs=0.01)


def test_lightgbm_finds_columns_whose_names_it_rewrote(quantise):
    frame, labels = people(300, 0)
    frame = frame[["age in years", "income"]].astype(float)
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1).fit(frame, labels)
    ours = quantise(model, frame[frame.columns[::-1]], bits=12)
    assert ours.predict_proba(frame) == pytest.approx(model.predict_proba(frame), abs=0.01)


BOOSTERS = [
    lambda x, y: xgboost.XGBRegressor(n_estimators=3).fit(x, y),
    lambda x, y: xgboost.train({}, xgboost.DMatrix(x, y), 3),
    lambda x, y: lightgbm.LGBMRegressor(n_estimators=3, verbose=-1).fit(x, y),
    lambda x, y: lightgbm.train({"verbose": -1}, lightgbm.Dataset(x, y), 3),
]


@pytest.mark.parametrize("columns", [["a", "b", "c c", "d"], range(4)], ids=["named", "numbered"])
@pytest.mark.parametrize("train", BOOSTERS, ids=["xgb", "bare_xgb", "lgb", "bare_lgb"])
def test_a_booster_reads_the_columns_that_it_was_fitted_on(train, columns, iris, quantise):
    frame = pd.DataFrame(iris.x, columns=columns)
    model, mirrored = train(frame, iris.y), frame.iloc[:, ::-1]
    wanted = quantise(model, iris.x).predict(iris.x)
    assert np.corrcoef(wanted, iris.y)[0, 1] > 0.9
    for rows in (iris.x, frame, mirrored):
        assert np.array_equal(quantise(model, rows).predict(mirrored), wanted)


def test_a_transformer_that_is_code_is_refused(wine, quantise):
    class Doubling(StandardScaler):
        def transform(self, rows):
            return 2 * super().transform(rows)

    for transformer, message in [
        (
            preprocessing.FunctionTransformer(lambda x: x + 1),
            "cannot apply this FunctionTransformer",
        ),
        (Doubling(), "Doubling has a setting that is not supported"),
    ]:
        with pytest.raises(ls.CompileError, match=message):
            quantise(make_pipeline(transformer, Ridge()).fit(wine.x, wine.y), wine.x)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()),
        HistGradientBoostingClassifier(max_iter=2),
        lightgbm.LGBMClassifier(n_estimators=2, verbose=-1),
    ],
)
@pytest.mark.parametrize(("grades", "given"), [(["01", "2", "3a"], 1), ([1, 2, 3], "1")])
def test_a_category_that_has_changed_its_type_is_not_taken_for_an_unseen_one(model, grades, given):
    rows = pd.DataFrame({"grade": grades * 40}, dtype="category")
    found = import_model(model.fit(rows, rows.grade == grades[0]), rows).preprocessing
    with pytest.raises(ls.ArgumentError, match=f"is {given!r}, but the model was fitted on"):
        steps.apply(found, as_table(pd.DataFrame({"grade": [given]}), (1,)))


def test_an_imputer_that_leaves_none_is_refused_for_that():
    rows = pd.DataFrame({"sex": pd.Series(["m", "m", "f", None] * 9, dtype=object)})
    model = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(), LogisticRegression()
    )
    with pytest.raises(ls.CompileError, match="leaves None in a column of text"):
        import_model(model.fit(rows, rows.sex.isna()), rows)


def test_a_booster_that_gives_classes_is_read_and_other_odd_cases_are_named():
    rows = np.random.default_rng(0).normal(size=(90, 2))
    classes = np.digitize(rows[:, 0], [-0.5, 0.5])
    matrix = xgboost.DMatrix(rows, classes)
    booster = xgboost.train({"objective": "multi:softmax", "num_class": 3}, matrix, 2)
    assert np.array_equal(ml.compile(booster, rows).predict(rows), booster.predict(matrix))
    with pytest.raises(ls.ArgumentError, match="not a DMatrix"):
        import_model(booster, matrix)

    def objective(targets, scores):
        return scores - targets, np.ones(len(scores))

    custom = lightgbm.LGBMClassifier(objective=objective, n_estimators=2, verbose=-1)
    with pytest.raises(ls.CompileError, match="not supported"):
        import_model(custom.fit(rows, classes > 0), rows)
