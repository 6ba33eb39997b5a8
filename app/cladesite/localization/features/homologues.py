"""Homology as features: where the training proteins that resemble a protein are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cladesite.localization.features.sequence.search import Hits, ProteinIndex
from cladesite.localization.records import Record
from cladesite.modelfile import Arrays, lines_array, lines_of
from cladesite.modelfile.checks import shaped
from cladesite.stacking.storage import by_key

MOST_PROTEINS = 40_000
"""The most that a model stores. Their index then takes about 0.4 GB."""
_PROTEIN = re.compile("[A-Z]+")
_KEYS = "sure_evidence", "unseen_hits", "vote_scale", "evidence_scale"


@dataclass(frozen=True)
class Voting:
    sure_evidence: float = 5
    """An E-value of 0.007. A hit this strong counts half as much as a certain one."""
    unseen_hits: float = 0.5
    vote_scale: float = 6
    evidence_scale: float = 0.75
    """The scales give these few features a fair weight beside the hundreds that describe the sequence."""


@dataclass(frozen=True)
class Homologues:
    """Labelled proteins to compare others with."""

    classes: list[str]
    ids: list[str]
    sequences: list[str]
    labels: np.ndarray
    """(proteins, classes)."""
    voting: Voting = Voting()

    @property
    def names(self) -> list[str]:
        return [f"{kind}: {name}" for kind in ("vote", "strongest hit") for name in self.classes]

    @cached_property
    def index(self) -> ProteinIndex:
        return ProteinIndex(self.sequences)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.ids)}

    @cached_property
    def _families(self) -> np.ndarray:
        """Equal for proteins with one id."""
        return np.array([self._places[name] for name in self.ids])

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
        return hits.targets[hits.evidence > self.voting.sure_evidence][:count].tolist()

    def features(self, hits: Hits, records: int) -> np.ndarray:
        """Each class's share of a vote among the hits that have a label, and its strongest hit."""
        labels, voting = self.labels, self.voting
        queries, targets, evidence = hits.take(labels.sum(1)[hits.targets] > 0)
        strongest, votes = np.zeros((2, records, labels.shape[1]))
        np.maximum.at(strongest, queries, evidence[:, None] * labels[targets])
        best = strongest.max(1, keepdims=True)
        np.add.at(votes, queries, (evidence[:, None] / best[queries]) ** 3 * labels[targets])
        votes *= best / (best + voting.sure_evidence) / (votes.sum(1, keepdims=True) + voting.unseen_hits)
        return np.hstack([voting.vote_scale * votes, voting.evidence_scale * np.log1p(strongest)])

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        texts = {"names": lines_array(self.ids), "sequences": lines_array(self.sequences)}
        return by_key(_KEYS, self.voting), texts | {"labels": self.labels}

    @classmethod
    def from_stored(cls, described: dict[str, Any], arrays: Arrays, classes: list[str]) -> "Homologues":
        ids, sequences = (lines_of(shaped(arrays[key], key, (None,), "u")) for key in ("names", "sequences"))
        if not ids or len(sequences) != len(ids) or not all(map(_PROTEIN.fullmatch, sequences)):
            raise ValueError("the homologues do not have one sequence each")
        labels = shaped(arrays["labels"], "the homologues' labels", (len(ids), len(classes)), "b")
        return cls(classes, ids, sequences, labels, Voting(*(float(described[key]) for key in _KEYS)))
