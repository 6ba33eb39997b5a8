"""The locations that a table states for each row."""

from collections import Counter
from pathlib import Path

from cladesite.errors import DataError
from cladesite.formats.locations import PREFIX, compartment, location_terms
from cladesite.formats.tables import Table, read_table
from cladesite.formats.tables.cells import spelling_key, to_truth
from cladesite.localization.loading.lists import commas_separate, items
from cladesite.localization.records import Layout

UNLABELLED = ("unknown", "unlabelled", "unlabeled", "unclassified", "unassigned")
_MAP_COLUMNS = ("label", "class")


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


def most_stated_first(labels: list[str]) -> list[str]:
    """One spelling of each label."""
    first_spellings = {spelling_key(label): label for label in reversed(labels)}
    return [first_spellings[key] for key, _ in Counter(map(spelling_key, labels)).most_common()]
