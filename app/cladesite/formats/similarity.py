"""A square table of similarities, with the organisms' names along its top, down its side, or both."""

from pathlib import Path

from cladesite.errors import DataError, listing
from cladesite.formats.opening import name_of
from cladesite.formats.tables.cells import is_number, to_number
from cladesite.formats.tables.numbers import plain_numbers
from cladesite.formats.tables.rows import read_rows
from cladesite.multitask.phylogeny import name_key, tidy_name
from cladesite.multitask.settings import SimilarityTable


def read_similarity(path: Path) -> SimilarityTable:
    source = name_of(path)
    rows = [row for row in read_rows(path, (), []) if sum(map(bool, row.cells)) > 1]
    cells, _ = plain_numbers([[cell for cell in row.cells if cell] for row in rows])
    first = next((i for i, row in enumerate(cells) if is_number(row[-1])), len(cells))
    body, size = cells[first:], len(cells) - first
    if not body:
        raise DataError(f"{source} holds no matrix: rows of an optional name, and then only numbers.")
    for row, values in zip(rows[first:], body, strict=True):
        if len(values) not in (size, size + 1) or not all(map(is_number, values[-size:])):
            raise DataError(
                f"{source}, line {row.line}: a matrix of {size} rows needs {size} numbers in each."
            )
    side, top = [row[0] for row in body if len(row) > size], cells[first - 1][-size:] if first else []
    side, top = side or top, top or side
    keys = set(map(name_key, side))
    if not len(keys) == len(side) == size:
        raise DataError(f"{source} must name each of its {size} organisms once, along the top or the side.")
    if keys != set(map(name_key, top)):
        raise DataError(f"{source} has {listing(top)} along its top, but {listing(side)} down its side.")
    return {
        tidy_name(name): dict(zip(map(tidy_name, top), map(to_number, row[-size:]), strict=True))
        for name, row in zip(side, body, strict=True)
    }
