"""From a dataset to a localization model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, replace

import numpy as np

from cladesite.errors import DataError, UsageError, listing
from cladesite.localization.features.evidence import Evidence, raw_sequence_features
from cladesite.localization.features.graph import Graph
from cladesite.localization.features.homologues import MOST_PROTEINS, Homologues
from cladesite.localization.features.table import AttributeEncoder
from cladesite.localization.model import LocalizationModel
from cladesite.localization.prediction.novelty import FEWEST_NUMBERS, FEWEST_RECORDS, Familiarity
from cladesite.localization.prediction.seen import SeenRecords
from cladesite.localization.records import Dataset, Record, Remarks, remarks_notes
from cladesite.localization.settings import ATTRIBUTES, INTERACTIONS, SEQUENCE, LocalizationSettings
from cladesite.localization.training.classes import Labelled, labelled_records
from cladesite.localization.training.importance import column_weights, measure_doubts
from cladesite.localization.training.screening import screened_attributes
from cladesite.progress import Progress, portion, silent
from cladesite.stacking.fitting import HeldOut, ViewMaker, fit_stack, one_thread
from cladesite.stacking.report import describe_members
from cladesite.stacking.sampling import folds_for
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.stack import STACK
from cladesite.stacking.views import View, Views

_FEWEST_RELATED = 10


def train_localization(
    dataset: Dataset,
    settings: LocalizationSettings | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> LocalizationModel:
    settings = settings or LocalizationSettings()
    notes = list(dataset.notes)
    labelled = labelled_records(dataset, settings.classes, settings.multi_label, notes)
    records, classes, targets, _ = labelled
    encoded = 0.6 if settings.esm else 0.05
    evidence, views = _encode(dataset, labelled, settings, notes, portion(progress, 0, encoded))
    groups = groups_of(records)
    evidence.graph, linked = _link(dataset, labelled, settings, notes)
    evidence.homologues, compared = _compare(labelled, groups, settings, views, notes)

    def make_views(known: np.ndarray) -> Views:
        return {**views, **linked(known), **compared(known)}

    if not evidence.view_names:
        raise DataError(" ".join([f"{dataset.source} leaves nothing to learn from.", *notes]))
    evidence.features = evidence.computed_features()
    plan = settings.plan(evidence.view_names, len(records))
    stack, held_out = fit_stack(plan, make_views, targets, groups, threads, portion(progress, encoded, 1))
    members, metrics = describe_members(stack, held_out, targets)
    familiarity = None
    if encoder := evidence.attributes:
        informed = make_views(np.ones(len(records), bool))
        measure_doubts(encoder, stack, records, informed)
        metrics["column_weights"] = weights = column_weights(encoder, stack, informed, targets)
        carrying = listing((f"{name} ({weight:.1%})" for name, weight in weights.items()), 8)
        notes.append(f"The columns that carry the model, by what shuffling each changes: {carrying}.")
        familiarity = _familiarity(evidence, views, held_out, targets, groups)
    metrics["class_sizes"] = targets.sum(0).tolist()
    low, high = metrics["accuracy_interval"]
    notes.append(
        f"Held-out accuracy of the stack: {metrics['accuracy']:.1%} ({low:.1%} to {high:.1%}) on "
        f"{metrics['records']:,} records in {len(classes)} classes, from {', '.join(evidence.view_names)}."
    )
    parameters, layout = asdict(settings), replace(dataset.layout, measurements=evidence.measurements)
    model = LocalizationModel(classes, evidence, stack, layout, parameters, members, metrics, notes)
    seen = None if settings.parameters_only else SeenRecords.of(records, targets, evidence.columns)
    return replace(model, familiarity=familiarity, seen=seen)


def groups_of(records: Iterable[Record]) -> np.ndarray:
    """A record with no group stays with those of the same sequence or, lacking one, of the same id."""
    numbers: dict[object, int] = {}
    keys = [(each.group,) if each.group else each.sequence or (None, each.id) for each in records]
    groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    if len(numbers) < 2:
        raise DataError("All labelled records are in one group, so none can be held out.")
    return groups


def _encode(
    dataset: Dataset, labelled: Labelled, settings: LocalizationSettings, notes: list[str], progress: Progress
) -> tuple[Evidence, dict[str, View]]:
    """The views that do not depend on labels."""
    records = labelled.records
    raw = raw_sequence_features(records, settings.esm, progress)
    if settings.esm and not raw:
        raise UsageError(f"--esm needs protein sequences, and {dataset.source} has none: add --sequences.")
    scalers = {name: Scaler.fit(features) for name, features in raw.items()}
    evidence = Evidence(settings.esm, scalers)
    views = evidence.sequence_views(records, raw)
    if attributes := screened_attributes(dataset.attributes, labelled, dataset.trusted, notes):
        remarks: Remarks = defaultdict(list)
        with one_thread():
            evidence.attributes = AttributeEncoder(attributes).fit(records, labelled.targets)
            views[ATTRIBUTES] = evidence.attributes.view(records, remarks)
        if shares := [each.name for each in attributes if each.profile is not None]:
            notes.append(f"Raw intensities, read as shares of each record's total: {listing(shares, 4)}.")
        notes += remarks_notes(remarks, "Values left out, as too rare, too extreme or no number")
    return evidence, views


def _link(
    dataset: Dataset, labelled: Labelled, settings: LocalizationSettings, notes: list[str]
) -> tuple[Graph | None, ViewMaker]:
    """The graph to store, and a function from the known labels to its view."""
    records, classes, targets, _ = labelled
    if not (dataset.edges or any(record.interactions for record in records)):
        return None, lambda known: {}
    if self_edges := sum(np.count_nonzero(edges.ends[:, 0] == edges.ends[:, 1]) for edges in dataset.edges):
        notes.append(f"Interactions of a gene with itself, left out: {self_edges:,}.")
    graph = Graph.fit(dataset.edges, records, classes, stores_labels=not settings.parameters_only)
    contacts = graph.contacts(records, defaultdict(list))
    informed = graph.knowing(contacts.nodes, targets)
    if not (linked := np.count_nonzero(informed.view(contacts).present)):
        raise DataError(
            f"No interaction links a labelled record of {dataset.source} to a gene with a known location. "
            "Do the files name their genes alike?"
        )
    notes.append(f"Interactions link {linked:,} of {len(records):,} labelled records to a known location.")

    def make_views(known: np.ndarray) -> Views:
        """A held-out record's label is hidden from its neighbours too."""
        return {INTERACTIONS: graph.knowing(contacts.nodes, targets & known[:, None]).view(contacts)}

    return graph.emptied() if settings.parameters_only else informed, make_views


def _compare(
    labelled: Labelled, groups: np.ndarray, settings: LocalizationSettings, views: Views, notes: list[str]
) -> tuple[Homologues | None, ViewMaker]:
    """The proteins to store, and a function that adds the known homologues to the sequence view."""
    if settings.parameters_only or SEQUENCE not in views:
        return None, lambda known: {}
    records, classes, targets, _ = labelled
    rows = np.flatnonzero(views[SEQUENCE].present)
    rows = rows[:: len(rows) // MOST_PROTEINS + 1]
    ids, sequences = [records[row].id for row in rows], [records[row].sequence for row in rows]
    homologues = Homologues(classes, ids, sequences, targets[rows])
    # A group is held out together, so it must not inform its own members in training either.
    hits = homologues.index.search([record.sequence for record in records], groups, groups[rows])
    related = len(np.unique(hits.queries[hits.evidence > homologues.voting.sure_evidence]))
    if related < _FEWEST_RELATED:
        return None, lambda known: {}
    notes.append(
        f"{related:,} of {len(records):,} labelled records resemble another. The model stores the sequences "
        "and labels, to find homologues; --parameters-only leaves them out."
    )

    def make_views(known: np.ndarray) -> Views:
        informed = replace(homologues, labels=targets[rows] & known[rows, None])
        return {SEQUENCE: views[SEQUENCE].widened(informed.features(hits, len(records)))}

    return homologues, make_views


def _familiarity(
    evidence: Evidence, views: Views, held_out: HeldOut, targets: np.ndarray, groups: np.ndarray
) -> Familiarity | None:
    """None unless enough records have enough measurements."""
    measured = views[ATTRIBUTES].present[held_out.rows]
    rows, answers = held_out.rows[measured], held_out.outputs[STACK][measured].argmax(1)
    if len(evidence.measurements) < FEWEST_NUMBERS or len(rows) < FEWEST_RECORDS or np.ptp(groups[rows]) == 0:
        return None
    numbers, folds = evidence.measured(views)[rows], folds_for(targets[rows], 10, 0, groups[rows])
    with one_thread():
        return Familiarity.fit(numbers, targets[rows], answers, folds)
