"""Counts of short words on both strands: a genome's signature."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import C, G, N, T

WORD_LENGTH = 5
WORDS = 4**WORD_LENGTH


@kernel
def count_composition(codes: np.ndarray) -> np.ndarray:
    counts = np.zeros(WORDS)
    forward = reverse = run = 0
    for code in codes:
        forward = (forward << 2 | (code & 3)) & (WORDS - 1)
        reverse = reverse >> 2 | (T - (code & 3)) << 2 * (WORD_LENGTH - 1)
        run = run + 1 if code != N else 0
        if run >= WORD_LENGTH:
            counts[forward] += 1
            counts[reverse] += 1
    return counts


def gc_content(counts: np.ndarray) -> float:
    bases = counts.reshape(-1, 4).sum(axis=0) + 1
    return float(bases[[C, G]].sum() / bases.sum())


class Signatures:
    """Genomes' Markov chains, to tell which of them a sample is like."""

    def __init__(self, counts: np.ndarray) -> None:
        by_context = counts.reshape(len(counts), -1, 4).astype(np.float32) + 1
        self._preferences = by_context / by_context.sum(axis=1, keepdims=True)
        self._logs = np.log(self._preferences).reshape(len(counts), -1)

    def fits(self, sample: np.ndarray) -> np.ndarray:
        """Log-likelihoods, but for a constant, once each chain is bent to the sample's own GC content.

        GC content varies along a genome more than it does between relatives.
        """
        by_context = sample.reshape(-1, 4)
        totals = self._preferences @ (by_context.sum(axis=0) + 1).astype(np.float32)
        return self._logs @ sample - np.log(totals) @ by_context.sum(axis=1)


@kernel
def distinct_words(codes: np.ndarray) -> int:
    """About how many different 16-mers there are: nearly one a base, except in a satellite."""
    seen, word, count = np.zeros(8 * len(codes) + 1, np.bool_), np.uint64(0), 0
    for code in codes:
        word = (word << np.uint64(2) | np.uint64(code & 3)) & np.uint64(4**16 - 1)
        slot = (word * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) * np.uint64(len(seen)) >> np.uint64(32)
        count += not seen[slot]
        seen[slot] = True
    return count
