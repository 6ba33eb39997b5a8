"""Recognising an annotation's dialect from its rows."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from cladesite.errors import DataError
from cladesite.formats.annotation.bed import BlockBedReader, IntronBedReader
from cladesite.formats.annotation.gff import GffReader
from cladesite.formats.annotation.records import Annotation, RowError
from cladesite.formats.annotation.tables import PredictedIntronReader, StarReader
from cladesite.formats.opening import name_of, read_lines

Reader = GffReader | StarReader | PredictedIntronReader | BlockBedReader | IntronBedReader
_MOST_TITLE_LINES = 5


def read_annotation(path: Path) -> Annotation:
    source = name_of(path)
    rows = _rows(path)
    head = list(islice(rows, _MOST_TITLE_LINES + 1))
    titles, reader = _recognise(head, source)
    for number, fields in chain(head[titles:], rows):
        try:
            reader.add(fields)
        except RowError as error:
            raise DataError(f"{source}, line {number:,}: {error}.") from None
    annotation = reader.finish()
    if titles:
        annotation.left_out["title lines above the first row"] += titles
    return annotation


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in read_lines(path):
        if line.startswith((">", "##FASTA")):
            return
        if not line.startswith(("#", "track ", "browser ", "sequence\tstart\t")):
            yield number, line.split("\t") if line.count("\t") > 1 else line.split()


def _recognise(head: list[tuple[int, list[str]]], source: str) -> tuple[int, Reader]:
    """How many lines precede the first row, and the reader for it."""
    for titles, (_, fields) in enumerate(head):
        for reader in get_args(Reader):
            if reader.recognises(fields):
                return titles, reader()
    seen = f"line {head[0][0]} starts {' '.join(head[0][1])[:50]!r}" if head else "it has no feature rows"
    raise DataError(
        f"{source} is not an annotation: {seen}. Expected tab-separated GFF3, GTF, BED or STAR SJ.out.tab."
    )
