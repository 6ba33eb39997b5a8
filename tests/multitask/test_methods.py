from dataclasses import replace

import cvxpy
import numpy as np
import pytest
from sklearn.svm import SVC

from cladesite.errors import UsageError
from cladesite.formats.newick import parse_newick
from cladesite.multitask import coupled, selection
from cladesite.multitask.methods import fit_tasks
from cladesite.multitask.settings import METHODS, MultitaskSettings
from cladesite.multitask.similarity import task_similarity
from cladesite.multitask.tasks import Tasks
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import SiteKernel

TREE = parse_newick("((A,B,Unused)AB,((C)Genus,Spare)Family)root;")
NAMES = ["A", "B", "C"]
COST = 2.0
EXACT = MultitaskSettings(cost=COST, solver="coordinate", tolerance=1e-5, ridge=0.4, relief=0)

RANDOM = np.random.default_rng(0)
WINDOWS = RANDOM.integers(4, size=(120, 8)).astype(np.uint8)
TASK = np.arange(len(WINDOWS)) % 3
LABELS = (WINDOWS[:, :4] == 0).sum(axis=1) + (WINDOWS[:, 5] == TASK) + RANDOM.normal(0, 0.4, len(TASK)) > 1.5
ROWS = np.arange(len(WINDOWS))
TASKS = Tasks(SiteFeatures(SiteKernel(1, 0, (1.0,) * 8), WINDOWS), TREE, NAMES, ROWS, LABELS, TASK, ROWS // 6)
ONE_HOT = np.eye(4)[WINDOWS].reshape(len(WINDOWS), -1) / np.sqrt(8)
SIGNS = np.where(LABELS, 1, -1)

each_solver = pytest.mark.parametrize("solver", ["coordinate", "osqp"])


def margins(fits):
    """Of every example under every task's model."""
    return np.array([fits[name].margins(TASKS) for name in NAMES])


def hinge_loss(weights, bias, names):
    rows = np.isin(TASK, [NAMES.index(name) for name in names])
    return cvxpy.sum(cvxpy.pos(1 - cvxpy.multiply(SIGNS[rows], ONE_HOT[rows] @ weights + bias)))


def primal_svm(names, prior=0):
    weights, bias = cvxpy.Variable(ONE_HOT.shape[1]), cvxpy.Variable()
    objective = cvxpy.sum_squares(weights - prior) / 2 + COST * hinge_loss(weights, bias, names)
    cvxpy.Problem(cvxpy.Minimize(objective)).solve(cvxpy.CLARABEL)
    return weights.value, ONE_HOT @ weights.value + bias.value


@each_solver
def test_hierarchical_plain_and_union_solve_their_primals(solver):
    def fitted(method):
        return margins(fit_tasks(TASKS, replace(EXACT, method=method, solver=solver)))

    root, root_margins = primal_svm("ABC")
    clade, _ = primal_svm("AB", root)
    tips = [primal_svm("A", clade)[1], primal_svm("B", clade)[1], primal_svm("C", root)[1]]
    assert fitted("hierarchical") == pytest.approx(np.array(tips), abs=0.02)
    assert fitted("plain") == pytest.approx(np.array([primal_svm(name)[1] for name in NAMES]), abs=0.02)
    assert fitted("union") == pytest.approx(np.array([root_margins] * 3), abs=0.02)


def test_relief_lowers_the_margin_that_an_ancestors_support_vectors_must_reach():
    fits = fit_tasks(TASKS, replace(EXACT, relief=0.3))
    root, rows = fits["root"], TASK == 2
    weights, bias = cvxpy.Variable(ONE_HOT.shape[1]), cvxpy.Variable()
    inherited = TASKS.features.dot(ROWS, root.weights) + ONE_HOT @ weights + bias
    needed = 1 - 0.3 * np.abs(root.coefficients) / COST
    loss = cvxpy.sum(cvxpy.pos(needed - cvxpy.multiply(SIGNS, inherited))[rows])
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(weights) / 2 + COST * loss)).solve(cvxpy.CLARABEL)
    assert fits["C"].margins(TASKS) == pytest.approx(inherited.value, abs=0.02)
    assert fits["C"].margins(TASKS) != pytest.approx(fit_tasks(TASKS, EXACT)["C"].margins(TASKS), abs=0.05)


def test_by_default_only_small_tasks_get_much_relief():
    def relief(tasks):
        root = fit_tasks(tasks, replace(EXACT, relief=None, tolerance=0.02))["root"]
        return (root.head_start(tasks) - root.margins(tasks)).max()

    assert relief(TASKS) > 0.15 > 0.02 > relief(TASKS.take(np.repeat(ROWS, 60))) > 0


def test_cross_validation_keeps_a_relief_that_is_set():
    assert (
        fit_tasks(TASKS, replace(EXACT, cost="cv", relief=0.33, tolerance=0.05))["A"].details["relief"]
        == 0.33
    )


@each_solver
def test_multikernel_is_an_svm_with_the_extended_kernel(solver):
    settings = replace(EXACT, method="multikernel", solver=solver)
    similarity, gram = task_similarity(TREE, NAMES, settings), ONE_HOT @ ONE_HOT.T
    reference = SVC(C=COST, kernel="precomputed", tol=1e-6).fit(gram * similarity[np.ix_(TASK, TASK)], LABELS)
    expected = [reference.decision_function(gram * similarity[task, TASK]) for task in range(3)]
    assert margins(fit_tasks(TASKS, settings)) == pytest.approx(np.array(expected), abs=0.02)


@each_solver
def test_pairwise_reaches_the_optimum_of_its_joint_program(solver):
    settings = replace(EXACT, method="pairwise", solver=solver)
    similarity = task_similarity(TREE, NAMES, settings)
    scaled = similarity * (1 - settings.ridge) / (2 * (similarity.sum(axis=1) - 1).mean())
    weights, biases = cvxpy.Variable((3, ONE_HOT.shape[1])), cvxpy.Variable(3)
    objective = (
        sum(scaled[i, j] * cvxpy.sum_squares(weights[i] - weights[j]) for i, j in np.ndindex(3, 3)) / 2
        + settings.ridge * cvxpy.sum_squares(weights) / 2
        + COST * sum(hinge_loss(weights[i], biases[i], name) for i, name in enumerate(NAMES))
    )
    optimum = cvxpy.Problem(cvxpy.Minimize(objective)).solve(cvxpy.CLARABEL)
    expected = weights.value @ ONE_HOT.T + biases.value[:, None]

    fits = fit_tasks(TASKS, settings)
    assert margins(fits) == pytest.approx(expected, abs=0.02)
    weights.value = np.array([fits[name].weights[1:] * np.sqrt(8) for name in NAMES], float)
    biases.value = np.array([fits[name].bias for name in NAMES])
    assert objective.value == pytest.approx(optimum, rel=1e-3)


def test_pairwise_says_when_it_has_not_settled(monkeypatch):
    monkeypatch.setattr(coupled, "_MOST_SWEEPS", 2)
    assert not fit_tasks(TASKS, replace(EXACT, method="pairwise"))["A"].details["converged"]


def test_a_chain_of_single_children_is_fitted_once_and_empty_tips_not_at_all():
    fits = fit_tasks(TASKS, EXACT)
    assert set(fits) == {"root", "AB", "A", "B", "Family", "Genus", "C"}
    assert fits["Family"] is fits["Genus"] is fits["C"]


def test_a_base_is_kept_and_serves_as_prior():
    base = fit_tasks(TASKS.only("AC"), EXACT)
    grown = fit_tasks(TASKS.only("BC"), EXACT, base=base)
    assert all(grown[node] is base[node] for node in ("root", "AB", "A", "Genus"))
    for name, prior in (("B", "AB"), ("C", "C")):
        expected = primal_svm(name, base[prior].weights[1:] * np.sqrt(8))[1]
        assert grown[name].margins(TASKS) == pytest.approx(expected, abs=0.02)
    with pytest.raises(UsageError, match="no clades"):
        fit_tasks(TASKS, replace(EXACT, method="plain"), base=base)


@pytest.mark.parametrize("method", METHODS)
def test_with_one_task_all_methods_agree(method):
    fits = fit_tasks(TASKS.only("A"), replace(EXACT, method=method))
    assert fits["A"].margins(TASKS) == pytest.approx(primal_svm("A")[1], abs=0.02)


@pytest.mark.parametrize(("method", "cost"), [*((m, "cv") for m in METHODS), ("hierarchical", "per-node")])
def test_cross_validation_gives_the_same_model_on_any_number_of_threads(method, cost):
    settings = replace(EXACT, method=method, cost=cost, relief=None, tolerance=0.05)
    one, two = (fit_tasks(TASKS, settings, threads=threads) for threads in (1, 2))
    assert one["A"].details["cost"] in selection.COSTS
    assert np.array_equal(margins(one), margins(two))


def test_a_task_unlike_its_relatives_gets_a_higher_cost_of_its_own():
    windows = np.random.default_rng(1).integers(4, size=(900, 8)).astype(np.uint8)
    rows = np.arange(len(windows))
    task = (rows > 750).astype(int)
    labels = (windows[:, 0] < 2) != task
    features = SiteFeatures(SiteKernel(1, 0, (1.0,) * 8), windows)
    tasks = Tasks(features, TREE, ["A", "B"], rows, labels, task, rows)
    fits = fit_tasks(tasks, replace(EXACT, cost="per-node", tolerance=0.01))
    assert fits["B"].details["cost"] > fits["A"].details["cost"]
    assert np.array_equal(fits["B"].margins(tasks.only("B")) > 0, labels[task == 1])


def test_folds_keep_a_group_together_and_never_empty_a_task():
    groups = np.where(TASK == 2, 0, ROWS // 6)
    folds = selection.task_folds(LABELS, TASK, groups, seed=0)
    assert all(
        len(set(folds[(task == TASK) & (groups == group)])) <= 1 for task in range(3) for group in groups
    )
    assert [set(folds[task == TASK]) for task in range(3)] == [{0, 1, 2, 3}, {0, 1, 2, 3}, {-1}]


@pytest.mark.parametrize(
    "options",
    [
        {"cost": 0},
        {"cost": float("nan")},
        {"cost": "best"},
        {"method": "pairwise", "cost": "per-node"},
        {"solver": "x"},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(UsageError):
        MultitaskSettings(**options)
