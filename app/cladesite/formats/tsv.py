"""Small tables of figures, as tab-separated text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

from cladesite.formats.tables.cells import inert


def write_tsv(rows: Sequence[Mapping[str, object]], stream: BinaryIO) -> None:
    """A header of all the rows' keys, then the rows; a missing value is an empty cell."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    for cells in [columns, *(map(row.get, columns) for row in rows)]:
        stream.write(tsv_line("" if cell is None else inert(str(cell)) for cell in cells))


def tsv_line(cells: Iterable[str]) -> bytes:
    return ("\t".join(cells) + "\n").encode()
