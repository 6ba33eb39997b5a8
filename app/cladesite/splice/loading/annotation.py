"""Placing an annotation of any format on its genome. Every command gets its introns here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.formats.annotation import Annotation, GeneModel, Junction, ProteinAlignment, Span, gaps
from cladesite.formats.contigs import ContigNames
from cladesite.formats.quoting import quoted
from cladesite.splice import dna
from cladesite.splice.loading.genome import Genome, Intron, Transcript
from cladesite.splice.loading.loci import extent_of, split_loci
from cladesite.splice.loading.reading_frames import FrameChecker
from cladesite.splice.spans import strongest_overlap

SHORTEST_INTRON = 10
"""A shorter gap between exons marks a frameshift; the shortest known introns have 15 bases."""
WEAK_SHARE = 0.01
"""A junction with less than this share of the reads of one that it overlaps is splicing noise."""
_TOO_SHORT = f"gaps under {SHORTEST_INTRON} bases, too short for an intron"
_USABLE_MOTIFS = ("GT-AG", "GC-AG")
_SPLICED_MOTIFS = (*_USABLE_MOTIFS, "AT-AC")
_FEWEST_SPLICED = 1 / 3
_USUAL_SPLICED = 0.8
_NOISY_READS = 0.3
"""Scales those two for raw alignments, where each error of a long read beside an intron is a new junction."""
_MOTIFS = (
    [f"{a}{b}-{y}{z}" for a, b, y, z in product("ACGTN", repeat=4)],
    [f"{z}{y}-{b}{a}" for a, b, y, z in product("TGCAN", repeat=4)],
)
"""By strand, then by the forward strand's two bases at each end of the intron."""
_STRAND_OF_ENDS = {
    _MOTIFS[strand].index(motif): strand for strand in (dna.PLUS, dna.MINUS) for motif in _SPLICED_MOTIFS
}
PlacedProtein = tuple[Transcript, ProteinAlignment]


class PlacedAnnotation(NamedTuple):
    """An annotation that has been checked against its genome."""

    genes: list[tuple[str, Transcript]]
    """Each transcript, after the name of its gene."""
    reads: dict[Intron, float]
    """Every junction on the genome, trusted or not, with its read count."""
    introns: list[Intron]
    """The distinct GT-AG and GC-AG introns that passed the checks, sorted."""
    motifs: dict[str, int]
    notes: list[str]


def place_annotation(
    annotation: Annotation,
    fasta_name: str,
    names: Sequence[str],
    contigs: Sequence[np.ndarray],
    genetic_code: int | None = None,
) -> PlacedAnnotation:
    """`names` and `contigs` are the FASTA's. With no genetic code, coding spans are dropped."""
    return _Placer(annotation.source, fasta_name, names, contigs, genetic_code).place(annotation)


def place_introns(
    annotation: Annotation, genome: Genome, with_unsure: bool = False
) -> tuple[dict[Intron, float], list[str]]:
    """Every intron with its reads, however few and whatever its motif, and notes. A transcript's has 0."""
    return _placer_on(genome, annotation.source).place_introns(annotation, with_unsure)


def place_proteins(annotation: Annotation, genome: Genome) -> tuple[list[PlacedProtein], list[str]]:
    """The annotation's aligned proteins, and notes."""
    return _placer_on(genome, annotation.source).place_proteins(annotation)


def trusted_introns(genome: Genome, reads: Mapping[Intron, float]) -> list[Intron]:
    """Those of the junctions that training may learn from, sorted."""
    return _placer_on(genome, "").trusted(reads)


def _placer_on(genome: Genome, source: str) -> "_Placer":
    return _Placer(source, genome.source, genome.names, genome.contigs, None)


def introns_of(transcript: Transcript) -> Iterator[Intron]:
    for start, stop in gaps(transcript.exons):
        yield Intron(transcript.contig, transcript.strand, start, stop)


def motif_of(intron: Intron, contigs: Sequence[np.ndarray]) -> str:
    """Such as GT-AG."""
    return _MOTIFS[intron.strand][_ends(contigs[intron.contig].data, intron.start, intron.stop)]


def _ends(codes: memoryview, start: int, stop: int) -> int:
    if stop - start < 2:
        return len(_MOTIFS[0]) - 1
    return 125 * codes[start] + 25 * codes[start + 1] + 5 * codes[stop - 2] + codes[stop - 1]


class _Placer:
    """Places an annotation on a genome, and counts all that does not fit."""

    def __init__(
        self,
        source: str,
        fasta_name: str,
        names: Sequence[str],
        contigs: Sequence[np.ndarray],
        genetic_code: int | None,
    ) -> None:
        self._source, self._fasta_name = source, fasta_name
        self._names, self._contigs = ContigNames(names), contigs
        self._codes = [contig.data for contig in contigs]
        self._frames = None if genetic_code is None else FrameChecker(genetic_code)
        self._motifs: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._corrected: Counter[str] = Counter()
        self._reused_ids: list[str] = []

    def place(self, annotation: Annotation) -> PlacedAnnotation:
        self._left_out.update(annotation.left_out)
        self._left_out[annotation.why_unsure] += len(annotation.unsure)
        self._reused_ids += annotation.reused_ids
        genes = list(self._genes(annotation.transcripts))
        transcripts = dict.fromkeys(transcript for _, transcript in genes)
        listed = {intron for transcript in transcripts for intron in introns_of(transcript)}
        reads = self._junction_reads(annotation.junctions, annotation.from_reads)
        novel = {junction: count for junction, count in reads.items() if junction not in listed}
        introns = self._usable(sorted(listed | self._supported(novel, list(transcripts))))
        self._check_fit(annotation, bool(introns or genes))
        found = f"{len(transcripts):,} transcripts" if transcripts else f"{len(reads):,} junctions"
        notes = list(self._notes(annotation, f"{found} and {len(introns):,} usable introns"))
        return PlacedAnnotation(genes, reads, introns, dict(self._motifs.most_common()), notes)

    def place_introns(
        self, annotation: Annotation, with_unsure: bool
    ) -> tuple[dict[Intron, float], list[str]]:
        self._left_out.update(annotation.left_out)
        self._left_out[annotation.why_unsure] += 0 if with_unsure else len(annotation.unsure)
        self._reused_ids += annotation.reused_ids
        spaces = {
            gap for _, transcript in self._genes(annotation.transcripts) for gap in introns_of(transcript)
        }
        reads = {gap: 0.0 for gap in sorted(spaces) if gap.stop - gap.start >= SHORTEST_INTRON}
        self._left_out[_TOO_SHORT] += len(spaces) - len(reads)
        junctions = annotation.junctions + (annotation.unsure if with_unsure else [])
        reads |= self._junction_reads(junctions, annotation.from_reads)
        self._count_motifs(reads)
        self._check_fit(annotation, bool(reads))
        return reads, list(self._notes(annotation, f"{len(reads):,} introns"))

    def trusted(self, reads: Mapping[Intron, float]) -> list[Intron]:
        return self._usable(sorted(self._supported(reads, [])))

    def _count_motifs(self, introns: Iterable[Intron]) -> None:
        self._motifs.update(motif for intron in introns if "N" not in (motif := self._motif(*intron)))

    def place_proteins(self, annotation: Annotation) -> tuple[list[PlacedProtein], list[str]]:
        self._left_out.update(annotation.left_out)
        others = len(annotation.transcripts) - len(annotation.proteins)
        self._left_out["transcripts with no Identity and Target"] += others
        proteins = [
            (transcript, alignment)
            for alignment in annotation.proteins
            if (transcript := self._transcript(alignment.model))
        ]
        introns = {intron for transcript, _ in proteins for intron in introns_of(transcript)}
        self._count_motifs(sorted(introns))
        self._check_fit(annotation, bool(proteins))
        return proteins, list(self._notes(annotation, f"{len(proteins):,} aligned proteins"))

    def _contig(self, name: str, stop: int, what: str) -> int | None:
        contig = self._names.find(name)
        if contig is None:
            self._left_out[f"{what} on contigs that {self._fasta_name} lacks"] += 1
        elif stop > len(self._codes[contig]):
            self._left_out[f"{what} that run past the end of their contig"] += 1
            return None
        return contig

    def _motif(self, contig: int, strand: int, start: int, stop: int) -> str:
        return _MOTIFS[strand][_ends(self._codes[contig], start, stop)]

    def _strand_of(self, contig: int, start: int, stop: int) -> int | None:
        long_enough = stop - start >= SHORTEST_INTRON
        return _STRAND_OF_ENDS.get(_ends(self._codes[contig], start, stop)) if long_enough else None

    def _strand_by_motif(self, contig: int, spans: list[Span]) -> int | None:
        strands = [self._strand_of(contig, *span) for span in spans]
        plus, minus = strands.count(dna.PLUS), strands.count(dna.MINUS)
        return None if plus == minus else dna.PLUS if plus > minus else dna.MINUS

    def _genes(self, models: list[GeneModel]) -> Iterator[tuple[str, Transcript]]:
        placed = [(model, transcript) for model in models if (transcript := self._transcript(model))]
        extents = sorted({(extent_of(transcript), model.gene) for model, transcript in placed})
        for model, whole in placed:
            loci = split_loci(model.gene, whole, self._odd_gaps(whole), self._contigs[whole.contig], extents)
            self._reused_ids += [model.gene] * (len(loci) > 1)
            for number, locus in enumerate(loci if whole.strand == dna.PLUS else loci[::-1]):
                yield model.gene, self._in_frame(locus, 0 if number else model.phase)

    def _odd_gaps(self, transcript: Transcript) -> list[Intron]:
        long = (gap for gap in introns_of(transcript) if gap.stop - gap.start >= SHORTEST_INTRON)
        return [gap for gap in long if (m := self._motif(*gap)) not in _SPLICED_MOTIFS and "N" not in m]

    def _transcript(self, model: GeneModel) -> Transcript | None:
        contig = self._contig(model.contig, model.exons[-1][1], "transcripts")
        if contig is None:
            return None
        if model.strand in dna.STRANDS:
            return Transcript(contig, dna.STRANDS.index(model.strand), model.exons, model.coding)
        strand = self._strand_by_motif(contig, gaps(model.exons))
        if strand is None:
            self._left_out["transcripts with no strand and no splice motif to tell it"] += 1
            return None
        self._corrected["Transcripts that took their strand from their splice motifs"] += 1
        return Transcript(contig, strand, model.exons, model.coding)

    def _in_frame(self, transcript: Transcript, phase: int) -> Transcript:
        if transcript.coding is None or self._frames is None:
            return transcript._replace(coding=None)
        coding = self._frames.open_frame(transcript, phase, self._contigs[transcript.contig])
        if coding is None:
            self._left_out["the reading frame, but not the introns, of transcripts with an inner stop"] += 1
        return transcript._replace(coding=coding)

    def _junction_reads(self, junctions: list[Junction], from_reads: bool) -> dict[Intron, float]:
        """Reads summed over repeated rows. The motif outranks the stated strand, which aligners guess."""
        reads: dict[Intron, float] = {}
        for name, stated, start, stop, count in junctions:
            contig = self._contig(name, stop, "junctions")
            if contig is None:
                continue
            strand = self._strand_of(contig, start, stop)
            if strand is None:
                strand = dna.MINUS if stated == "-" else dna.PLUS
            elif dna.STRANDS[strand] != stated and not from_reads:
                self._corrected["Junctions that took their strand from their splice motif"] += 1
            intron = Intron(contig, strand, start, stop)
            reads[intron] = reads.get(intron, 0) + count
        return reads

    def _supported(self, reads: Mapping[Intron, float], transcripts: list[Transcript]) -> set[Intron]:
        """The junctions that no gene, and no far stronger junction, overlaps on their own strand."""
        if not reads:
            return set()
        junctions, counts = list(reads), np.array(list(reads.values()))
        rows = np.array([*junctions, *map(extent_of, transcripts)])
        # All contigs on one line, and the minus strand after the plus strand.
        offsets = np.array(list(accumulate((len(codes) + 1 for codes in self._codes), initial=0)))
        spans = rows[:, 2:] + (offsets[rows[:, 0]] + offsets[-1] * rows[:, 1])[:, None]
        rival = strongest_overlap(spans[: len(counts)], spans, np.append(counts, [np.inf] * len(transcripts)))
        in_gene = np.isinf(rival)
        weak = ~in_gene & (counts > 0) & (counts < WEAK_SHARE * rival)
        self._left_out["junctions inside annotated genes that no transcript uses"] += int(in_gene.sum())
        self._left_out[f"junctions with under {WEAK_SHARE:.0%} of an overlapping one's reads"] += int(
            weak.sum()
        )
        return {junctions[row] for row in np.flatnonzero(~in_gene & ~weak)}

    def _usable(self, introns: list[Intron]) -> list[Intron]:
        usable = []
        for intron in introns:
            if intron.stop - intron.start < SHORTEST_INTRON:
                self._left_out[_TOO_SHORT] += 1
            elif "N" in (motif := self._motif(*intron)):
                self._left_out["introns with N at an end, as in a hard-masked genome"] += 1
            else:
                self._motifs[motif] += 1
                if motif in _USABLE_MOTIFS:
                    usable.append(intron)
                else:
                    self._left_out["introns that are neither GT-AG nor GC-AG"] += 1
        return usable

    def _spliced_share(self) -> float:
        total = self._motifs.total()
        return sum(self._motifs[motif] for motif in _SPLICED_MOTIFS) / total if total else 1

    def _check_fit(self, annotation: Annotation, any_left: bool) -> None:
        named = {row.contig for rows in (annotation.transcripts, annotation.junctions) for row in rows}
        if named and named <= self._names.missing.keys():
            raise DataError(self._names.mismatch(self._source, self._fasta_name))
        if self._spliced_share() < _FEWEST_SPLICED * _leniency(annotation):
            raise DataError(
                f"{self._source} does not fit {self._fasta_name}: only {self._spliced_share():.0%} of its "
                f"{self._motifs.total():,} introns have a splice motif such as GT-AG, so there are no "
                "usable introns. It may be for another assembly, or its coordinates or strands may be wrong."
            )
        if not any_left:
            left_out = "; ".join(_counted(self._left_out))
            bare = (
                "No transcript has an intron."
                if annotation.transcripts
                else "It has no exon, CDS or intron rows."
            )
            cause = f"Left out: {left_out}." if left_out else bare
            raise DataError(f"{self._source} has no usable introns or transcripts. {cause}")

    def _notes(self, annotation: Annotation, found: str) -> Iterator[str]:
        motifs = listing((f"{count:,} {motif}" for motif, count in self._motifs.most_common()), 5)
        yield f"Read {self._source} as {annotation.dialect}: {found}. Motifs: {motifs or 'none'}."
        yield from self._names.notes(self._fasta_name)
        if self._spliced_share() < _USUAL_SPLICED * _leniency(annotation):
            yield f"Only {self._spliced_share():.0%} of introns have a splice motif: check the assembly."
        if self._reused_ids:
            ids = listing(map(quoted, self._reused_ids), 5)
            yield f"Ids that name more than one locus, each read as a transcript of its own: {ids}."
        yield from (f"{line}." for line in _counted(self._corrected))
        yield from (f"Left out: {line}." for line in _counted(self._left_out))


def _leniency(annotation: Annotation) -> float:
    return _NOISY_READS if annotation.from_reads else 1


def _counted(counts: Counter[str]) -> list[str]:
    return [f"{what} ({count:,})" for what, count in counts.items() if count]
