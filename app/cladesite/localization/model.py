"""A trained localization model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cladesite.errors import listing
from cladesite.evaluation.classes import calls
from cladesite.formats.edges import Edges
from cladesite.formats.proteins import is_ordinary_protein
from cladesite.localization.evidence import Evidence
from cladesite.localization.records import Layout, Record, Remarks, remarks_notes
from cladesite.localization.settings import ATTRIBUTES, INTERACTIONS, SEQUENCE
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.progress import Progress, portion, silent
from cladesite.stacking.stack import STACK, Outputs, Stack
from cladesite.stacking.views import Views

_BATCH_RECORDS = 2048
_BATCH_RESIDUES, _RESIDUES_PER_PARTNER = 1_500_000, 20
LEAST_GAIN = 0.25
"""An answer is certain only when the evidence removes this much of the doubt that the prior leaves."""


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
        notes = [
            *self._coverage_notes(records, having),
            *remarks_notes(remarks, "Values that the model does not know"),
        ]
        uncertain = self._uncertain(records, joined[STACK], having) | np.concatenate(unfamiliar)
        return Predictions(joined, uncertain, called, having, remarks, notes)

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

    def _uncertain(self, records: list[Record], probabilities: np.ndarray, present: Outputs) -> np.ndarray:
        prior = self.stack.prior[probabilities.argmax(1)]
        doubtful = probabilities.max(1) < np.maximum(0.5, prior + LEAST_GAIN * (1 - prior))
        # No training protein is like a short peptide or a run of X, so its probabilities mean little.
        telling = np.array([is_ordinary_protein(record.sequence) for record in records])
        grounded = (
            present.get(ATTRIBUTES, False)
            | present.get(INTERACTIONS, False)
            | (telling & (SEQUENCE in present))
        )
        return doubtful | ~grounded

    def _coverage_notes(self, records: list[Record], present: Outputs) -> Iterator[str]:
        """What the records hold that the model cannot use, and what they lack that it expects."""
        encoder = self.evidence.attributes
        columns = dict.fromkeys(name for record in records for name in record.attributes)
        used = {name: attribute.name for name in columns if encoder and (attribute := encoder.find(name))}
        unused = [name[:80] for name in columns if name not in used]
        if SEQUENCE not in present and any(record.sequence for record in records):
            unused.append("the sequences")
        if INTERACTIONS not in present and any(record.interactions for record in records):
            unused.append("the interactions")
        if unused:
            yield f"The model does not use {listing(unused)}."
        if encoder and present[ATTRIBUTES].any():
            filled = set(used.values())
            # Of a few records, it is chance that none has a sparse column.
            empty = [
                a for a in encoder.attributes if a.name not in filled and (1 - a.filled) ** len(records) < 0.1
            ]
            if estimated := [a.name for a in empty if a.type == "number" or a.usually_filled]:
                yield f"Empty in every record, and so estimated from the other columns: {listing(estimated)}."
            if sparse := [a.name for a in empty if a.name not in estimated]:
                yield f"Empty in every record, though the model learnt from them: {listing(sparse)}."
        if blind := np.count_nonzero(~np.any(list(present.values()), axis=0)):
            yield (
                f"Records with none of the model's evidence ({listing(present)}), which get the training "
                f"shares of the classes and are marked uncertain: {blind:,}."
            )

    def to_stored(self) -> StoredModel:
        evidence, arrays = self.evidence.to_stored()
        stack, stack_arrays = self.stack.to_stored()
        structure = {
            "classes": self.classes,
            "multi_label": self.multi_label,
            **evidence,
            "layout": asdict(self.layout),
            STACK: stack,
        }
        arrays |= prefixed(STACK, stack_arrays)
        return StoredModel(
            "localization", self.parameters, structure, arrays, self.members, self.metrics, self.notes
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> "LocalizationModel":
        structure = stored.structure
        evidence = Evidence.from_stored(structure, stored.arrays)
        return cls(
            structure["classes"],
            evidence,
            Stack.from_stored(
                structure[STACK], nested(STACK, stored.arrays), evidence.widths, len(structure["classes"])
            ),
            Layout(**structure["layout"] | {"measurements": evidence.measurements}),
            stored.parameters,
            stored.members,
            stored.metrics,
            stored.notes,
        )


def _concatenated(batches: list[Outputs]) -> Outputs:
    return (
        batches[0] if len(batches) == 1 else {n: np.concatenate([b[n] for b in batches]) for n in batches[0]}
    )
