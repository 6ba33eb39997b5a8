"""Interaction lists: the KDD Cup's, STRING's, BioGRID's, Cytoscape's and any table of pairs."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cladesite.errors import DataError
from cladesite.formats.tables import Table, stream_table
from cladesite.formats.tables.cells import is_missing, spelling_key, to_number
from cladesite.formats.tables.limits import check_size
from cladesite.formats.tables.notes import counted
from cladesite.formats.tables.numbers import looks_numeric
from cladesite.formats.tables.rows import Row, first_rows

_TYPES = ("Experimental System Type", "type", "interaction type", "interaction", "mode", "evidence")
_WEIGHTS = ("combined_score", "weight", "score", "confidence", "Expression_Corr", "correlation")
_LOCATIONS = ("localization", "partner localization")
_NAMED_PAIRS = (
    ("source", "target"),
    ("bait", "prey"),
    ("from", "to"),
    ("gene", "partner"),
    ("id", "partner"),
)
_USUAL_ENDS = ("gene1", "gene2", "protein1", "protein2", "node1", "node2", "INTERACTOR_A", "INTERACTOR_B")
_FIRST_END = re.compile(r"(.*)([1a])(stringid)?")
_UNNAMED = [[""] * width for width in (4, 3, 2)]
_STRING_SCALE = 1000
_SAMPLE_ROWS = 5000
_MOST_TYPES = 30


class Edges(NamedTuple):
    """Undirected. `ends` and `types` index `names` and `type_names`; a missing weight is NaN."""

    names: list[str]
    type_names: list[str]
    ends: np.ndarray
    types: np.ndarray
    weights: np.ndarray
    locations: dict[str, str]
    """What the file says of its second column's genes, for a model that stores no labels."""


class _Columns(NamedTuple):
    first: int
    second: int
    type: int | None
    weight: int | None
    location: int | None


def read_edges(path: Path, is_known: Callable[[str], bool], notes: list[str]) -> Edges:
    """Where a file names its genes in several ways, the way with most known names is read."""
    expected = [*_TYPES, *_WEIGHTS, *_USUAL_ENDS, *chain(*_NAMED_PAIRS)]
    table, rows = stream_table(path, expected=expected, layouts=_UNNAMED)
    sample = first_rows(rows, _SAMPLE_ROWS, table.source)
    if not sample or len(table.names) < 2:
        raise DataError(f"{table.source} lists no interactions: it needs rows with two gene names.")
    edges = _collect(chain(sample, rows), _find_columns(table, sample, is_known), table)
    notes += table.notes
    return edges


def _collect(rows: Iterator[Row], columns: _Columns, table: Table) -> Edges:
    names: dict[str, int] = {}
    type_names: dict[str, int] = {}
    ends, types, weights, locations = array("i"), array("i"), array("f"), {}
    unnamed = unweighted = 0
    for _, cells, _ in rows:
        if not len(types) % 2**12:
            check_size(table.source, names=len(names) + len(type_names))
        first, second = cells[columns.first], cells[columns.second]
        if is_missing(first) or is_missing(second):
            unnamed += 1
            continue
        ends.extend((names.setdefault(first, len(names)), names.setdefault(second, len(names))))
        kind, weight, location = ("" if c is None or is_missing(cells[c]) else cells[c] for c in columns[2:])
        types.append(type_names.setdefault(kind, len(type_names)))
        weights.append(number := to_number(weight.replace(",", ".")))
        unweighted += bool(weight) and math.isnan(number)
        if location:
            locations[second] = location
    table.notes += counted(f"{table.source}: rows that lack a gene name, left out", unnamed)
    table.notes += counted(f"{table.source}: weights that are no number, read as missing", unweighted)
    scaled = np.array(weights, np.float32)
    is_strings_score = columns.weight is not None and table.names[columns.weight] == table.find(_WEIGHTS[0])
    if is_strings_score and (scaled > 1).any():
        scaled /= _STRING_SCALE
    pairs = np.array(ends, np.int32).reshape(-1, 2)
    return Edges(list(names), list(type_names), pairs, np.array(types, np.int32), scaled, locations)


def _find_columns(table: Table, sample: list[Row], is_known: Callable[[str], bool]) -> _Columns:
    values = [set(column) for column in zip(*(row.cells for row in sample), strict=True)]
    known = [sum(map(is_known, column)) for column in values]
    first, second = max(_pairs(table), key=lambda pair: known[pair[0]] + known[pair[1]])

    def named(names: tuple[str, ...]) -> int | None:
        return next((table.names.index(found) for name in names if (found := table.find(name))), None)

    kind, weight = named(_TYPES), named(_WEIGHTS)
    if kind is not None and table.names[kind] == table.find(_TYPES[0]):
        weight = None  # BioGRID's scores are on a scale of each publication's own.
    elif len(values) <= 4:
        others = [place for place in range(len(values)) if place not in (first, second, named(_LOCATIONS))]
        filled = {place: [cell for cell in values[place] if not is_missing(cell)] for place in others}
        numeric = [at for at in others if 2 * sum(map(looks_numeric, filled[at])) > len(filled[at])]
        words = [at for at in others if at not in numeric and len(filled[at]) <= _MOST_TYPES]
        kind = next(iter(words), None) if kind is None else kind
        weight = weight or next(iter(numeric), None)
    return _Columns(first, second, kind, weight, named(_LOCATIONS))


def _pairs(table: Table) -> list[tuple[int, int]]:
    """Columns that may name the two ends: `gene1` and `gene2`, `bait` and `prey`, or two of the first few."""
    places = {spelling_key(name): place for place, name in enumerate(table.names) if not name.isdecimal()}
    numbered = (
        (key, f"{end[1]}{'2' if end[2] == '1' else 'b'}{end[3] or ''}")
        for key in places
        if (end := _FIRST_END.fullmatch(key))
    )
    pairs = [(places[a], places[b]) for a, b in chain(numbered, _NAMED_PAIRS) if a in places and b in places]
    return pairs or [(a, b) for b in range(1, min(4, len(table.names))) for a in range(b)]
