"""A site kernel's feature space, as the solvers need it. Feature numbers are computed when wanted."""

from collections.abc import Iterator

import numpy as np

from cladesite.compiled import kernel as compiled
from cladesite.qp.vectors import ABSENT, Vectors
from cladesite.splice.dna import N
from cladesite.splice.svm.kernel import LONGEST_TABLED, SiteKernel
from cladesite.splice.svm.long_words import long_margins, long_squares, number_words

_CHUNK = 1024  # rows, whose feature numbers stay in the processor's cache
_UNKNOWN = 4**LONGEST_TABLED  # as a base, makes every word that holds it too large for its table


class SiteFeatures:
    """Weights are the kernel's tables, followed by a coefficient for each window if it has long words."""

    def __init__(self, kernel: SiteKernel, windows: np.ndarray) -> None:
        self.kernel, self.windows = kernel, np.ascontiguousarray(windows)
        self.dimension = kernel.tabled + (len(windows) if kernel.has_long_words else 0)
        self._squares = np.concatenate([block.squares for block in kernel.blocks], dtype=np.float32)
        self._all_squares = np.concatenate([self._squares, *long_squares(kernel)], dtype=np.float32)
        self.row_size = len(self._all_squares)
        self._layout = np.array(
            [(b.order, b.start, len(b.squares), b.offset, b.positional * 4**b.order) for b in kernel.blocks]
        )

    def tabled_vectors(self, windows: np.ndarray) -> Vectors:
        narrowest = np.uint16 if self.kernel.tabled <= 2**16 else np.uint32
        features = np.empty((len(windows), len(self._squares)), narrowest)
        _number_kmers(windows, self._layout, features)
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
def _number_kmers(windows: np.ndarray, layout: np.ndarray, features: np.ndarray) -> None:
    """Unsigned indices spare each access a check for negative ones, and let the loops use vectors."""
    u = np.uint64
    width, longest = windows.shape[1], layout[:, 0].max()
    words = np.empty((longest, width), np.int32)
    for row in range(len(windows)):
        for i in range(width):
            words[0, i] = windows[row, i] if windows[row, i] < N else _UNKNOWN
        for k in range(1, longest):
            for i in range(width - k):
                words[k, i] = words[k - 1, i] * 4 + words[0, u(i + k)]
        column = 0
        for block in range(len(layout)):
            order, start, count, offset, stride = layout[block]
            size = np.int32(1 << 2 * order)
            for i in range(count):
                word = words[u(order - 1), u(start + i)]
                features[row, u(column + i)] = np.int32(offset + i * stride + word) if word < size else ABSENT
            column += count
