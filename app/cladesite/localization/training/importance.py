"""How much each column matters to a fitted stack, measured on a sample of its training records."""

from collections import defaultdict

import numpy as np

from cladesite.localization.features.table import AttributeEncoder
from cladesite.localization.records import Record
from cladesite.localization.settings import ATTRIBUTES
from cladesite.stacking.examples import Examples
from cladesite.stacking.fitting import one_thread
from cladesite.stacking.relevance import relevance_scales
from cladesite.stacking.stack import Stack
from cladesite.stacking.views import View, Views

_RECORDS = 300
_MOST_MEASURED = 50
"""With more attributes than this, no single one matters much."""


def _sample(views: Views) -> tuple[np.ndarray, dict[str, View]]:
    count = len(views[ATTRIBUTES].present)
    rows = np.arange(count)[:: count // _RECORDS + 1]
    return rows, {name: View(view.features[rows], view.present[rows]) for name, view in views.items()}


def column_weights(
    encoder: AttributeEncoder, stack: Stack, views: Views, targets: np.ndarray
) -> dict[str, float]:
    """The probability that moves between classes when a column is shuffled, the largest first.

    Of a wide table, only the columns that differ most between the classes are tried.
    """
    (_, sample), table = _sample(views), views[ATTRIBUTES]
    owners = np.asarray(table.attributes)
    tried = np.arange(len(encoder.attributes))
    if len(tried) > _MOST_MEASURED:
        varying = np.flatnonzero((np.ptp(table.features, axis=0) > 0) & (owners < len(tried)))
        relevance = relevance_scales(Examples.of(table.features[:, varying], targets))
        tried = np.array([*dict.fromkeys(owners[varying[np.argsort(-relevance)]])][:_MOST_MEASURED])
    features, weights = sample[ATTRIBUTES].features, {}
    shuffled = np.random.default_rng(0).permutation(features)
    with one_thread():
        informed = stack.predict(sample)
        for place in tried:
            changed = sample[ATTRIBUTES]._replace(features=np.where(owners == place, shuffled, features))
            moved = np.abs(stack.predict(sample | {ATTRIBUTES: changed}) - informed).sum(1).mean() / 2
            weights[encoder.attributes[place].name] = round(float(moved), 4)
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def measure_doubts(encoder: AttributeEncoder, stack: Stack, records: list[Record], views: Views) -> None:
    """Sets each usually filled attribute's `doubt`, as answers from an estimated value would be too sure.

    It is the step towards the prior that brings the answers without the attribute closest to those with it.
    """
    rows, sample = _sample(views)
    doubted = [attribute for attribute in encoder.attributes if attribute.usually_filled]
    with one_thread():
        informed = stack.predict(sample)
        for attribute in doubted if len(doubted) <= _MOST_MEASURED else ():
            lacking = encoder.view([records[row].without(attribute.name) for row in rows], defaultdict(list))
            guessed = stack.predict(sample | {ATTRIBUTES: lacking._replace(trust=None)})
            to_prior = stack.prior - guessed
            step = np.sum((informed - guessed) * to_prior) / (np.square(to_prior).sum() + 1e-9)
            attribute.doubt = round(float(np.clip(step, 0, 1)), 3)
