"""Fitting a stack, so that every level learns from predictions for rows that the level below never saw."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController, threadpool_limits

from cladesite.compiled import threaded_map
from cladesite.progress import Progress, portion, silent
from cladesite.stacking.catalogue import LEARNERS
from cladesite.stacking.combining import fit_combiners
from cladesite.stacking.examples import Examples
from cladesite.stacking.learners.linear import fit_or_prior
from cladesite.stacking.plan import SCALE_SENSITIVE_LEARNERS, Plan, PlannedMember
from cladesite.stacking.relevance import relevance_scales
from cladesite.stacking.sampling import folds_for, sampled
from cladesite.stacking.stack import FittedMember, Outputs, Stack
from cladesite.stacking.views import Views, attributes_of, having, side_by_side

_LEAST_RANGE = 1e-6
ViewMaker = Callable[[np.ndarray], Views]
"""The views of all rows, given a mask of the rows whose labels features may be made from."""


class HeldOut(NamedTuple):
    """What each member, and the stack, said about rows that it had not learnt from."""

    rows: np.ndarray
    outputs: Outputs
    answered: dict[str, np.ndarray]
    """For each level-0 member, which of those rows it did not abstain on."""


class _Round(NamedTuple):
    """Level 0 learns from the `known` rows and predicts the `held` ones."""

    views: Views
    known: np.ndarray
    held: np.ndarray


class _Rounds(NamedTuple):
    trials: list[_Round]
    """One for each fold, whose members are used only to predict it."""
    final: _Round
    """Its members are kept. It knows all rows, or with the split `half`, half of them."""

    @property
    def all(self) -> list[_Round]:
        return [*self.trials, self.final]


def fit_stack(
    plan: Plan,
    make_views: ViewMaker,
    targets: np.ndarray,
    groups: ArrayLike | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> tuple[Stack, HeldOut]:
    """`targets` is (rows, classes) of truth values, with at least one class a row."""
    folds = folds_for(targets, plan.folds, plan.seed, groups)

    def knowing(known: np.ndarray) -> _Round:
        return _Round(make_views(known), known, ~known)

    if plan.split == "half":
        rounds = _Rounds([], knowing(folds_for(targets, 2, plan.seed, groups) == 0))
    else:
        rounds = _Rounds(
            [knowing(folds != fold) for fold in np.unique(folds)], knowing(np.ones(len(folds), bool))
        )
    # A row has a view if it had it when it was held out.
    views = {
        name: view._replace(present=np.any([each.views[name].present & each.held for each in rounds.all], 0))
        for name, view in rounds.final.views.items()
    }
    prior = targets.mean(0)
    outputs = {member.name: np.tile(prior, (len(targets), 1)) for member in plan.members}
    with one_thread():
        members = _fit_level0(plan, rounds, targets, outputs, threads, portion(progress, 0, 0.95))
        progress(0.95, "weighing the members")
        combiners = fit_combiners(plan, views, targets, folds, outputs)
    rows = np.flatnonzero(np.any([each.held for each in rounds.all], axis=0))
    answered = {member.name: having(views, member.views)[rows] for member in plan.members}
    held_out = HeldOut(rows, {name: output[rows] for name, output in outputs.items()}, answered)
    return Stack(plan, members, combiners, prior), held_out


def one_thread() -> threadpool_limits:
    """Sums must not depend on the number of threads. The limit reaches only libraries that are loaded."""
    import scipy.linalg  # noqa: F401
    import sklearn.ensemble  # noqa: F401

    return threadpool_limits(1)


def _fit_level0(
    plan: Plan,
    rounds: _Rounds,
    targets: np.ndarray,
    outputs: Outputs,
    threads: int | None,
    progress: Progress,
) -> dict[str, FittedMember]:
    """Fills `outputs` with held-out predictions, and returns the members of the final round."""
    libraries = ThreadpoolController()

    def fit(task: tuple[_Round, PlannedMember]) -> FittedMember:
        (views, known, held), member = task
        # OpenMP's limit holds only in the thread that sets it.
        with libraries.limit(limits=1, user_api="openmp"):
            fitted = _fit_member(plan, member, views, targets, known)
        if len(rows := np.flatnonzero(held & having(views, member.views))):
            outputs[member.name][rows] = fitted.predict(side_by_side(views, member.views, rows))
        return fitted

    tasks = list(product(rounds.all, plan.members))
    members = {}
    for done, fitted in enumerate(threaded_map(fit, tasks, threads)):
        fitted_in, member = tasks[done]
        if fitted_in is rounds.final:
            members[member.name] = fitted
        progress((done + 1) / len(tasks), f"fitting {member.name}")
    return members


def _fit_member(
    plan: Plan, member: PlannedMember, views: Views, targets: np.ndarray, known: np.ndarray
) -> FittedMember:
    """A member of several views learns from the rows that have any of them."""
    usable = known & np.any([views[name].present for name in member.views], axis=0)
    rows = np.flatnonzero(usable if usable.any() else known)
    examples = Examples.of(side_by_side(views, member.views, rows), targets[rows], plan.seed)
    columns = np.flatnonzero(np.ptp(examples.features, axis=0) > _LEAST_RANGE)
    examples = replace(examples, attributes=attributes_of(views, member.views)).with_columns(columns)
    stretched = member.learner in SCALE_SENSITIVE_LEARNERS and len(columns)
    scales = relevance_scales(examples) if stretched else np.ones(len(columns), np.float32)
    examples = sampled(replace(examples, features=examples.features * scales), plan.sampling)
    return FittedMember(columns, scales, fit_or_prior(LEARNERS[member.learner], examples))
