"""Dual coordinate descent on a working set.

One coordinate cannot move under Σδ = 0, so that constraint is met by the method of multipliers: the
bias is regularised around its current value, and re-centred after every sweep.

Under that constraint, moving all examples by one vector changes nothing. So they are measured from their
mean: in a genome as AT-rich as Plasmodium's, what they share would else dwarf what tells them apart.
"""

import numpy as np

from cladesite.compiled import kernel
from cladesite.qp.problem import Subproblem, balanced
from cladesite.qp.vectors import add_row, dot_row

NAME = "coordinate"
_ENTRIES = 40_000_000  # of the working set's feature rows, which bounds its memory
_MOST_SWEEPS = 100
_BIAS = 0  # its place among the shifts of every margin
_BIAS_FREEDOM = 0.15  # the bias's share of k(x, x): more centres it sooner but shortens every step


def working_set_size(row_size: int) -> int:
    return max(_ENTRIES // row_size, 2)


def best_steps(problem: Subproblem, enough: float, random: np.random.Generator) -> np.ndarray:
    """Sweep until the working set's duality gap is about `enough`."""
    vectors, tasks, similarity, residuals, lowest, highest = problem
    count = len(residuals)
    steps, norms, current = np.zeros(count), np.zeros(count), residuals.copy()
    weights = np.zeros((len(similarity), vectors.dimension), np.float32)
    freedom = _BIAS_FREEDOM * float(vectors.squares.sum() * similarity.diagonal().mean())
    # Tasks that are coupled have no common mean to take away.
    along_mean = vectors.dot(
        vectors.combine(np.full(count, (len(similarity) == 1) * similarity[0, 0] / count))
    )
    shifts, active = np.zeros(3), np.arange(count)
    for _ in range(_MOST_SWEEPS):
        gap, largest = 0.0, 0.0
        order = random.permutation(active)
        for task in random.permutation(len(similarity)):
            own, before = similarity[task, task], weights[task].copy()
            task_gap, task_largest = _sweep(
                vectors.features, vectors.squares, order[tasks[order] == task], own, freedom, along_mean,
                shifts, residuals, lowest, highest, norms, current, steps, weights[task],
            )  # fmt: skip
            gap, largest = gap + task_gap, max(largest, task_largest)
            if len(similarity) > 1:
                shares = np.where(np.arange(len(similarity)) == task, 0, similarity[task] / own)
                weights += np.outer(shares.astype(np.float32), weights[task] - before)
        shifts[_BIAS] += freedom * steps.sum()
        if gap <= enough:
            break
        # An example pressed against its limit harder than any other is moving will stay there.
        stuck = np.where(current > 0, steps == highest, steps == lowest) & (np.abs(current) > largest)
        active = np.flatnonzero(~stuck)
    return balanced(steps)


@kernel
def _sweep(
    features: np.ndarray,
    squares: np.ndarray,
    order: np.ndarray,
    scale: float,
    freedom: float,
    along_mean: np.ndarray,
    shifts: np.ndarray,
    residuals: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    norms: np.ndarray,
    current: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
) -> tuple[float, float]:
    """Move each example in turn to its optimum. Returns the gap and largest residual met."""
    scratch = np.zeros_like(weights)
    gap = largest = 0.0
    bias, summed_steps, weights_along_mean = shifts
    mean_square = along_mean.mean()
    for i in order:
        row = features[i]
        centring = summed_steps * (mean_square - along_mean[i]) - weights_along_mean
        current[i] = residual = residuals[i] - dot_row(row, weights) - centring - bias
        room = (highest[i] if residual > 0 else lowest[i]) - steps[i]
        if room == 0:
            continue
        gap += residual * room
        largest = max(largest, abs(residual))
        if norms[i] == 0:
            add_row(row, squares, scale, scratch)
            norms[i] = dot_row(row, scratch) - 2 * along_mean[i] + mean_square + freedom
            for feature in row:
                scratch[feature] = 0
        step = min(max(steps[i] + residual / norms[i], lowest[i]), highest[i])
        add_row(row, squares, scale * (step - steps[i]), weights)
        bias += freedom * (step - steps[i])
        summed_steps += step - steps[i]
        weights_along_mean += along_mean[i] * (step - steps[i])
        steps[i] = step
    shifts[:] = bias, summed_steps, weights_along_mean
    return gap, largest
