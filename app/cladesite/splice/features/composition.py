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
