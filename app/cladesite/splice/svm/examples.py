"""Labelled windows for one kind of site."""

from dataclasses import dataclass

import numpy as np

from cladesite.evaluation.folds import Fold


@dataclass(frozen=True)
class SiteExamples:
    windows: np.ndarray
    """Base codes, as `SiteKernel.windows` cuts them."""
    labels: np.ndarray
    organism: np.ndarray
    """Index into `organisms`."""
    organisms: list[str]
    groups: np.ndarray
    """Examples of one organism and group, such as a gene, stay in one fold."""
    private: np.ndarray | None = None
    """Marks those that only their own organism learns from, and no clade."""

    def take(self, rows: np.ndarray) -> "SiteExamples":
        columns = (
            self.windows[rows],
            self.labels[rows],
            self.organism[rows],
            self.organisms,
            self.groups[rows],
        )
        return SiteExamples(*columns, None if self.private is None else self.private[rows])

    def without(self, fold: Fold) -> "SiteExamples":
        """Where the groups are folds. An organism keeps a fold that holds all its sites or all its decoys."""
        outside = self.groups != fold
        sites, decoys = (np.bincount(self.organism, outside & own) for own in (self.labels, ~self.labels))
        return self.take(np.flatnonzero(outside | (sites * decoys == 0)[self.organism]))
