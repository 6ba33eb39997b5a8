"""The places in a batch where a segment may begin or end."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import DONOR, MINUS, PLUS, N, T
from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.structure.codons import ATG, CONTEXT, CONTEXT_PLACES, CONTEXT_REACH
from cladesite.splice.structure.grammar import ACCEPTORS, BARRIER, DONORS, INTRON_TYPES, LEADER, START

EVENTS_PER_SITE = len(INTRON_TYPES)
_PLUS_START, _PLUS_STOP, _MINUS_START, _MINUS_STOP = 1, 2, 4, 8
_TO_THE_RIGHT, _TO_THE_LEFT = _PLUS_START | _PLUS_STOP | _MINUS_STOP, _PLUS_STOP | _MINUS_START | _MINUS_STOP
_LEFT, _SITE = 4, _MINUS_START
"""The shift of the left codon's flags, and a bit that the right codon leaves free."""
NO_SITE = -1


def codon_roles(stops: np.ndarray) -> np.ndarray:
    """Bit flags for each forward-strand triplet, written in base five to allow for N."""
    roles = np.zeros((N + 1,) * 3, np.uint8)
    starts = np.arange(64) == ATG
    for codons, on_plus, on_minus in ((starts, _PLUS_START, _MINUS_START), (stops, _PLUS_STOP, _MINUS_STOP)):
        first, second, third = np.nonzero(codons.reshape(4, 4, 4))
        roles[first, second, third] |= on_plus
        roles[T - third, T - second, T - first] |= on_minus
    return roles.ravel()


@kernel
def list_events(
    batch: Batch,
    sites: Candidates,
    site_weight: np.ndarray,
    weakest_untranslated: float,
    roles: np.ndarray,
    contexts: np.ndarray,
    surprise: np.ndarray,
    gc_class: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The fields of `Events`, and the site that each event belongs to."""
    codes, bounds = batch
    # What happens at each boundary, as bit flags: a codon to its right, a codon to its left, and a site.
    role, flags = np.zeros(len(codes) + 3, np.uint8), np.empty(len(codes), np.uint8)
    for i in range(len(codes) - 2):
        role[i + 3] = roles[np.uint8(25 * codes[i] + 5 * codes[i + 1] + codes[i + 2])]
    capacity = EVENTS_PER_SITE * len(site_weight) + 1
    for x in range(len(codes)):
        flags[x] = role[x + 3] & _TO_THE_RIGHT | (role[x] & _TO_THE_LEFT) << _LEFT
        capacity += 2 * (role[x + 3] != 0)
    for x in sites.boundary:
        flags[x] |= _SITE
    boundary, code, weight = np.empty(capacity, np.int32), np.empty(capacity, np.uint8), np.empty(capacity)
    first, site_of = np.zeros(len(bounds) + 1, np.int64), np.full(capacity, NO_SITE, np.int32)
    places = np.empty(len(codes) + 1, np.uint32)

    def add(count: int, x: int, joint: int, strand: int, signal: float) -> int:
        at = np.uint64(count)
        boundary[at], code[at], weight[at] = x, 6 * joint + 3 * strand + np.uint32(x) % np.uint32(3), signal
        return count + 1

    def add_codon(count: int, x: int, joint: int, strand: int) -> int:
        signal, window = surprise[joint, gc_class[x - strand]], np.uint64(x - CONTEXT_REACH)
        for place in range(len(CONTEXT)):
            signal += contexts[joint, strand, place, codes[window + CONTEXT_PLACES[strand, place]]]
        return add(count, x, joint, strand, signal)

    count = site = 0
    for stretch in range(len(bounds)):
        busy = np.uint64(0)
        for x in range(np.uint64(bounds[stretch, 0]), np.uint64(bounds[stretch, 1] + 1)):
            places[busy] = x
            busy += np.uint64(flags[x] != 0)
        for place in places[:busy]:
            x, right, left = int(place), flags[place], flags[place] >> _LEFT
            # A barrier stands inside its codon's last base, where no joint of that frame can fall.
            add(count, x, BARRIER, PLUS, 0.0)
            count += left & _PLUS_STOP != 0
            while site < len(site_weight) and sites.boundary[site] == x:
                joints, signal = DONORS if sites.kind[site] == DONOR else ACCEPTORS, site_weight[site]
                for intron in range(EVENTS_PER_SITE):
                    add(count + intron, x, joints + intron, sites.strand[site], signal)
                usable = EVENTS_PER_SITE if signal > weakest_untranslated else LEADER
                site_of[count : count + usable] = site
                count, site = count + usable, site + 1
            if right & (_PLUS_START | _PLUS_STOP):
                count = add_codon(count, x, START + (right & _PLUS_STOP != 0), PLUS)
            if left & (_MINUS_START | _MINUS_STOP):
                count = add_codon(count, x, START + (left & _MINUS_STOP != 0), MINUS)
            add(count, x, BARRIER, MINUS, 0.0)
            count += right & _MINUS_STOP != 0
        first[stretch + 1] = count
    return boundary[:count], code[:count], weight[:count], first, site_of[:count]
