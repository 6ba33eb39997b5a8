"""The methods that learn all tasks at once, coupled by their similarity: MultiKernel and Pairwise."""

from collections.abc import Mapping

import numpy as np

from cladesite.multitask.settings import MultitaskSettings
from cladesite.multitask.similarity import task_similarity
from cladesite.multitask.tasks import Fit, Tasks, describe, fit_svm
from cladesite.progress import Progress, silent
from cladesite.qp.problem import Problem
from cladesite.qp.solver import solve

_MOST_SWEEPS = 1_000


def fit_multikernel(
    tasks: Tasks,
    cost: float,
    settings: MultitaskSettings,
    seed: int,
    warm: Mapping[str, Fit],
    progress: Progress = silent,
) -> dict[str, Fit]:
    """One SVM whose kernel is multiplied by the similarity of the two examples' tasks."""
    names = tasks.present
    similarity = task_similarity(tasks.tree, names, settings)
    task = np.unique(tasks.task, return_inverse=True)[1]
    problem = Problem(tasks.features, tasks.rows, tasks.labels, cost, 0.0, task, similarity)
    progress(0, "Multitask-kernel SVM")
    start = warm[names[0]].coefficients if warm else None
    solution = solve(problem, settings.solver, settings.tolerance, seed, start)
    details = describe(problem, solution) | {"reach": settings.reach}
    return {
        name: Fit(weights, solution.bias, details, solution.coefficients)
        for name, weights in zip(names, solution.weights, strict=True)
    }


def pairwise_penalty(similarity: np.ndarray, ridge: float) -> np.ndarray:
    """The matrix M = 2L + λI of the penalty ½ Σ Mᵢⱼ wᵢ·wⱼ, with L the Laplacian of the similarities.

    The similarities are scaled to give M a mean diagonal of 1, so that C means what it does elsewhere.
    """
    laplacian = np.diag(similarity.sum(axis=1)) - similarity
    if not laplacian.any():
        return np.eye(len(similarity))
    return (1 - ridge) * laplacian / laplacian.diagonal().mean() + ridge * np.eye(len(similarity))


def fit_pairwise(
    tasks: Tasks,
    cost: float,
    settings: MultitaskSettings,
    seed: int,
    warm: Mapping[str, Fit],
    progress: Progress = silent,
) -> dict[str, Fit]:
    """Fit each task in turn with a blend of the others as its prior, until the weights settle."""
    names = tasks.present
    penalty = pairwise_penalty(task_similarity(tasks.tree, names, settings), settings.ridge)
    parts = [tasks.only([name]) for name in names]
    fits = [warm.get(name) or Fit(np.zeros(tasks.features.dimension, np.float32), 0.0) for name in names]
    # A change of d in a sweep leaves about d / ridge to come, and the objective is off by its square.
    settled = settings.ridge * settings.tolerance**0.5
    for _ in range(_MOST_SWEEPS):
        before = np.stack([fit.weights for fit in fits])
        weights = before.copy()
        for i, part in enumerate(parts):
            blend = np.where(np.arange(len(names)) == i, 0, -penalty[i] / penalty[i, i])
            prior = Fit(np.einsum("t,td->d", blend.astype(np.float32), weights), 0.0)
            fits[i] = fit_svm(part, cost / penalty[i, i], prior, settings, seed, fits[i])
            weights[i] = fits[i].weights
        change = float(np.sqrt(np.square(weights - before).sum() / (np.square(weights).sum() or 1)))
        if change <= settled:
            break
        progress(max(np.log(change) / np.log(settled), 0), "Pairwise SVMs")
    for fit in fits:
        converged = fit.details["converged"] and change <= settled
        fit.details |= {"cost": cost, "ridge": settings.ridge, "converged": converged}
    return dict(zip(names, fits, strict=True))
