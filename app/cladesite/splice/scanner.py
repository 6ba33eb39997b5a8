"""Scanning records with one node's models, streamed and threaded."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.errors import DataError, UsageError
from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.batch import Batch, Candidates, find_candidates, pack
from cladesite.splice.blocks import Block, Letters, blocks
from cladesite.splice.dna import ACCEPTOR, KINDS, PLUS, STRANDS, decode, reverse_complement
from cladesite.splice.predictor import Context, Predictor
from cladesite.splice.sites import Introns, ScanBatch, Sites
from cladesite.splice.structure.features import Likely
from cladesite.splice.structure.grammar import IS_INTRON, LANE_STRAND, LEADER, TRAILER

CONTEXT_MARGIN = 25_000
"""How far past its block the pass reads; what lies further hardly moves a posterior."""


class Scanner:
    def __init__(self, node: str, predictor: Predictor, flank: int, context: bool) -> None:
        self.node, self.flank, self.context = node, flank, context
        self._predictor = predictor
        self._margin = CONTEXT_MARGIN if context else flank + 2
        self.base_rate: tuple[float, float] = tuple(predictor.node.base_rate.tolist())
        """The share of real sites among all GT, and among all AG."""

    def scan(
        self,
        records: Iterable[tuple[str, Letters]],
        min_probability: float,
        introns: bool = False,
        threads: int | None = None,
    ) -> Iterator[ScanBatch]:
        """The sites, and on request the introns, that have at least this probability."""
        if introns and not self.context:
            raise UsageError("Introns are paired by the gene-structure pass, which site models alone lack.")
        work = blocks(records, self._margin)
        return threaded_map(lambda block: self._scan_block(block, min_probability, introns), work, threads)

    def site_log_odds(self, batch: Batch, candidates: Candidates) -> np.ndarray:
        """What the site models alone say."""
        return self._predictor.site_log_odds(batch, candidates)

    def gene_evidence(self, batch: Batch) -> tuple[float, float]:
        """The log-odds of this node's genes against its background, and of their sure sites alone."""
        context = self._predictor.context(batch, self.candidates(batch))
        # Squared, or a stranger that half sees many short introns would outscore a relative.
        sureness = context.likely.posteriors.sum(axis=1) ** 2
        return float(context.parse.totals.sum()), float(sureness @ context.likely.evidence)

    def candidates(self, batch: Batch) -> Candidates:
        """Those of the kinds that the model knows."""
        found, kinds = find_candidates(batch), list(self._predictor.scorers)
        return found if len(kinds) == len(KINDS) else found.of_kind(kinds[0])

    def _scores(self, batch: Batch, candidates: Candidates) -> tuple[np.ndarray, Context | None]:
        if not self.context:
            return self.site_log_odds(batch, candidates), None
        context = self._predictor.context(batch, candidates)
        return self._predictor.stacked_log_odds(context), context

    def _scan_block(self, block: Block, min_probability: float, with_introns: bool) -> ScanBatch:
        batch = pack(block.stretches, self.flank)
        candidates = self.candidates(batch)
        scores, context = self._scores(batch, candidates)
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
        if with_introns and context:
            start, stop, strand, probability = _paired(context.likely, scores[context.rows])
            rows = np.flatnonzero((probability >= min_probability) & (low <= start) & (start < high))
            record = batch.stretch_at(start[rows]).astype(np.int32)
            ends = start[rows] + 1 + shifts[record], stop[rows] + shifts[record]
            introns = Introns(record, *ends, strand[rows], probability[rows])
        bases = int(high - low) if block.core else batch.bases
        return ScanBatch(block.first_record, block.names, block.lengths, bases, sites, introns)

    def explain(self, letters: Letters, sites: Sequence[tuple[int, int, int]]) -> list[dict[str, Any]]:
        """Why each site, given by its position, strand and kind, scored as it did."""
        explained: dict[tuple[int, int, int], dict[str, Any]] = {}
        for block in blocks([("", letters)], self._margin):
            low, high = block.core or (0, len(letters))
            if inside := [site for site in sites if low < site[0] <= high]:
                explained |= zip(inside, self._explain_block(block, inside), strict=True)
        for position, strand, kind in (site for site in sites if site not in explained):
            raise _no_candidate(position, strand, kind)
        return [explained[site] for site in sites]

    def _explain_block(self, block: Block, sites: list[tuple[int, int, int]]) -> Iterator[dict[str, Any]]:
        batch = pack(block.stretches, self.flank)
        candidates = self.candidates(batch)
        positions = candidates.positions() + block.offset - self.flank
        scores, context = self._scores(batch, candidates)
        posteriors = context.parse.site_posteriors() if context else np.empty(0)
        strands = batch.codes, reverse_complement(batch.codes)
        for position, strand, kind in sites:
            rows = np.flatnonzero(
                (positions == position) & (candidates.strand == strand) & (candidates.kind == kind)
            )
            if not len(rows):
                raise _no_candidate(position, strand, kind)
            site = candidates.take(rows)
            outputs = {"site_model": float(sigmoid(self.site_log_odds(batch, site)[0]))}
            if context:
                shares = posteriors[context.parse.entered == rows[0]].sum(axis=0)
                outputs["gene_structure"] = float(min(shares.sum(), 1))
                outputs |= {
                    "coding_intron": float(shares[:LEADER].sum()),
                    "leader_or_noncoding_intron": float(shares[LEADER]),
                }
                outputs["trailer_intron"] = float(shares[TRAILER])

            scorer, (slope, intercept) = self._predictor.scorers[kind], self._predictor.node.site_line[kind]
            codes = strands[strand]
            cut = int(site.boundary[0] if strand == PLUS else len(codes) - site.boundary[0])
            if context and kind == ACCEPTOR and (branch := self._predictor.branch):
                outputs["branch_point"] = float(sigmoid(branch.log_odds(codes, np.array([cut], np.int32))[0]))
            yield {
                "score": float(scores[rows[0]]),
                "probability": float(sigmoid(scores[rows[0]])),
                "level0": outputs,
                "bases": decode(scorer.kernel.windows(codes, np.array([cut]))[0]),
                "cut": scorer.kernel.left,
                "contributions": (slope * scorer.contributions(codes, cut)).round(4).tolist(),
                "baseline": float(slope * scorer.bias + intercept),
            }


def _no_candidate(position: int, strand: int, kind: int) -> DataError:
    return DataError(
        f"Position {position} is no candidate {KINDS[kind]} on the {STRANDS[strand]} strand. "
        "A position names the intron base at the cut: a donor's first G, or an acceptor's G."
    )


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
