"""Numeric columns: values far outside training, and fractionation profiles.

A profile is a protein's intensity in each fraction of a gradient. Raw intensities say mostly how abundant
the protein is; its share in each fraction says where it is. `values` and `known` are (records, numbers),
and are changed in place.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cladesite.localization.loading.attributes import Attribute
from cladesite.localization.records import Remarks
from cladesite.stacking.scaling import Scaler

_MARGIN = 2
"""A number is far from training when it lies this many times the training range beyond it."""
_OUTLIERS, _RECORDS_FOR_OUTLIERS = 2, 50
"""The most extreme training values on each side do not count towards the range."""
_FEWEST_FRACTIONS = 3
_LEAST_ABUNDANCE_RATIO = 3
"""Between the 90th percentile of the proteins' totals and the 10th."""
_MOST_FRACTION_RATIO = 1000
"""Between a fraction's mean and the usual one. A column further off measures something else."""
_LEAST_GAIN = 1.1
_NUMBERED_WORD = re.compile(r"\S*\d\S*")


def fit_measurements(
    numbers: list[Attribute], values: np.ndarray, known: np.ndarray, targets: np.ndarray
) -> None:
    """Gives each attribute its profile and its bounds."""
    for profile, columns in enumerate(_raw_profiles(numbers, values, targets)):
        for column in columns:
            numbers[column].profile = profile
    _to_shares(numbers, values, known)
    for number, column, measured in zip(numbers, values.T, known.T, strict=True):
        ordered = np.sort(column[measured]).tolist() or [0.0]
        inner = ordered[_OUTLIERS:-_OUTLIERS] if len(ordered) >= _RECORDS_FOR_OUTLIERS else ordered
        low, high = (inner[0], inner[-1]) if inner[0] < inner[-1] else (ordered[0], ordered[-1])
        number.bounds = low - _MARGIN * (high - low), high + _MARGIN * (high - low)
    known &= ~_is_far(numbers, values)


def screen_measurements(
    numbers: list[Attribute], values: np.ndarray, known: np.ndarray, remarks: Remarks
) -> np.ndarray:
    """Returns which records have a far value or an incomplete profile. Those numbers become gaps."""
    incomplete = _to_shares(numbers, values, known)
    far = known & _is_far(numbers, values)
    known &= ~far
    for row, column in np.argwhere(far).tolist():
        remarks[row].append(f"{numbers[column].name}=far outside training")
    return incomplete | far.any(1)


def _is_far(numbers: list[Attribute], values: np.ndarray) -> np.ndarray:
    low, high = np.reshape([number.bounds or (-np.inf, np.inf) for number in numbers], (-1, 2)).T
    return (values < low) | (values > high)


def _to_shares(numbers: list[Attribute], values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Returns which records have a profile that is too incomplete for it."""
    incomplete = np.zeros(len(values), bool)
    for profile in {number.profile for number in numbers} - {None}:
        columns = [column for column, number in enumerate(numbers) if number.profile == profile]
        totals, measured = values[:, columns].sum(1), known[:, columns].sum(1)
        usable = (totals > 0) & (measured >= sum(numbers[column].filled for column in columns) / 2)
        values[:, columns] /= np.where(usable, totals, 1)[:, None]
        known[:, columns] &= usable[:, None]
        incomplete |= ~usable & (measured > 0)
    return incomplete


def _raw_profiles(numbers: list[Attribute], values: np.ndarray, targets: np.ndarray) -> Iterator[np.ndarray]:
    """Sets of columns that are named alike, and tell the classes apart better as shares of their total."""
    alike = defaultdict(list)
    for column in np.flatnonzero(values.min(0) >= 0):
        *stem, last = _NUMBERED_WORD.sub("#", numbers[column].name.casefold()).split() or [""]
        alike[" ".join(stem) or last == "#"].append(column)
    for named in map(np.array, alike.values()):
        means = values[:, named].mean(0)
        usual = np.median(means)
        columns = named[(means * _MOST_FRACTION_RATIO > usual) & (means < usual * _MOST_FRACTION_RATIO)]
        if len(columns) >= _FEWEST_FRACTIONS and _is_raw_profile(values[:, columns], targets):
            yield columns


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
