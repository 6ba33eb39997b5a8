"""Which genes a variant lies in, and so which strand matters, and which sites are known to be real."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cladesite.splice.dna import STRANDS
from cladesite.splice.genome import Transcript
from cladesite.splice.loading import PlacedAnnotation, introns_of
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
    def __init__(self, annotation: PlacedAnnotation, reference: Reference, reach: int) -> None:
        """A junction stands for a nameless gene that goes on for `reach` bases beyond it."""
        self._contigs = reference.names
        self._bins: dict[tuple[int | None, int], list[tuple[int, int, Gene]]] = defaultdict(list)
        modelled = {intron for _, transcript in annotation.genes for intron in introns_of(transcript)}
        junctions = [
            (".", Transcript(contig, strand, ((start - reach, start), (stop, stop + reach)), None))
            for contig, strand, start, stop in set(annotation.introns) - modelled
        ]
        for symbol, (contig, strand, exons, _) in annotation.genes + junctions:
            entry = exons[0][0], exons[-1][1], Gene(symbol or ".", strand)
            for index in range(entry[0] // _BIN, entry[1] // _BIN + 1):
                self._bins[contig, index].append(entry)
        offsets = reference.edges.tolist()
        cuts = {2 * (offsets[i.contig] + i.start) + 1 for i in annotation.introns}
        cuts |= {2 * (offsets[i.contig] + i.stop) for i in annotation.introns}
        self.known_cuts = np.array(sorted(cuts), np.int64)
        """Twice each annotated cut's offset in the reference, plus 1 if its intron lies to the right."""

    def at(self, contig: str, position: int) -> list[Gene]:
        nearby = self._bins.get((self._contigs.find(contig), position // _BIN), ())
        return sorted({gene for start, stop, gene in nearby if start < position <= stop}) or [NO_GENE]
