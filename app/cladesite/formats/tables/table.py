"""A table as named columns of text."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from cladesite.errors import DataError, listing, near_names
from cladesite.formats.opening import name_of, read_text
from cladesite.formats.tables.cells import is_missing, spelling_key, tidy
from cladesite.formats.tables.header import find_header
from cladesite.formats.tables.limits import check_size
from cladesite.formats.tables.notes import counted
from cladesite.formats.tables.numbers import plain_numbers
from cladesite.formats.tables.rows import SAMPLE_ROWS, Row, first_rows, past_titles, read_rows, usual_width

Layouts = Sequence[Sequence[str]]
_CELLS_AT_ONCE = 100_000
_TOTALS = ("total", "totals", "grandtotal", "sum")
_C45_DECLARATION = re.compile(r"^([^:|\r\n]+):", re.MULTILINE)


@dataclass
class Table:
    source: str
    names: list[str]
    """Distinct; a column with no name goes by its number."""
    columns: list[list[str]] = field(default_factory=list)
    """Tidied text with plain numbers; a missing value is the empty string."""
    lines: list[int] = field(default_factory=list)
    """The line of the file on which each row starts."""
    notes: list[str] = field(default_factory=list)
    has_header: bool = True

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {spelling_key(name): place for place, name in enumerate(self.names)}

    def find(self, column: str) -> str | None:
        """The name of the column that a name in any spelling stands for."""
        place = self._places.get(spelling_key(column))
        return None if place is None else self.names[place]

    def resolve(self, column: str) -> str:
        """The name of the column given by a name, by its number from 1, or as `last`."""
        if name := self.find(column):
            return name
        if column.lower() == "last":
            return self.names[-1]
        if column.isdecimal() and len(column) < 10 and 1 <= int(column) <= len(self.names):
            return self.names[int(column) - 1]
        advice = near_names(column, self.names)
        if not self.has_header and self.names[0] == "1":
            advice = f"It has {len(self.names)} columns and no header: give a number, or name the columns."
        raise DataError(f"{self.source} has no column {column!r}. {advice}")

    def __getitem__(self, column: str) -> list[str]:
        return self.columns[self._places[spelling_key(self.resolve(column))]]


def read_table(
    path: Path,
    names: Sequence[str] = (),
    expected: Collection[str] = (),
    layouts: Layouts = (),
    most_rows: int | None = None,
) -> Table:
    """Read a table, or just its first `most_rows` rows.

    Pass the column names that you will look for as `expected`: they find the header.
    A table with no header takes `names`, else those in a C4.5 `STEM.names` beside it, else the first of
    `layouts` that has its width, else numbers.
    """
    table, stream = stream_table(path, names, expected, layouts)
    stream, width = islice(stream, most_rows), len(table.names)
    columns: list[list[str]] = [[] for _ in table.names]
    while rows := list(islice(stream, _CELLS_AT_ONCE // width + 1)):
        table.lines += [row.line for row in rows]
        check_size(table.source, rows=len(table), cells=len(table) * width)
        for column, cells in zip(columns, zip(*(row.cells for row in rows), strict=True), strict=True):
            shared = {cell: "" if is_missing(cell) else cell for cell in set(cells)}  # One copy of each text.
            column += map(shared.__getitem__, cells)
    if len(table) > 1 and (oddity := _last_row_oddity(table, columns)):
        table.notes.append(f"{table.source}: line {table.lines.pop():,} holds {oddity} and was left out.")
        for column in columns:
            column.pop()
    if not table.lines:
        raise DataError(f"{table.source} has a header but no rows of data.")
    table.columns, doubtful = plain_numbers(columns)
    if doubtful:
        table.notes.append(
            f"{table.source}: commas in {listing(table.names[place] for place in doubtful)} were read as "
            "thousands separators, as no number in the table has a decimal comma."
        )
    while len(table.names) > 1 and table.names[-1] == str(len(table.names)) and not any(table.columns[-1]):
        del table.names[-1], table.columns[-1]
    return table


def stream_table(
    path: Path, names: Sequence[str] = (), expected: Collection[str] = (), layouts: Layouts = ()
) -> tuple[Table, Iterator[Row]]:
    """A table with names and no rows, and its rows one by one with their cells as written."""
    source = name_of(path)
    notes: list[str] = []
    names = names or _c45_names(path)
    expected = [*expected, *names, *chain.from_iterable(layouts)]
    rows = read_rows(path, expected, notes)
    if not (sample := first_rows(rows, SAMPLE_ROWS, source)):
        raise DataError(f"{source} is empty.")
    if sample[0].cells[0].startswith(">") and len(sample) > 1 and len(sample[1].cells) == 1:
        raise DataError(f"{source} is FASTA, not a table.")
    if all(len(row.cells) > 1 and row.cells[-1].endswith(".") for row in past_titles(sample)):
        sample, rows = list(map(_without_full_stop, sample)), map(_without_full_stop, rows)
    supplied = next((each for each in [names, *layouts] if _spans(each, past_titles(sample))), None)
    header = find_header(sample, expected, has_names=bool(names or supplied))
    body = sample[header.first_data_row :]
    notes += counted(f"{source}: title or comment lines above the table, left out", header.title_rows)
    if header.first_data_row - header.title_rows == 2:
        notes.append(f"{source}: line {sample[header.first_data_row - 1].line} is a second header row.")
    if names and not header.names and supplied is not names:
        raise DataError(
            f"{source} has {usual_width(sample)} columns, but {len(names)} are named: {listing(names)}."
        )
    found = header.names or supplied or [""] * usual_width(body)
    table = Table(source, _distinct(found), notes=notes, has_header=header.names is not None)
    return table, _even_rows(chain(body, rows), table)


def _last_row_oddity(table: Table, columns: list[list[str]]) -> str | None:
    filled = [place for place, column in enumerate(columns) if column[-1]]
    if table.has_header and all(
        table.names[at] == str(at + 1) and not any(columns[at][:-1]) for at in filled
    ):
        return "a stray value"
    return "totals" if spelling_key(columns[0][-1]).rstrip(":") in _TOTALS else None


def _c45_names(path: Path) -> list[str]:
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0]
    beside = (path.parent / f"{stem}.names{suffix}" for suffix in ("", ".gz"))
    declarations = next((read_text(file) for file in beside if file.is_file() and file != path), "")
    return [tidy(name) for name in _C45_DECLARATION.findall(declarations)]


def _without_full_stop(row: Row) -> Row:
    """C4.5 ends each row with one."""
    return row._replace(cells=[*row.cells[:-1], row.cells[-1].removesuffix(".").rstrip()])


def _spans(names: Sequence[str], rows: list[Row]) -> bool:
    """Whether there is a name for each column, empty ones at the end aside."""
    width = usual_width(rows)
    return 0 < len(names) <= width and not any(any(row.cells[len(names) : width]) for row in rows)


def _distinct(names: Sequence[str]) -> list[str]:
    seen: set[str] = set()
    distinct = []
    for number, name in enumerate(names, 1):
        name = tidy(name) or str(number)
        while spelling_key(name) in seen:
            name = f"{name} (column {number})"
        seen.add(spelling_key(name))
        distinct.append(name)
    return distinct


def _even_rows(rows: Iterator[Row], table: Table) -> Iterator[Row]:
    """Spreadsheets drop or add empty cells at a row's end; any other difference in width is a fault."""
    width = len(table.names)
    short: list[str] = []
    comments = blanks = 0
    for row in rows:
        if is_missing(row.cells[0]) and all(map(is_missing, row.cells)):
            blanks += 1
        elif len(row.cells) == width:
            yield row
        elif row.cells[0].startswith("#"):
            comments += 1
        elif row.spaced or any(row.cells[width:]):
            raise DataError(
                f"{table.source}, line {row.line:,}: {len(row.cells)} cells in a table of {width} columns. "
                "Put quotation marks around a cell that holds the separator, and ? in an empty one."
            )
        else:
            short += [f"line {row.line}"] * (len(row.cells) < width)
            yield Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))
    table.notes += counted(f"{table.source}: comment lines, left out", comments)
    table.notes += counted(f"{table.source}: rows of nothing but dashes or missing values, left out", blanks)
    table.notes += counted(f"{table.source}: rows of under {width} cells, read as empty at the end", short)
