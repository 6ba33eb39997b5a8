"""The branch point: a short motif at no fixed distance before an acceptor, which no kernel expresses well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from cladesite.compiled import vector_kernel
from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import numbers
from cladesite.splice.dna import N

REACH = 64
"""The bases before the cut in which the motif is sought."""
_USUAL_PERCENTS = np.transpose(
    [
        [25, 35, 10, 5, 35, 97, 8],
        [20, 20, 55, 10, 25, 1, 50],
        [15, 25, 10, 5, 30, 1, 4],
        [40, 20, 25, 80, 10, 1, 38],
    ]
)
"""Of A, C, G and T: yeast's TACTAAC, blurred as it is in most eukaryotes."""
WIDTH = len(_USUAL_PERCENTS)
_LOG_DISTANCES = np.log(np.arange(REACH - WIDTH + 1, 6, -1))
"""From the motif's last base to the cut, for each place where it may start."""
PLACES = len(_LOG_DISTANCES)
_PRIOR_SITES = 30.0
_PRIOR_BASES = np.array([1, 1, 1, 300, 1, 300, 1])[:, None] * _PRIOR_SITES
"""The T and the branching A are held fast, or the motif would drift into an animal's pyrimidine tract."""
_ROUNDS = 4


@dataclass(frozen=True)
class BranchPoint:
    odds: np.ndarray
    """Of each base at each place of the motif, against the intron around it."""
    places: np.ndarray
    """The chance that the motif starts at each base of the reach."""
    absent: float = 0.1
    """The share of real acceptors that have no motif within reach."""

    @classmethod
    def naive(cls) -> "BranchPoint":
        return cls(
            _USUAL_PERCENTS / 25, _shares(_bell(_LOG_DISTANCES - np.log(21), 0.45) / np.exp(_LOG_DISTANCES))
        )

    def adapted(self, organisms: Sequence[np.ndarray]) -> "BranchPoint":
        """By expectation-maximization, on the `REACH` bases before each organism's real acceptors."""
        intron_bases = [
            _shares(np.bincount(own[:, :PLACES].ravel(), minlength=N + 1)[:N] + 5) for own in organisms
        ]
        blur = _shares(_bell(_LOG_DISTANCES[:, None] - _LOG_DISTANCES, 0.1))
        fitted = self
        for _ in range(_ROUNDS):
            seen, expected, placed = np.zeros_like(self.odds), np.zeros_like(self.odds), np.zeros(PLACES)
            for windows, bases in zip(organisms, intron_bases, strict=True):
                by_base, by_place = _expected_counts(windows, replace(fitted, odds=fitted._odds_among(bases)))
                seen, placed = seen + by_base, placed + by_place
                expected += (by_place.sum() + _PRIOR_BASES / len(organisms)) * _shares(self.odds * bases)
            fitted = BranchPoint(
                self.odds * (seen + _PRIOR_BASES * _shares(expected)) / expected,
                _shares((placed[:, None] * blur).sum(axis=0) + _PRIOR_SITES * self.places),
                self.absent,
            )
        return replace(fitted, odds=fitted._odds_among(np.mean(intron_bases, axis=0)))

    def to_arrays(self) -> Arrays:
        return {"odds": self.odds, "places": self.places, "absent": np.array(self.absent)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "BranchPoint":
        return cls(
            numbers(arrays["odds"], "the branch point's odds", (WIDTH, N), 0, 1000),
            numbers(arrays["places"], "the branch point's places", (PLACES,), 0, 1),
            float(numbers(arrays["absent"], "the branch point's absence", (), 1e-9, 1)),
        )

    def _odds_among(self, bases: np.ndarray) -> np.ndarray:
        return _shares(self.odds * bases) / bases

    def log_odds(self, codes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """For each cut, a real acceptor against any other place. A word that holds an N says nothing."""
        return _log_odds(codes, cuts, *self._tables, self.absent)

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        by_word = reduce(np.multiply.outer, self.odds).ravel()
        return by_word.astype(np.float32), self.places.astype(np.float32)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


def _bell(offsets: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-0.5 * (offsets / width) ** 2)


def _expected_counts(windows: np.ndarray, branch: BranchPoint) -> tuple[np.ndarray, ...]:
    """How often the motif has each base, and how often it starts at each place."""
    columns = [windows[:, column : column + PLACES] for column in range(WIDTH)]
    by_column = [np.append(own, 1)[column] for own, column in zip(branch.odds, columns, strict=True)]
    weights = (1 - branch.absent) * branch.places * np.prod(by_column, axis=0)
    weights /= weights.sum(axis=1, keepdims=True) + branch.absent
    by_base = [np.bincount(column.ravel(), weights.ravel(), N + 1)[:N] for column in columns]
    return np.array(by_base), weights.sum(axis=0)


@vector_kernel
def _log_odds(
    codes: np.ndarray, cuts: np.ndarray, by_word: np.ndarray, places: np.ndarray, absent: float
) -> np.ndarray:
    # Each word's odds stand `REACH` past its start, so a cut's own index is that of its first word.
    odds = np.empty(REACH + len(codes), np.float32)
    odds[:REACH] = odds[len(odds) - WIDTH :] = 1
    word = run = 0
    for i in range(len(codes)):
        word = (word << 2 | (codes[i] & 3)) & (4**WIDTH - 1)
        run = run + 1 if codes[i] != N else 0
        odds[np.uint64(REACH + i - WIDTH + 1)] = by_word[np.uint64(word)] if run >= WIDTH else 1
    scores = np.empty(len(cuts), np.float32)
    for site in range(len(cuts)):
        total = np.float32(0)
        for place in range(PLACES):
            total += places[place] * odds[np.uint64(cuts[site] + place)]
        scores[site] = np.log(np.float32(absent) + np.float32(1 - absent) * total)
    return scores
