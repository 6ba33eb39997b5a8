"""Calibrating a node's site models on sequence that they never saw."""

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.calibration import fit_platt, summed_log_loss
from cladesite.splice.batch import find_candidates
from cladesite.splice.branch import BranchPoint
from cladesite.splice.dna import ACCEPTOR, KINDS
from cladesite.splice.nodes import NodeModel
from cladesite.splice.predictor import site_signals
from cladesite.splice.tally import Tally
from cladesite.splice.training.site_models import Svms
from cladesite.splice.training.survey import Sample, Survey

_CLADE_BASES = 250_000
"""How much of each of its organisms a clade is calibrated on."""
_TYPICAL_SITE_LINES = np.array([[4.0, 6.0]] * len(KINDS))
_TYPICAL_SIGNAL_LINES = np.array([[4.5, 10.5]] * len(KINDS))
_TYPICAL_CONTEXT_LINES = np.array([[0.9, -0.8]] * len(KINDS))
"""The pass alone is too sure of itself, and with no complete annotation nothing else corrects it."""
_LINE_PRIOR_STRENGTH = 0.1
_BRANCH_WEIGHTS = np.array([0, 0.04, 0.08, 0.12, 0.16], np.float32)
"""Fungi take the high ones; where the motif is faint, as in nematodes, it adds only noise."""
_TYPICAL_BRANCH_WEIGHT, _BRANCH_PRIOR_STRENGTH = 0.04, 1000.0


def judged_samples(node: str, members: list[Survey]) -> list[Sample]:
    """All of an organism's samples; for a clade, a like amount from each of its organisms."""
    if members[0].organism == node:
        return members[0].samples
    chosen = []
    for survey in members:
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
    node: str,
    members: list[Survey],
    svms: list[Svms],
    branches: list[dict[str, BranchPoint]],
    above: NodeModel | None,
    threads: int | None,
) -> NodeModel:
    samples = judged_samples(node, members)
    scorers = {
        fold: {kind: own.scorer(node) for kind, own in svms[fold].items()}
        for fold in {s.fold for s in samples}
    }

    def tallied(sample: Sample) -> tuple[list[Tally], np.ndarray]:
        candidates = find_candidates(sample.batch)
        real, kind = candidates.among(sample.real), candidates.kind
        margins, signals, branch = site_signals(
            scorers[sample.fold], branches[sample.fold][node], sample.batch, candidates
        )
        scores = margins, *(signals + weight * branch for weight in _BRANCH_WEIGHTS)
        canonical = np.bincount(kind[~candidates.is_gc_donor(sample.batch)], minlength=len(KINDS))
        return [Tally.of(kind, real, own, sample.weight) for own in scores], sample.weight * canonical

    tallies, canonical = zip(*threaded_map(tallied, samples, threads), strict=True)
    whole, *signals = map(Tally.total, zip(*tallies, strict=True))
    real = whole.real + 0.5
    base_rate = real / (np.sum(canonical, axis=0) + 1)
    log_density = np.log(real / (2 * sum(sample.weight * sample.batch.bases for sample in samples)))
    least_weight = min(sample.weight for sample in samples)
    strength = _LINE_PRIOR_STRENGTH * least_weight
    # A relative's lines hold for the likelihood ratio; how common real sites are is this node's own.
    site_prior = _raised(above.site_line, -np.log(above.base_rate)) if above else _TYPICAL_SITE_LINES
    signal_prior = above.signal_line if above else _TYPICAL_SIGNAL_LINES
    site_line = _fitted_lines(whole, _raised(site_prior, np.log(base_rate)), strength)
    lines = [_fitted_lines(own, _raised(signal_prior, log_density), strength) for own in signals]
    losses = [_acceptor_loss(*pair) / least_weight for pair in zip(signals, lines, strict=True)]
    departures = _BRANCH_WEIGHTS - (above.branch_weight if above else _TYPICAL_BRANCH_WEIGHT)
    best = np.argmin(losses + _BRANCH_PRIOR_STRENGTH * departures**2)
    signal_line = _raised(lines[best], -log_density)

    shares = np.mean([survey.composition / max(survey.composition.sum(), 1) for survey in members], axis=0)
    composition = (shares * sum(survey.composition.sum() for survey in members)).astype(np.float32)
    context_line = above.context_line if above else _TYPICAL_CONTEXT_LINES
    return NodeModel(composition, site_line, base_rate, signal_line, context_line, _BRANCH_WEIGHTS[best])


def _acceptor_loss(tally: Tally, lines: np.ndarray) -> float:
    scores, labels, weights = tally.examples(ACCEPTOR)
    return summed_log_loss(np.polyval(lines[ACCEPTOR], scores), weights * labels, weights)


def _raised(lines: np.ndarray, by: np.ndarray) -> np.ndarray:
    return lines + np.outer(by, [0, 1])


def _fitted_lines(tally: Tally, priors: np.ndarray, strength: float) -> np.ndarray:
    return np.array(
        [fit_platt(*tally.examples(kind), tuple(prior), strength) for kind, prior in enumerate(priors)]
    )
