"""Whether one classifier beats another, from which rows each got right."""

from typing import NamedTuple

import numpy as np

from cladesite.evaluation.intervals import Interval, mean_interval


class Contrast(NamedTuple):
    gain: Interval
    """The challenger's accuracy less the baseline's."""
    z: float
    """Carroll and Cha's statistic, for independent samples; negative when the challenger leads."""
    p: float
    """Its one-tailed probability."""
    mcnemar_p: float
    """The exact one-tailed probability from the rows on which the two disagree."""


def contrast(baseline: np.ndarray, challenger: np.ndarray) -> Contrast:
    from scipy.special import bdtr, ndtr

    pooled = (baseline.mean() + challenger.mean()) / 2
    error = (2 * pooled * (1 - pooled) / len(baseline)) ** 0.5
    z = float((baseline.mean() - challenger.mean()) / error) if error else 0.0
    losses, disagreements = int((baseline & ~challenger).sum()), int((baseline != challenger).sum())
    gain = mean_interval(challenger.astype(float) - baseline)
    return Contrast(gain, z, float(ndtr(z)), float(bdtr(losses, disagreements, 0.5)))
