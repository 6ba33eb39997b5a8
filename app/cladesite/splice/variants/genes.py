"""Which genes a variant lies in, with their strands, sites and exons."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cladesite.formats.annotation import Span, merged
from cladesite.splice.dna import STRANDS
from cladesite.splice.geometry import kinds_at_ends, site_key
from cladesite.splice.loading.annotation import PlacedAnnotation, introns_of
from cladesite.splice.loading.genome import Intron
from cladesite.splice.loading.loci import extent_of
from cladesite.splice.variants.real_sites import PER_GENE
from cladesite.splice.variants.reference import Reference
from cladesite.splice.variants.windows import LONGEST_CHANGE

EITHER_STRAND = -1
_BIN = 2**14


class Gene(NamedTuple):
    symbol: str
    strand: int
    number: int = 0
    """From 1 for the genes of an annotation."""


NO_GENE = Gene(".", EITHER_STRAND)


def strand_index(strand: str | None) -> int:
    return STRANDS.index(strand) if strand in STRANDS else EITHER_STRAND


class GeneIndex:
    def __init__(self, annotation: PlacedAnnotation, reference: Reference, reach: int) -> None:
        """A junction stands for a nameless gene that goes on for `reach` bases beyond it."""
        self._offsets: list[int] = reference.edges.tolist()
        self._genes: dict[tuple[str, int, int], Gene] = {}
        self._bins: dict[tuple[int | None, int], set[tuple[int, int, Gene]]] = defaultdict(set)
        trusted = set(annotation.introns)
        introns: set[tuple[int, Intron]] = set()
        exons: dict[tuple[int, int], list[Span]] = defaultdict(list)
        for symbol, transcript in annotation.genes:
            number = self._add(symbol or ".", *extent_of(transcript))
            introns.update((number, intron) for intron in introns_of(transcript) if intron in trusted)
            exons[number, transcript.contig] += transcript.exons
        for intron in trusted - {intron for _, intron in introns}:
            contig, strand, start, stop = intron
            introns.add((self._add(".", contig, strand, start - reach, stop + reach), intron))
        sites = [
            self._key(number, contig, cut, strand, kind)
            for number, (contig, strand, start, stop) in introns
            for cut, kind in zip((start, stop), kinds_at_ends(strand), strict=True)
        ]
        edges = [
            self._key(number, contig, cut, 0, 0)
            for (number, contig), spans in exons.items()
            for start, stop in merged(spans)
            for cut in (start, stop + 1)
        ]
        self.sites, self.exon_edges = np.unique(np.array(sites, np.int64)), np.sort(np.array(edges, np.int64))
        """As `RealSites` takes them."""

    def _add(self, symbol: str, contig: int, strand: int, start: int, stop: int) -> int:
        gene = self._genes.setdefault((symbol, contig, strand), Gene(symbol, strand, len(self._genes) + 1))
        for index in range((start - LONGEST_CHANGE) // _BIN, stop // _BIN + 1):
            self._bins[contig, index].add((start, stop, gene))
        return gene.number

    def _key(self, gene: int, contig: int, cut: int, strand: int, kind: int) -> int:
        return gene * PER_GENE + site_key(self._offsets[contig] + cut, strand, kind)

    def at(self, contig: int | None, position: int, length: int) -> list[Gene]:
        """The genes that overlap `length` bases from a 1-based position."""
        nearby, last = self._bins.get((contig, position // _BIN), ()), position + length - 1
        return sorted({gene for start, stop, gene in nearby if start < last and position <= stop}) or [
            NO_GENE
        ]
