"""The likely coding exons and introns of a batch, with what level 0 and the bases around say of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import MINUS, PLUS, N
from cladesite.splice.genes.priors import Priors
from cladesite.splice.genes.repeats import RepeatTrack
from cladesite.splice.geometry import BothStrands
from cladesite.splice.stack.member import Scoring
from cladesite.splice.structure import grammar
from cladesite.splice.structure.codons import ATG
from cladesite.splice.structure.content import LANE_TRACK, UNIT
from cladesite.splice.structure.grammar import CUT_OFF, LANE_FRAME, LANE_STRAND, LANE_TYPE, START, STOP

CODON, SPLICE_SITE, EDGE = range(3)
"""What an exon begins or ends at: a start or stop codon, a splice site, or the edge of known sequence."""
_SHORTEST = 3
"""In a shorter exon, a stop codon could span three exons."""
_FLANK = 150
_UPSTREAM = 150
_END = "signal site_log_odds codon_margin level1_log_odds level1_correction untranslated"
FEATURES = (
    *("at_start_codon", "at_stop_codon", "cut_off", "length", "short", "log_posterior", "posterior_log_odds"),
    *("coding_odds", "coding_odds_per_base", "weight", "repeated", "flanks_repeated"),
    *("earlier_start_codon", "open_frame_upstream", "no_atg_upstream", "open_frame_downstream"),
    *(f"{end}/{name}" for end in ("five_prime", "three_prime") for name in _END.split()),
)


class Exons(NamedTuple):
    """A column with two values has the 5' end's first. A stop codon lies just outside its exon."""

    strand: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    phase: np.ndarray
    """The bases of a codon that come before its 5' end."""
    ends: np.ndarray
    bases: np.ndarray
    """The two bases inside each end, written in base five."""
    posterior: np.ndarray
    weight: np.ndarray
    """Its log-likelihood ratio in the gene pass, with that of both its ends."""
    correction: np.ndarray
    """What the sites' level 1 adds to their log-odds."""
    features: np.ndarray

    def take(self, rows: np.ndarray) -> "Exons":
        return Exons._make(column[rows] for column in self)


class Parts(NamedTuple):
    """All that genes are put together from."""

    exons: Exons
    introns: np.ndarray
    """Rows of strand, start and stop, for those that the pass found likely."""
    intron_posterior: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Parts"]) -> "Parts":
        exons, *rest = zip(*parts, strict=True)
        return cls(Exons._make(map(np.concatenate, zip(*exons, strict=True))), *map(np.concatenate, rest))

    def within(self, low: int, high: int, shift: int) -> "Parts":
        """Those whose middle lies between `low` and `high`, moved by `shift`."""
        middle = (self.exons.start + self.exons.stop) // 2
        exons = self.exons.take(np.flatnonzero((low <= middle) & (middle < high)))
        middle = self.introns[:, 1:].sum(axis=1) // 2
        own = (low <= middle) & (middle < high)
        moved = exons._replace(start=exons.start + shift, stop=exons.stop + shift)
        return Parts(moved, self.introns[own] + [0, shift, shift], self.intron_posterior[own])


def likely_parts(scoring: Scoring, log_odds: np.ndarray, repeats: RepeatTrack, priors: Priors) -> Parts:
    """`log_odds` are level 1's, for every candidate."""
    context = scoring.context
    parse, segments, events = context.parse, context.segments, context.segment_events
    type_, length = LANE_TYPE[segments.lane], segments.stop - segments.start
    whole = (events != CUT_OFF).all(axis=1)
    introns = segments.take(whole & (type_ >= grammar.INTRON) & (type_ < grammar.LEADER_INTRON))
    rows = grammar.IS_CODING[segments.lane] & ((length >= _SHORTEST) | (whole & (type_ == grammar.TERMINAL)))
    lane, start, stop, left, right, posterior = segments.take(rows)
    strand, length = LANE_STRAND[lane], stop - start
    minus = (strand == MINUS)[:, None]
    joints, events = (
        np.where(minus, own[:, ::-1], own) for own in (np.column_stack([left, right]), events[rows])
    )
    ends = np.select([joints == CUT_OFF, joints <= STOP], [EDGE, CODON], SPLICE_SITE)
    phase = np.where(strand == PLUS, start - LANE_FRAME[lane], LANE_FRAME[lane] - stop) % 3

    at_site = ends == SPLICE_SITE
    site = parse.site_of[events[at_site]]
    candidate = parse.entered[site]
    per_end = np.zeros((6, *ends.shape), np.float32)
    signal, site_log_odds, codon_margin, stacked, correction, untranslated = per_end
    signal[ends != EDGE] = parse.events.weight[events[ends != EDGE]]
    site_log_odds[at_site], stacked[at_site] = scoring.site_log_odds[candidate], log_odds[candidate]
    correction[at_site] = log_odds[candidate] - context.log_odds[candidate]
    untranslated[at_site] = context.posteriors[site, grammar.LEADER :].sum(axis=1)

    strands = BothStrands(scoring.batch.codes)
    bases, around = np.empty(ends.shape, np.uint8), np.empty((len(lane), 4), np.float32)
    for own_strand in (PLUS, MINUS):
        own = np.flatnonzero(strand == own_strand)
        along, cuts = strands.along(own_strand, np.column_stack([start[own], stop[own]]))
        cuts = np.sort(cuts)
        bases[own] = (N + 1) * along[cuts - [0, 2]] + along[cuts + np.array([1, -1])]
        around[own] = _open_frames(along, cuts, phase[own], priors.stops)
        for joint, scorer in scoring.codon_scorers.items():
            at_codon = ends[own, joint] == CODON
            places, row = np.unique(cuts[at_codon, joint], return_inverse=True)
            codon_margin[own[at_codon], joint] = scorer.score(along, places)[row]

    coding = (parse.content[stop, LANE_TRACK[lane]] - parse.content[start, LANE_TRACK[lane]]) / UNIT
    weight = priors.exons(type_[rows], joints, length, coding) + signal.sum(axis=1)
    flanks = repeats.excess(start - _FLANK, start) + repeats.excess(stop, stop + _FLANK)
    scaled = [signal / 4 - 1, site_log_odds / 4, codon_margin, stacked / 4, correction, untranslated]
    columns = [
        *(joints[:, 0] == START, joints[:, 1] == STOP, (ends == EDGE).any(axis=1)),
        *(np.log(length) - 5, np.log(np.maximum(40 / length, 1))),
        *(np.log(posterior) / 3 + 1, np.log(posterior / (1.001 - posterior.clip(0, 1))) / 4),
        *(np.arcsinh(coding / 4) / 2, 5 * coding / (length + 20), np.arcsinh(weight / 8)),
        *(repeats.excess(start - 8, stop + 8), flanks / 2, around),
        np.stack(scaled, axis=2).reshape(len(lane), 2 * len(scaled)),
    ]
    features = np.column_stack([column.astype(np.float32) for column in columns])
    exons = Exons(
        strand, start, stop, phase, ends, bases, posterior, weight, correction.sum(axis=1), features
    )
    return Parts(
        exons, np.column_stack([LANE_STRAND[introns.lane], introns.start, introns.stop]), introns.weight
    )


@kernel
def _codon(codes: np.ndarray, at: int) -> int:
    """Its number, or -1 if a base is unknown."""
    if at < 0 or at + 3 > len(codes) or max(codes[at], codes[at + 1], codes[at + 2]) == N:
        return -1
    return 16 * codes[at] + 4 * codes[at + 1] + codes[at + 2]


@kernel
def _open_frames(codes: np.ndarray, cuts: np.ndarray, phase: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Whether an exon's frame holds an earlier ATG, how far it stays open, and how far back any ATG is."""
    found = np.zeros((len(cuts), 4), np.float32)
    for row in range(len(cuts)):
        start, stop = cuts[row]
        for step, edge, column in (
            (-3, start - phase[row] - 3, 1),
            (3, stop + (start - phase[row] - stop) % 3, 3),
        ):
            at = edge
            while abs(at - edge) < 2 * _UPSTREAM and _codon(codes, at) >= 0 and not stops[_codon(codes, at)]:
                found[row, 0] = max(found[row, 0], step < 0 and _codon(codes, at) == ATG)
                at += step
            found[row, column] = np.log((abs(at - edge) + 10) / 60)
        at = start - 1
        while start - at < _UPSTREAM and _codon(codes, at) != ATG:
            at -= 1
        found[row, 2] = np.log((start - at + 5) / 50)
    return found
