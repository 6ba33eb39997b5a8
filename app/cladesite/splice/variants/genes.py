"""Which genes a variant lies in, and so which strand matters."""

from collections import defaultdict
from typing import NamedTuple

from cladesite.formats.annotation import Annotation
from cladesite.formats.contigs import ContigNames
from cladesite.splice.dna import STRANDS

EITHER_STRAND = -1
_BIN = 2**14


class Gene(NamedTuple):
    symbol: str
    strand: int


NO_GENE = Gene(".", EITHER_STRAND)


def strand_index(strand: str | None) -> int:
    return STRANDS.index(strand) if strand in STRANDS else EITHER_STRAND


class GeneIndex:
    def __init__(self, annotation: Annotation, contigs: ContigNames, reach: int) -> None:
        """A junction stands for a nameless gene that goes on for `reach` bases beyond it."""
        self._contigs = contigs
        self._bins: dict[tuple[int | None, int], list[tuple[int, int, Gene]]] = defaultdict(list)
        spans = [(t.contig, t.exons[0][0], t.exons[-1][1], t.gene, t.strand) for t in annotation.transcripts]
        if not spans:
            spans = [(j.contig, j.start - reach, j.stop + reach, ".", j.strand) for j in annotation.junctions]
        for name, start, stop, symbol, strand in dict.fromkeys(spans):
            if (contig := contigs.find(name)) is not None:
                gene = Gene(symbol or ".", strand_index(strand))
                for index in range(start // _BIN, stop // _BIN + 1):
                    self._bins[contig, index].append((start, stop, gene))

    def __bool__(self) -> bool:
        return bool(self._bins)

    def at(self, contig: str, position: int) -> list[Gene]:
        nearby = self._bins.get((self._contigs.find(contig), position // _BIN), ())
        return sorted({gene for start, stop, gene in nearby if start < position <= stop}) or [NO_GENE]
