"""Fitting level 1 to held-out level-0 outputs, and calibrating it down the tree."""

import numpy as np
from threadpoolctl import threadpool_limits

from cladesite.evaluation.calibration import fit_platt, sigmoid
from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.progress import Progress
from cladesite.splice.dna import KINDS
from cladesite.splice.stack.generalizer import Generalizer, fit_generalizer
from cladesite.splice.surveys.run import Run
from cladesite.splice.surveys.survey import FOLDS
from cladesite.splice.training.held_out import Rows

_MOST_ROWS = 400_000
_DECAY, _ANNOTATED = 30.0, 0.93
_FEW_SITES = 200
_ALWAYS_KEPT = 0.03
"""A decoy that the pass gives less probability is kept in proportion, and weighs the more."""
_LINE_PRIOR_STRENGTH = 30.0
_ROUNDS = 3
_UNANNOTATED = 0.03
"""The share of real sites that even a complete annotation lacks. They must not lower every probability."""


def cross_fit_generalizer(
    run: Run, features: list[str], parts: list[Rows], progress: Progress
) -> CrossFitted[Generalizer]:
    if not parts:
        return CrossFitted.of(lambda _: Generalizer.untrained(), FOLDS)
    rng = np.random.default_rng(run.settings.seed)
    # Intron-rich organisms count for more than others, but not in proportion.
    sites = np.array([part.real.sum() + _FEW_SITES for part in parts])
    weights = np.sqrt(sites.mean() / sites)
    rows = Rows.joined([_thinned(part, weight, rng) for part, weight in zip(parts, weights, strict=True)])
    rows = rows.take(np.sort(rng.permutation(len(rows.real))[:_MOST_ROWS]))

    def fit(fold: Fold) -> Generalizer:
        seen = rows.take(rows.fold != fold)
        if not seen.real.any():
            return Generalizer.untrained()
        return fit_generalizer(
            features,
            seen.features,
            seen.log_odds,
            seen.real,
            seen.weight,
            run.settings.seed,
            _DECAY,
            _ANNOTATED,
        )

    import scipy.optimize  # noqa: F401  Its BLAS must be loaded before it can be limited.

    # BLAS rounds differently with each number of threads.
    with threadpool_limits(1):
        return run.cross_fit(fit, progress, "Fitting level 1")


def _thinned(rows: Rows, weight: float, rng: np.random.Generator) -> Rows:
    chance = np.where(rows.real, 1, np.minimum(sigmoid(rows.log_odds) / _ALWAYS_KEPT, 1))
    weights = weight * rows.weight / rows.weight.min(initial=np.inf) / chance
    return rows._replace(weight=weights).take(rng.random(len(chance)) < chance)


def corrected(rows: Rows, generalizers: CrossFitted[Generalizer]) -> np.ndarray:
    """Each row's log-odds from the generalizer that never saw it."""
    log_odds = rows.log_odds.copy()
    for fold in range(FOLDS):
        log_odds[rows.fold == fold] += generalizers[fold].corrections(rows.features[rows.fold == fold])
    return log_odds


def calibration_lines(rows: Rows, log_odds: np.ndarray, prior: np.ndarray) -> np.ndarray:
    weight = rows.weight / rows.weight.min(initial=np.inf)
    kinds = [rows.kind == kind for kind in range(len(KINDS))]
    return np.array(
        [
            _line(log_odds[own], rows.real[own], weight[own], line)
            for own, line in zip(kinds, prior, strict=True)
        ]
    )


def _line(log_odds: np.ndarray, annotated: np.ndarray, weight: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """By expectation-maximization: an unannotated site counts as real by the chance that it is."""
    scores, labels, line = np.tile(log_odds, 2), np.repeat([True, False], len(log_odds)), prior
    for _ in range(_ROUNDS):
        real = np.where(annotated, 1, sigmoid(np.polyval(line, log_odds) + np.log(_UNANNOTATED)))
        weights = np.append(weight * real, weight * (1 - real))
        line = np.array(fit_platt(scores, labels, weights, tuple(prior), _LINE_PRIOR_STRENGTH))
    return line
