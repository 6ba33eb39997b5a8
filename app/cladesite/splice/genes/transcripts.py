"""From one strand's graph to its likely genes, with the isoforms that junctions show."""

from collections.abc import Iterator
from itertools import accumulate, chain

import numpy as np

from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.dna import PLUS
from cladesite.splice.genes.graph import FIRST_BASE, LAST_BASE, STOP_CODON, Graph, oriented
from cladesite.splice.genes.junctions import LOG_ODDS, READS, SHARE
from cladesite.splice.genes.level1 import GeneGeneralizers, describe
from cladesite.splice.genes.paths import Paths, Sums, best_genes, best_through, path_sums
from cladesite.splice.genes.records import Gene, PredictedTranscript
from cladesite.splice.genes.weighing import WeighedGraph
from cladesite.splice.loading.genome import Transcript
from cladesite.splice.scanning.support import SpanRows
from cladesite.splice.spans import summed_at

_EXON_BONUS = 0.35
"""Where one gene with an exon is about as likely as one without, keeping the exon is right more often."""
_FEWEST_READS, _LEAST_SHARE, _LEAST_LOG_ODDS = 3, 0.05, -0.5
"""Of a junction that makes an isoform."""
_LEAST_LENGTH = 0.7
"""An isoform with less of its gene's coding length is more likely a mistake of splicing."""
_MOST_ISOFORMS = 6


def called_genes(
    weighed: WeighedGraph, weights: np.ndarray, level1: GeneGeneralizers, junctions: SpanRows
) -> tuple[list[Gene], int]:
    """The genes, in the coordinates of the graph's contigs, and how many were left out as doubtful."""
    graph = weighed.graph
    best = path_sums(graph.edges, weights + _EXON_BONUS * graph.is_exon, best=True)
    found = best_genes(graph.edges, best)
    exact, real = level1.log_odds(describe(weighed, weights, found))
    paths = [path for path, kept in zip(found.each(), real > 0, strict=True) if kept]
    genes = [[own] for own in _transcripts(graph, paths, exact[real > 0])]
    if isoforms := dict(_isoforms(graph, best, paths, junctions)):
        others = Paths(
            np.array(list(chain(*isoforms))), np.array(list(accumulate(map(len, isoforms), initial=0))[:-1])
        )
        exact, _ = level1.log_odds(describe(weighed, weights, others))
        for gene, transcript in zip(
            isoforms.values(), _transcripts(graph, others.each(), exact), strict=True
        ):
            genes[gene].append(transcript)
    ranked = [sorted(gene, key=lambda own: -own.probability)[:_MOST_ISOFORMS] for gene in genes]
    return ranked, len(real) - len(genes)


def _isoforms(
    graph: Graph, best: Sums, genes: list[list[int]], junctions: SpanRows
) -> Iterator[tuple[tuple[int, ...], int]]:
    """The best path through each strong junction that no gene uses, with the one gene that it varies."""
    values = junctions.values
    strong = (values[:, READS] >= _FEWEST_READS) & (values[:, SHARE] >= _LEAST_SHARE)
    own = junctions.take(
        strong & (values[:, LOG_ODDS] >= _LEAST_LOG_ODDS) & (junctions.strand == graph.strand)
    )
    if not len(own.contig):
        return
    spans, is_exon = graph.spans, graph.is_exon
    seen = ~is_exon & (summed_at(spans, oriented(graph.strand, own.spans), np.ones(len(own.contig))) > 0)
    gene_of, coding = np.full(len(seen), -1), is_exon * (spans[:, 1] - spans[:, 0])
    for number, path in enumerate(genes):
        gene_of[path] = number
    reached = np.isfinite(best.before[graph.edges.tail] + best.after[graph.edges.head])
    for edge in np.flatnonzero(seen & reached & (gene_of < 0)):
        path = best_through(graph.edges, best, int(edge))
        varied = set(gene_of[path].tolist()) - {-1}
        if len(varied) == 1 and (is_exon[path] | seen[path] | (gene_of[path] >= 0)).all():
            gene = varied.pop()
            if coding[path].sum() >= _LEAST_LENGTH * coding[genes[gene]].sum():
                yield tuple(path), gene


def _transcripts(graph: Graph, paths: list[list[int]], log_odds: np.ndarray) -> Iterator[PredictedTranscript]:
    exons, roles = graph.exons, graph.roles
    spans = graph.spans[: len(exons.start)]
    spans = oriented(graph.strand, spans + np.outer(roles[: len(spans), 1] == STOP_CODON, [0, 3]))
    contigs = graph.nodes.contig if graph.strand == PLUS else len(graph.contigs) - 1 - graph.nodes.contig
    for path, probability in zip(paths, sigmoid(log_odds).tolist(), strict=True):
        rows = [edge for edge in path if edge < len(spans)]
        own = tuple(map(tuple, spans[rows[:: 1 if graph.strand == PLUS else -1]].tolist()))
        transcript = Transcript(
            int(contigs[graph.edges.tail[path[0]]]), graph.strand, own, (own[0][0], own[-1][1])
        )
        cut_off = bool(roles[path[0], 0] == FIRST_BASE), bool(roles[path[-1], 1] == LAST_BASE)
        yield PredictedTranscript(transcript, -int(exons.phase[rows[0]]) % 3, probability, *cut_off)
