"""Labelled windows for one kind of site."""

from dataclasses import dataclass

import numpy as np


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

    def take(self, rows: np.ndarray) -> "SiteExamples":
        return SiteExamples(
            self.windows[rows], self.labels[rows], self.organism[rows], self.organisms, self.groups[rows]
        )
