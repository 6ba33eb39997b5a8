"""A trained localization model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.classes import CALL_THRESHOLD, Thresholds, calls
from cladesite.formats.edges import Edges
from cladesite.formats.tables.notes import counted
from cladesite.localization.features.evidence import Evidence
from cladesite.localization.organisms import are_plastids
from cladesite.localization.prediction.caveats import coverage_notes, doubts
from cladesite.localization.prediction.novelty import Familiarity
from cladesite.localization.prediction.peptides import PeptideCaller, Sorting
from cladesite.localization.prediction.seen import SeenRecords
from cladesite.localization.records import Layout, Record, Remarks, remarks_notes
from cladesite.localization.settings import ATTRIBUTES
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.progress import Progress, portion, silent
from cladesite.stacking.examples import normalised
from cladesite.stacking.stack import STACK, Outputs, Stack
from cladesite.stacking.storage import by_key, floats

_LAYOUT_KEYS = "columns", "id", "labels", "sequence", "unlabelled", "label_map", "measurements"
_BATCH_RECORDS = 2048
_BATCH_RESIDUES, _RESIDUES_PER_PARTNER = 1_500_000, 20


class Predictions(NamedTuple):
    """Each array has a row for each record."""

    outputs: Outputs
    """Class probabilities of the stack and, when asked for, of every member."""
    doubts: list[str]
    """Why each answer is uncertain; empty if it is not."""
    called: np.ndarray
    """(records, classes): the likeliest location and, in a multi-label model, any others."""
    present: dict[str, np.ndarray]
    """By view, whether the record has that evidence."""
    unknown_values: Remarks
    notes: list[str]
    training_labels: list[list[str]] | None
    """Empty for a record that training did not see. None if the model does not store them."""
    sorting: list[Sorting] | None

    @property
    def probabilities(self) -> np.ndarray:
        return self.outputs[STACK]

    @property
    def uncertain(self) -> np.ndarray:
        return np.array(self.doubts) != ""


class _Answers(NamedTuple):
    """For one batch."""

    outputs: Outputs
    present: Outputs
    unfamiliar: np.ndarray
    remarks: Remarks
    sorting: list[Sorting]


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
    thresholds: Thresholds = CALL_THRESHOLD
    """In a multi-label model, the probability from which each class is called."""
    peptides: PeptideCaller | None = None
    familiarity: Familiarity | None = None
    seen: SeenRecords | None = None

    @property
    def multi_label(self) -> bool:
        return self.stack.plan.multi_label

    def with_edges(self, edges: Sequence[Edges]) -> "LocalizationModel":
        """The model with more interactions to walk; this one is left as it is."""
        graph = self.evidence.graph
        return replace(self, evidence=replace(self.evidence, graph=graph.joined(edges))) if graph else self

    def predict(
        self,
        records: list[Record],
        progress: Progress = silent,
        every_member: bool = False,
        threads: int | None = 1,
    ) -> Predictions:
        """A record's answer does not depend on the records that come with it."""
        esm, spans = self.evidence.esm, batches(records)

        def answer(span: slice) -> _Answers:
            share = portion(progress, span.start / len(records), span.stop / len(records))
            return self._answer(records[span], every_member, share if esm else silent)

        parts, remarks = [], Remarks(list)
        # ESM-2 has threads of its own.
        for span, part in zip(spans, threaded_map(answer, spans, 1 if esm else threads), strict=True):
            parts.append(part)
            remarks.update((span.start + row, texts) for row, texts in part.remarks.items() if texts)
            progress(span.stop / len(records), "predicting")
        outputs = _concatenated([part.outputs for part in parts])
        present = _concatenated([part.present for part in parts])
        unfamiliar = np.concatenate([part.unfamiliar for part in parts])
        notes = list(coverage_notes(self.evidence.attributes, records, present))
        notes += remarks_notes(remarks, "Values that the model does not know")
        notes += counted("Records unlike those of training, and so marked uncertain", int(unfamiliar.sum()))
        labels = None
        if self.seen:
            columns = self.evidence.columns
            labels = [self.seen.labels_of(record, columns, self.classes) for record in records]
            notes += counted("Records that training saw, whose answers are no test", sum(map(bool, labels)))
        return Predictions(
            outputs,
            doubts(records, outputs[STACK], self.stack.prior, present, unfamiliar),
            calls(outputs[STACK], self.multi_label, self.thresholds),
            present,
            remarks,
            notes,
            labels,
            [each for part in parts for each in part.sorting] if self.peptides else None,
        )

    def _answer(self, records: list[Record], every_member: bool, progress: Progress) -> _Answers:
        remarks = Remarks(list)
        views = self.evidence.views(records, remarks, progress)
        for row, record in enumerate(records):
            if record.sequence_fault:
                remarks[row].append(f"sequence={record.sequence_fault}")
        outputs = self.stack.outputs(views) if every_member else {STACK: self.stack.predict(views)}
        outputs[STACK] = self.possible(outputs[STACK], records)
        marks = [view.unfamiliar for view in views.values() if view.unfamiliar is not None]
        if self.familiarity:
            novel = self.familiarity.is_novel(self.evidence.measured(views), outputs[STACK].argmax(1))
            marks.append(novel & views[ATTRIBUTES].present)
        return _Answers(
            outputs,
            {name: view.present for name, view in views.items()},
            np.any([np.zeros(len(records), bool), *marks], axis=0),
            remarks,
            self.peptides.call(records, views) if self.peptides else [],
        )

    def possible(self, probabilities: np.ndarray, records: list[Record]) -> np.ndarray:
        """The probabilities with none for a plastid in an organism that has no plastids."""
        ruled_out = np.outer(
            [not each.organism.may_have_plastids for each in records], are_plastids(self.classes)
        )
        if not ruled_out.any() or ruled_out.all(1).any():
            return probabilities
        kept = np.where(ruled_out, 0, np.maximum(probabilities, 1e-30))
        return kept if self.multi_label else normalised(kept)

    def to_stored(self) -> StoredModel:
        evidence, arrays = self.evidence.to_stored()
        stack, stack_arrays = self.stack.to_stored()
        structure = {"classes": self.classes, "multi_label": self.multi_label, **evidence, STACK: stack}
        structure["layout"] = by_key(_LAYOUT_KEYS, self.layout)
        arrays |= prefixed(STACK, stack_arrays)
        if np.ndim(self.thresholds):
            arrays["thresholds"] = np.asarray(self.thresholds)
        if self.peptides:
            structure["peptides"], own = self.peptides.to_stored()
            arrays |= prefixed("peptides", own)
        for name, part in (("familiarity", self.familiarity), ("seen", self.seen)):
            arrays |= prefixed(name, part.to_arrays()) if part else {}
        return StoredModel(
            "localization", self.parameters, structure, arrays, self.members, self.metrics, self.notes
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> "LocalizationModel":
        structure, arrays, classes = stored.structure, stored.arrays, stored.structure["classes"]
        evidence, count = Evidence.from_stored(structure, arrays), len(classes)
        stack = Stack.from_stored(structure[STACK], nested(STACK, arrays), evidence.widths, count)
        layout = Layout(*(structure["layout"][key] for key in _LAYOUT_KEYS))
        model = cls(
            classes, evidence, stack, layout, stored.parameters, stored.members, stored.metrics, stored.notes
        )
        if "thresholds" in arrays:
            model.thresholds = floats(arrays["thresholds"], "the thresholds", (count,), 1e-6, 1)
        if own := nested("peptides", arrays):
            model.peptides = PeptideCaller.from_stored(structure["peptides"], own, evidence.widths, count)
        if own := nested("familiarity", arrays):
            model.familiarity = Familiarity.from_arrays(own, len(evidence.measurements), count)
        if own := nested("seen", arrays):
            model.seen = SeenRecords.from_arrays(own, count)
        return model


def batches(records: list[Record]) -> list[slice]:
    """A few records at a time, so that memory stays bounded."""
    sizes = [len(each.sequence) + _RESIDUES_PER_PARTNER * len(each.interactions) for each in records]
    loads = np.cumsum(np.maximum(sizes, _BATCH_RESIDUES // _BATCH_RECORDS)) // _BATCH_RESIDUES
    return list(
        starmap(slice, pairwise([*np.flatnonzero(np.diff(loads, prepend=-1)).tolist(), len(records)]))
    )


def _concatenated(parts: list[Outputs]) -> Outputs:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
