"""How often a genome repeats each stretch of itself, counted from a sample of its k-mers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import N, T

_SAMPLING_BITS = 3
"""One k-mer in eight is counted, chosen by its hash, so that all its copies are."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MOST_SLOT_BITS = 30
_CHUNK = 4096
_FEW_COPIES = 2
_USUAL_BASES = 60e6
"""A larger genome has larger gene families, so more copies count as few."""


class Repeats(NamedTuple):
    k: int
    counts: np.ndarray
    """By a k-mer's hash, up to 255."""
    few: float
    """No more copies than this are usual for a gene. A polyploid has more."""

    @classmethod
    def of(cls, contigs: Sequence[np.ndarray]) -> "Repeats":
        bases = max(sum(map(len, contigs)), 2**16)
        k = bases.bit_length() // 2 + 4  # Long enough to be rare by chance.
        counts = np.zeros(2 ** min((2 * bases >> _SAMPLING_BITS).bit_length(), _MOST_SLOT_BITS), np.uint8)
        for codes in contigs:
            _count(codes, k, counts)
        kmers = np.cumsum(np.bincount(counts[: 2**16], minlength=256) * np.arange(256))
        ploidy = max(int(np.searchsorted(kmers, kmers[-1] / 4)), 1)
        return cls(k, counts, _FEW_COPIES * ploidy * max(np.sqrt(bases / _USUAL_BASES), 1))

    def excess(self, codes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """For each stretch, the mean log of how many times `few` its k-mers occur. 0 if none is repeated."""
        logs = np.log(np.maximum(np.arange(256) / self.few, 1))
        return _mean_logs(codes, starts.clip(0), stops, self.k, self.counts, logs)


@kernel
def _slots(codes: np.ndarray, k: int, size: int, slots: np.ndarray) -> int:
    """Fills `slots` for the sampled k-mers, and gives their number. Both strands of a k-mer share a slot."""
    u = np.uint64
    forward, reverse, mask, run, found = u(0), u(0), u(4**k - 1), 0, 0
    for code in codes:
        base = u(code & 3)
        forward = (forward << u(2) | base) & mask
        reverse = reverse >> u(2) | (u(T) - base) << u(2 * k - 2)
        run = run + 1 if code != N else 0
        mixed = min(forward, reverse) * _MIXER
        # Write always and advance on a match: a branch here would be unpredictable.
        slots[u(found)] = mixed >> u(30) & u(size - 1)
        found += (mixed >> u(64 - _SAMPLING_BITS) == 0) & (run >= k)
    return found


@kernel
def _count(codes: np.ndarray, k: int, counts: np.ndarray) -> None:
    slots = np.empty(_CHUNK + k, np.uint32)
    for start in range(0, len(codes), _CHUNK):
        for slot in slots[: _slots(codes[start : start + _CHUNK + k - 1], k, len(counts), slots)]:
            counts[slot] += counts[slot] < 255


@kernel
def _mean_logs(
    codes: np.ndarray, starts: np.ndarray, stops: np.ndarray, k: int, counts: np.ndarray, logs: np.ndarray
) -> np.ndarray:
    means, slots = np.zeros(len(starts), np.float32), np.empty(_CHUNK, np.uint32)
    for row in range(len(starts)):
        # The middle of a long stretch speaks for all of it.
        trimmed = max(stops[row] - starts[row] - _CHUNK + 1, 0) // 2
        found = _slots(codes[starts[row] + trimmed : stops[row] - trimmed], k, len(counts), slots)
        for slot in slots[:found]:
            means[row] += logs[counts[slot]] / (found + 1)
    return means
