"""Telling titles and one or two header rows from the data below them."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import accumulate, zip_longest
from typing import NamedTuple

from cladesite.formats.tables.cells import is_missing, spelling_key
from cladesite.formats.tables.numbers import looks_numeric
from cladesite.formats.tables.rows import Row, past_titles, usual_width

_SEARCHED_ROWS = 30
_JUDGED_COLUMNS = 100
_FEW_ROWS = 10


class Header(NamedTuple):
    names: list[str] | None
    """None when the table has no header."""
    title_rows: int
    first_data_row: int


class _Fit(NamedTuple):
    """How many cells of a row are like, and unlike, the rest of their columns."""

    like: int
    unlike: int
    words_among_numbers: int

    @property
    def is_foreign(self) -> bool:
        return self.unlike > self.like


def find_header(sample: list[Row], expected: Collection[str], has_names: bool) -> Header:
    """A row holding `expected` names is the header. Failing that, so is a row unlike the data.

    With `has_names`, the caller can name the columns itself, and only plain evidence makes a header.
    """
    rows = [row.cells for row in sample]
    width = usual_width(past_titles(sample))
    fits = _fits(rows)
    used = sum(map(any, zip_longest(*rows)))  # A spreadsheet pads rows out to its farthest cell.
    keys = {spelling_key(name) for name in expected if name and not name.isdigit()}
    matches = [len(keys & {spelling_key(cell.lstrip("#")) for cell in row}) for row in rows[:_SEARCHED_ROWS]]
    untitled = [place for place in range(len(matches)) if not _is_title(rows[place], width)] or [0]

    def is_named(place: int) -> bool:
        """A row of data may hold an expected name too: Essential is a value of the column Essential."""
        count, fit = matches[place], fits[place]
        if not count or (fit.like and not fit.unlike) or (count == 1 and place in untitled[2:]):
            return False
        return count >= min(width, max(used, 3)) / 2 or (not has_names and fit.like <= 2 * fit.unlike)

    named = list(filter(is_named, range(len(matches))))
    if named:
        return _with_second_row(rows, fits, max(named, key=lambda at: (matches[at], at in untitled)), width)
    place, fit = untitled[0], fits[untitled[0]]
    plainly = fit.is_foreign and (fit.words_among_numbers or (not fit.like and len(rows) > _FEW_ROWS))
    if plainly or (not has_names and (fit.is_foreign or not fit.like)):
        return _with_second_row(rows, fits, place, width)
    # With no header, a sparse first row is data, unless it is narrow or an empty line sets it apart.
    apart = (
        row + 1
        for row in range(place)
        if len(rows[row]) != width or sample[row + 1].line > sample[row].line + 1
    )
    titles = max(apart, default=0)
    return Header(None, titles, titles)


def _is_title(cells: list[str], width: int) -> bool:
    filled = sum(map(bool, cells))
    return len(cells) < width - 1 or (filled < width and (filled == 1 or filled == 2 < width / 2))


def _with_second_row(rows: list[list[str]], fits: list[_Fit], place: int, width: int) -> Header:
    """Join group names above, or column names below, when one row does not name every column."""
    names = [rows[place][0].lstrip("# "), *rows[place][1:]]
    if len(names) == width - 1 and any(len(row) == width and row[-1] for row in rows[place + 1 :]):
        names = ["", *names]  # R writes no name over its row names.
    below = fits[place + 1] if place + 1 < len(fits) else _Fit(0, 0, 0)
    if _has_gaps(names):
        if below.unlike >= max(2, below.like):
            return Header(_joined(names, rows[place + 1]), place, place + 2)
        if place and sum(map(bool, rows[place - 1])) > 1:
            return Header(_joined(rows[place - 1], names), place - 1, place + 1)
    holds_units = below.words_among_numbers > 1 and not below.like
    return Header(names, place, place + 1 + holds_units)


def _has_gaps(names: list[str]) -> bool:
    last = max((place for place, name in enumerate(names) if name), default=0)
    named = [name for name in names if name]
    return len(set(named)) < len(named) or not all(names[1:last]) or len(names) - last > 2


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """The lower name; the upper one, which spans the blanks after it, is added where that repeats."""
    repeats = Counter(lower)
    groups: Iterator[str] = accumulate(upper + [""] * len(lower), lambda group, name: name or group)
    return [
        (name if name and repeats[name] == 1 else f"{group} {name}".strip()) if own or name else ""
        for (own, name), group in zip(zip_longest(upper, lower, fillvalue=""), groups, strict=False)
    ]


def _fits(rows: list[list[str]]) -> list[_Fit]:
    """Judges the first rows by the columns that hold numbers or values that repeat."""
    counts = [[0, 0, 0] for _ in rows[: _SEARCHED_ROWS + 1]]
    for column in zip_longest(*(row[:_JUDGED_COLUMNS] for row in rows), fillvalue=""):
        body = [cell for cell in column[max(1, len(column) // 3) :] if not is_missing(cell)]
        numeric = sum(map(looks_numeric, body)) > 0.7 * len(body)
        repeats = Counter(map(spelling_key, column))
        if not numeric and sum(repeats[spelling_key(cell)] > 1 for cell in body) <= 0.7 * len(body):
            continue
        for count, cell in zip(counts, column, strict=False):
            if not is_missing(cell):
                like = looks_numeric(cell) if numeric else repeats[spelling_key(cell)] > 1
                count[not like] += 1
                count[2] += numeric and not like
    return [_Fit(*count) for count in counts]
