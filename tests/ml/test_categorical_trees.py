"""Splits on sets of categories go as they do in XGBoost, LightGBM and histogram boosting."""

import zipfile

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn import compose, ensemble
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lutsmith as ls
from lutsmith import ml

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

TOWNS = [f"town {number}" for number in range(40)]
ZONES = [10, -3, 7, 0, 2000]
FEW = {"n_estimators": 6, "max_depth": 3, "n_jobs": 1}
LIGHT = {**FEW, "verbose": -1, "min_data_per_group": 5, "cat_smooth": 1}
MODELS = {
    "xgboost": xgboost.XGBRegressor(**FEW, enable_categorical=True),
    "xgboost, one-hot": xgboost.XGBRegressor(**FEW, enable_categorical=True, max_cat_to_onehot=99),
    "lightgbm": lightgbm.LGBMRegressor(**LIGHT),
    "lightgbm, 0 missing": lightgbm.LGBMRegressor(**LIGHT, zero_as_missing=True),
    "histogram": ensemble.HistGradientBoostingRegressor(max_iter=6, max_depth=3),
}
ODD_NUMBERS = [*range(45), -1, -0.5, -7, 0.5, 3.9, 1e6, 3e9, np.nan]


def make_frame(seed=0, towns=TOWNS):
    draw, count = np.random.default_rng(seed), 1000
    frame = pd.DataFrame(
        {
            "size": draw.integers(3, size=count) * 1.5,
            "town": pd.Categorical(draw.choice(towns, count), towns),
            "zone": pd.Categorical(draw.choice(ZONES, count), ZONES),
        }
    )
    return frame.mask(draw.random(frame.shape) < 0.05)


def targets(frame):
    town, zone = frame.town.cat.codes.to_numpy(int), frame.zone.cat.codes.to_numpy(int)
    return frame["size"].fillna(5) + town * 7 % 5 + 3 * (zone % 2)


def as_codes(frame):
    codes = frame.assign(town=frame.town.cat.codes, zone=frame.zone.cat.codes).to_numpy(float)
    return np.where(codes < 0, np.nan, codes)


def assert_same(ours, model, rows, theirs=None):
    expected = model.predict(rows if theirs is None else theirs)
    assert ours.predict(rows) == pytest.approx(expected, abs=1e-4 * float(np.ptp(expected)))


@pytest.mark.parametrize("bits", [None, {"inputs": 2, "weights": 16}])
@pytest.mark.parametrize("kind", MODELS)
def test_category_columns(kind, bits, quantise):
    """Two bits would not hold the towns, and the calibration rows lack many of them."""
    frame, rows = make_frame(), make_frame(1)
    model = clone(MODELS[kind]).fit(frame, targets(frame))
    ours = quantise(model, frame[:40], bits)
    assert_same(ours, model, rows)
    reordered = rows.assign(
        town=rows.town.cat.reorder_categories(TOWNS[::-1]),
        zone=rows.zone.cat.reorder_categories(sorted(ZONES)),
    )
    assert_same(ours, model, reordered[["zone", "size", "town"]], rows)
    assert_same(ours, model, rows.astype({"town": object, "zone": float}), rows)
    assert_same(ours, model, rows.dropna().to_numpy().tolist(), rows.dropna())


@pytest.mark.parametrize("kind", MODELS)
def test_an_unseen_category_is_treated_as_the_library_does(kind, quantise):
    frame, rows = make_frame(), make_frame(1, ["town 3", "village"])
    model = clone(MODELS[kind]).fit(frame, targets(frame))
    if "xgboost" not in kind:
        assert_same(quantise(model, frame), model, rows)
        return
    with pytest.raises(xgboost.core.XGBoostError, match="not in the training set"):
        model.predict(rows)
    with pytest.raises(ls.ArgumentError, match=r"feature 'town' of row \d+ is 'village'"):
        quantise(model, frame).predict(rows)


@pytest.mark.parametrize("bits", [None, {"inputs": 2, "weights": 16}])
@pytest.mark.parametrize("kind", MODELS)
def test_categories_that_are_numbers_in_an_array(kind, bits, quantise):
    frame, model, options = make_frame(), clone(MODELS[kind]), {}
    if "lightgbm" in kind:
        options = {"categorical_feature": [1, 2]}
    elif "xgboost" in kind:
        model.set_params(feature_types=["q", "c", "c"])
    else:
        model.set_params(categorical_features=[1, 2])
    x = as_codes(frame)
    model.fit(x, targets(frame), **options)
    rows = np.array([[0, town, zone] for town in ODD_NUMBERS for zone in ODD_NUMBERS])
    assert_same(quantise(model, x[:40], bits), model, rows)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_a_booster_takes_an_array_as_codes(kind, quantise):
    frame = make_frame()
    model = clone(MODELS[kind]).fit(frame, targets(frame))
    for calibration in (frame, as_codes(frame)):
        ours = quantise(model, calibration)
        assert_same(ours, model, as_codes(frame))
        assert_same(ours, model, frame)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "histogram"])
def test_category_columns_that_pass_through_a_pipeline(kind, quantise):
    front = compose.make_column_transformer((StandardScaler(), ["size"]), remainder="passthrough")
    frame, model = make_frame(), make_pipeline(front, clone(MODELS[kind]))
    model.set_output(transform="pandas").fit(frame, targets(frame))
    assert_same(quantise(model, frame), model, make_frame(1))


def test_lightgbm_compares_the_codes_of_ordered_categories(quantise):
    frame = make_frame()
    frame["zone"] = frame.zone.cat.as_ordered()
    model = clone(MODELS["lightgbm"]).fit(frame, targets(frame))
    assert_same(quantise(model.booster_, frame), model, frame)
    with pytest.raises(ls.CompileError, match="do not show which they are"):
        quantise(model, as_codes(frame))


def test_histogram_boosting_takes_none_for_a_category(quantise):
    x = np.array(["a", "b", None, np.nan] * 30, object)[:, None]
    model = clone(MODELS["histogram"]).set_params(categorical_features=[0])
    y, has_no_nan = np.arange(120) % 4, np.arange(120) % 4 < 3
    model.fit(x[has_no_nan], y[has_no_nan])
    assert_same(quantise(model, x[:3]), model, x[:3])
    with pytest.raises(ls.CompileError, match="column 0 had both None and NaN"):
        quantise(model.fit(x, y), x)


def test_xgboost_with_accents_and_early_stopping(quantise):
    frame = make_frame(towns=["Århus", "Köln", "Zürich", "Łódź", "Bath"])
    model = clone(MODELS["xgboost"]).set_params(early_stopping_rounds=1)
    model.fit(frame, targets(frame), eval_set=[(frame, targets(frame) / 2 + 2.5)], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert_same(quantise(model, frame), model, frame)
    with pytest.raises(ls.CompileError, match="names of the categories of column 'town'"):
        quantise(model, as_codes(frame))


@pytest.mark.parametrize("bits", [None, 4])
def test_the_circuit_follows_sets_and_its_client_does_not_tell_them(bits, tmp_path):
    frame, files = make_frame()[["town"]], set()
    for modulus in (2, 3):
        model = lightgbm.LGBMClassifier(**{**LIGHT, "n_estimators": 1, "max_depth": 1})
        model.set_params(learning_rate=1).fit(frame, frame.town.cat.codes % modulus == 0)
        ours = ml.compile(model, frame, bits, output="label")
        assert np.array_equal(ours.predict(frame[:60], fhe="simulate"), model.predict(frame[:60]))
        ours.client.save(tmp_path / "client")
        files.add(zipfile.Path(tmp_path / "client", "model.json").read_text())
    assert len(files) == 1
