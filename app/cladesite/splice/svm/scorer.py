"""Scoring sequence with one node's SVM.

The weights of all degrees are folded into one table for each position, and a region's spectrum is the
difference of two prefix sums. Both are integers, so a score never depends on how a sequence was divided.
"""

from typing import Any

import numpy as np

from cladesite.compiled import kernel as compiled
from cladesite.splice.dna import N
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import LONGEST_TABLED, SiteKernel, WordTable
from cladesite.splice.svm.long_words import long_margins, word_weights

_LETTERS = N + 1
_UNIT = 2.0**-19
_SPAN = 2048  # bases scored at a time, so that their prefix sums stay in the processor's cache
_NEAR = 45  # bases from the cut, which hold the branch point
_LONG_WORD_CUTS = 100_000


class SiteScorer:
    """A k-mer that holds an N, or lies past an end, adds nothing, as the average k-mer does."""

    def __init__(self, kernel: SiteKernel, weights: np.ndarray, bias: float, support: np.ndarray) -> None:
        self.kernel, self.bias = kernel, bias
        self._weights, self._support, self._coefficients = weights, support, weights[kernel.tabled :]
        self._positional = [table for table in kernel.word_tables if table.positional]
        self._tables = (
            self._folded(),
            *self._paired([table for table in kernel.word_tables if not table.positional]),
        )

    def _folded(self) -> np.ndarray:
        order = max((table.order for table in self._positional), default=1)
        folded = np.zeros(
            (len(self.kernel.position_weights) * bool(self._positional), _LETTERS**order), np.int32
        )
        for table in self._positional:
            folded[: len(table.squares)] += self._widened(table, order)
        return folded

    def _paired(self, regions: list[WordTable]) -> tuple[np.ndarray, np.ndarray]:
        """Tables, and bounds with whether they are near. Two regions share the halves of one integer."""
        order, pairs = max((table.order for table in regions), default=1), (len(regions) + 1) // 2
        spectra, bounds = np.zeros((pairs, _LETTERS**order), np.int64), np.zeros((pairs, 2, 3), np.uint32)
        for number, table in enumerate(regions):
            pair, half = divmod(number, 2)
            spectra[pair] += self._widened(table, order)[0].astype(np.int64) << 32 * half
            start, stop = table.start, table.start + len(table.squares)
            reach = max(self.kernel.left - start, stop - self.kernel.left)
            bounds[pair, half] = start, stop, reach <= _NEAR
        return spectra, bounds.reshape(pairs, 6)

    def _widened(self, table: WordTable, order: int) -> np.ndarray:
        """A table's tables for words of `order` letters, N among them, that begin with its k-mers."""
        tables = np.rint(table.within(self._weights) / _UNIT).astype(np.int32).reshape(-1, *[4] * table.order)
        with_n = np.pad(tables, [(0, 0), *[(0, 1)] * table.order]).reshape(len(tables), -1)
        return with_n.repeat(_LETTERS ** (order - table.order), axis=1)

    def score(self, codes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """The float32 margin at each cut. Cuts may come in any order, but ascending is fastest."""
        near, far = self.score_parts(codes, cuts)
        return near + far

    def score_parts(self, codes: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The margin's part from near the cut, with the bias, and its part from the spectra further off."""
        kernel = self.kernel
        codes, cuts = np.ascontiguousarray(codes), np.ascontiguousarray(cuts, np.int32)
        near, far = _scan(codes, cuts, kernel.left, kernel.right, kernel.start, *self._tables)
        near += np.float32(self.bias)
        for start in range(0, len(cuts) * kernel.has_long_words, _LONG_WORD_CUTS):
            some = slice(start, start + _LONG_WORD_CUTS)
            windows = kernel.windows(codes, cuts[some])
            near[some] += long_margins(kernel, windows, self._support, self._coefficients)
        return near, far

    def score_windows(self, windows: np.ndarray) -> np.ndarray:
        count, width = windows.shape
        return self.score(windows.ravel(), np.arange(count) * width + self.kernel.left)

    def contributions(self, codes: np.ndarray, cut: int) -> np.ndarray:
        """Each base's share of the margin, from `cut - left` on; with the bias they sum to it."""
        window = self.kernel.windows(codes, np.array([cut]))
        weights = self._weights[SiteFeatures(self.kernel, window).tabled_vectors(window).features[0]]
        shares = np.zeros(window.shape[1])
        for table in self.kernel.word_tables:
            own, weights = np.split(weights, [len(table.squares)])
            spread = np.convolve(own, np.full(table.order, 1 / table.order))
            shares[table.start : table.start + len(spread)] += spread
        if self.kernel.has_long_words:
            for bases, _, weight in word_weights(self.kernel, window, self._support, self._coefficients):
                shares[bases] += weight.sum() / len(shares[bases])
        return shares

    def logo(self) -> dict[str, Any]:
        """What A, C, G and T at each place add to the mean margin of random sequence, from `start` on.

        It covers the weighted-degree stretch and its tabled words; `start` is relative to the cut.
        """
        effects = np.zeros((len(self.kernel.position_weights), 4))
        for table in self._positional:
            tables = table.within(self._weights)
            for place in range(table.order):
                by_base = tables.reshape(len(tables), 4**place, 4, -1).mean(axis=(1, 3))
                effects[place : place + len(tables)] += by_base
        centred = effects - effects.mean(axis=1, keepdims=True)
        return {"start": self.kernel.start, "weights": centred.round(3).tolist()}


@compiled
def _scan(
    codes: np.ndarray,
    cuts: np.ndarray,
    left: int,
    right: int,
    first_place: int,
    folded: np.ndarray,
    spectra: np.ndarray,
    bounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Score runs of nearby cuts together. Unsigned indices spare each access a check for negative ones."""
    near, far = np.zeros(len(cuts), np.float32), np.zeros(len(cuts), np.float32)
    width = left + right
    letters, words = np.empty(_SPAN + width + LONGEST_TABLED, np.uint8), np.empty(_SPAN + width, np.uint16)
    prefix, places = np.zeros(_SPAN + width + 1, np.int64), np.empty(_SPAN, np.uint32)
    start = 0
    while start < len(cuts):
        stop, origin = start + 1, cuts[start]
        while stop < len(cuts) and 0 < cuts[stop] - cuts[stop - 1] <= width and cuts[stop] - origin < _SPAN:
            stop += 1
        for site in range(stop - start):
            places[site] = cuts[np.uint64(start + site)] - origin
        size = cuts[stop - 1] - origin + width
        letters[: size + LONGEST_TABLED] = N
        for i in range(max(left - origin, 0), min(size, len(codes) + left - origin)):
            letters[np.uint64(i)] = codes[np.uint64(origin - left + i)]
        _spell(letters, folded.shape[1], words[:size])
        _sum_positions(words[left + first_place :], places, folded, near[start:stop])
        _spell(letters, spectra.shape[1], words[:size])
        _sum_regions(words, places, spectra, bounds, prefix, near[start:stop], far[start:stop])
        start = stop
    return near, far


@compiled
def _spell(letters: np.ndarray, vocabulary: int, words: np.ndarray) -> None:
    """The number of the word that starts at each place."""
    for i in range(len(words)):
        words[i] = letters[i]
    while vocabulary > _LETTERS:
        letters, vocabulary = letters[1:], vocabulary // _LETTERS
        for i in range(len(words)):
            words[i] = words[i] * _LETTERS + letters[i]


@compiled
def _sum_positions(words: np.ndarray, places: np.ndarray, folded: np.ndarray, margins: np.ndarray) -> None:
    for site in range(len(margins)):
        total = 0
        for i in range(len(folded)):
            total += folded[i, words[places[site] + np.uint64(i)]]
        margins[site] = total * _UNIT


@compiled
def _sum_regions(
    words: np.ndarray,
    places: np.ndarray,
    spectra: np.ndarray,
    bounds: np.ndarray,
    prefix: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
) -> None:
    for pair in range(len(spectra)):
        low_start, low_stop, low_near, high_start, high_stop, high_near = bounds[pair]
        begin, end = min(low_start, high_start), places[len(far) - 1] + max(low_stop, high_stop)
        total = prefix[begin] = 0
        for i in range(np.uint64(begin), np.uint64(end)):
            total += spectra[pair, words[i]]
            prefix[i + np.uint64(1)] = total
        for site in range(len(far)):
            here = places[site]
            low = np.int32(prefix[here + low_stop] - prefix[here + low_start])
            high = (prefix[here + high_stop] - prefix[here + high_start] + 2**31) >> 32
            close = (low if low_near else 0) + (high if high_near else 0)
            near[site] += np.float32(close * _UNIT)
            far[site] += np.float32((low + high - close) * _UNIT)
