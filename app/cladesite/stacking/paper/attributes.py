"""Attributes as the paper counts them."""

import numpy as np

from cladesite.stacking.examples import Examples


def paper_attributes(examples: Examples) -> np.ndarray:
    """For each column, its attribute: a category is one, and so is each value of a list."""
    starts = np.diff(examples.attributes, prepend=-1) != 0
    most_set = np.add.reduceat(examples.features == 1, np.flatnonzero(starts), axis=1, dtype=int).max(0)
    return np.cumsum(starts | (most_set > 1)[np.cumsum(starts) - 1]) - 1
