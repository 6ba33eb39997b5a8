"""Length distributions of segments, kept on a logarithmic grid."""

import numpy as np

from cladesite.splice.structure import grammar
from cladesite.splice.structure.grammar import CUT_OFF, LANE_TYPE, TYPES, Segments

EDGES = np.geomspace(0.5, 1e6, 321)
_CENTRES = np.sqrt(EDGES[:-1] * EDGES[1:])
_STEP = np.log(EDGES[1] / EDGES[0])
_PRIOR_SEGMENTS = 15.0
_SHORTEST_INTRON = 12


def typical_lengths() -> np.ndarray:
    """Broad log-normal shares for each type, for use before any data."""
    median, spread = np.full(TYPES, 150.0), np.full(TYPES, 1.0)
    median[[grammar.INTERGENIC, grammar.SINGLE, grammar.TERMINAL]] = 1500, 1000, 300
    median[[grammar.LEADER_EXON, grammar.TRAILER_EXON]] = 50
    spread[[grammar.INTERGENIC, *grammar.INTRON_TYPES]] = 1.4
    spread[grammar.SINGLE] = 0.7
    shares = np.exp(-0.5 * (np.log(_CENTRES / median[:, None]) / spread[:, None]) ** 2)
    shares[list(grammar.INTRON_TYPES)] *= _CENTRES >= _SHORTEST_INTRON
    return shares / shares.sum(axis=1, keepdims=True)


def count_lengths(segments: Segments) -> np.ndarray:
    whole = (segments.left_joint != CUT_OFF) & (segments.right_joint != CUT_OFF)
    # An intergenic stretch is usually cut off, and leaving those out would make it seem short.
    counted = segments.take(whole | (LANE_TYPE[segments.lane] == grammar.INTERGENIC))
    bins = np.searchsorted(EDGES[1:-1], counted.stop - counted.start)
    counts = np.zeros((TYPES, len(_CENTRES)))
    np.add.at(counts, (LANE_TYPE[counted.lane], bins), counted.weight)
    return counts


def adapted_lengths(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The smoothed counts, filled in from the prior where they are few."""
    shares = np.array([_blend(*pair) for pair in zip(prior, counts, strict=True)])
    introns, coding_introns = list(grammar.INTRON_TYPES), slice(grammar.INTRON, grammar.INTRON + 3)
    shares[coding_introns] = _blend(prior[grammar.INTRON], counts[coding_introns].sum(axis=0))
    for untranslated in introns[3:]:
        shares[untranslated] = _blend(
            (prior[untranslated] + 3 * shares[grammar.INTRON]) / 4, counts[untranslated]
        )
    return shares


def _blend(prior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # Each length is spread over its nearest neighbours: sharp at a peak, broad in a thin tail.
    filled = np.flatnonzero(counts)
    distance = np.abs(np.arange(len(counts)) - filled[:, None])
    running = np.concatenate([[0], np.cumsum(counts)])
    radii = np.arange(1, 12)
    within = running[np.minimum(filled[:, None] + radii + 1, len(counts))]
    within -= running[np.maximum(filled[:, None] - radii, 0)]
    width = 0.7 * (1 + (within < 2 * counts.sum() ** 0.6 + 4).sum(axis=1))
    width = np.maximum(width, 0.7 / (_CENTRES[filled] * _STEP))
    spread = np.exp(-0.5 * (distance / width[:, None]) ** 2)
    smooth = counts[filled] @ (spread / spread.sum(axis=1, keepdims=True))
    return (smooth + _PRIOR_SEGMENTS * prior) / (counts.sum() + _PRIOR_SEGMENTS)


def mean_lengths(shares: np.ndarray) -> np.ndarray:
    return shares @ _CENTRES


def length_law(shares: np.ndarray, reach: int) -> tuple[np.ndarray, float]:
    """Probabilities for the lengths 0 to `reach`, and the ratio by which they fall from there on."""
    below = np.interp(np.log(np.arange(1, reach + 1) - 0.5), np.log(EDGES), np.append(0, np.cumsum(shares)))
    beyond = reach < _CENTRES
    excess = (shares[beyond] @ (_CENTRES[beyond] - reach)) / max(shares[beyond].sum(), 1e-300)
    ratio = 1 - 1 / max(excess, reach / 5)
    return np.concatenate([[0], np.diff(below), [max(1 - below[-1], 1e-9) * (1 - ratio)]]), ratio
