"""Finding splice sites: in a FASTA file, or in the sequences of a request."""

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from cladesite.errors import DataError, LimitError
from cladesite.progress import Progress
from cladesite.services.models import Models
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES, Sequence, Served, Serving, read_sequences
from cladesite.services.splice_training import SiteKind
from cladesite.services.tasks import InputFile, Options, Outcome, OutputTask, Threads
from cladesite.splice.outputs import FILE_NAMES, ScanFormat

if TYPE_CHECKING:
    from cladesite.splice.outputs.counting import ScanCounter
    from cladesite.splice.scanning.scanner import Scanner
    from cladesite.splice.scanning.sites import ScanBatch

Strand = Literal["+", "-"]
USUAL_THRESHOLD = 0.05
MOST_SITES_IN_AN_ANSWER = 5_000_000
MOST_EXPLANATIONS = 100
_LONGEST_NAME = 100


class ScanOptions(Serving):
    min_probability: float | None = Field(
        None,
        ge=0,
        le=1,
        description="0 lists every candidate. By default 0.05; for spsc, all that aligners use.",
    )
    no_context: bool = Field(False, description="Use the site models alone.")
    strand: Strand | None = Field(None, description="List one strand only.")
    site_kind: SiteKind | None = Field(None, description="List one kind of site only.")

    def threshold(self, format: str, scanner: "Scanner") -> float:
        from cladesite.splice.outputs.text import lowest_useful_spsc

        if self.min_probability is not None:
            return self.min_probability
        return lowest_useful_spsc(scanner.base_rate) if format == "spsc" else USUAL_THRESHOLD


class Scan(ScanOptions, OutputTask):
    """List the splice sites of a FASTA file."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"kind": "scan", "fasta": "new/Beta_nova.fa"}]})

    kind: Literal["scan"] = "scan"
    fasta: InputFile
    format: ScanFormat = "tsv"
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return FILE_NAMES[self.format]

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.formats.fasta import read_dna
        from cladesite.splice.dna import encode
        from cladesite.splice.loading.sampling import PeekedRecords
        from cladesite.splice.outputs.counting import ScanCounter
        from cladesite.splice.outputs.writing import write_scan

        counter = ScanCounter(self.strand, self.site_kind, progress)
        records = PeekedRecords(read_dna(self.fasta, counter.reading))
        served = self.serve(models, lambda: list(map(encode, records.sample())), not self.no_context)
        scanner = served.scanner
        threshold = self.threshold(self.format, scanner)
        batches = scanner.scan(counter.records(records), threshold, self.format == "introns", self.threads)
        write_scan(counter.batches(batches), self.format, output, scanner.base_rate)
        return served.outcome(counter.notes(threshold), counts=dict(counter.counts))


class SiteReference(Options):
    id: str | None = Field(None, max_length=1000, description="The sequence; by default the first.")
    position: int = Field(ge=1, lt=2**40)
    strand: Strand
    kind: SiteKind


class SpliceQuery(ScanOptions):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"organism": "Homo sapiens", "sequences": EXAMPLE_SEQUENCES}]}
    )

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
    ) -> tuple[Served, "list[ScanBatch]"]:
        from cladesite.splice.dna import encode
        from cladesite.splice.loading.sampling import spread_sample
        from cladesite.splice.outputs.counting import ScanCounter

        served = self.serve(
            models, lambda: list(map(encode, spread_sample(list(records.values())))), not self.no_context
        )
        found = served.scanner.scan(records.items(), self.threshold(self.format, served.scanner), introns, 1)
        return served, list(_within_limit(ScanCounter(self.strand, self.site_kind), found))

    def _to_explain(self, batches: "list[ScanBatch]") -> list[SiteReference]:
        from cladesite.splice.outputs.counting import likeliest_sites

        if self.explain is not True:
            return self.explain or []
        return [
            SiteReference.model_validate(dict(zip(SiteReference.model_fields, site, strict=True)))
            for site in likeliest_sites(batches, MOST_EXPLANATIONS)
        ]


def _within_limit(counter: "ScanCounter", batches: "Iterable[ScanBatch]") -> "Iterator[ScanBatch]":
    for batch in counter.batches(batches):
        if counter.rows > MOST_SITES_IN_AN_ANSWER:
            raise LimitError(
                f"The answer would list over {MOST_SITES_IN_AN_ANSWER:,} sites. "
                "Raise min_probability, or submit a scan job."
            )
        yield batch


def _explanations(scanner: "Scanner", sites: list[SiteReference], letters: bytes) -> list[dict[str, Any]]:
    from cladesite.splice.dna import KINDS, STRANDS
    from cladesite.splice.scanning.explanation import explain

    places = [(site.position, STRANDS.index(site.strand), KINDS.index(site.kind)) for site in sites]
    reasons = explain(scanner, letters, places)
    return [site.model_dump(exclude={"id"}) | own for site, own in zip(sites, reasons, strict=True)]
