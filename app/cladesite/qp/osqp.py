"""A working set as one dense quadratic program, stated in cvxpy and solved by OSQP."""

import threading

import numpy as np

from cladesite.qp.problem import Subproblem, balanced

NAME = "osqp"
WORKING_SET_SIZE = 200
_ACCURACY = (1e-6, 1e-3)
_ONE_AT_A_TIME = threading.Lock()  # cvxpy numbers its expressions from a shared counter


def working_set_size(row_size: int) -> int:
    return WORKING_SET_SIZE


def best_steps(problem: Subproblem, enough: float, random: np.random.Generator) -> np.ndarray:
    import cvxpy

    vectors, tasks, similarity, residuals, lowest, highest = problem
    gram = vectors.gram() * similarity[np.ix_(tasks, tasks)]
    accuracy = np.clip(enough / (100 * np.sum(highest - lowest)), *_ACCURACY)
    with _ONE_AT_A_TIME:
        steps = cvxpy.Variable(len(residuals))
        objective = cvxpy.quad_form(steps, cvxpy.psd_wrap(gram)) / 2 - residuals @ steps
        constraints = [steps >= lowest, steps <= highest, cvxpy.sum(steps) == 0]
        cvxpy.Problem(cvxpy.Minimize(objective), constraints).solve(
            cvxpy.OSQP, eps_abs=accuracy, eps_rel=accuracy, polishing=False
        )
    return balanced(np.clip(np.asarray(steps.value), lowest, highest))
