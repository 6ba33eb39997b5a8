"""Telling a record whose measurements are like no class's, as are those of a compartment with no markers.

A classifier must choose among its classes, and is often surest far from all of them. So a record must also
lie as near to the centre of its answer's class as held-out records do, by Mahalanobis's distance.
"""

from dataclasses import dataclass, replace

import numpy as np

from cladesite.modelfile import Arrays
from cladesite.stacking.storage import array_names, by_key, checked_arrays

FEWEST_NUMBERS, FEWEST_RECORDS = 3, 50
FAMILIAR_SHARE = 0.93
"""Of held-out training records."""
_MOST_AXES = 40
_RIDGE = 0.2
_ARRAYS = "projection[numbers,axes] centres[classes,axes] limit[]"


@dataclass(frozen=True)
class Familiarity:
    projection: np.ndarray
    """Onto principal components, scaled so that the classes spread equally in every direction."""
    centres: np.ndarray
    limit: np.ndarray

    @classmethod
    def fit(
        cls, numbers: np.ndarray, targets: np.ndarray, answers: np.ndarray, folds: np.ndarray
    ) -> "Familiarity":
        """`answers` are the classes that the stack gave these records when they were held out."""
        distances = np.zeros(len(numbers))
        for held in (folds == fold for fold in np.unique(folds)):
            others = cls._unlimited(numbers[~held], targets[~held])
            distances[held] = others._distances(numbers[held], answers[held])
        limit = np.quantile(distances, FAMILIAR_SHARE) + 1e-3  # Rounding must not part equal records.
        return replace(cls._unlimited(numbers, targets), limit=np.array(limit))

    @classmethod
    def _unlimited(cls, numbers: np.ndarray, targets: np.ndarray) -> "Familiarity":
        from sklearn.utils.extmath import randomized_svd

        axes = randomized_svd(numbers - numbers.mean(0), _MOST_AXES, random_state=0)[2].T.astype(float)
        points = numbers @ axes
        centres = targets.T @ points / np.maximum(targets.sum(0), 1)[:, None]
        # One covariance serves all classes: a wide class's own would take in its neighbours.
        rows, classes = np.nonzero(targets)
        offsets = points[rows] - centres[classes]
        covariance = offsets.T @ offsets / len(offsets)
        covariance += (_RIDGE * covariance.diagonal().mean() + 1e-6) * np.eye(len(covariance))
        whitener = np.linalg.inv(np.linalg.cholesky(covariance)).T
        return cls(axes @ whitener, centres @ whitener, np.array(np.inf))

    def _distances(self, numbers: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return np.linalg.norm(numbers @ self.projection - self.centres[answers], axis=1)

    def is_novel(self, numbers: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return self._distances(numbers, answers) > self.limit

    def to_arrays(self) -> Arrays:
        return by_key(array_names(_ARRAYS), self)

    @classmethod
    def from_arrays(cls, arrays: Arrays, numbers: int, classes: int) -> "Familiarity":
        return cls(*checked_arrays("familiarity", _ARRAYS, arrays, {"numbers": numbers, "classes": classes}))
