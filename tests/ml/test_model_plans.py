"""The plans that large models get, on models that are just large enough to get them."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from lutsmith import ml
from lutsmith.ml.importers import import_model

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


@pytest.mark.parametrize("composable", [False, True], ids=["bits", "digits"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_is_compared_only_with_its_nearest_threshold(dtype, composable):
    """Some thresholds are neighbours among the floats, and some are round numbers."""
    cluster = 1.5 + np.arange(20) * np.finfo(dtype).eps
    values = np.unique(dtype([*np.random.default_rng(0).normal(size=150), *cluster, -1, 0, 1, 3]))
    x, targets = values.repeat(2)[:, None], np.arange(len(values)).repeat(2) % 7
    if dtype == np.float32:
        model = xgboost.XGBRegressor(n_estimators=2, max_depth=0, reg_lambda=0, n_jobs=1)
    else:
        settings = {"num_leaves": 255, "min_child_samples": 1, "min_data_in_bin": 1}
        model = lightgbm.LGBMRegressor(n_estimators=2, **settings, verbose=-1, n_jobs=1)
    ours = ml.compile(model.fit(x, targets), x, **RANKED, composable=composable, sanitize=False)
    splits = [tree.threshold[tree.left >= 0] for tree in import_model(model, x).model.trees]
    points = np.unique(dtype(np.concatenate(splits)))
    assert len(points) > 100
    assert ours.circuit.stats.cmuxes < 16 * len(points)  # A chain for each would take over 20.
    rows = np.hstack([np.nextafter(points, side) for side in (-np.inf, points, np.inf)])[:, None]
    found = ours.predict(rows, fhe="simulate")
    assert np.abs(found - model.predict(rows)).max() <= 1e-4 * np.ptp(model.predict(x))
    if not composable:
        assert np.array_equal(ours.predict(rows[7::150], fhe="execute"), found[7::150])


@pytest.mark.parametrize("features", [30, 400])
def test_a_wide_linear_model_takes_no_rotation_unless_it_is_sanitised(features):
    rows = np.random.default_rng(0).normal(size=(90, features))
    model = LogisticRegression().fit(rows, np.arange(90) % 3)
    ours = ml.compile(model, rows, sanitize=False)
    assert ours.circuit.stats.blind_rotations == 0
    found = ours.predict_proba(rows[:2], fhe="execute")
    assert found == pytest.approx(model.predict_proba(rows[:2]), abs=1e-3)


def test_a_larger_budget_for_the_row_buys_a_faster_plan():
    rows, labels = load_breast_cancer(return_X_y=True)
    model = GradientBoostingClassifier(n_estimators=20, max_depth=4, random_state=0)
    model.fit(rows, labels)
    budgets = 2**14, 2**18, 2**24
    options = {"bits": 6, "sanitize": False, "threads": 1}
    private = [ml.compile(model, rows, max_input_bytes=size, **options) for size in budgets]
    small, middle, large = (each.circuit.stats for each in private)
    assert small.input_bytes <= budgets[0] < middle.input_bytes <= budgets[1] < large.input_bytes
    assert small.seconds > 1.3 * middle.seconds > 1.3 * large.seconds
    encrypted = private[1].predict_proba(rows[:2], fhe="execute")
    assert encrypted.tolist() == private[1].predict_proba(rows[:2], fhe="simulate").tolist()


def test_packed_selectors_that_turn_out_noisy_give_way_to_lifted_ones():
    rows, _, labels, _ = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    model = lightgbm.LGBMClassifier(n_estimators=50, random_state=0, verbose=-1, n_jobs=1)
    model.fit(rows, labels)
    free, small = (
        ml.compile(model, rows, threads=1, **budget).circuit.stats
        for budget in ({}, {"max_input_bytes": 2**17})
    )
    assert free.seconds < 1.1 * small.seconds
