"""Each kind of evidence about a record as a view for the stack."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cladesite.errors import DataError
from cladesite.localization.features.embedding import embed
from cladesite.localization.features.graph import Graph
from cladesite.localization.features.homologues import Homologues, with_homology
from cladesite.localization.features.sequence.features import sequence_features
from cladesite.localization.features.table import AttributeEncoder
from cladesite.localization.records import Record, Remarks
from cladesite.localization.settings import ATTRIBUTES, EMBEDDING, INTERACTIONS, SEQUENCE, EsmSize
from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.progress import Progress, silent
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.views import View

_HOMOLOGUES = "homologues"


@dataclass
class Evidence:
    """The encoders of the views that a model has."""

    attributes: AttributeEncoder | None
    graph: Graph | None
    esm: EsmSize | None
    scalers: dict[str, Scaler]
    """For the views that are computed from the sequence."""
    homologues: Homologues | None = None

    @property
    def view_names(self) -> list[str]:
        return [ATTRIBUTES] * bool(self.attributes) + [INTERACTIONS] * bool(self.graph) + list(self.scalers)

    @property
    def widths(self) -> dict[str, int]:
        widths = {name: len(scaler.centre) for name, scaler in self.scalers.items()}
        if self.homologues:
            widths[SEQUENCE] += 2 * self.homologues.labels.shape[1]
        encoders = {ATTRIBUTES: self.attributes, INTERACTIONS: self.graph}
        return widths | {name: encoder.width for name, encoder in encoders.items() if encoder}

    @property
    def measurements(self) -> list[str]:
        return (
            [each.name for each in self.attributes.attributes if each.type == "number"]
            if self.attributes
            else []
        )

    def views(self, records: list[Record], remarks: Remarks, progress: Progress = silent) -> dict[str, View]:
        views = {}
        if self.attributes:
            views[ATTRIBUTES] = self.attributes.view(records, remarks)
        if self.graph:
            views[INTERACTIONS] = self.graph.view(self.graph.contacts(records, remarks))
        if self.scalers:
            views |= self.sequence_views(records, raw_sequence_features(records, self.esm, progress))
        if homologues := self.homologues:
            views[SEQUENCE] = with_homology(views[SEQUENCE], homologues.hits(records), homologues.labels)
        return views

    def sequence_views(self, records: list[Record], raw: dict[str, np.ndarray]) -> dict[str, View]:
        present = np.array([bool(record.sequence) for record in records])
        views = {}
        for name, scaler in self.scalers.items():
            features = np.zeros((len(records), len(scaler.centre)), np.float32)
            if present.any():
                if raw[name].shape[1] != features.shape[1]:
                    raise DataError(f"The model was trained on other {name} features than are computed here.")
                features[present] = scaler.transform(raw[name])
            views[name] = View(features, present)
        return views

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        structure: dict[str, Any] = {
            "views": self.view_names,
            ATTRIBUTES: [],
            INTERACTIONS: None,
            "esm": self.esm,
        }
        arrays: Arrays = {}
        encoders: dict[str, AttributeEncoder | Graph | None] = {
            ATTRIBUTES: self.attributes,
            INTERACTIONS: self.graph,
        }
        for name, encoder in encoders.items():
            if encoder:
                structure[name], own = encoder.to_stored()
                arrays |= prefixed(name, own)
        for name, scaler in self.scalers.items():
            arrays |= prefixed(name, vars(scaler))
        if self.homologues:
            arrays |= prefixed(_HOMOLOGUES, self.homologues.to_arrays())
        return structure, arrays

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays) -> "Evidence":
        def restore(name: str, build: Callable[..., Any], *first: object) -> Any:
            return build(*first, structure[name], nested(name, arrays)) if structure[name] else None

        return cls(
            restore(ATTRIBUTES, AttributeEncoder.from_stored),
            restore(INTERACTIONS, Graph.from_stored, structure["classes"]),
            structure["esm"],
            {
                name: Scaler.from_arrays(nested(name, arrays), arrays[f"{name}/centre"].size)
                for name in (SEQUENCE, EMBEDDING)
                if name in structure["views"]
            },
            Homologues.from_arrays(own, len(structure["classes"]))
            if (own := nested(_HOMOLOGUES, arrays))
            else None,
        )


def raw_sequence_features(
    records: list[Record], esm: EsmSize | None, progress: Progress
) -> dict[str, np.ndarray]:
    """By view, a row for each record that has a sequence."""
    if not (sequences := [record.sequence for record in records if record.sequence]):
        return {}
    features = {SEQUENCE: sequence_features(sequences)}
    return features | {EMBEDDING: embed(sequences, esm, progress)} if esm else features
