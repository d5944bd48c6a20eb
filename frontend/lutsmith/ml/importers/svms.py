"""The support vector machines of libsvm: SVC, NuSVC, SVR and NuSVR.

A score is a weighted sum of kernels, one for each support vector. With a linear kernel that is a
linear model, and with a polynomial one it is a linear model of the features' products. An RBF
kernel is a neuron: exp(2 gamma v·x - gamma v·v - gamma x·x), where the client adds x·x to the row.
"""

from typing import Any

import numpy as np
from sklearn import svm

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.polynomials import expanded_power, monomials
from lutsmith.ml.inputs.rows import as_array
from lutsmith.ml.models.heads import Head, PairsHead
from lutsmith.ml.models.networks import Affine, Network, Neurons
from lutsmith.ml.steps import Step, step

_CLASSIFIERS = svm.SVC, svm.NuSVC
KINDS = *_CLASSIFIERS, svm.SVR, svm.NuSVR
_MOST_VECTORS = 1024
"""Of an RBF kernel. Each is a neuron with a long table."""


def _duals(model: Any) -> Array:
    """[scores, support vectors]. libsvm stores each vector's weight against every other class."""
    stored = as_array(model.dual_coef_)
    if len(stored) == 1:
        return stored
    owners = np.repeat(np.arange(len(model.classes_)), model.n_support_)
    return np.array(
        [
            stored[second - 1] * (owners == first) + stored[first] * (owners == second)
            for first, second in zip(*np.triu_indices(len(model.classes_), 1), strict=True)
        ]
    )


def _polynomial(model: Any) -> Affine:
    factors, duals = monomials(model, model.degree), _duals(model)
    terms = np.zeros((len(duals), len(factors)))
    for weights, vector in zip(duals.T, as_array(model.support_vectors_), strict=True):
        power = expanded_power(np.append(model.coef0, model._gamma * vector), factors)
        terms += np.outer(weights, power)
    return Affine.dense(terms[:, 1:], terms[:, 0] + model.intercept_)


def _decay(exponents: Array) -> Array:
    """No row has a positive exponent, but a neuron's table covers those too."""
    return np.asarray(np.exp(np.minimum(exponents, 0)))


def _radial(model: Any, count: int) -> Network:
    vectors, gamma = as_array(model.support_vectors_), model._gamma
    weights = gamma * np.pad(2 * vectors, [(0, 0), (0, 1)], constant_values=-1)
    exponents = Affine.dense(weights, -gamma * np.sum(vectors**2, axis=1))
    kernels = Neurons("the RBF kernel", exponents, _decay, np.arange(len(vectors)))
    return Network(
        np.arange(count), [kernels], Affine.dense(_duals(model), model.intercept_, count)
    )


def check(model: Any) -> None:
    name = type(model).__name__
    if model.kernel == "poly" and model.degree > 0:
        monomials(model, model.degree)
    elif model.kernel not in ("linear", "rbf"):
        raise CompileError(
            f"{name} with the kernel {model.kernel!r} is not supported",
            "fit it with kernel='linear', 'poly' or 'rbf'",
        )
    elif model.kernel == "rbf" and len(model.support_) > _MOST_VECTORS:
        raise CompileError(
            f"this {name} has {len(model.support_):,} support vectors,"
            f" and an RBF kernel may have at most {_MOST_VECTORS:,}",
            "fit it on fewer rows or with another kernel, or use an MLP",
        )


def reading(model: Any, given: Any) -> list[Step]:
    if model.kernel == "poly":
        return [step("monomials", degree=model.degree)]
    return [step("with_norm") if model.kernel == "rbf" else step("round_to", dtype="float64")]


def read(model: Any, given: Any, features: Any) -> Network:
    count = features.shape[1]
    if model.kernel == "rbf":
        return _radial(model, count)
    if model.kernel == "poly":
        return Network(np.arange(count), [], _polynomial(model))
    return Network(np.arange(count), [], Affine.dense(as_array(model.coef_), model.intercept_))


def head(model: Any) -> Head:
    if not isinstance(model, _CLASSIFIERS):
        return Head("identity")
    has_sigmoids = hasattr(model, "predict_proba")
    return PairsHead(
        None,
        np.asarray(model.classes_),
        breaks_ties=bool(model.break_ties),
        shows_pairs=model.decision_function_shape != "ovr",
        sigmoids=np.column_stack([model._probA, model._probB]).tolist() if has_sigmoids else (),
    )
