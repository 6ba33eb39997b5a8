"""Stretches of DNA laid end to end, so that many short ones cost no more than one long one."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import ACCEPTOR, DONOR, MINUS, PLUS, A, C, G, N, T, windows_at
from cladesite.splice.geometry import (
    BothStrands,
    intron_to_the_right,
    kinds_at_ends,
    site_class,
    site_key,
    split_site_key,
)

SHORTEST_GAP = 50
"""A shorter run of N is read as a few uncertain bases."""


class Batch(NamedTuple):
    codes: np.ndarray
    bounds: np.ndarray
    """A row of start and stop for each stretch; N fills the gaps."""

    @property
    def bases(self) -> int:
        return int((self.bounds[:, 1] - self.bounds[:, 0]).sum())

    def divided_at_gaps(self) -> "Batch":
        """With each side of an assembly gap as a stretch of its own, as a gap's length says nothing."""
        return Batch(self.codes, _between_gaps(self.codes, self.bounds))

    def stretch_at(self, boundaries: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.bounds[:, 0], boundaries, side="right") - 1


class Candidates(NamedTuple):
    """Every GT, GC and AG on both strands, in order along the forward strand."""

    boundary: np.ndarray
    """How many forward-strand bases lie left of the cut."""
    strand: np.ndarray
    kind: np.ndarray

    @classmethod
    def from_keys(cls, keys: np.ndarray) -> "Candidates":
        boundary, strand, kind = split_site_key(keys)
        return cls(boundary.astype(np.int32), strand.astype(np.uint8), kind.astype(np.uint8))

    @classmethod
    def at_ends(cls, start: np.ndarray, stop: np.ndarray, strand: np.ndarray) -> "Candidates":
        """The left ends of some introns, and then their right ends."""
        return cls(np.append(start, stop), np.tile(strand, 2), np.concatenate(kinds_at_ends(strand)))

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls.from_keys(np.concatenate([np.empty(0, np.int64), *(part.keys() for part in parts)]))

    def take(self, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(self.boundary[rows], self.strand[rows], self.kind[rows])

    def of_kind(self, kind: int) -> "Candidates":
        return self.take(np.flatnonzero(self.kind == kind))

    def motif_starts(self) -> np.ndarray:
        """Where each one's two bases begin on the forward strand."""
        return self.boundary - 2 * ~intron_to_the_right(self.strand, self.kind)

    def is_gc_donor(self, batch: Batch) -> np.ndarray:
        motif = self.motif_starts()
        return (self.kind == DONOR) & (batch.codes[motif] == G) & (batch.codes[motif + 1] == C)

    def keys(self) -> np.ndarray:
        """One number for each site, for matching lists of sites."""
        return site_key(*self)

    def rows_of(self, others: "Candidates") -> np.ndarray:
        """Where each of the others stands among these, or -1."""
        keys, wanted = np.append(self.keys(), np.iinfo(np.int64).max), others.keys()
        order = np.argsort(keys, kind="stable")
        rows = order[np.searchsorted(keys[order], wanted)]
        return np.where(keys[rows] == wanted, rows, -1)

    def among(self, others: "Candidates") -> np.ndarray:
        return np.isin(self.keys(), others.keys(), kind="table")

    def positions(self) -> np.ndarray:
        """The 1-based intron base at each cut."""
        return self.boundary.astype(np.int64) + intron_to_the_right(self.strand, self.kind)


class StrandGroup(NamedTuple):
    """The sites of one kind on one strand, in order along that strand."""

    kind: int
    rows: np.ndarray
    codes: np.ndarray
    cuts: np.ndarray


def pack(stretches: Sequence[np.ndarray], gap: int) -> Batch:
    """Lay stretches out with `gap` unknown bases around each, so that no model sees across."""
    lengths = np.fromiter(map(len, stretches), np.int64, len(stretches))
    stops = np.cumsum(lengths + gap)
    filler = np.full(gap, N, np.uint8)
    parts = [filler] * (2 * len(stretches) + 1)
    parts[1::2] = stretches
    return Batch(np.concatenate(parts), np.column_stack([stops - lengths, stops]))


def strand_windows(batch: Batch, sites: Candidates, left: int, right: int) -> np.ndarray:
    """Each site's window along its own strand, those of the plus strand first."""
    strands = BothStrands(batch.codes)
    turned = (strands.along(strand, sites.boundary[sites.strand == strand]) for strand in (PLUS, MINUS))
    return np.vstack([windows_at(codes, cuts, left, right) for codes, cuts in turned])


def strand_groups(batch: Batch, sites: Candidates) -> list[StrandGroup]:
    """The sites by strand and kind; no group is empty."""
    strands, classes, groups = BothStrands(batch.codes), site_class(sites.strand, sites.kind), []
    for strand, kind in product((PLUS, MINUS), (DONOR, ACCEPTOR)):
        rows = np.flatnonzero(classes == site_class(strand, kind))[:: 1 if strand == PLUS else -1]
        if len(rows):
            groups.append(StrandGroup(kind, rows, *strands.along(strand, sites.boundary[rows])))
    return groups


def find_candidates(batch: Batch) -> Candidates:
    return Candidates(*_list_candidates(batch.codes))


@kernel
def _list_candidates(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    # Poly-GC is the densest case: a donor on each strand at every other boundary.
    capacity = len(codes) + 4
    boundary = np.empty(capacity, np.int32)
    strand = np.empty(capacity, np.uint8)
    kind = np.empty(capacity, np.uint8)
    count = 0
    for x in range(2, len(codes) - 1):
        # Write always and advance on a match: branches here would be unpredictable.
        first, second = codes[x - 2], codes[x - 1]
        acceptor = (first == A) & (second == G)
        boundary[count], strand[count] = x, PLUS if acceptor else MINUS
        kind[count] = ACCEPTOR if acceptor else DONOR
        count += acceptor | (((first == A) | (first == G)) & (second == C))
        first, second = codes[x], codes[x + 1]
        donor = (first == G) & ((second == T) | (second == C))
        boundary[count], strand[count] = x, PLUS if donor else MINUS
        kind[count] = DONOR if donor else ACCEPTOR
        count += donor | ((first == C) & (second == T))
    return boundary[:count], strand[:count], kind[:count]


@kernel
def _between_gaps(codes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    edges = [0][:0]  # Empty, and known to hold integers.
    for start, stop in bounds:
        # A gap is long enough to hold one of every so many bases.
        at = start
        while at < stop:
            low = high = at
            while high < stop and codes[high] == N:
                high += 1
            while low > start and high > at and codes[low - 1] == N:
                low -= 1
            if high - low >= SHORTEST_GAP:
                if low > start:
                    edges.extend((start, low))
                start = high
            at = high + SHORTEST_GAP
        if stop > start:
            edges.extend((start, stop))
    return np.array(edges).reshape(len(edges) // 2, 2)
