"""Fitting the networks that correct edge weights, so that annotated paths become the likely ones.

This is a conditional random field. An annotation lacks genes and isoforms, and a graph lacks exons, so the
annotated path is not forced: the fit raises the paths that agree with it, edge by edge.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.splice.genes.graph import Edges
from cladesite.splice.genes.paths import edge_probabilities, path_sums
from cladesite.splice.stack.generalizer import Generalizer

_HIDDEN = 32
_AGREEMENT = 1.0
"""The log weight that a path gains for each annotated edge, and loses for each other."""
_EPOCHS = 12
_LEARNING_RATE = 0.01
_DECAY = 3.0
_EDGES_IN_A_STEP = 12_000
_MOMENTUM, _SMOOTHING = 0.9, 0.995


class Lesson(NamedTuple):
    """One graph, with what the annotation says of it."""

    edges: Edges
    weights: np.ndarray
    features: Sequence[np.ndarray]
    """A table for each network; their rows, end to end, are the edges."""
    agreement: np.ndarray
    """1 for an annotated edge, -1 for another, and 0 where the annotation cannot say."""
    importance: float


def fit_path_networks(names: Sequence[Sequence[str]], lessons: list[Lesson], seed: int) -> list[Generalizer]:
    """By Adam, a few graphs at a time."""
    rng = np.random.default_rng(seed)
    layers = [
        layer.astype(np.float32)
        for own in names
        for layer in (rng.normal(0, 0.1, (_HIDDEN, len(own) + 1)), rng.normal(0, 0.02, _HIDDEN))
    ]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    sizes = np.array([len(lesson.weights) for lesson in lessons])
    steps_in_an_epoch = int(np.clip(sizes.sum() // _EDGES_IN_A_STEP, 1, len(lessons)))
    steps = [
        part
        for _ in range(_EPOCHS)
        for part in np.array_split(rng.permutation(len(lessons)), steps_in_an_epoch)
    ]
    for done, chosen in enumerate(steps, 1):
        slopes = [
            np.sum(parts, axis=0)
            for parts in zip(*(_slopes(layers, lessons[row]) for row in chosen), strict=True)
        ]
        rate = (
            _LEARNING_RATE
            * (1 - (done - 1) / len(steps))
            * np.sqrt(1 - _SMOOTHING**done)
            / (1 - _MOMENTUM**done)
        )
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            slope = slope + _DECAY / steps_in_an_epoch * layer
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SMOOTHING) * (slope**2 - square)
            layer -= np.float32(rate) * mean / (np.sqrt(square) + 1e-8)
    return [Generalizer(*parts) for parts in zip(names, layers[::2], layers[1::2], strict=True)]


def weight_slopes(lesson: Lesson, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss, and its derivative by each edge's weight."""
    guided = weights + _AGREEMENT * lesson.agreement
    sums, guided_sums = path_sums(lesson.edges, weights), path_sums(lesson.edges, guided)
    error = edge_probabilities(lesson.edges, weights, sums) - edge_probabilities(
        lesson.edges, guided, guided_sums
    )
    return lesson.importance * (sums.total - guided_sums.total), lesson.importance * error


def _slopes(layers: list[np.ndarray], lesson: Lesson) -> list[np.ndarray]:
    networks = list(zip(lesson.features, layers[::2], layers[1::2], strict=True))
    active = [np.maximum(table @ hidden[:, :-1].T + hidden[:, -1], 0) for table, hidden, _ in networks]
    corrections = np.concatenate([units @ output for units, output in zip(active, layers[1::2], strict=True)])
    errors = weight_slopes(lesson, lesson.weights + corrections)[1].astype(np.float32)
    slopes = []
    for (table, _, output), units in zip(networks, active, strict=True):
        error, errors = errors[: len(table)], errors[len(table) :]
        # Most edges are unlikely either way, and teach nothing.
        rows = np.flatnonzero(np.abs(error) > 1e-4)
        error, units = error[rows], units[rows]
        by_unit = (units > 0) * error[:, None] * output
        slopes += [np.column_stack([by_unit.T @ table[rows], by_unit.sum(axis=0)]), error @ units]
    return slopes
