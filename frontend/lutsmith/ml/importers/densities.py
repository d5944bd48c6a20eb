"""Classifiers whose scores are linear, once the client has expanded the row a little.

The nearest centre c has the greatest 2c·x - c·c, since x·x is the same for all centres. Naive Bayes
and discriminant analysis give each class a log-density, which is linear in counts, in flags, in
one-hot categories, or in the features and their products.
"""

from typing import Any

import numpy as np
from sklearn import cluster, discriminant_analysis, naive_bayes, neighbors

from lutsmith.base.numeric import Array
from lutsmith.errors import CompileError
from lutsmith.ml.importers.polynomials import monomials
from lutsmith.ml.models.heads import Head, TwoPartHead
from lutsmith.ml.models.networks import Affine, Network
from lutsmith.ml.steps import Step, step

CLUSTERINGS = cluster.KMeans, cluster.MiniBatchKMeans
_Quadratic = discriminant_analysis.QuadraticDiscriminantAnalysis
KINDS = (
    *CLUSTERINGS,
    *(naive_bayes.MultinomialNB, naive_bayes.ComplementNB),
    *(naive_bayes.BernoulliNB, naive_bayes.CategoricalNB, naive_bayes.GaussianNB),
    *(neighbors.NearestCentroid, _Quadratic),
)

# Each function below gives [classes, 1 + expanded features]: a bias, and then the weights.


def _nearness(centres: Array) -> Array:
    centres = np.asarray(centres, float)
    return np.column_stack([-np.sum(centres**2, axis=1), 2 * centres])


def _distances(centres: Array, factors: Array, bias: Array) -> Array:
    """`bias - Σ factors · (x - centre)²`, on the features and then their squares."""
    factors = np.broadcast_to(factors, centres.shape)
    constants = bias - np.sum(factors * centres**2, axis=1)
    return np.column_stack([constants, 2 * factors * centres, -factors])


def _gaussian(model: Any) -> Array:
    variances = np.asarray(model.var_, float)
    bias = np.log(model.class_prior_) - np.log(2 * np.pi * variances).sum(axis=1) / 2
    return _distances(np.asarray(model.theta_, float), 1 / (2 * variances), bias)


def _quadratic(model: Any) -> Array:
    # A monomial multiplies two of (1, x...), and the form counts a mixed one twice.
    first, second = monomials(model, 2).T
    rows = []
    for mean, rotation, scaling in zip(
        model.means_, model.rotations_, model.scalings_, strict=True
    ):
        whitening = np.vstack([-mean, np.eye(len(mean))]) @ (rotation / np.sqrt(scaling))
        form = whitening @ whitening.T
        form[0, 0] += np.log(scaling).sum()
        rows.append(-form[first, second] * np.where(first == second, 0.5, 1))
    return np.asarray(rows + np.outer(np.log(model.priors_), np.eye(1, len(first))))


def _discrete(model: Any) -> Array:
    present, bias = model.feature_log_prob_, model.class_log_prior_
    if isinstance(model, naive_bayes.CategoricalNB):
        return np.column_stack([bias, *present])
    if isinstance(model, naive_bayes.BernoulliNB):
        absent = np.log1p(-np.exp(present))
        return np.column_stack([bias + absent.sum(axis=1), present - absent])
    has_priors = not isinstance(model, naive_bayes.ComplementNB)
    return np.column_stack([bias * has_priors, present])


def _rivals(terms: Array, centred: bool = False) -> Array:
    """Two classes have one score. What all classes share would only widen the others' scores."""
    if len(terms) == 2:
        return np.diff(terms, axis=0)
    return terms - terms.mean(axis=0) if centred else terms


def _has_two_parts(model: Any) -> bool:
    """With equal priors, its labels come from plain distances, and all else from scaled ones."""
    is_centroids = isinstance(model, neighbors.NearestCentroid)
    return is_centroids and np.allclose(model.class_prior_, 1 / len(model.classes_))


def _centroids(model: Any) -> Array:
    deviations = np.where(model.within_class_std_dev_ == 0, 1, model.within_class_std_dev_)
    scaled = _rivals(_distances(model.centroids_, deviations**-2.0, 2 * np.log(model.class_prior_)))
    if not _has_two_parts(model):
        return scaled
    plain = _rivals(_nearness(model.centroids_), centred=True)
    plain = np.pad(plain, [(0, 0), (0, len(deviations))])
    # Both parts get one scale, so neither may dwarf the other.
    return np.vstack([plain / np.mean(deviations**2), scaled])


def _terms(model: Any) -> Array:
    if isinstance(model, CLUSTERINGS):
        return _rivals(_nearness(model.cluster_centers_), centred=True)
    if isinstance(model, neighbors.NearestCentroid):
        return _centroids(model)
    if isinstance(model, naive_bayes.GaussianNB):
        return _rivals(_gaussian(model))
    if isinstance(model, _Quadratic):
        return _rivals(_quadratic(model))
    return _rivals(_discrete(model), centred=True)


def check(model: Any) -> None:
    if isinstance(model, neighbors.NearestCentroid) and model.metric != "euclidean":
        raise CompileError(
            f"NearestCentroid with the metric {model.metric!r} is not supported",
            "fit it with metric='euclidean'",
        )
    if isinstance(model, _Quadratic):
        monomials(model, 2)


def reading(model: Any, given: Any) -> list[Step]:
    doubles = step("round_to", dtype="float64")
    match model:
        case naive_bayes.BernoulliNB() if model.binarize is not None:
            return [step("to_floats"), step("binarise", threshold=model.binarize), doubles]
        case naive_bayes.CategoricalNB():
            return [step("one_hot", counts=model.n_categories_)]
        case naive_bayes.GaussianNB() | neighbors.NearestCentroid():
            return [step("with_squares")]
        case _Quadratic():
            return [step("monomials", degree=2)]
    return [doubles]


def read(model: Any, given: Any, features: Any) -> Network:
    with np.errstate(all="ignore"):
        terms = _terms(model)
    if not np.all(np.isfinite(terms)):
        raise CompileError(
            f"this {type(model).__name__} has a probability or a variance of zero",
            "fit it with some smoothing, and with no prior of zero",
        )
    return Network(np.arange(features.shape[1]), [], Affine.dense(terms[:, 1:], terms[:, 0]))


def head(model: Any) -> Head:
    if isinstance(model, CLUSTERINGS):
        return Head(None, np.arange(len(model.cluster_centers_), dtype=np.int32))
    kind = TwoPartHead if _has_two_parts(model) else Head
    return kind("logistic" if len(model.classes_) == 2 else "softmax", np.asarray(model.classes_))
