"""Scoring sequence with one node's SVM.

The weights of all degrees are folded into one table for each position, and a region's spectrum is the
difference of two prefix sums. Both are integers, so a score never depends on how a sequence was divided.
"""

from typing import Any

import numpy as np

from cladesite.compiled import kernel as compiled
from cladesite.splice.dna import N
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import Block, SiteKernel
from cladesite.splice.svm.long_words import long_margins, word_weights

_LETTERS = N + 1
_UNIT = 2.0**-20
_SPAN = 2048  # bases scored at a time, so that their prefix sums stay in the processor's cache
_LONG_WORD_CUTS = 100_000


class SiteScorer:
    """A k-mer that holds an N, or lies past an end, adds nothing, as the average k-mer does."""

    def __init__(self, kernel: SiteKernel, weights: np.ndarray, bias: float, support: np.ndarray) -> None:
        self.kernel, self.bias = kernel, bias
        self._weights, self._support, self._coefficients = weights, support, weights[kernel.tabled :]
        self._positional = [block for block in kernel.blocks if block.positional]
        regional = [block for block in kernel.blocks if not block.positional]
        self._order = max((block.order for block in self._positional), default=1)
        self._region_order = max((block.order for block in regional), default=1)

        folded = np.zeros((len(kernel.position_weights) * bool(kernel.degree), _LETTERS**self._order))
        for block in self._positional:
            folded[: len(block.squares)] += self._widened(block, self._order)
        spectra = np.zeros((len(regional), _LETTERS**self._region_order))
        for table, block in zip(spectra, regional, strict=True):
            table[:] = self._widened(block, self._region_order)
        self._folded, self._spectra = (np.rint(table / _UNIT).astype(np.int32) for table in (folded, spectra))
        bounds = [(block.start, block.start + len(block.squares)) for block in regional]
        self._bounds = np.array(bounds, np.int64).reshape(-1, 2)

    def _widened(self, block: Block, order: int) -> np.ndarray:
        """A block's tables for words of `order` letters, N among them, that begin with its k-mers."""
        tables = block.tables(self._weights).reshape(-1, *[4] * block.order)
        with_n = np.pad(tables, [(0, 0), *[(0, 1)] * block.order]).reshape(len(tables), -1)
        return with_n.repeat(_LETTERS ** (order - block.order), axis=1)

    def score(self, codes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """The float32 margin at each cut. Cuts may come in any order, but ascending is fastest."""
        positional, regional = self.score_parts(codes, cuts)
        return positional + regional

    def score_parts(self, codes: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The margin's weighted-degree part, with the bias, and its spectrum part."""
        kernel = self.kernel
        positional, regional = _scan(
            np.ascontiguousarray(codes), np.ascontiguousarray(cuts, np.int32), kernel.left, kernel.right,
            kernel.left + kernel.start, self._folded, self._order, self._spectra, self._region_order, self._bounds,
        )  # fmt: skip
        positional += np.float32(self.bias)
        for start in range(0, len(cuts) * kernel.has_long_words, _LONG_WORD_CUTS):
            some = slice(start, start + _LONG_WORD_CUTS)
            windows = kernel.windows(codes, cuts[some])
            positional[some] += long_margins(kernel, windows, self._support, self._coefficients)
        return positional, regional

    def score_windows(self, windows: np.ndarray) -> np.ndarray:
        count, width = windows.shape
        return self.score(windows.ravel(), np.arange(count) * width + self.kernel.left)

    def contributions(self, codes: np.ndarray, cut: int) -> np.ndarray:
        """Each base's share of the margin, from `cut - left` on; with the bias they sum to it."""
        window = self.kernel.windows(codes, np.array([cut]))
        weights = self._weights[SiteFeatures(self.kernel, window).tabled_vectors(window).features[0]]
        shares = np.zeros(window.shape[1])
        for block in self.kernel.blocks:
            own, weights = np.split(weights, [len(block.squares)])
            spread = np.convolve(own, np.full(block.order, 1 / block.order))
            shares[block.start : block.start + len(spread)] += spread
        if self.kernel.has_long_words:
            for bases, _, weight in word_weights(self.kernel, window, self._support, self._coefficients):
                shares[bases] += weight.sum() / len(shares[bases])
        return shares

    def logo(self) -> dict[str, Any]:
        """What A, C, G and T at each place add to the mean margin of random sequence, from `start` on.

        It covers the weighted-degree stretch and its tabled words; `start` is relative to the cut.
        """
        effects = np.zeros((len(self._folded), 4))
        for block in self._positional:
            tables = block.tables(self._weights)
            for place in range(block.order):
                by_base = tables.reshape(len(tables), 4**place, 4, -1).mean(axis=(1, 3))
                effects[place : place + len(tables)] += by_base
        centred = effects - effects.mean(axis=1, keepdims=True)
        return {"start": self.kernel.start, "weights": centred.round(3).tolist()}


@compiled
def _spell(letters: np.ndarray, order: int, words: np.ndarray) -> None:
    """The number of the word of `order` letters that starts at each place."""
    for i in range(len(words)):
        words[i] = letters[i]
    for k in range(1, order):
        later = letters[k:]
        for i in range(len(words)):
            words[i] = words[i] * _LETTERS + later[i]


@compiled
def _scan(
    codes: np.ndarray,
    cuts: np.ndarray,
    left: int,
    right: int,
    first_place: int,
    folded: np.ndarray,
    order: int,
    spectra: np.ndarray,
    region_order: int,
    bounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Unsigned indices spare each access a check for negative ones."""
    u = np.uint64
    positional, regional = np.empty(len(cuts), np.float32), np.empty(len(cuts), np.float32)
    width, overhang = left + right, max(order, region_order)
    letters = np.empty(_SPAN + width + overhang, np.uint8)
    words = np.empty(_SPAN + width, np.uint16)
    prefix, totals = np.zeros(_SPAN + width + 1, np.int64), np.empty(_SPAN, np.int64)
    start = 0
    while start < len(cuts):
        stop, origin = start + 1, cuts[start]
        while stop < len(cuts) and 0 < cuts[stop] - cuts[stop - 1] <= width and cuts[stop] - origin < _SPAN:
            stop += 1
        size = cuts[stop - 1] - origin + width
        letters[: size + overhang] = N
        for i in range(max(left - origin, 0), min(size, len(codes) + left - origin)):
            letters[u(i)] = codes[u(origin - left + i)]

        _spell(letters, order, words[:size])
        for site in range(start, stop):
            here, total = cuts[u(site)] - origin + first_place, 0
            for place in range(len(folded)):
                total += folded[place, words[u(here + place)]]
            positional[u(site)] = total * _UNIT

        _spell(letters, region_order, words[:size])
        totals[: stop - start] = 0
        for region in range(len(spectra)):
            begin, end = bounds[region]
            total = prefix[begin] = 0
            for i in range(begin, size - width + end):
                total += spectra[region, words[u(i)]]
                prefix[u(i + 1)] = total
            for site in range(stop - start):
                here = cuts[u(start + site)] - origin
                totals[site] += prefix[u(here + end)] - prefix[u(here + begin)]
        for site in range(stop - start):
            regional[u(start + site)] = totals[site] * _UNIT
        start = stop
    return positional, regional
