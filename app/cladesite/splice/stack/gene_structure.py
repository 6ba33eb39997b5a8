"""The level-0 member that asks how well each site fits into a whole gene."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.calibration import sigmoid
from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.modelfile import Arrays, stacked, unstacked
from cladesite.progress import Progress
from cladesite.splice.stack.member import Context, Member, Scorer, Scoring
from cladesite.splice.stack.nodes import NodeModel, on_line
from cladesite.splice.structure.features import FEATURES, Likely, organism_features, site_features
from cladesite.splice.structure.gene_pass import GenePass
from cladesite.splice.structure.grammar import CUT_OFF
from cladesite.splice.structure.parameters import GeneCounts, GeneParameters
from cladesite.splice.structure.settings import PASS_SETTINGS, PassSettings, checked_settings
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.surveys.survey import FOLDS, Survey

_CLADE_CODING_BASES = 60_000
_CLADE_INTRONS = 60


@dataclass(frozen=True)
class GeneStructure(Member):
    by_node: dict[str, GeneParameters]
    settings: PassSettings

    name = "gene_structure"
    features = FEATURES

    @classmethod
    def cross_fit(cls, fitting: Fitting, progress: Progress) -> CrossFitted[Member]:
        kept = fitting.base_member(cls, None)
        settings = kept.settings if kept else PASS_SETTINGS
        counted = threaded_map(lambda survey: _counts(survey, settings), fitting.surveys, fitting.run.threads)
        counts = {survey.organism: own for survey, own in zip(fitting.surveys, counted, strict=True)}
        stops = {survey.organism: tuple(survey.stops) for survey in fitting.surveys}

        def fit(fold: Fold) -> "GeneStructure":
            def adapted(prior: GeneParameters | None, members: list[str]) -> GeneParameters:
                usual_stops = np.array(Counter(map(stops.get, members)).most_common(1)[0][0])
                parts = [counts[member][fold] for member in members]
                if len(parts) > 1:
                    parts = [part.capped(_CLADE_CODING_BASES, _CLADE_INTRONS) for part in parts]
                return (prior or GeneParameters.naive(usual_stops)).adapted(
                    GeneCounts.total(parts), usual_stops
                )

            base = fitting.base_member(cls, fold)
            return cls(fitting.down_the_tree(base.by_node if base else {}, adapted), settings)

        return fitting.run.cross_fit(fit, progress, "Fitting the gene parameters")

    def parameters(self, node: NodeModel) -> GeneParameters:
        own = self.by_node[node.name]
        return own if node.stops is None else replace(own, stops=node.stops)

    def scorer(self, node: NodeModel) -> Scorer:
        parameters, settings = self.parameters(node), self.settings
        gene_pass = GenePass(parameters, node.gc, settings)
        traits = organism_features(parameters, node.base_rate, node.gc)
        outside = settings["sites_outside_genes"]

        def score(scoring: Scoring) -> None:
            candidates, site_log_odds = scoring.candidates, scoring.site_log_odds
            evidence = on_line(node.signal_line, candidates.kind, scoring.summed_signal(node.signal_weights))
            if scoring.support is not None:
                evidence += scoring.support
            parse = gene_pass.parse(scoring.batch, candidates, evidence)
            posteriors = parse.site_posteriors()
            total = posteriors.sum(axis=1).clip(0, 1 - 1e-6)
            mixed = total + (1 - total) * outside * sigmoid(site_log_odds[parse.entered])
            # The others are so unlikely that their odds equal their probability.
            log_odds = site_log_odds + np.float32(np.log(outside))
            log_odds[parse.entered] = np.log(mixed / (1 - mixed))
            worth = log_odds[parse.entered] > settings["least_likely_log_odds"]
            rows = parse.entered[worth]
            least = settings["least_segment_probability"]
            segments, events = parse.segments(min(least, scoring.least_segment), outer=False)
            whole = segments.take((events != CUT_OFF).all(axis=1) & (segments.weight >= least))
            likely = Likely(
                candidates.take(rows), site_log_odds[rows], evidence[rows], posteriors[worth], whole
            )
            scoring.context = Context(parse, log_odds, rows, likely, posteriors, segments, events)
            scoring.features.append(site_features(parse, likely, traits))

        return score

    def to_stored(self, nodes: list[str]) -> tuple[dict[str, Any], Arrays]:
        return dict(self.settings), stacked(self.by_node[node].to_arrays() for node in nodes)

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, nodes: list[str]) -> Self:
        by_node = {node: GeneParameters.from_arrays(own) for node, own in unstacked(arrays, nodes).items()}
        return cls(by_node, checked_settings(structure))


def _counts(survey: Survey, settings: PassSettings) -> CrossFitted[GeneCounts]:
    by_fold: dict[int, GeneCounts] = {}
    for sample in survey.samples:
        counts = GeneCounts.of(sample.batch, sample.segments, survey.gc, settings["gc_window"])
        counts = counts.weighted(sample.weight / survey.least_weight)
        by_fold[sample.fold] = (
            GeneCounts.total([by_fold[sample.fold], counts]) if sample.fold in by_fold else counts
        )

    def without(fold: Fold) -> GeneCounts:
        return GeneCounts.total(
            [own for other, own in by_fold.items() if other != fold] or [*by_fold.values()]
        )

    return CrossFitted.of(without, FOLDS)
