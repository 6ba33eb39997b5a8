"""Finding a genome's genes with one node of a model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.errors import UsageError
from cladesite.progress import Progress, portion, silent
from cladesite.splice.dna import MINUS, PLUS
from cladesite.splice.features.batch import Batch, pack
from cladesite.splice.genes.evidence import (
    aligned_pieces,
    junction_features,
    protein_features,
    protein_support,
)
from cladesite.splice.genes.evidence_weights import PROTEINS, RNA_SEQ, weighed
from cladesite.splice.genes.exons import Parts
from cladesite.splice.genes.features import BaseCounts
from cladesite.splice.genes.junctions import describe_junctions, support_of
from cladesite.splice.genes.level1 import GeneGeneralizers
from cladesite.splice.genes.records import Evidence, Gene, PredictedTranscript
from cladesite.splice.genes.repeats import Repeats
from cladesite.splice.genes.transcripts import called_genes
from cladesite.splice.genes.untranslated import with_untranslated_introns
from cladesite.splice.genes.weighing import WeighedGraph, Weigher
from cladesite.splice.loading.genome import Transcript
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.blocks import Block, blocks
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.scanning.support import SpanRows

_COUNTING_REPEATS = 0.03  # of the work


class FoundGenes(NamedTuple):
    genes: list[Gene]
    """By contig, and then by start."""
    doubtful: int
    """How many were left out."""
    genetic_code: int
    notes: list[str]


class Region(NamedTuple):
    """One long contig, or several short ones laid end to end, with all that is known of them."""

    first_contig: int
    contigs: Batch
    parts: Parts
    counts: BaseCounts
    junctions: SpanRows
    proteins: SpanRows


def find_genes(
    model: SpliceModel,
    node: str,
    contigs: Sequence[np.ndarray],
    evidence: Evidence | None = None,
    genetic_code: int | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> FoundGenes:
    """`contigs` hold base codes. With no genetic code, the node's own is used."""
    if not model.generalizer:
        raise UsageError("This model has site models alone, which cannot find genes. Train it with context.")
    genetic_code = genetic_code or model.genetic_code(node)
    progress(0, "Counting repeats")
    finder = GeneFinder(
        model.scanner(node, True, genetic_code), model.gene_generalizers, contigs, evidence or Evidence()
    )
    regions = finder.regions(threads, portion(progress, _COUNTING_REPEATS, 1))
    strands = ((region, strand) for region in regions for strand in (PLUS, MINUS))
    genes: list[Gene] = []
    doubtful = 0
    for found, left_out in threaded_map(lambda job: finder.genes(*job), strands, threads):
        genes += found
        doubtful += left_out
    genes.sort(key=lambda gene: (gene[0].transcript.contig, min(own.transcript.exons[0] for own in gene)))
    notes = (
        []
        if model.gene_generalizers
        else [
            "The model has no level 1 for genes, so its genes are less accurate and too sure. "
            "The starter has one, and so has any model built on it or trained on 500 genes."
        ]
    )
    return FoundGenes(genes, doubtful, genetic_code, notes)


class GeneFinder:
    def __init__(
        self,
        scanner: Scanner,
        level1: GeneGeneralizers | None,
        contigs: Sequence[np.ndarray],
        evidence: Evidence,
    ) -> None:
        self._scanner, self._contigs = scanner, contigs
        self._level1 = level1 or GeneGeneralizers.untrained()
        self._weigher, self._repeats = Weigher(scanner.predictor), Repeats.of(contigs)
        self._junctions = (
            describe_junctions(scanner, contigs, evidence.reads).junctions
            if evidence.reads
            else SpanRows.none()
        )
        self._proteins = aligned_pieces(evidence.proteins)
        self._support = support_of(self._junctions).joined(protein_support(self._proteins))

    def regions(self, threads: int | None, progress: Progress = silent) -> Iterator[Region]:
        work = blocks((("", codes) for codes in self._contigs), self._scanner.margin)
        done, total, waiting = 0, sum(map(len, self._contigs)), []
        for block, batch, parts in threaded_map(self._parts, work, threads):
            done += block.core[1] - block.core[0] if block.core else batch.bases
            progress(done / max(total, 1), "Finding genes")
            if block.core:
                shift = block.offset - batch.bounds[0, 0]
                waiting.append(parts.within(block.core[0] - shift, block.core[1] - shift, shift))
                if block.core[1] < block.lengths[0]:
                    continue
                batch = Batch(self._contigs[block.first_record], np.array([[0, block.lengths[0]]]))
                parts, waiting = Parts.joined(waiting), []
            evidence = (
                own.moved(block.first_record, batch.bounds[:, 0]) for own in (self._junctions, self._proteins)
            )
            yield Region(block.first_record, batch, parts, BaseCounts.of(batch.codes), *evidence)

    def _parts(self, block: Block) -> tuple[Block, Batch, Parts]:
        batch = pack(block.stretches, self._scanner.flank)
        support = self._support.moved(block.first_record, batch.bounds[:, 0] - block.offset)
        return block, batch, self._weigher.parts(batch, self._repeats.along(batch.codes), support)

    def weighed(self, region: Region, strand: int) -> tuple[WeighedGraph, np.ndarray]:
        """With the weights that level 1 gives, before any evidence."""
        graph = self._weigher.graph(region.parts, region.contigs, region.counts, strand)
        return graph, self._level1.weights(graph)

    def genes(self, region: Region, strand: int) -> tuple[list[Gene], int]:
        graph, weights = self.weighed(region, strand)
        junctions = region.junctions.take(region.junctions.strand == strand)
        if len(junctions.contig):
            weights += weighed(RNA_SEQ, junction_features(graph.graph, junctions))
        if len(region.proteins.contig):
            weights += weighed(PROTEINS, protein_features(graph.graph, region.proteins))
        genes, doubtful = called_genes(graph, weights, self._level1, junctions)
        if len(junctions.contig):
            genes = list(with_untranslated_introns(genes, junctions, region.contigs.bounds))
        return [[_on_its_contig(own, region) for own in gene] for gene in genes], doubtful


def _on_its_contig(predicted: PredictedTranscript, region: Region) -> PredictedTranscript:
    contig, strand, exons, coding = predicted.transcript
    assert coding is not None
    offset = int(region.contigs.bounds[contig, 0])
    *moved, coding = ((start - offset, stop - offset) for start, stop in (*exons, coding))
    return predicted._replace(
        transcript=Transcript(region.first_contig + contig, strand, tuple(moved), coding)
    )
