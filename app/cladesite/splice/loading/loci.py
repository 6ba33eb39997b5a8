"""Telling apart two loci that share a transcript id, when only the sequence shows it."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from cladesite.splice import dna
from cladesite.splice.loading.genome import Intron, Transcript

Extent = tuple[int, int, int, int]
"""Contig, strand, start and stop."""
_STOP_CODONS = {"TAA", "TAG", "TGA"}


def extent_of(transcript: Transcript) -> Extent:
    return transcript.contig, transcript.strand, transcript.exons[0][0], transcript.exons[-1][1]


def split_loci(
    gene: str,
    transcript: Transcript,
    odd_gaps: list[Intron],
    contig: np.ndarray,
    genes: list[tuple[Extent, str]],
) -> list[Transcript]:
    """Splits at those gaps with no splice motif that hold another gene, or run from a stop codon to an ATG.

    `genes` has every transcript's extent and gene, sorted.
    """
    starts = [
        gap.stop
        for gap in odd_gaps
        if _genes_inside(gap, genes) - {gene} or (transcript.coding and _from_stop_to_start(gap, contig))
    ]
    if not starts:
        return [transcript]
    loci = []
    for low, high in pairwise([0, *starts, len(contig)]):
        exons = tuple(exon for exon in transcript.exons if low <= exon[0] < high)
        first, last = transcript.coding or (0, 0)
        first, last = max(first, exons[0][0]), min(last, exons[-1][1])
        loci.append(transcript._replace(exons=exons, coding=(first, last) if first < last else None))
    return loci


def _genes_inside(gap: Intron, genes: list[tuple[Extent, str]]) -> set[str]:
    first, last = (bisect_left(genes, ((gap.contig, gap.strand, at),)) for at in (gap.start, gap.stop))
    return {gene for extent, gene in genes[first:last] if extent[3] <= gap.stop}


def _from_stop_to_start(gap: Intron, contig: np.ndarray) -> bool:
    """GFF3 has the stop codon inside the CDS, and GTF just after it."""
    left, right = contig[max(gap.start - 3, 0) : gap.start + 3], contig[gap.stop - 3 : gap.stop + 3]
    if gap.strand == dna.MINUS:
        left, right = dna.reverse_complement(right), dna.reverse_complement(left)
    before, after = dna.decode(left), dna.decode(right)
    return after.endswith("ATG") and bool({before[:3], before[3:]} & _STOP_CODONS)
