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
_BIN, _UNIT = 16, 64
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

    def along(self, codes: np.ndarray) -> "RepeatTrack":
        logs = np.log(np.maximum(np.arange(256) / self.few, 1))
        return RepeatTrack(_running_sums(codes, self.k, self.counts, np.rint(_UNIT * logs).astype(np.int32)))


class RepeatTrack(NamedTuple):
    sums: np.ndarray
    """At every `_BIN` bases, running totals of the sampled k-mers and of their log excess."""

    def excess(self, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """For each stretch, the mean log of how many times `few` its k-mers occur. 0 if none is repeated."""
        first, last = (self.sums.take(edges // _BIN, axis=0, mode="clip") for edges in (starts, stops))
        kmers, logs = (last - first).T
        return logs / (_UNIT * (kmers + 1))


@kernel
def _slots(codes: np.ndarray, k: int, size: int, slots: np.ndarray, ends: np.ndarray) -> int:
    """Fills in the sampled k-mers, and gives their number. Both strands of a k-mer share a slot."""
    u = np.uint64
    forward, reverse, mask, run, found = u(0), u(0), u(4**k - 1), 0, 0
    for end, code in enumerate(codes):
        base = u(code & 3)
        forward = (forward << u(2) | base) & mask
        reverse = reverse >> u(2) | (u(T) - base) << u(2 * k - 2)
        run = run + 1 if code != N else 0
        mixed = min(forward, reverse) * _MIXER
        # Write always and advance on a match: a branch here would be unpredictable.
        slots[u(found)], ends[u(found)] = mixed >> u(30) & u(size - 1), end
        found += (mixed >> u(64 - _SAMPLING_BITS) == 0) & (run >= k)
    return found


@kernel
def _count(codes: np.ndarray, k: int, counts: np.ndarray) -> None:
    slots, ends = np.empty((2, _CHUNK + k), np.uint32)
    for start in range(0, len(codes), _CHUNK):
        for slot in slots[: _slots(codes[start : start + _CHUNK + k - 1], k, len(counts), slots, ends)]:
            counts[slot] += counts[slot] < 255


@kernel
def _running_sums(codes: np.ndarray, k: int, counts: np.ndarray, logs: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(codes) // _BIN + 2, 2), np.int32)
    slots, ends = np.empty((2, _CHUNK + k), np.uint32)
    for start in range(0, len(codes), _CHUNK):
        for i in range(_slots(codes[start : start + _CHUNK + k - 1], k, len(counts), slots, ends)):
            row = (start + ends[i] - k // 2) // _BIN + 1
            sums[row, 0] += 1
            sums[row, 1] += logs[counts[slots[i]]]
    for row in range(1, len(sums)):
        sums[row, 0] += sums[row - 1, 0]
        sums[row, 1] += sums[row - 1, 1]
    return sums
