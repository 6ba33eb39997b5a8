"""Forward-backward for a semi-Markov model, visiting only the events where a segment can end.

Each lane keeps the segments that are still open. Those younger than the lane's `reach` are
weighed by an exact length table. Older ones follow a geometric law whose decay is folded into the
lane's potential, so they collapse into one sum and the cost stays linear in the sequence.
"""

from typing import Any, NamedTuple

import numpy as np

from cladesite.compiled import kernel, vector_kernel
from cladesite.splice.structure.grammar import EVENT_LANES, FIRST_BARRIER_CODE, LANE_TYPE

RING = 1024
"""Room for a lane's open segments; above every `reach`."""
WHOLE, ONE_END_CUT, BOTH_ENDS_CUT = range(3)
NEGLIGIBLE = -30.0
"""The log of a probability that is not worth computing."""
_RESCALE_BEYOND = 100.0
_unsigned: Any = np.uint64
"""An unsigned index spares its access a check for negative ones."""


class Events(NamedTuple):
    """In order along the forward strand."""

    boundary: np.ndarray
    code: np.ndarray
    weight: np.ndarray
    """The log-likelihood ratio of the signal there."""
    first: np.ndarray
    """Where each stretch's events begin, and a last entry for the end."""


class Weights(NamedTuple):
    joint: np.ndarray
    """The factor for each entry of `EVENT_LANES`."""
    length: np.ndarray
    """By completeness, segment type and length; constant from `reach` on, once `decay` is taken out."""
    reach: np.ndarray
    decay: np.ndarray
    track: np.ndarray
    """Which column of the content sums each lane reads."""
    track_scale: np.ndarray


@vector_kernel
def sweep(
    events: Events, weights: Weights, content: np.ndarray, bounds: np.ndarray, backward: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The log weight of all paths up to each event, without its own; and of all paths in each stretch."""
    boundaries, codes, signals, first = events
    joint, length, reach, decay, track, track_scale = weights
    lanes = len(reach)
    arriving = np.full(len(codes), -np.inf)
    totals = np.empty(len(bounds))
    opened_at, opened = np.empty((lanes, RING), np.int32), np.empty((lanes, RING))
    oldest, newest = np.zeros(lanes, np.int64), np.zeros(lanes, np.int64)
    log_scale, aged, from_edge = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    side, sign = (1, -1) if backward else (0, 1)

    def potential(lane: int, boundary: int) -> float:
        return sign * (
            track_scale[lane] * content[_unsigned(boundary), _unsigned(track[lane])] + decay[lane] * boundary
        )

    def age(lane: int, x: int) -> None:
        while oldest[lane] < newest[lane] and x - opened_at[lane, oldest[lane] & (RING - 1)] >= reach[lane]:
            aged[lane] += opened[lane, oldest[lane] & (RING - 1)]
            oldest[lane] += 1

    def close(lane: int, x: int, origin: int, completeness: int) -> float:
        age(lane, x)
        chances = length[completeness, LANE_TYPE[lane]]
        total = aged[lane] * chances[reach[lane]]
        total += from_edge[lane] * length[completeness + 1, LANE_TYPE[lane], min(x - origin, reach[lane])]
        for i in range(oldest[lane], newest[lane]):
            slot = i & (RING - 1)
            total += opened[lane, slot] * chances[np.uint32(x - opened_at[lane, slot])]
        return total

    def rescale(lane: int, incoming: float) -> None:
        mass = aged[lane] + from_edge[lane]
        for i in range(oldest[lane], newest[lane]):
            mass += opened[lane, i & (RING - 1)]
        held = log_scale[lane] + np.log(mass)
        factor = np.exp(min(held - incoming, 0.0)) / mass if mass > 0 else 0.0
        aged[lane] *= factor
        from_edge[lane] *= factor
        for i in range(oldest[lane], newest[lane]):
            opened[lane, i & (RING - 1)] *= factor
        log_scale[lane] = max(held, incoming)

    for stretch in range(len(bounds)):
        origin, end = sign * bounds[stretch, side], sign * bounds[stretch, 1 - side]
        for lane in range(_unsigned(lanes)):
            oldest[lane], aged[lane], from_edge[lane] = newest[lane], 0.0, 1.0
            log_scale[lane] = -potential(lane, sign * origin)
        for step in range(first[stretch + 1] - first[stretch]):
            event = _unsigned(first[stretch + 1] - 1 - step if backward else first[stretch] + step)
            code, boundary = codes[event], boundaries[event]
            if signals[event] == -np.inf:
                continue
            if code >= FIRST_BARRIER_CODE:
                for k in range(4):
                    lane = _unsigned(EVENT_LANES[code, k >> 1, k & 1])
                    oldest[lane], aged[lane], from_edge[lane] = newest[lane], 0.0, 0.0
                continue
            x, mass, scale = sign * boundary, 0.0, -np.inf
            for k in range(2):
                if EVENT_LANES[code, side, k] < 0:
                    break
                lane = _unsigned(EVENT_LANES[code, side, k])
                part = close(lane, x, origin, WHOLE) * joint[code, side, k]
                if part > 0:
                    mass, scale = _add_scaled(mass, scale, part, log_scale[lane] + potential(lane, boundary))
            if mass == 0:
                continue
            arriving[event] = scale + np.log(mass)
            for k in range(2):
                if EVENT_LANES[code, 1 - side, k] < 0:
                    break
                lane = _unsigned(EVENT_LANES[code, 1 - side, k])
                age(lane, x)
                incoming = arriving[event] + signals[event] - potential(lane, boundary)
                if abs(incoming - log_scale[lane]) > _RESCALE_BEYOND:
                    rescale(lane, incoming)
                value = np.exp(incoming - log_scale[lane]) * joint[code, 1 - side, k]
                last = (newest[lane] - 1) & (RING - 1)
                if newest[lane] > oldest[lane] and opened_at[lane, last] == x:
                    opened[lane, last] += value
                else:
                    slot = newest[lane] & (RING - 1)
                    opened_at[lane, slot], opened[lane, slot] = x, value
                    newest[lane] += 1
        mass, scale = 0.0, -np.inf
        for lane in range(_unsigned(lanes)):
            part = close(lane, end, origin, ONE_END_CUT)
            if part > 0:
                mass, scale = _add_scaled(mass, scale, part, log_scale[lane] + potential(lane, sign * end))
        totals[stretch] = scale + np.log(mass)
    return arriving, totals


@kernel
def _add_scaled(mass: float, scale: float, other: float, other_scale: float) -> tuple[float, float]:
    """The sum of two numbers, each written as mass * exp(scale)."""
    if mass == 0:
        return other, other_scale
    if scale >= other_scale:
        return mass + other * np.exp(other_scale - scale), scale
    return other + mass * np.exp(scale - other_scale), other_scale
