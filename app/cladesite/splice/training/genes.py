"""Fitting the genes' level 1 to graphs of sequence that level 0 never saw."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from cladesite.compiled import threaded_map
from cladesite.progress import Progress
from cladesite.splice.dna import MINUS, PLUS, N
from cladesite.splice.features.batch import Batch
from cladesite.splice.genes.features import EXON_FEATURES, INTRON_FEATURES, BaseCounts
from cladesite.splice.genes.level1 import TRANSCRIPT_FEATURES, GeneGeneralizers, describe
from cladesite.splice.genes.paths import best_genes, path_sums
from cladesite.splice.genes.weighing import WeighedGraph, Weigher
from cladesite.splice.stack.generalizer import fit_generalizer
from cladesite.splice.structure import grammar
from cladesite.splice.structure.grammar import LANE_TYPE, Segments
from cladesite.splice.surveys.run import Run
from cladesite.splice.surveys.survey import Sample, Survey
from cladesite.splice.training.gene_labels import labels
from cladesite.splice.training.path_networks import Lesson, fit_path_networks
from cladesite.splice.training.stack import CrossFittedStack

_FEWEST_GENES = 500
"""With fewer, the networks would learn little but noise."""
_GENE_DECAY = 10.0
_MOST_BASES = 160_000_000
_BROKEN_SHARE, _BROKEN_CONTIG = 0.15, 15_000
"""Some samples are broken into short contigs, to teach partial genes."""


class Labelled(NamedTuple):
    weighed: WeighedGraph
    agreement: np.ndarray
    """As in `Lesson`."""
    in_frame: np.ndarray
    """For each edge, its bases that an annotated exon has in the same frame."""
    importance: float

    @property
    def lesson(self) -> Lesson:
        graph, weights, *features = self.weighed
        return Lesson(graph.edges, weights, features, self.agreement, self.importance)


def fit_gene_generalizers(
    run: Run, teachers: list[Survey], stack: CrossFittedStack, progress: Progress
) -> GeneGeneralizers | None:
    """`teachers` are the completely annotated organisms."""
    genes = np.array([sum(_genes(sample.segments) for sample in survey.samples) for survey in teachers])
    if genes.sum() < _FEWEST_GENES:
        return None
    # Gene-rich organisms count for more than others, but not in proportion.
    importance = np.sqrt((genes.mean() + 200) / (genes + 200))
    share = _MOST_BASES / sum(sample.batch.bases for survey in teachers for sample in survey.samples)
    graphs: list[Labelled] = []
    for done, survey in enumerate(teachers):
        progress(0.7 * done / len(teachers), "Finding held-out genes")
        graphs += labelled_graphs(run, survey, stack, importance[done], share)
    progress(0.7, "Fitting the genes' level 1")
    return fitted_to(graphs, run.settings.seed)


def labelled_graphs(
    run: Run, survey: Survey, stack: CrossFittedStack, importance: float, share: float
) -> list[Labelled]:
    weighers = [Weigher(stack.predictor(survey.organism, fold)) for fold in range(len(stack.level0.without))]

    def labelled(numbered: tuple[int, Sample]) -> list[Labelled]:
        number, sample = numbered
        rng = np.random.default_rng([run.settings.seed, number, sample.batch.bases])
        if rng.random() >= share:
            return []
        batch = _broken(sample.batch, rng) if rng.random() < _BROKEN_SHARE else sample.batch
        weigher = weighers[sample.fold]
        assert sample.repeats is not None
        parts, counts = weigher.parts(batch, sample.repeats), BaseCounts.of(batch.codes)
        graphs = (weigher.graph(parts, batch, counts, strand) for strand in (PLUS, MINUS))
        weight = importance * sample.weight / survey.least_weight
        return [Labelled(own, *labels(own.graph, sample.segments), weight) for own in graphs]

    return [own for pair in threaded_map(labelled, enumerate(survey.samples), run.threads) for own in pair]


def fitted_to(graphs: list[Labelled], seed: int) -> GeneGeneralizers:
    import scipy.optimize  # noqa: F401  Its BLAS must be loaded before it can be limited.

    # BLAS rounds differently with each number of threads.
    with threadpool_limits(1):
        exon, intron = fit_path_networks(
            [EXON_FEATURES, INTRON_FEATURES], [own.lesson for own in graphs], seed
        )
        fitted = GeneGeneralizers.untrained()._replace(exon=exon, intron=intron)
        rows = []
        for weighed, agreement, in_frame, importance in graphs:
            weights, edges, exons = fitted.weights(weighed), weighed.graph.edges, weighed.graph.exons
            paths = best_genes(edges, path_sums(edges, weights, best=True))
            coding = np.pad(exons.stop - exons.start, (0, len(weights) - len(exons.stop)))
            truth = paths.total(agreement < 0) == 0, paths.total(in_frame) > paths.total(coding) / 2
            rows.append((*describe(weighed, weights, paths), *truth, np.full(len(paths.first), importance)))
        *log_odds, features, exact, real, weight = map(np.concatenate, zip(*rows, strict=True))
        judges = (
            fit_generalizer(
                TRANSCRIPT_FEATURES, features, own, truth, weight, seed, _GENE_DECAY, annotated=0.999
            )
            for own, truth in zip(log_odds, (exact, real), strict=True)
        )
        return GeneGeneralizers(exon, intron, *judges)


def _genes(segments: Segments) -> float:
    return segments.weight @ np.isin(LANE_TYPE[segments.lane], (grammar.SINGLE, grammar.INITIAL))


def _broken(batch: Batch, rng: np.random.Generator) -> Batch:
    """With some bases unknown, so that every other base keeps its place."""
    codes, gap = batch.codes.copy(), batch.bounds[0, 0]
    for start in rng.integers(0, len(codes), len(codes) // _BROKEN_CONTIG):
        codes[start : start + gap] = N
    return Batch(codes, batch.bounds).divided_at_gaps()
