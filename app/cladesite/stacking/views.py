"""Kinds of evidence about the same rows, any of which a row may lack."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np


class View(NamedTuple):
    features: np.ndarray
    """(rows, columns) float32; zero where the row lacks this evidence."""
    present: np.ndarray
    attributes: np.ndarray | None = None
    """For each column, the attribute that it encodes; by default each column is one."""
    trust: np.ndarray | None = None
    """Below 1 where features are estimates. It multiplies the answer's distance from the prior."""
    unfamiliar: np.ndarray | None = None
    """The rows that are unlike any in training, whose probabilities are therefore not calibrated."""

    def widened(self, columns: np.ndarray) -> "View":
        return self._replace(features=np.hstack([self.features, columns], dtype=np.float32))


Views = Mapping[str, View]


def side_by_side(views: Views, names: Iterable[str], rows: np.ndarray | slice) -> np.ndarray:
    parts = [views[name].features[rows] for name in names]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def having(views: Views, names: Iterable[str]) -> np.ndarray:
    """Which rows have all of these views."""
    return reduce(np.logical_and, (views[name].present for name in names))


def attributes_of(views: Views, names: Iterable[str]) -> np.ndarray:
    numbers = [np.empty(0, int)]
    for view in map(views.__getitem__, names):
        own = np.arange(view.features.shape[1]) if view.attributes is None else view.attributes
        numbers.append(own + numbers[-1].max(initial=-1) + 1)
    return np.concatenate(numbers)
