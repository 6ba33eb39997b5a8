"""How well scores rank two classes. Tied scores count as one threshold; an undefined metric is NaN."""

import numpy as np
from numpy.typing import ArrayLike


def class_weights(labels: ArrayLike, weights: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Each example's weight as a positive and as a negative; one of the two is zero."""
    positive = np.asarray(labels, bool)
    weight = np.ones(len(positive)) if weights is None else np.asarray(weights, float)
    return weight * positive, weight * ~positive


def _calls(labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The weight of true and of false calls at each distinct threshold, from a start with no calls."""
    positive, negative = class_weights(labels, weights)
    counted = np.flatnonzero(positive + negative)
    order = counted[np.argsort(np.asarray(scores)[counted])[::-1]]
    ranked = np.asarray(scores)[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], len(ranked) > 0))
    return np.append(0, positive[order].cumsum()[ends]), np.append(0, negative[order].cumsum()[ends])


def average_precision(labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> float:
    """The area under the precision-recall curve (auPRC), with no interpolation."""
    true, false = _calls(labels, scores, weights)
    if not true[-1]:
        return float("nan")
    return float(np.sum(np.diff(true) * true[1:] / (true + false)[1:]) / true[-1])


def auroc(labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None) -> float:
    true, false = _calls(labels, scores, weights)
    if not (true[-1] and false[-1]):
        return float("nan")
    return float(np.trapezoid(true, false) / (true[-1] * false[-1]))


def precision_recall_curve(
    labels: ArrayLike, scores: ArrayLike, weights: ArrayLike | None = None, points: int = 25
) -> dict[str, list[float]]:
    """Lists `recall` and `precision` at a few evenly spaced recalls, ready for a report."""
    true, false = _calls(labels, scores, weights)
    steps = np.unique(np.searchsorted(true, np.linspace(0, true[-1], points + 1)[1:]))
    steps = steps[steps > 0]
    return _rounded(recall=true[steps] / true[-1], precision=true[steps] / (true + false)[steps])


def reliability_curve(
    labels: ArrayLike, probabilities: ArrayLike, weights: ArrayLike | None = None, bins: int = 10
) -> dict[str, list[float]]:
    """Lists `predicted`, `observed` and `count` for each occupied bin of probability, ready for a report."""
    positive, negative = class_weights(labels, weights)
    probability = np.asarray(probabilities, float)
    place = np.minimum(probability * bins, bins - 1).astype(int)
    count, predicted, observed = (
        np.bincount(place, values, bins)
        for values in (positive + negative, (positive + negative) * probability, positive)
    )
    used = count > 0
    return _rounded(
        predicted=predicted[used] / count[used], observed=observed[used] / count[used], count=count[used]
    )


def _rounded(**columns: np.ndarray) -> dict[str, list[float]]:
    return {name: column.round(4).tolist() for name, column in columns.items()}
