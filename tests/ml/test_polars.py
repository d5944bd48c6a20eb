"""A polars DataFrame is read as one of pandas is, whichever the model was fitted on."""

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import lutsmith as ls

DRAW = np.random.default_rng(0)
COLUMNS = {
    "city": DRAW.choice(["Oslo", "Lima", None], 90).tolist(),
    "plan": DRAW.choice(["free", "paid"], 90).tolist(),
    "size": DRAW.choice(["S", "L"], 90).tolist(),
    "member": (DRAW.random(90) < 0.5).tolist(),
    "age": [None if place % 7 == 0 else 20 + place % 50 for place in range(90)],
    "income": DRAW.lognormal(10, 1, 90).astype(np.float32),
}
NUMBERS, TARGETS = ["member", "age", "income"], DRAW.normal(size=90)
FRAMES = {
    "pandas": pd.DataFrame(COLUMNS).astype({"plan": "category"}),
    "polars": pl.DataFrame(COLUMNS).cast({"plan": pl.Categorical, "size": pl.Enum(["S", "L"])}),
}


def assert_reads_both(model, frames, wanted, quantise):
    for calibration in frames.values():
        ours = quantise(model, calibration)
        for rows in frames.values():
            found = ours.predict(rows[list(rows.columns)[::-1]])
            assert found == pytest.approx(wanted, abs=1e-4 * float(np.ptp(wanted)))


@pytest.mark.parametrize("fitted_on", FRAMES)
@pytest.mark.parametrize("unknown", ["error", "ignore"])
def test_a_pipeline_with_text_and_nulls(unknown, fitted_on, quantise):
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown=unknown), ["city", "plan", "size"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
    )
    model = make_pipeline(columns, Ridge()).fit(FRAMES[fitted_on], TARGETS)
    assert_reads_both(model, FRAMES, model.predict(FRAMES[fitted_on]), quantise)


@pytest.mark.parametrize(("fitted_on", "marker"), [("pandas", np.nan), ("polars", None)])
def test_text_that_is_imputed(fitted_on, marker, quantise):
    imputer = SimpleImputer(missing_values=marker, strategy="constant", fill_value="none")
    columns = make_column_transformer((make_pipeline(imputer, OneHotEncoder()), ["city"]))
    model = make_pipeline(columns, Ridge()).fit(FRAMES[fitted_on], TARGETS)
    assert_reads_both(model, FRAMES, model.predict(FRAMES[fitted_on]), quantise)


def test_a_pandas_frame_with_both_none_and_nan(quantise):
    frame = FRAMES["pandas"].assign(plan=pd.Series(COLUMNS["city"][::-1], dtype=object))
    filling = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    columns = make_column_transformer((filling, ["city"]), (OneHotEncoder(), ["plan"]))
    model = make_pipeline(columns, Ridge()).fit(frame, TARGETS)
    assert_reads_both(model, {"pandas": frame}, model.predict(frame), quantise)


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingRegressor(max_iter=3),
        lightgbm.LGBMRegressor(n_estimators=3, verbose=-1),
        xgboost.XGBRegressor(n_estimators=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_trees(model, quantise):
    frames = {library: frame[NUMBERS] for library, frame in FRAMES.items()}
    wanted = model.fit(frames["pandas"], TARGETS).predict(frames["pandas"])
    assert_reads_both(model, frames, wanted, quantise)


def test_refusals(quantise):
    frame = FRAMES["polars"][["member", "income"]]
    model = make_pipeline(StandardScaler().set_output(transform="polars"), Ridge())
    ours = quantise(model.fit(frame, TARGETS), frame)
    for rows, message in [
        (frame.lazy(), r"LazyFrame.* collect\(\)"),
        (frame.drop("income"), r"lack the columns \['income'\]"),
        (frame.with_columns(income=None), "feature 'income' of row 0 is missing"),
        (frame.with_columns(income=pl.lit("high")), "feature 'income' of row 0 is 'high'"),
    ]:
        with pytest.raises(ls.ArgumentError, match=message):
            ours.predict(rows)
    with pytest.raises(ls.ArgumentError, match="LazyFrame"):
        quantise(model, frame.lazy())
