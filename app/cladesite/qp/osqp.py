"""A working set as one dense quadratic program, stated in cvxpy and solved by OSQP."""

import threading

import numpy as np

from cladesite.qp.problem import Subproblem, balanced

NAME = "osqp"
WORKING_SET_SIZE = 400
_ACCURACY = 1e-5
_ONE_AT_A_TIME = threading.Lock()  # cvxpy numbers its expressions from a shared counter


def working_set_size(row_size: int) -> int:
    return WORKING_SET_SIZE


def best_steps(problem: Subproblem, enough: float, random: np.random.Generator) -> np.ndarray:
    import cvxpy

    vectors, tasks, similarity, residuals, lowest, highest = problem
    gram = vectors.gram() * similarity[np.ix_(tasks, tasks)]
    with _ONE_AT_A_TIME:
        steps = cvxpy.Variable(len(residuals))
        objective = cvxpy.quad_form(steps, cvxpy.psd_wrap(gram)) / 2 - residuals @ steps
        constraints = [steps >= lowest, steps <= highest, cvxpy.sum(steps) == 0]
        cvxpy.Problem(cvxpy.Minimize(objective), constraints).solve(
            cvxpy.OSQP, eps_abs=_ACCURACY, eps_rel=_ACCURACY, polishing=False
        )
    return balanced(np.clip(steps.value, lowest, highest))
