"""What evidence from outside the sequence adds to splice sites."""

from typing import NamedTuple

import numpy as np

from cladesite.splice.features.batch import Candidates


class SpanRows(NamedTuple):
    """Introns or exons with some values each, ordered by contig."""

    contig: np.ndarray
    strand: np.ndarray
    spans: np.ndarray
    values: np.ndarray

    @classmethod
    def none(cls) -> "SpanRows":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 2), np.int64), np.empty((0, 3)))

    def take(self, rows: np.ndarray | slice) -> "SpanRows":
        return SpanRows._make(column[rows] for column in self)

    def moved(self, first_contig: int, shifts: np.ndarray) -> "SpanRows":
        """Those on some consecutive contigs, each moved by its contig's shift."""
        own = self.take(slice(*np.searchsorted(self.contig, [first_contig, first_contig + len(shifts)])))
        return own._replace(spans=own.spans + shifts[own.contig - first_contig, None])


class Support(NamedTuple):
    introns: SpanRows
    """Their values: what each adds to its two sites' evidence, and the least log-odds that they get."""

    def joined(self, other: "Support") -> "Support":
        both = SpanRows._make(map(np.concatenate, zip(self.introns, other.introns, strict=True)))
        return Support(both.take(np.argsort(both.contig, kind="stable")))

    def moved(self, first_contig: int, shifts: np.ndarray) -> "Support | None":
        """Into a batch's coordinates. None if it has nothing to say there."""
        own = self.introns.moved(first_contig, shifts)
        return Support(own) if len(own.contig) else None

    def of_sites(self, candidates: Candidates) -> np.ndarray:
        """Those two values for each candidate, from the best intron that ends there."""
        _, strand, spans, values = self.introns
        ends = Candidates.at_ends(spans[:, 0], spans[:, 1], strand)
        inside = np.flatnonzero((ends.boundary >= 0) & (ends.boundary <= candidates.boundary.max(initial=0)))
        rows = candidates.rows_of(ends.take(inside))
        found = np.tile(np.array([[0], [-np.inf]], np.float32), len(candidates.kind))
        for own, column in zip(found, np.tile(values, (2, 1))[inside].T, strict=True):
            np.maximum.at(own, rows[rows >= 0], column[rows >= 0])
        return found
