"""Scanning records with one node's models, streamed and threaded."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.errors import UsageError
from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.dna import KINDS
from cladesite.splice.features.batch import Batch, Candidates, find_candidates, pack
from cladesite.splice.scanning.blocks import Block, Letters, blocks
from cladesite.splice.scanning.sites import Introns, ScanBatch, Sites
from cladesite.splice.scanning.support import Support
from cladesite.splice.stack.member import Scoring
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.structure.features import Likely
from cladesite.splice.structure.grammar import IS_INTRON, LANE_STRAND

CONTEXT_MARGIN = 25_000
"""How far past its block the pass reads; what lies further hardly moves a posterior."""


class Scored(NamedTuple):
    batch: Batch
    candidates: Candidates
    log_odds: np.ndarray
    scoring: Scoring | None
    """None from the site models alone."""


class Scanner:
    def __init__(self, predictor: Predictor, context: bool) -> None:
        self.predictor, self.context = predictor, context
        self.node, self.flank = predictor.node.name, predictor.level0.flank
        self.margin = CONTEXT_MARGIN if context else self.flank + 2
        self.base_rate: tuple[float, float] = tuple(predictor.node.base_rate.tolist())
        """The share of real sites among all GT, and among all AG."""

    def scan(
        self,
        records: Iterable[tuple[str, Letters]],
        min_probability: float,
        introns: bool = False,
        threads: int | None = None,
        support: Support | None = None,
    ) -> Iterator[ScanBatch]:
        """The sites, and on request the introns, that have at least this probability."""
        if introns and not self.context:
            raise UsageError("Introns are paired by the gene-structure pass, which site models alone lack.")
        work = blocks(records, self.margin)
        return threaded_map(
            lambda block: self._scan_block(block, min_probability, introns, support), work, threads
        )

    def site_log_odds(self, batch: Batch, candidates: Candidates) -> np.ndarray:
        """What the site models alone say."""
        return self.predictor.site_log_odds(batch, candidates)

    def gene_evidence(self, batch: Batch) -> tuple[float, float]:
        """The log-odds of this node's genes against its background, and of their sure sites alone."""
        context = self.predictor.in_context(batch, self.candidates(batch)).context
        # Squared, or a stranger that half sees many short introns would outscore a relative.
        sureness = context.likely.posteriors.sum(axis=1) ** 2
        return float(context.parse.totals.sum()), float(sureness @ context.likely.evidence)

    def candidates(self, batch: Batch) -> Candidates:
        """Those of the kinds that the model knows."""
        found, kinds = find_candidates(batch), list(self.predictor.level0.svms)
        return found if len(kinds) == len(KINDS) else found.of_kind(kinds[0])

    def score_block(self, block: Block, support: Support | None = None) -> Scored:
        batch = pack(block.stretches, self.flank)
        candidates = self.candidates(batch)
        support = support and support.moved(block.first_record, batch.bounds[:, 0] - block.offset)
        added, least = support.of_sites(candidates) if support else (None, None)
        scoring = self.predictor.in_context(batch, candidates, added) if self.context else None
        log_odds = (
            self.predictor.stacked_log_odds(scoring) if scoring else self.site_log_odds(batch, candidates)
        )
        return Scored(batch, candidates, log_odds if least is None else np.maximum(log_odds, least), scoring)

    def _scan_block(
        self, block: Block, min_probability: float, with_introns: bool, support: Support | None
    ) -> ScanBatch:
        batch, candidates, scores, scoring = self.score_block(block, support)
        shifts = block.offset - batch.bounds[:, 0]
        low, high = np.subtract(block.core, shifts[0]) if block.core else (0, len(batch.codes))

        with np.errstate(divide="ignore"):
            least = np.log(min_probability) - np.log1p(-min_probability)
        rows = slice(None) if min_probability == 0 else np.flatnonzero(scores >= least)
        kept, kept_scores = candidates.take(rows), scores[rows]
        positions = kept.positions()
        core = slice(*np.searchsorted(positions, [low + 1, high + 1]))
        per_record = np.diff(np.searchsorted(positions[core], [*batch.bounds[:, 0], len(batch.codes)]))
        record = np.arange(len(shifts), dtype=np.int32).repeat(per_record)
        placed = positions[core] + shifts.repeat(per_record)
        sites = Sites(record, placed, kept.strand[core], kept.kind[core], kept_scores[core])

        introns = None
        if with_introns and scoring:
            context = scoring.context
            start, stop, strand, probability = _paired(context.likely, scores[context.rows])
            rows = np.flatnonzero((probability >= min_probability) & (low <= start) & (start < high))
            record = batch.stretch_at(start[rows]).astype(np.int32)
            ends = start[rows] + 1 + shifts[record], stop[rows] + shifts[record]
            introns = Introns(record, *ends, strand[rows], probability[rows])
        bases = int(high - low) if block.core else batch.bases
        return ScanBatch(block.first_record, block.names, block.lengths, bases, sites, introns)


def _paired(likely: Likely, scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """Start, stop, strand and probability of each intron, in order.

    The pass shares a site among its partners; level 1 says how likely the site is at all.
    """
    found = likely.segments.take(IS_INTRON[likely.segments.lane])
    places = np.column_stack([found.start, found.stop, LANE_STRAND[found.lane]])
    places, intron = np.unique(places, axis=0, return_inverse=True)
    start, stop, strand = places.T
    scale = sigmoid(scores) / likely.posteriors.sum(axis=1).clip(1e-12)
    weaker = scale[likely.sites.rows_of(Candidates.at_ends(start, stop, strand))].reshape(2, -1).min(axis=0)
    probability = np.bincount(intron, found.weight, len(start)) * weaker
    return start, stop, strand.astype(np.uint8), probability.astype(np.float32)
