"""Solving by working sets, as SVMLight does: a back end moves a few examples, and the rest stay fixed."""

import numpy as np

from cladesite.qp import Solver, coordinate, osqp
from cladesite.qp.problem import Problem, Solution, Subproblem, balanced

_MOST_ROUNDS = 50  # for each working set's worth of examples
_PATIENCE = 10  # rounds that bring the dual no higher, before rounding errors are taken to have won
_NEAR = 0.15  # an example this close to the margin may come to matter within a round
_NEGLIGIBLE = 0.01  # an objective so small that the prior was all but right


class _Iterate:
    """Feasible coefficients, and all that follows from them."""

    def __init__(self, problem: Problem, start: np.ndarray | None) -> None:
        self.problem = problem
        self.tasks = np.broadcast_to(problem.tasks, len(problem.rows))
        self.signs = np.where(problem.labels, 1.0, -1.0)
        self.lower, self.upper = problem.cost * (problem.labels - 1.0), problem.cost * problem.labels
        self.coefficients = np.zeros(len(self.signs))
        self.weights = np.zeros((len(problem.similarity), problem.features.dimension), np.float32)
        self.move(self.coefficients if start is None else balanced(np.clip(start, self.lower, self.upper)))

    def move(self, steps: np.ndarray) -> None:
        problem = self.problem
        self.coefficients = self.coefficients + steps
        for task in np.unique(self.tasks[steps != 0]):
            own = (self.tasks == task) & (steps != 0)
            change = problem.features.combine(problem.rows[own], steps[own])
            self.weights += np.outer(problem.similarity[task].astype(np.float32), change)
        outputs = np.zeros(len(steps))
        for task in np.flatnonzero(self.weights.any(axis=1)):
            own = self.tasks == task
            outputs[own] = problem.features.dot(problem.rows[own], self.weights[task])

        unbiased = self.signs - problem.offsets - outputs
        self.bias = _best_bias(unbiased, int(problem.labels.sum()))
        self.residuals = unbiased - self.bias
        self.penalty = float(np.sum(self.coefficients * outputs)) / 2
        self.primal = self.penalty + problem.cost * float(np.maximum(self.signs * self.residuals, 0).sum())
        self.dual = self.penalty + float(np.sum(self.coefficients * unbiased))

    @property
    def gap(self) -> float:
        return self.primal - self.dual

    def enough(self, tolerance: float) -> float:
        """The gap to aim for. It bounds the error in w, so it is tighter for a small w with no prior."""
        scale = self.primal
        if not np.any(self.problem.offsets):
            scale = np.clip(10 * self.penalty, scale / 20, scale)
        return tolerance * max(scale, min(self.problem.cost, _NEGLIGIBLE))

    def working_set(self, size: int, slack: float, random: np.random.Generator) -> np.ndarray:
        """Examples that would rise and examples that would fall, for one cannot move without the other.

        They are drawn at random: the worst violators are so alike that choosing them makes a solver zigzag.
        """
        chosen = np.zeros(len(self.residuals), bool)
        for direction, limit in ((1, self.upper), (-1, self.lower)):
            urge, room = direction * self.residuals, direction * (limit - self.coefficients)
            near = random.permutation(np.flatnonzero((room > slack) & (urge > -_NEAR)))
            violators_first = np.argsort(urge[near] < 0, kind="stable")
            chosen[near[violators_first[: size // 2]]] = True
        return np.flatnonzero(chosen)

    def subproblem(self, chosen: np.ndarray) -> Subproblem:
        return Subproblem(
            self.problem.features.vectors(self.problem.rows[chosen]),
            self.tasks[chosen],
            self.problem.similarity,
            self.residuals[chosen],
            self.lower[chosen] - self.coefficients[chosen],
            self.upper[chosen] - self.coefficients[chosen],
        )


def solve(
    problem: Problem, solver: Solver, tolerance: float, seed: int = 0, start: np.ndarray | None = None
) -> Solution:
    """Improve the coefficients `start`, or zeros, until the relative duality gap is within `tolerance`.

    `auto` gives OSQP the problems that fit into one of its working sets.
    """
    small = len(problem.rows) <= osqp.WORKING_SET_SIZE
    backend = osqp if solver == "osqp" or (solver == "auto" and small) else coordinate
    size = backend.working_set_size(problem.features.row_size)
    random = np.random.default_rng(seed)
    now = _Iterate(problem, start)
    duals, most_rounds = [now.dual], _MOST_ROUNDS * (len(problem.rows) // size + 1)
    while now.gap > now.enough(tolerance) and len(duals) <= most_rounds:
        chosen = now.working_set(size, tolerance * min(problem.cost, 1) / 100, random)
        if not len(chosen) or len(duals) > np.argmax(duals) + _PATIENCE:
            break
        steps = np.zeros(len(problem.rows))
        aim = max(now.gap / 20, now.enough(tolerance))
        steps[chosen] = backend.best_steps(now.subproblem(chosen), aim, random)
        now.move(steps)
        duals.append(now.dual)

    gap = max(now.gap, 0) / max(now.primal, min(problem.cost, _NEGLIGIBLE))
    margins = now.signs - now.residuals
    return Solution(
        now.weights, now.bias, now.coefficients, margins, now.primal, gap, gap <= tolerance, backend.NAME
    )


def _best_bias(residuals: np.ndarray, positives: int) -> float:
    """The bias with the least hinge loss: the slope of that loss rises by one at each residual."""
    if positives == 0:
        return float(residuals.min(initial=0))
    if positives == len(residuals):
        return float(residuals.max(initial=0))
    ordered = np.partition(residuals, positives)
    return float(ordered[:positives].max() + ordered[positives]) / 2
