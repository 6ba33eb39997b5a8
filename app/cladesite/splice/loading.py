"""A FASTA and an annotation of any dialect, turned into a `Genome`."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.formats.annotation import Annotation, GeneModel, Junction, Span, gaps, read_annotation
from cladesite.formats.contigs import ContigNames
from cladesite.formats.fasta import read_dna
from cladesite.splice import dna
from cladesite.splice.genome import Genome, Intron, Transcript
from cladesite.splice.reading_frames import FrameChecker

SHORTEST_INTRON = 10
"""A shorter gap between exons marks a frameshift; the shortest known introns have 15 bases."""
WEAK_SHARE = 0.01
"""A junction with less than this share of the reads of one that it overlaps is splicing noise."""
_USABLE_MOTIFS = ("GT-AG", "GC-AG")
_SPLICED_MOTIFS = (*_USABLE_MOTIFS, "AT-AC")
_FEWEST_SPLICED = 1 / 3
_USUAL_SPLICED = 0.8
_BASES = "ACGTN"
_COMPLEMENTS = "TGCAN"


def load_genome(organism: str, fasta: Path, annotation: Path | None, genetic_code: int = 1) -> Genome:
    genome = Genome(organism, [], [])
    for record in read_dna(fasta):
        genome.names.append(record.name)
        genome.contigs.append(dna.encode(record.letters))
    if annotation is not None:
        _Annotator(genome, fasta.name, annotation.name, genetic_code).annotate(read_annotation(annotation))
    return genome


def introns_of(transcript: Transcript) -> Iterator[Intron]:
    for start, stop in gaps(transcript.exons):
        yield Intron(transcript.contig, transcript.strand, start, stop)


class _Annotator:
    """Places an annotation on a genome, and accounts for all that does not fit."""

    def __init__(self, genome: Genome, fasta_name: str, source: str, genetic_code: int) -> None:
        self._genome, self._fasta_name, self._source = genome, fasta_name, source
        self._contigs = ContigNames(genome.names)
        self._codes = [contig.data for contig in genome.contigs]
        self._frames = FrameChecker(genetic_code)
        self._left_out: Counter[str] = Counter()
        self._reconciled: Counter[str] = Counter()

    def annotate(self, annotation: Annotation) -> None:
        self._left_out.update(annotation.left_out)
        transcripts = [placed for model in annotation.transcripts if (placed := self._transcript(model))]
        self._genome.transcripts = list(dict.fromkeys(transcripts))
        introns = {intron for transcript in transcripts for intron in introns_of(transcript)}
        introns |= self._supported(self._junction_reads(annotation.junctions), introns)
        self._keep_usable(sorted(introns))
        self._check_fit(annotation)
        self._genome.notes += self._notes(annotation.dialect)

    def _place(self, name: str, stop: int, what: str) -> int | None:
        contig = self._contigs.find(name)
        if contig is None:
            self._left_out[f"{what} on contigs that {self._fasta_name} lacks"] += 1
        elif stop > len(self._codes[contig]):
            self._left_out[f"{what} that run past the end of their contig"] += 1
            return None
        return contig

    def _motif(self, contig: int, strand: int, start: int, stop: int) -> str:
        codes = self._codes[contig]
        a, b, y, z = codes[start], codes[start + 1], codes[stop - 2], codes[stop - 1]
        if strand == dna.PLUS:
            return f"{_BASES[a]}{_BASES[b]}-{_BASES[y]}{_BASES[z]}"
        return f"{_COMPLEMENTS[z]}{_COMPLEMENTS[y]}-{_COMPLEMENTS[b]}{_COMPLEMENTS[a]}"

    def _strand_by_motif(self, contig: int, spans: list[Span]) -> int | None:
        spans = [(start, stop) for start, stop in spans if stop - start >= SHORTEST_INTRON]
        plus, minus = (
            sum(self._motif(contig, strand, *span) in _SPLICED_MOTIFS for span in spans)
            for strand in (dna.PLUS, dna.MINUS)
        )
        return None if plus == minus else dna.PLUS if plus > minus else dna.MINUS

    def _transcript(self, model: GeneModel) -> Transcript | None:
        contig = self._place(model.contig, model.exons[-1][1], "transcripts")
        if contig is None:
            return None
        if model.strand in dna.STRANDS:
            strand = dna.STRANDS.index(model.strand)
        else:
            inferred = self._strand_by_motif(contig, gaps(model.exons))
            if inferred is None:
                self._left_out["transcripts with no strand and no splice motif to tell it"] += 1
                return None
            strand = inferred
            self._reconciled["Transcripts that took their strand from their splice motifs"] += 1
        transcript = Transcript(contig, strand, model.exons, model.coding)
        if model.coding is None:
            return transcript
        coding = self._frames.open_frame(transcript, model.phase, self._genome.contigs[contig])
        if coding is None:
            self._left_out["the reading frame, but not the introns, of transcripts with an inner stop"] += 1
        return transcript._replace(coding=coding)

    def _junction_reads(self, junctions: list[Junction]) -> dict[Intron, float]:
        """Reads summed over repeated rows. The motif outranks the stated strand, which aligners guess."""
        reads: dict[Intron, float] = {}
        for name, stated, start, stop, count in junctions:
            contig = self._place(name, stop, "junctions")
            if contig is None:
                continue
            strand = self._strand_by_motif(contig, [(start, stop)])
            if strand is None:
                strand = dna.MINUS if stated == "-" else dna.PLUS
            elif dna.STRANDS[strand] != stated:
                self._reconciled["Junctions that took their strand from their splice motif"] += 1
            intron = Intron(contig, strand, start, stop)
            reads[intron] = reads.get(intron, 0) + count
        return reads

    def _supported(self, reads: dict[Intron, float], modelled: set[Intron]) -> set[Intron]:
        """The junctions that add to the gene models, and are not dwarfed by a neighbour."""
        junctions = [junction for junction in reads if junction not in modelled]
        if not junctions:
            return set()
        offsets = list(accumulate((len(codes) + 1 for codes in self._codes), initial=0))
        spans = np.array([(offsets[i.contig] + i.start, offsets[i.contig] + i.stop) for i in junctions])
        counts = np.array([reads[junction] for junction in junctions])
        genes = [
            (offsets[t.contig] + t.exons[0][0], offsets[t.contig] + t.exons[-1][1])
            for t in self._genome.transcripts
        ]
        rival = _strongest_overlap(np.vstack([spans, *genes]), np.append(counts, [np.inf] * len(genes)))
        in_gene = np.isinf(rival[: len(counts)])
        weak = ~in_gene & (counts > 0) & (counts < WEAK_SHARE * rival[: len(counts)])
        self._left_out["junctions inside annotated genes that no transcript uses"] += int(in_gene.sum())
        self._left_out[f"junctions with under {WEAK_SHARE:.0%} of an overlapping one's reads"] += int(
            weak.sum()
        )
        return {junctions[row] for row in np.flatnonzero(~in_gene & ~weak)}

    def _keep_usable(self, introns: list[Intron]) -> None:
        motifs: Counter[str] = Counter()
        for intron in introns:
            if intron.stop - intron.start < SHORTEST_INTRON:
                self._left_out[f"gaps under {SHORTEST_INTRON} bases, too short for an intron"] += 1
                continue
            motif = self._motif(*intron)
            motifs[motif] += 1
            if motif in _USABLE_MOTIFS:
                self._genome.introns.append(intron)
            else:
                self._left_out["introns that are neither GT-AG nor GC-AG"] += 1
        self._genome.motifs = dict(motifs.most_common())

    def _spliced_share(self) -> float:
        motifs = self._genome.motifs
        return sum(motifs.get(motif, 0) for motif in _SPLICED_MOTIFS) / max(1, sum(motifs.values()))

    def _check_fit(self, annotation: Annotation) -> None:
        source, genome = self._source, self._genome
        named = {row.contig for rows in (annotation.transcripts, annotation.junctions) for row in rows}
        if named and named <= self._contigs.missing.keys():
            raise DataError(self._contigs.mismatch(source, self._fasta_name))
        if genome.motifs and self._spliced_share() < _FEWEST_SPLICED:
            raise DataError(
                f"{source} does not fit {self._fasta_name}: only {self._spliced_share():.0%} of its "
                f"{sum(genome.motifs.values()):,} introns have a splice motif such as GT-AG, so there are no "
                "usable introns. It may be for another assembly, or its coordinates may be shifted."
            )
        if not genome.introns:
            cause = (
                f"Left out: {'; '.join(self._counted(self._left_out))}."
                if +self._left_out
                else f"It has {len(genome.transcripts):,} transcripts, none with two exon or CDS rows."
            )
            raise DataError(f"{source} has no usable introns for {genome.organism}. {cause}")

    @staticmethod
    def _counted(counts: Counter[str]) -> list[str]:
        return [f"{what} ({count:,})" for what, count in counts.items() if count]

    def _notes(self, dialect: str) -> Iterator[str]:
        genome, contigs = self._genome, self._contigs
        motifs = listing((f"{count:,} {motif}" for motif, count in genome.motifs.items()), 5)
        yield (
            f"Read {self._source} as {dialect}: {len(genome.transcripts):,} transcripts and "
            f"{len(genome.introns):,} usable introns. Motifs: {motifs}."
        )
        yield from contigs.notes(self._fasta_name)
        if self._spliced_share() < _USUAL_SPLICED:
            yield f"Only {self._spliced_share():.0%} of introns have a splice motif: check the assembly."
        yield from (f"{line}." for line in self._counted(self._reconciled))
        yield from (f"Left out: {line}." for line in self._counted(self._left_out))


def _strongest_overlap(spans: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each span, the greatest strength among the spans that overlap it, itself included."""
    edges, slots = np.unique(spans, return_inverse=True)
    slots = slots.reshape(-1, 2)
    cover = np.zeros(len(edges))
    for row in np.argsort(strengths):
        cover[slots[row, 0] : slots[row, 1]] = strengths[row]
    return np.array([cover[first:last].max(initial=0) for first, last in slots])
