"""The plans that large models get, on models that are just large enough to get them."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier

from lutsmith import ml

RANKED = {"prefer": "ranked-forest", "threads": 1}


def make_frame(count=300):
    draw = np.random.default_rng(0)
    size = np.where(draw.random(count) < 0.1, np.nan, draw.integers(-9, 9, count) / 7)
    frame = pd.DataFrame({"size": size, "town": pd.Categorical(draw.integers(6, size=count))})
    score = np.sin(3 * np.nan_to_num(size, nan=2)) + frame.town.cat.codes % 3
    return frame, score + draw.normal(0, 0.3, count)


def around_thresholds(frame):
    """Each value, each midpoint, and the floats on either side of those."""
    sizes = np.float32([*np.arange(-20, 20) / 14, np.nan])
    sizes = np.concatenate([np.nextafter(sizes, side) for side in (-np.inf, sizes, np.inf)])
    return frame[: len(sizes)].assign(size=sizes)


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(n_estimators=70, max_depth=3, enable_categorical=True, n_jobs=1),
        lightgbm.LGBMRegressor(n_estimators=40, min_child_samples=3, verbose=-1, n_jobs=1),
    ],
    ids=["float32", "doubles"],
)
def test_ranks_take_the_originals_branches(model):
    frame, targets = make_frame()
    ours = ml.compile(model.fit(frame, targets), frame, **RANKED)
    assert ours.circuit.stats.strategies["ranked-forest"]
    rows = around_thresholds(frame)
    found = ours.predict(rows, fhe="simulate")
    assert np.abs(found - model.predict(rows)).max() <= 1e-4 * np.ptp(model.predict(frame))
    assert np.array_equal(ours.predict(rows[3:4], fhe="execute"), found[3:4])


def test_the_votes_of_several_classes_are_summed_exactly():
    frame, targets = make_frame()
    rows = frame.astype(float).to_numpy()
    model = RandomForestClassifier(40, max_depth=4, random_state=0)
    model.fit(rows, np.digitize(targets, [0.5, 1.5]))
    ours = ml.compile(model, rows, **RANKED)
    found = ours.predict_proba(rows[:60], fhe="simulate")
    assert found == pytest.approx(model.predict_proba(rows[:60]), abs=2e-4)
    assert np.array_equal(ours.predict_proba(rows[:1], fhe="execute"), found[:1])
