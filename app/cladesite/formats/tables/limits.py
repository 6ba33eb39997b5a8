"""How large a table may be. A cell takes far more room in memory than in its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from cladesite.errors import LimitError

MAX_COLUMNS = 100_000
MAX_ROW_LETTERS = 4_000_000


class Limits(NamedTuple):
    bytes: int
    """Once decompressed."""
    rows: int
    cells: int
    lines: int
    """Of any text, such as an edge list, which is not held as rows."""
    names: int
    """Of different genes in an edge list."""


COMMAND_LIMITS = Limits(2 * 2**30, 10_000_000, 100_000_000, 100_000_000, 10_000_000)
SERVER_LIMITS = Limits(48 * 2**20, 200_000, 1_500_000, 2_000_000, 200_000)
_current = ContextVar("table limits", default=COMMAND_LIMITS)
current_limits = _current.get


@contextmanager
def limited(limits: Limits) -> Iterator[None]:
    """These limits hold for every table, edge list and protein FASTA that this thread reads meanwhile."""
    token = _current.set(limits)
    try:
        yield
    finally:
        _current.reset(token)


def check_size(source: str, **counts: int) -> None:
    """Each keyword is a field of `Limits`."""
    for unit, count in counts.items():
        if count > (limit := getattr(current_limits(), unit)):
            raise LimitError(f"{source} has more than {limit:,} {unit}, the limit for one file.")
