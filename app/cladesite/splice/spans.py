"""Comparing two sets of spans, each a row of start and stop."""

import numpy as np

from cladesite.compiled import kernel

_LENGTHS = 2**24


def summed_at(wanted: np.ndarray, spans: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each wanted span, the total of the values of the equal ones."""
    wanted, spans = (
        own[:, 0] * _LENGTHS + np.diff(own)[:, 0].clip(0, _LENGTHS - 1) for own in (wanted, spans)
    )
    return summed_by_key(wanted, spans, values)


def summed_by_key(wanted: np.ndarray, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    distinct, rows = np.unique(keys, return_inverse=True)
    found = np.searchsorted(distinct, wanted)
    totals = np.bincount(rows, values, len(distinct) + 1)
    return totals[found] * (np.append(distinct, 0)[found] == wanted)


def covered(wanted: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """How many bases of each wanted span lie in any of the others."""
    places = np.append(spans.T, wanted.T)
    order = np.argsort(places, kind="stable")
    depth = np.cumsum(np.repeat([1, -1, 0], [len(spans), len(spans), wanted.size])[order])
    total = np.empty(len(places))
    total[order] = np.cumsum(np.diff(places[order], prepend=0) * np.append(0, depth > 0)[:-1])
    first, last = total[spans.size :].reshape(2, -1)
    return last - first


def strongest_overlap(wanted: np.ndarray, spans: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each wanted span, the greatest strength among the spans that overlap it, or 0."""
    edges, slots = np.unique(spans, return_inverse=True)
    first = np.searchsorted(edges, wanted[:, 0], side="right") - 1
    last = np.searchsorted(edges, wanted[:, 1])
    return _range_maxima(slots.reshape(-1, 2), strengths.astype(float), len(edges), first.clip(0), last)


@kernel
def _range_maxima(
    slots: np.ndarray, strengths: np.ndarray, count: int, first: np.ndarray, last: np.ndarray
) -> np.ndarray:
    cover, found = np.zeros(count), np.zeros(len(first))
    for row in range(len(slots)):
        for slot in range(slots[row, 0], slots[row, 1]):
            cover[slot] = max(cover[slot], strengths[row])
    for row in range(len(first)):
        for slot in range(first[row], last[row]):
            found[row] = max(found[row], cover[slot])
    return found
