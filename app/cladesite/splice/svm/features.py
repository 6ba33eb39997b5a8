"""A site kernel's feature space, as the solvers need it. Feature numbers are computed when wanted."""

from collections.abc import Iterator

import numpy as np

from cladesite.compiled import kernel as compiled
from cladesite.qp.vectors import ABSENT, Vectors
from cladesite.splice.dna import N
from cladesite.splice.svm.kernel import LONGEST_TABLED, SiteKernel
from cladesite.splice.svm.long_words import long_margins, long_squares, number_words

_CHUNK = 1024  # rows, whose feature numbers stay in the processor's cache
_UNKNOWN = 1 << 16


class SiteFeatures:
    """Weights are the kernel's tables, followed by a coefficient for each window if it has long words."""

    def __init__(self, kernel: SiteKernel, windows: np.ndarray) -> None:
        self.kernel, self.windows = kernel, np.ascontiguousarray(windows)
        self.dimension = kernel.tabled + (len(windows) if kernel.has_long_words else 0)
        self._squares = np.concatenate([table.squares for table in kernel.word_tables], dtype=np.float32)
        self._all_squares = np.concatenate([self._squares, *long_squares(kernel)], dtype=np.float32)
        self.row_size = len(self._all_squares)
        layout = []
        tables: list[int] = []
        for table in kernel.word_tables:
            count, size = len(table.squares), 4**table.order
            shift, mask = 2 * (LONGEST_TABLED - table.order), (size - 1) * (1 + _UNKNOWN)
            layout.append((shift, mask, table.start, len(tables), count))
            tables += [table.offset + place * size * table.positional for place in range(count)]
        self._layout, self._tables = np.array(layout, np.uint32), np.array(tables, np.uint32)

    def tabled_vectors(self, windows: np.ndarray) -> Vectors:
        narrowest = np.uint16 if self.kernel.tabled <= 2**16 else np.uint32
        features = np.empty((len(windows), len(self._squares)), narrowest)
        _number_kmers(windows, self._layout, self._tables, features)
        return Vectors(features, self._squares, self.kernel.tabled)

    def vectors(self, rows: np.ndarray) -> Vectors:
        windows = self.windows[rows]
        tabled = self.tabled_vectors(windows)
        if not self.kernel.has_long_words:
            return tabled
        features = np.hstack([tabled.features, number_words(self.kernel, windows)])
        return Vectors(features, self._all_squares, max(int(features.max()) + 1, tabled.dimension))

    def combine(self, rows: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        weights = np.zeros(self.dimension, np.float32)
        for chunk, vectors in self._chunks(rows):
            weights[: self.kernel.tabled] += vectors.combine(coefficients[chunk])
        if self.kernel.has_long_words:
            weights[self.kernel.tabled + rows] = coefficients
        return weights

    def dot(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        margins = np.zeros(len(rows))
        for chunk, vectors in self._chunks(rows):
            margins[chunk] = vectors.dot(weights)
        if self.kernel.has_long_words:
            margins += long_margins(
                self.kernel, self.windows[rows], self.windows, weights[self.kernel.tabled :]
            )
        return margins

    def _chunks(self, rows: np.ndarray) -> Iterator[tuple[slice, Vectors]]:
        for start in range(0, len(rows), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            yield chunk, self.tabled_vectors(self.windows.take(rows[chunk], axis=0))


@compiled
def _number_kmers(windows: np.ndarray, layout: np.ndarray, tables: np.ndarray, features: np.ndarray) -> None:
    """Narrow unsigned integers let these loops use vector instructions."""
    u = np.uint32
    width = windows.shape[1]
    # A word's bases take two bits each in its low half, and its Ns the same places in its high half.
    letters, words = np.zeros(width + LONGEST_TABLED, u), np.empty(width, u)
    for row in range(len(windows)):
        for i in range(width):
            letters[i] = _UNKNOWN if windows[row, i] == N else windows[row, i]
        for i in range(width):
            word = u(0)
            for k in range(LONGEST_TABLED):
                word = u(word << u(2) | letters[i + k])
            words[i] = word
        for part in range(len(layout)):
            shift, mask, start, column, count = layout[part]
            for i in range(count):
                kmer, table = u(words[start + i] >> (shift & u(15)) & mask), tables[column + i]
                features[row, column + i] = u(table + kmer) if kmer < u(_UNKNOWN) else u(ABSENT)
