"""What level 1 reads: the level-0 outputs for a site, and what lies around it.

Values are of about unit size. A site's two sides are its intron's and its exon's, never left and right,
so that both strands read alike.
"""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.splice.dna import DONOR
from cladesite.splice.features.batch import Candidates
from cladesite.splice.geometry import intron_to_the_right
from cladesite.splice.structure.content import LANE_TRACK, UNIT
from cladesite.splice.structure.gene_pass import Parse
from cladesite.splice.structure.grammar import (
    ACCEPTORS,
    DONORS,
    INTERGENIC,
    INTRON,
    IS_CODING,
    IS_INTRON,
    LANE_STRAND,
    LEADER,
    LEADER_INTRON,
    START,
    STOP,
    Segments,
)
from cladesite.splice.structure.parameters import GeneParameters

_CONTENT_REACH = np.array([30, 100, 300])
_BANDS = np.array([12, 60, 200, 700, 2500])
_NEIGHBOURS = "same_kind", "other_kind", "other_strand", "same_kind_strength", "other_kind_strength"
_RELATIONS = 3
"""The first three give the likeliest such neighbour's posterior; the others also weigh its evidence."""
_EDGE_REACH = 3000
_SIDE = (
    "near_sequence_end",
    *(f"coding_odds_{reach}_{strand}_strand" for reach in _CONTENT_REACH for strand in ("own", "other")),
    *(f"{neighbour}_within_{band}" for band in _BANDS for neighbour in _NEIGHBOURS),
)
_SEGMENT = "length excess_length other_site at_start_codon at_stop_codon coding_odds coding_odds_per_base"
ORGANISM_FEATURES = (
    "organism/site_rate",
    "organism/introns_per_gene",
    "organism/leader_introns",
    "organism/gc",
)
FEATURES = (
    *("is_donor", "site_log_odds", "evidence", "posterior", "log_posterior", "log_no_site"),
    *("log_coding_intron", "log_leader_intron", "log_trailer_intron"),
    *ORGANISM_FEATURES,
    *(f"{side}_side/{name}" for side in ("intron", "exon") for name in _SIDE),
    *(f"{segment}/{name}" for segment in ("exon", "intron") for name in _SEGMENT.split()),
)
"""The columns of `site_features`."""


class Likely(NamedTuple):
    """The few candidates that are worth a second look, with their level-0 outputs."""

    sites: Candidates
    site_log_odds: np.ndarray
    evidence: np.ndarray
    posteriors: np.ndarray
    """By the type of intron."""
    segments: Segments
    """The coding exons and introns that they bound."""


def organism_features(parameters: GeneParameters, base_rate: np.ndarray, gc: float) -> np.ndarray:
    segments, _ = parameters.densities()
    introns = segments[INTRON:LEADER_INTRON].sum()
    shares = [150 * base_rate.mean(), introns / segments[INTERGENIC], 8 * segments[LEADER_INTRON] / introns]
    return np.append(np.log(shares) / 2, 6 * (gc - 0.42)).clip(-1.5, 1.5)


def site_features(parse: Parse, likely: Likely, traits: np.ndarray) -> np.ndarray:
    """A row for each site. `traits` are the `organism_features`."""
    sites, site_log_odds, evidence, posteriors, _ = likely
    stretch = parse.batch.bounds[parse.batch.stretch_at(sites.boundary)]
    total = posteriors.sum(axis=1)
    shares = [total, 1 - total.clip(0, 1), posteriors[:, :LEADER].sum(axis=1), *posteriors[:, LEADER:].T]
    columns = [
        *(sites.kind == DONOR, site_log_odds / 4, evidence / 4 - 1, total),
        np.log(np.add(shares, 1e-5)).T / 5 + 1,
        np.broadcast_to(traits, (len(total), len(traits))),
        _surroundings(sites, stretch, total, evidence, parse.content),
        _own_segments(sites, evidence, likely.segments, parse.content),
    ]
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


@kernel
def _surroundings(
    sites: Candidates, stretch: np.ndarray, posterior: np.ndarray, evidence: np.ndarray, content: np.ndarray
) -> np.ndarray:
    """On each side: the room left, the best coding odds on each strand, and the best neighbours by band."""
    boundary, strand, kind = sites
    first_band = 1 + 2 * len(_CONTENT_REACH)
    per_side = first_band + (_RELATIONS + 2) * len(_BANDS)
    features = np.zeros((len(boundary), 2, per_side), np.float32)
    for site in range(len(boundary)):
        x = boundary[site]
        for direction in (-1, 1):
            row = features[site, int((direction < 0) == intron_to_the_right(strand[site], kind[site]))]
            room = x - stretch[site, 0] if direction < 0 else stretch[site, 1] - x
            row[0] = np.log(_EDGE_REACH / (min(room, _EDGE_REACH - 10) + 10)) / 2
            for k, reach in enumerate(_CONTENT_REACH):
                far, scale = x + direction * min(reach, room), UNIT * np.sqrt(reach)
                for opposite in range(2):
                    best, first_track = -np.inf, 3 * (strand[site] ^ opposite)
                    for track in range(first_track, first_track + 3):
                        best = max(best, direction * (content[far, track] - content[x, track]) / scale)
                    row[1 + 2 * k + opposite] = best / (1 + abs(best))
            near, band = site + direction, 0
            while 0 <= near < len(boundary) and abs(boundary[near] - x) <= min(room, _BANDS[-1]):
                if boundary[near] != x:
                    while abs(boundary[near] - x) > _BANDS[band]:
                        band += 1
                    relation = 2 if strand[near] != strand[site] else int(kind[near] != kind[site])
                    column = first_band + (_RELATIONS + 2) * band + relation
                    row[column] = max(row[column], posterior[near])
                    if relation < 2:
                        strength = evidence[near] / 8 * np.sqrt(posterior[near])
                        row[column + _RELATIONS] = max(row[column + _RELATIONS], strength)
                near += direction
    return features.reshape(len(boundary), 2 * per_side)


@kernel
def _coding_odds(lane: int, start: int, stop: int, content: np.ndarray) -> float:
    return IS_CODING[lane] * (content[stop, LANE_TRACK[lane]] - content[start, LANE_TRACK[lane]]) / UNIT


@kernel
def _site_at(sites: Candidates, boundary: int, strand: int, joint: int) -> int:
    """The row of the site that is this joint, or -1."""
    row = count_below(sites.boundary, boundary)
    while joint >= DONORS and row < len(sites.kind) and sites.boundary[row] == boundary:
        if sites.strand[row] == strand and sites.kind[row] == (joint >= ACCEPTORS):
            return row
        row += 1
    return -1


@kernel
def _own_segments(
    sites: Candidates, evidence: np.ndarray, segments: Segments, content: np.ndarray
) -> np.ndarray:
    """The mean exon and the mean intron that a site bounds: length, other end and coding odds."""
    means, weights = np.zeros((len(evidence), 2, 7)), np.full((len(evidence), 2), 1e-9)
    for row, lane in enumerate(segments.lane):
        start, stop, weight = segments.start[row], segments.stop[row], segments.weight[row]
        joints, side = (segments.left_joint[row], segments.right_joint[row]), int(IS_INTRON[lane])
        strand, length, coding = LANE_STRAND[lane], stop - start, _coding_odds(lane, start, stop, content)
        ends = _site_at(sites, start, strand, joints[0]), _site_at(sites, stop, strand, joints[1])
        for end in range(2):
            if ends[end] < 0:
                continue
            values = (
                np.log(length) / 2 - 2,
                max(np.log(length) - 6, 0.0),
                evidence[ends[1 - end]] / 4 - 1 if ends[1 - end] >= 0 else 0.0,
                1.0 * (joints[1 - end] == START),
                1.0 * (joints[1 - end] == STOP),
                np.arcsinh(coding / 4) / 2,
                5 * coding / (length + 20),
            )
            total = weights[ends[end], side] = weights[ends[end], side] + weight
            for column, value in enumerate(values):
                means[ends[end], side, column] += weight / total * (value - means[ends[end], side, column])
    return means.reshape(len(evidence), 2 * means.shape[2])
