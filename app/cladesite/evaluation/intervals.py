"""95% confidence intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_TAILS = (0.025, 0.975)


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def mean_interval(values: ArrayLike) -> Interval:
    """Student's interval for the mean of repeats, such as seeds; one value gives it no width."""
    from scipy.special import stdtrit

    sample = np.asarray(values, float)
    mean, count = float(sample.mean()), len(sample)
    reach = float(stdtrit(count - 1, _TAILS[1]) * sample.std(ddof=1) / count**0.5) if count > 1 else 0.0
    return Interval(mean, mean - reach, mean + reach)


def percentile_interval(value: float, replicates: ArrayLike) -> Interval:
    """The interval that bootstrap replicates of a statistic give; undefined replicates are left out."""
    sample = np.asarray(replicates, float)
    sample = sample[~np.isnan(sample)]
    low, high = np.quantile(sample, _TAILS) if len(sample) else (value, value)
    return Interval(float(value), float(low), float(high))


def bootstrap_interval(
    statistic: Callable[[np.ndarray], float], count: int, seed: int = 0, repeats: int = 1000
) -> Interval:
    """The interval of `statistic(rows)`, with rows drawn with replacement from `count` examples."""
    random = np.random.default_rng(seed)
    replicates = [statistic(random.integers(count, size=count)) for _ in range(repeats)]
    return percentile_interval(statistic(np.arange(count)), replicates)
