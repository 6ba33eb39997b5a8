"""Matching the sites of an allele's two windows, to find the largest gain and loss of each kind."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.splice.batch import Candidates
from cladesite.splice.dna import DONOR
from cladesite.splice.variants import EVENTS, MEASURES
from cladesite.splice.variants.windows import Changes

DS, DP, BEFORE, AFTER = range(len(MEASURES))
KNOWN_ODDS = 9.0
"""An annotated site starts from a probability of 0.9 or more, and moves by as much as its SVM does."""
EXON_EDGE = 3
"""The exon bases that belong to a site. Deeper in, the models read how coding an exon looks, and a new
stop codon would pass for a weaker site."""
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
def within_reach(
    candidates: Candidates, bounds: np.ndarray, margin: int, distance: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the candidates that a change can affect, and their `cut` and `edges` for `WindowSites`."""
    rows, cuts = np.empty((2, len(candidates.kind) + 1), np.int32)
    edges = np.zeros(len(bounds) + 1, np.int64)
    count, reach = 0, distance + 1
    for window in range(len(bounds)):
        start, stop = bounds[window, 0] + margin, bounds[window, 1] - margin
        first = count_below(candidates.boundary, start - reach)
        for row in range(first, count_below(candidates.boundary, stop + reach + 1)):
            boundary, intron_follows = (
                candidates.boundary[row],
                candidates.strand[row] == candidates.kind[row],
            )
            rows[count], cuts[count] = row, boundary - start + reach
            count += (boundary - stop if intron_follows else start - boundary) < EXON_EDGE
        edges[window + 1] = count
    return rows[:count], cuts[:count], edges


@kernel
def _same_cuts(cut: int, size: int, other_size: int, slide: int, reach: int) -> tuple[int, int]:
    """A cut in the other window, counted from the left end and from the right.

    Both apply inside a repeat, and the better match is taken: so no spelling of an indel, and neither
    strand, is favoured, and a site that merely moves with its neighbours is no loss.
    """
    shared = min(size, other_size)
    from_left = cut if cut - reach <= shared + slide else _NOWHERE
    return from_left, cut + other_size - size if cut - reach >= size - shared else _NOWHERE


@kernel
def largest_changes(
    sites: WindowSites, changes: Changes, distance: int, known_cuts: np.ndarray
) -> np.ndarray:
    """Values by allele, strand, measure and event, with DP as an offset into the whole reference."""
    reach = distance + 1
    values = np.zeros((len(changes.start), 2, len(MEASURES), len(EVENTS)))
    # By window, cut, strand and kind; 0 where there is no site.
    odds = np.zeros((2, 2 * reach + (changes.removed + changes.added + changes.slide).max() + 2, 2, 2))
    for row in range(len(changes.start)):
        sizes, slide = (changes.removed[row], changes.added[row]), changes.slide[row]
        first, middle, last = sites.edges[2 * row], sites.edges[2 * row + 1], sites.edges[2 * row + 2]
        for i in range(first, last):
            odds[int(i >= middle), sites.cut[i], sites.strand[i], sites.kind[i]] = np.exp(sites.log_odds[i])
        _raise_known(odds, known_cuts, changes.start[row] - reach, sizes, slide, reach)
        _keep_largest(odds, sites, first, middle, last, sizes, slide, reach, values[row])
        values[row, :, DP] += changes.start[row]
        for i in range(first, last):
            odds[int(i >= middle), sites.cut[i], sites.strand[i], sites.kind[i]] = 0
    return values


@kernel
def _raise_known(
    odds: np.ndarray, known_cuts: np.ndarray, origin: int, sizes: tuple[int, int], slide: int, reach: int
) -> None:
    """Lift each annotated site, and the same site in the alternate window, by one factor."""
    end = origin + sizes[0] + slide + 2 * reach + 1
    for key in known_cuts[count_below(known_cuts, 2 * origin) : count_below(known_cuts, 2 * end)]:
        cut, intron_follows = key // 2 - origin, key % 2
        from_left, from_right = _same_cuts(cut, sizes[0], sizes[1], slide, reach)
        for strand in range(2):
            kind = strand if intron_follows else 1 - strand
            if 0 < odds[_REFERENCE, cut, strand, kind] < KNOWN_ODDS:
                factor = KNOWN_ODDS / odds[_REFERENCE, cut, strand, kind]
                odds[_REFERENCE, cut, strand, kind] = KNOWN_ODDS
                odds[_ALTERNATE, from_left, strand, kind] *= factor
                if from_right != from_left:
                    odds[_ALTERNATE, from_right, strand, kind] *= factor


@kernel
def _keep_largest(
    odds: np.ndarray,
    sites: WindowSites,
    first: int,
    middle: int,
    last: int,
    sizes: tuple[int, int],
    slide: int,
    reach: int,
    values: np.ndarray,
) -> None:
    """A site of the reference window can be lost, and one of the alternate window gained."""
    for i in range(first, last):
        side, cut, strand, kind = int(i >= middle), sites.cut[i], sites.strand[i], sites.kind[i]
        size, exon_base = sizes[side], cut - reach - (strand == kind)
        if not -reach < exon_base < size + slide + reach - 1:
            continue
        from_left, from_right = _same_cuts(cut, size, sizes[1 - side], slide, reach)
        own = odds[side, cut, strand, kind]
        other = max(odds[1 - side, from_left, strand, kind], odds[1 - side, from_right, strand, kind])
        own, other = own / (1 + own), other / (1 + other)
        event = 2 * (kind == DONOR) + (side == _REFERENCE)
        if own - other > values[strand, DS, event]:
            # Inserted bases have no place of their own, and fold onto the base before them.
            offset = exon_base + sizes[0] - size if exon_base >= size else min(exon_base, sizes[0] - 1)
            values[strand, DS, event], values[strand, DP, event] = own - other, offset
            values[strand, BEFORE + side, event], values[strand, AFTER - side, event] = own, other
