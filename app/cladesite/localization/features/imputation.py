"""Filling gaps with what the rest of a record suggests.

A model that has learnt to lean on a column would misread its absence as evidence. The expected value
given the other columns lets it answer almost as if it had been trained without that column.
"""

from dataclasses import dataclass

import numpy as np

from cladesite.modelfile import Arrays
from cladesite.stacking.storage import floats

_RIDGE_ROWS = 5.0


@dataclass(frozen=True)
class Imputer:
    columns: np.ndarray
    """The features that may have gaps."""
    means: np.ndarray
    precision: np.ndarray
    """Their rows of the inverse covariance of all features."""

    @classmethod
    def fit(cls, features: np.ndarray, gaps: np.ndarray, fillable: np.ndarray) -> "Imputer":
        columns = np.flatnonzero(fillable)
        means = np.where(gaps, 0, features).sum(0, dtype=float) / np.maximum((~gaps).sum(0), 1)
        centred = np.where(gaps, 0, features - means)
        scatter = centred.T @ centred
        scatter[np.diag_indices(len(means))] += _RIDGE_ROWS
        wanted = np.arange(len(means))[:, None] == columns
        precision = np.linalg.solve(scatter, wanted).T if len(columns) else wanted.T
        return cls(columns, means.astype(np.float32), precision.astype(np.float32))

    def to_arrays(self) -> Arrays:
        return {"means": self.means, "precision": self.precision}

    @classmethod
    def from_arrays(cls, arrays: Arrays, fillable: np.ndarray) -> "Imputer":
        columns, width = np.flatnonzero(fillable), len(fillable)
        precision = floats(arrays["precision"], "the imputer's precision", (len(columns), width))
        floats(precision[np.arange(len(columns)), columns], "the imputer's diagonal", (None,), 1e-30)
        return cls(columns, floats(arrays["means"], "the imputer's means", (width,)), precision)

    def fill(self, features: np.ndarray, gaps: np.ndarray) -> None:
        """Puts the conditional mean of a normal distribution in each gap."""
        patterns: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(gaps.any(1)).tolist():
            patterns.setdefault(gaps[row].tobytes(), []).append(row)
        for rows in patterns.values():
            missing = gaps[rows[0]]
            precision = self.precision[missing[self.columns]].astype(float)
            pull = precision @ np.where(missing, 0, features[rows] - self.means).T
            shift = np.linalg.solve(precision[:, missing], pull).T
            features[np.ix_(rows, missing)] = self.means[missing] - shift
