"""Forward-backward for a semi-Markov model, visiting only the events where a segment can end.

Each lane keeps the segments that are still open. Those younger than the lane's `reach` are
weighed by an exact length table. Older ones follow a geometric law whose decay is folded into the
lane's potential, so they collapse into one sum and the cost stays linear in the sequence.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from cladesite.compiled import kernel
from cladesite.splice.structure.grammar import EVENT_LANES, FIRST_BARRIER_CODE, LANE_TYPE

RING = 1024
"""Room for a lane's open segments; above every `reach`."""
WHOLE, ONE_END_CUT, BOTH_ENDS_CUT = range(3)
NEGLIGIBLE = -30.0
"""The log of a probability that is not worth computing."""
_WIDEST = 100.0
"""How far, in logs, a weight may stray from its scale."""
_SMALLEST, _LARGEST = np.exp(-_WIDEST), np.exp(_WIDEST)
_STEPS = 256
_POWERS_OF_TWO = 2 ** (np.arange(_STEPS) / _STEPS)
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
    peak: np.ndarray
    """The log of each lane's highest `length`."""


def sweep(
    events: Events, weights: Weights, content: np.ndarray, bounds: np.ndarray, backward: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The log weight of all paths up to each event, without its own; and of all paths in each stretch."""
    masses, scales, totals = _sweep(events, weights, content, bounds, backward)
    return np.log(masses, out=masses) + scales, totals


@kernel
def _sweep(
    events: Events, weights: Weights, content: np.ndarray, bounds: np.ndarray, backward: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A weight is written as mass * exp(scale), so that no logarithm is taken along the way."""
    boundaries, codes, signals, first = events
    joint, length, reach, decay, track, track_scale, _ = weights
    lanes = len(reach)
    masses, scales, totals = np.ones(len(codes)), np.full(len(codes), -np.inf), np.empty(len(bounds))
    opened_at, opened = np.zeros((lanes, RING), np.int32), np.zeros((lanes, RING))
    oldest, newest = np.zeros(lanes, np.int64), np.zeros(lanes, np.int64)
    log_scale, aged, from_edge = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    side, sign = (1, -1) if backward else (0, 1)

    def scale_at(lane: int, boundary: int) -> float:
        inside = track_scale[lane] * content[_unsigned(boundary), _unsigned(track[lane])]
        return log_scale[lane] + sign * (inside + decay[lane] * boundary)

    def age(lane: int, x: int) -> None:
        i = oldest[lane]
        while i < newest[lane] and x - opened_at[lane, _unsigned(i & (RING - 1))] >= reach[lane]:
            aged[lane] += opened[lane, _unsigned(i & (RING - 1))]
            i += 1
        oldest[lane] = i

    def close(lane: int, x: int, origin: int, completeness: int) -> float:
        age(lane, x)
        type_ = _unsigned(LANE_TYPE[lane])
        total = aged[lane] * length[completeness, type_, _unsigned(reach[lane])]
        total += from_edge[lane] * length[completeness + 1, type_, _unsigned(min(x - origin, reach[lane]))]
        for i in range(oldest[lane], newest[lane]):
            slot = _unsigned(i & (RING - 1))
            total += opened[lane, slot] * length[completeness, type_, np.uint32(x - opened_at[lane, slot])]
        return total

    def rescaled(lane: int, incoming: float) -> float:
        """Moves a lane's scale to suit a log weight that is far from it, and gives that weight's mass."""
        mass = aged[lane] + from_edge[lane]
        for i in range(oldest[lane], newest[lane]):
            mass += opened[lane, i & (RING - 1)]
        shift = max(np.log(mass), incoming) if mass > 0 else incoming
        factor = np.exp(np.log(mass) - shift) / mass if mass > 0 else 0.0
        aged[lane] *= factor
        from_edge[lane] *= factor
        for i in range(oldest[lane], newest[lane]):
            opened[lane, i & (RING - 1)] *= factor
        log_scale[lane] += shift
        return np.exp(max(incoming - shift, -5 * _WIDEST))

    def open_(lane: int, x: int, mass: float, scale: float) -> None:
        exponent = scale - scale_at(lane, sign * x)
        value = mass * _exp(exponent)
        if not ((abs(exponent) < 3 * _WIDEST) & (value > _SMALLEST) & (value < _LARGEST)):
            value = rescaled(lane, np.log(mass) + exponent)
        if newest[lane] - oldest[lane] >= RING - 1:
            age(lane, x)
        # Segments that open at one place share a slot.
        last = _unsigned((newest[lane] - 1) & (RING - 1))
        shared = (newest[lane] > oldest[lane]) & (opened_at[lane, last] == x)
        slot = _unsigned((newest[lane] - shared) & (RING - 1))
        opened_at[lane, slot], opened[lane, slot] = x, value + shared * opened[lane, last]
        newest[lane] += 1 - shared

    for stretch in range(len(bounds)):
        origin, end = sign * bounds[stretch, side], sign * bounds[stretch, 1 - side]
        for lane in range(_unsigned(lanes)):
            oldest[lane], aged[lane], from_edge[lane], log_scale[lane] = newest[lane], 0.0, 1.0, 0.0
            log_scale[lane] = -scale_at(lane, sign * origin)
        for step in range(first[stretch + 1] - first[stretch]):
            event = _unsigned(first[stretch + 1] - 1 - step if backward else first[stretch] + step)
            code, boundary = codes[event], boundaries[event]
            if code >= FIRST_BARRIER_CODE:
                for k in range(4):
                    lane = _unsigned(EVENT_LANES[code, k >> 1, k & 1])
                    oldest[lane], aged[lane], from_edge[lane] = newest[lane], 0.0, 0.0
                continue
            x, lane = sign * boundary, _unsigned(EVENT_LANES[code, side, 0])
            mass, scale = close(lane, x, origin, WHOLE) * joint[code, side, 0], scale_at(lane, boundary)
            if EVENT_LANES[code, side, 1] >= 0:
                lane = _unsigned(EVENT_LANES[code, side, 1])
                more = close(lane, x, origin, WHOLE) * joint[code, side, 1]
                mass, scale = _add_scaled(mass, scale, more, scale_at(lane, boundary))
            if mass == 0:
                continue
            masses[event], scales[event] = mass, scale
            scale += signals[event]
            open_(_unsigned(EVENT_LANES[code, 1 - side, 0]), x, mass * joint[code, 1 - side, 0], scale)
            if EVENT_LANES[code, 1 - side, 1] >= 0:
                open_(_unsigned(EVENT_LANES[code, 1 - side, 1]), x, mass * joint[code, 1 - side, 1], scale)
        mass, scale = 0.0, 0.0
        for lane in range(_unsigned(lanes)):
            mass, scale = _add_scaled(
                mass, scale, close(lane, end, origin, ONE_END_CUT), scale_at(lane, sign * end)
            )
        totals[stretch] = scale + np.log(mass)
    return masses, scales, totals


@register_jitable
def _add_scaled(mass: float, scale: float, other: float, other_scale: float) -> tuple[float, float]:
    """The sum of two weights, at the higher of their scales."""
    first = (other == 0) | ((mass != 0) & (scale >= other_scale))
    high, low = (mass if first else other), (other if first else mass)
    return high + low * _exp(-abs(scale - other_scale)), scale if first else other_scale


@register_jitable
def _exp(exponent: float) -> float:
    """To 13 digits, from -4 to 4 times `_WIDEST`. The library's is a call, which costs more than the rest."""
    steps = min(max(exponent, -4 * _WIDEST), 4 * _WIDEST) * (_STEPS / np.log(2))
    whole = np.int64(np.rint(steps))
    rest = (steps - whole) * (np.log(2) / _STEPS)
    power = np.int64(
        np.float64(_POWERS_OF_TWO[_unsigned(whole & (_STEPS - 1))]).view(np.int64) + (whole >> 8 << 52)
    )
    return power.view(np.float64) * (1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6))))
