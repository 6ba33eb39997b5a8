"""The effect of variants on splice sites: of a VCF file, or of the variants of a request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import Field

from cladesite.errors import DataError
from cladesite.options import InputFile, Option, Options, Threads, examples
from cladesite.progress import Progress, portion
from cladesite.services.splice_scan import Strand
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES, Sequence, Served, Serving, read_sequences
from cladesite.services.tasks import Outcome, OutputTask

if TYPE_CHECKING:
    from cladesite.services.models import Models
    from cladesite.splice.variants.genes import GeneIndex
    from cladesite.splice.variants.reference import Reference

_ENOUGH_TO_JUDGE = 50
"""From this many alleles on, a majority that contradicts the genome means the wrong genome."""
_READING = 0.3


class VariantOptions(Serving):
    distance: Annotated[int, Field(ge=0, le=5000), Option("How far from a variant to look for sites.")] = 50

    def serve_genome(self, models: Models, reference: Reference) -> Served:
        from cladesite.splice.loading.sampling import spread_sample

        return self.serve(models, lambda: spread_sample(reference.contigs), True)


class Variants(VariantOptions, OutputTask):
    """Score a VCF's alleles for the gain and loss of splice sites."""

    model_config = examples({"kind": "variants", "vcf": "new/variants.vcf", "genome": "new/Beta_nova.fa"})

    kind: Literal["variants"] = "variants"
    vcf: Annotated[InputFile, Option("May be compressed; - is standard input.", "VCF", positional=True)]
    genome: Annotated[InputFile, Option("The assembly that the VCF was called on.", "FASTA")]
    annotation: Annotated[InputFile | None, Option("Gives each variant its genes and their strands.")] = None
    format: Annotated[Literal["vcf", "tsv"], Option("Of the output.")] = "vcf"
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return f"variants.{self.format}"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.formats.fasta import read_dna
        from cladesite.formats.opening import KEEP_BYTES
        from cladesite.formats.vcf import read_vcf
        from cladesite.splice.variants.annotating import VcfAnnotator
        from cladesite.splice.variants.effects import AlleleScorer
        from cladesite.splice.variants.reference import Reference

        models.splice(self.model)  # An unknown model is refused before a whole genome is read.
        records = read_dna(self.genome, portion(progress, 0, _READING))
        reference = Reference((record.name, record.letters) for record in records)
        served = self.serve_genome(models, reference)
        genes, notes = self._genes(reference)
        scorer = AlleleScorer(served.scanner, reference, self.distance, genes)
        annotator = VcfAnnotator(scorer, self.threads)
        vcf = read_vcf(self.vcf, portion(progress, _READING, 1))
        source = f"{served.version}, node {served.scanner.node}, distance {self.distance}"
        texts = annotator.as_vcf(vcf, source) if self.format == "vcf" else annotator.as_table(vcf)
        held = next(texts)  # Writing stays a batch behind, so that a short run that fails writes nothing.
        for number, text in enumerate(texts):
            self._check_assembly(annotator.reasons)
            if number:
                output.write(held.encode(errors=KEEP_BYTES))
            held = text if number else held + text
        self._check_any_scored(annotator.reasons, reference)
        output.write(held.encode(errors=KEEP_BYTES))
        notes += [f"Left out of {self.vcf.name}: {what}." for what in vcf.left_out]
        notes += [*reference.names.notes(self.genome.name), *_summary(annotator.reasons)]
        return served.outcome(
            notes, counts={reason or "scored": n for reason, n in annotator.reasons.items()}
        )

    def _genes(self, reference: Reference) -> tuple[GeneIndex | None, list[str]]:
        from cladesite.formats.annotation import read_annotation
        from cladesite.splice.loading.annotation import place_annotation
        from cladesite.splice.variants.genes import GeneIndex

        if self.annotation is None:
            return None, []
        placed = place_annotation(
            read_annotation(self.annotation), self.genome.name, reference.contig_names, reference.contigs
        )
        return GeneIndex(placed, reference, self.distance), placed.notes

    def _check_assembly(self, reasons: Counter[str]) -> None:
        from cladesite.splice.variants.effects import REF_MISMATCH

        if reasons[REF_MISMATCH] >= max(_ENOUGH_TO_JUDGE, reasons[""]):
            raise DataError(
                f"{self.vcf.name} does not fit {self.genome.name}: REF differs from the genome for "
                f"{reasons[REF_MISMATCH]:,} of the first {reasons.total():,} alleles. "
                "It may be for another assembly."
            )

    def _check_any_scored(self, reasons: Counter[str], reference: Reference) -> None:
        from cladesite.splice.variants.effects import REF_MISMATCH, UNKNOWN_CONTIG

        if not reasons:
            raise DataError(f"{self.vcf.name} has a header but no variants.")
        if reasons[UNKNOWN_CONTIG] == reasons.total():
            raise DataError(reference.names.mismatch(self.vcf.name, self.genome.name))
        if not reasons[""]:
            advice = " It may be for another assembly." if reasons[REF_MISMATCH] else ""
            raise DataError(f"{self.vcf.name}: {' '.join(_summary(reasons))}{advice}")


def _summary(reasons: Counter[str]) -> Iterator[str]:
    yield f"Scored {reasons['']:,} of {reasons.total():,} alleles."
    if unscored := [f"{reason} ({count:,})" for reason, count in reasons.most_common() if reason]:
        yield f"Not scored: {', '.join(unscored)}."


class Variant(Options):
    id: str | None = Field(None, max_length=1000)
    sequence: str | None = Field(None, max_length=1000, description="A sequence's id; by default the first.")
    position: int = Field(ge=0, lt=2**40, description="Of the first base of ref, from 1, as in VCF.")
    ref: str = Field(max_length=100_000)
    alt: str = Field(max_length=100_000, description="One allele.")
    strand: Strand | None = Field(None, description="Of the gene. By default, the larger change of the two.")


class VariantQuery(VariantOptions):
    model_config = examples(
        {
            "organism": "Homo sapiens",
            "sequences": EXAMPLE_SEQUENCES,
            "variants": [{"id": "IVS1+1", "sequence": "HBB", "position": 93, "ref": "G", "alt": "A"}],
        }
    )

    sequences: list[Sequence] = Field(min_length=1, max_length=100_000)
    variants: list[Variant] = Field(min_length=1, max_length=100_000)

    def answer(self, models: Models) -> dict[str, Any]:
        from cladesite.splice.variants.annotating import describe_alleles
        from cladesite.splice.variants.effects import AlleleScorer
        from cladesite.splice.variants.reference import Reference

        records = read_sequences(self.sequences)
        reference = Reference(records.items())
        served = self.serve_genome(models, reference)
        first = next(iter(records))
        alleles = [(v.sequence or first, v.position, v.ref, v.alt) for v in self.variants]
        strands = [variant.strand for variant in self.variants]
        described = describe_alleles(AlleleScorer(served.scanner, reference, self.distance), alleles, strands)
        results = [
            {"id": variant.id, **fields} for variant, fields in zip(self.variants, described, strict=True)
        ]
        return served.answer(_summary(Counter(result["reason"] or "" for result in results)), results=results)
