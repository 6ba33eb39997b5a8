"""Filling in a partial or missing annotation with the model's own calls, as self-training gene finders do."""

from dataclasses import replace

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.splice.batch import Candidates, find_candidates
from cladesite.splice.predictor import Level0, Predictor
from cladesite.splice.structure.generalizer import Generalizer
from cladesite.splice.training.level0 import Run
from cladesite.splice.training.survey import FOLDS, Sample, Survey

_KNOWN_SITE_LOG_ODDS = 8.0
_LEAST_SEGMENT_PROBABILITY = 0.01
_CONFIDENT = 0.9


def held_out_predictors(
    run: Run, survey: Survey, fits: list[Level0], generalizer: Generalizer | None
) -> list[Predictor]:
    """By fold. An organism with no model yet borrows its nearest ancestor's."""
    node = [node for node in run.tree.lineage(survey.organism) if node in fits[-1].nodes][-1]
    predictors = []
    for fit in fits[:FOLDS]:
        own = fit.nodes[node]
        assert own.genes is not None
        own = replace(own, composition=survey.composition, genes=replace(own.genes, stops=survey.stops))
        predictors.append(Predictor(fit.scorers(node), own, generalizer))
    return predictors


def relabelled(run: Run, survey: Survey, predictors: list[Predictor]) -> Survey:
    """With the genes that the model finds, made to pass through the known sites."""

    def relabel(sample: Sample) -> Sample:
        predictor, candidates = predictors[sample.fold], find_candidates(sample.batch)
        known = candidates.among(sample.known)
        site_log_odds = predictor.site_log_odds(sample.batch, candidates)
        site_log_odds[known] = _KNOWN_SITE_LOG_ODDS
        context = predictor.context(sample.batch, candidates, site_log_odds)
        real = known | (predictor.stacked_log_odds(candidates, context) > 0)
        segments = context.parse.segments(_LEAST_SEGMENT_PROBABILITY)
        return sample._replace(real=candidates.take(real), segments=segments)

    return replace(survey, samples=list(threaded_map(relabel, survey.samples, run.threads)))


def annotated_share(run: Run, survey: Survey, predictors: list[Predictor]) -> float:
    """Of the sites that the pass is confident of, the share that lies in annotated genes."""

    def count(sample: Sample) -> np.ndarray:
        predictor, candidates = predictors[sample.fold], find_candidates(sample.batch)
        context = predictor.context(
            sample.batch, candidates, predictor.site_log_odds(sample.batch, candidates)
        )
        confident = candidates.take(context.likely[context.posteriors.sum(axis=1) > _CONFIDENT])
        return sample.weight * np.bincount(_in_genes(confident, sample.genes), minlength=2)

    outside, inside = np.sum(list(threaded_map(count, survey.samples, run.threads)), axis=0)
    # A handful of calls proves nothing either way.
    doubt = 30 * survey.least_weight
    return float((inside + doubt) / (inside + outside + doubt))


def _in_genes(sites: Candidates, genes: np.ndarray) -> np.ndarray:
    start, stop, strand = genes.T
    boundary = sites.boundary[:, None]
    return ((start <= boundary) & (boundary <= stop) & (strand == sites.strand[:, None])).any(axis=1)
