"""Copying an annotation without the rows of some of its introns."""

import codecs
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from cladesite.formats.annotation.gff import GffReader, row_ids
from cladesite.formats.annotation.ontology import row_type
from cladesite.formats.annotation.reading import Reader, feature_rows
from cladesite.formats.annotation.records import Annotation, Junction, gaps
from cladesite.formats.opening import open_binary

Unwanted = Callable[[Junction], bool]
_PARENTS = re.compile(r"(?<=[\t; ]Parent=)[^;\r\n\"]+")


def without_introns(path: Path, annotation: Annotation, unwanted: Unwanted) -> tuple[Iterator[bytes], int]:
    """The bytes of a text file, of which `annotation` is the reading, and how many rows they lack.

    A junction, a read or a BED transcript loses its row. A GFF or GTF transcript loses all of its rows, and
    so does a gene with no transcript left.
    """
    reader, rows, _ = feature_rows(path)
    kind = type(reader)
    gone = _unwanted_features(path, unwanted) if kind is GffReader and annotation.transcripts else set()

    def is_dropped(fields: list[str]) -> bool:
        if gone:
            own, owners = row_ids(fields)
            if (fields[0], own) in gone or all((fields[0], owner) in gone for owner in owners or [own]):
                return True
            if owners and row_type(fields[2]) != "intron":
                return False
        return any(map(unwanted, _introns_of_row(kind(), fields)))

    dropped, shared = set(), {}
    for number, fields in rows:
        if is_dropped(fields):
            dropped.add(number)
        elif gone and "," in fields[-1]:
            shared[number] = fields[0]

    def edit(number: int, line: str) -> str:
        if number in shared:  # An exon of several transcripts may not name one that is gone.
            contig = shared[number]
            return _PARENTS.sub(
                lambda found: ",".join(name for name in found[0].split(",") if (contig, name) not in gone),
                line,
            )
        return "" if number in dropped else line

    return _edited_lines(path, edit), len(dropped)


def _edited_lines(path: Path, edit: Callable[[int, str], str]) -> Iterator[bytes]:
    """In the file's own encoding and line ends."""
    with open_binary(path) as stream:
        encoding = json.detect_encoding(stream.peek(4))
        lines = enumerate(io.TextIOWrapper(stream, encoding, "surrogateescape", newline=""), 1)
        yield from codecs.iterencode((edit(*line) for line in lines), encoding, "surrogateescape")


def _introns_of_row(reader: Reader, fields: list[str]) -> Iterator[Junction]:
    reader.add(fields)
    row = reader.finish()
    yield from (*row.junctions, *row.unsure)
    for model in row.transcripts:
        yield from (Junction(model.contig, model.strand, *gap, 0) for gap in gaps(model.exons))


def _unwanted_features(path: Path, unwanted: Unwanted) -> set[tuple[str, str]]:
    """The contig and id of each transcript with such an intron, and of each gene with no other."""
    reader = GffReader()
    for _, fields in feature_rows(path)[1]:
        reader.add(fields)
    gone = set()
    genes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for contig, strand, name, gene, exons in reader.outlines():
        if faulty := any(unwanted(Junction(contig, strand, *gap, 0)) for gap in gaps(exons)):
            gone.add((contig, name))
        genes[contig, gene].append(faulty)
    return gone | {gene for gene, faults in genes.items() if all(faults)}
