"""Fractionation profiles: a protein's intensity in each fraction of a gradient.

Raw intensities say mostly how abundant a protein is. Its share in each fraction says where it is.
"""

import re
from collections import defaultdict

import numpy as np

from cladesite.stacking.scaling import Scaler

_FEWEST_FRACTIONS = 3
_LEAST_ABUNDANCE_RATIO = 3
"""Between the 90th percentile of the proteins' totals and the 10th."""
_MOST_FRACTION_RATIO = 1000
"""Between a fraction's mean and the usual one. A column further off measures something else."""
_LEAST_GAIN = 1.1
_NUMBERED_WORD = re.compile(r"\S*\d\S*")


def find_profiles(names: list[str], values: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
    """Sets of columns that are named alike, and that tell the classes apart better as shares of their total.

    `values` is (records, columns), with 0 in a gap.
    """
    alike = defaultdict(list)
    for column, name in enumerate(names):
        if values[:, column].min() >= 0:
            *stem, last = _NUMBERED_WORD.sub("#", name.casefold()).split() or [""]
            alike[" ".join(stem) or last == "#"].append(column)
    profiles = []
    for named in map(np.array, alike.values()):
        means = values[:, named].mean(0)
        usual = np.median(means)
        columns = named[(means * _MOST_FRACTION_RATIO > usual) & (means < usual * _MOST_FRACTION_RATIO)]
        if len(columns) >= _FEWEST_FRACTIONS and _is_raw_profile(values[:, columns], targets):
            profiles.append(columns)
    return profiles


def _is_raw_profile(values: np.ndarray, targets: np.ndarray) -> bool:
    totals = values.sum(1)
    values, targets, totals = values[totals > 0], targets[totals > 0], totals[totals > 0]
    if np.quantile(totals, 0.9) < _LEAST_ABUNDANCE_RATIO * np.quantile(totals, 0.1):
        return False
    return _separation(values / totals[:, None], targets) > _LEAST_GAIN * _separation(values, targets)


def _separation(values: np.ndarray, targets: np.ndarray) -> float:
    """The share of the scaled columns' variance that lies between the classes."""
    scaled = Scaler.fit(values).transform(values)
    scaled -= scaled.mean(0)
    between = np.square(scaled.T @ targets) / np.maximum(targets.sum(0), 1)
    return float(between.sum() / (np.square(scaled).sum() + 1e-9))
