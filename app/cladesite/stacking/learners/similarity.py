"""Learners that compare a row with stored training rows."""

import itertools
from dataclasses import dataclass

import numpy as np

from cladesite.stacking.examples import Examples, normalised, softmax
from cladesite.stacking.learners.products import product

MOST_ROWS = 12_000
"""The kernel matrix then takes 0.6 GB."""
NEIGHBOURS = 15
_TUNING_ROWS = 800
_WIDTHS, _RIDGES = (0.25, 1.0, 3.0), (0.1, 0.4, 1.5)


def stored_rows(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows as columns, rounded so that they compress, and their squared lengths."""
    rounded = (features * 32).round() / 32
    return np.ascontiguousarray(rounded.T), np.square(rounded).sum(1)


def squared_distances(features: np.ndarray, stored: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    distances = product(-2 * features, stored)
    distances += lengths
    distances += np.square(features).sum(1, keepdims=True)
    return np.maximum(distances, 0, out=distances)


@dataclass(frozen=True)
class Neighbours:
    stored: np.ndarray
    lengths: np.ndarray
    targets: np.ndarray
    prior: np.ndarray
    count: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Weights fall to zero at the last neighbour's distance, so ties there cannot matter."""
        distances = squared_distances(features, self.stored, self.lengths)
        last = min(int(self.count), len(self.targets) - 1)
        reach = np.partition(distances, last, axis=1)[:, last, None] * 1.02 + 1e-2
        return normalised(np.square(np.maximum(1 - distances / reach, 0)) @ self.targets + 1e-3 * self.prior)


def fit_neighbours(examples: Examples) -> Neighbours:
    kept = examples.at_most(MOST_ROWS)
    targets, prior = kept.weighted_targets.astype(np.float32), kept.prior.astype(np.float32)
    return Neighbours(*stored_rows(kept.features), targets, prior, np.array(NEIGHBOURS, float))


@dataclass(frozen=True)
class KernelRidge:
    stored: np.ndarray
    lengths: np.ndarray
    decay: np.ndarray
    coefficients: np.ndarray
    bias: np.ndarray

    def predict(self, features: np.ndarray) -> np.ndarray:
        similarity = _gaussian(squared_distances(features, self.stored, self.lengths), self.decay)
        return softmax(similarity @ self.coefficients + self.bias)


def fit_kernel_ridge(examples: Examples) -> KernelRidge:
    """Least squares on the class indicators with a Gaussian kernel, its scores sharpened to probabilities."""
    from scipy.linalg import cho_factor, cho_solve

    kept = examples.at_most(MOST_ROWS)
    decay, ridge, sharpness = _tuned(kept.at_most(_TUNING_ROWS))
    stored, lengths = stored_rows(kept.features)
    gram = _gaussian(squared_distances(stored.T, stored, lengths), decay)
    gram[np.diag_indices(len(kept))] += ridge / kept.weights
    factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
    coefficients = cho_solve(factor, (kept.targets - kept.prior).astype(np.float32), check_finite=False)
    bias = (sharpness * kept.prior).astype(np.float32)
    return KernelRidge(stored, lengths, np.array(decay, np.float32), sharpness * coefficients, bias)


def _gaussian(distances: np.ndarray, decay: float | np.ndarray) -> np.ndarray:
    """Overwrites the distances. The floor keeps the similarities from becoming denormal, which is slow."""
    distances *= -decay
    return np.exp(np.maximum(distances, -20, out=distances), out=distances)


def _tuned(sample: Examples) -> tuple[float, float, float]:
    """The decay, ridge and sharpness with the least leave-one-out log loss, which has a closed form."""
    from scipy.linalg import inv

    stored, lengths = stored_rows(sample.features)
    distances = squared_distances(stored.T, stored, lengths)
    typical = max(float(distances.mean()), 1e-3)
    losses = {}
    for width, ridge in itertools.product(_WIDTHS, _RIDGES):
        gram = _gaussian(distances.copy(), width / typical) + ridge * np.eye(len(sample), dtype=np.float32)
        inverse = inv(gram, check_finite=False)
        left_out = sample.targets - inverse @ (sample.targets - sample.prior) / np.diag(inverse)[:, None]
        for sharpness in np.geomspace(2, 16, 10).tolist():
            fit = sample.weighted_targets * np.log(softmax(sharpness * left_out))
            losses[width / typical, ridge, sharpness] = -fit.sum()
    return min(losses, key=losses.__getitem__)
