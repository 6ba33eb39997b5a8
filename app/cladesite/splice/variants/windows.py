"""The sequence around each allele, before and after the change, however the VCF wrote it."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import N
from cladesite.splice.features.batch import Batch

LONGEST_CHANGE = 5000
"""Bases replaced or inserted, counting the repeat along which an indel could slide."""
SCORED, REF_MISMATCH, NO_CHANGE, TOO_LONG, N_IN_GENOME = range(5)


class Changes(NamedTuple):
    """Each allele as the shortest change at its leftmost place, with offsets into the whole reference."""

    status: np.ndarray
    start: np.ndarray
    removed: np.ndarray
    added: np.ndarray
    slide: np.ndarray
    """How far to the right the same change could be written."""
    spelled_at: np.ndarray
    """Where the VCF put the change. Left of this, both alleles read alike."""
    letters_at: np.ndarray
    """Where those letters are among all alternate letters."""
    low: np.ndarray
    high: np.ndarray
    """The bounds of the contig."""


def normalise(
    genome: np.ndarray, places: np.ndarray, refs: np.ndarray, alts: np.ndarray, sizes: np.ndarray
) -> Changes:
    """`places` has each allele's contig bounds and start; `sizes` its letters in `refs` and in `alts`."""
    return Changes(*_normalise(genome, places, refs, alts, sizes))


@kernel
def _normalise(
    genome: np.ndarray, places: np.ndarray, refs: np.ndarray, alts: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    out = np.zeros((9, len(places)), np.int64)
    next_ref = next_alt = 0
    for row in range(len(places)):
        low, high, start = places[row, 0], places[row, 1], places[row, 2]
        removed, added, ref, alt = sizes[row, 0], sizes[row, 1], next_ref, next_alt
        next_ref, next_alt = ref + removed, alt + added
        status = SCORED
        for i in range(removed):
            if refs[ref + i] != genome[start + i] and status != REF_MISMATCH:
                status = N_IN_GENOME if genome[start + i] == N else REF_MISMATCH
        while removed and added and genome[start + removed - 1] == alts[alt + added - 1]:
            removed, added = removed - 1, added - 1
        while removed and added and genome[start] == alts[alt]:
            start, alt, removed, added = start + 1, alt + 1, removed - 1, added - 1
        left = right = 0
        size = max(removed, added)
        if size and not (removed and added):
            # An indel slides for as long as the sequence beside it goes on repeating its bases.
            unit, at = (genome, start) if removed else (alts, alt)
            room = min(start - low, LONGEST_CHANGE)
            while left < room and genome[start - 1 - left] == unit[at + size - 1 - left % size]:
                left += 1
            room = min(high - start - removed, LONGEST_CHANGE)
            while right < room and genome[start + removed + right] == unit[at + right % size]:
                right += 1
        if status == SCORED and not 0 < size + left + right <= LONGEST_CHANGE:
            status = TOO_LONG if size else NO_CHANGE
        for field, value in enumerate(
            (status, start - left, removed, added, left + right, start, alt, low, high)
        ):
            out[field, row] = value
    return out


def pack_windows(genome: np.ndarray, alts: np.ndarray, changes: Changes, margin: int) -> Batch:
    """Two stretches for each change, reference then alternate, with `margin` bases on each side."""
    lengths = (
        2 * margin + changes.slide[:, None] + np.column_stack([changes.removed, changes.added])
    ).ravel()
    stops = np.cumsum(lengths)
    codes = np.empty(lengths.sum(), np.uint8)
    _fill_windows(genome, alts, changes, margin, codes)
    return Batch(codes, np.column_stack([stops - lengths, stops]))


@kernel
def _fill_windows(
    genome: np.ndarray, alts: np.ndarray, changes: Changes, margin: int, out: np.ndarray
) -> None:
    at = 0
    for row in range(len(changes.start)):
        low, high, removed = changes.low[row], changes.high[row], changes.removed[row]
        first, own = changes.start[row] - margin, changes.spelled_at[row]
        last = changes.start[row] + removed + changes.slide[row] + margin
        for letters, start, size in (
            (genome, own, removed),
            (alts, changes.letters_at[row], changes.added[row]),
        ):
            at = _copy(genome, first, own, low, high, out, at)
            at = _copy(letters, start, start + size, start, start + size, out, at)
            at = _copy(genome, own + removed, last, low, high, out, at)


@kernel
def _copy(codes: np.ndarray, start: int, stop: int, low: int, high: int, out: np.ndarray, at: int) -> int:
    """Copy a stretch, with N for whatever lies outside `low` to `high`."""
    out[at : at + stop - start] = N
    inside = codes[max(start, low) : min(stop, high)]
    target = out[at + max(start, low) - start :]
    for i in range(len(inside)):
        target[i] = inside[i]
    return at + stop - start
