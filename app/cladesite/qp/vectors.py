"""Examples in a kernel's explicit feature space, as rows of feature numbers."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel

ABSENT = 0
"""The feature number for an entry that counts for nothing. Its weight is always zero."""


class Vectors(NamedTuple):
    """Each entry of a row adds its column's value to one feature; a feature may occur more than once.

    Weights are kept multiplied by their feature's value, so that a dot product needs only sums.
    """

    features: np.ndarray
    """Unsigned, one row for each example."""
    squares: np.ndarray
    """float32: the square of each column's value."""
    dimension: int

    def dot(self, weights: np.ndarray) -> np.ndarray:
        return _dot_rows(self.features, weights)

    def combine(self, coefficients: np.ndarray) -> np.ndarray:
        """The weights that are the sum of the examples, each times its coefficient."""
        weights = np.zeros(self.dimension, np.float32)
        _add_rows(self.features, self.squares, coefficients, weights)
        return weights

    def gram(self) -> np.ndarray:
        """The kernel's value for every pair of examples."""
        count = len(self.features)
        lower = np.zeros((count, count))
        for i in range(count):
            weights = self._replace(features=self.features[i : i + 1]).combine(np.ones(1))
            lower[i, : i + 1] = _dot_rows(self.features[: i + 1], weights)
        return lower + np.tril(lower, -1).T


@kernel
def dot_row(row: np.ndarray, weights: np.ndarray) -> float:
    # Four sums, so that each addition need not wait for the last.
    a = b = c = d = np.float32(0)
    for i in range(len(row) // 4):
        a += weights[row[4 * i]]
        b += weights[row[4 * i + 1]]
        c += weights[row[4 * i + 2]]
        d += weights[row[4 * i + 3]]
    for i in range(len(row) // 4 * 4, len(row)):
        a += weights[row[i]]
    return float((a + b) + (c + d))


@kernel
def add_row(row: np.ndarray, squares: np.ndarray, coefficient: float, weights: np.ndarray) -> None:
    factor = np.float32(coefficient)
    for i in range(len(row)):
        weights[row[i]] += factor * squares[i]
    weights[ABSENT] = 0


@kernel
def _dot_rows(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    products = np.empty(len(features))
    for i in range(len(features)):
        products[i] = dot_row(features[i], weights)
    return products


@kernel
def _add_rows(
    features: np.ndarray, squares: np.ndarray, coefficients: np.ndarray, weights: np.ndarray
) -> None:
    for i in range(len(features)):
        add_row(features[i], squares, coefficients[i], weights)
