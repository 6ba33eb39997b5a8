"""Which genes a variant lies in, and so which strand matters, and which sites are known to be real."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cladesite.formats.annotation import Annotation, GeneModel, gaps
from cladesite.splice.dna import STRANDS
from cladesite.splice.variants.reference import Reference

EITHER_STRAND = -1
_BIN = 2**14


class Gene(NamedTuple):
    symbol: str
    strand: int


NO_GENE = Gene(".", EITHER_STRAND)


def strand_index(strand: str | None) -> int:
    return STRANDS.index(strand) if strand in STRANDS else EITHER_STRAND


class GeneIndex:
    def __init__(self, annotation: Annotation, reference: Reference, reach: int) -> None:
        """A junction stands for a nameless gene that goes on for `reach` bases beyond it."""
        self._contigs = reference.names
        self._bins: dict[tuple[int | None, int], list[tuple[int, int, Gene]]] = defaultdict(list)
        models = annotation.transcripts or [
            GeneModel(name, strand, ((start - reach, start), (stop, stop + reach)), None, 0, ".")
            for name, strand, start, stop, _ in annotation.junctions
        ]
        cuts: set[int] = set()
        for name, strand, exons, _, _, symbol in models:
            contig = self._contigs.find(name)
            if contig is None:
                continue
            offset, end = reference.edges[contig : contig + 2].tolist()
            entry = exons[0][0], exons[-1][1], Gene(symbol or ".", strand_index(strand))
            for index in range(entry[0] // _BIN, min(entry[1], end - offset) // _BIN + 1):
                self._bins[contig, index].append(entry)
            for start, stop in gaps(exons):
                if offset + stop <= end:
                    cuts.update((2 * (offset + start) + 1, 2 * (offset + stop)))
        self.known_cuts = np.array(sorted(cuts), np.int64)
        """Twice each annotated cut's offset in the reference, plus 1 if its intron lies to the right."""

    def __bool__(self) -> bool:
        return bool(self._bins)

    def at(self, contig: str, position: int) -> list[Gene]:
        nearby = self._bins.get((self._contigs.find(contig), position // _BIN), ())
        return sorted({gene for start, stop, gene in nearby if start < position <= stop}) or [NO_GENE]
