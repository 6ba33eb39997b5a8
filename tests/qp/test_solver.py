import cvxpy
import numpy as np
import pytest
from sklearn.svm import SVC

from cladesite.qp import coordinate, osqp, solver
from cladesite.qp.problem import Problem
from cladesite.qp.solver import solve
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import Region, SiteKernel

RANDOM = np.random.default_rng(0)
WINDOWS = RANDOM.integers(4, size=(200, 24)).astype(np.uint8)
LABELS = (WINDOWS[:, 4:10] == 2).sum(axis=1) + RANDOM.normal(0, 0.6, len(WINDOWS)) > 2.2
OFFSETS = RANDOM.normal(LABELS * 0.8, 0.5)
ROWS = np.arange(len(WINDOWS))
FEATURES = SiteFeatures(SiteKernel(3, 0, (1.0,) * 14, (Region(8, 24, 2, 0.5),)), WINDOWS)
GRAM = FEATURES.vectors(ROWS).gram()
SIGNS = np.where(LABELS, 1, -1)

each_solver = pytest.mark.parametrize("name", ["coordinate", "osqp"])


def primal_objective(problem, solution):
    outputs = GRAM @ solution.coefficients
    losses = np.maximum(0, 1 - SIGNS * (problem.offsets + outputs + solution.bias))
    return solution.coefficients @ outputs / 2 + problem.cost * losses.sum()


@each_solver
@pytest.mark.parametrize("cost", [0.5, 20])
def test_with_no_prior_both_match_scikit_learn(name, cost):
    reference = SVC(C=cost, kernel="precomputed", tol=1e-6).fit(GRAM, LABELS)
    solution = solve(Problem(FEATURES, ROWS, LABELS, cost), name, 1e-5)
    assert solution.converged and solution.solver == name
    assert np.ptp(solution.margins) > 1
    assert solution.bias == pytest.approx(reference.intercept_[0], abs=0.01)
    margins = FEATURES.dot(ROWS, solution.weights[0]) + solution.bias
    assert margins == pytest.approx(reference.decision_function(GRAM), abs=0.01)


@each_solver
@pytest.mark.parametrize("working_set", [1000, 80])
def test_with_a_prior_both_reach_the_papers_dual_optimum(name, working_set, monkeypatch):
    for backend in (coordinate, osqp):
        monkeypatch.setattr(backend, "working_set_size", lambda row_size: working_set)
    alpha = cvxpy.Variable(len(ROWS))
    signed = cvxpy.multiply(alpha, SIGNS)
    dual = alpha @ (1 - SIGNS * OFFSETS) - cvxpy.quad_form(signed, cvxpy.psd_wrap(GRAM)) / 2
    balance = cvxpy.sum(signed) == 0
    optimum = cvxpy.Problem(cvxpy.Maximize(dual), [alpha >= 0, alpha <= 1, balance]).solve(cvxpy.CLARABEL)

    problem = Problem(FEATURES, ROWS, LABELS, 1.0, OFFSETS)
    solution = solve(problem, name, 1e-4)
    assert solution.objective == pytest.approx(optimum, rel=1e-3)
    assert primal_objective(problem, solution) == pytest.approx(optimum, rel=1e-3)
    assert solution.bias == pytest.approx(balance.dual_value, abs=0.02)
    assert solution.coefficients.sum() == pytest.approx(0, abs=1e-9)


def test_the_reported_gap_bounds_the_distance_from_the_optimum():
    problem = Problem(FEATURES, ROWS, LABELS, 3.0, OFFSETS)
    rough, exact = (solve(problem, "coordinate", tolerance) for tolerance in (0.2, 1e-5))
    assert 0 < 1 - exact.objective / rough.objective <= rough.gap <= 0.2


def test_a_solver_that_stops_short_says_so_and_a_warm_start_needs_no_more(monkeypatch):
    problem = Problem(FEATURES, ROWS, LABELS, 3.0)
    exact = solve(problem, "coordinate", 1e-4)
    monkeypatch.setattr(solver, "_MOST_ROUNDS", 1)
    short = solve(problem, "coordinate", 1e-3)
    assert not short.converged and short.gap > 1e-3
    assert solve(problem, "coordinate", 1e-3, start=exact.coefficients).converged


@each_solver
@pytest.mark.parametrize("label", [True, False])
def test_one_class_alone_moves_only_the_bias(name, label):
    solution = solve(Problem(FEATURES, ROWS, np.full(len(ROWS), label), 1.0, OFFSETS), name, 1e-3)
    assert solution.converged and not solution.weights.any()
    assert np.abs(solution.margins).min() == pytest.approx(1)


def test_auto_chooses_by_size(monkeypatch):
    monkeypatch.setattr(osqp, "WORKING_SET_SIZE", 50)
    chosen = [solve(Problem(FEATURES, ROWS[:n], LABELS[:n], 1.0), "auto", 0.01).solver for n in (50, 51)]
    assert chosen == ["osqp", "coordinate"]
