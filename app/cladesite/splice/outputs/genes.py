"""Gene models as GFF3, GTF and JSON."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote

from cladesite.formats.annotation import Span, clipped
from cladesite.splice.dna import PLUS, STRANDS
from cladesite.splice.genes.records import Gene, PredictedTranscript
from cladesite.splice.loading.genome import Genome

DECIMALS = 4
_BREAKS_A_ROW = re.compile(r"^[#>]|[%\s\x00-\x1f\x7f]")


class NamedGene(NamedTuple):
    id: str
    transcripts: dict[str, PredictedTranscript]
    """By id, the likeliest first."""

    @property
    def likeliest(self) -> PredictedTranscript:
        return next(iter(self.transcripts.values()))

    @property
    def span(self) -> Span:
        exons = [own.transcript.exons for own in self.transcripts.values()]
        return min(each[0][0] for each in exons), max(each[-1][1] for each in exons)


def name_genes(genes: Sequence[Gene]) -> list[NamedGene]:
    """g1, g2 and so on along the genome, with transcripts g1.t1, g1.t2."""
    return [
        NamedGene(f"g{number}", {f"g{number}.t{rank}": own for rank, own in enumerate(gene, 1)})
        for number, gene in enumerate(genes, 1)
    ]


def coding_exons(predicted: PredictedTranscript) -> list[tuple[int, int, int]]:
    """The start, stop and phase of each, in the order of translation."""
    _, strand, exons, coding = predicted.transcript
    assert coding is not None
    parts, phase = [], predicted.phase
    for start, stop in clipped(exons, coding)[:: 1 if strand == PLUS else -1]:
        parts.append((start, stop, phase))
        phase = (phase - (stop - start)) % 3
    return parts


def escaped(contig: str) -> str:
    """Only what would break a row or be decoded. gffread and genome browsers match names letter by letter,
    so escaping the rest of GFF3's list, such as the ; and = in many assemblies' names, would lose them."""
    return _BREAKS_A_ROW.sub(lambda found: quote(found[0]), contig)


def gff3_text(genes: Sequence[NamedGene], genome: Genome) -> Iterator[str]:
    yield "##gff-version 3\n"
    for contig in dict.fromkeys(gene.likeliest.transcript.contig for gene in genes):
        yield f"##sequence-region {escaped(genome.names[contig])} 1 {len(genome.contigs[contig])}\n"
    for source, strand, gene in _placed(genes, genome):
        (start, stop), marks = gene.span, ";partial=true" * gene.likeliest.is_partial
        rows = [f"{source}gene\t{start + 1}\t{stop}\t.\t{strand}\t.\tID={gene.id}{marks}\n"]
        for name, own in gene.transcripts.items():
            exons = own.transcript.exons
            marks = "".join(f";{key}={value}" for key, value in _partial_marks(own))
            rows.append(f"{source}mRNA\t{_scored(own)}\t{strand}\t.\tID={name};Parent={gene.id}{marks}\n")
            head, tail = f"{source}exon\t", f"\t.\t{strand}\t.\tParent={name}\n"
            rows += [
                f"{head}{start + 1}\t{stop}{tail}" for start, stop in exons[:: 1 if strand == "+" else -1]
            ]
            head = f"{source}CDS\t"
            tails = [f"\t.\t{strand}\t{phase}\tID={name}.cds;Parent={name}\n" for phase in "012"]
            rows += [f"{head}{start + 1}\t{stop}{tails[phase]}" for start, stop, phase in coding_exons(own)]
        yield "".join(rows)


def gtf_text(genes: Sequence[NamedGene], genome: Genome) -> Iterator[str]:
    for source, strand, gene in _placed(genes, genome):
        start, stop = gene.span
        rows = [f'{source}gene\t{start + 1}\t{stop}\t.\t{strand}\t.\tgene_id "{gene.id}";\n']
        for name, own in gene.transcripts.items():
            ids = f'gene_id "{gene.id}"; transcript_id "{name}";'
            marks = "".join(f' {key} "{value}";' for key, value in _partial_marks(own))
            rows.append(f"{source}transcript\t{_scored(own)}\t{strand}\t.\t{ids}{marks}\n")
            exons, coding = own.transcript.exons, coding_exons(own)
            features: dict[str, Sequence[tuple[int, int, object]]] = {
                "exon": [(*exon, ".") for exon in (exons if strand == "+" else exons[::-1])],
                "CDS": coding,
                "start_codon": [] if own.lacks_start else _end_codon(coding, strand, last=False),
                "stop_codon": [] if own.lacks_stop else _end_codon(coding, strand, last=True),
            }
            rows += [
                f"{source}{kind}\t{start + 1}\t{stop}\t.\t{strand}\t{phase}\t{ids}\n"
                for kind, parts in features.items()
                for start, stop, phase in parts
            ]
        yield "".join(rows)


def gene_json(gene: NamedGene, proteins: dict[str, str]) -> dict[str, Any]:
    """Positions are 1-based and inclusive, and lists run along the forward strand."""
    transcripts = [
        {
            "id": name,
            "probability": round(float(own.probability), DECIMALS),
            "lacks_start": bool(own.lacks_start),
            "lacks_stop": bool(own.lacks_stop),
            "exons": [{"start": int(start) + 1, "end": int(stop)} for start, stop in own.transcript.exons],
            "cds": [
                {"start": int(start) + 1, "end": int(stop), "phase": int(phase)}
                for start, stop, phase in sorted(coding_exons(own))
            ],
            "protein": proteins[name],
        }
        for name, own in gene.transcripts.items()
    ]
    start, stop = map(int, gene.span)
    strand = STRANDS[gene.likeliest.transcript.strand]
    return {"id": gene.id, "start": start + 1, "end": stop, "strand": strand, "transcripts": transcripts}


def _placed(genes: Sequence[NamedGene], genome: Genome) -> Iterator[tuple[str, str, NamedGene]]:
    """Each gene after the first two columns of its rows, and its strand."""
    for contig, own in groupby(genes, lambda gene: gene.likeliest.transcript.contig):
        source = f"{escaped(genome.names[contig])}\tcladesite\t"
        for gene in own:
            yield source, STRANDS[gene.likeliest.transcript.strand], gene


def _scored(predicted: PredictedTranscript) -> str:
    exons = predicted.transcript.exons
    return f"{exons[0][0] + 1}\t{exons[-1][1]}\t{predicted.probability:.{DECIMALS}f}"


def _partial_marks(predicted: PredictedTranscript) -> list[tuple[str, str]]:
    """As NCBI marks them: a range has a dot on the side where the transcript goes on."""
    if not predicted.is_partial:
        return []
    _, strand, exons, _ = predicted.transcript
    left, right = (predicted.lacks_start, predicted.lacks_stop)[:: 1 if strand == PLUS else -1]
    ranges = [("start_range", f".,{exons[0][0] + 1}", left), ("end_range", f"{exons[-1][1]},.", right)]
    return [("partial", "true"), *((key, value) for key, value, cut in ranges if cut)]


def _end_codon(coding: list[tuple[int, int, int]], strand: str, last: bool) -> list[tuple[int, int, int]]:
    """The first or last codon, in pieces if an intron splits it."""
    pieces, missing = [], 3
    for start, stop, phase in coding[::-1] if last else coding:
        size = min(missing, stop - start)
        missing -= size
        span = (start, start + size) if (strand == "+") != last else (stop - size, stop)
        pieces.append((*span, -missing % 3 if last else phase))
        if not missing:
            break
    return pieces[::-1] if last else pieces
