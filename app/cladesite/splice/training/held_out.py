"""Level-0 outputs for sequence that the models behind them never saw."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.folds import CrossFitted
from cladesite.splice.features.batch import Candidates, find_candidates, pack
from cladesite.splice.grading.tally import Tally
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.surveys.survey import Sample

_SHORTEST_FRAGMENT, _FRAGMENT_RANGE = 60, 50


class Rows(NamedTuple):
    """The candidates that level 1 looks at."""

    features: np.ndarray
    log_odds: np.ndarray
    kind: np.ndarray
    real: np.ndarray
    weight: np.ndarray
    fold: np.ndarray

    @classmethod
    def joined(cls, parts: list["Rows"]) -> "Rows":
        return cls._make(np.concatenate(columns) for columns in zip(*parts, strict=True))

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows._make(column[rows] for column in self)


class HeldOut(NamedTuple):
    sites: Tally
    """Every candidate, by what the site models say."""
    unlikely: Tally
    """The candidates that are not among the rows, by what the pass says."""
    rows: Rows | None


def held_out(
    node: str, samples: list[Sample], fits: CrossFitted[Level0], context: bool, threads: int | None
) -> HeldOut:
    """Graded against the annotation alone, never against the model's own calls."""
    predictors = [Predictor(fit, fit.nodes[node]) for fit in fits.without]
    parts = list(
        threaded_map(lambda sample: _outputs(predictors[sample.fold], sample, context), samples, threads)
    )
    rows = [part.rows for part in parts if part.rows]
    return HeldOut(
        Tally.total(part.sites for part in parts),
        Tally.total(part.unlikely for part in parts),
        Rows.joined(rows) if rows else None,
    )


def _outputs(predictor: Predictor, sample: Sample, with_context: bool) -> HeldOut:
    candidates = find_candidates(sample.batch)
    kind, real = candidates.kind, candidates.among(sample.known)
    if not with_context:
        sites = Tally.of(kind, real, predictor.site_log_odds(sample.batch, candidates), sample.weight)
        return HeldOut(sites, Tally.total([]), None)
    scoring = predictor.in_context(sample.batch, candidates)
    context, sites = scoring.context, Tally.of(kind, real, scoring.site_log_odds, sample.weight)
    likely, count = context.rows, len(context.rows)
    weights = np.full(len(kind), sample.weight)
    weights[likely] = 0
    unlikely = Tally.of(kind, real, context.log_odds, weights)
    weight, fold = np.full(count, sample.weight), np.full(count, sample.fold)
    rows = Rows(
        np.hstack(scoring.features), context.log_odds[likely], kind[likely], real[likely], weight, fold
    )
    return HeldOut(sites, unlikely, rows)


def fragmented(sample: Sample, rng: np.random.Generator) -> Sample:
    """Cut at random into short sequences, as users often send them, which begin and end inside genes."""
    codes, bounds = sample.batch
    lengths = _SHORTEST_FRAGMENT * _FRAGMENT_RANGE ** rng.random(len(codes) // _SHORTEST_FRAGMENT + 1)
    cuts = np.cumsum(lengths).astype(int)
    edges = np.union1d(bounds, cuts[cuts < len(codes)])
    inside = np.searchsorted(bounds.ravel(), edges[:-1], side="right") % 2 == 1
    starts, stops = edges[:-1][inside], edges[1:][inside]
    batch = pack([codes[start:stop] for start, stop in zip(starts, stops, strict=True)], int(bounds[0, 0]))
    fragment = np.searchsorted(starts, sample.known.boundary, side="right") - 1
    moved = sample.known.boundary + (batch.bounds[:, 0] - starts)[fragment]
    return sample._replace(batch=batch, known=Candidates(moved, sample.known.strand, sample.known.kind))
