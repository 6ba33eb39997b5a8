"""What each column of a table is for."""

import re
from collections.abc import Iterable
from statistics import median

from cladesite.formats.tables import Table
from cladesite.formats.tables.cells import is_number, spelling_key

_ID_NAME = re.compile(
    r"(gene|protein|orf|locus|uniprot|systematic|record)?(id|identifier|accession)s?"
    r"|gene(names?|symbol)?|protein|y?orf|entry|locus(tag)?|systematicname"
)
_RANGE = re.compile(r"(\d{1,6})-(\d{1,6})")
_PROTEIN = re.compile(r"[A-Za-z]{10,}(?: [A-Za-z]{10,})* ?[A-Za-z]{0,9}\*?")


def select(table: Table, columns: Iterable[str]) -> list[str]:
    """`8-27` selects a range, and a name in either row of a two-row header selects every column under it."""
    chosen: list[str] = []
    for column in columns:
        words = column.casefold().strip()
        span = _RANGE.fullmatch(words)
        half = re.compile(f"^{re.escape(words)} | {re.escape(words)}$")
        sharing = [name for name in table.names if half.search(name.casefold())]
        is_place = words.isdecimal() and int(words) <= len(table.names)
        if table.find(column) or is_place or not (span or sharing):
            chosen.append(table.resolve(column))
        elif span:
            chosen += [table.resolve(str(place)) for place in range(int(span[1]), int(span[2]) + 1)]
        else:
            chosen += sharing
    return list(dict.fromkeys(chosen))


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(spelling_key(name)))


def is_naming(column: list[str]) -> bool:
    """Whether a column's cells are words, nearly all different."""
    cells = [cell for cell in column if cell]
    words = sum(not is_number(cell) for cell in cells[:200])
    return 2 * words > len(cells[:200]) and len(set(cells)) >= 0.9 * len(cells)


def find_id(table: Table, free: list[str]) -> str | None:
    """The column that names the records: by its name, by its distinct values, or by its place."""
    full = [name for name in free if table[name].count("") <= max(len(table) / 20, len(table) > 2)]
    # MaxQuant has both "Protein IDs" and an "id" that numbers the rows.
    named = iter(sorted(filter(is_named_as_id, full), key=lambda name: is_number(table[name][0])))
    distinct = (name for name in full if len(table) > 2 and is_naming(table[name]))
    first = table.columns[0]
    # With several rows a gene, the ids repeat, but there are far more of them than a category has values.
    codes = any(map(str.isdigit, first[0])) and not is_number(first[0])
    long_form = table.names[0] in full and codes and len(set(first)) > max(20, len(table) / 20)
    return next(named, None) or (table.names[0] if long_form else next(distinct, None))


def find_sequence(table: Table, free: list[str]) -> str | None:
    def holds_proteins(name: str) -> bool:
        cells = [cell for cell in table[name] if cell][:50]
        shortest = 10 if "seq" in name.casefold() else 40
        matching = [
            cell for cell in cells if _PROTEIN.fullmatch(cell) and not set(cell.upper()) <= set("ACGTUN ")
        ]
        return 2 * len(matching) > len(cells) and median(map(len, matching)) >= shortest

    return next(filter(holds_proteins, free), None)
