"""Cutting a genome into pieces between its genes, and drawing a sample of a large one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cladesite.splice.features.batch import Candidates
from cladesite.splice.loading.genome import Genome
from cladesite.splice.structure.annotated import annotated_segments
from cladesite.splice.structure.grammar import Segments

_SHORTEST, _LONGEST = 300, 100_000
_PIECES_PER_FOLD = 6
_MARGIN = 500
"""Kept beside a gene, where there is room."""
_MOST_BASES_WITH_SITES, _MOST_BASES_WITHOUT = 24_000_000, 8_000_000


class Labels(NamedTuple):
    """What the annotation says of a contig or a batch."""

    sites: Candidates
    genes: np.ndarray
    """Rows of start, stop and strand: where transcripts lie, or failing those introns."""
    segments: Segments

    @classmethod
    def joined(cls, parts: list["Labels"]) -> "Labels":
        sites, genes, segments = map(list, zip(*parts, strict=True))
        return cls(Candidates.joined(sites), np.concatenate(genes), Segments.joined(segments))

    def sites_within(self, start: int, stop: int) -> Candidates:
        """Those whose motif lies whole inside."""
        near = self.sites.take(slice(*np.searchsorted(self.sites.boundary, [start, stop + 1])))
        motif = near.motif_starts()
        return near.take((motif >= start) & (motif + 2 <= stop))

    def excerpt(self, start: int, stop: int, new_start: int) -> "Labels":
        sites, shift = self.sites_within(start, stop), new_start - start
        genes = self.genes[(self.genes[:, 0] < stop) & (self.genes[:, 1] > start)]
        genes[:, :2] = genes[:, :2].clip(start, stop) + shift
        segments = self.segments.take((self.segments.start < stop) & (self.segments.stop > start))
        return Labels(
            sites._replace(boundary=sites.boundary + shift), genes, segments.clipped(start, stop, shift)
        )


class Piece(NamedTuple):
    contig: int
    start: int
    stop: int
    sites: int

    @property
    def bases(self) -> int:
        return self.stop - self.start


def contig_labels(genome: Genome, stops: np.ndarray) -> list[Labels]:
    introns, transcripts = defaultdict(list), defaultdict(list)
    for contig, strand, start, stop in genome.introns:
        introns[contig].append((start, stop, strand))
    for contig, strand, exons, _ in genome.transcripts:
        transcripts[contig].append((exons[0][0], exons[-1][1], strand))
    labels = []
    for contig, segments in enumerate(annotated_segments(genome, stops)):
        ends = Candidates.at_ends(*np.array(introns[contig], int).reshape(-1, 3).T)
        genes = np.array(sorted(transcripts[contig] or introns[contig]), int).reshape(-1, 3)
        labels.append(Labels(Candidates.from_keys(np.unique(ends.keys())), genes, segments))
    return labels


def cut_genome(genome: Genome, labels: list[Labels], folds: int) -> list[Piece]:
    """Genes stay whole, unless they are too few to give every fold some sites."""
    size = int(np.clip(sum(map(len, genome.contigs)) // (folds * _PIECES_PER_FOLD), _SHORTEST, _LONGEST))
    for spare_genes in (True, False):
        pieces = [
            Piece(contig, start, stop, len(own.sites_within(start, stop).kind))
            for contig, (codes, own) in enumerate(zip(genome.contigs, labels, strict=True))
            for start, stop in _between(own.genes if spare_genes else own.genes[:0], len(codes), size)
        ]
        if not genome.introns or sum(piece.sites > 0 for piece in pieces) >= folds:
            break
    return pieces


def _between(genes: np.ndarray, length: int, size: int) -> Iterator[tuple[int, int]]:
    reached = np.maximum.accumulate(np.append(0, genes[:, 1]))
    following = np.append(genes[:, 0], length)
    gaps = np.column_stack([reached, following])[following > reached].tolist()
    start = 0
    while start < length:
        stop, gap = length, bisect_right(gaps, start + size, key=lambda gap: gap[1])
        if start + 1.5 * size <= length and gap < len(gaps):
            low, high = gaps[gap]
            margin = min((high - low) // 2, _MARGIN)
            stop = max(start + size, low + margin)
            if start < high - margin and high < length:  # A small piece may begin within the margin.
                stop = min(stop, high - margin)
        stop = length if length - stop < _SHORTEST else stop
        yield start, stop
        start = stop


def sampling_weights(pieces: list[Piece], allowance: float, rng: np.random.Generator) -> np.ndarray:
    """Zero for a piece left out. Those with known sites are drawn apart, as they may be very few."""
    sizes, with_sites = (
        np.array([piece.bases for piece in pieces]),
        np.array([piece.sites > 0 for piece in pieces]),
    )
    weights = np.zeros(len(pieces))
    for stratum, budget in ((with_sites, _MOST_BASES_WITH_SITES), (~with_sites, _MOST_BASES_WITHOUT)):
        order = rng.permutation(np.flatnonzero(stratum))
        drawn = order[np.cumsum(sizes[order]) - sizes[order] < allowance * budget]
        weights[drawn] = sizes[order].sum() / max(sizes[drawn].sum(), 1)
    return weights
