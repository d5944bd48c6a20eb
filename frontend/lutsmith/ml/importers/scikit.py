"""The final estimators of scikit-learn that are not trees."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special
from sklearn import neural_network

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.inputs.rows import as_array
from lutsmith.ml.models.networks import Affine, Network, Neurons
from lutsmith.ml.steps import Step, step

_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "identity": lambda sums: sums,
    "logistic": special.expit,
    "relu": lambda sums: np.maximum(sums, 0),
    "tanh": np.tanh,
}
_PERCEPTRONS = neural_network.MLPClassifier, neural_network.MLPRegressor


def _linear(model: Any, count: int) -> Network:
    if hasattr(model, "support_") and len(getattr(model, "classes_", ())) > 2:
        raise CompileError("an SVC of several classes votes on each pair", "fit a LinearSVC")
    weights = as_array(model.coef_).reshape(-1, count)
    return Network(np.arange(count), [], Affine.dense(weights, model.intercept_))


def _perceptron(model: Any, count: int) -> Network:
    starts = np.cumsum([0, *map(len, model.coefs_[:-1])])
    *hidden, output = map(Affine.dense, (w.T for w in model.coefs_), model.intercepts_, starts)
    activation = _ACTIVATIONS[model.activation]
    layers = [Neurons(model.activation, s, activation, np.arange(len(s.bias))) for s in hidden]
    return Network(np.arange(count), layers, output)


def reading(model: Any, given: Any) -> list[Step]:
    return [step("round_to", dtype="float64")]


def read(model: Any, given: Any, features: Array) -> Network:
    """`given` is what the library takes, and `features` the same as an array."""
    if isinstance(model, _PERCEPTRONS):
        return _perceptron(model, features.shape[1])
    if hasattr(model, "coef_") and hasattr(model, "intercept_"):
        return _linear(model, features.shape[1])
    kernel = f" with the kernel {model.kernel!r}" if hasattr(model, "kernel") else ""
    raise CompileError(
        f"{type(model).__name__}{kernel} is not supported",
        "use a linear model, a decision tree, a random forest, gradient boosting or an MLP",
    )
