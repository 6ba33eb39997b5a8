"""Bringing measurements of any unit and skew to one scale."""

from dataclasses import dataclass

import numpy as np

from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import numbers


@dataclass(frozen=True)
class Scaler:
    """Standard scores, with far outliers drawn in by an inverse hyperbolic sine."""

    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scaler":
        """Every column must hold a number; NaN is passed over."""
        centre = np.nanmedian(values, 0).astype(float)
        # The mean distance yields less to outliers than the standard deviation, and is 0 only for a constant.
        spread = np.nanmean(np.abs(values - centre), 0)
        return cls(centre, np.where(spread > 0, 2 * np.maximum(spread, np.nanstd(values - centre, 0) / 3), 1))

    @classmethod
    def from_arrays(cls, arrays: Arrays, width: int) -> "Scaler":
        centre = numbers(arrays["centre"], "a scaler's centre", (width,))
        return cls(centre, numbers(arrays["spread"], "a scaler's spread", (width,), low=1e-300))

    def transform(self, values: np.ndarray) -> np.ndarray:
        return 1.5 * np.arcsinh(((values - self.centre) / self.spread).clip(-100, 100).astype(np.float32))
