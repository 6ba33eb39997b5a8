"""Matching the sites of an allele's two windows, to find the largest gain and loss of each kind."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.splice.dna import ACCEPTOR, DONOR, MINUS, PLUS, A, G, T
from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.geometry import intron_to_the_right, split_site_key
from cladesite.splice.variants import EVENTS, MEASURES
from cladesite.splice.variants.probabilities import (
    BEFORE_AN_ACCEPTOR,
    EARLIER_AG,
    NEAR,
    strengthened,
    weakened,
)
from cladesite.splice.variants.real_sites import RealSites, real_sites_between
from cladesite.splice.variants.windows import Changes

DS, DP, BEFORE, AFTER = range(len(MEASURES))
EXON_EDGE = 3
"""A change deeper in the exon than this leaves a site alone if it makes or removes a stop triplet. The site
models have learnt that exons lack those, and would take a new stop codon for a weaker site."""
_REFERENCE, _ALTERNATE = range(2)
_NOWHERE = -1
"""A cut at which no window has a site."""


class WindowSites(NamedTuple):
    """The candidates near each change: those of its reference window, then of its alternate one."""

    cut: np.ndarray
    """Counted from `distance + 1` bases before the change."""
    strand: np.ndarray
    kind: np.ndarray
    log_odds: np.ndarray
    edges: np.ndarray
    """Where each window's candidates begin."""


@kernel
def _stop_triplets(batch: Batch, window: int, margin: int, strand: int) -> int:
    """How many TAA, TAG and TGA, in any frame, overlap the change."""
    count, codes = 0, batch.codes
    for at in range(batch.bounds[window, 0] + margin - 2, batch.bounds[window, 1] - margin):
        x, y, z = int(codes[at]), int(codes[at + 1]), int(codes[at + 2])
        if strand == MINUS:
            x, y, z = T - z, T - y, T - x
        count += x == T and ((y == A and z in (A, G)) or (y == G and z == A))
    return count


@kernel
def within_reach(
    candidates: Candidates, batch: Batch, margin: int, distance: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the candidates that a change can affect, and their `cut` and `edges` for `WindowSites`."""
    bounds = batch.bounds
    rows, cuts = np.empty((2, len(candidates.kind) + 1), np.int32)
    edges = np.zeros(len(bounds) + 1, np.int64)
    count, reach = 0, distance + 1
    for window in range(len(bounds)):
        start, stop = bounds[window, 0] + margin, bounds[window, 1] - margin
        same_stops = (
            _stop_triplets(batch, window, margin, PLUS) == _stop_triplets(batch, window ^ 1, margin, PLUS),
            _stop_triplets(batch, window, margin, MINUS) == _stop_triplets(batch, window ^ 1, margin, MINUS),
        )
        first = count_below(candidates.boundary, start - reach)
        for row in range(first, count_below(candidates.boundary, stop + reach + 1)):
            boundary, intron_follows = (
                candidates.boundary[row],
                candidates.strand[row] == candidates.kind[row],
            )
            rows[count], cuts[count] = row, boundary - start + reach
            depth_in_exon = boundary - stop if intron_follows else start - boundary
            count += same_stops[candidates.strand[row]] | (depth_in_exon < EXON_EDGE)
        edges[window + 1] = count
    return rows[:count], cuts[:count], edges


@kernel
def _same_cuts(cut: int, size: int, other_size: int, slide: int, reach: int) -> tuple[int, int]:
    """A cut in the other window, counted from the left end and from the right.

    Inside a repeat both apply, and the stronger site is taken. So a site that an indel merely shifts is
    not lost, wherever in the repeat the indel is written.
    """
    shared = min(size, other_size)
    from_left = cut if cut - reach <= shared + slide else _NOWHERE
    return from_left, cut + other_size - size if cut - reach >= size - shared else _NOWHERE


@kernel
def largest_changes(
    sites: WindowSites,
    changes: Changes,
    pairs: np.ndarray,
    real_sites: RealSites,
    distance: int,
    factors: np.ndarray,
) -> np.ndarray:
    """Values by pair, strand, measure and event. A pair is a row of `changes` and the number of a gene.

    DP is an offset into the whole reference. `factors` come from `odds_factors`.
    """
    reach = distance + 1
    values = np.zeros((len(pairs), 2, len(MEASURES), len(EVENTS)))
    # By cut, strand and kind, and `odds` first by window; 0 where there is no site.
    cuts = 2 * reach + (changes.removed + changes.added + changes.slide).max() + 2
    odds, real, nearby = np.zeros((2, cuts, 2, 2)), np.zeros((cuts, 2, 2)), np.zeros((2, 2))
    for pair in range(len(pairs)):
        row, gene = pairs[pair, 0], pairs[pair, 1]
        start, sizes, slide = (
            changes.start[row],
            (changes.removed[row], changes.added[row]),
            changes.slide[row],
        )
        stop, around = start + sizes[0] + slide, max(reach, NEAR)
        low, high = max(start - around, changes.low[row]), min(stop + around, changes.high[row])
        keys, probabilities = real_sites_between(real_sites, gene, low, high)
        for i in range(len(keys)):
            cut, strand, kind = split_site_key(keys[i])
            if start - NEAR <= cut <= stop + NEAR:
                nearby[strand, kind] = max(nearby[strand, kind], probabilities[i])
            if start - reach <= cut <= stop + reach:
                real[cut - start + reach, strand, kind] = max(
                    real[cut - start + reach, strand, kind], probabilities[i]
                )
        first, middle, last = sites.edges[2 * row], sites.edges[2 * row + 1], sites.edges[2 * row + 2]
        for i in range(first, last):
            odds[int(i >= middle), sites.cut[i], sites.strand[i], sites.kind[i]] = np.exp(sites.log_odds[i])
        _keep_largest(
            odds,
            real,
            (keys, probabilities),
            start,
            nearby,
            factors,
            sites,
            row,
            sizes,
            slide,
            reach,
            values[pair],
        )
        values[pair, :, DP] += start
        for i in range(first, last):
            odds[int(i >= middle), sites.cut[i], sites.strand[i], sites.kind[i]] = 0
        if len(keys):
            real[: stop - start + 2 * reach + 1] = 0
            nearby[:] = 0
    return values


@kernel
def _keep_largest(
    odds: np.ndarray,
    real: np.ndarray,
    listed: tuple[np.ndarray, np.ndarray],
    start: int,
    nearby: np.ndarray,
    factors: np.ndarray,
    sites: WindowSites,
    row: int,
    sizes: tuple[int, int],
    slide: int,
    reach: int,
    values: np.ndarray,
) -> None:
    """A site of the reference window can be lost, and one of the alternate window gained."""
    for i in range(sites.edges[2 * row], sites.edges[2 * row + 2]):
        side, cut, strand, kind = (
            int(i >= sites.edges[2 * row + 1]),
            sites.cut[i],
            sites.strand[i],
            sites.kind[i],
        )
        size, exon_base = sizes[side], cut - reach - intron_to_the_right(strand, kind)
        if not -reach < exon_base < size + slide + reach - 1:
            continue
        from_left, from_right = _same_cuts(cut, size, sizes[1 - side], slide, reach)
        own = odds[side, cut, strand, kind]
        other = max(odds[1 - side, from_left, strand, kind], odds[1 - side, from_right, strand, kind])
        if own <= other:
            continue
        if side == _REFERENCE:
            before, after = weakened(own, other, real[cut, strand, kind])
        else:
            was_real = max(real[from_left, strand, kind], real[from_right, strand, kind])
            before, after = strengthened(other, own, was_real, nearby[strand, kind], factors[kind])
            if kind == ACCEPTOR and other == 0:
                place = cut + sizes[0] - sizes[1] if strand == PLUS else cut
                follows = _real_acceptor_after(listed, start + place - reach, strand)
                after = max(after, strengthened(other, own, was_real, follows, factors[EARLIER_AG])[1])
        event = 2 * (kind == DONOR) + (side == _REFERENCE)
        if abs(after - before) > values[strand, DS, event]:
            # A site among inserted bases is reported at the base before them.
            offset = exon_base + sizes[0] - size if exon_base >= size else min(exon_base, sizes[0] - 1)
            values[strand, DS, event], values[strand, DP, event] = abs(after - before), offset
            values[strand, BEFORE, event], values[strand, AFTER, event] = before, after


@kernel
def _real_acceptor_after(listed: tuple[np.ndarray, np.ndarray], cut: int, strand: int) -> float:
    """The highest probability among the listed acceptors that lie just downstream of a cut."""
    keys, probabilities = listed
    highest = 0.0
    for i in range(len(keys)):
        place, own_strand, kind = split_site_key(keys[i])
        distance = place - cut if strand == PLUS else cut - place
        if own_strand == strand and kind == ACCEPTOR and 0 < distance <= BEFORE_AN_ACCEPTOR:
            highest = max(highest, probabilities[i])
    return highest
