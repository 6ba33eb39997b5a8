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


def log_chances(counts: np.ndarray) -> np.ndarray:
    """The log-probability of each word's last base, given the others."""
    by_context = counts.reshape(-1, 4) + 1
    return np.log(by_context / by_context.sum(axis=1, keepdims=True)).ravel()
