"""CatBoost's models give their own answers."""

import catboost
import numpy as np
import pandas as pd
import pytest

import lutsmith as ls
from lutsmith import ml
from lutsmith.ml.importers import import_model

FEW = {"iterations": 8, "depth": 4, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
POLICIES = "SymmetricTree", "Depthwise", "Lossguide"
CATEGORICAL = {**FEW, "cat_features": ["town", "zone", "kind"]}


def make_frame(seed=0, towns="abcdefgé"):
    draw, count = np.random.default_rng(seed), 400
    return pd.DataFrame(
        {
            "town": draw.choice(list(towns), count),
            "size": np.where(draw.random(count) < 0.1, np.nan, draw.integers(7, size=count)),
            "zone": draw.choice([10, -3, 7, 2**40], count),
            "kind": pd.Categorical(draw.choice(["x", "y"], count)),
        }
    )


def targets(frame):
    town = frame.town.map(ord)
    large, first = frame["size"] > 3, frame.kind == "x"
    return (town + frame.zone) % 3 + 2 * ((town % 2 == 0) ^ large) + (first ^ (town % 3 == 0))


def assert_same(ours, model, rows):
    if isinstance(model, catboost.CatBoostClassifier):
        assert ours.predict_proba(rows) == pytest.approx(model.predict_proba(rows), abs=2e-4)
        assert np.mean(ours.predict(rows) == model.predict(rows).ravel()) > 0.995
    else:
        expected = model.predict(rows)
        assert ours.predict(rows) == pytest.approx(expected, abs=1e-4 * np.ptp(expected))


@pytest.mark.parametrize("data", ["cancer", "wine"])
@pytest.mark.parametrize("policy", POLICIES)
def test_classifiers(policy, data, quantise, request):
    data = request.getfixturevalue(data)
    model = catboost.CatBoostClassifier(**FEW, grow_policy=policy, border_count=16)
    model.fit(data.x, np.array(["no", "yes", "maybe"])[data.y])
    ours = quantise(model, data.x)
    assert ours.agreement == 1
    assert_same(ours, model, data.held_x)


@pytest.mark.parametrize("loss", ["RMSE", "Poisson", "MultiRMSE"])
def test_regressors_with_a_scale_and_a_bias(loss, diabetes, quantise):
    y = np.stack([diabetes.y, 300 - diabetes.y], axis=1) if "Multi" in loss else diabetes.y / 100
    model = catboost.CatBoostRegressor(**FEW, loss_function=loss).fit(diabetes.x, y)
    model.set_scale_and_bias(-0.7, [0.5, 2][: y.ndim])
    assert_same(quantise(model, diabetes.x), model, diabetes.held_x)


@pytest.mark.parametrize("loss", ["RMSE", "Logloss", "MultiClass"])
def test_a_bare_model_gives_raw_scores(loss, iris, quantise):
    model = catboost.CatBoost({**FEW, "loss_function": loss})
    model.fit(iris.x, iris.y == 1 if loss == "Logloss" else iris.y)
    assert_same(quantise(model, iris.x), model, iris.held_x)


def test_a_ranker(iris, quantise):
    model = catboost.CatBoostRanker(**FEW).fit(iris.x, iris.y / 2, group_id=np.arange(112) // 8)
    assert_same(quantise(model, iris.x), model, iris.held_x)


@pytest.mark.parametrize("gap", [np.nan, 4], ids=["trained on", "never trained on"])
@pytest.mark.parametrize("nan_mode", ["Min", "Max"])
def test_rows_at_the_borders_and_missing_values(nan_mode, gap, quantise):
    x = np.repeat([-7e20, -2.5, 0, 0.1, 0.3, 20310317, gap], 4)[:, None]
    model = catboost.CatBoostRegressor(**FEW, nan_mode=nan_mode)
    model.fit(x, np.repeat([3, 9, 1, 7, 2, 8, 30], 4))
    near = np.float32([*model.get_borders()[0], np.nan, np.inf, -np.inf])
    with np.errstate(over="ignore"):
        rows = np.concatenate(
            [np.nextafter(near, np.float32(to)) for to in (-np.inf, near, np.inf)]
        )
    assert_same(quantise(model, x), model, rows[:, None])


@pytest.mark.parametrize("bits", [None, {"inputs": 3, "weights": 16}])
@pytest.mark.parametrize(
    "options",
    [
        {"one_hot_max_size": 10},
        {"max_ctr_complexity": 1},
        {"max_ctr_complexity": 3, "iterations": 20, "model_size_reg": 0},
        {"simple_ctr": ["Counter:Prior=0.5"], "max_ctr_complexity": 1},
        {"simple_ctr": ["Buckets:TargetBorderCount=2", "BinarizedTargetMeanValue"]},
        {"grow_policy": "Lossguide"},
    ],
    ids=lambda options: str(next(iter(options.values()))),
)
def test_categorical_features(options, bits, quantise):
    frame = make_frame()
    model = catboost.CatBoostRegressor(**{**CATEGORICAL, **options}).fit(frame, targets(frame))
    ours, rows = quantise(model, frame, bits), make_frame(1, "abcdefgéyz")
    assert_same(ours, model, rows)
    assert_same(ours, model, rows.astype({"zone": str}).to_numpy().tolist())


@pytest.mark.parametrize("classes", [2, 3])
def test_classifiers_on_combinations_of_categories(classes, quantise):
    frame = make_frame()
    model = catboost.CatBoostClassifier(**CATEGORICAL, max_ctr_complexity=3)
    model.fit(frame, targets(frame) % classes)
    assert_same(quantise(model, frame), model, make_frame(1, "abcdefgéyz"))


def test_a_category_that_calibration_lacks_is_not_guessed(quantise):
    frame = make_frame()
    model = catboost.CatBoostRegressor(**CATEGORICAL).fit(frame, targets(frame))
    ours = quantise(model, some := frame[frame.town != "c"])
    assert_same(ours, model, some)
    with pytest.raises(ls.ArgumentError, match=r"'town' of row \d+ is 'c', which the calibration"):
        ours.predict(frame)
    with pytest.raises(ls.ArgumentError, match=r"'zone' of row 0 is nan, but CatBoost's"):
        ours.predict(some.assign(zone=np.nan))


def test_what_is_refused_is_named(iris):
    model = catboost.CatBoostClassifier(**FEW).fit(iris.x, iris.y == 1)
    model.set_probability_threshold(0.51)
    with pytest.raises(ls.CompileError, match="has a probability threshold"):
        import_model(model, iris.x)
    frame = pd.DataFrame({"size": iris.x[:, 0], "shape": list(iris.x)})
    model = catboost.CatBoostClassifier(**FEW, embedding_features=["shape"]).fit(frame, iris.y)
    with pytest.raises(ls.CompileError, match=r"embedding features .* column 'shape'"):
        import_model(model, frame)


def test_the_circuit_agrees_and_no_file_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = make_frame()
    model = catboost.CatBoostRegressor(**{**CATEGORICAL, "iterations": 2}).fit(
        frame, targets(frame)
    )
    found = ml.compile(model, frame).predict(frame[:20], fhe="simulate")
    assert found == pytest.approx(model.predict(frame[:20]), abs=1e-3)
    assert not list(tmp_path.iterdir())
