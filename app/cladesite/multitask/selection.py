"""Choosing costs by cross-validation. Each fit along a grid starts from the one before it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.folds import assign_folds
from cladesite.evaluation.ranking import average_precision
from cladesite.multitask.settings import DEFAULT_COST, MultitaskSettings
from cladesite.multitask.tasks import Fit, Tasks, fit_svm
from cladesite.multitask.top_down import Step
from cladesite.progress import Progress, in_portions

COSTS = (0.01, 0.03, DEFAULT_COST, 0.2, 0.4, 1.0, 3.0)
FOLDS = 4
_PAST_THE_PEAK = 0.98

Fits = Mapping[str, Fit]
Choice = TypeVar("Choice")


class Fold(NamedTuple):
    number: int
    training: Tasks
    held_out: Tasks


def task_folds(labels: np.ndarray, task: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Each example's fold, with every task divided on its own.

    A task that is all one group gets -1 and is never held out: nothing would be left to learn it from.
    """
    folds = np.empty(len(labels), int)
    for number in np.unique(task):
        own = task == number
        dealt = assign_folds(labels[own], FOLDS, seed, groups[own])
        folds[own] = dealt if dealt.any() else -1
    return folds


def split_folds(tasks: Tasks, seed: int) -> list[Fold]:
    folds = task_folds(tasks.labels, tasks.task, tasks.groups, seed)
    return [Fold(i, tasks.take(folds != i), tasks.take(folds == i)) for i in range(FOLDS)]


def best_choice(
    choices: Sequence[Choice],
    default: Choice,
    fit: Callable[[Fold, Choice, Fits], Fits],
    folds: list[Fold],
    threads: int | None,
    progress: Progress,
) -> tuple[Choice, list[Fits]]:
    """The choice with the best mean held-out auPRC, and its fits for each fold. Ties go to the default.

    The search ends once it is clearly past the peak, which spares the highest costs, the slowest to fit.
    """

    def attempt(choice: Choice, warm: list[Fits], fold: Fold) -> tuple[Fits, float]:
        fits = fit(fold, choice, warm[fold.number])
        parts = {name: fold.held_out.only([name]) for name in fold.held_out.present}
        areas = [average_precision(part.labels, fits[name].margins(part)) for name, part in parts.items()]
        return fits, float(np.nansum(areas))

    fits: list[Fits] = [{} for _ in folds]
    best_area, best = -1.0, (default, fits)
    for done, choice in enumerate(choices):
        progress(done / len(choices), "Cross-validating the cost")
        results = list(threaded_map(partial(attempt, choice, fits), folds, threads))
        fits, area = [fitted for fitted, _ in results], round(sum(area for _, area in results), 9)
        if area > best_area or (area == best_area and choice == default):
            best_area, best = area, (choice, fits)
        elif area < _PAST_THE_PEAK * best_area and done >= choices.index(default):
            break
    return best


def node_costs(
    tasks: Tasks,
    steps: Sequence[Step],
    settings: MultitaskSettings,
    seed: int,
    base: Fits,
    threads: int | None,
    progress: Progress,
) -> dict[str, float]:
    """A cost for each step, chosen top-down. Each fold has ancestors that never saw its examples."""
    folds = split_folds(tasks, seed)
    ancestors = [dict(base) for _ in folds]

    def fit(step: Step, fold: Fold, cost: float, warm: Fits) -> Fits:
        prior = step.prior_in(ancestors[fold.number])
        fitted = fit_svm(fold.training, cost, prior, settings, seed, warm.get(step.nodes[0]))
        return dict.fromkeys([*step.nodes, *step.members], fitted)

    costs = {}
    for step, share in in_portions(steps, progress):
        own = [Fold(i, training.only(step.members), held.only(step.members)) for i, training, held in folds]
        costs[step.nodes[0]], fits = best_choice(COSTS, DEFAULT_COST, partial(fit, step), own, threads, share)
        for known, fold_fits in zip(ancestors, fits, strict=True):
            known |= {node: fold_fits[node] for node in step.nodes}
    return costs
