"""The gene pass: weighs every way to read a batch as genes, with both strands in competition."""

from dataclasses import dataclass

import numpy as np

from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.structure import grammar
from cladesite.splice.structure.codons import codon_surprise, context_tables
from cladesite.splice.structure.content import LANE_TRACK, UNIT, content_sums, read_words
from cladesite.splice.structure.decoding import likely_segments, site_posteriors
from cladesite.splice.structure.events import codon_roles, list_events
from cladesite.splice.structure.grammar import (
    BEGINS,
    CUT_OFF,
    ENDS,
    EVENT_LANES,
    IS_CODING,
    JOINTS,
    LANE_TYPE,
    TYPES,
    Segments,
)
from cladesite.splice.structure.lengths import length_law
from cladesite.splice.structure.parameters import GeneParameters
from cladesite.splice.structure.settings import PassSettings
from cladesite.splice.structure.sweep import Events, Weights, sweep


@dataclass(frozen=True)
class Parse:
    """All the ways to read a batch as genes, each with its weight."""

    batch: Batch
    entered: np.ndarray
    """The rows of the candidates that took part."""
    events: Events
    site_of: np.ndarray
    """For each event, the row in `entered` of its site."""
    weights: Weights
    content: np.ndarray
    from_left: np.ndarray
    from_right: np.ndarray
    totals: np.ndarray
    """For each stretch, the log of the weight of all readings."""

    def site_posteriors(self) -> np.ndarray:
        """For each site that took part, the probability that it bounds each type of intron."""
        return site_posteriors(
            self.events, self.site_of, len(self.entered), (self.from_left, self.from_right, self.totals)
        )

    def segments(self, least: float, outer: bool = True) -> tuple[Segments, np.ndarray]:
        """Those of at least this probability, and the events at their two ends."""
        sums = self.from_left, self.from_right, self.totals
        rows, probabilities = likely_segments(
            self.events, self.weights, self.content, self.batch.bounds, sums, outer, least
        )
        lane, start, stop = rows[:, :3].T.copy()
        left, right = np.where(
            rows[:, 3:] == CUT_OFF,
            CUT_OFF,
            np.append(self.events.code, np.uint8(0))[rows[:, 3:]].astype(np.int64) // 6,
        ).T.copy()
        return Segments(lane, start, stop, left, right, probabilities), rows[:, 3:]


class GenePass:
    def __init__(self, model: GeneParameters, usual_gc: float, settings: PassSettings) -> None:
        self._usual_gc, self._settings = usual_gc, settings
        self._odds = model.chains.odds_table(model.stops)
        self._codons = codon_roles(model.stops), context_tables(model.contexts), codon_surprise(model.stops)
        self._weights = _path_weights(model, settings)

    def parse(self, batch: Batch, candidates: Candidates, evidence: np.ndarray) -> Parse:
        """`evidence` is each candidate's log-likelihood ratio: a real site against any other place."""
        settings = self._settings
        batch = batch.divided_at_gaps()
        entered = np.flatnonzero(evidence > settings["weakest_site"])
        ratios, weights = settings["site_weight_curve"]
        signal = np.interp(evidence[entered], ratios, weights)
        words = read_words(batch, self._usual_gc, settings["gc_window"])
        content = content_sums(words, self._odds)
        *fields, site_of = list_events(
            batch,
            candidates.take(entered),
            signal,
            float(settings["weakest_untranslated_site"]),
            *self._codons,
            words.gc_class,
        )
        events = Events(*fields)
        from_left, totals = sweep(events, self._weights, content, batch.bounds, False)
        from_right, _ = sweep(events, self._weights, content, batch.bounds, True)
        return Parse(batch, entered, events, site_of, self._weights, content, from_left, from_right, totals)


def _path_weights(model: GeneParameters, settings: PassSettings) -> Weights:
    """A path weighs the densities of its segments over those of its joints.

    Unlike transition probabilities, that form reads the same in both directions. So one sweep
    serves both strands, and a sequence may begin or end inside any segment at its natural rate.
    """
    segments, joints = model.densities()
    contacts = model.steps * (ENDS * segments[:, None] + BEGINS * joints)
    # Both strands' genes share the intergenic lane.
    segments[grammar.INTERGENIC] *= 2
    factors = contacts / segments[:, None] / np.sqrt(joints)
    joint_of_code = np.minimum(np.arange(len(EVENT_LANES)) // 6, JOINTS - 1)
    joint = factors[LANE_TYPE[EVENT_LANES], joint_of_code[:, None, None]]

    reaches = np.array(settings["exact_lengths"])
    length, decay = np.zeros((3, TYPES, reaches.max() + 1)), np.zeros(TYPES)
    for type_, reach in enumerate(reaches):
        table, ratio = length_law(model.lengths[type_], reach)
        decay[type_] = np.log(ratio)
        # Two joints fix an exon's length modulo three; with none, its frame is one of three.
        for completeness, frames in enumerate((3, 1, 1 / 3)):
            scale = segments[type_] * (frames if type_ in grammar.CODING_TYPES else 1)
            length[completeness, type_, : reach + 1] = scale * table / ratio ** np.arange(reach + 1)
            table = np.cumsum(table[::-1])[::-1] + table[-1] * ratio / (1 - ratio)
    trust = settings["coding_weight"] * IS_CODING / UNIT
    peak = np.log(length.max(axis=(0, 2)))
    by_lane = reaches[LANE_TYPE], decay[LANE_TYPE], LANE_TRACK, trust, peak[LANE_TYPE]
    return Weights(joint, length.astype(np.float32), *by_lane)
