"""Which rows of a table make each record."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from cladesite.errors import DataError
from cladesite.formats.tables import Table
from cladesite.formats.tables.cells import is_number, spelling_key, to_number, to_truth
from cladesite.formats.tables.notes import counted
from cladesite.localization.loading.attributes import Attribute, is_serial

RecordRows = list[tuple[str, list[int]]]
"""Each record's id and rows, in the table's order."""
_SPURIOUS_COLUMNS = ("Reverse", "Decoy", "Potential contaminant", "Contaminant")
_SPURIOUS_PREFIXES = ("REV__", "CON__")


def without_decoys(table: Table, id_column: str | None) -> Table:
    """Leaves out what a proteomics search engine marks as a reversed sequence or a contaminant."""
    ids = table[id_column] if id_column else [""] * len(table)
    real = [not name.startswith(_SPURIOUS_PREFIXES) for name in ids]
    for name in filter(table.find, _SPURIOUS_COLUMNS):
        marks = {cell for cell in set(table[name]) if (cell == "+" if name == "Reverse" else to_truth(cell))}
        real = [kept and cell not in marks for kept, cell in zip(real, table[name], strict=True)]
    if all(real):
        return table
    if not any(real):
        raise DataError(f"{table.source} holds only rows that are marked as decoys or contaminants.")
    gone = [ids[row] or f"line {line}" for row, line in enumerate(table.lines) if not real[row]]
    table.notes += counted(f"{table.source}: decoys and contaminants, left out", gone)
    columns = [list(compress(column, real)) for column in table.columns]
    return replace(table, columns=columns, lines=list(compress(table.lines, real)))


def record_rows(
    table: Table,
    id_column: str | None,
    sequence: str | None,
    attributes: list[str],
    measured: Sequence[str] | None,
) -> RecordRows:
    """Rows with one id are one record, unless they differ in their sequence or in a `measured` column.

    With no such list, any attribute that holds amounts is a measurement.
    """
    ids = table[id_column] if id_column else [""] * len(table)
    by_id = defaultdict(list)
    for row, (name, line) in enumerate(zip(ids, table.lines, strict=True)):
        by_id[name or f"line {line}"].append(row)
    if not id_column:
        table.notes.append(f"{table.source}: no column names the records, so each row is one (see --id).")
    else:
        table.notes += counted(f"{table.source}: rows with no {id_column}, named by line", ids.count(""))
    if len(by_id) == len(table):
        return list(by_id.items())
    if measured is None:
        measured = [name for name in attributes if _holds_amounts(name, table[name])]
    columns = [table[name] for name in [*measured, *filter(None, [sequence])] if table.find(name)]
    records = [(name, part) for name, rows in by_id.items() for part in _agreeing(rows, columns)]
    if len(records) < len(table):
        merged = f"{len(table):,} rows make {len(records):,} records, by column {id_column}"
        table.notes.append(f"{table.source}: {merged}.")
    shared = [name for name, count in Counter(name for name, _ in records).items() if count > 1]
    heading = "ids whose rows hold different measurements or sequences, and so stay separate records"
    table.notes += counted(f"{table.source}: {heading}", shared)
    return sorted(records, key=lambda record: record[1][0])


def _holds_amounts(name: str, column: list[str]) -> bool:
    if not any(map(is_number, set(column))):
        return False
    attribute = Attribute.of(name, [[cell] if cell else [] for cell in column])
    return attribute.type == "number" and not is_serial([to_number(cell) for cell in column if cell])


def _agreeing(rows: list[int], columns: list[list[str]]) -> list[list[int]]:
    """The rows, divided by the columns in which they differ. An empty cell differs from nothing."""
    if len(rows) == 1:
        return [rows]
    differing = [each for each in columns if len({spelling_key(each[row]) for row in rows} - {""}) > 1]
    parts = defaultdict(list)
    for row in rows:
        parts[tuple(spelling_key(column[row]) for column in differing)].append(row)
    return list(parts.values())
