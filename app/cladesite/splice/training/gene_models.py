"""Fitting gene models down the tree, each node starting from its parent's."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.settings import Method
from cladesite.splice.structure.gene_model import GeneCounts, GeneModel
from cladesite.splice.training.survey import FOLDS, Survey

_CLADE_CODING_BASES = 60_000
_CLADE_INTRONS = 60


def fold_counts(survey: Survey) -> list[GeneCounts]:
    """The counts without each fold, and last with all."""
    by_fold: dict[int, GeneCounts] = {}
    for sample in survey.samples:
        counts = GeneCounts.of(sample.batch, sample.segments, survey.gc).weighted(
            sample.weight / survey.least_weight
        )
        by_fold[sample.fold] = (
            GeneCounts.total([by_fold[sample.fold], counts]) if sample.fold in by_fold else counts
        )
    others = [[part for own, part in by_fold.items() if own != fold] for fold in range(FOLDS + 1)]
    return [GeneCounts.total(parts or list(by_fold.values())) for parts in others]


def fit_gene_models(
    counts: Mapping[str, GeneCounts],
    stops: Mapping[str, np.ndarray],
    tree: Phylogeny,
    method: Method,
    base: Mapping[str, GeneModel],
) -> dict[str, GeneModel]:
    """A model for each organism, and for each clade above one that `base` lacks."""

    def adapted(prior: GeneModel | None, members: list[str]) -> GeneModel:
        usual_stops = Counter(tuple(stops[member]) for member in members).most_common(1)[0][0]
        parts = [counts[member] for member in members]
        if len(parts) > 1:
            parts = [part.capped(_CLADE_CODING_BASES, _CLADE_INTRONS) for part in parts]
        prior = prior or GeneModel.naive(np.array(usual_stops))
        return prior.adapted(GeneCounts.total(parts), np.array(usual_stops))

    if method == "plain":
        return {organism: adapted(None, [organism]) for organism in counts}
    if method == "union":
        return dict.fromkeys(counts, adapted(None, list(counts)))
    below = tree.below(counts)
    models: dict[str, GeneModel] = {}
    for node, members in below.items():
        parent = tree.parent[node] or ""
        if node in base and node not in counts:
            continue
        if parent in models and below[parent] == members and node not in base:
            models[node] = models[parent]
        else:
            prior = (
                base.get(node) or models.get(parent) or base.get(parent) or next(iter(base.values()), None)
            )
            models[node] = adapted(prior, members)
    return models
