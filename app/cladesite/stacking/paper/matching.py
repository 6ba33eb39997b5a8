"""The paper's nearest neighbour: the training row with the most attributes exactly equal."""

from dataclasses import dataclass

import numpy as np

from cladesite.modelfile.checks import indices
from cladesite.stacking.examples import Examples, normalised
from cladesite.stacking.paper.attributes import paper_attributes


@dataclass(frozen=True)
class NearestMatch:
    stored: np.ndarray
    """(columns, rows), with the columns of one attribute next to each other."""
    attribute_starts: np.ndarray
    attribute_stops: np.ndarray
    targets: np.ndarray
    prior: np.ndarray

    def check_indices(self, inputs: int) -> None:
        indices(self.attribute_stops - self.attribute_starts, "an attribute's width", (None,), inputs + 1, 1)
        if [*self.attribute_starts, inputs] != [0, *self.attribute_stops]:
            raise ValueError("the attributes of a nearest-match do not follow each other")

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Of the classes of equally near rows, the one that was commonest before any sampling wins."""
        mismatches = np.zeros((len(features), len(self.targets)), np.int32)
        for start, stop in zip(self.attribute_starts, self.attribute_stops, strict=True):
            mismatches += (features[:, start:stop, None] != self.stored[start:stop]).any(1)
        candidates = (mismatches == mismatches.min(1, keepdims=True)) @ self.targets > 0
        return normalised(candidates * self.prior)


def fit_nearest_match(examples: Examples) -> NearestMatch:
    starts = np.flatnonzero(np.diff(paper_attributes(examples), prepend=-1))
    stops = np.append(starts[1:], examples.features.shape[1])
    return NearestMatch(
        np.ascontiguousarray(examples.features.T), starts, stops, examples.targets, examples.prior
    )
