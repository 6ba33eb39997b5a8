"""Learners whose class scores are linear in the features."""

import warnings
from dataclasses import dataclass

import numpy as np

from cladesite.stacking.examples import IMPOSSIBLE, Examples, Learner, Predictor, softmax

_COST = 10.0
"""Divided by the features' total variance, so that one value suits 8 measurements and 2,000."""


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    bias: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        return softmax(features @ self.weights + self.bias)


def fit_or_prior(learner: Learner, examples: Examples) -> Predictor:
    """With one class, or no feature, there is nothing to learn but the shares of the classes."""
    if examples.features.any() and np.count_nonzero(examples.targets.any(0)) > 1:
        return learner(examples)
    weights = np.zeros((examples.features.shape[1], examples.class_count), np.float32)
    return Linear(weights, np.log(examples.prior + np.exp(IMPOSSIBLE)).astype(np.float32))


def fit_logistic(examples: Examples) -> Linear:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    features, labels, row_weights = examples.labelled_rows()
    # The iteration limit only regularises further, and held-out accuracy judges the result.
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn.linear_model")
    cost = _COST / max(features.var(0).sum(), 1)
    fitted = LogisticRegression(C=cost, max_iter=150).fit(features, labels, row_weights)
    weights = np.zeros((features.shape[1], examples.class_count), np.float32)
    scored = scored_classes(fitted.classes_)
    weights[:, scored] = fitted.coef_.T
    return Linear(weights, class_biases(fitted.classes_, fitted.intercept_, examples.class_count))


def scored_classes(seen: np.ndarray) -> np.ndarray:
    """scikit-learn scores only the second of two classes; the first stays at 0."""
    return seen[1:] if len(seen) == 2 else seen


def class_biases(seen: np.ndarray, intercepts: np.ndarray, class_count: int) -> np.ndarray:
    biases = np.full(class_count, IMPOSSIBLE, np.float32)
    biases[seen] = 0
    biases[scored_classes(seen)] = intercepts
    return biases
