"""A file's rows of cells, whatever separates them."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.opening import name_of, open_binary, read_bytes, read_text
from cladesite.formats.tables.cells import spelling_key, tidy
from cladesite.formats.tables.numbers import looks_numeric

SAMPLE_ROWS = 200
_SAMPLE_BYTES = 100_000
_SEPARATORS = "\t;, |"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CODE_FENCE = "```"


class Row(NamedTuple):
    line: int
    cells: list[str]
    spaced: bool = False
    """Separated by spaces, so that an empty cell leaves no trace."""


def read_rows(path: Path, expected: Collection[str], notes: list[str]) -> Iterator[Row]:
    """The rows that hold anything, tidied. Of a workbook, the sheet with most `expected` names is read."""
    with open_binary(path) as stream:
        is_workbook = stream.peek(4).startswith(_WORKBOOK_STARTS)
    if is_workbook:
        return _sheet_rows(path, expected, notes)
    text = read_text(path).removeprefix("\ufeff").encode(errors="replace")
    start = text[: text.find(b"\n", _SAMPLE_BYTES) + 1 or len(text)]
    separator = max(_SEPARATORS, key=lambda separator: _regularity(start, separator))
    return _split(text, separator, name_of(path))


def past_titles(sample: list[Row]) -> list[Row]:
    """The later rows of a sample, which are surely data."""
    return sample[len(sample) // 3 :]


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells, and of two such the greater."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _split(text: bytes, separator: str, source: str) -> Iterator[Row]:
    row_lines: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(text), "utf-8"):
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
        cause = "a quotation mark is never closed" if len(row_lines) > 1 else error
        raise DataError(f"{source}, line {line:,}: {cause}.") from error


def _regularity(text: bytes, separator: str) -> tuple[float, bool, int]:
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


def _sheet_rows(path: Path, expected: Collection[str], notes: list[str]) -> Iterator[Row]:
    import fastexcel

    try:
        book = fastexcel.read_excel(read_bytes(path))
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise DataError(f"{name_of(path)} is not a readable Excel workbook: {error}") from error
    keys = {spelling_key(name) for name in expected}

    def fitness(name: str) -> tuple[int, int]:
        top = {spelling_key(cell) for row in sheets[name].head(30).rows() for cell in row if cell}
        return len(keys & top), sheets[name].height * sheets[name].width

    chosen = max(sheets, key=fitness)
    if sum(sheet.height > 0 for sheet in sheets.values()) > 1:
        notes.append(f"{name_of(path)} has several sheets; only {chosen!r} was read.")
    for line, cells in enumerate(sheets[chosen].iter_rows(), 1):
        if any(tidied := [tidy(cell or "") for cell in cells]):
            yield Row(line, tidied)
