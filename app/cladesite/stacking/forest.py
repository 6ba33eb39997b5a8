"""Fitted trees as plain arrays: they are stored without pickle, and one kernel applies them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.modelfile.checks import indices

LEAF = -1
_BLOCK = 128
"""Rows that go through one tree before the next, so that the tree stays in cache."""


class Tree(NamedTuple):
    """One entry a node, root first. A row goes left when its feature is at most the threshold."""

    feature: np.ndarray
    """`LEAF` at a leaf."""
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    """(nodes, width): what a leaf adds to the outputs."""
    first_output: int = 0


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees, end to end. Features must not be NaN."""

    roots: np.ndarray
    first_outputs: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    steps: np.ndarray
    """(nodes, 2): how far ahead each child is; at a leaf, its row of `values`."""
    values: np.ndarray
    baseline: np.ndarray

    @classmethod
    def of_trees(cls, trees: Sequence[Tree], baseline: np.ndarray) -> "Forest":
        sizes = [len(tree.feature) for tree in trees]
        features = np.concatenate([tree.feature for tree in trees]).astype(np.int32)
        leaves = features == LEAF
        steps = np.concatenate(
            [np.c_[tree.left, tree.right] - np.arange(len(tree.left))[:, None] for tree in trees]
        )
        leaf_values = np.concatenate([tree.values[tree.feature == LEAF] for tree in trees])
        values, value_rows = np.unique(leaf_values.astype(np.float32), axis=0, return_inverse=True)
        steps[leaves] = value_rows.reshape(-1, 1)
        return cls(
            roots=np.cumsum([0, *sizes[:-1]], dtype=np.int32),
            first_outputs=np.array([tree.first_output for tree in trees], np.int32),
            features=features,
            thresholds=_rounded_down(np.where(leaves, 0, np.concatenate([t.threshold for t in trees]))),
            steps=steps.astype(np.int32),
            values=values,
            baseline=np.asarray(baseline, np.float32).ravel(),
        )

    @classmethod
    def of_averaged(cls, estimator: Any) -> "Forest":
        """From scikit-learn's random forests or extra trees; the scores are its averaged predictions."""
        fitted = [member.tree_ for member in estimator.estimators_]
        trees = [
            Tree(
                np.where(tree.children_left < 0, LEAF, tree.feature),
                tree.threshold,
                tree.children_left,
                tree.children_right,
                tree.value.reshape(tree.node_count, -1) / len(fitted),
            )
            for tree in fitted
        ]
        return cls.of_trees(trees, np.zeros(trees[0].values.shape[1]))

    @classmethod
    def of_boosted(cls, estimator: Any, sample: np.ndarray) -> "Forest":
        """From scikit-learn's histogram boosting on numeric features; the scores are its raw ones.

        It has no public way to its trees, so the copy is checked against its own scores for a `sample`.
        """
        trees = [
            Tree(
                np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(int)),
                nodes["num_threshold"],
                nodes["left"].astype(int),
                nodes["right"].astype(int),
                nodes["value"][:, None],
                output,
            )
            for step in estimator._predictors
            for output, nodes in enumerate(predictor.nodes for predictor in step)
        ]
        forest = cls.of_trees(trees, estimator._baseline_prediction)
        if not np.allclose(
            forest.scores(sample).ravel(), estimator.decision_function(sample).ravel(), atol=1e-3
        ):
            raise RuntimeError("This version of scikit-learn keeps its boosted trees in another form.")
        return forest

    def check_indices(self, inputs: int) -> None:
        """Every path must lead forward to a leaf, and stay within the arrays."""
        nodes, inner = len(self.features), self.features != LEAF
        indices(self.roots, "a tree's root", (None,), nodes)
        indices(self.features, "a tree's feature", (None,), inputs, LEAF)
        indices(self.steps[inner], "a tree's step", (None, 2), nodes, 1)
        indices(self.steps[inner] + np.flatnonzero(inner)[:, None], "a tree's child", (None, 2), nodes)
        indices(self.steps[~inner], "a tree's leaf", (None, 2), len(self.values))
        indices(self.first_outputs, "a tree's class", (None,), len(self.baseline) - self.values.shape[1] + 1)

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(rows, outputs): the baseline plus what every tree adds."""
        scores = np.tile(self.baseline, (len(features), 1))
        rows = np.require(features, np.float32, ["C", "W"])
        trees = self.roots, self.first_outputs, self.features, self.thresholds, self.steps, self.values
        _add_leaves(rows, trees, scores)
        return scores

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Class probabilities, for trees whose leaves hold them."""
        return self.scores(features)


def _rounded_down(thresholds: np.ndarray) -> np.ndarray:
    """Single-precision thresholds that divide single-precision features exactly as the originals do."""
    near = np.minimum(thresholds, np.finfo(np.float32).max).astype(np.float32)
    return np.where(near > thresholds, np.nextafter(near, np.float32(-np.inf)), near)


@kernel
def _add_leaves(rows: np.ndarray, trees: tuple[np.ndarray, ...], scores: np.ndarray) -> None:
    roots, first_outputs, features, thresholds, steps, values = trees
    # Unsigned indices spare numba its check for negative ones.
    for start in range(0, len(rows), _BLOCK):
        for tree in range(len(roots)):
            for row in range(start, min(start + _BLOCK, len(rows))):
                node = np.uint32(roots[tree])
                while features[node] != LEAF:
                    side = np.uint32(rows[np.uint32(row), np.uint32(features[node])] > thresholds[node])
                    node = np.uint32(node + steps[node, side])
                leaf = np.uint32(steps[node, 0])
                for output in range(values.shape[1]):
                    scores[np.uint32(row), np.uint32(first_outputs[tree] + output)] += values[leaf, output]
