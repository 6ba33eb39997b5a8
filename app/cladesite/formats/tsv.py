"""Small tables of figures, as tab-separated text."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

from cladesite.formats.tables.cells import inert


def write_tsv(rows: Sequence[Mapping[str, object]], stream: BinaryIO) -> None:
    """A header of all the rows' keys, then the rows; a missing value is an empty cell."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    lines: list[Sequence[object]] = [columns, *([row.get(key) for key in columns] for row in rows)]
    for cells in lines:
        stream.write(("\t".join("" if cell is None else inert(str(cell)) for cell in cells) + "\n").encode())
