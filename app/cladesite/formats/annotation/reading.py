"""Recognising an annotation's dialect from its rows."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import get_args

from cladesite.errors import DataError
from cladesite.formats.annotation.bed import BlockBedReader, IntronBedReader
from cladesite.formats.annotation.flat_features import is_flat_file, read_flat_features
from cladesite.formats.annotation.gff import GffReader
from cladesite.formats.annotation.reads import SamReader, read_packed_reads
from cladesite.formats.annotation.records import Annotation, RowError
from cladesite.formats.annotation.regtools import RegtoolsReader
from cladesite.formats.annotation.tables import CheckedIntronReader, PredictedIntronReader, StarReader
from cladesite.formats.opening import name_of, open_binary, read_lines
from cladesite.formats.quoting import quoted
from cladesite.formats.saved_rows import SEPARATORS, split_as_saved
from cladesite.progress import Progress, silent

Reader = (
    SamReader
    | RegtoolsReader
    | GffReader
    | StarReader
    | PredictedIntronReader
    | CheckedIntronReader
    | BlockBedReader
    | IntronBedReader
)
"""In the order in which they are tried."""
Splitter = Callable[[str], list[str]]

_MOST_TITLE_LINES = 5
_HEADERS = (
    "#",
    "track ",
    "browser ",
    "sequence\tstart\t",
    "chrom\tstart\tend\tname\tscore\tstrand\tsplice_site\t",
    *(f"@{tag}\t" for tag in ("HD", "SQ", "RG", "PG", "CO")),
)
_PACKED_READS = {b"BAM\x01": "BAM", b"CRAM\x02": "CRAM", b"CRAM\x03": "CRAM", b"CRAM\x04": "CRAM"}


def read_annotation(path: Path, progress: Progress = silent) -> Annotation:
    packed = packed_dialect(path)
    read_text = read_flat_features if not packed and is_flat_file(path) else _read_rows
    annotation = read_packed_reads(path, packed, progress) if packed else read_text(path, progress)
    annotation.source = name_of(path)
    return annotation


def packed_dialect(path: Path) -> str | None:
    """BAM or CRAM. A pipe can be read only once, and is taken for text."""
    if not path.is_file():
        return None
    with open_binary(path) as stream:
        start = stream.read(5)
    return next((name for magic, name in _PACKED_READS.items() if start.startswith(magic)), None)


def _read_rows(path: Path, progress: Progress) -> Annotation:
    reader, rows, titles = feature_rows(path, progress)
    for number, fields in rows:
        try:
            reader.add(fields)
        except RowError as error:
            raise DataError(f"{name_of(path)}, line {number:,}: {error}.") from None
    annotation = reader.finish()
    if titles:
        annotation.left_out["title lines above the first row"] += titles
    return annotation


def feature_rows(
    path: Path, progress: Progress = silent
) -> tuple[Reader, Iterator[tuple[int, list[str]]], int]:
    """A new reader for the file's dialect, its rows after their line numbers, and how many titles precede."""
    lines = _feature_lines(path, progress)
    head = list(islice(lines, _MOST_TITLE_LINES + 1))
    titles, split, reader = _recognise(head, name_of(path))
    return reader, ((number, split(line)) for number, line in chain(head[titles:], lines)), titles


def _feature_lines(path: Path, progress: Progress) -> Iterator[tuple[int, str]]:
    for number, line in read_lines(path, progress):
        if line.startswith((">", "##FASTA")):
            return
        if not line.startswith(_HEADERS):
            yield number, line


def _split_as_written(line: str) -> list[str]:
    return line.split("\t") if line.count("\t") > 1 else line.split()


def _recognise(head: list[tuple[int, str]], source: str) -> tuple[int, Splitter, Reader]:
    """How many titles precede the first row, how to split a row, and the reader for it."""
    for row, (_, line) in enumerate(head):
        splitters: list[Splitter] = [partial(split_as_saved, separator) for separator in SEPARATORS]
        fields = _split_as_written(line)
        if (GffReader.recognises(fields) or SamReader.recognises(fields)) and not line.startswith('"'):
            splitters = [_split_as_written]
        for split in splitters:
            for reader in get_args(Reader):
                if reader.recognises(split(line)):
                    damaged = (
                        at for at in range(row) if _has_coordinates(split(head[at][1]), len(split(line)))
                    )
                    return next(damaged, row), split, reader()
    seen = f"line {head[0][0]} starts {quoted(head[0][1], 50)}" if head else "it has no feature rows"
    expected = "GFF3, GTF, GenBank, EMBL, BED, STAR SJ.out.tab, SAM, BAM or CRAM"
    raise DataError(f"{source} is not an annotation: {seen}. Expected {expected}.")


def _has_coordinates(fields: list[str], columns: int) -> bool:
    """Tells a damaged first row, which is an error, from a title."""
    return abs(len(fields) - columns) <= 1 and any(map(str.isdigit, fields[1:5]))
