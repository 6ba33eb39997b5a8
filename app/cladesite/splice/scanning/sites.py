"""What a scan yields: columns of sites and introns in the user's coordinates."""

from typing import NamedTuple

import numpy as np

from cladesite.splice.geometry import genome_key


class Sites(NamedTuple):
    """Ordered by record, then position."""

    record: np.ndarray
    """int32 index into the batch's names."""
    position: np.ndarray
    """int64, 1-based on the forward strand: the intron base at the cut."""
    strand: np.ndarray
    """uint8 index into `dna.STRANDS`."""
    kind: np.ndarray
    """uint8 index into `dna.KINDS`."""
    score: np.ndarray
    """float32 calibrated natural log-odds."""


class Introns(NamedTuple):
    """Ordered by record, then start; `start` and `end` are 1-based and inclusive."""

    record: np.ndarray
    start: np.ndarray
    end: np.ndarray
    strand: np.ndarray
    probability: np.ndarray


class ScanBatch(NamedTuple):
    """The results for several short records, or for one stretch of a long one."""

    first_record: int
    """The place in the input of `names[0]`; a long record spans several batches."""
    names: list[str]
    lengths: list[int]
    """Whole lengths of those records."""
    bases: int
    """How many bases this batch covers."""
    sites: Sites
    introns: Introns | None

    def site_keys(self) -> np.ndarray:
        record, position, strand, kind, _ = self.sites
        return genome_key(record + self.first_record, position, strand, kind)
