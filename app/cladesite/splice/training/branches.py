"""Fitting branch points to the real acceptors of surveyed genomes."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.splice.batch import strand_windows
from cladesite.splice.branch import REACH, BranchPoint
from cladesite.splice.dna import ACCEPTOR
from cladesite.splice.predictor import Level0
from cladesite.splice.training.descent import fit_down_the_tree
from cladesite.splice.training.run import Run
from cladesite.splice.training.survey import FOLDS, Survey

_MOST_SITES, _MOST_SITES_IN_A_CLADE = 1000, 100


def cross_fit_branches(
    run: Run, surveys: list[Survey], bases: list[Level0] | None
) -> list[dict[str, BranchPoint]]:
    """By node: those that never saw each fold, and last those that saw all."""
    acceptors = {survey.organism: _acceptors(survey, run.settings.seed) for survey in surveys}

    def fit(fold: int) -> dict[str, BranchPoint]:
        old = bases[fold].nodes if bases else {}
        priors = {name: node.branch for name, node in old.items() if node.branch}
        seen = {organism: windows[folds != fold] for organism, (windows, folds) in acceptors.items()}
        return fit_down_the_tree(run, seen, priors, partial(_adapted, seen))

    return list(threaded_map(fit, range(FOLDS + 1), run.threads))


def _adapted(windows: Mapping[str, np.ndarray], prior: BranchPoint | None, members: list[str]) -> BranchPoint:
    most = _MOST_SITES if len(members) == 1 else _MOST_SITES_IN_A_CLADE
    return (prior or BranchPoint.naive()).adapted([windows[member][:most] for member in members])


def _acceptors(survey: Survey, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Their windows and folds, in random order."""
    windows = [strand_windows(s.batch, s.real.of_kind(ACCEPTOR), REACH, 0) for s in survey.samples]
    folds = np.repeat([sample.fold for sample in survey.samples], list(map(len, windows)))
    order = np.random.default_rng(seed).permutation(len(folds))
    return np.vstack(windows)[order], folds[order]
