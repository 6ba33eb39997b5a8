"""From label cells to classes."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cladesite.errors import DataError, listing, near_names
from cladesite.formats.locations import PREFIX, compartment, location_terms
from cladesite.formats.tables import Table, read_table
from cladesite.formats.tables.cells import spelling_key, to_truth
from cladesite.localization.lists import commas_separate, items, usual_spellings
from cladesite.localization.records import Dataset, Layout, Record

UNLABELLED = ("unknown", "unlabelled", "unlabeled", "unclassified", "unassigned")
MAX_CLASSES = 200
LEAST_RECORDS = 6
_MAP_COLUMNS = ("label", "class")


class Labelled(NamedTuple):
    records: list[Record]
    classes: list[str]
    targets: np.ndarray
    """(records, classes) of truth values."""
    unlabelled: list[Record]


def read_label_map(path: Path) -> dict[str, str]:
    table = read_table(path, expected=_MAP_COLUMNS, layouts=[_MAP_COLUMNS])
    named = all(map(table.find, _MAP_COLUMNS))
    if not named and len(table.names) != 2:
        raise DataError(f"{table.source} must have two columns: a label as written, and its class.")
    return dict(zip(*(table[name] for name in (_MAP_COLUMNS if named else table.names)), strict=True))


def row_labels(table: Table, layout: Layout) -> list[list[str]]:
    """Each row's locations. The UniProt terms that it meets are added to the layout's label map."""
    columns = [table[name] for name in layout.labels]
    if len(columns) > 1 and (flags := _flag_labels(table, layout.labels)):
        stated = flags
    else:
        split = [_split_cells(column, layout.label_map) for column in columns]
        stated = [[label for labels in row for label in labels] for row in zip(*split, strict=True)]
    mapping = dict.fromkeys(map(spelling_key, [*UNLABELLED, *layout.unlabelled]), "")
    mapping |= {spelling_key(label): name for label, name in layout.label_map.items()}
    return [[name for label in row if (name := mapping.get(spelling_key(label), label))] for row in stated]


def _flag_labels(table: Table, names: list[str]) -> list[list[str]] | None:
    """The names of the true columns of each row; None when these are not T/F columns."""
    cells = [
        (name, line, cell)
        for name in names
        for line, cell in zip(table.lines, table[name], strict=True)
        if cell
    ]
    odd = [entry for entry in cells if to_truth(entry[2]) is None]
    if 2 * len(odd) > len(cells):
        return None
    if odd:
        name, line, cell = odd[0]
        raise DataError(f"{table.source}, line {line:,}: {name} is {cell[:40]!r}, but it is a T/F column.")
    rows = zip(*(table[name] for name in names), strict=True)
    return [[name for name, cell in zip(names, row, strict=True) if to_truth(cell)] for row in rows]


def _split_cells(column: list[str], label_map: dict[str, str]) -> list[list[str]]:
    distinct = sorted(set(column))
    mapped = {spelling_key(label): name for label, name in label_map.items()}
    if any(PREFIX in cell for cell in distinct):
        labels = {cell: location_terms(cell) for cell in distinct}
        for term in (term for terms in labels.values() for term in terms if spelling_key(term) not in mapped):
            label_map[term] = mapped.get(spelling_key(compartment(term)), compartment(term))
    else:
        commas = commas_separate(distinct)
        labels = {cell: [cell] if spelling_key(cell) in mapped else items(cell, commas) for cell in distinct}
    return [labels[cell] for cell in column]


def labelled_records(
    dataset: Dataset, wanted: Sequence[str], multi_label: bool, notes: list[str]
) -> Labelled:
    """The records to learn from. Labels that differ only in case or spacing are one class."""
    records = [record for record in dataset.records if record.labels]
    if unlabelled := [record for record in dataset.records if not record.labels]:
        notes.append(f"Unlabelled records, which `localize` can predict: {len(unlabelled):,}.")
    spellings = usual_spellings(label for record in records for label in record.labels)
    respelt = {label for record in records for label in record.labels} - set(spellings.values())
    if respelt:
        pairs = (f"{label!r} as {spellings[spelling_key(label)]!r}" for label in sorted(respelt))
        notes.append(f"Labels that differ only in case or spacing were joined: {listing(pairs)}.")
    if missing := [name for name in wanted if spelling_key(name) not in spellings]:
        raise DataError(
            f"{dataset.source} has no class {missing[0]!r}. {near_names(missing[0], spellings.values())}"
        )
    if not multi_label and (conflicts := [record.id for record in records if len(record.labels) > 1]):
        notes.append(
            f"Records with conflicting labels: {len(conflicts):,} ({listing(conflicts, 3)}). Each counts "
            "as the one stated most often, or first; --multi-label keeps them all."
        )
    used = {
        spelling_key(label) for record in records for label in record.labels[: None if multi_label else 1]
    }
    keys = used & set(map(spelling_key, wanted)) if wanted else used
    classes = sorted((spellings[key] for key in keys), key=str.casefold)
    if len(classes) > MAX_CLASSES:
        raise DataError(
            f"{dataset.source} has {len(classes):,} different labels ({listing(classes, 3)}), past the "
            f"limit of {MAX_CLASSES}. Is {listing(dataset.layout.labels)} the column of locations?"
        )
    targets = target_matrix(records, classes, multi_label)
    kept = targets.sum(1) > 0
    if not kept.all():
        notes.append(f"Records of other classes, left out: {np.count_nonzero(~kept):,}.")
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


def most_stated_first(labels: list[str]) -> list[str]:
    """One spelling of each label."""
    first_spellings = {spelling_key(label): label for label in reversed(labels)}
    return [first_spellings[key] for key, _ in Counter(map(spelling_key, labels)).most_common()]


def _check_learnable(labelled: Labelled, source: str, notes: list[str]) -> None:
    if len(labelled.classes) < 2 or len(labelled.records) < LEAST_RECORDS:
        raise DataError(
            f"{source} has {len(labelled.records):,} labelled records in {len(labelled.classes)} classes. "
            f"Training needs at least {LEAST_RECORDS} records and two classes."
        )
    sizes = labelled.targets.sum(0)
    if rare := [name for name, size in zip(labelled.classes, sizes, strict=True) if size < 5]:
        notes.append(
            f"These classes have fewer than 5 records, and will seldom be predicted: {listing(rare)}."
        )
