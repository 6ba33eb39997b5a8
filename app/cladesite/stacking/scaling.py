"""Bringing measurements of any unit and skew to one scale."""

from dataclasses import dataclass

import numpy as np

from cladesite.modelfile import Arrays
from cladesite.stacking.storage import by_key, floats

_KEYS = "centre", "spread", "gain", "limit"


@dataclass(frozen=True)
class Scaler:
    """Standard scores, with far outliers drawn in by an inverse hyperbolic sine."""

    centre: np.ndarray
    spread: np.ndarray
    gain: float = 1.5
    limit: float = 100.0
    """In spreads from the centre."""

    @classmethod
    def fit(cls, values: np.ndarray) -> "Scaler":
        """Every column must hold a number; NaN is passed over."""
        centre = np.nanmedian(values, 0).astype(float)
        # The mean distance yields less to outliers than the standard deviation, and is 0 only for a constant.
        spread = np.nanmean(np.abs(values - centre), 0)
        return cls(centre, np.where(spread > 0, 2 * np.maximum(spread, np.nanstd(values - centre, 0) / 3), 1))

    def transform(self, values: np.ndarray) -> np.ndarray:
        scores = ((values - self.centre) / self.spread).clip(-self.limit, self.limit)
        return self.gain * np.arcsinh(scores.astype(np.float32))

    def to_arrays(self) -> Arrays:
        return {key: np.asarray(value) for key, value in by_key(_KEYS, self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, width: int) -> "Scaler":
        centre, spread = (floats(arrays[key], f"a scaler's {key}", (width,)) for key in _KEYS[:2])
        gain, limit = (float(floats(arrays[key], f"a scaler's {key}", (), 0)) for key in _KEYS[2:])
        return cls(centre, floats(spread, "a scaler's spread", (width,), 1e-300), gain, limit)
