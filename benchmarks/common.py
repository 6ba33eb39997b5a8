"""What the benchmarks share."""

from collections.abc import Iterable
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"


def print_table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """As Markdown, a row at a time, so that a long run shows its results as they come."""
    names = list(header)
    for row in (names, ["---"] * len(names)):
        _print_row(row)
    for cells in rows:
        _print_row(cells)
    print()


def _print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
