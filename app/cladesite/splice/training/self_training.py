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
from cladesite.splice.structure.grammar import IS_CODING, Segments
from cladesite.splice.structure.parameters import GeneParameters
from cladesite.splice.structure.settings import PASS_SETTINGS
from cladesite.splice.surveys.run import Fitting, Run
from cladesite.splice.surveys.survey import Sample, Survey
from cladesite.splice.training.level0 import fit_level0

_ROUNDS = 5
_NO_DOUBTS, _DOUBTS, _CERTAINTY = [0.0] * _ROUNDS, [3.0, 2.0, 1.5, 1.0, 1.0], [100.0] * _ROUNDS
"""What each round takes from every site's evidence. Else chance introns would be learnt as real."""
_FEW_INTRONS, _NO_INTRONS = 150, 25
"""Sites in a million coding bases, under the first round's doubt. Yeast has 70, and bacteria up to 11."""
_LEAST_CODING_SHARE = 0.4
"""Genomes that have lost most of their introns are compact."""
_PROBED_SAMPLES = 4
_KNOWN_SITE_SUPPORT = 30
"""Enough that genes are all but forced to use the site."""
_LEAST_SEGMENT_PROBABILITY = 0.01


def self_train(
    run: Run, surveys: list[Survey], rough: CrossFitted[Level0], progress: Progress
) -> list[Survey]:
    """The surveys with their genes filled in. Each fold is labelled by models that never saw it."""
    surveys = list(surveys)
    fits, doubts = (
        rough,
        [_DOUBTS if _has_few_introns(run, survey, rough) else _NO_DOUBTS for survey in surveys],
    )
    for done in range(_ROUNDS if surveys else 0):
        progress(done / _ROUNDS, f"Self-training, round {done + 1} of {_ROUNDS}")
        if done:
            priors = rough if run.settings.svm.has_clades else None
            fits = fit_level0(Fitting(run.roughly(), surveys, priors, fits), silent)
        for number, survey in enumerate(surveys):
            surveys[number] = survey = _relabelled(run, survey, fits, doubts[number][done])
            if doubts[number] is _DOUBTS and _site_density(survey) < _NO_INTRONS:
                doubts[number] = _CERTAINTY
                surveys[number] = _with_note(_relabelled(run, survey, fits, _CERTAINTY[done]))
    return surveys


def _has_few_introns(run: Run, survey: Survey, fits: CrossFitted[Level0]) -> bool:
    """Few that survive doubt. A chance GT and AG that join two open frames seldom do."""
    if survey.source.introns or not all(
        len(find_candidates(survey.samples[0].batch).of_kind(kind).kind) for kind in range(len(KINDS))
    ):
        return False
    probe = replace(survey, samples=survey.samples[:: -(-len(survey.samples) // _PROBED_SAMPLES)])
    return _site_density(_relabelled(run, probe, fits, _DOUBTS[0])) < _FEW_INTRONS


def _site_density(survey: Survey) -> float:
    """Real sites in a million coding bases."""
    exons = Segments.joined(
        [sample.segments.take(IS_CODING[sample.segments.lane]) for sample in survey.samples]
    )
    coding = exons.weight @ (exons.stop - exons.start)
    if coding < _LEAST_CODING_SHARE * sum(sample.batch.bases for sample in survey.samples):
        return np.inf
    return 1e6 * sum(len(sample.real.kind) for sample in survey.samples) / coding


def _with_note(survey: Survey) -> Survey:
    note = (
        "Its genes are dense, and show no more introns than chance would, as in a bacterium or an organelle. "
        "So the model learnt that it has next to none."
    )
    return replace(survey, source=survey.source._replace(notes=[*survey.source.notes, note]))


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


def _relabelled(run: Run, survey: Survey, fits: CrossFitted[Level0], doubt: float) -> Survey:
    """With the genes that the models find, made to pass through the known sites."""
    predictors = held_out_predictors(run, survey, fits)

    def relabel(sample: Sample) -> Sample:
        predictor, candidates = predictors[sample.fold], find_candidates(sample.batch)
        known = candidates.among(sample.known)
        scoring = predictor.in_context(
            sample.batch, candidates, known * np.float32(_KNOWN_SITE_SUPPORT) - np.float32(doubt)
        )
        real = known | (predictor.stacked_log_odds(scoring) > 0)
        segments, _ = scoring.context.parse.segments(_LEAST_SEGMENT_PROBABILITY)
        return sample._replace(real=candidates.take(real), segments=segments)

    samples = list(threaded_map(relabel, survey.samples, run.threads))
    if not doubt and len({kind for sample in samples for kind in sample.real.kind.tolist()}) < len(KINDS):
        raise DataError(
            f"No intron could be found in the {survey.bases:,.0f} bases of {survey.organism}, so there is "
            "nothing to adapt to. Give more of its genome, or some known introns."
        )
    return replace(survey, samples=samples)
