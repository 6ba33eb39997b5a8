"""scikit-learn's tree ensembles, exported to arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cladesite.stacking.examples import Examples, softmax
from cladesite.stacking.forest import Forest
from cladesite.stacking.learners.linear import class_biases, scored_classes

TREES = 100


@dataclass(frozen=True)
class BoostedForest(Forest):
    def predict(self, features: np.ndarray) -> np.ndarray:
        return softmax(self.scores(features))


def leaf_rows(rows: int) -> int:
    """Leaves grow with the data, so that a forest's size does not."""
    return 1 + rows // 500


def fit_extra_trees(examples: Examples) -> Forest:
    from sklearn.ensemble import ExtraTreesClassifier

    return _fit_averaged(ExtraTreesClassifier, examples)


def fit_random_forest(examples: Examples) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    return _fit_averaged(RandomForestClassifier, examples)


def _fit_averaged(kind: Any, examples: Examples) -> Forest:
    estimator = kind(TREES, min_samples_leaf=leaf_rows(len(examples)), random_state=examples.seed)
    forest = Forest.of_averaged(estimator.fit(*examples.labelled_rows()))
    values = np.zeros((len(forest.values), examples.class_count), np.float32)
    values[:, estimator.classes_] = forest.values
    return replace(forest, values=values, baseline=np.zeros(examples.class_count, np.float32))


def fit_boosting(examples: Examples) -> BoostedForest:
    from sklearn.ensemble import HistGradientBoostingClassifier

    features, labels, weights = examples.labelled_rows()
    estimator = HistGradientBoostingClassifier(
        learning_rate=0.12,
        max_iter=60,
        max_leaf_nodes=12,
        min_samples_leaf=int(np.clip(len(examples) // 50, 2, 20)),
        l2_regularization=2.0,
        max_features=0.3,
        max_bins=31,
        early_stopping=False,
        random_state=examples.seed,
    ).fit(features, labels, None if np.ptp(weights) == 0 else weights)
    forest = Forest.of_boosted(estimator, features[:100])
    outputs = scored_classes(estimator.classes_)[forest.first_outputs].astype(np.int32)
    baseline = class_biases(estimator.classes_, forest.baseline, examples.class_count)
    return BoostedForest(**vars(replace(forest, first_outputs=outputs, baseline=baseline)))
