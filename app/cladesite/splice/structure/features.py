"""What level 1 reads: the level-0 outputs for a site, and what lies around it.

Values are of about unit size. A site's two sides are its intron's and its exon's, never left and right,
so that both strands read alike.
"""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.splice.batch import Batch, Candidates
from cladesite.splice.dna import DONOR, PLUS, C, G, N, T
from cladesite.splice.structure.content import LANE_TRACK, UNIT
from cladesite.splice.structure.gene_pass import Parse
from cladesite.splice.structure.grammar import (
    ACCEPTORS,
    DONORS,
    IS_CODING,
    IS_INTRON,
    LANE_STRAND,
    LEADER,
    START,
    STOP,
    Segments,
)

_MOTIF = (-3, 8)
_ZONES = np.array([(-300, -60), (-60, -3), (5, 20), (20, 50), (50, 120), (120, 300)])
"""These count from the cut into the intron."""
_CONTENT_REACH = np.array([30, 100, 300])
_BANDS = np.array([12, 60, 200, 700, 2500])
_RELATIONS = 3
"""A neighbour is of the same kind, of the other kind, or on the other strand."""
_EDGE_REACH = 3000
_GENE_REACH = np.array([-6000, -1500, -400, 400, 1500, 6000])
"""Upstream and downstream."""


class Likely(NamedTuple):
    """The few candidates that are worth a second look, with their level-0 outputs."""

    sites: Candidates
    site_log_odds: np.ndarray
    evidence: np.ndarray
    posteriors: np.ndarray
    """By the type of intron."""
    segments: Segments
    """The coding exons and introns that they bound."""


def site_features(parse: Parse, likely: Likely, usual_gc: float, traits: np.ndarray) -> np.ndarray:
    """A row for each site. `traits` describe the organism."""
    sites, site_log_odds, evidence, posteriors, _ = likely
    stretch = parse.batch.bounds[parse.batch.stretch_at(sites.boundary)]
    total = posteriors.sum(axis=1)
    shares = [total, 1 - total.clip(0, 1), posteriors[:, :LEADER].sum(axis=1), *posteriors[:, LEADER:].T]
    columns = [
        *(sites.kind == DONOR, site_log_odds / 4, evidence / 4 - 1, total),
        np.log(np.add(shares, 1e-5)).T / 5 + 1,
        np.broadcast_to(traits, (len(total), len(traits))),
        _sequence(parse.batch, sites, stretch, usual_gc),
        _surroundings(sites, stretch, total, evidence, parse.content),
        _own_segments(sites, evidence, likely.segments, parse.content),
        _gene_mass(sites, stretch, total, evidence, likely.segments, parse.content),
    ]
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


@kernel
def _sequence(batch: Batch, sites: Candidates, stretch: np.ndarray, usual_gc: float) -> np.ndarray:
    """The bases at the cut, apart for each kind; and each base's excess in zones further off."""
    codes, (boundary, strand, kind) = batch.codes, sites
    width = 4 * (_MOTIF[1] - _MOTIF[0])
    features = np.zeros((len(boundary), 2 * width + 4 * len(_ZONES)), np.float32)
    counts = np.empty(N + 1, np.int64)
    for site in range(len(boundary)):
        x, flip = boundary[site], 0 if strand[site] == PLUS else T
        rightward = strand[site] == kind[site]
        for place in range(_MOTIF[0], _MOTIF[1]):
            base = codes[x + place if rightward else x - 1 - place]
            if base != N:
                features[site, kind[site] * width + 4 * (place - _MOTIF[0]) + (base ^ flip)] = 1
        for zone in range(len(_ZONES)):
            near, far = _ZONES[zone, 0], _ZONES[zone, 1]
            start, stop = (x + near, x + far) if rightward else (x - far, x - near)
            counts[:] = 0
            for i in range(max(start, stretch[site, 0]), min(stop, stretch[site, 1])):
                counts[codes[np.uint32(i)]] += 1
            known = counts[0] + counts[1] + counts[2] + counts[3]
            for base in range(4):
                expected = known * (usual_gc if base in (C, G) else 1 - usual_gc) / 2
                excess = 0.7 * (counts[base] - expected) / np.sqrt(far - near)
                features[site, 2 * width + 4 * zone + (base ^ flip)] = min(max(excess, -3), 3)
    return features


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
            row = features[site, int((direction < 0) == (strand[site] == kind[site]))]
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


@kernel
def _gene_mass(
    sites: Candidates,
    stretch: np.ndarray,
    posterior: np.ndarray,
    evidence: np.ndarray,
    segments: Segments,
    content: np.ndarray,
) -> np.ndarray:
    """How much gene lies within each reach of a site: coding bases and odds, sites and their strength."""
    sums = np.zeros((len(evidence), len(_GENE_REACH), 4))

    def spread(place: float, strand: int, column: int, amount: float, strength: float) -> None:
        site = count_below(sites.boundary, np.int64(place) - _GENE_REACH[-1])
        while site < len(evidence) and sites.boundary[site] <= place + _GENE_REACH[-1]:
            if sites.strand[site] == strand and stretch[site, 0] <= place <= stretch[site, 1]:
                downstream = (place - sites.boundary[site]) * (1 - 2 * strand)
                for k, reach in enumerate(_GENE_REACH):
                    if min(reach, 0) <= downstream <= max(reach, 0):
                        sums[site, k, column] += amount
                        sums[site, k, column + 1] += strength
            site += 1

    for row, lane in enumerate(segments.lane):
        start, stop, weight = segments.start[row], segments.stop[row], segments.weight[row]
        if IS_CODING[lane]:
            odds = _coding_odds(lane, start, stop, content)
            spread(
                (start + stop) / 2, LANE_STRAND[lane], 0, weight * (stop - start) / 200, weight * odds / 10
            )
    for row, weight in enumerate(posterior):
        spread(
            float(sites.boundary[row]),
            sites.strand[row],
            2,
            weight,
            weight * (evidence[row] - 6) / 2,
        )
    return np.arcsinh(sums.reshape(len(evidence), 4 * len(_GENE_REACH))) / 2
