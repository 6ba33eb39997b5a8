"""Filling in a partial or missing annotation with the model's own calls, as self-training gene finders do."""

from dataclasses import replace

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.errors import DataError
from cladesite.evaluation.folds import CrossFitted
from cladesite.progress import Progress, silent
from cladesite.splice.dna import KINDS
from cladesite.splice.features.batch import find_candidates
from cladesite.splice.stack.gene_structure import GeneStructure
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.structure.parameters import GeneParameters
from cladesite.splice.structure.settings import PASS_SETTINGS
from cladesite.splice.surveys.run import Fitting, Run
from cladesite.splice.surveys.survey import Sample, Survey
from cladesite.splice.training.level0 import fit_level0

_ROUNDS = 5
_KNOWN_SITE_SUPPORT = 30
"""Enough that genes are all but forced to use the site."""
_LEAST_SEGMENT_PROBABILITY = 0.01


def self_train(
    run: Run, surveys: list[Survey], rough: CrossFitted[Level0], progress: Progress
) -> list[Survey]:
    """The surveys with their genes filled in. Each fold is labelled by models that never saw it."""
    fits = rough
    for done in range(_ROUNDS if surveys else 0):
        progress(done / _ROUNDS, f"Self-training, round {done + 1} of {_ROUNDS}")
        if done:
            priors = rough if run.settings.svm.has_clades else None
            fits = fit_level0(Fitting(run.roughly(), surveys, priors, fits), silent)
        surveys = [_relabelled(run, survey, fits) for survey in surveys]
    return surveys


def held_out_predictors(run: Run, survey: Survey, fits: CrossFitted[Level0]) -> list[Predictor]:
    """By fold, with the organism's own composition and genetic code even while an ancestor serves it."""
    predictors = []
    for fit in fits.without:
        node = fit.nodes[run.serving(survey.organism, fit)]
        if not fit.find(GeneStructure):  # A base model of site SVMs alone.
            naive = GeneStructure({node.name: GeneParameters.naive(survey.stops)}, PASS_SETTINGS)
            usual = {signal: own.typical for member in fit.members for signal, own in member.signals.items()}
            fit, node = replace(fit, members=[*fit.members, naive]), replace(node, signal_weights=usual)
        own = replace(node, composition=survey.composition, stops=survey.stops)
        predictors.append(Predictor(fit, own, run.base.generalizer if run.base else None))
    return predictors


def _relabelled(run: Run, survey: Survey, fits: CrossFitted[Level0]) -> Survey:
    """With the genes that the models find, made to pass through the known sites."""
    predictors = held_out_predictors(run, survey, fits)

    def relabel(sample: Sample) -> Sample:
        predictor, candidates = predictors[sample.fold], find_candidates(sample.batch)
        known = candidates.among(sample.known)
        scoring = predictor.in_context(sample.batch, candidates, known * np.float32(_KNOWN_SITE_SUPPORT))
        real = known | (predictor.stacked_log_odds(scoring) > 0)
        segments, _ = scoring.context.parse.segments(_LEAST_SEGMENT_PROBABILITY)
        return sample._replace(real=candidates.take(real), segments=segments)

    samples = list(threaded_map(relabel, survey.samples, run.threads))
    if len({kind for sample in samples for kind in sample.real.kind.tolist()}) < len(KINDS):
        raise DataError(
            f"No intron could be found in the {survey.bases:,.0f} bases of {survey.organism}, so there is "
            "nothing to adapt to. Give more of its genome, or some known introns."
        )
    return replace(survey, samples=samples)
