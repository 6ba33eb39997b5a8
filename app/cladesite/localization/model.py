"""A trained localization model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cladesite.evaluation.classes import calls
from cladesite.formats.edges import Edges
from cladesite.localization.features.evidence import HOMOLOGUES, Evidence
from cladesite.localization.prediction.caveats import coverage_notes, thin_evidence
from cladesite.localization.records import Layout, Record, Remarks, remarks_notes
from cladesite.localization.settings import SEQUENCE
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.progress import Progress, portion, silent
from cladesite.stacking.stack import STACK, Outputs, Stack
from cladesite.stacking.storage import by_key
from cladesite.stacking.views import Views

_LAYOUT_KEYS = "columns", "id", "labels", "sequence", "unlabelled", "label_map", "measurements"
_BATCH_RECORDS = 2048
_BATCH_RESIDUES, _RESIDUES_PER_PARTNER = 1_500_000, 20


class Predictions(NamedTuple):
    """Each array has a row for each record."""

    outputs: Outputs
    """Class probabilities of the stack and, when asked for, of every member."""
    uncertain: np.ndarray
    called: np.ndarray
    """(records, classes): the likeliest location and, in a multi-label model, any others."""
    present: dict[str, np.ndarray]
    """By view, whether the record has that evidence."""
    unknown_values: Remarks
    notes: list[str]

    @property
    def probabilities(self) -> np.ndarray:
        return self.outputs[STACK]


@dataclass
class LocalizationModel:
    classes: list[str]
    evidence: Evidence
    stack: Stack
    layout: Layout
    parameters: dict[str, Any]
    members: list[Member]
    metrics: dict[str, Any]
    notes: list[str]

    @property
    def multi_label(self) -> bool:
        return self.stack.plan.multi_label

    def with_edges(self, edges: Sequence[Edges]) -> "LocalizationModel":
        """The model with more interactions to walk; this one is left as it is."""
        graph = self.evidence.graph
        return replace(self, evidence=replace(self.evidence, graph=graph.joined(edges))) if graph else self

    def predict(
        self, records: list[Record], progress: Progress = silent, every_member: bool = False
    ) -> Predictions:
        """A record's answer does not depend on the records that come with it."""
        remarks: Remarks = defaultdict(list)
        outputs, present, unfamiliar = [], [], []
        for views in self.batches(records, remarks, progress):
            outputs.append(self.stack.outputs(views) if every_member else {STACK: self.stack.predict(views)})
            present.append({name: view.present for name, view in views.items()})
            marks = [view.unfamiliar for view in views.values() if view.unfamiliar is not None]
            unfamiliar.append(np.any([np.zeros(len(outputs[-1][STACK]), bool), *marks], axis=0))
        for row, record in enumerate(records):
            if record.sequence_fault:
                remarks[row].append(f"sequence={record.sequence_fault}")
        joined, having = _concatenated(outputs), _concatenated(present)
        called = calls(joined[STACK], self.multi_label)
        notes = list(coverage_notes(self.evidence.attributes, records, having))
        notes += remarks_notes(remarks, "Values that the model does not know")
        thin = thin_evidence(records, joined[STACK], self.stack.prior, having)
        return Predictions(joined, thin | np.concatenate(unfamiliar), called, having, remarks, notes)

    def batches(
        self, records: list[Record], remarks: Remarks, progress: Progress = silent
    ) -> Iterator[Views]:
        """The views of a few records at a time, so that memory stays bounded."""
        sizes = [len(each.sequence) + _RESIDUES_PER_PARTNER * len(each.interactions) for each in records]
        loads = np.cumsum(np.maximum(sizes, _BATCH_RESIDUES // _BATCH_RECORDS)) // _BATCH_RESIDUES
        for start, stop in pairwise([*np.flatnonzero(np.diff(loads, prepend=-1)).tolist(), len(records)]):
            batch = records[start:stop]
            own: Remarks = defaultdict(list)
            done = start / len(records), stop / len(records)
            yield self.evidence.views(batch, own, portion(progress, *done))
            remarks.update((start + row, texts) for row, texts in own.items() if texts)
            progress(done[1], "predicting")

    def to_stored(self) -> StoredModel:
        evidence, arrays = self.evidence.to_stored()
        stack, stack_arrays = self.stack.to_stored()
        structure = {"classes": self.classes, "multi_label": self.multi_label, **evidence, STACK: stack}
        structure["layout"] = by_key(_LAYOUT_KEYS, self.layout)
        arrays |= prefixed(STACK, stack_arrays)
        return StoredModel(
            "localization", self.parameters, structure, arrays, self.members, self.metrics, self.notes
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> "LocalizationModel":
        structure, classes = stored.structure, stored.structure["classes"]
        evidence = Evidence.from_stored(structure, stored.arrays)
        widths = {name: len(names) for name, names in evidence.features.items()}
        if evidence.homologues:
            widths[SEQUENCE] += widths.pop(HOMOLOGUES)
        stack = Stack.from_stored(structure[STACK], nested(STACK, stored.arrays), widths, len(classes))
        layout = Layout(*(structure["layout"][key] for key in _LAYOUT_KEYS))
        return cls(
            classes, evidence, stack, layout, stored.parameters, stored.members, stored.metrics, stored.notes
        )


def _concatenated(batches: list[Outputs]) -> Outputs:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
