"""Homology as features: where the training proteins that resemble a protein are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cladesite.localization.features.sequence.search import Hits, ProteinIndex
from cladesite.localization.records import Record
from cladesite.modelfile import Arrays, lines_array, lines_of
from cladesite.modelfile.checks import shaped
from cladesite.stacking.views import View

MOST_PROTEINS = 40_000
"""Their index then takes about 0.4 GB."""
SURE_EVIDENCE = 5
"""An E-value of 0.007. A hit this strong counts half as much as a certain one."""
_PROTEIN = re.compile("[A-Z]+")
_UNSEEN_HITS = 0.5
_VOTE_SCALE, _EVIDENCE_SCALE = 6, 0.75
"""These give the few columns here a fair weight beside the hundreds that describe the sequence."""


@dataclass(frozen=True)
class Homologues:
    """Labelled proteins to compare others with."""

    names: list[str]
    sequences: list[str]
    labels: np.ndarray
    """(proteins, classes)."""

    @cached_property
    def index(self) -> ProteinIndex:
        return ProteinIndex(self.sequences)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _families(self) -> np.ndarray:
        """Equal for proteins with one id."""
        return np.array([self._places[name] for name in self.names])

    def hits(self, records: Sequence[Record]) -> Hits:
        """A protein is never its own homologue, so its own label cannot reach its features."""
        own, overlooked = (
            np.array([self._places.get(name, -1) for name in names])
            for names in ([each.id for each in records], [each.overlooked for each in records])
        )
        hits = self.index.search([each.sequence for each in records], own, self._families)
        return hits.take(self._families[hits.targets] != overlooked[hits.queries])

    def nearest(self, record: Record, count: int) -> list[int]:
        hits = self.hits([record])
        return hits.targets[hits.evidence > SURE_EVIDENCE][:count].tolist()

    def to_arrays(self) -> Arrays:
        return {
            "names": lines_array(self.names),
            "sequences": lines_array(self.sequences),
            "labels": self.labels,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, classes: int) -> "Homologues":
        names, sequences = (
            lines_of(shaped(arrays[key], f"the homologues' {key}", (None,), "u"))
            for key in ("names", "sequences")
        )
        if not names or len(sequences) != len(names) or not all(map(_PROTEIN.fullmatch, sequences)):
            raise ValueError("the homologues do not have one sequence each")
        return cls(
            names, sequences, shaped(arrays["labels"], "the homologues' labels", (len(names), classes), "b")
        )


def with_homology(view: View, hits: Hits, labels: np.ndarray) -> View:
    """Adds each class's share of a vote among the hits, and its strongest hit. Unlabelled ones are passed."""
    queries, targets, evidence = hits.take(labels.sum(1)[hits.targets] > 0)
    strongest, votes = np.zeros((2, len(view.present), labels.shape[1]))
    np.maximum.at(strongest, queries, evidence[:, None] * labels[targets])
    best = strongest.max(1, keepdims=True)
    np.add.at(votes, queries, (evidence[:, None] / best[queries]) ** 3 * labels[targets])
    votes *= best / (best + SURE_EVIDENCE) / (votes.sum(1, keepdims=True) + _UNSEEN_HITS)
    columns = view.features, _VOTE_SCALE * votes, _EVIDENCE_SCALE * np.log1p(strongest)
    return view._replace(features=np.hstack(columns, dtype=np.float32))
