"""Scaling up the attributes that tell classes apart, for learners that weigh all columns alike."""

import numpy as np

from cladesite.stacking.examples import Examples

_POWER, _FLOOR = 0.35, 0.07
_SMOOTHING_ROWS = 5


def relevance_scales(examples: Examples) -> np.ndarray:
    """A factor for each column, from the share of its attribute's variance that lies between the classes.

    The share that chance alone would give is taken off. The total variance stays as it was.
    """
    centred = examples.features - examples.features.mean(0)
    variances = np.square(centred).sum(0, dtype=float)
    class_rows = examples.targets.sum(0)
    sums = centred.T @ examples.targets.astype(np.float32)
    between = (np.square(sums) / (class_rows + _SMOOTHING_ROWS)).sum(1)
    between -= variances * (class_rows / (class_rows + _SMOOTHING_ROWS)).sum() / len(examples)
    attributes = examples.attributes
    explained, total = (np.bincount(attributes, each)[attributes] for each in (between, variances))
    shares = explained.clip(0) / total
    if not shares.any():
        return np.ones(len(shares), np.float32)
    scales = (shares / np.average(shares, weights=variances) + _FLOOR) ** _POWER
    return (scales / np.average(scales**2, weights=variances) ** 0.5).astype(np.float32)
