"""What every learner is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np


class Predictor(Protocol):
    """A dataclass whose fields are all arrays. `storage.KINDS` names them."""

    def predict(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes) probabilities."""


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    """(rows, columns) float32, finite and of comparable scale."""
    targets: np.ndarray
    """(rows, classes) shares that sum to 1; a row with several classes divides itself among them."""
    weights: np.ndarray
    attributes: np.ndarray
    """For each column, the attribute that it encodes: the columns of one category or list share it."""
    prior: np.ndarray
    """The share of each class before any sampling."""
    seed: int = 0

    @classmethod
    def of(cls, features: np.ndarray, targets: np.ndarray, seed: int = 0) -> "Examples":
        """Equally weighted rows, with each column an attribute of its own."""
        shares = targets / targets.sum(1, keepdims=True)
        return cls(features, shares, np.ones(len(shares)), np.arange(features.shape[1]), shares.mean(0), seed)

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def class_count(self) -> int:
        return self.targets.shape[1]

    @property
    def weighted_targets(self) -> np.ndarray:
        return self.targets * self.weights[:, None]

    def take(self, rows: np.ndarray) -> "Examples":
        return replace(
            self, features=self.features[rows], targets=self.targets[rows], weights=self.weights[rows]
        )

    def at_most(self, count: int) -> "Examples":
        """A random sample, where there are more rows than a learner can afford."""
        if len(self) <= count:
            return self
        return self.take(np.sort(np.random.default_rng(self.seed).permutation(len(self))[:count]))

    def with_columns(self, columns: np.ndarray) -> "Examples":
        return replace(self, features=self.features[:, columns], attributes=self.attributes[columns])

    def labelled_rows(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Features, labels and weights as scikit-learn takes them: a row for each class of each example."""
        rows, labels = np.nonzero(self.targets)
        return self.features[rows], labels, self.weighted_targets[rows, labels]


Learner = Callable[[Examples], Predictor]

IMPOSSIBLE = -30.0
"""The score of a class that a learner saw no example of."""


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def normalised(shares: np.ndarray) -> np.ndarray:
    return shares / shares.sum(-1, keepdims=True)
