"""The domain-adaptive SVM, stated once for both solvers.

    minimise  ½‖w‖² + C Σ max(0, 1 - yᵢ(offsetᵢ + w·xᵢ + b))   over w and a free bias b

A prior model enters as its margins, the offsets, and `w` is then the departure from it. The dual has
one coefficient βᵢ for each example, between 0 and Cyᵢ, with Σβ = 0 and w = Σβᵢxᵢ.
With several tasks, the kernel between two examples is multiplied by the similarity of their tasks.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from cladesite.qp.vectors import Vectors


class Features(Protocol):
    """A kernel on a fixed set of examples. Weights are float32 vectors that can be added and scaled."""

    @property
    def dimension(self) -> int:
        """The length of a vector of weights."""

    @property
    def row_size(self) -> int:
        """The number of columns that `vectors` gives."""

    def vectors(self, rows: np.ndarray) -> Vectors:
        """Explicit features whose dot products, among these rows, are the kernel."""

    def combine(self, rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        """The weights Σβᵢxᵢ."""

    def dot(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each row's w·x."""


@dataclass(frozen=True)
class Problem:
    features: Features
    rows: np.ndarray
    """The examples to learn from. The arrays below have one entry for each."""
    labels: np.ndarray
    cost: float
    offsets: np.ndarray | float = 0.0
    tasks: np.ndarray | int = 0
    similarity: np.ndarray = field(default_factory=lambda: np.ones((1, 1)))


class Subproblem(NamedTuple):
    """For a working set: minimise ½δᵀKδ - residualsᵀδ over steps δ within their limits, with Σδ = 0."""

    vectors: Vectors
    tasks: np.ndarray
    similarity: np.ndarray
    residuals: np.ndarray
    """Label minus margin."""
    lowest: np.ndarray
    highest: np.ndarray


class Solution(NamedTuple):
    weights: np.ndarray
    """One row for each task."""
    bias: float
    coefficients: np.ndarray
    margins: np.ndarray
    """Of the problem's own rows, with offsets and bias."""
    objective: float
    gap: float
    """The duality gap over the objective: no solution is better by more than this share."""
    converged: bool
    solver: str


def balanced(values: np.ndarray) -> np.ndarray:
    """The values with those of the heavier sign scaled down, so that they sum to zero."""
    up, down = np.maximum(values, 0), np.minimum(values, 0)
    rise, fall = up.sum(), -down.sum()
    return (up / rise + down / fall) * min(rise, fall) if rise and fall else np.zeros_like(values)
