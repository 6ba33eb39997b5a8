import json

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from cladesite.evaluation.classes import hits, summarise
from cladesite.stacking.estimator import StackedClassifier
from cladesite.stacking.fitting import fit_stack
from cladesite.stacking.plan import Plan, PlannedMember
from cladesite.stacking.report import describe_members
from cladesite.stacking.stack import STACK, Stack
from cladesite.stacking.views import View

TWO_VIEWS = tuple(PlannedMember("logistic", views) for views in [("good",), ("noise",), ("good", "noise")])
MEMORISER = (PlannedMember("nearest-match", ("good",)),)


def views_of(examples, has_good=True):
    present = np.broadcast_to(has_good, len(examples))
    return {
        "good": View(examples.features[:, :2] * present[:, None], present),
        "noise": View(examples.features[:, 2:], np.ones(len(examples), bool)),
    }


def fit(plan, examples, has_good=True, **options):
    return fit_stack(plan, lambda known: views_of(examples, has_good), examples.targets > 0, **options)


@pytest.fixture(scope="module")
def trained(blobs):
    examples = blobs(400)
    return examples, *fit(Plan(TWO_VIEWS, folds=3), examples, np.arange(400) % 4 > 0)


def test_the_stack_trusts_the_view_that_deserves_it(trained):
    examples, stack, held_out = trained
    members, metrics = describe_members(stack, held_out, examples.targets > 0)
    assert [(member.role, member.metrics["records"]) for member in members] == [
        ("level0", 300), ("level0", 400), ("level0", 300), ("level1", 400),
    ]  # fmt: skip
    weights = [member.details["weight"] for member in members[:3]]
    assert (sum(weights), weights[1]) == pytest.approx((1, 0), abs=0.05)
    assert metrics["accuracy"] > 0.75


@pytest.mark.parametrize(("has_good", "least"), [(True, 0.85), (False, 0.45)])
def test_probabilities_are_calibrated_with_and_without_a_view(trained, blobs, has_good, least):
    test = blobs(2000, 1)
    summary = summarise(test.targets > 0, trained[1].predict(views_of(test, has_good)))
    assert summary["accuracy"] > least
    assert summary["calibration_error"] < 0.05


def test_a_row_with_no_view_gets_the_prior(trained):
    examples, stack, _ = trained
    blank = {name: View(np.zeros((1, 2), np.float32), np.array([False])) for name in ("good", "noise")}
    assert stack.predict(blank)[0] == pytest.approx(examples.prior)


def test_a_stored_stack_predicts_the_same(trained):
    examples, stack, _ = trained
    structure, arrays = stack.to_stored()
    restored = Stack.from_stored(json.loads(json.dumps(structure)), arrays, {"good": 2, "noise": 2}, 3)
    assert np.array_equal(restored.predict(views_of(examples)), stack.predict(views_of(examples)))


def test_copies_of_a_row_flatter_a_memoriser_unless_they_are_a_group(blobs):
    groups = np.repeat(np.arange(60), 4)
    copies, plan = blobs(60).take(groups), Plan(MEMORISER, (("vote",),))
    accuracies = [
        hits(copies.targets, fit(plan, copies, groups=each)[1].outputs[STACK]).mean()
        for each in (None, groups)
    ]
    assert accuracies[0] > 0.95 > 0.7 > accuracies[1]


def test_with_a_half_split_each_level_has_its_own_half(blobs):
    examples = blobs(101)
    stack, held_out = fit(Plan(MEMORISER, (("bayes",),), "half"), examples)
    learnt = stack.members[MEMORISER[0].name].predictor.stored[0]
    assert (len(learnt), len(held_out.rows)) == (51, 50)
    assert not np.isin(examples.features[held_out.rows, 0], learnt).any()


def test_unary_columns_are_dropped(blobs):
    features = np.insert(blobs(40).features, 1, 7, axis=1)
    fitted = StackedClassifier(["tree"], [["vote"]]).fit(features, np.arange(40) % 2)
    assert fitted.stack_.members["tree:X"].columns.tolist() == [0, 2, 3, 4]


def test_further_levels_read_the_level_below(blobs):
    examples = blobs(120)
    stack, held_out = fit(Plan(TWO_VIEWS, (("bayes", "tree"), ("log-linear",)), folds=2), examples)
    members, metrics = describe_members(stack, held_out, examples.targets > 0)
    assert [member.parent for member in members[2:]] == ["bayes:level1", *["log-linear:level2"] * 2, None]
    assert metrics["accuracy"] > 0.8


def test_the_default_classifier_is_the_same_on_any_number_of_threads(blobs):
    features, labels, _ = blobs(90).labelled_rows()
    one, two = (StackedClassifier(folds=2, n_jobs=jobs).fit(features, labels) for jobs in (1, 2))
    assert np.array_equal(one.predict_proba(features), two.predict_proba(features))
    assert one.metrics_["accuracy"] > 0.8


@parametrize_with_checks([StackedClassifier(("logistic", "neighbours"), folds=2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
