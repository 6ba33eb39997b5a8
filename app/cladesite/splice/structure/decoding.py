"""What the forward and backward sums say of each site and segment."""

from typing import Any

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.structure.events import EVENTS_PER_SITE, NO_SITE
from cladesite.splice.structure.grammar import (
    CUT_OFF,
    DONORS,
    EVENT_LANES,
    FIRST_BARRIER_CODE,
    IS_CODING,
    IS_INTRON,
    LANE_TYPE,
    LANES,
)
from cladesite.splice.structure.sweep import NEGLIGIBLE, Events, Weights

_IS_INNER = IS_CODING | IS_INTRON
_NO_CODE = len(EVENT_LANES)
_BARRIER_OF = np.full(len(LANES), _NO_CODE)
_BARRIER_OF[EVENT_LANES[FIRST_BARRIER_CODE:]] = np.arange(FIRST_BARRIER_CODE, _NO_CODE)[:, None, None]
_NO_ENTRY = -1


@kernel
def site_posteriors(
    events: Events, site_of: np.ndarray, sites: int, sums: tuple[np.ndarray, np.ndarray, np.ndarray]
) -> np.ndarray:
    from_left, from_right, totals = sums
    posteriors = np.zeros((sites, EVENTS_PER_SITE))
    for stretch in range(len(totals)):
        for event in range(events.first[stretch], events.first[stretch + 1]):
            total = from_left[event] + events.weight[event] + from_right[event] - totals[stretch]
            if (total > NEGLIGIBLE) & (site_of[event] != NO_SITE):
                posteriors[site_of[event], (events.code[event] // 6 - DONORS) % EVENTS_PER_SITE] = np.exp(
                    total
                )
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

    Only with `outer` are intergenic stretches and untranslated exons listed. Of those that run off the right
    end, only coding exons are. Both ends of a likely segment are likely, so other events are passed over.
    """
    boundaries, codes, signals, first = events
    joint, length, reach, decay, track, track_scale, peak = weights
    from_left, from_right, totals = sums
    rows: list[Any] = [0][:0]  # Empty, and known to hold integers.
    log_least, probabilities = np.log(least), [0.0][:0]
    # Each lane's likely openings, newest first: event, earlier entry, weight, best weight so far.
    entries, newest = [(0, 0, 0.0, 0.0)], np.empty(len(reach), np.int64)
    last_of_code = np.empty(_NO_CODE + 1, np.int64)

    def potential(lane: int, boundary: int) -> float:
        return track_scale[lane] * content[boundary, track[lane]] + decay[lane] * boundary

    def close(lane: int, stop: int, right: int, rest: float, origin: int) -> None:
        rest += potential(lane, stop)
        entry, barrier = newest[lane], last_of_code[_BARRIER_OF[lane]]
        while entry != _NO_ENTRY:
            left, entry, weight, ceiling = entries[entry]
            cut_ends = (left == CUT_OFF) + (right == CUT_OFF)
            if left < barrier or ceiling + rest + peak[lane] < log_least:
                break
            start = origin if left == CUT_OFF else boundaries[left]
            probability = length[cut_ends, LANE_TYPE[lane], min(stop - start, reach[lane])] * np.exp(
                min(weight + rest, 700)
            )
            if probability >= least:
                rows.extend((lane, start, np.int64(stop), left, right))
                probabilities.append(probability)

    for stretch in range(len(bounds)):
        origin, end = bounds[stretch, 0], bounds[stretch, 1]
        entries.clear()
        last_of_code[:] = CUT_OFF
        for lane in range(len(reach)):
            newest[lane] = lane
            entries.append((CUT_OFF, _NO_ENTRY, -potential(lane, origin), -potential(lane, origin)))
        for event in range(first[stretch], first[stretch + 1]):
            code, boundary = codes[event], int(boundaries[event])
            last_of_code[code] = event
            rest = signals[event] + from_right[event] - totals[stretch]
            if from_left[event] + rest < log_least:
                continue
            for k in range(2):
                lane = EVENT_LANES[code, 0, k]
                if lane >= 0 and (outer or _IS_INNER[lane]):
                    close(lane, boundary, event, rest + np.log(joint[code, 0, k]), origin)
            for k in range(2):
                lane = EVENT_LANES[code, 1, k]
                if lane >= 0:
                    weight = (
                        from_left[event]
                        + signals[event]
                        + np.log(joint[code, 1, k])
                        - potential(lane, boundary)
                    )
                    entries.append((event, newest[lane], weight, max(weight, entries[newest[lane]][3])))
                    newest[lane] = len(entries) - 1
        for lane in range(len(reach)):
            if IS_CODING[lane]:
                close(lane, end, CUT_OFF, -totals[stretch], origin)
    return np.array(rows).reshape(len(probabilities), 5), np.array(probabilities)
