"""Numbers as other locales and spreadsheets write them, decided a column at a time."""

import re
from collections.abc import Sequence

from cladesite.formats.tables.cells import is_missing, is_number

_WRITTEN = re.compile(r"[+-]?[\d.,' ]*\d(?:[eE][+-]?\d+)?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number in any locale."""
    return is_number(cell) or bool(_WRITTEN.fullmatch(cell) and (_plain(cell, ".") or _plain(cell, ",")))


def plain_numbers(columns: list[list[str]]) -> tuple[list[list[str]], list[int]]:
    """The columns with numbers as Python writes them, and the places of those that could be read two ways.

    A column such as `40,919` follows the decimal mark that the table's other columns show.
    """
    marks = [_decimal_marks(column) for column in columns]
    usual = "," if marks.count(",") > marks.count(".") else "."
    settled = "," in marks or "." in marks
    rewritten, doubtful = [], []
    for place, (column, possible) in enumerate(zip(columns, marks, strict=True)):
        mark = possible if len(possible) == 1 else usual
        plain = {cell: _plain(cell, mark) or cell for cell in set(column)} if possible else {}
        changed = any(cell != number for cell, number in plain.items())
        rewritten.append([plain[cell] for cell in column] if changed else column)
        if changed and len(possible) == 2 and not settled and any("," in cell for cell in plain):
            doubtful.append(place)
    return rewritten, doubtful


def _plain(cell: str, mark: str) -> str | None:
    if _GROUPED[mark].fullmatch(cell):
        return cell.translate(_TO_PLAIN[mark])
    if mark == ",":
        return cell.replace(",", ".") if "." not in cell and is_number(cell.replace(",", ".")) else None
    return cell if is_number(cell) else None


def _decimal_marks(column: Sequence[str]) -> str:
    """The marks under which most of a column's cells are numbers: none, one or both."""
    cells = [cell for cell in column[:: len(column) // 2000 + 1] if not is_missing(cell)]
    written = [cell for cell in cells if _WRITTEN.fullmatch(cell)]
    counts = {mark: sum(_plain(cell, mark) is not None for cell in written) for mark in ".,"}
    best = max(counts.values())
    return "".join(mark for mark, count in counts.items() if count == best > len(cells) / 2)
