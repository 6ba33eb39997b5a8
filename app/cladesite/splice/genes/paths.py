"""Sums and maxima over all paths through a graph of exons and introns. Sequence outside genes weighs 0."""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.genes.graph import Edges

NONE = -1


class Sums(NamedTuple):
    """Log weights by node, of all paths or of the best."""

    before: np.ndarray
    """From the first node up to this one."""
    after: np.ndarray
    """From this node to the last."""
    total: float
    arriving: np.ndarray
    """Of the best paths: the edge that each node is reached by."""
    leaving: np.ndarray
    """And the edge that it is left by."""
    begins: np.ndarray
    """Of the best paths: whether a gene that may begin at a node beats going on without one."""


class Paths(NamedTuple):
    """The edges of some transcripts, 5' to 3'."""

    edges: np.ndarray
    first: np.ndarray
    """Where each transcript's edges begin."""

    @property
    def last(self) -> np.ndarray:
        return np.append(self.first, len(self.edges))[1:] - 1

    def each(self) -> list[list[int]]:
        edges = self.edges.tolist()
        return [edges[first : last + 1] for first, last in zip(self.first, self.last, strict=True)]

    def total(self, by_edge: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_edge[self.edges], self.first, dtype=float)


def path_sums(edges: Edges, weights: np.ndarray, best: bool = False) -> Sums:
    return Sums(*_sums(edges, weights, best))


def edge_probabilities(edges: Edges, weights: np.ndarray, sums: Sums) -> np.ndarray:
    return np.exp(sums.before[edges.tail] + weights + sums.after[edges.head] - sums.total)


def path_probabilities(edges: Edges, weights: np.ndarray, sums: Sums, paths: Paths) -> np.ndarray:
    """That of each whole transcript, whatever lies beside it."""
    opening, closing = edges.tail[paths.edges[paths.first]], edges.head[paths.edges[paths.last]]
    return np.exp(sums.before[opening] + paths.total(weights) + sums.after[closing] - sums.total)


def best_genes(edges: Edges, best: Sums) -> Paths:
    return Paths(*_traced(edges.head, best.leaving, best.begins))


def best_through(edges: Edges, best: Sums, edge: int) -> list[int]:
    """The edges of the best transcript that has this one."""
    path = [edge]
    while (earlier := best.arriving[edges.tail[path[-1]]]) != NONE:
        path.append(earlier)
    path.reverse()
    while (later := best.leaving[edges.head[path[-1]]]) != NONE:
        path.append(later)
    return path


@kernel
def _either(one: float, other: float, best: bool) -> float:
    high, low = max(one, other), min(one, other)
    return high if best or not low > high - 36 else high + np.log1p(np.exp(low - high))


@kernel
def _sums(
    edges: Edges, weights: np.ndarray, best: bool
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray, np.ndarray, np.ndarray]:
    tail, head, by_head, opens = edges
    before, after = np.full(len(opens), -np.inf), np.full(len(opens), -np.inf)
    arriving, leaving, begins = (
        np.full(len(opens), NONE),
        np.full(len(opens), NONE),
        np.zeros(len(opens), np.bool_),
    )
    outside, step = 0.0, 0
    for node in range(len(opens)):
        while step < len(head) and head[by_head[step]] == node:
            edge = by_head[step]
            weight = before[tail[edge]] + weights[edge]
            if weight > before[node]:
                arriving[node] = edge
            before[node], step = _either(before[node], weight, best), step + 1
        if opens[node] > 0:
            before[node] = outside
        elif opens[node] < 0:
            outside = _either(outside, before[node], best)
    total, outside = outside, 0.0
    for node in range(len(opens) - 1, -1, -1):
        if opens[node] < 0:
            after[node] = outside
        elif opens[node] > 0:
            begins[node], outside = after[node] > outside, _either(outside, after[node], best)
        while step > 0 and head[by_head[step - 1]] == node:
            edge = by_head[step - 1]
            weight = weights[edge] + after[node]
            if weight > after[tail[edge]]:
                leaving[tail[edge]] = edge
            after[tail[edge]], step = _either(after[tail[edge]], weight, best), step - 1
    return before, after, total, arriving, leaving, begins


@kernel
def _traced(head: np.ndarray, leaving: np.ndarray, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    edges: list[int] = []
    first, node = [], 0
    while node < len(begins):
        if begins[node]:
            first.append(len(edges))
            while leaving[node] != NONE:
                edges.append(leaving[node])
                node = head[leaving[node]]
        node += 1
    return np.array(edges), np.array(first)
