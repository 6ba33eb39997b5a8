"""Telling complete annotations from partial ones."""

from typing import Literal, NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.folds import CrossFitted
from cladesite.splice.features.batch import Candidates, find_candidates
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.surveys.run import Run
from cladesite.splice.surveys.survey import Sample, Survey
from cladesite.splice.training.self_training import held_out_predictors

_CONFIDENT = 0.9
_LEAST_COMPLETE_SHARE = 0.72
"""Published annotations of 18 genomes hold 85% or more of the confident sites."""
_BENEFIT_OF_THE_DOUBT = 30
"""In sites: a handful of calls proves nothing."""


class Coverage(NamedTuple):
    kind: Literal["complete", "partial", "unannotated"]
    note: str = ""


def judge_coverage(run: Run, survey: Survey, rough: CrossFitted[Level0]) -> Coverage:
    """`rough` took the annotation as complete, which leaves it good enough to find what that lacks."""
    found = "were found by self-training, and not learnt as decoys."
    if not survey.source.introns:
        return Coverage("unannotated", "It has no annotation, so its genes were found by self-training.")
    if not survey.source.has_transcripts:
        return Coverage("partial", f"Junctions are always a partial annotation: other genes {found}")
    if run.settings.coverage == "partial":
        return Coverage("partial", f"The annotation was declared partial: other genes {found}")
    if (
        run.settings.coverage == "auto"
        and survey.stops.any()
        and (share := _annotated_share(run, survey, rough)) < _LEAST_COMPLETE_SHARE
    ):
        seen = f"The annotation looks partial, as its genes hold {share:.0%} of the confident sites"
        return Coverage("partial", f"{seen}: other genes {found} If it is complete, set the coverage so.")
    return Coverage("complete")


def _annotated_share(run: Run, survey: Survey, rough: CrossFitted[Level0]) -> float:
    predictors = held_out_predictors(run, survey, rough)

    def count(sample: Sample) -> np.ndarray:
        predictor, candidates = predictors[sample.fold], find_candidates(sample.batch)
        likely = predictor.in_context(sample.batch, candidates).context.likely
        confident = likely.sites.take(likely.posteriors.sum(axis=1) > _CONFIDENT)
        return sample.weight * np.bincount(_in_genes(confident, sample.genes), minlength=2)

    outside, inside = np.sum(list(threaded_map(count, survey.samples, run.threads)), axis=0)
    inside += _BENEFIT_OF_THE_DOUBT * survey.least_weight
    return float(inside / (inside + outside))


def _in_genes(sites: Candidates, genes: np.ndarray) -> np.ndarray:
    start, stop, strand = genes.T
    boundary = sites.boundary[:, None]
    return ((start <= boundary) & (boundary <= stop) & (strand == sites.strand[:, None])).any(axis=1)
