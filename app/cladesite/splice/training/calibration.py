"""Calibrating a node's site models on sequence that they never saw."""

from itertools import product

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.calibration import fit_platt, summed_log_loss
from cladesite.evaluation.folds import CrossFitted
from cladesite.splice.dna import KINDS
from cladesite.splice.features.batch import find_candidates
from cladesite.splice.grading.tally import Tally
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.surveys.survey import Sample, Survey

_CLADE_BASES = 250_000
"""How much of each of its organisms a clade is calibrated on."""
_MOST_IN_A_CLADE = 24
_TYPICAL_SITE_LINES = np.array([[4.0, 6.0]] * len(KINDS))
_TYPICAL_SIGNAL_LINES = np.array([[4.5, 10.5]] * len(KINDS))
_TYPICAL_LEVEL1_LINES = np.array([[0.9, -0.8]] * len(KINDS))
"""The pass alone is too sure of itself, and with no complete annotation nothing else corrects it."""
_LINE_PRIOR_STRENGTH = 0.1
_WEIGHT_PRIOR_STRENGTH = 1000.0


def judged_samples(node: str, members: list[Survey]) -> list[Sample]:
    """All of an organism's samples; for a clade, a like amount from each of its organisms."""
    if members[0].organism == node:
        return members[0].samples
    chosen = []
    for survey in members[:: -(-len(members) // _MOST_IN_A_CLADE)]:
        # Each clade starts at another sample, so that together they see more.
        start = len(members) % len(survey.samples)
        rotated = survey.samples[start:] + survey.samples[:start]
        before = np.cumsum([0, *(sample.batch.bases for sample in rotated[:-1])])
        chosen += [
            sample._replace(weight=1.0)
            for sample, bases in zip(rotated, before, strict=True)
            if bases < _CLADE_BASES
        ]
    return chosen


def calibrated_node(
    name: str, members: list[Survey], fits: CrossFitted[Level0], above: NodeModel | None, threads: int | None
) -> NodeModel:
    samples = judged_samples(name, members)
    shares = np.mean([survey.composition / max(survey.composition.sum(), 1) for survey in members], axis=0)
    composition = (shares * sum(survey.composition.sum() for survey in members)).astype(np.float32)
    signals = {signal: weight for member in fits.final.members for signal, weight in member.signals.items()}
    choices = product(*(np.array(weight.choices, np.float32).tolist() for weight in signals.values()))
    trials = [dict(zip(signals, weights, strict=True)) for weights in choices]
    uncalibrated = NodeModel(name, composition, signal_weights=dict.fromkeys(signals, 1))
    predictors = [Predictor(fit, uncalibrated) for fit in fits.without]

    def tallied(sample: Sample) -> tuple[list[Tally], np.ndarray]:
        candidates = find_candidates(sample.batch)
        real, kind = candidates.among(sample.real), candidates.kind
        scoring = predictors[sample.fold].signals(sample.batch, candidates)
        scores = scoring.margins, *map(scoring.summed_signal, trials)
        canonical = np.bincount(kind[~candidates.is_gc_donor(sample.batch)], minlength=len(KINDS))
        return [Tally.of(kind, real, own, sample.weight) for own in scores], sample.weight * canonical

    tallies, canonical = zip(*threaded_map(tallied, samples, threads), strict=True)
    margins, *sums = map(Tally.total, zip(*tallies, strict=True))
    real = margins.real + 0.5
    base_rate = real / (np.sum(canonical, axis=0) + 1)
    log_density = np.log(real / (2 * sum(sample.weight * sample.batch.bases for sample in samples)))
    least_weight = min(sample.weight for sample in samples)
    strength = _LINE_PRIOR_STRENGTH * least_weight
    # A relative's lines hold for the likelihood ratio; how common real sites are is this node's own.
    site_prior = _raised(above.site_line, -np.log(above.base_rate)) if above else _TYPICAL_SITE_LINES
    signal_prior = above.signal_line if above else _TYPICAL_SIGNAL_LINES
    site_line = _fitted_lines(margins, _raised(site_prior, np.log(base_rate)), strength)
    lines = [_fitted_lines(own, _raised(signal_prior, log_density), strength) for own in sums]

    usual = {signal: weight.typical for signal, weight in signals.items()} | (
        above.signal_weights if above else {}
    )
    departures = [sum((weight - usual[signal]) ** 2 for signal, weight in own.items()) for own in trials]
    losses = np.array(list(map(_loss, sums, lines))) / least_weight
    best = np.argmin(losses + _WEIGHT_PRIOR_STRENGTH * np.array(departures))
    level1_line = above.level1_line if above else _TYPICAL_LEVEL1_LINES
    signal_line = _raised(lines[best], -log_density)
    return NodeModel(name, composition, site_line, base_rate, trials[best], signal_line, level1_line)


def _loss(tally: Tally, lines: np.ndarray) -> float:
    by_kind = zip(lines, map(tally.examples, range(len(KINDS))), strict=True)
    return sum(
        summed_log_loss(np.polyval(line, scores), weights * labels, weights)
        for line, (scores, labels, weights) in by_kind
    )


def _raised(lines: np.ndarray, by: np.ndarray) -> np.ndarray:
    return lines + np.outer(by, [0, 1])


def _fitted_lines(tally: Tally, priors: np.ndarray, strength: float) -> np.ndarray:
    return np.array(
        [fit_platt(*tally.examples(kind), tuple(prior), strength) for kind, prior in enumerate(priors)]
    )
