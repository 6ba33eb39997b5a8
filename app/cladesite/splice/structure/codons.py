"""Start and stop codons: genetic codes, open reading frames, and the context that marks a real one."""

import numpy as np

from cladesite.splice.dna import MINUS, A, C, G, N, T, encode
from cladesite.splice.features.batch import Batch
from cladesite.splice.structure.content import GC_CLASSES
from cladesite.splice.structure.grammar import IS_CODING, LANE_STRAND, START, STOP, Segments

ATG = 16 * A + 4 * T + G
CONTEXT = np.array([-9, -8, -7, -6, -5, -4, -3, -2, -1, 3, 4, 5])
"""The places around a codon's first base that are scored."""
CONTEXT_REACH = 9
CONTEXT_PLACES = (CONTEXT_REACH + np.array([CONTEXT, -1 - CONTEXT])).astype(np.uint64)
"""Those places by strand, counted along the forward strand from `CONTEXT_REACH` before the boundary."""
_PRIOR_BASES = 40.0

_BASE_SHARES = np.where(np.isin(np.arange(4), (C, G)), GC_CLASSES[:, None], 1 - GC_CLASSES[:, None]) / 2
_CODON_SHARES = np.einsum("ga,gb,gc->gabc", _BASE_SHARES, _BASE_SHARES, _BASE_SHARES).reshape(-1, 64)


def codon_mask(codons: list[str]) -> np.ndarray:
    return np.isin(np.arange(64), [encode(codon.encode()) @ [16, 4, 1] for codon in codons])


def codon_surprise(stops: np.ndarray) -> np.ndarray:
    """Minus the log of the chance to meet a start or a stop codon, by GC class."""
    return -np.log([_CODON_SHARES[:, ATG], _CODON_SHARES[:, stops].sum(axis=1)])


def count_contexts(batch: Batch, gc_class: np.ndarray, segments: Segments) -> np.ndarray:
    """Bases seen, and bases expected from the local GC content, around real starts and stops."""
    counts = np.zeros((2, 2, len(CONTEXT), 4))
    exons = segments.take(IS_CODING[segments.lane])
    for joint in (START, STOP):
        at_left, at_right = exons.left_joint == joint, exons.right_joint == joint
        boundary = np.concatenate([exons.start[at_left], exons.stop[at_right]])
        rows = np.concatenate([np.flatnonzero(at_left), np.flatnonzero(at_right)])
        minus = (LANE_STRAND[exons.lane[rows]] == MINUS)[:, None]
        bases = batch.codes[boundary[:, None] + np.where(minus, -1 - CONTEXT, CONTEXT)]
        seen = np.where(minus, T - bases, bases)[:, :, None] == np.arange(4)
        weight = exons.weight[rows]
        counts[0, joint] = np.einsum("s,spb->pb", weight, seen)
        counts[1, joint] = np.einsum("s,sp,sb->pb", weight, bases != N, _BASE_SHARES[gc_class[boundary]])
    return counts


def adapted_contexts(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Log-odds of each base against the local composition."""
    seen, expected = counts
    return prior + np.log((seen + _PRIOR_BASES) / (expected * np.exp(prior) + _PRIOR_BASES))


def context_tables(odds: np.ndarray) -> np.ndarray:
    """By codon, strand, place and the base that the forward strand has there, N among them."""
    return np.pad(np.stack([odds, odds[:, :, ::-1]], axis=1), [(0, 0), (0, 0), (0, 0), (0, 1)])


def longest_orf(codes: np.ndarray, stops: np.ndarray) -> tuple[int, int]:
    """From an ATG to the end of its stop codon; empty when there is none."""
    best = (0, 0)
    for frame in range(3):
        triplets = codes[frame : frame + max(len(codes) - frame, 0) // 3 * 3].reshape(-1, 3)
        codons = np.where((triplets == N).any(axis=1), 0, triplets @ [16, 4, 1])
        starts, ends = np.flatnonzero(codons == ATG), np.flatnonzero(stops[codons])
        following = np.searchsorted(ends, starts)
        starts, ends = starts[following < len(ends)], ends[following[following < len(ends)]] + 1
        if len(starts) and 3 * (ends - starts)[i := np.argmax(ends - starts)] > best[1] - best[0]:
            best = (frame + 3 * int(starts[i]), frame + 3 * int(ends[i]))
    return best
