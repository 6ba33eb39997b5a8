"""How well probabilities over several classes fit the truth.

`targets` is (rows, classes) of truth values. With several true classes in a row, the likeliest class
counts as right when it is one of them.
"""

from typing import Any

import numpy as np

from cladesite.evaluation.intervals import Interval
from cladesite.evaluation.ranking import reliability_curve

CALL_THRESHOLD = 0.5
Thresholds = float | np.ndarray
_Z = 1.959964


def hits(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return targets[np.arange(len(targets)), probabilities.argmax(1)]


def calls(
    probabilities: np.ndarray, multi_label: bool, thresholds: Thresholds = CALL_THRESHOLD
) -> np.ndarray:
    """The likeliest class and, where several may be true, every class that reaches its threshold."""
    likeliest = np.arange(probabilities.shape[1]) == probabilities.argmax(1)[:, None]
    return likeliest | (multi_label & (probabilities >= thresholds))


def f1_scores(targets: np.ndarray, called: np.ndarray) -> tuple[float, np.ndarray]:
    """Of all calls together, which is the micro F1, and of each class."""
    right, sizes = (called & targets).sum(0), called.sum(0) + targets.sum(0)
    return 2 * right.sum() / sizes.sum(), 2 * right / np.maximum(sizes, 1)


def f1_thresholds(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For each class, the calibrated probability from which a call raises the sum of micro and macro F1.

    A call raises an F1 if its probability is over half of that F1, and a small class's by more.
    """
    thresholds = np.full(targets.shape[1], CALL_THRESHOLD)
    for _ in range(10):
        called = calls(probabilities, True, thresholds)
        (micro, each), sizes = f1_scores(targets, called), called.sum(0) + targets.sum(0)
        own_weight = sizes.sum() / (sizes.sum() + len(sizes) * sizes)
        thresholds = (own_weight * each + (1 - own_weight) * micro) / 2
    return thresholds


def share_interval(right: np.ndarray) -> Interval:
    """Wilson's 95% interval for the share of true values."""
    count, share = len(right), float(right.mean())
    centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
    reach = _Z * (share * (1 - share) / count + (_Z / (2 * count)) ** 2) ** 0.5 / (1 + _Z**2 / count)
    return Interval(share, centre - reach, centre + reach)


def class_correlations(targets: np.ndarray, called: np.ndarray) -> np.ndarray:
    """Matthews' correlation (MCC) for each class against the rest; 0 where it is undefined."""
    truth, answer = targets - targets.mean(0), called - called.mean(0)
    spread = np.sqrt(np.square(truth).sum(0) * np.square(answer).sum(0))
    return (truth * answer).sum(0) / np.maximum(spread, 1e-12)


def confusion_matrix(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Counts by true class (rows) and likeliest class (columns); a right answer counts on the diagonal."""
    likeliest = probabilities.argmax(1)
    truth = np.where(hits(targets, probabilities), likeliest, targets.argmax(1))
    counts = np.zeros((targets.shape[1],) * 2, int)
    np.add.at(counts, (truth, likeliest), 1)
    return counts


def summarise(
    targets: np.ndarray,
    probabilities: np.ndarray,
    multi_label: bool = False,
    thresholds: Thresholds = CALL_THRESHOLD,
) -> dict[str, Any]:
    """JSON-ready figures. The calibration curve is that of the likeliest class."""
    if not len(targets):
        return {"records": 0}
    right, called = hits(targets, probabilities), calls(probabilities, multi_label, thresholds)
    accuracy = share_interval(right)
    curve = reliability_curve(right, probabilities.max(1))
    gaps = np.abs(np.subtract(curve["predicted"], curve["observed"]))
    summary = {
        "accuracy": accuracy.value,
        "accuracy_interval": accuracy[1:],
        "brier": np.square(probabilities - targets).sum(1).mean(),
        "calibration_error": np.average(gaps, weights=curve["count"]),
        "mcc": class_correlations(targets, called),
    }
    if multi_label:
        summary["micro_f1"], each = f1_scores(targets, called)
        summary["macro_f1"] = each[targets.any(0)].sum() / max(targets.any(0).sum(), 1)
        summary["exact_sets"] = (called == targets).all(1).mean()
    return {
        "records": len(targets),
        **{name: np.round(np.asarray(value, float), 4).tolist() for name, value in summary.items()},
        "calibration": curve,
        "confusion": confusion_matrix(targets, probabilities).tolist(),
    }
