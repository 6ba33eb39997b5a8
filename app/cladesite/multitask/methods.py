"""The one entry to the five methods."""

from dataclasses import replace

from cladesite.errors import UsageError
from cladesite.multitask.coupled import fit_multikernel, fit_pairwise
from cladesite.multitask.selection import COSTS, Fits, Fold, best_choice, node_costs, split_folds
from cladesite.multitask.settings import DEFAULT_COST, MultitaskSettings
from cladesite.multitask.tasks import Tasks
from cladesite.multitask.top_down import fit_top_down, plan
from cladesite.progress import Progress, in_portions, portion, silent

_COUPLED = {"multikernel": fit_multikernel, "pairwise": fit_pairwise}
_COUPLINGS = {
    "hierarchical": ("relief", (0.0, 0.08, 0.15, 0.25)),
    "multikernel": ("reach", (0.5, 1.0, 2.0, 4.0)),
    "pairwise": ("ridge", (0.3, 0.1, 0.03)),
}
_SEARCH_SHARE = 0.9  # of the work, when costs are cross-validated


def fit_tasks(
    tasks: Tasks,
    settings: MultitaskSettings,
    seed: int = 0,
    base: Fits | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Fits:
    """A model for each task and, with the hierarchical method, for each clade that holds one.

    The nodes of `base` are kept, and serve as priors for the new ones.
    """
    if base and not settings.has_clades:
        raise UsageError(f"The {settings.method} method has no clades, so it cannot add to a stored model.")
    base = base or {}
    search, final = portion(progress, 0, _SEARCH_SHARE), portion(progress, _SEARCH_SHARE, 1)
    if settings.cost == "per-node":
        levels = plan(tasks.tree, tasks.present, settings.method, base)
        steps = [step for level in levels for step in level]
        costs = node_costs(tasks, steps, settings, seed, base, threads, search)
        return fit_top_down(tasks, levels, costs, settings, seed, base, {}, threads, final)
    if settings.cost == "cv":
        settings, progress = _cross_validated(tasks, settings, seed, base, threads, search), final
    return _fit(tasks, settings, seed, base, {}, threads, progress)


def _fit(
    tasks: Tasks,
    settings: MultitaskSettings,
    seed: int,
    base: Fits,
    warm: Fits,
    threads: int | None = 1,
    progress: Progress = silent,
) -> Fits:
    cost = float(settings.cost)
    if settings.method in _COUPLED:
        return _COUPLED[settings.method](tasks, cost, settings, seed, warm, progress)
    levels = plan(tasks.tree, tasks.present, settings.method, base)
    return fit_top_down(
        tasks, levels, dict.fromkeys(tasks.tree.parent, cost), settings, seed, base, warm, threads, progress
    )


def _cross_validated(
    tasks: Tasks, settings: MultitaskSettings, seed: int, base: Fits, threads: int | None, progress: Progress
) -> MultitaskSettings:
    """The settings with the best cost and then, at that cost, the best strength of coupling."""
    folds = split_folds(tasks, seed)
    relief_is_set = settings.has_clades and settings.relief is not None
    searches_coupling = settings.method in _COUPLINGS and not relief_is_set
    grids = [("cost", COSTS), *([_COUPLINGS[settings.method]] if searches_coupling else [])]

    def fit(fold: Fold, choice: MultitaskSettings, warm: Fits) -> Fits:
        return _fit(fold.training, choice, seed, base, warm)

    best = replace(settings, cost=DEFAULT_COST, relief=settings.relief or 0.0)
    for (name, values), share in in_portions(grids, progress):
        choices = [replace(best, **{name: value}) for value in values]  # type: ignore[arg-type]
        best, _ = best_choice(choices, best, fit, folds, threads, share)
    return best
