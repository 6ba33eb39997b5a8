"""BED: transcripts or junctions in 12 columns, and introns in fewer."""

from cladesite.formats.annotation.records import (
    Annotation,
    CodingExons,
    GeneModel,
    Junction,
    RowError,
    Span,
    clipped,
    gaps,
    merged,
    parse_number,
    parse_reads,
    parse_span,
    parse_strand,
)

_LONGEST_ANCHOR = 500


class IntronBedReader:
    """Each row is an intron, as in LeafCutter's and Portcullis's files."""

    def __init__(self) -> None:
        self._annotation = Annotation("BED introns")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 3 and fields[1].isdigit() and fields[2].isdigit()

    def add(self, fields: list[str]) -> None:
        if len(fields) < 3:
            raise RowError(f"a BED row has at least 3 columns, and this has {len(fields)}")
        contig, start, stop, _, score, strand = [*fields, "", "", ""][:6]
        junction = Junction(contig, parse_strand(strand), *parse_span(start, stop, 0), parse_reads(score))
        self._annotation.junctions.append(junction)

    def finish(self) -> Annotation:
        return self._annotation


class BlockBedReader:
    """Blocks are exons, or the read anchors on each side of a junction; only the whole file tells which."""

    def __init__(self) -> None:
        self._rows: list[tuple[GeneModel, float]] = []

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 12 and IntronBedReader.recognises(fields) and fields[9].isdigit()

    def add(self, fields: list[str]) -> None:
        if len(fields) < 12:
            raise RowError(f"a BED12 row has 12 columns, and this has {len(fields)}")
        start, _ = parse_span(fields[1], fields[2], 0)
        sizes, offsets = ([parse_number(n) for n in text.strip('",').split(",")] for text in fields[10:12])
        if not len(sizes) == len(offsets) == parse_number(fields[9]):
            raise RowError(f"{int(fields[9])} blocks have {len(sizes)} sizes and {len(offsets)} starts")
        blocks = merged((start + at, start + at + size) for at, size in zip(offsets, sizes, strict=True))
        model = GeneModel(fields[0], parse_strand(fields[5]), blocks, _thick_part(fields), 0, fields[3])
        self._rows.append((model, parse_reads(fields[4])))

    def finish(self) -> Annotation:
        if not all(_could_be_junction(model) for model, _ in self._rows):
            models = [model for model, _ in self._rows]
            cds = [
                CodingExons(model.contig, model.strand, exons, str(row))
                for row, model in enumerate(models)
                if model.coding and (exons := tuple(clipped(model.exons, model.coding)))
            ]
            return Annotation("BED12 transcripts", transcripts=models, cds=cds)
        junctions = [
            Junction(model.contig, model.strand, *gaps(model.exons)[0], reads) for model, reads in self._rows
        ]
        return Annotation("BED12 junctions", junctions=junctions)


def _thick_part(fields: list[str]) -> Span | None:
    if "." in fields[6:8]:
        return None
    start, stop = parse_number(fields[6]), parse_number(fields[7])
    return (start, stop) if start < stop else None


def _could_be_junction(model: GeneModel) -> bool:
    if len(model.exons) != 2:
        return False
    short = all(stop - start <= _LONGEST_ANCHOR for start, stop in model.exons)
    return short or model.gene.upper().startswith("JUNC")
