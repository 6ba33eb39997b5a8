"""Finding similar proteins: spaced seeds in a reduced alphabet, extended without gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.localization.features.sequence.residues import AMINO_ACIDS, UNKNOWN, Residues, groups

MOST_HITS = 50
"""For one protein; the strongest are kept."""
GROUP_OF = groups("AST", "G", "DHN", "EQ", "KR", "ILMV", "FY", "W", "P", "C")
_SPAN = 15
"""A window holds the groups of this many residues, in four bits each."""
STRICT_SEED = 0x0000FFF0FF0F000
"""The six residues of a window that must agree."""
_MOST_MISMATCHES = 6
_LEAST_VARIETY = 5
"""Of the groups in a window."""
_MOST_TRIED = 64
"""Of the places that share a seed: repeats and large families would otherwise take all the time."""
_RECENT_DIAGONALS = 1024
_DROP, _LEAST_SCORE = 20, 40
_CONTROL_BEFORE, _CONTROL_AFTER, _CONTROL_ALLOWANCE = 23, 9, 20
_LAMBDA, _K = 0.318, 0.13
"""Karlin and Altschul's constants for BLOSUM62 without gaps."""
_Arrays = tuple[np.ndarray, ...]


class Hits(NamedTuple):
    queries: np.ndarray
    targets: np.ndarray
    evidence: np.ndarray
    """Minus the logarithm of the E-value, which is below 1."""

    def take(self, chosen: np.ndarray) -> "Hits":
        return Hits(*(column[chosen] for column in self))


class ProteinIndex:
    def __init__(self, sequences: Sequence[str]) -> None:
        self._proteins = proteins = Residues(sequences)
        self._bits = len(proteins.codes).bit_length() - 1
        table = tabulate(*seeds(GROUP_OF[proteins.codes], self._bits, STRICT_SEED), self._bits)
        self._library = proteins.codes, proteins.stops, *table, substitution_scores()

    def search(self, sequences: Sequence[str], own_families: np.ndarray, families: np.ndarray) -> Hits:
        """Each sequence's hits, the strongest first. Those with its own number in `families` are left out."""
        queries, targets = Residues(sequences), self._proteins
        query = queries.codes, *seeds(GROUP_OF[queries.codes], self._bits, STRICT_SEED)
        chance = np.log(_K * len(targets) * targets.lengths)
        # Scores are reset after each protein, so that its cost does not grow with the index.
        best = np.zeros(len(targets), np.int64)
        found = []
        for row, (start, stop) in enumerate(zip(queries.starts, queries.stops, strict=True)):
            touched = _align(query, start, stop, self._library, best)
            evidence = _LAMBDA * best[touched] - chance[touched] - np.log1p(stop - start)
            best[touched] = 0
            kept = np.flatnonzero((evidence > 0) & (families[touched] != own_families[row]))
            kept = kept[np.argsort(-evidence[kept], kind="stable")[:MOST_HITS]]
            found.append((np.full(len(kept), row), touched[kept], evidence[kept]))
        return Hits(*map(np.concatenate, zip(*found, strict=True)))


def substitution_scores() -> np.ndarray:
    """BLOSUM62, with an unknown residue so costly that no alignment runs on into the next protein."""
    from Bio.Align import substitution_matrices

    scores = np.full((UNKNOWN + 1, UNKNOWN + 1), -4, np.int8)
    scores[:UNKNOWN, :UNKNOWN] = substitution_matrices.load("BLOSUM62").select(AMINO_ACIDS)
    return scores


@kernel
def seeds(residue_groups: np.ndarray, bits: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The window that ends at each place and its seed's hash; -1 if repetitive or partly unknown."""
    windows, buckets = np.empty(len(residue_groups), np.int64), np.full(len(residue_groups), -1, np.int32)
    counts = np.zeros(16, np.int64)
    counts[0] = _SPAN
    window, variety = 0, 1
    for place, group in enumerate(residue_groups):
        leaving = window >> 4 * (_SPAN - 1)
        counts[leaving] -= 1
        variety += int(counts[group] == 0) - int(counts[leaving] == 0)
        counts[group] += 1
        windows[place] = window = (window << 4 | group) & (1 << 4 * _SPAN) - 1
        if counts[0] == 0 and variety >= _LEAST_VARIETY:
            buckets[place] = np.uint64((window & seed) * 0x1E3779B97F4A7C15) >> np.uint64(64 - bits)
    return windows, buckets


@kernel
def tabulate(windows: np.ndarray, buckets: np.ndarray, bits: int) -> _Arrays:
    """Where each bucket starts, and the windows and their places in the order of their buckets."""
    starts = np.zeros((1 << bits) + 1, np.int32)
    for bucket in buckets:
        if bucket >= 0:
            starts[bucket] += 1
    for bucket in range(1 << bits):
        starts[bucket + 1] += starts[bucket]
    listed, places = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int32)
    for place, bucket in enumerate(buckets):
        if bucket >= 0:
            starts[bucket] -= 1
            listed[starts[bucket]], places[starts[bucket]] = windows[place], place
    return starts, listed, places


@kernel
def are_alike(window: int, other: int) -> bool:
    ones = 0x111111111111111
    unlike = window ^ other
    unlike = (unlike | unlike >> 1 | unlike >> 2 | unlike >> 3) & ones
    return unlike * ones >> 4 * (_SPAN - 1) & 15 <= _MOST_MISMATCHES


@kernel
def _align(queries: _Arrays, start: int, stop: int, library: _Arrays, best: np.ndarray) -> np.ndarray:
    """Raises `best` to each protein's best score against the query, and returns those that have one."""
    (query, windows, buckets), (codes, stops, starts, listed, places, scores) = queries, library
    touched, count = np.empty(len(best), np.int32), 0
    extended = np.full(_RECENT_DIAGONALS, len(codes))
    for here in range(start, stop):
        if buckets[here] < 0:
            continue
        first, last = starts[buckets[here]], starts[buckets[here] + 1]
        for entry in range(first, last, (last - first) // _MOST_TRIED + 1):
            if not are_alike(listed[entry], windows[here]):
                continue
            diagonal = places[entry] - (here - start)
            if extended[diagonal % _RECENT_DIAGONALS] == diagonal:
                continue
            score = _segment_score(query, here, codes, places[entry], scores)
            if score > 0:
                extended[diagonal % _RECENT_DIAGONALS] = diagonal
                target = count_below(stops, places[entry])
                if not best[target]:
                    touched[count], count = target, count + 1
                best[target] = max(best[target], score)
    return touched[:count]


@kernel
def _segment_score(query: np.ndarray, here: int, codes: np.ndarray, there: int, scores: np.ndarray) -> int:
    """The best segment through a window's middle, less what a shared composition alone would give."""
    total = 0
    for step in (-1, 1):
        offset, running, peak = (step - _SPAN) // 2, 0, 0
        while running > peak - _DROP:
            running += scores[query[np.uint64(here + offset)], codes[np.uint64(there + offset)]]
            offset, peak = offset + step, max(peak, running)
        total += peak
    if total < _LEAST_SCORE:
        return 0
    # Out of register, related proteins score well below zero, but repeats and biased stretches do not.
    control = _CONTROL_ALLOWANCE
    for offset in range(-_CONTROL_BEFORE, _CONTROL_AFTER):
        control += scores[query[here + offset], codes[there + offset + 3]]
        control += scores[query[here + offset + 2], codes[there + offset]]
    return total - max(control, 0)
