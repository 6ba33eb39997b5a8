"""Gene models from the feature tables of GenBank and EMBL flat files."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.annotation.records import (
    Annotation,
    CodingExons,
    GeneModel,
    Junction,
    Span,
    clipped,
    merged,
)
from cladesite.formats.flat_file import MOST_TITLE_LINES, Feature, FlatRecord, read_records, starts_record
from cladesite.formats.opening import LINE_LIMIT, name_of, open_text
from cladesite.formats.quoting import quoted, readable
from cladesite.progress import Progress

_RNAS = ("mRNA", "ncRNA", "misc_RNA", "precursor_RNA", "tRNA", "rRNA")
_NAME_KEYS = ("gene", "locus_tag", "transcript_id", "protein_id")


class _Placed(NamedTuple):
    strand: str
    exons: tuple[Span, ...]
    qualifiers: dict[str, str]

    @property
    def extent(self) -> Span:
        return self.exons[0][0], self.exons[-1][1]

    @property
    def locus(self) -> str:
        return self.qualifiers.get("locus_tag") or self.qualifiers.get("gene", "")


def is_flat_file(path: Path) -> bool:
    """A pipe can be read only once, and is taken for rows."""
    if not path.is_file():
        return False
    with open_text(path) as stream:
        return any(map(starts_record, stream.read(2**12).split("\n")[: MOST_TITLE_LINES + 1]))


def read_flat_features(path: Path, progress: Progress) -> Annotation:
    annotation = Annotation("")
    with open_text(path, progress) as stream:
        lines = iter(partial(stream.readline, LINE_LIMIT), "")
        number = 1
        while not starts_record(first := next(lines)):
            annotation.left_out["title lines above the first record"] += bool(first.strip())
            number += 1
        for record in read_records(chain([first], lines), number, name_of(path), features=True):
            annotation.dialect = record.dialect
            _add_record(annotation, record, name_of(path))
    return annotation


def _add_record(annotation: Annotation, record: FlatRecord, source: str) -> None:
    rnas: list[_Placed] = []
    coding: list[_Placed] = []
    for feature in record.features:
        if feature.key not in (*_RNAS, "CDS", "intron"):
            continue
        placed = _place(feature, record, source)
        if isinstance(placed, str):
            annotation.left_out[placed] += 1
        elif feature.key == "intron":
            annotation.junctions.append(Junction(record.name, placed.strand, *placed.extent, 0))
        else:
            (coding if feature.key == "CDS" else rnas).append(placed)
    for rna, cds in _paired(rnas, coding):
        names = (part.qualifiers.get(key) for key in _NAME_KEYS for part in (rna, cds or rna))
        gene = next(filter(None, names), f"{record.name}:{rna.extent[0] + 1}")
        phase = {"2": 1, "3": 2}.get(cds.qualifiers.get("codon_start", ""), 0) if cds else 0
        extent = cds.extent if cds else None
        annotation.transcripts.append(GeneModel(record.name, rna.strand, rna.exons, extent, phase, gene))
        if cds:
            gene_id = cds.locus or rna.locus or str(len(annotation.cds))
            annotation.cds.append(CodingExons(record.name, cds.strand, cds.exons, gene_id))


def _place(feature: Feature, record: FlatRecord, source: str) -> _Placed | str:
    """Or else what it is, that it must be left out."""
    from Bio.SeqFeature import Location

    qualifiers = {key: (value or "").strip('"') for key, value in feature.qualifiers}
    try:
        location = Location.fromstring("".join(feature.location.split()), record.length, circular=True)
        parts = [(int(part.start), int(part.end)) for part in location.parts]
    except (ValueError, TypeError, AssertionError, IndexError):
        raise DataError(
            f"{source}, record {readable(record.name)}: {quoted(feature.location, 60)} is not the location "
            f"of a {feature.key}."
        ) from None
    if any(part.ref not in (None, record.name) for part in location.parts):
        return "features with a part in another record"
    if "trans_splicing" in qualifiers or location.strand is None:
        return "trans-spliced transcripts"
    if any(left > right for left, right in pairwise(parts[:: location.strand])):
        return "features whose parts are out of order, as across the origin of a circle"
    return _Placed("+" if location.strand > 0 else "-", merged(parts), qualifiers)


def _paired(rnas: list[_Placed], coding: list[_Placed]) -> Iterator[tuple[_Placed, _Placed | None]]:
    """Each transcript's exons and CDS. Nothing links the two, so a CDS takes the first free RNA it fits."""
    order = sorted(range(len(rnas)), key=lambda number: rnas[number].extent)
    starts = [rnas[number].extent[0] for number in order]
    reaches = list(accumulate((rnas[number].extent[1] for number in order), max))
    taken: set[int] = set()
    for cds in coding:
        start, stop = cds.extent
        around = order[bisect_right(reaches, stop - 1) : bisect_right(starts, start)]
        fitting = sorted(number for number in around if _fits(cds, rnas[number]))
        if fitting:
            taken.add(chosen := next((number for number in fitting if number not in taken), fitting[0]))
        yield rnas[chosen] if fitting else cds, cds
    yield from ((rna, None) for number, rna in enumerate(rnas) if number not in taken)


def _fits(cds: _Placed, rna: _Placed) -> bool:
    same_gene = cds.strand == rna.strand and (cds.locus == rna.locus or not (cds.locus and rna.locus))
    return same_gene and tuple(clipped(rna.exons, cds.extent)) == cds.exons
