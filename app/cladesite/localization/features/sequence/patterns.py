"""Counting many short patterns in one pass, by the bit-parallel method of Navarro and Raffinot."""

import re
from collections.abc import Sequence

import numpy as np

from cladesite.compiled import kernel
from cladesite.localization.features.sequence.residues import AMINO_ACIDS, UNKNOWN, Residues

_ELEMENT = re.compile(r"(\[.*?\]|.)(\??)")
_END = UNKNOWN + 1


class Patterns:
    """Groups of patterns with up to 32 elements: a letter, a `[set]`, `.`, or `-` for a protein's end.

    An inner element may be made optional by `?`. Each bit of a pattern's state stands for one element.
    """

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        patterns = [pattern for group in groups for pattern in group]
        self._group_starts = np.cumsum([0, *map(len, groups[:-1])])
        self._allowed = np.zeros((_END + 1, len(patterns)), np.uint32)
        self._optional, self._last = np.zeros((2, len(patterns)), np.uint32)
        for lane, pattern in enumerate(patterns):
            for place, (element, optional) in enumerate(_ELEMENT.findall(pattern)):
                codes = [_END] if element == "-" else _codes_matching(element)
                self._allowed[codes, lane] |= 1 << place
                self._optional[lane] |= bool(optional) << place
                self._last[lane] = 1 << place

    def counts(self, proteins: Residues) -> np.ndarray:
        """(proteins, groups): at how many places a pattern of the group ends."""
        codes = np.where(proteins.within, proteins.codes, np.uint8(_END))
        counts = _count_ends(
            codes, proteins.starts, proteins.stops, (self._allowed, self._optional, self._last)
        )
        return np.add.reduceat(counts, self._group_starts, axis=1)


def _codes_matching(element: str) -> list[int]:
    return [match.start() for match in re.finditer(element, f"{AMINO_ACIDS}X")]


@kernel
def _count_ends(
    codes: np.ndarray, starts: np.ndarray, stops: np.ndarray, bits: tuple[np.ndarray, ...]
) -> np.ndarray:
    allowed, optional, last = bits
    word = np.uint32
    counts = np.zeros((len(starts), len(last)), word)
    states, before_runs, run_ends = np.empty((3, len(last)), word)
    for lane in range(len(last)):
        before_runs[lane] = optional[lane] >> 1 & ~optional[lane]
        run_ends[lane] = optional[lane] & ~(optional[lane] >> 1)
    for protein in range(len(starts)):
        own = counts[protein]
        for lane in range(len(last)):
            states[lane] = 0
        for place in range(starts[protein] - 1, stops[protein] + 1):
            fitting = allowed[codes[place]]
            for lane in range(len(last)):
                state = word(word(states[lane] << word(1) | word(1)) & fitting[lane])
                # The borrow runs up to the first set bit, and sets all optional bits above it.
                capped = word(state | run_ends[lane])
                state = word(state | optional[lane] & word(~word(capped - before_runs[lane]) ^ capped))
                states[lane] = state
                own[lane] += word(state & last[lane] != 0)
    return counts
