"""Rows that have been through R, pandas or a spreadsheet."""

import csv
import re

SEPARATORS = "\t ,;"
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"[0-9]{1,15}\.0|[1-9](\.[0-9]+)?[eE]\+[01]?[0-9]")


def split_as_saved(separator: str, line: str) -> list[str]:
    """Without quotes, and with numbers such as 1e+05 written out. The first cell is a name, and is kept."""
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    first, *rest = map(str.strip, cells)
    return [
        first,
        *(f"{float(cell):.15g}" if _WHOLE_NUMBER_AS_FLOAT.fullmatch(cell) else cell for cell in rest),
    ]
