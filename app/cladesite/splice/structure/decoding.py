"""What the forward and backward sums say of each site and segment."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.structure.events import EVENTS_PER_SITE
from cladesite.splice.structure.grammar import (
    CUT_OFF,
    EVENT_LANES,
    FIRST_BARRIER_CODE,
    IS_CODING,
    IS_INTRON,
    LANE_TYPE,
)
from cladesite.splice.structure.sweep import NEGLIGIBLE, Events, Weights

_IS_INNER = IS_CODING | IS_INTRON
_CODING_LANES = np.flatnonzero(IS_CODING)
_CODING_BITS = (1 << _CODING_LANES).sum()
# For each event code, a bit for every lane that it begins or, as a barrier, empties.
_LANE_BITS = np.where(EVENT_LANES >= 0, 1 << EVENT_LANES.clip(0), 0).sum(axis=2)
_TOUCHED = _LANE_BITS[:, 1] | _LANE_BITS[:, 0] * (np.arange(len(EVENT_LANES)) >= FIRST_BARRIER_CODE)


@kernel
def site_posteriors(
    events: Events, site_event: np.ndarray, sums: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> np.ndarray:
    from_left, from_right, totals = sums
    posteriors, stretch = np.zeros((len(site_event), EVENTS_PER_SITE)), 0
    for site, first in enumerate(site_event):
        while first >= events.first[stretch + 1]:
            stretch += 1
        for event in range(first, first + EVENTS_PER_SITE):
            total = from_left[event] + events.weight[event] + from_right[event] - totals[stretch]
            if total > NEGLIGIBLE:
                posteriors[site, event - first] = np.exp(total)
    return posteriors


@kernel
def likely_segments(
    events: Events,
    weights: Weights,
    content: np.ndarray,
    bounds: np.ndarray,
    sums: tuple[np.ndarray, np.ndarray, np.ndarray],
    outer: bool,
    least: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The segments of probability `least` or more: rows of lane, places and events, and their probabilities.

    Only with `outer` are intergenic stretches and untranslated exons listed, which take the longest walks.
    Of those that run off the right end, only coding exons are.
    """
    boundaries, codes, signals, first = events
    joint, length, reach, decay, track, track_scale = weights
    from_left, from_right, totals = sums
    log_least, rows, probabilities = np.log(least), [], []
    for stretch in range(len(bounds)):
        for right in range(first[stretch], first[stretch + 1] + 1):
            to_edge = right == first[stretch + 1]
            if to_edge:
                stop, right_code, rest, unexplained = bounds[stretch, 1], np.int64(0), -totals[stretch], 1.0
                alive = _CODING_BITS
            else:
                rest = signals[right] + from_right[right] - totals[stretch]
                stop, right_code = np.int64(boundaries[right]), np.int64(codes[right])
                if from_left[right] + rest < log_least or not (
                    outer or _IS_INNER[EVENT_LANES[right_code, 0, 0]]
                ):
                    continue
                unexplained = np.exp(from_left[right] + rest)
                alive = _LANE_BITS[right_code, 0]
            # Walk left until the segments found account for the event's whole probability.
            for left in range(right - 1, first[stretch] - 2, -1):
                at_edge = left < first[stretch]
                code = 0 if at_edge else codes[np.uint64(left)]
                met = alive if at_edge else alive & _TOUCHED[code]
                if not met:
                    continue
                if code >= FIRST_BARRIER_CODE:
                    alive ^= met
                start = bounds[stretch, 0] if at_edge else boundaries[left]
                for k in range(len(_CODING_LANES) if to_edge else 2):
                    lane = _CODING_LANES[k] if to_edge else EVENT_LANES[right_code, 0, k]
                    if lane < 0 or not (met & alive) >> lane & 1:
                        continue
                    factor = 1.0 if to_edge else joint[right_code, 0, k]
                    factor *= length[at_edge + to_edge, LANE_TYPE[lane], min(stop - start, reach[lane])]
                    total = rest + decay[lane] * (stop - start)
                    total += track_scale[lane] * (content[stop, track[lane]] - content[start, track[lane]])
                    if not at_edge:
                        factor *= joint[code, 1, int(lane != EVENT_LANES[code, 1, 0])]
                        total += from_left[left] + signals[left]
                    if total < NEGLIGIBLE:
                        continue
                    probability = factor * np.exp(min(total, 700))
                    unexplained -= probability
                    if probability >= least:
                        for value in (
                            lane,
                            start,
                            stop,
                            CUT_OFF if at_edge else left,
                            CUT_OFF if to_edge else right,
                        ):
                            rows.append(value)
                        probabilities.append(probability)
                if unexplained < least or not alive:
                    break
    return np.array(rows).reshape(len(probabilities), 5), np.array(probabilities)
