"""Solving by working sets, as SVMLight does: a back end moves a few examples, the rest stay fixed."""

from typing import Literal

import numpy as np

from cladesite.qp import coordinate, osqp
from cladesite.qp.problem import Problem, Solution, Subproblem, balanced

_MOST_ROUNDS = 10_000
_NEAR = 0.15  # an example this close to the margin may come to matter within a round
_PATIENCE = 10  # rounds that bring the dual no higher, before rounding errors are taken to have won
_NEGLIGIBLE = 0.01  # an objective so small that the prior was all but right


def solve(
    problem: Problem,
    solver: Literal["auto", "osqp", "coordinate"],
    tolerance: float,
    seed: int = 0,
    start: np.ndarray | None = None,
) -> Solution:
    """Improve the coefficients `start`, or zeros, until the relative duality gap is within `tolerance`.

    `auto` gives OSQP the problems that fit into one of its working sets.
    """
    features, rows, count = problem.features, problem.rows, len(problem.rows)
    small = count <= osqp.WORKING_SET_SIZE
    backend = osqp if solver == "osqp" or (solver == "auto" and small) else coordinate
    random = np.random.default_rng(seed)
    tasks = np.broadcast_to(problem.tasks, count)
    signs = np.where(problem.labels, 1.0, -1.0)
    lower, upper = np.minimum(signs * problem.cost, 0), np.maximum(signs * problem.cost, 0)
    coefficients = np.zeros(count) if start is None else balanced(np.clip(start, lower, upper))
    weights = _weights(problem, tasks, coefficients)
    duals: list[float] = []

    for round_number in range(_MOST_ROUNDS + 1):
        outputs = _outputs(problem, tasks, weights)
        residuals = signs - problem.offsets - outputs
        bias = _best_bias(residuals, int(problem.labels.sum()))
        residuals -= bias
        lowest, highest = lower - coefficients, upper - coefficients
        objective = np.sum(coefficients * outputs) / 2 + problem.cost * np.maximum(signs * residuals, 0).sum()
        gap = np.maximum(residuals * lowest, residuals * highest).sum()
        scale = max(objective, min(problem.cost, _NEGLIGIBLE))
        duals.append(np.sum(coefficients * (signs - problem.offsets - outputs / 2)))
        stalled = round_number - np.argmax(duals) >= _PATIENCE
        if gap <= tolerance * scale or stalled or round_number == _MOST_ROUNDS:
            break
        size, slack = backend.working_set_size(features.row_size), tolerance * min(problem.cost, 1) / 10
        chosen = _working_set(residuals, highest > slack, lowest < -slack, size, random)
        subproblem = Subproblem(
            features.vectors(rows[chosen]), tasks[chosen], problem.similarity,
            residuals[chosen], lowest[chosen], highest[chosen],
        )  # fmt: skip
        steps = np.zeros(count)
        steps[chosen] = backend.best_steps(subproblem, max(gap / 20, tolerance * scale), random)
        coefficients += steps
        weights += _weights(problem, tasks, steps)

    relative_gap = float(gap / scale)
    return Solution(
        weights,
        bias,
        coefficients,
        signs - residuals,
        float(objective),
        relative_gap,
        relative_gap <= tolerance,
        backend.NAME,
    )


def _weights(problem: Problem, tasks: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Each task's weights: the examples of all tasks, as far as they are similar."""
    weights = np.zeros((len(problem.similarity), problem.features.dimension), np.float32)
    for task, shares in enumerate(problem.similarity.astype(np.float32)):
        own = np.flatnonzero((tasks == task) & (coefficients != 0))
        weights += np.outer(shares, problem.features.combine(problem.rows[own], coefficients[own]))
    return weights


def _outputs(problem: Problem, tasks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    outputs = np.zeros(len(tasks))
    for task in np.flatnonzero(weights.any(axis=1)):
        own = tasks == task
        outputs[own] = problem.features.dot(problem.rows[own], weights[task])
    return outputs


def _best_bias(residuals: np.ndarray, positives: int) -> float:
    """The bias with the least hinge loss: the slope of that loss rises by one at each residual."""
    if positives == 0:
        return float(residuals.min(initial=0))
    if positives == len(residuals):
        return float(residuals.max(initial=0))
    ordered = np.partition(residuals, positives)
    return float(ordered[:positives].max() + ordered[positives]) / 2


def _working_set(
    residuals: np.ndarray, can_rise: np.ndarray, can_fall: np.ndarray, size: int, random: np.random.Generator
) -> np.ndarray:
    """Examples that would rise and examples that would fall, for one cannot move without the other.

    They are drawn at random: the worst violators are so alike that choosing them makes the solver zigzag.
    """
    chosen = np.zeros(len(residuals), bool)
    for urge, able in ((residuals, can_rise), (-residuals, can_fall)):
        near = random.permutation(np.flatnonzero(able & (urge > -_NEAR)))
        violators_first = np.argsort(urge[near] < 0, kind="stable")
        chosen[near[violators_first[: size // 2]]] = True
    return np.flatnonzero(chosen)
