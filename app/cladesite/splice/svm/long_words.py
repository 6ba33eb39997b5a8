"""The weighted-degree kernel's words that are too long for tables, matched exactly by sorting."""

from collections.abc import Iterator

import numpy as np

from cladesite.qp.vectors import ABSENT
from cladesite.splice.dna import N
from cladesite.splice.svm.kernel import LONGEST_TABLED, SiteKernel

_BITS = 3  # for a base, so that twenty fit one integer
_N_BITS = N * sum(1 << _BITS * place for place in range(20))


def long_squares(kernel: SiteKernel) -> list[np.ndarray]:
    return [squares for order, squares in kernel.degree_squares.items() if order > LONGEST_TABLED]


def _words(kernel: SiteKernel, windows: np.ndarray) -> Iterator[np.ndarray]:
    """For each place, every window's word of the kernel's degree, filled up with N past the stretch."""
    first = kernel.left + kernel.start
    stretch = windows[:, first : first + len(kernel.position_weights)]
    padded = np.pad(stretch, ((0, 0), (0, kernel.degree - LONGEST_TABLED - 1)), constant_values=N)
    words = np.zeros(len(windows), np.int64)
    for place, bases in enumerate(padded.T):
        words = (words % (1 << _BITS * (kernel.degree - 1))) << _BITS | bases
        if place >= kernel.degree - 1:
            yield words


def _orders(kernel: SiteKernel, place: int) -> range:
    return range(LONGEST_TABLED + 1, min(kernel.degree, len(kernel.position_weights) - place) + 1)


def number_words(kernel: SiteKernel, windows: np.ndarray) -> np.ndarray:
    """A feature number for each long word of each window, in the columns of `long_squares`.

    The numbers follow the tabled ones, and mean something only among these windows.
    """
    columns: dict[int, list[np.ndarray]] = {}
    taken = kernel.tabled
    for place, words in enumerate(_words(kernel, windows)):
        for order in _orders(kernel, place):
            prefixes = words >> _BITS * (kernel.degree - order)
            distinct, numbers = np.unique(prefixes, return_inverse=True)
            column = np.where(prefixes & _N_BITS, ABSENT, taken + numbers)
            columns.setdefault(order, []).append(column.astype(np.uint32))
            taken += len(distinct)
    return np.column_stack([column for same_order in columns.values() for column in same_order])


def word_weights(
    kernel: SiteKernel, windows: np.ndarray, support: np.ndarray, coefficients: np.ndarray
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each long word's place in the window: the windows that share it with support, and its weights."""
    used = np.flatnonzero(coefficients)
    pairs = zip(_words(kernel, windows), _words(kernel, support[used]), strict=True)
    for place, (words, known) in enumerate(pairs):
        by_word = np.argsort(known, kind="stable")
        known, totals = known[by_word], np.append(0, coefficients[used][by_word].cumsum(dtype=float))
        rows, start = np.argsort(words), kernel.left + kernel.start + place
        for order in _orders(kernel, place):
            shift = _BITS * (kernel.degree - order)
            prefixes = words[rows] >> shift
            first, last = np.searchsorted(known >> shift, [prefixes, prefixes + 1])
            found = (last > first) & (prefixes & _N_BITS == 0)
            if not found.any():
                break
            rows, sums = rows[found], totals[last[found]] - totals[first[found]]
            yield slice(start, start + order), rows, sums * kernel.degree_squares[order][place]


def long_margins(
    kernel: SiteKernel, windows: np.ndarray, support: np.ndarray, coefficients: np.ndarray
) -> np.ndarray:
    margins = np.zeros(len(windows))
    for _, rows, weights in word_weights(kernel, windows, support, coefficients):
        margins[rows] += weights
    return margins
