"""One sheet of an Excel workbook, as text."""

import io
import re
from collections.abc import Collection, Iterator
from functools import lru_cache, reduce
from pathlib import Path
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from cladesite.errors import CladesiteError, DataError
from cladesite.formats.opening import name_of, read_bytes
from cladesite.formats.tables.cells import spelling_key
from cladesite.formats.tables.limits import check_size, current_limits

ZIP_START = b"PK\x03\x04"
WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")
_XML_PART = re.compile(r"\.(xml|rels)$|sheets/", re.IGNORECASE)
_SMALL_SHEET, _EMPTIEST = 1_000_000, 100
"""In a sheet that spans over a million cells, at least one in a hundred must have a value."""


def sheet_rows(path: Path, expected: Collection[str], notes: list[str]) -> Iterator[tuple[str | None, ...]]:
    """Every row of the sheet with most `expected` names, or else of the largest."""
    import fastexcel

    source, content = name_of(path), read_bytes(path, current_limits().bytes)
    sheets, cells = {}, 0
    try:
        if content.startswith(ZIP_START):
            _check_extent(ZipFile(io.BytesIO(content)), source)
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            check_size(source, cells=(cells := cells + sheet.total_height * sheet.width))
            sheets[name] = sheet.to_polars()
    except (CladesiteError, MemoryError):
        raise
    except Exception as error:  # Zip, its decompressors, XML and fastexcel each have types of their own.
        raise DataError(f"{source} is not a readable Excel workbook: {error}") from error
    keys = {spelling_key(name) for name in expected}

    def fitness(name: str) -> tuple[int, int]:
        top = {spelling_key(cell) for row in sheets[name].head(30).rows() for cell in row if cell}
        return len(keys & top), sheets[name].height * sheets[name].width

    if not sheets:
        return iter(())
    chosen = max(sheets, key=fitness)
    if sum(sheet.height > 0 for sheet in sheets.values()) > 1:
        notes.append(f"{source} has several sheets; only {chosen!r} was read.")
    return sheets[chosen].iter_rows()


@lru_cache(2**14)
def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters.upper(), 0)


def _check_extent(book: ZipFile, source: str) -> None:
    """Measures an .xlsx file before it is read.

    The reader lays out the whole rectangle around a sheet's values, and copies a shared text into each cell
    that uses it. It ends the process when that takes more memory than there is.
    """
    if "xl/workbook.xml" not in map(str.lower, book.namelist()):
        raise DataError(f"{source} is a zip archive, but no .xlsx workbook. Save it as .xlsx or CSV.")
    parts = [part for part in book.infolist() if part.file_size and _XML_PART.search(part.filename)]
    cells, size = 0, sum(part.file_size for part in parts)
    check_size(source, bytes=size)
    text_starts: list[int] = []
    # The shared texts come first, as the sheets refer to them.
    for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
        with book.open(part) as stream:
            spanned, copied = _measure(stream, text_starts, source)
        check_size(source, cells=(cells := cells + spanned), bytes=(size := size + copied))


def _measure(stream: IO[bytes], text_starts: list[int], source: str) -> tuple[int, int]:
    """The cells that a sheet spans, and the bytes of shared text in them. Adds to `text_starts`."""
    parser, texts = expat.ParserCreate(), len(text_starts)
    row = column = height = width = filled = copied = 0
    address, farthest, shared = "", "", False

    def count_text(number: str) -> None:
        nonlocal copied
        parser.CharacterDataHandler = None
        if number.isdecimal() and int(number) + 1 < len(text_starts):
            copied += text_starts[int(number) + 1] - text_starts[int(number)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width, filled, address, farthest, shared
        tag = tag.rpartition(":")[2]
        if tag == "c" and row:
            address, shared = attributes.get("r", ""), attributes.get("t") == "s"
            letters = address.rstrip("0123456789")
            column = _column_number(letters[:8]) if letters else column + 1
            row = max(1, int(address[len(letters) :] or row))
        elif tag in ("v", "is") and row:
            filled += 1
            if row > height or column > width:
                height, width, farthest = max(row, height), max(column, width), address
            parser.CharacterDataHandler = count_text if shared else None
        elif tag == "row":
            row, column = max(1, int(attributes.get("r", row + 1))), 0
        elif tag == "si":
            text_starts.append(parser.CurrentByteIndex)

    parser.StartElementHandler = start
    parser.ParseFile(stream)
    text_starts += [parser.CurrentByteIndex] * (len(text_starts) > texts)
    if height * width > max(_SMALL_SHEET, _EMPTIEST * filled):
        raise DataError(f"{source} has a stray value in cell {farthest}, far from the table. Delete it.")
    return height * width, copied
