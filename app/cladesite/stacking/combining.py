"""Fitting the levels above 0, once for each set of views that a row may come with."""

from functools import partial
from itertools import combinations

import numpy as np

from cladesite.stacking.catalogue import GENERALIZERS
from cladesite.stacking.examples import Examples, Learner, Predictor
from cladesite.stacking.generalizers import Mixture, fit_log_linear, fit_marginals
from cladesite.stacking.learners.linear import fit_or_prior
from cladesite.stacking.plan import GeneralizerName, Plan
from cladesite.stacking.stack import Combiner, Outputs, assign_rows, upper_features, upper_members
from cladesite.stacking.views import Views, having

LEAST_ROWS = 10
"""Views that fewer held-out rows have together are not combined."""


def fit_combiners(
    plan: Plan, views: Views, targets: np.ndarray, folds: np.ndarray, outputs: Outputs
) -> list[Combiner]:
    """`outputs` holds level 0's held-out predictions, and gains those of the levels above."""
    combiners, upper_outputs = [], {}
    for names in _view_sets(plan, views):
        rows = np.flatnonzero(having(views, names))
        combiner, upper_outputs[names] = _fit_combiner(plan, names, rows, targets, folds, outputs)
        combiners.append(combiner)
    outputs |= {name: np.tile(targets.mean(0), (len(targets), 1)) for name in combiners[0].predictors}
    for combiner, rows in assign_rows(combiners, views):
        for name in combiner.predictors:
            outputs[name][rows] = upper_outputs[combiner.views][name][rows]
    return combiners


def _view_sets(plan: Plan, views: Views) -> list[tuple[str, ...]]:
    """The largest first."""
    names = list(dict.fromkeys(view for member in plan.members for view in member.views))
    sets = (chosen for size in range(len(names), 0, -1) for chosen in combinations(names, size))
    return [chosen for chosen in sets if len(chosen) == 1 or having(views, chosen).sum() >= LEAST_ROWS]


def _fit_combiner(
    plan: Plan,
    views: tuple[str, ...],
    rows: np.ndarray,
    targets: np.ndarray,
    folds: np.ndarray,
    level0: Outputs,
) -> tuple[Combiner, Outputs]:
    outputs = dict(level0)
    predictors: dict[str, Predictor] = {}
    for name, generalizer, sources in upper_members(plan, views):
        outputs[name] = np.zeros(targets.shape)
        if not len(rows):
            predictors[name] = _average(len(sources))
            continue
        features = upper_features(plan, name, [outputs[source][rows] for source in sources])
        examples, learner = Examples.of(features, targets[rows], plan.seed), _learner(plan, generalizer)
        predictors[name] = learner(examples)
        outputs[name][rows] = _cross_fitted(learner, examples, folds[rows])
    return Combiner(views, predictors), outputs


def _learner(plan: Plan, generalizer: GeneralizerName | None) -> Learner:
    if generalizer:
        return partial(fit_or_prior, GENERALIZERS[generalizer])
    if plan.multi_label:
        return fit_marginals
    return fit_log_linear if plan.calibrate else lambda examples: _average(1)


def _average(members: int) -> Mixture:
    return Mixture(np.full(members, 1 / members))


def _cross_fitted(learner: Learner, examples: Examples, folds: np.ndarray) -> np.ndarray:
    predictions = np.tile(examples.prior, (len(examples), 1))
    for fold in np.unique(folds):
        if not (held := folds == fold).all():
            predictions[held] = learner(examples.take(~held)).predict(examples.features[held])
    return predictions
