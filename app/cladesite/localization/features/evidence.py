"""Each kind of evidence about a record as a view for the stack.

A model stores the names of its features, and reads only those. So a feature may be added or moved freely,
but one that changes its meaning needs a new name.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.localization.features.embedding import embed, embedding_names
from cladesite.localization.features.families import Families
from cladesite.localization.features.graph import Graph
from cladesite.localization.features.homologues import Homologues
from cladesite.localization.features.sequence.features import sequence_feature_names, sequence_features
from cladesite.localization.features.table import AttributeEncoder
from cladesite.localization.features.termini import Termini
from cladesite.localization.organisms import KINGDOMS, kingdom_flags
from cladesite.localization.records import Record, Remarks
from cladesite.localization.settings import (
    ATTRIBUTES,
    EMBEDDING,
    FAMILIES,
    INTERACTIONS,
    SEQUENCE,
    TERMINUS,
    EsmSize,
)
from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.progress import Progress, silent
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.views import View, Views

HOMOLOGUES, KINGDOM = WITHIN_SEQUENCE = "homologues", "kingdom"
"""Their features follow those of the sequence, in its view."""
Encoder = AttributeEncoder | Graph | Homologues | Termini | Families


@dataclass
class Evidence:
    """What turns records into the views that a model has."""

    esm: EsmSize | None
    scalers: dict[str, Scaler]
    """For the views that are computed from the sequence."""
    attributes: AttributeEncoder | None = None
    graph: Graph | None = None
    homologues: Homologues | None = None
    features: dict[str, list[str]] = field(default_factory=dict)
    """The names of each source's features, in the stack's order. Empty until training has fixed them."""
    termini: Termini | None = None
    """A model that has these reads the kingdom too."""
    families: Families | None = None

    @property
    def view_names(self) -> list[str]:
        return [name for name in self.computed_features() if name not in WITHIN_SEQUENCE]

    @property
    def columns(self) -> list[str]:
        return [each.name for each in self.attributes.attributes] if self.attributes else []

    @property
    def widths(self) -> dict[str, int]:
        """The number of features in each view."""
        widths = {name: len(names) for name, names in self.features.items() if name not in WITHIN_SEQUENCE}
        for name in self.features.keys() & WITHIN_SEQUENCE:
            widths[SEQUENCE] += len(self.features[name])
        return widths

    def measured(self, views: Views) -> np.ndarray:
        """The scaled features of the numeric columns."""
        names = {f"{name} [number]" for name in self.measurements}
        return views[ATTRIBUTES].features[:, [name in names for name in self.features[ATTRIBUTES]]]

    @property
    def measurements(self) -> list[str]:
        return [each.name for each in self.attributes.numbers] if self.attributes else []

    def computed_features(self) -> dict[str, list[str]]:
        """The names of the features that this release computes, by source."""
        names = {name: encoder.names for name, encoder in self._encoders().items()}
        for name, scaler in self.scalers.items():
            names[name] = _raw_names(name, len(scaler.centre))
        return names | {KINGDOM: list(KINGDOMS)} if self.termini else names

    def views(self, records: list[Record], remarks: Remarks, progress: Progress = silent) -> dict[str, View]:
        views = {}
        if self.attributes:
            views[ATTRIBUTES] = self.attributes.view(records, remarks)
        if self.graph:
            views[INTERACTIONS] = self.graph.view(self.graph.contacts(records, remarks))
        if self.termini:
            views[TERMINUS] = self.termini.view(records)
        if self.families:
            views[FAMILIES] = self.families.view(records)
        for name, view in views.items():
            chosen = self._chosen(name, self._encoders()[name].names, view.features)
            views[name] = view._replace(features=chosen)
        if self.scalers:
            views |= self.sequence_views(records, raw_sequence_features(records, self.esm, progress))
        if homologues := self.homologues:
            votes = homologues.features(homologues.hits(records), len(records))
            views[SEQUENCE] = views[SEQUENCE].widened(self._chosen(HOMOLOGUES, homologues.names, votes))
        if self.termini:
            flags = kingdom_flags(np.array([record.organism.kingdom for record in records]))
            views[SEQUENCE] = views[SEQUENCE].widened(self._chosen(KINGDOM, list(KINGDOMS), flags))
        return views

    def sequence_views(self, records: list[Record], raw: dict[str, np.ndarray]) -> dict[str, View]:
        present = np.array([bool(record.sequence) for record in records])
        views = {}
        for name, scaler in self.scalers.items():
            views[name] = View(np.zeros((len(records), len(scaler.centre)), np.float32), present)
            if present.any():
                chosen = self._chosen(name, _raw_names(name, raw[name].shape[1]), raw[name])
                views[name].features[present] = scaler.transform(chosen)
        return views

    def _encoders(self) -> dict[str, Encoder]:
        sources: dict[str, Encoder | None] = {
            ATTRIBUTES: self.attributes,
            INTERACTIONS: self.graph,
            HOMOLOGUES: self.homologues,
            TERMINUS: self.termini,
            FAMILIES: self.families,
        }
        return {name: encoder for name, encoder in sources.items() if encoder}

    def _chosen(self, source: str, names: list[str], columns: np.ndarray) -> np.ndarray:
        """The model's own columns, out of those with these `names`."""
        if (wanted := self.features.get(source, names)) == names:
            return columns
        places = {name: place for place, name in enumerate(names)}
        if lacking := listing((name for name in wanted if name not in places), 3):
            raise DataError(f"The model needs features that this release does not compute: {lacking}.")
        return columns.take([places[name] for name in wanted], axis=1)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        structure: dict[str, Any] = {"views": self.view_names, "features": self.features, "esm": self.esm}
        structure |= {ATTRIBUTES: [], INTERACTIONS: None, HOMOLOGUES: None}
        arrays: Arrays = {}
        for name, encoder in self._encoders().items():
            structure[name], own = encoder.to_stored()
            arrays |= prefixed(name, own)
        for name, scaler in self.scalers.items():
            arrays |= prefixed(name, scaler.to_arrays())
        return structure, arrays

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays) -> "Evidence":
        def load(name: str, kind: Any, *more: object) -> Any:
            return (
                kind.from_stored(structure[name], nested(name, arrays), *more)
                if structure.get(name)
                else None
            )

        features, classes = structure["features"], structure["classes"]
        scaled = [name for name in (SEQUENCE, EMBEDDING) if name in structure["views"]]
        scalers = {name: Scaler.from_arrays(nested(name, arrays), len(features[name])) for name in scaled}
        table, graph = load(ATTRIBUTES, AttributeEncoder), load(INTERACTIONS, Graph, classes)
        evidence = cls(
            structure["esm"], scalers, table, graph, load(HOMOLOGUES, Homologues, classes), features
        )
        evidence.termini, evidence.families = (
            load(TERMINUS, Termini, classes),
            load(FAMILIES, Families, classes),
        )
        if features.keys() != (computed := evidence.computed_features()).keys():
            raise ValueError("the features are not named for each kind of evidence")
        for source, names in computed.items():
            evidence._chosen(source, names, np.empty((0, len(names))))
        return evidence


def _raw_names(view: str, width: int) -> list[str]:
    return sequence_feature_names() if view == SEQUENCE else embedding_names(width)


def raw_sequence_features(records: list[Record], esm: EsmSize | None, progress: Progress) -> Arrays:
    """By view, a row for each record that has a sequence."""
    if not (sequences := [record.sequence for record in records if record.sequence]):
        return {}
    features = {SEQUENCE: sequence_features(sequences)}
    return features | {EMBEDDING: embed(sequences, esm, progress)} if esm else features
