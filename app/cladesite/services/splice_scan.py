"""Finding splice sites: in a FASTA file, or in the sequences of a request."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, Self

from pydantic import Field, model_validator

from cladesite.errors import DataError, LimitError
from cladesite.options import InputFile, InputFiles, Option, Options, Threads, examples
from cladesite.progress import Progress, portion
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES, Sequence, Served, Serving, read_sequences
from cladesite.services.splice_training import NoContext, SiteKind
from cladesite.services.tasks import Outcome, OutputTask
from cladesite.splice.outputs import FILE_NAMES, ScanFormat

if TYPE_CHECKING:
    from cladesite.services.models import Models
    from cladesite.splice.outputs.counting import ScanCounter
    from cladesite.splice.scanning.blocks import Letters
    from cladesite.splice.scanning.scanner import Scanner
    from cladesite.splice.scanning.sites import ScanBatch
    from cladesite.splice.scanning.support import Support

Strand = Literal["+", "-"]
GeneticCode = Annotated[
    int | None, Field(ge=1, le=99), Option("The number of an NCBI translation table. By default, the node's.")
]
Junctions = Annotated[InputFiles, Option("RNA-seq: SAM, BAM or CRAM, or a file of junctions.")]
USUAL_THRESHOLD = 0.05
MOST_SITES_IN_AN_ANSWER = 5_000_000
MOST_EXPLANATIONS = 100
_LONGEST_NAME = 100
_READING_GENOME, _READING_ALL = 0.05, 0.2
"""Shares of the progress, when there are junctions."""


class ServingWithCode(Serving):
    genetic_code: GeneticCode = None

    @property
    def given_code(self) -> int | None:
        return self.genetic_code


class ScanOptions(ServingWithCode):
    min_probability: Annotated[
        float | None,
        Field(ge=0, le=1),
        Option("0 lists every candidate. By default 0.05; for spsc, all that aligners use.", "P"),
    ] = None
    no_context: NoContext = False
    strand: Annotated[Strand | None, Option("List one strand only.")] = None
    site_kind: Annotated[SiteKind | None, Option("List one kind of site only.", flag="--kind")] = None

    def threshold(self, format: str, scanner: Scanner) -> float:
        from cladesite.splice.outputs.text import lowest_useful_spsc

        if self.min_probability is not None:
            return self.min_probability
        return lowest_useful_spsc(scanner.base_rate) if format == "spsc" else USUAL_THRESHOLD


class Scan(ScanOptions, OutputTask):
    """List the splice sites of a FASTA file."""

    model_config = examples({"kind": "scan", "fasta": "new/Beta_nova.fa"})

    kind: Literal["scan"] = "scan"
    fasta: Annotated[InputFile, Option("May be compressed; - is standard input.", "FASTA", positional=True)]
    junctions: Junctions = Field([])
    format: Annotated[ScanFormat, Option("Of the output.")] = "tsv"
    hints_config: Annotated[
        bool,
        Option("AUGUSTUS's config for hints. By default, the command's output + .cfg.", output="hints.cfg"),
    ] = False
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return FILE_NAMES[self.format]

    def write(
        self, output: BinaryIO, models: Models, progress: Progress, hints_config: BinaryIO | None = None
    ) -> Outcome:
        from cladesite.formats.fasta import read_dna
        from cladesite.splice.loading.sampling import PeekedRecords
        from cladesite.splice.outputs import augustus
        from cladesite.splice.outputs.counting import ScanCounter
        from cladesite.splice.outputs.writing import write_scan

        scanning = portion(progress, _READING_ALL, 1) if self.junctions else progress
        counter = ScanCounter(self.strand, self.site_kind, scanning)
        if self.junctions:
            served, records, support, notes = self._with_junctions(models, counter, progress)
        else:
            reading = read_dna(self.fasta, counter.reading)
            peeked = PeekedRecords(lambda: read_dna(self.fasta), reading, twice=self.fasta.is_file())
            served = self.serve(models, lambda: peeked.sample(whole=not self.organism), not self.no_context)
            records, support, notes = counter.records(peeked), None, []
        scanner = served.scanner
        threshold = self.threshold(self.format, scanner)
        batches = scanner.scan(records, threshold, self.format == "introns", self.threads, support)
        write_scan(counter.batches(batches), self.format, output, scanner.base_rate)
        if hints_config:
            hints_config.write(augustus.hints_config().encode())
        return served.outcome([*notes, *counter.notes(threshold)], counts=dict(counter.counts))

    def _with_junctions(
        self, models: Models, counter: ScanCounter, progress: Progress
    ) -> tuple[Served, Iterator[tuple[str, Letters]], Support | None, list[str]]:
        """Junctions are checked against the whole genome, which is therefore read first."""
        from cladesite.splice.genes.junctions import junction_support
        from cladesite.splice.loading import load_genome
        from cladesite.splice.loading.evidence import load_evidence
        from cladesite.splice.loading.sampling import spread_sample

        genome = load_genome("", self.fasta, progress=portion(progress, 0, _READING_GENOME))
        served = self.serve(models, lambda: spread_sample(genome.contigs), not self.no_context)
        reading = portion(progress, _READING_GENOME, _READING_ALL)
        evidence, notes = load_evidence(genome, self.junctions, progress=reading)
        support = junction_support(served.scanner, genome.contigs, evidence.reads)
        return served, counter.contigs(genome), support, notes


class SiteReference(Options):
    id: str | None = Field(None, max_length=1000, description="The sequence; by default the first.")
    position: int = Field(ge=1, lt=2**40)
    strand: Strand
    kind: SiteKind


class SpliceQuery(ScanOptions):
    model_config = examples({"organism": "Homo sapiens", "sequences": EXAMPLE_SEQUENCES})

    sequences: list[Sequence] = Field(min_length=1, max_length=100_000)
    introns: bool = Field(False, description="Also pair donors with acceptors.")
    explain: bool | list[SiteReference] = Field(
        False, description=f"The sites to explain, or true for the {MOST_EXPLANATIONS} likeliest."
    )
    format: Literal["json"] | ScanFormat = Field("json", description="Any other answers with a file.")

    @model_validator(mode="after")
    def _check_extras(self) -> Self:
        if self.format != "json" and (self.explain or self.introns):
            raise ValueError("Explanations and a list of introns come only in the json format.")
        if isinstance(self.explain, list) and len(self.explain) > MOST_EXPLANATIONS:
            raise ValueError(f"A request can explain up to {MOST_EXPLANATIONS} sites.")
        return self

    def answer(self, models: Models) -> dict[str, Any]:
        """The answer as JSON values; each list of sites is ready text."""
        from cladesite.splice.outputs.json import JsonLists

        records = read_sequences(self.sequences)
        served, batches = self._scan(models, records, self.introns)
        lists = JsonLists(batches)
        keys = ["sites", "introns"] if self.introns else ["sites"]
        results: dict[str, dict[str, Any]] = {
            name: {"id": name, **{key: lists.take(key, number) for key in keys}}
            for number, name in enumerate(records)
        }
        wanted: dict[str, list[SiteReference]] = {}
        for site in self._to_explain(batches):
            wanted.setdefault(site.id or next(iter(records)), []).append(site)
        for name, sites in wanted.items():
            if name not in records:
                raise DataError(f"There is no sequence {name!r} to explain a site of.")
            results[name]["explanations"] = _explanations(served.scanner, sites, records[name])
        return served.answer(results=list(results.values()))

    def download(self, models: Models) -> tuple[bytes, Served]:
        from cladesite.splice.outputs.writing import write_scan

        assert self.format != "json"
        records = read_sequences(self.sequences)
        for name in records:
            if name.split() != [name] or not name.isprintable() or len(name) > _LONGEST_NAME:
                raise DataError(
                    f"In a file, the id {name!r} must be one word of up to {_LONGEST_NAME} letters."
                )
        served, batches = self._scan(models, records, self.format == "introns")
        file = io.BytesIO()
        write_scan(batches, self.format, file, served.scanner.base_rate)
        return file.getvalue(), served

    def _scan(
        self, models: Models, records: dict[str, bytes], introns: bool
    ) -> tuple[Served, list[ScanBatch]]:
        from cladesite.splice.loading.sampling import spread_sample
        from cladesite.splice.outputs.counting import ScanCounter

        served = self.serve(models, lambda: spread_sample(records.values()), not self.no_context)
        found = served.scanner.scan(records.items(), self.threshold(self.format, served.scanner), introns, 1)
        return served, list(_within_limit(ScanCounter(self.strand, self.site_kind), found))

    def _to_explain(self, batches: list[ScanBatch]) -> list[SiteReference]:
        from cladesite.splice.outputs.counting import likeliest_sites

        if self.explain is not True:
            return self.explain or []
        return [
            SiteReference.model_validate(dict(zip(SiteReference.model_fields, site, strict=True)))
            for site in likeliest_sites(batches, MOST_EXPLANATIONS)
        ]


def _within_limit(counter: ScanCounter, batches: Iterable[ScanBatch]) -> Iterator[ScanBatch]:
    for batch in counter.batches(batches):
        if counter.rows > MOST_SITES_IN_AN_ANSWER:
            raise LimitError(
                f"The answer would list over {MOST_SITES_IN_AN_ANSWER:,} sites. "
                "Raise min_probability, or submit a scan job."
            )
        yield batch


def _explanations(scanner: Scanner, sites: list[SiteReference], letters: bytes) -> list[dict[str, Any]]:
    from cladesite.splice.dna import KINDS, STRANDS
    from cladesite.splice.scanning.explanation import explain

    places = [(site.position, STRANDS.index(site.strand), KINDS.index(site.kind)) for site in sites]
    reasons = explain(scanner, letters, places)
    return [site.model_dump(exclude={"id"}) | own for site, own in zip(sites, reasons, strict=True)]
