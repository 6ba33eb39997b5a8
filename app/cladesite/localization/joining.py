"""Matching records with the same genes in other files, which may name them otherwise."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cladesite.errors import DataError, listing
from cladesite.formats import proteins
from cladesite.formats.edges import Edges, read_edges
from cladesite.formats.proteins import other_names, read_protein_table
from cladesite.formats.tables import Table, read_table
from cladesite.localization.columns import is_naming
from cladesite.localization.labels import most_stated_first, row_labels
from cladesite.localization.records import Dataset

Names = dict[str, list[str]]
"""Each record's other names, by its id."""
_GENE_NAME_KEYS = ("GN", "gene", "locus_tag")


class _Finder:
    """Finds things by any name: as written if possible, else in any case. A shared name finds nothing."""

    def __init__(self, named: Iterable[tuple[str, list[str]]]) -> None:
        """Each thing is given as its own name and its other names."""
        self._things: dict[str, str | None] = {}
        own = {}
        for name, others in named:
            own[name] = name
            for alias in {*others, *map(str.casefold, [name, *others])}:
                self._things[alias] = name if self._things.get(alias, name) == name else None
        self._things |= own

    def __call__(self, *names: str) -> str | None:
        spellings = (
            spelling
            for name in names
            for alias in [name, *other_names(name)]
            for spelling in (alias, alias.casefold())
        )
        return next(filter(None, map(self._things.get, spellings)), None)


def record_names(table: Table, rows_by_id: dict[str, list[int]]) -> Names:
    """Each record's other names: the parts of its id, and its cells in columns of names."""
    firsts = [[column[rows[0]] for rows in rows_by_id.values()] for column in table.columns]
    naming = [column for column in firsts if is_naming(column)]
    return {
        name: [*other_names(name), *(column[place] for column in naming if column[place])]
        for place, name in enumerate(rows_by_id)
    }


def join_sequences(dataset: Dataset, path: Path, names: Names) -> None:
    table = read_protein_table(path)
    genes = [table[key] for key in _GENE_NAME_KEYS if table.find(key)]
    titles = table[proteins.ID]
    find = _Finder(
        (title, [*other_names(title), *(column[row] for column in genes if column[row])])
        for row, title in enumerate(titles)
    )
    sequences: dict[str, str] = {}
    for title, sequence in zip(titles, table[proteins.SEQUENCE], strict=True):
        if sequences.setdefault(title, sequence) != sequence:
            raise DataError(f"{table.source} has two different sequences named {title}.")
    found = {record.id: match for record in dataset.records if (match := find(record.id, *names[record.id]))}
    if not found:
        raise DataError(
            f"No sequence in {table.source} ({listing(titles, 3)}) is named like a record of "
            f"{dataset.source} ({listing(names, 3)})."
        )
    dataset.records = [
        replace(r, sequence=sequences[found[r.id]]) if r.id in found else r for r in dataset.records
    ]
    if lacking := [record.id for record in dataset.records if not record.sequence]:
        dataset.notes.append(
            f"Records with no sequence in {table.source}: {len(lacking):,} ({listing(lacking, 3)})."
        )


def read_record_edges(path: Path, names: Names, notes: list[str]) -> Edges:
    """An edge list with the records' own ids in place of their other names."""
    find_record = _Finder(names.items())
    edges = read_edges(path, lambda name: bool(find_record(name)), notes)
    matches = [find_record(name) for name in edges.names]
    if not any(matches):
        notes.append(f"No gene in {path.name} ({listing(edges.names, 3)}) is named like one of the records.")
    renamed = {
        name: match or [name, *other_names(name)][:2][-1]
        for name, match in zip(edges.names, matches, strict=True)
    }
    locations = {renamed[name]: location for name, location in edges.locations.items()}
    return edges._replace(names=list(renamed.values()), locations=locations)


def join_key(dataset: Dataset, path: Path, names: Names) -> None:
    """Label the records from a table whose ids are in the column that names most of them."""
    layout, find_record = dataset.layout, _Finder(names.items())
    table = read_table(path, expected=[*layout.columns, "localization"], layouts=[["", ""]])
    ids = max(table.names, key=lambda name: sum(bool(find_record(cell)) for cell in table[name]))
    if not (others := [name for name in table.names if name != ids]):
        raise DataError(f"{table.source} must have a column of ids and a column of locations.")
    named = (found for name in (*layout.labels, "localization") if (found := table.find(name)))
    locations = next(named, others[-1] if table.has_header else others[0])
    stated: defaultdict[str | None, list[str]] = defaultdict(list)
    for name, labels in zip(table[ids], row_labels(table, replace(layout, labels=[locations])), strict=True):
        stated[find_record(name)] += labels
    for record in dataset.records:
        record.labels = most_stated_first(stated[record.id])
    dataset.notes += table.notes
    if strangers := [name for name in table[ids] if not find_record(name)]:
        dataset.notes.append(
            f"Ids in {table.source} that name no record: {len(strangers):,} ({listing(strangers, 3)})."
        )
