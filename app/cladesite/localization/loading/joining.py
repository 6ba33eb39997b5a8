"""Matching records with the same genes in other files, which may name them otherwise."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from cladesite.errors import DataError, listing
from cladesite.formats import proteins
from cladesite.formats.edges import Edges, read_edges
from cladesite.formats.proteins import other_names, read_protein_table
from cladesite.formats.tables import Table, read_table
from cladesite.formats.tables.notes import counted
from cladesite.localization.loading.columns import is_naming
from cladesite.localization.loading.labels import most_stated_first, row_labels
from cladesite.localization.loading.names import Finder, aliases
from cladesite.localization.loading.rows import RecordRows
from cladesite.localization.records import Dataset

Names = dict[str, list[str]]
"""Each record's other names, by its id."""
_GENE_NAME_KEYS = ("GN", "gene", "locus_tag")


def record_names(table: Table, records: RecordRows) -> Names:
    """Each record's other names: the parts of its id, and its cells in columns of names."""
    firsts = [[column[rows[0]] for _, rows in records] for column in table.columns]
    naming = [column for column in firsts if is_naming(column)]
    return {
        name: [*aliases(name)[1:], *(column[place] for column in naming if column[place])]
        for place, (name, _) in enumerate(records)
    }


def join_sequences(dataset: Dataset, path: Path, names: Names) -> None:
    table = read_protein_table(path)
    genes = [table[key] for key in _GENE_NAME_KEYS if table.find(key)]
    titles = table[proteins.ID]
    finder = Finder(
        (title, [*other_names(title), *(column[row] for column in genes if column[row])])
        for row, title in enumerate(titles)
    )
    sequences: dict[str, str] = {}
    for title, sequence in zip(titles, table[proteins.SEQUENCE], strict=True):
        if sequences.setdefault(title, sequence) != sequence:
            raise DataError(f"{table.source} has two different sequences named {title}.")
    matches = finder.match([name, *others] for name, others in names.items())
    found = {name: match for name, match in zip(names, matches, strict=True) if match}
    dataset.notes += table.notes
    if not found:
        raise DataError(
            f"No sequence in {table.source} ({listing(titles, 3)}) is named like a record of "
            f"{dataset.source} ({listing(names, 3)})."
        )
    for record in dataset.records:
        if record.id in found:
            record.sequence, record.sequence_fault = sequences[found[record.id]], ""
    lacking = [record.id for record in dataset.records if not record.sequence]
    dataset.notes += counted(f"Records with no sequence in {table.source}", lacking)


def read_record_edges(path: Path, names: Names, notes: list[str]) -> Edges:
    """An edge list with the records' own ids in place of their other names."""
    finder = Finder(names.items())
    edges = read_edges(path, finder.knows, notes)
    matches = finder.match([name] for name in edges.names)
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
    layout, finder = dataset.layout, Finder(names.items())
    table = read_table(path, expected=[*layout.columns, "localization"], layouts=[["", ""]])
    ids = max(table.names, key=lambda name: sum(map(finder.knows, table[name])))
    if not (others := [name for name in table.names if name != ids]):
        raise DataError(f"{table.source} must have a column of ids and a column of locations.")
    named = (found for name in (*layout.labels, "localization") if (found := table.find(name)))
    locations = next(named, others[-1] if table.has_header else others[0])
    stated: defaultdict[str | None, list[str]] = defaultdict(list)
    matches = finder.match([name] for name in table[ids])
    for match, labels in zip(matches, row_labels(table, replace(layout, labels=[locations])), strict=True):
        stated[match] += labels
    for record in dataset.records:
        record.labels = most_stated_first(stated[record.id])
    strangers = [name for name, match in zip(table[ids], matches, strict=True) if not match]
    dataset.notes += table.notes + counted(f"Ids in {table.source} that name no record", strangers)
