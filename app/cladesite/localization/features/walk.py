"""Diffusion over a network: a random walk that never enters the gene that it starts from."""

import numpy as np

from cladesite.compiled import kernel

Steps = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Links, as where those of each source start, their targets and their weights."""


@kernel
def walk(nodes: np.ndarray, own: Steps, network: Steps, labels: np.ndarray, steps: int) -> np.ndarray:
    """For each record, the labels that a random walk meets at each of the steps after its first, summed.

    The first step follows the record's `own` links, and later ones the network's.
    """
    (first_starts, first_targets, first_strengths), (starts, targets, chances) = own, network
    reached = np.zeros((len(nodes), labels.shape[1]), np.float32)
    mass = np.zeros((2, len(labels)))
    visited = np.empty((2, len(labels)), np.int32)
    for record in range(len(nodes)):
        total, count = 0.0, 0
        for link in range(first_starts[record], first_starts[record + 1]):
            total += first_strengths[link]
            node = first_targets[link]
            if node >= 0 and node != nodes[record]:
                if mass[0, node] == 0:
                    visited[0, count] = node
                    count += 1
                mass[0, node] += first_strengths[link]
        for step in range(steps + 1):
            now, later, later_count = step % 2, 1 - step % 2, 0
            for place in range(count):
                node = visited[now, place]
                if step > 0:
                    for label in range(labels.shape[1]):
                        reached[record, label] += mass[now, node] / total * labels[node, label]
                for link in range(starts[node], starts[node + 1] if step < steps else 0):
                    target = targets[link]
                    if target != nodes[record]:
                        if mass[later, target] == 0:
                            visited[later, later_count] = target
                            later_count += 1
                        mass[later, target] += mass[now, node] * chances[link]
                mass[now, node] = 0
            count = later_count
    return reached
