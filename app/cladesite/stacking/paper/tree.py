"""The paper's CHAID-like tree: binary splits by Pearson's chi-square."""

from dataclasses import dataclass

import numpy as np

from cladesite.stacking.examples import Examples, normalised
from cladesite.stacking.forest import LEAF, Forest, Tree
from cladesite.stacking.paper.attributes import paper_attributes

SIGNIFICANCE = 0.2
LEAST_ROWS_TO_SPLIT = 3
MAX_DEPTH = 6
_THRESHOLDS = 16
"""Tried for a numeric column; a yes-or-no column has one."""


@dataclass
class _Node:
    counts: np.ndarray
    feature: int = LEAF
    threshold: float = 0
    children: tuple["_Node", ...] = ()

    @property
    def correct(self) -> float:
        return sum(child.correct for child in self.children) if self.children else self.counts.max()

    def descent(self) -> list["_Node"]:
        return [self, *(node for child in self.children for node in child.descent())]


def fit_tree(examples: Examples) -> Forest:
    features, thresholds = _candidate_splits(examples.features)
    goes_left = examples.features[:, features] <= thresholds
    attributes = paper_attributes(examples)[features]
    tries = np.bincount(attributes)[attributes]

    def grow(rows: np.ndarray, depth: int) -> _Node:
        targets = examples.weighted_targets[rows]
        leaf = _Node(targets.sum(0))
        if depth == MAX_DEPTH or len(rows) < LEAST_ROWS_TO_SPLIT or not len(features):
            return leaf
        # Bonferroni's correction, as in CHAID, for an attribute that offers several splits.
        significance = split_p_values(goes_left[rows], targets) * tries
        best = significance.argmin()
        if significance[best] >= SIGNIFICANCE:
            return leaf
        left = goes_left[rows, best]
        children = grow(rows[left], depth + 1), grow(rows[~left], depth + 1)
        fork = _Node(leaf.counts, features[best], thresholds[best], children)
        # The paper selects by the share classified correctly: a subtree that adds none is pruned.
        return fork if fork.correct > leaf.correct + 1e-9 else leaf

    return _exported(grow(np.arange(len(examples)), 0), examples.prior)


def split_p_values(goes_left: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each candidate split, the p-value of its table of sides by classes."""
    from scipy.special import chdtrc

    targets = targets[:, targets.any(0)]
    totals = targets.sum(0)
    left = goes_left.T @ targets
    share = left.sum(1, keepdims=True) / totals.sum()
    divides = goes_left.any(0) & ~goes_left.all(0) & (len(totals) > 1)
    statistic = (np.square(left - share * totals) / np.maximum(share * (1 - share) * totals, 1e-12)).sum(1)
    return np.where(divides, chdtrc(max(len(totals) - 1, 1), statistic), 1)


def _candidate_splits(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    columns, thresholds = [], []
    for column, values in enumerate(features.T):
        distinct = np.unique(values)
        middles = (distinct[1:] + distinct[:-1]) / 2
        if len(middles) > _THRESHOLDS:
            middles = np.unique(np.quantile(values, np.linspace(0, 1, _THRESHOLDS + 2)[1:-1]))
        columns += [column] * len(middles)
        thresholds += middles.tolist()
    return np.array(columns, int), np.array(thresholds, np.float32)


def _exported(root: _Node, prior: np.ndarray) -> Forest:
    nodes = root.descent()
    place = {id(node): index for index, node in enumerate(nodes)}
    children = np.array([[place[id(child)] for child in node.children] or [0, 0] for node in nodes])
    tree = Tree(
        np.array([node.feature for node in nodes]),
        np.array([node.threshold for node in nodes], float),
        children[:, 0],
        children[:, 1],
        normalised(np.array([node.counts + 0.5 * prior for node in nodes])),
    )
    return Forest.of_trees([tree], np.zeros(len(prior)))
