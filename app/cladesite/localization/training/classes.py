"""Choosing the classes to learn, and the records to learn them from."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from cladesite.errors import DataError, listing, near_names
from cladesite.formats.tables.cells import spelling_key
from cladesite.formats.tables.notes import counted
from cladesite.localization.loading.lists import usual_spellings
from cladesite.localization.records import Dataset, Record

MAX_CLASSES = 200
LEAST_RECORDS = 6


class Labelled(NamedTuple):
    records: list[Record]
    classes: list[str]
    targets: np.ndarray
    """(records, classes) of truth values."""
    unlabelled: list[Record]


def labelled_records(
    dataset: Dataset, wanted: Sequence[str], multi_label: bool, notes: list[str]
) -> Labelled:
    """The records to learn from. Labels that differ only in case or spacing are one class."""
    records = [record for record in dataset.records if record.labels]
    unlabelled = [record for record in dataset.records if not record.labels]
    notes += counted("Unlabelled records, which `localize` can predict", len(unlabelled))
    spellings = usual_spellings(label for record in records for label in record.labels)
    respelt = {label for record in records for label in record.labels} - set(spellings.values())
    if respelt:
        pairs = (f"{label!r} as {spellings[spelling_key(label)]!r}" for label in sorted(respelt))
        notes.append(f"Labels that differ only in case or spacing were joined: {listing(pairs)}.")
    for name in wanted:
        if spelling_key(name) not in spellings:
            raise DataError(f"{dataset.source} has no class {name!r}. {near_names(name, spellings.values())}")
    if not multi_label and (conflicts := [record.id for record in records if len(record.labels) > 1]):
        notes.append(
            f"Records with conflicting labels: {len(conflicts):,} ({listing(conflicts, 3)}). Each counts "
            "as the one stated most often, or first; --multi-label keeps them all."
        )
    used = {spelling_key(label) for each in records for label in each.labels[: None if multi_label else 1]}
    keys = used & set(map(spelling_key, wanted)) if wanted else used
    classes = sorted((spellings[key] for key in keys), key=str.casefold)
    if len(classes) > MAX_CLASSES:
        raise DataError(
            f"{dataset.source} has {len(classes):,} different labels ({listing(classes, 3)}), past the "
            f"limit of {MAX_CLASSES}. Is {listing(dataset.layout.labels)} the column of locations?"
        )
    targets = target_matrix(records, classes, multi_label)
    kept = targets.sum(1) > 0
    notes += counted("Records of other classes, left out", int(np.count_nonzero(~kept)))
    labelled = Labelled(list(compress(records, kept)), classes, targets[kept], unlabelled)
    _check_learnable(labelled, dataset.source, notes)
    return labelled


def target_matrix(records: list[Record], classes: list[str], multi_label: bool) -> np.ndarray:
    places = {spelling_key(name): place for place, name in enumerate(classes)}
    targets = np.zeros((len(records), len(classes)), bool)
    for row, record in enumerate(records):
        keys = map(spelling_key, record.labels[: None if multi_label else 1])
        targets[row, [places[key] for key in keys if key in places]] = True
    return targets


def _check_learnable(labelled: Labelled, source: str, notes: list[str]) -> None:
    if len(labelled.classes) < 2 or len(labelled.records) < LEAST_RECORDS:
        raise DataError(
            f"{source} has {len(labelled.records):,} labelled records in {len(labelled.classes)} classes. "
            f"Training needs at least {LEAST_RECORDS} records and two classes."
        )
    sizes = labelled.targets.sum(0)
    if rare := [name for name, size in zip(labelled.classes, sizes, strict=True) if size < 5]:
        notes.append(f"Classes with fewer than 5 records, which will seldom be predicted: {listing(rare)}.")
