"""A bounded sample of a genome, from which its node and its genetic code are judged."""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from cladesite.formats.fasta import FastaRecord
from cladesite.splice.dna import N, encode
from cladesite.splice.features.composition import distinct_words

_PIECE = 25_000
_SAMPLE = 16 * _PIECE
_MOST_PIECES = 2000
_GOLDEN = (5**0.5 - 1) / 2
"""Its multiples' fractions spread evenly, however many there are."""
_LEAST_KNOWN, _LEAST_DISTINCT = 0.5, 0.5
_READ_AHEAD, _READ_AHEAD_IN_A_PIPE = 10_000_000, 200_000_000

Contig = bytes | bytearray | np.ndarray


def spread_sample(contigs: Iterable[Contig], bases: int = _SAMPLE) -> list[np.ndarray]:
    """The codes of pieces from all along the contigs. Gaps and satellites are passed over."""
    kept: list[tuple[float, int, np.ndarray]] = []
    held = 0
    pieces = ((contig, start) for contig in contigs for start in range(0, len(contig), _PIECE))
    for number, (contig, start) in enumerate(pieces, 1):
        rank = number * _GOLDEN % 1
        if (held >= bases or len(kept) >= _MOST_PIECES) and rank < kept[0][0]:
            continue
        piece = contig[start : start + _PIECE]
        codes = piece.copy() if isinstance(piece, np.ndarray) else encode(piece)
        known = np.count_nonzero(codes != N)
        if known < _LEAST_KNOWN * len(codes) or distinct_words(codes) < _LEAST_DISTINCT * known:
            continue
        heapq.heappush(kept, (rank, number, codes))
        held += len(codes)
        while held - len(kept[0][2]) >= bases or len(kept) > _MOST_PIECES:
            held -= len(heapq.heappop(kept)[2])
    return [codes for *_, codes in sorted(kept, key=lambda own: own[1])]


class PeekedRecords(Iterator[FastaRecord]):
    """Records that can be sampled before they are used, even from input that can be read only once."""

    def __init__(
        self, read: Callable[[], Iterator[FastaRecord]], records: Iterator[FastaRecord], twice: bool
    ) -> None:
        """`read` gives the same `records` again, if the input can be read `twice`."""
        self._read, self._records, self._twice = read, records, twice
        self._head: deque[FastaRecord] = deque()

    def sample(self, whole: bool) -> list[np.ndarray]:
        """From the `whole` input, as far as it can be read ahead, or else only from its start."""
        bases, limit = 0, _READ_AHEAD_IN_A_PIPE if whole and not self._twice else _READ_AHEAD
        for record in self._records:
            self._head.append(record)
            if bases >= limit and whole and self._twice:
                return spread_sample(record.letters for record in self._read())
            bases += len(record.letters)
            if bases >= limit and not (whole and self._twice):
                break
        return spread_sample(record.letters for record in self._head)

    def __next__(self) -> FastaRecord:
        return self._head.popleft() if self._head else next(self._records)


def shortened(sample: list[np.ndarray], bases: int) -> list[np.ndarray]:
    """The same share of each piece, to about so many bases in all."""
    share = min(bases / max(sum(map(len, sample)), 1), 1)
    return [codes[: int(np.ceil(share * len(codes)))] for codes in sample]
