from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import chi2_contingency

from cladesite.stacking.examples import Examples
from cladesite.stacking.forest import LEAF
from cladesite.stacking.paper import network, tree
from cladesite.stacking.paper.matching import fit_nearest_match
from cladesite.stacking.sampling import sampled


def examples_of(features, labels):
    return Examples.of(np.array(features, np.float32), np.eye(max(labels) + 1)[labels])


def depth(forest, node=0):
    return (
        0
        if forest.features[node] == LEAF
        else 1 + max(depth(forest, node + step) for step in forest.steps[node])
    )


def test_split_p_values_are_pearsons(blobs):
    examples = blobs(60)
    goes_left = examples.features <= 0
    tables = [[examples.targets[side].sum(0), examples.targets[~side].sum(0)] for side in goes_left.T]
    expected = [chi2_contingency(table, correction=False).pvalue for table in tables]
    assert tree.split_p_values(goes_left, examples.targets) == pytest.approx(expected)


def test_the_tree_stops_at_depth_six():
    labels = np.repeat(np.arange(10), 8)
    assert depth(tree.fit_tree(examples_of(np.eye(10)[labels], labels))) == 6


@pytest.mark.parametrize(
    ("column", "labels", "splits"),
    [
        ([0, 1], [0, 1], False),  # p = 0.16, but there are fewer than three rows
        ([0, 0, 1], [0, 0, 1], True),  # p = 0.08, with one row in a leaf
        ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 0], False),  # p = 0.41
    ],
)
def test_the_trees_limits_on_rows_and_significance(column, labels, splits):
    assert depth(tree.fit_tree(examples_of(np.c_[column], labels))) == splits


def test_the_networks_derivatives_are_those_of_the_bernoulli_error(blobs):
    examples = replace(blobs(15), weights=np.linspace(0.5, 2, 15))
    objective = network._Objective(examples)
    _, gradient = objective.error_and_gradient(start := objective.start)
    assert np.abs(start).max() <= 0.5
    assert len(start) == 4 + 1 + 2 * 2
    assert gradient == pytest.approx(
        approx_fprime(start, lambda at: objective.error_and_gradient(at)[0]), abs=1e-4
    )

    def log_odds(at):
        return objective.network(at).forward(objective.features)[1].ravel()

    slopes, chances = approx_fprime(start, log_odds), expit(log_odds(start))
    curvature = slopes.T * examples.weights.repeat(2) * chances * (1 - chances) @ slopes
    assert objective.gauss_newton(start) == pytest.approx(curvature, abs=1e-4)


def test_the_hybrid_reads_only_the_trees_attributes():
    labels = np.repeat([0, 1], 20)
    examples = examples_of(np.c_[np.arange(40) % 2, labels], labels)
    assert (network.fit_hybrid(examples).inputs[:2] != 0).tolist() == [False, True]


def test_nearest_match_counts_a_category_once_and_each_value_of_a_list():
    stored = examples_of([[1, 0, 0, 0], [0, 1, 1, 1]], [0, 1])
    match = fit_nearest_match(replace(stored, attributes=np.array([0, 0, 1, 1])))
    # Against the first row it differs in two values of the list; against the second, in the category.
    assert match.predict(np.array([[1, 0, 1, 1]], np.float32)).tolist() == [[0, 1]]


def test_a_tie_goes_to_the_class_that_was_commonest_before_equal_sampling():
    examples = examples_of([[0, 1]] * 2 + [[1, 0]] * 5 + [[9, 9]] * 9, [0] * 2 + [1] * 5 + [2] * 9)
    match = fit_nearest_match(sampled(examples, "equal"))
    assert match.predict(np.zeros((1, 2), np.float32)).argmax() == 1


def test_equal_sampling_keeps_the_rarest_class_and_weighs_by_frequency(blobs):
    examples = blobs(200)
    equal = sampled(examples, "equal")
    assert equal.targets.sum(0).tolist() == [examples.targets.sum(0).min()] * 3
    assert equal.weighted_targets.mean(0) == pytest.approx(examples.prior)
    assert (sampled(examples, "equal-unweighted").weights == 1).all()
