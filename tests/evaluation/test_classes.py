import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from cladesite.evaluation.classes import summarise
from cladesite.evaluation.paired import contrast


def test_the_summary_matches_scikit_learn():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=200)
    probabilities = np.array([random.dirichlet(1 + 2 * np.eye(3)[label]) for label in labels])
    predicted = probabilities.argmax(1)
    summary = summarise(np.eye(3, dtype=bool)[labels], probabilities)
    wilson = binomtest(int((labels == predicted).sum()), 200).proportion_ci(method="wilson")
    correlations = [metrics.matthews_corrcoef(labels == label, predicted == label) for label in range(3)]
    assert summary["confusion"] == metrics.confusion_matrix(labels, predicted).tolist()
    assert [
        summary["accuracy"],
        summary["brier"],
        *summary["accuracy_interval"],
        *summary["mcc"],
    ] == pytest.approx(
        [
            np.mean(labels == predicted),
            metrics.brier_score_loss(labels, probabilities),
            *wilson,
            *correlations,
        ],
        abs=1e-4,
    )


def test_with_several_labels_the_likeliest_may_be_any_of_them():
    targets = np.array([[1, 1, 0], [0, 0, 1]], bool)
    summary = summarise(targets, np.array([[0.6, 0.9, 0.1], [0.4, 0.1, 0.3]]), multi_label=True)
    assert (summary["accuracy"], summary["exact_sets"], summary["micro_f1"]) == (0.5, 0.5, 0.6667)


def test_the_papers_comparison_of_its_network_and_its_bayes_generalizer():
    network, bayes = np.arange(275) < 178, np.arange(275) < 198  # 64.7% and 72.0%
    tested = contrast(network, bayes)
    assert (round(tested.z, 2), round(tested.p, 3)) == (-1.83, 0.033)


def test_mcnemars_test_counts_only_disagreements():
    baseline = np.array([True] * 2 + [False] * 9 + [True] * 50)
    challenger = np.array([False] * 2 + [True] * 59)
    assert contrast(baseline, challenger).mcnemar_p == pytest.approx(
        binomtest(9, 11, alternative="greater").pvalue
    )
    assert contrast(baseline, baseline).mcnemar_p == 1
