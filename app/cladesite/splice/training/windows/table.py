"""Reading labelled windows, and finding the site in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np

from cladesite.errors import DataError, LimitError, UsageError, listing
from cladesite.formats.fasta import check_dna
from cladesite.formats.tables import Table, read_table
from cladesite.formats.tables.cells import spelling_key, to_truth
from cladesite.multitask.phylogeny import name_key, tidy_name
from cladesite.splice.dna import ACCEPTOR, DONOR, KINDS, A, C, G, N, T, encode
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel

UNNAMED = "organism"
MAX_BASES = 500_000_000
"""The number of windows times the length of the longest."""
_COLUMNS = ("label", "sequence", "organism", "kind", "gene")
_LABELS = dict.fromkeys(("positive", "pos", "real"), True) | dict.fromkeys(
    ("negative", "neg", "decoy", "-1"), False
)
_MOTIFS = ("GT", "AG")
_USUAL = 0.9  # the share of real sites that must have the motif

Value = TypeVar("Value")


@dataclass(frozen=True)
class AlignedWindows:
    examples: SiteExamples
    """With the windows as the table has them, filled up with N to one length."""
    cut: int

    @property
    def flanks(self) -> tuple[int, int]:
        """The bases that a usual window has before and after the cut."""
        usual = np.flatnonzero((self.examples.windows != N).mean(axis=0) >= 0.5)
        return self.cut, max(int(usual.max(initial=0)) + 1 - self.cut, 0)

    def for_kernel(self, kernel: SiteKernel) -> SiteExamples:
        windows = self.examples.windows
        start, stop = self.cut - kernel.left, self.cut + kernel.right
        padding = ((0, 0), (max(-start, 0), max(stop - windows.shape[1], 0)))
        return replace(
            self.examples, windows=np.pad(windows[:, max(start, 0) : stop], padding, constant_values=N)
        )


class WindowTable(NamedTuple):
    kinds: dict[int, AlignedWindows]
    organisms: list[str]
    notes: list[str]


def read_windows(
    path: Path, organism: str | None = None, kind: str | None = None, site_offset: int | None = None
) -> WindowTable:
    """`site_offset` counts the bases before the GT or AG. It and the kind can be found from the windows."""
    table = _filled_rows(read_table(path, expected=_COLUMNS))
    labels = np.array(_meanings(table, "label", _label, "1 or 0"))
    owners, organisms = _organisms(table, organism)
    everything = SiteExamples(_codes(table), labels, owners, organisms, _groups(table))
    if _column_or_option(table, "kind", kind) and table.find("kind"):
        column = np.array(_meanings(table, "kind", _kind, "donor or acceptor"))
        parts = [([number], everything.take(column == number)) for number in np.unique(column).tolist()]
    else:
        parts = [([KINDS.index(kind)] if kind else [DONOR, ACCEPTOR], everything)]
    if unused := [name for name in table.names if name not in map(table.find, _COLUMNS)]:
        table.notes.append(
            f"{table.source}: all rows were used, and these columns were not: {listing(unused)}."
        )
    kinds = dict(_aligned(examples, possible, site_offset, table) for possible, examples in parts)
    return WindowTable(kinds, organisms, table.notes)


def _filled_rows(table: Table) -> Table:
    filled = [bool(label and text) for label, text in zip(table["label"], table["sequence"], strict=True)]
    if not any(filled):
        raise DataError(f"{table.source} has no row with both a label and a sequence.")
    if empty := [line for line, kept in zip(table.lines, filled, strict=True) if not kept]:
        table.notes.append(
            f"{table.source}: {len(empty):,} rows with no label or no sequence were left out "
            f"(line {listing(empty, 3)})."
        )
    columns = [list(compress(column, filled)) for column in table.columns]
    return replace(table, columns=columns, lines=list(compress(table.lines, filled)))


def _organisms(table: Table, option: str | None) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the organisms, which are spelled as they first appear."""
    cells = _column_or_option(table, "organism", option) or [UNNAMED] * len(table)
    by_key = {name_key(name): tidy_name(name) for name in reversed(dict.fromkeys(cells))}
    organisms = sorted(by_key.values())
    numbers = {name: organisms.index(by_key[name_key(name)]) for name in set(cells)}
    return np.array([numbers[name] for name in cells]), organisms


def _groups(table: Table) -> np.ndarray:
    """Without a gene, equal windows share a group, or held-out figures would flatter."""
    genes = table["gene"] if table.find("gene") else [""] * len(table)
    keys = (gene or text for gene, text in zip(genes, table["sequence"], strict=True))
    return np.array([crc32(key.upper().encode()) for key in keys])


def _label(cell: str) -> bool | None:
    return _LABELS.get(spelling_key(cell), to_truth(cell))


def _kind(cell: str) -> int | None:
    return next((kind for kind, name in enumerate(KINDS) if spelling_key(cell) in (name, name[0])), None)


def _meanings(table: Table, column: str, read: Callable[[str], Value | None], expected: str) -> list[Value]:
    meanings = {}
    for cell in dict.fromkeys(table[column]):
        if (meaning := read(cell)) is None:
            line = table.lines[table[column].index(cell)]
            raise DataError(
                f"{table.source}, line {line:,}: the {column} must be {expected}, not {cell[:40]!r}."
            )
        meanings[cell] = meaning
    return [meanings[cell] for cell in table[column]]


def _column_or_option(table: Table, column: str, option: str | None) -> list[str] | None:
    if not table.find(column):
        return [option] * len(table) if option else None
    cells = _meanings(table, column, lambda cell: cell or None, "given")
    if option and (others := [cell for cell in dict.fromkeys(cells) if name_key(cell) != name_key(option)]):
        raise UsageError(f"The {column} is given as {option}, but {table.source} has {listing(others)}.")
    return cells


def _codes(table: Table) -> np.ndarray:
    sequences = [text.replace(" ", "").encode() for text in table["sequence"]]
    for line, letters in zip(table.lines, sequences, strict=True):
        check_dna(letters, f"{table.source}: the sequence on line {line:,}")
    longest = max(map(len, sequences))
    if longest * len(sequences) > MAX_BASES:
        raise LimitError(
            f"{table.source} has {len(sequences):,} windows of up to {longest:,} bases. "
            f"The limit is {MAX_BASES:,} bases in all."
        )
    return encode(b"".join(letters.ljust(longest, b"N") for letters in sequences)).reshape(-1, longest)


def _motif_at(windows: np.ndarray, kind: int) -> np.ndarray:
    first, second = windows[:, :-1], windows[:, 1:]
    return (first == G) & ((second == T) | (second == C)) if kind == DONOR else (first == A) & (second == G)


def _aligned(
    examples: SiteExamples, kinds: list[int], offset: int | None, table: Table
) -> tuple[int, AlignedWindows]:
    """Of the places where nearly all real sites have the motif, the site is where most decoys have it too."""
    what = " or ".join(KINDS[kind] for kind in kinds)
    _check_classes(examples, what, table.source)
    motifs = {kind: _motif_at(examples.windows, kind) for kind in kinds}
    counts = {
        (kind, int(place)): int(found[:, place].sum())
        for kind, found in motifs.items()
        for place in np.flatnonzero(found[examples.labels].mean(axis=0) >= _USUAL)
    }
    # An offset one or two too high counts from 1, or names the cut.
    near = [site for site in counts if offset is None or 0 <= offset - site[1] <= 2]
    exact = [site for site in near if site[1] == offset]
    best = [site for site in exact or near if counts[site] == max(counts[other] for other in exact or near)]
    if len(best) != 1:
        wanted = " or ".join(_MOTIFS[kind] for kind in kinds) + (
            "" if offset is None else f" after {offset} bases"
        )
        found = listing(f"{_MOTIFS[kind]} after {place} bases" for kind, place in counts)
        advice = f"They have {found}: give the kind and the site offset." if counts else "Are they aligned?"
        raise DataError(f"{table.source}: the real {what} sites have no single place with {wanted}. {advice}")
    kind, place = best[0]
    if place != offset:
        table.notes.append(
            f"{table.source}: the {KINDS[kind]}'s {_MOTIFS[kind]} was found after {place} bases."
        )
    if lacking := len(examples.labels) - counts[kind, place]:
        table.notes.append(
            f"{table.source}: {lacking:,} windows lack the {KINDS[kind]}'s motif. They were learnt from, "
            "but a scan never scores such places, so they flatter the held-out figures."
        )
    return kind, AlignedWindows(examples, place + 2 * (kind == ACCEPTOR))


def _check_classes(examples: SiteExamples, what: str, source: str) -> None:
    for number in np.unique(examples.organism):
        own = examples.labels[examples.organism == number]
        if min(own.sum(), (~own).sum()) < 2:
            raise DataError(
                f"{source} has {own.sum():,} real {what} sites and {(~own).sum():,} decoys for "
                f"{examples.organisms[number]}. At least 2 of each are needed."
            )
