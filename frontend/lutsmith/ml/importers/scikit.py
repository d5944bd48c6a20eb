"""The linear models and the MLPs of scikit-learn."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special
from sklearn import multiclass, neural_network
from sklearn.utils.validation import check_is_fitted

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


def _linear_parts(model: Any) -> list[Any]:
    return list(model.estimators_) if isinstance(model, multiclass.OneVsRestClassifier) else [model]


def _linear(model: Any, count: int) -> Network:
    parts = _linear_parts(model)
    weights = np.vstack([as_array(part.coef_).reshape(-1, count) for part in parts])
    bias = np.concatenate([np.ravel(part.intercept_) for part in parts])
    return Network(np.arange(count), [], Affine.dense(weights, bias))


def _perceptron(model: Any, count: int) -> Network:
    starts = np.cumsum([0, *map(len, model.coefs_[:-1])])
    *hidden, output = map(Affine.dense, (w.T for w in model.coefs_), model.intercepts_, starts)
    activation = _ACTIVATIONS[model.activation]
    layers = [Neurons(model.activation, s, activation, np.arange(len(s.bias))) for s in hidden]
    return Network(np.arange(count), layers, output)


def check(model: Any) -> None:
    """Every estimator that no other importer knows comes here."""
    if isinstance(model, _PERCEPTRONS):
        return
    for part in _linear_parts(model):
        if hasattr(part, "coef_") and hasattr(part, "intercept_"):
            continue
        check_is_fitted(model)
        inner = "" if part is model else f" of {type(part).__name__}"
        raise CompileError(
            f"{type(model).__name__}{inner} is not supported",
            "use a linear model, a decision tree, a random forest, gradient boosting or an MLP",
        )


def reading(model: Any, given: Any) -> list[Step]:
    return [step("round_to", dtype="float64")]


def read(model: Any, given: Any, features: Any) -> Network:
    """`given` is what the library takes, and `features` the same as a matrix of doubles."""
    importer = _perceptron if isinstance(model, _PERCEPTRONS) else _linear
    return importer(model, features.shape[1])
