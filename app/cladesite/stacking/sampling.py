"""Which rows the level-0 learners see, and which are held out for level 1."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cladesite.evaluation.folds import assign_folds
from cladesite.stacking.examples import Examples
from cladesite.stacking.plan import Sampling


def rarest_classes(targets: np.ndarray) -> np.ndarray:
    """One class for each row, to stratify by."""
    return np.where(targets, targets.sum(0), np.inf).argmin(1)


def folds_for(targets: np.ndarray, count: int, seed: int, groups: ArrayLike | None = None) -> np.ndarray:
    return assign_folds(rarest_classes(targets), count, seed, groups)


def sampled(examples: Examples, sampling: Sampling) -> Examples:
    """For equal distribution, as many rows of each class as the rarest has, weighted by how common it was."""
    if sampling == "random":
        return examples
    random = np.random.default_rng(examples.seed)
    labels = rarest_classes(examples.targets)
    sizes = np.bincount(labels)
    smallest = sizes[sizes > 0].min()
    drawn = [random.permutation(np.flatnonzero(labels == label))[:smallest] for label in range(len(sizes))]
    rows = np.sort(np.concatenate(drawn))
    if sampling == "equal-unweighted":
        return examples.take(rows)
    frequency = sizes[labels[rows]]
    return replace(examples.take(rows), weights=frequency / frequency.mean())
