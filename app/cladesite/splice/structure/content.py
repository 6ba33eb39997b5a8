"""Markov chains for coding and non-coding sequence, conditioned on the local GC content.

Without that condition, a clade's pooled tables would call every GC-rich stretch coding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import MINUS, PLUS, C, G, N, T
from cladesite.splice.features.batch import Batch
from cladesite.splice.structure.grammar import IS_CODING, LANE_FRAME, LANE_STRAND, Segments

ORDER = 4
WORDS = 4 ** (ORDER + 1)
BACKGROUND, CHAINS = 3, 4
"""The chains before it are the codon positions."""
GC_CLASSES = np.linspace(0.15, 0.75, 16)
UNIT = 256
"""Log-odds are summed as whole multiples of 1/UNIT, so a sum is exact wherever it starts."""

_COUNTED = np.array([2**32 * (base != N) + (base in (C, G)) for base in range(N + 1)])
_SLOPE_ORDER = 1
_LONG_EXON = 450
_PRIOR_WORDS = 2000.0, 1000.0, 500.0, 700.0, 700.0
"""By order. The words of one gene are alike, so a few genes must not move a relative's tables far."""
_PRIOR_WORDS_WHEN_NEUTRAL = 250.0, 250.0, 250.0, 700.0, 700.0
_PRIOR_SLOPE = 100.0

# A base's place in its codon, by strand, by its own place modulo three, and by frame.
_POSITION = np.array(
    [
        [[(i - frame) % 3 for frame in range(3)] for i in range(3)],
        [[(frame - 1 - i) % 3 for frame in range(3)] for i in range(3)],
    ],
    np.uint8,
)
LANE_TRACK = 3 * LANE_STRAND + LANE_FRAME
"""A coding lane's column in `content_sums`."""


class Words(NamedTuple):
    """What the chains read at each base of a batch."""

    word: np.ndarray
    """By strand: the base and those before it on that strand; WORDS where one is unknown."""
    gc_class: np.ndarray


class Chains(NamedTuple):
    logit: np.ndarray
    """By chain and word, at 50% GC."""
    slope: np.ndarray
    """The change in `logit` per unit of GC content, for the word's last bases."""

    @classmethod
    def neutral(cls) -> "Chains":
        strong = np.isin(np.arange(4 ** (_SLOPE_ORDER + 1)) % 4, (C, G))
        # Third codon positions follow the GC content most, and second positions least.
        return cls(np.zeros((CHAINS, WORDS)), np.outer([3.5, 2.0, 7.0, 4.2], strong))

    def probabilities(self, stops: np.ndarray, gc: np.ndarray = GC_CLASSES) -> np.ndarray:
        """Of each word's last base, by GC class, chain and word."""
        slope = np.tile(self.slope, WORDS // self.slope.shape[1])
        odds = np.exp(self.logit + (gc - 0.5)[:, None, None] * slope)
        odds[:, 2, np.tile(stops, WORDS // 64)] *= 0.01
        return odds / _context_totals(odds)

    def adapted(self, counts: np.ndarray, stops: np.ndarray) -> "Chains":
        """Move toward the counts, short words first, each only as far as its evidence goes."""
        seen = counts.any(axis=(1, 2))
        counts, gc = counts[seen], GC_CLASSES[seen]
        contexts = _context_totals(counts)
        chains = Chains(self.logit.astype(np.float64), self.slope.astype(np.float64))
        priors = _PRIOR_WORDS if self.logit[:BACKGROUND].any() else _PRIOR_WORDS_WHEN_NEUTRAL
        for order in (0, *range(ORDER + 1)):
            expected = contexts * chains.probabilities(stops, gc)
            prior = priors[order]
            ratio = (_pooled(counts, order) + prior) / (_pooled(expected, order) + prior)
            chains.logit[:] += np.tile(np.log(ratio), WORDS // ratio.shape[1])
            if order <= _SLOPE_ORDER:
                chains._fit_slope(counts, contexts * chains.probabilities(stops, gc), gc, order)
        return chains

    def _fit_slope(self, counts: np.ndarray, expected: np.ndarray, gc: np.ndarray, order: int) -> None:
        totals = counts.sum(axis=2)
        centre = gc @ totals / np.maximum(totals.sum(axis=0), 1e-9)
        offset = (gc[:, None] - centre)[:, :, None]
        curvature = _pooled(offset**2 * expected, order) + _PRIOR_SLOPE
        step = _pooled(offset * (counts - expected), order) / curvature
        self.slope[:] += np.tile(step, self.slope.shape[1] // step.shape[1])
        self.logit[:] += np.tile(step * (0.5 - centre[:, None]), WORDS // step.shape[1])

    def odds_table(self, stops: np.ndarray) -> np.ndarray:
        """Log-odds against the background in units, by GC class, word and codon position."""
        logs = np.log(self.probabilities(stops))
        table = np.zeros((len(GC_CLASSES), WORDS + 1, BACKGROUND), np.int16)
        odds = (logs[:, :BACKGROUND] - logs[:, BACKGROUND:]).clip(-4, 4)
        table[:, :WORDS] = np.rint(UNIT * odds).transpose(0, 2, 1)
        return table


def _context_totals(values: np.ndarray) -> np.ndarray:
    return np.repeat(sum(values[..., base::4] for base in range(4)), 4, axis=-1)


def _pooled(values: np.ndarray, order: int) -> np.ndarray:
    """Totals by chain and by the last `order + 1` bases."""
    return values.sum(axis=0).reshape(CHAINS, -1, 4 ** (order + 1)).sum(axis=1)


def read_words(batch: Batch, usual_gc: float, gc_window: Sequence[int]) -> Words:
    return Words(*_read_words(batch.codes, batch.bounds, usual_gc, *gc_window))


@kernel
def _read_words(
    codes: np.ndarray, bounds: np.ndarray, usual_gc: float, reach: int, prior_bases: int
) -> tuple[np.ndarray, np.ndarray]:
    word = np.full((2, len(codes)), WORDS, np.uint16)
    gc_class = np.zeros(len(codes), np.uint8)
    per_gc = (len(GC_CLASSES) - 1) / (GC_CLASSES[-1] - GC_CLASSES[0])
    for stretch in range(len(bounds)):
        # Each loop is simple enough for vector instructions.
        start, stop = bounds[stretch, 0], bounds[stretch, 1]
        own, classes, size = codes[start:stop], gc_class[start:stop], stop - start
        plus, minus = word[PLUS, start + ORDER : stop], word[MINUS, start:stop]
        for i in range(size - ORDER):
            forward = reverse = unknown = np.uint16(0)
            for k in range(ORDER + 1):
                base = own[i + k]
                forward = np.uint16(forward << 2 | base & 3)
                reverse = np.uint16(reverse | (T - (base & 3)) << 2 * k)
                unknown = np.uint16(unknown | base & N)
            plus[i], minus[i] = WORDS if unknown else forward, WORDS if unknown else reverse
        # Running counts of G or C in the low half and of known bases in the high half, flat beyond the ends.
        margin = min(reach, size)
        counts, total = np.zeros(size + 2 * margin + 1, np.int64), 0
        running, window_end = counts[margin + 1 :], counts[2 * margin + 1 :]
        for i in range(size):
            total += _COUNTED[own[i]]
            running[i] = total
        running[size:] = total
        for i in range(size):
            window = window_end[i] - counts[i]
            gc = (np.int32(window) + usual_gc * prior_bases) / (np.int32(window >> 32) + prior_bases)
            classes[i] = np.int32(min(max((gc - GC_CLASSES[0]) * per_gc + 0.5, 0), len(GC_CLASSES) - 1))
    return word, gc_class


@kernel
def content_sums(words: Words, table: np.ndarray) -> np.ndarray:
    """Running log-odds left of each boundary, with the columns of `LANE_TRACK`."""
    word, gc_class = words
    sums = np.empty((len(gc_class) + 3, 6), np.int32)
    sums[0] = 0
    plus0 = plus1 = plus2 = minus0 = minus1 = minus2 = 0
    for first in range(0, len(gc_class), 3):
        # Three bases at a time, so that the compiler knows each one's place in every frame.
        for remainder in range(3):
            i = np.uint64(min(first + remainder, len(gc_class) - 1))
            gc, plus, minus = gc_class[i], word[PLUS, i], word[MINUS, i]
            plus0 += table[gc, plus, _POSITION[PLUS, remainder, 0]]
            plus1 += table[gc, plus, _POSITION[PLUS, remainder, 1]]
            plus2 += table[gc, plus, _POSITION[PLUS, remainder, 2]]
            minus0 += table[gc, minus, _POSITION[MINUS, remainder, 0]]
            minus1 += table[gc, minus, _POSITION[MINUS, remainder, 1]]
            minus2 += table[gc, minus, _POSITION[MINUS, remainder, 2]]
            row = np.uint64(first + remainder + 1)
            sums[row, 0], sums[row, 1], sums[row, 2] = plus0, plus1, plus2
            sums[row, 3], sums[row, 4], sums[row, 5] = minus0, minus1, minus2
    return sums[: len(gc_class) + 1]


@kernel
def count_words(words: Words, segments: Segments) -> np.ndarray:
    """Weighted counts by GC class, chain and word."""
    word, gc_class = words
    counts = np.zeros((len(GC_CLASSES), CHAINS, WORDS + 1))
    for row, lane in enumerate(segments.lane):
        strand, frame, weight = LANE_STRAND[lane], LANE_FRAME[lane], segments.weight[row]
        # A long exon is found anyway; it is the short ones that the tables must fit.
        exon_weight = _LONG_EXON / max(segments.stop[row] - segments.start[row], _LONG_EXON / 1.5)
        for i in range(segments.start[row], segments.stop[row]):
            if IS_CODING[lane]:
                counts[gc_class[i], _POSITION[strand, i % 3, frame], word[strand, i]] += weight * exon_weight
            else:
                counts[gc_class[i], BACKGROUND, word[PLUS, i]] += weight / 2
                counts[gc_class[i], BACKGROUND, word[MINUS, i]] += weight / 2
    return counts[:, :, :WORDS]
