"""A bounded sample of a file's sequence, from which the best-fitting node is chosen."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from cladesite.formats.fasta import FastaRecord

_PIECE = 25_000
_SAMPLE = 16 * _PIECE
_READ_AHEAD = 10_000_000

Stretch = TypeVar("Stretch", bytes, bytearray, np.ndarray)


def spread_sample(contigs: Sequence[Stretch]) -> list[Stretch]:
    """Pieces at even steps along all the contigs."""
    pieces = [(contig, start) for contig in contigs for start in range(0, len(contig), _PIECE)]
    step = -(-sum(map(len, contigs)) // _SAMPLE) or 1
    return [contig[start : start + _PIECE] for contig, start in pieces[step // 2 :: step]]


class PeekedRecords(Iterator[FastaRecord]):
    """Records whose start can be sampled first, even from input that can be read only once."""

    def __init__(self, records: Iterator[FastaRecord]) -> None:
        self._records = records
        self._head: deque[FastaRecord] = deque()

    def sample(self) -> list[bytearray]:
        bases = 0
        while bases < _READ_AHEAD and (record := next(self._records, None)):
            self._head.append(record)
            bases += len(record.letters)
        return spread_sample([record.letters for record in self._head])

    def __next__(self) -> FastaRecord:
        return self._head.popleft() if self._head else next(self._records)
