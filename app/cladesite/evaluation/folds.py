"""Dividing examples for cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

Fit = TypeVar("Fit", covariant=True)
Fold = int | None
"""The fold that a fit leaves out. The final fit leaves out none."""


def assign_folds(labels: ArrayLike, count: int, seed: int, groups: ArrayLike | None = None) -> np.ndarray:
    """Each example's fold, from 0 to `count - 1`: every class is spread evenly, and a group stays together.

    A group counts towards the rarest class that it holds. With fewer groups than folds, some stay empty.
    """
    _, classes, class_sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(class_sizes, kind="stable"))[classes]
    group = np.arange(len(classes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    group_count = group.max(initial=-1) + 1

    stratum = np.full(group_count, len(class_sizes))
    np.minimum.at(stratum, group, rarity)
    size = np.bincount(group, rarity == stratum[group], group_count)
    dealing_order = np.lexsort((np.random.default_rng(seed).permutation(group_count), -size, stratum))
    return (np.argsort(dealing_order) % count)[group]


@dataclass(frozen=True)
class CrossFitted(Generic[Fit]):
    """Something fitted once without each fold, to score that fold, and once with all the data."""

    without: Sequence[Fit]
    final: Fit

    @classmethod
    def of(cls, fit: Callable[[Fold], Fit], folds: int) -> "CrossFitted[Fit]":
        return cls([fit(fold) for fold in range(folds)], fit(None))

    def __getitem__(self, fold: Fold) -> Fit:
        return self.final if fold is None else self.without[fold]
