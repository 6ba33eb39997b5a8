"""The examples of several related tasks, and one SVM fitted to some of them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.settings import MultitaskSettings
from cladesite.qp.problem import Features, Problem, Solution
from cladesite.qp.solver import solve

_MOST_RELIEF, _POSITIVES_FOR_HALF = 0.2, 120


@dataclass(frozen=True)
class Tasks:
    features: Features
    tree: Phylogeny
    names: list[str]
    """Each task's node of the tree."""
    rows: np.ndarray
    """The examples in use, as rows of `features`. The arrays below have one entry for each."""
    labels: np.ndarray
    task: np.ndarray
    """Index into `names`."""
    groups: np.ndarray
    """Examples of one task and group, such as a gene, stay in one fold."""
    private: np.ndarray | None = None
    """By row of `features`: marks the examples that only their own task learns from, and no clade."""

    @property
    def present(self) -> list[str]:
        """The tasks that have examples."""
        return [self.names[task] for task in np.flatnonzero(np.bincount(self.task))]

    def take(self, chosen: np.ndarray) -> "Tasks":
        arrays = {name: getattr(self, name)[chosen] for name in ("rows", "labels", "task", "groups")}
        return replace(self, **arrays)

    def only(self, names: Collection[str]) -> "Tasks":
        chosen = np.array([name in names for name in self.names])[self.task]
        return self.take(
            chosen & ~self.private[self.rows] if len(names) > 1 and self.private is not None else chosen
        )


@dataclass(eq=False)
class Fit:
    weights: np.ndarray
    bias: float
    details: dict[str, Any] = field(default_factory=dict)
    """How it was fitted, as plain values."""
    coefficients: np.ndarray | None = None
    """The dual solution, from which a similar fit to the same examples can start."""
    seen: tuple[np.ndarray, np.ndarray] | None = None
    """The rows that it was fitted to, and their margins with relief."""

    def margins(self, tasks: Tasks) -> np.ndarray:
        return tasks.features.dot(tasks.rows, self.weights) + self.bias

    def head_start(self, tasks: Tasks) -> np.ndarray:
        """The margins that a child starts from."""
        if not self.seen:
            return self.margins(tasks)
        rows, seen = self.seen
        places = np.searchsorted(rows[:-1], tasks.rows)
        margins, new = seen[places], rows[places] != tasks.rows
        margins[new] = self.margins(tasks.take(new)) if new.any() else 0
        return margins


def fit_svm(
    tasks: Tasks, cost: float, prior: Fit | None, settings: MultitaskSettings, seed: int, warm: Fit | None
) -> Fit:
    """One SVM for all these examples, drawn towards the prior's weights."""
    offsets = prior.head_start(tasks) if prior else 0.0
    problem = Problem(tasks.features, tasks.rows, tasks.labels, cost, offsets)
    solution = solve(problem, settings.solver, settings.tolerance, seed, warm.coefficients if warm else None)
    weights, bias = solution.weights[0], solution.bias
    if prior:
        weights, bias = weights + prior.weights, bias + prior.bias
    # Without relief, every level down the tree bends again to the same few hard examples.
    relieved = solution.margins + _relief(tasks, settings) * solution.coefficients / cost
    details = describe(problem, solution) | ({"relief": settings.relief} if settings.has_clades else {})
    return Fit(weights, bias, details, solution.coefficients, (tasks.rows, relieved))


def _relief(tasks: Tasks, settings: MultitaskSettings) -> float | np.ndarray:
    """Unless it is set, only small tasks get much: a large one has too many hard examples to bend to each."""
    if settings.relief is not None:
        return settings.relief
    positives = np.bincount(tasks.task, tasks.labels)[tasks.task]
    return _MOST_RELIEF / (1 + (positives / _POSITIVES_FOR_HALF) ** 2)


def describe(problem: Problem, solution: Solution) -> dict[str, Any]:
    return {
        "solver": solution.solver,
        "cost": problem.cost,
        "examples": len(problem.rows),
        "positives": int(problem.labels.sum()),
        "objective": solution.objective,
        "gap": solution.gap,
        "converged": solution.converged,
    }
