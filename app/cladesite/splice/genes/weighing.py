"""One node's view of a genome as graphs of exons and introns, each with a weight and with features."""

from typing import NamedTuple

import numpy as np

from cladesite.splice.features.batch import Batch, find_candidates
from cladesite.splice.genes.exons import Parts, likely_parts
from cladesite.splice.genes.features import BaseCounts, graph_features
from cladesite.splice.genes.graph import FIRST_BASE, LAST_BASE, Graph, build_graph
from cladesite.splice.genes.priors import Priors
from cladesite.splice.genes.repeats import RepeatTrack
from cladesite.splice.scanning.support import Support
from cladesite.splice.stack.gene_structure import GeneStructure
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.structure.features import organism_features
from cladesite.splice.structure.grammar import INTRON

_LEAST_EXON_POSTERIOR = 0.001
_COST_OF_A_GAP = 2.0
"""For an intron that ends in a gap, so that one which crosses it is preferred."""


class WeighedGraph(NamedTuple):
    graph: Graph
    weights: np.ndarray
    """Of each edge, before the genes' level 1 corrects it."""
    exon_features: np.ndarray
    intron_features: np.ndarray


class Weigher:
    def __init__(self, predictor: Predictor) -> None:
        structure, node = predictor.level0.find(GeneStructure), predictor.node
        assert structure is not None
        parameters = structure.parameters(node)
        self.predictor = predictor
        self.priors = Priors(parameters, structure.settings["coding_weight"])
        intron_length = np.clip(np.log(self.priors.mean_lengths[INTRON]) / 2 - 3, -1.5, 1.5)
        self._traits = np.append(organism_features(parameters, node.base_rate, node.gc), intron_length)

    def parts(self, batch: Batch, repeats: RepeatTrack, support: Support | None = None) -> Parts:
        candidates = find_candidates(batch)
        added = support.of_sites(candidates)[0] if support else None
        scoring = self.predictor.for_genes(batch, candidates, added, _LEAST_EXON_POSTERIOR)
        return likely_parts(scoring, self.predictor.stacked_log_odds(scoring), repeats, self.priors)

    def graph(self, parts: Parts, contigs: Batch, counts: BaseCounts, strand: int) -> WeighedGraph:
        graph = build_graph(
            parts, strand, contigs.bounds, contigs.divided_at_gaps().bounds, self.priors.stops
        )
        nodes, (tail, head) = graph.nodes, graph.introns
        cut_off = nodes.role[tail] == FIRST_BASE, nodes.role[head] == LAST_BASE
        phase = np.maximum(nodes.phase[tail], nodes.phase[head])
        introns = self.priors.introns(phase, nodes.place[head] - nodes.place[tail], *cut_off)
        features = graph_features(graph, parts.exons, counts, introns, self._traits, self.predictor.node.gc)
        at_gap = np.isin(nodes.role, (FIRST_BASE, LAST_BASE)) & ~np.isin(nodes.place, graph.contigs)
        introns -= _COST_OF_A_GAP * (at_gap[tail] | at_gap[head])
        exons = graph.exons.weight + 0.5 * graph.exons.correction + 0.3 * np.log(graph.exons.posterior)
        return WeighedGraph(graph, np.append(exons, introns), *features)
