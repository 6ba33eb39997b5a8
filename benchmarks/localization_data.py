"""The public localization data, as the benchmarks read it, and scikit-learn's stack of the same members."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier, StackingClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from benchmarks.common import SHARED
from cladesite.formats.tables import read_table
from cladesite.localization.loading import Sources, load_dataset
from cladesite.localization.model import LocalizationModel
from cladesite.localization.records import Dataset, Record
from cladesite.stacking.learners.perceptron import HIDDEN_UNITS
from cladesite.stacking.learners.similarity import NEIGHBOURS
from cladesite.stacking.learners.trees import TREES, leaf_rows

DATA = SHARED / "data"
KDD = DATA / "kdd2001"
KDD_GENES = Sources(KDD / "Genes_relation.data", ["Localization"], ignore=["Function"])
KDD_INTERACTIONS = [KDD / "Interactions_relation.data", KDD / "Interactions_relation.test"]
KDD_LINKED = replace(KDD_GENES, interactions=KDD_INTERACTIONS)
COMMONEST_CLASSES = ("nucleus", "cytoplasm", "mitochondria")
YEAST_PROTEOME = DATA / "yeastgfp/uniprot_proteome.fasta.gz"


def kdd_test() -> Dataset:
    """A record for each line of the key: one gene is listed twice, and the Cup and the paper count both."""
    dataset = load_dataset(Sources(KDD / "Genes_relation.test"), labelled=False)
    genes = {record.id: record for record in dataset.records}
    key = read_table(KDD / "LocalizationKey.txt")
    return replace(
        dataset,
        records=[replace(genes[gene], labels=[label]) for gene, label in zip(*key.columns, strict=True)],
    )


def features_of(model: LocalizationModel, records: list[Record]) -> np.ndarray:
    """The model's own features, so that a peer differs only in how it learns."""
    return np.hstack([view.features for view in model.evidence.views(records, defaultdict(list)).values()])


class KernelRidgeClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        indicators = (y[:, None] == self.classes_).astype(np.float32)
        self.ridge_ = KernelRidge(alpha=0.4, kernel="rbf", gamma=0.5 / X.var(0).sum()).fit(X, indicators)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        shares = self.ridge_.predict(X).clip(1e-4)
        return shares / shares.sum(1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(1)]


def peer_stack(members: Iterable[str], features: np.ndarray, folds: Any) -> StackingClassifier:
    """Unfitted, with one member of each kind among these."""
    equivalents = {
        "logistic": LogisticRegression(C=10 / features.var(0).sum(), max_iter=150),
        "kernel-ridge": KernelRidgeClassifier(),
        "neighbours": KNeighborsClassifier(NEIGHBOURS, weights="distance"),
        "extra-trees": ExtraTreesClassifier(TREES, min_samples_leaf=leaf_rows(len(features)), random_state=0),
        "perceptron": MLPClassifier((HIDDEN_UNITS,), alpha=0.1, max_iter=60, random_state=0),
    }
    kinds = {name.partition(":")[0] for name in members}
    return StackingClassifier([(kind, peer) for kind, peer in equivalents.items() if kind in kinds], cv=folds)
