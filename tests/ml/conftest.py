from types import SimpleNamespace

import pytest
from sklearn import datasets, model_selection
from threadpoolctl import threadpool_limits

from lutsmith import ml


@pytest.fixture(autouse=True)
def one_thread():
    """These models are too small to share out, and busy waiting would slow them."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def quantise(monkeypatch):
    """`ml.compile` without the planner, for tests of the integer model alone."""
    monkeypatch.setattr("lutsmith.ml.estimator._circuit", lambda *_: None)
    return ml.compile


def _split(load):
    parts = model_selection.train_test_split(*load(return_X_y=True), random_state=0)
    return SimpleNamespace(**dict(zip(["x", "held_x", "y", "held_y"], parts, strict=True)))


@pytest.fixture(scope="session")
def cancer():
    return _split(datasets.load_breast_cancer)


@pytest.fixture(scope="session")
def wine():
    return _split(datasets.load_wine)


@pytest.fixture(scope="session")
def diabetes():
    return _split(datasets.load_diabetes)


@pytest.fixture(scope="session")
def iris():
    return _split(datasets.load_iris)
