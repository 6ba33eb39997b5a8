"""Diffusion over a network: a random walk that never enters the gene that it starts from."""

import numpy as np

from cladesite.compiled import kernel


@kernel
def walk(
    nodes: np.ndarray,
    first_starts: np.ndarray,
    first_targets: np.ndarray,
    first_strengths: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    chances: np.ndarray,
    labels: np.ndarray,
    steps: int,
) -> np.ndarray:
    """For each record, the labels under a random walk at each of the steps after its first, summed.

    The first step follows the record's own links, and later ones the network's. Each set of links is given
    as where each source's links start, their targets and their weights.
    """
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
