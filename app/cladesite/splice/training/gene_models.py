"""Fitting gene models to the segments of surveyed genomes."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from cladesite.splice.structure.gene_model import GeneCounts, GeneModel
from cladesite.splice.training.descent import fit_down_the_tree
from cladesite.splice.training.run import Run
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
    run: Run, counts: Mapping[str, GeneCounts], stops: Mapping[str, np.ndarray], base: Mapping[str, GeneModel]
) -> dict[str, GeneModel]:
    def adapted(prior: GeneModel | None, members: list[str]) -> GeneModel:
        usual_stops = Counter(tuple(stops[member]) for member in members).most_common(1)[0][0]
        parts = [counts[member] for member in members]
        if len(parts) > 1:
            parts = [part.capped(_CLADE_CODING_BASES, _CLADE_INTRONS) for part in parts]
        prior = prior or GeneModel.naive(np.array(usual_stops))
        return prior.adapted(GeneCounts.total(parts), np.array(usual_stops))

    return fit_down_the_tree(run, counts, base, adapted)
