"""Reading a table or a protein FASTA, and the files that go with it."""

from cladesite.errors import UsageError
from cladesite.formats import proteins
from cladesite.formats.opening import STANDARD_INPUT
from cladesite.formats.proteins import clean_protein, is_fasta, read_protein_table
from cladesite.formats.tables import Table, read_table
from cladesite.formats.tables.cells import spelling_key
from cladesite.localization.loading.columns import find_id, find_sequence, select
from cladesite.localization.loading.joining import join_key, join_sequences, read_record_edges, record_names
from cladesite.localization.loading.labels import most_stated_first, read_label_map, row_labels
from cladesite.localization.loading.rows import RecordRows, record_rows, without_decoys
from cladesite.localization.records import Dataset, Layout, Record, sequence_notes
from cladesite.localization.settings import Sources

_USUAL_COLUMNS = ("id", "gene", "gene id", "protein", "name", "accession", "sequence")


def load_dataset(sources: Sources, trained: Layout | None = None, labelled: bool = True) -> Dataset:
    """The layout that a model was `trained` with supplies what `sources` leaves unsaid."""
    if sources.records == STANDARD_INPUT:
        raise UsageError("The records must be a file: they are read more than once.")
    trained = trained or Layout()
    fasta = is_fasta(sources.records)
    table = read_protein_table(sources.records) if fasta else _read_table(sources, trained)
    layout = _layout(table, sources, trained, fasta, labelled)
    table = table if fasta else without_decoys(table, layout.id)
    group = table.resolve(sources.group) if sources.group else None
    spoken_for = {layout.id, layout.sequence, group, *layout.labels, *select(table, sources.ignore)}
    spoken_for.add(proteins.HEADER if fasta else None)
    chosen = select(table, sources.features) or table.names
    attributes = [name for name in chosen if name not in spoken_for]
    if layout.sequence not in chosen and not fasta:
        layout.sequence = None
    rows = record_rows(table, layout.id, layout.sequence, attributes, trained.measurements)
    labels = row_labels(table, layout) if labelled else None
    records = _records(table, rows, attributes, layout.sequence, labels, group)
    for record in () if fasta else records:  # A FASTA's sequences are clean already.
        record.sequence, record.sequence_fault = clean_protein(record.sequence)
    dataset = Dataset(records, attributes, bool(sources.features), [], layout, table.source, table.notes)
    names = record_names(table, rows) if sources.sequences or sources.interactions or sources.key else {}
    if sources.sequences:
        join_sequences(dataset, sources.sequences, names)
    if sources.key:
        join_key(dataset, sources.key, names)
    dataset.notes += sequence_notes(dataset.records, table.source)
    dataset.edges = [read_record_edges(path, names, dataset.notes) for path in sources.interactions]
    return dataset


def _read_table(sources: Sources, trained: Layout) -> Table:
    named = [*sources.label, *sources.features, *sources.ignore, *filter(None, [sources.id, sources.group])]
    expected = [*named, *_USUAL_COLUMNS]
    unlabelled = [name for name in trained.columns if name not in trained.labels]
    layouts = [trained.columns, unlabelled] if trained.columns else []
    return read_table(sources.records, sources.columns, expected, layouts)


def _layout(table: Table, sources: Sources, trained: Layout, fasta: bool, labelled: bool) -> Layout:
    labels = select(table, sources.label) or [name for label in trained.labels if (name := table.find(label))]
    if labelled and not labels:
        raise UsageError(f"Name the column of {table.source} that holds the locations, with --label.")
    spoken_for = {*labels, *select(table, sources.ignore)}
    free = [name for name in table.names if name not in spoken_for]
    remembered = table.find(trained.sequence or "")
    sequence = proteins.SEQUENCE if fasta else find_sequence(table, free) or remembered
    # An ignored column may still be what names the rows.
    not_ids = {*labels, sequence, *select(table, sources.features), *map(table.find, trained.columns)}
    id_column = table.resolve(sources.id) if sources.id else table.find(trained.id or "")
    id_column = id_column or find_id(table, [name for name in table.names if name not in not_ids])
    if id_column in labels:
        raise UsageError(f"The column {id_column} cannot be both the id and the label.")
    label_map = trained.label_map | (read_label_map(sources.label_map) if sources.label_map else {})
    unlabelled = [*trained.unlabelled, *sources.unlabelled]
    return Layout(table.names, id_column, labels, sequence, unlabelled, label_map)


def _records(
    table: Table,
    rows_by_record: RecordRows,
    attributes: list[str],
    sequence_column: str | None,
    labels: list[list[str]] | None,
    group_column: str | None,
) -> list[Record]:
    by_name = dict(zip(table.names, table.columns, strict=True))

    def distinct(column: str | None, rows: list[int]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(by_name[column].__getitem__, rows)))) if column else []

    records = []
    for name, rows in rows_by_record:
        record = Record(name, {column: cells for column in attributes if (cells := distinct(column, rows))})
        sequence, group = (next(iter(distinct(each, rows)), "") for each in (sequence_column, group_column))
        record.sequence, record.group = sequence, spelling_key(group)
        record.labels = most_stated_first([label for row in rows for label in labels[row]]) if labels else []
        records.append(record)
    return records
