"""Turning the scores of a two-class model into probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from cladesite.evaluation.ranking import class_weights

_NEWTON_STEPS = 100
_RIDGE = 1e-6  # keeps the fit defined when all scores are equal


def sigmoid(log_odds: ArrayLike) -> np.ndarray:
    return np.exp(-np.logaddexp(0, np.negative(log_odds)))


def summed_log_loss(log_odds: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> float:
    """`positive` is the part of each row's weight that belongs to the positive class."""
    return float(np.sum(weight * np.logaddexp(0, log_odds) - positive * log_odds))


def fit_platt(
    scores: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike | None = None,
    prior: tuple[float, float] | None = None,
    strength: float = 1.0,
) -> tuple[float, float]:
    """The slope and intercept that make `slope * score + intercept` the log-odds of the positive class.

    A prior adds `strength / 2` times the squared distance from it to the summed log loss. Without one,
    Platt's smoothed targets keep the slope finite when the classes separate.
    """
    positive, negative = class_weights(labels, weights)
    weight = positive + negative
    if prior is None:
        prior, strength = (0.0, 0.0), _RIDGE
        positive = positive * (1 - 1 / (positive.sum() + 2)) + negative / (negative.sum() + 2)
    design = np.stack([np.asarray(scores, float), np.ones(len(weight))])

    def loss(line: np.ndarray) -> float:
        fit = summed_log_loss(line[0] * design[0] + line[1], positive, weight)
        return fit + strength / 2 * np.sum((line - prior) ** 2)

    line = np.array(prior, float)
    for _ in range(_NEWTON_STEPS):
        probability = sigmoid(line[0] * design[0] + line[1])
        # einsum, not BLAS, whose sums depend on its thread count.
        gradient = np.einsum("in,n->i", design, weight * probability - positive) + strength * (line - prior)
        curvature = np.einsum("in,jn->ij", design * (weight * probability * (1 - probability)), design)
        step = np.linalg.solve(curvature + max(strength, _RIDGE) * np.eye(2), gradient)
        current = loss(line)
        while np.abs(step).max() > 1e-7 and loss(line - step) >= current:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        line -= step
    return float(line[0]), float(line[1])
