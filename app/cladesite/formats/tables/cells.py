"""What the text of one cell means."""

import math
import re
import unicodedata
from functools import lru_cache

_MISSING = frozenset(
    ("", "?", "-", ".", "na", "n/a", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
)
_TRUTH = dict.fromkeys(("t", "true", "y", "yes", "1", "x", "+"), True) | dict.fromkeys(
    ("f", "false", "n", "no", "0"), False
)
_PUNCTUATION = str.maketrans("\u2010\u2011\u2013\u2014\u2212\u2018\u2019\u201c\u201d", "-----''\"\"")
_CONTROLS = dict.fromkeys((*range(32), *range(127, 160)), " ")
_SPACING = re.compile(r"[\s_]|(?<!\d)\.|\.(?!\d)|(?<=[^\W\d])-(?=[^\W\d])")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_FORMULA_STARTS = ("=", "+", "-", "@")
LARGEST_NUMBER = 1e30
"""Features are single precision, so anything larger counts as no number."""


def tidy(cell: str) -> str:
    """One spelling for the same text: plain digits, dashes and quotes, and single spaces."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFKC", cell).translate(_PUNCTUATION).translate(_CONTROLS)
    return " ".join(cell.split())


def is_missing(cell: str) -> bool:
    return len(cell) < 8 and cell.lower() in _MISSING


def to_number(cell: str) -> float:
    """The number that a cell holds, or NaN."""
    number = float(cell) if _NUMBER.fullmatch(cell) else math.nan
    return number if abs(number) < LARGEST_NUMBER else math.nan


def is_number(cell: str) -> bool:
    return not math.isnan(to_number(cell))


def spelling_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or a full stop, and for equal numbers."""
    return _key(text) if len(text) < 1000 else _key.__wrapped__(text)  # The cache outlives the table.


@lru_cache(maxsize=2**13)
def _key(text: str) -> str:
    text = tidy(text)
    return f"{float(text):.15g}" if is_number(text) else _SPACING.sub("", text.casefold())


def to_truth(cell: str) -> bool | None:
    """The meaning of T, no, 1 and the like; None for any other text."""
    return _TRUTH.get(spelling_key(cell))


def inert(text: str) -> str:
    """Text for a cell of a tab-separated table, which no spreadsheet will run as a formula."""
    text = " ".join(text.split())
    return "'" + text if text.startswith((*_FORMULA_STARTS, '"')) and not is_number(text) else text
