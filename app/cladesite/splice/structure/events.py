"""The places in a batch where a segment may begin or end."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import DONOR, MINUS, PLUS, N, T
from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.structure.codons import ATG, context_score
from cladesite.splice.structure.grammar import ACCEPTORS, BARRIER, DONORS, INTRON_TYPES, LEADER, START, STOP

EVENTS_PER_SITE = len(INTRON_TYPES)
_PLUS_START, _PLUS_STOP, _MINUS_START, _MINUS_STOP = 1, 2, 4, 8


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
    """The fields of `Events`, and the first of each site's EVENTS_PER_SITE events."""
    codes, bounds = batch
    role = np.zeros(len(codes), np.uint8)
    capacity = EVENTS_PER_SITE * len(site_weight)
    for i in range(len(codes) - 2):
        role[i] = roles[25 * codes[i] + 5 * codes[i + 1] + codes[i + 2]]
        capacity += 2 * (role[i] != 0)
    boundary, code, weight = np.empty(capacity, np.int32), np.empty(capacity, np.uint8), np.empty(capacity)
    first, site_event = np.zeros(len(bounds) + 1, np.int64), np.empty(len(site_weight), np.int64)

    def add(count: int, x: int, joint: int, strand: int, remainder: int, signal: float) -> int:
        boundary[count], code[count], weight[count] = x, 6 * joint + 3 * strand + remainder, signal
        return count + 1

    def add_codon(count: int, x: int, joint: int, strand: int) -> int:
        signal = surprise[joint, gc_class[x - strand]] + context_score(codes, x, strand, contexts[joint])
        return add(count, x, joint, strand, x % 3, signal)

    count = site = 0
    for stretch, (start, stop) in enumerate(bounds):
        for x in range(start, stop + 1):
            right, left = role[x], role[x - 3]
            # A barrier stands inside its codon's last base, where no joint of that frame can fall.
            if left & _PLUS_STOP:
                count = add(count, x, BARRIER, PLUS, x % 3, 0.0)
            while site < len(site_weight) and sites.boundary[site] == x:
                site_event[site] = count
                joints = DONORS if sites.kind[site] == DONOR else ACCEPTORS
                for intron in range(EVENTS_PER_SITE):
                    usable = intron < LEADER or site_weight[site] > weakest_untranslated
                    signal = site_weight[site] if usable else -np.inf
                    count = add(count, x, joints + intron, sites.strand[site], x % 3, signal)
                site += 1
            if right & (_PLUS_START | _PLUS_STOP):
                count = add_codon(count, x, START if right & _PLUS_START else STOP, PLUS)
            if left & (_MINUS_START | _MINUS_STOP):
                count = add_codon(count, x, START if left & _MINUS_START else STOP, MINUS)
            if right & _MINUS_STOP:
                count = add(count, x, BARRIER, MINUS, x % 3, 0.0)
        first[stretch + 1] = count
    return boundary[:count], code[:count], weight[:count], first, site_event
