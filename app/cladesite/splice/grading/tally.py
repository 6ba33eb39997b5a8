"""Candidates counted by score, which is all that calibration and metrics need of millions."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from cladesite.evaluation.calibration import sigmoid
from cladesite.evaluation.ranking import auroc, average_precision, precision_recall_curve, reliability_curve
from cladesite.splice.dna import KINDS

_STEPS_PER_UNIT = 128
_WIDEST = 32
_SCORES = (np.arange(-_WIDEST * _STEPS_PER_UNIT, _WIDEST * _STEPS_PER_UNIT) + 0.5) / _STEPS_PER_UNIT


class Tally(NamedTuple):
    counts: np.ndarray
    """By kind, by whether the site is real, and by score."""

    @classmethod
    def of(
        cls, kinds: np.ndarray, labels: np.ndarray, scores: np.ndarray, weight: float | np.ndarray = 1.0
    ) -> "Tally":
        bins = ((scores + _WIDEST) * _STEPS_PER_UNIT).astype(np.int64).clip(0, len(_SCORES) - 1)
        cells = (2 * kinds + labels).astype(np.int64) * len(_SCORES) + bins
        counts = np.bincount(cells, np.broadcast_to(weight, len(cells)), len(KINDS) * 2 * len(_SCORES))
        return cls(counts.reshape(len(KINDS), 2, -1))

    @classmethod
    def total(cls, parts: Iterable["Tally"]) -> "Tally":
        return cls(sum((part.counts for part in parts), np.zeros((len(KINDS), 2, len(_SCORES)))))

    @property
    def real(self) -> np.ndarray:
        return self.counts[:, 1].sum(axis=1)

    def examples(self, kind: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Scores, labels and weights."""
        labels, bins = np.nonzero(self.counts[kind])
        return _SCORES[bins], labels == 1, self.counts[kind, labels, bins]

    def figures(self, kind: int) -> dict[str, float]:
        """For scores that are log-odds; a site counts as called from a probability of one half."""
        scores, labels, weights = self.examples(kind)
        real, called, found = (weights[rows].sum() for rows in (labels, scores > 0, labels & (scores > 0)))
        with np.errstate(invalid="ignore", divide="ignore"):
            figures = {
                "auprc": average_precision(labels, scores, weights),
                "auroc": auroc(labels, scores, weights),
                "precision": found / max(called, 1e-9),
                "recall": found / real,
                "f1": 2 * found / (real + called),
                "expected_over_true": weights @ sigmoid(scores) / real,
            }
        counted = {"sites": round(real), "candidates": round(weights.sum())}
        return counted | {name: round(float(value), 4) for name, value in figures.items()}

    def curves(self, kind: int) -> dict[str, Any]:
        scores, labels, weights = self.examples(kind)
        return {
            "precision_recall": precision_recall_curve(labels, scores, weights),
            "reliability": reliability_curve(labels, sigmoid(scores), weights),
        }
