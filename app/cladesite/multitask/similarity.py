"""How alike each two tasks are, from the tree or from the user's own table."""

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.multitask.phylogeny import Phylogeny, name_key
from cladesite.multitask.settings import Distance, MultitaskSettings, SimilarityTable

_ROUNDING = 1e-3  # of the largest entry: what printing a matrix to a few digits can do to it


def task_similarity(tree: Phylogeny, names: list[str], settings: MultitaskSettings) -> np.ndarray:
    """Multikernel needs a positive semi-definite matrix and pairwise a non-negative one.

    exp(-distance) on a tree is both; a user's table is checked.
    """
    if isinstance(settings.similarity, dict):
        matrix = _from_table(settings.similarity, names)
        return _semidefinite(matrix, names) if settings.method == "multikernel" else _non_negative(matrix)
    distances = tree_distances(tree, names, settings.similarity)
    mean = distances.sum() / max(len(names) * (len(names) - 1), 1)
    return np.exp(-distances / (settings.reach * mean or 1))


def tree_distances(tree: Phylogeny, names: list[str], distance: Distance) -> np.ndarray:
    """The number of branches between each two nodes, or their summed length, with negative ones as zero."""
    below = tree.below(names)
    branches = [node for node in below if len(below[node]) < len(names)]
    if distance == "lengths" and (missing := [node for node in branches if node not in tree.length]):
        raise DataError(f"The tree gives no branch length for {listing(missing)}; use similarity 'hops'.")
    distances = np.zeros((len(names), len(names)))
    for node in branches:
        inside = np.isin(names, below[node])
        distances[np.ix_(inside, ~inside)] += 1 if distance == "hops" else max(tree.length[node], 0)
    return distances + distances.T


def _from_table(table: SimilarityTable, names: list[str]) -> np.ndarray:
    cells = {(name_key(a), name_key(b)): value for a, row in table.items() for b, value in row.items()}
    matrix = np.array([[cells.get((name_key(a), name_key(b)), np.nan) for b in names] for a in names])
    if missing := [f"{names[a]} and {names[b]}" for a, b in np.argwhere(~np.isfinite(matrix))]:
        raise DataError(f"The similarity matrix has no number for {listing(missing, 3)}.")
    for a, b in np.argwhere(np.abs(matrix - matrix.T) > _ROUNDING * np.abs(matrix).max()):
        raise DataError(f"The similarity matrix is not symmetric: see {names[a]} and {names[b]}.")
    return (matrix + matrix.T) / 2


def _semidefinite(matrix: np.ndarray, names: list[str]) -> np.ndarray:
    if unlike := [name for name, own in zip(names, matrix.diagonal(), strict=True) if own <= 0]:
        raise DataError(
            f"The similarity of {listing(unlike)} to itself must be above 0. Are these distances?"
        )
    least = np.linalg.eigvalsh(matrix)[0]
    if least < -_ROUNDING * len(matrix) * matrix.max():
        raise DataError(
            f"The multikernel method needs a positive semi-definite similarity matrix, "
            f"but this one has the eigenvalue {least:.3g}."
        )
    return matrix + max(-least, 0) * np.eye(len(matrix))


def _non_negative(matrix: np.ndarray) -> np.ndarray:
    if matrix.min() < 0:
        raise DataError(f"The pairwise method needs similarities of 0 or more, not {matrix.min():g}.")
    return matrix
