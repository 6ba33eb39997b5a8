"""A file's rows of cells, whatever separates them."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from cladesite.errors import DataError, LimitError
from cladesite.formats.opening import name_of, open_binary, open_text, refuse_binary
from cladesite.formats.tables.cells import tidy
from cladesite.formats.tables.limits import MAX_COLUMNS, MAX_ROW_LETTERS, check_size, current_limits
from cladesite.formats.tables.numbers import looks_numeric
from cladesite.formats.tables.workbook import WORKBOOK_STARTS, sheet_rows

SAMPLE_ROWS = 200
_SAMPLE_LETTERS = 100_000
_SEPARATORS = "\t;, |"
_CODE_FENCE = "```"
csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LETTERS))  # Its own limit is under a long protein.


class Row(NamedTuple):
    line: int
    cells: list[str]
    spaced: bool = False
    """Separated by spaces, so that an empty cell leaves no trace."""


def read_rows(path: Path, expected: Collection[str], notes: list[str]) -> Iterator[Row]:
    """The rows that hold anything, tidied. Of a workbook, the sheet with most `expected` names is read."""
    source = name_of(path)
    with open_binary(path) as stream:
        is_workbook = stream.peek(4).startswith(WORKBOOK_STARTS)
    if is_workbook:
        for line, cells in enumerate(sheet_rows(path, expected, notes), 1):
            if any(cells) and any(tidied := [tidy(cell or "") for cell in cells]):
                yield Row(line, tidied)
        return
    with open_text(path, limit=current_limits().bytes) as text:
        lines = _lines(text, source)
        start, letters = [], 0
        while letters < _SAMPLE_LETTERS and (first := next(lines, "")):
            start.append(first)
            letters += len(first)
        refuse_binary("".join(start[:100]), path)
        separator = max(_SEPARATORS, key=lambda separator: _regularity(start, separator))
        for row in _split(chain(start, lines), separator, source):
            if len(row.cells) > MAX_COLUMNS:
                raise LimitError(f"{source}, line {row.line:,}: over {MAX_COLUMNS:,} columns.")
            yield row


def first_rows(rows: Iterator[Row], count: int, source: str) -> list[Row]:
    """As many of the rows as are asked for, if memory can hold them."""
    taken, cells = [], 0
    for row in islice(rows, count):
        check_size(source, cells=(cells := cells + len(row.cells)))
        taken.append(row)
    return taken


def past_titles(sample: list[Row]) -> list[Row]:
    """The later rows of a sample, which are surely data."""
    return sample[len(sample) // 3 :]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, and of two such the greater."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _lines(text: IO[str], source: str) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_ROW_LETTERS), ""), 1):
        if len(line) == MAX_ROW_LETTERS:
            raise LimitError(f"{source}, line {number:,}: over {MAX_ROW_LETTERS:,} characters.")
        if not number % 2**8:
            check_size(source, lines=number)
        yield line.removeprefix("\ufeff")


def _split(text: Iterable[str], separator: str, source: str) -> Iterator[Row]:
    row_lines: list[str] = []

    def lines() -> Iterator[str]:
        letters = 0
        for line in text:
            letters = len(line) + (letters if row_lines else 0)
            if letters > MAX_ROW_LETTERS:
                raise csv.Error
            row_lines.append(line.replace("\t", " ").strip() if separator == " " else line)
            yield row_lines[-1]

    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in parse(lines()):
            if len(row_lines) > 1:
                next(parse(row_lines, strict=True))  # A stray quotation mark must not swallow rows.
            if any(cells := [tidy(cell) for cell in cells]) and not cells[0].startswith(_CODE_FENCE):
                yield Row(line, cells, separator == " ")
            line += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        cause = "a quotation mark is never closed" if len(row_lines) > 1 or not error.args else error
        raise DataError(f"{source}, line {line:,}: {cause}.") from error


def _regularity(text: list[str], separator: str) -> tuple[float, bool, int]:
    """How well a separator divides the first rows; of two that do, the one that leaves more numbers."""
    rows: list[Row] = []
    with suppress(DataError):  # The rows before a fault decide; reading them again reports it.
        rows.extend(islice(_split(text, separator, ""), SAMPLE_ROWS))
    rows = past_titles(rows) if len(rows) > 8 else rows
    if not rows or (width := usual_width(rows)) == 1:
        return 0.5 * (separator == "\t"), False, 0
    even = sum(len(row.cells) == width or (separator == "\t" and len(row.cells) > 1) for row in rows)
    cells = [cell for row in rows[-20:] for cell in row.cells[:100]]
    numeric = round(20 * sum(map(looks_numeric, cells)) / len(cells))
    return min(even / len(rows), 0.9), separator in "\t;", numeric
