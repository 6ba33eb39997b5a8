"""A scan's results as JSON, with the same digits as the tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import orjson

from cladesite.formats.rows import RowFormat
from cladesite.splice.dna import STRANDS
from cladesite.splice.geometry import site_class
from cladesite.splice.outputs.text import PROBABILITY_DECIMALS, SCORE_DECIMALS, probabilities, site_format
from cladesite.splice.scanning.sites import ScanBatch

_SITES = site_format(
    ',{"position":{},"strand":"STRAND","kind":"KIND","score":{},"probability":{}}',
    [0, SCORE_DECIMALS, PROBABILITY_DECIMALS],
)
_INTRONS = RowFormat(
    [
        ',{"start":{},"end":{},"strand":"STRAND","probability":{}}'.replace("STRAND", strand)
        for strand in STRANDS
    ],
    [0, 0, PROBABILITY_DECIMALS],
)


class JsonLists:
    """Collects each record's sites and introns as ready JSON."""

    def __init__(self, batches: Iterable[ScanBatch]) -> None:
        self._pieces: dict[tuple[str, int], list[bytes]] = defaultdict(list)
        for batch in batches:
            blanks = [""] * len(batch.names)
            record, position, strand, kind, score = batch.sites
            rows = _SITES.blocks(
                blanks, record, site_class(strand, kind), position, score, probabilities(score)
            )
            self._deal("sites", rows, record + batch.first_record)
            if batch.introns is not None:
                record, start, end, strand, probability = batch.introns
                rows = _INTRONS.blocks(blanks, record, strand, start, end, probability)
                self._deal("introns", rows, record + batch.first_record)

    def _deal(self, key: str, blocks: Iterator[tuple[bytes, np.ndarray]], records: np.ndarray) -> None:
        """Gives each record the stretch of each block that holds its rows."""
        for block, row_ends in blocks:
            owners, records = records[: len(row_ends)], records[len(row_ends) :]
            lasts = np.append(np.flatnonzero(owners[1:] != owners[:-1]), len(owners) - 1)
            start = 0
            for owner, stop in zip(owners[lasts].tolist(), row_ends[lasts].tolist(), strict=True):
                self._pieces[key, owner].append(block[start:stop])
                start = stop

    def take(self, key: str, record: int) -> orjson.Fragment:
        first, *rest = self._pieces.pop((key, record), [b","])
        return orjson.Fragment(b"".join([b"[", first[1:], *rest, b"]"]))
