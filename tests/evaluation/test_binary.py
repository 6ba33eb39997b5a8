import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from cladesite.evaluation.calibration import fit_platt, sigmoid
from cladesite.evaluation.folds import assign_folds
from cladesite.evaluation.intervals import bootstrap_interval, mean_interval
from cladesite.evaluation.ranking import auroc, average_precision, precision_recall_curve, reliability_curve

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.normal(size=20_000).round(1)
LABELS = RANDOM.random(len(SCORES)) < sigmoid(2 * SCORES - 3)
WEIGHTS = RANDOM.integers(4, size=len(SCORES))


def test_folds_spread_every_class_evenly():
    labels = np.repeat(["a", "b", "c"], [103, 10, 5])
    folds = assign_folds(labels, 5, seed=1)
    assert all(np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 1 for label in "abc")
    assert np.array_equal(folds, assign_folds(labels, 5, seed=1))
    assert not np.array_equal(folds, assign_folds(labels, 5, seed=2))


def test_folds_keep_a_group_together():
    groups = np.arange(len(LABELS)) // 50
    folds = assign_folds(LABELS, 4, seed=0, groups=groups)
    assert np.ptp(folds.reshape(-1, 50), axis=1).max() == 0
    assert np.ptp(np.bincount(folds[LABELS])) < 0.05 * LABELS.sum() / 4


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("ours", "theirs"), [(average_precision, average_precision_score), (auroc, roc_auc_score)]
)
def test_ranking_metrics_match_scikit_learn(ours, theirs, weights):
    assert ours(LABELS, SCORES, weights) == pytest.approx(theirs(LABELS, SCORES, sample_weight=weights))
    assert np.isnan(ours([False, False], [1, 2]))
    assert np.isnan(ours([], []))


def test_curves():
    assert precision_recall_curve([1, 0, 1, 0], [4, 3, 2, 1]) == {
        "recall": [0.5, 1],
        "precision": [1, 0.6667],
    }
    assert reliability_curve([0, 1, 1], [0.02, 0.04, 1], [3, 1, 2]) == {
        "predicted": [0.025, 1],
        "observed": [0.25, 1],
        "count": [4, 2],
    }


def test_platt_recovers_the_line_and_weights_shift_it():
    assert fit_platt(SCORES, LABELS) == pytest.approx((2, -3), abs=0.1)
    assert fit_platt(SCORES, LABELS, np.where(LABELS, 1, 10)) == pytest.approx((2, -3 - np.log(10)), abs=0.1)


def test_platt_stays_finite_on_separable_scores_and_near_a_strong_prior():
    assert 0 < fit_platt([-2, -1, 1, 2], [0, 0, 1, 1])[0] < 2
    assert fit_platt([-1, 1], [1, 0], prior=(3, -4), strength=1e4) == pytest.approx((3, -4), abs=0.01)


def test_intervals_match_the_t_interval():
    sample = SCORES[:400]
    expected = stats.ttest_1samp(sample, 0).confidence_interval()
    assert mean_interval(sample)[1:] == pytest.approx(expected)
    resampled = bootstrap_interval(lambda rows: sample[rows].mean(), len(sample))
    assert resampled[1:] == pytest.approx(expected, abs=0.015)
