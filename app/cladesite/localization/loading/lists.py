"""Cells that list several values."""

import re
from collections import Counter
from collections.abc import Iterable

from cladesite.formats.tables.cells import is_missing, spelling_key

_SEPARATOR = re.compile(r"[;|]")
_SEPARATOR_OR_COMMA = re.compile(r"[;|,]")


def items(cell: str, commas: bool) -> list[str]:
    pieces = (_SEPARATOR_OR_COMMA if commas else _SEPARATOR).split(cell)
    return [item for piece in pieces if not is_missing(item := piece.strip())]


def commas_separate(cells: Iterable[str]) -> bool:
    """A comma separates a column's values when the pieces also turn up apart, and else is part of a name."""
    distinct = {spelling_key(item): item for cell in cells for item in items(cell, commas=False)}.values()
    pieces = [{spelling_key(piece) for piece in items(item, commas=True)} for item in distinct]
    uses = Counter(key for keys in pieces for key in keys)
    reused = [uses[key] > 1 for keys in pieces if len(keys) > 1 for key in keys]
    return 2 * sum(reused) >= len(reused) > 0


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """For each spelling key, the commonest spelling; the commonest keys come first."""
    counts = Counter(texts)
    totals: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        totals[spelling_key(text)] += counts[text]
        spellings.setdefault(spelling_key(text), text)
    return {key: spellings[key] for key in sorted(totals, key=lambda key: (-totals[key], key))}
