"""The stack as a scikit-learn classifier, for any numeric table."""

from collections.abc import Collection, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cladesite.stacking import plan
from cladesite.stacking.catalogue import GENERALIZERS, LEARNERS
from cladesite.stacking.fitting import fit_stack
from cladesite.stacking.plan import GeneralizerName, LearnerName, Plan, PlannedMember
from cladesite.stacking.report import describe_members
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.views import View, Views

_VIEW = "X"


class StackedClassifier(ClassifierMixin, BaseEstimator):
    """Stacked generalization with calibrated probabilities. The parameters are those of `Plan`.

    After `fit`, `members_` lists each learner with its held-out metrics and its weight, and `metrics_`
    holds those of the whole stack.
    """

    def __init__(
        self,
        learners: Sequence[LearnerName] = plan.TABLE_LEARNERS,
        levels: Sequence[Sequence[GeneralizerName]] = (("convex",),),
        split: plan.Split = "folds",
        folds: int = 5,
        sampling: plan.Sampling = "random",
        level1_input: plan.Level1Input = "probabilities",
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.learners = learners
        self.levels = levels
        self.split = split
        self.folds = folds
        self.sampling = sampling
        self.level1_input = level1_input
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows with the same value in `groups` stay in one fold."""
        features, labels = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        targets = codes[:, None] == np.arange(len(self.classes_))
        self.scaler_ = Scaler.fit(features)
        views = self._views(self.scaler_.transform(features))
        threads = None if self.n_jobs == -1 else self.n_jobs or 1
        self.stack_, held_out = fit_stack(self._plan(), lambda known: views, targets, groups, threads)
        self.members_, self.metrics_ = describe_members(self.stack_, held_out, targets)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        features = self.scaler_.transform(validate_data(self, X, dtype=float, reset=False))
        # In double precision, so that a row's answer does not vary with the size of its batch.
        return self.stack_.predict(self._views(features.astype(float)))

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]

    def _views(self, features: np.ndarray) -> Views:
        return {_VIEW: View(features, np.ones(len(features), bool))}

    def _plan(self) -> Plan:
        _check_names(self.learners, LEARNERS)
        for level in self.levels:
            _check_names(level, GENERALIZERS)
        members = tuple(PlannedMember(learner, (_VIEW,)) for learner in self.learners)
        seed = int(check_random_state(self.random_state).randint(2**31))
        levels = tuple(map(tuple, self.levels))
        return Plan(members, levels, self.split, self.folds, self.sampling, self.level1_input, seed=seed)


def _check_names(names: Sequence[str], known: Collection[str]) -> None:
    if not names or not set(names) <= set(known):
        raise ValueError(f"Expected some of {', '.join(known)}, not {names!r}.")
