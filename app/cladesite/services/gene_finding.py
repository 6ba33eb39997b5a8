"""Finding genes: in a genome's FASTA file, or in the sequences of a request."""

from __future__ import annotations

import io
from collections.abc import Sequence as Many
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import Field

from cladesite.options import InputFile, InputFiles, Option, Threads, examples
from cladesite.progress import Progress, portion, silent
from cladesite.services.splice_scan import Junctions, ServingWithCode
from cladesite.services.splice_serving import EXAMPLE_SEQUENCES, Sequence, Served, read_sequences
from cladesite.services.tasks import Outcome, OutputTask
from cladesite.splice.outputs import GeneFormat

if TYPE_CHECKING:
    from cladesite.services.models import Models
    from cladesite.splice.annotating.genes import AnnotatedGenome
    from cladesite.splice.loading.genome import Genome

_READING, _LOCALIZING = 0.05, 0.3
"""Shares of the progress."""


class GeneOptions(ServingWithCode):
    no_adapt: Annotated[bool, Option("Use the model as it is, without first learning this genome.")] = False

    def annotate(
        self,
        models: Models,
        genome: Genome,
        junctions: Many[Path] = (),
        alignments: Many[Path] = (),
        threads: int | None = 1,
        progress: Progress = silent,
    ) -> tuple[Served, AnnotatedGenome]:
        from cladesite.splice.annotating.genes import annotate_genome
        from cladesite.splice.loading.sampling import spread_sample

        model = models.splice(self.model).model
        served = self.serve(models, partial(spread_sample, genome.contigs), context=True)
        return served, annotate_genome(
            model,
            genome,
            junctions,
            alignments,
            node=served.scanner.node,
            adapt=not self.no_adapt,
            genetic_code=served.genetic_code,
            threads=threads,
            progress=progress,
        )


class Annotate(GeneOptions, OutputTask):
    """Find a genome's protein-coding genes, their proteins and where in the cell those go."""

    model_config = examples(
        {"kind": "annotate", "genome": "new/Beta_nova.fa", "no_adapt": True, "proteins": True}
    )
    model_kind = "splice"

    kind: Literal["annotate"] = "annotate"
    genome: Annotated[InputFile, Option("The assembly, as FASTA.", "GENOME", positional=True)]
    junctions: Junctions = Field([])
    alignments: Annotated[InputFiles, Option("A relative's proteins, from miniprot --gff.")] = Field([])
    format: Annotated[GeneFormat, Option("Of the gene models.")] = "gff3"
    proteins: Annotated[bool, Option("Also write the proteins.", "FASTA", output="proteins.fa")] = False
    cds: Annotated[bool, Option("Also write the coding sequences.", "FASTA", output="cds.fa")] = False
    locations: Annotated[
        bool, Option("Also write localize's table for the proteins.", "TSV", output="locations.tsv")
    ] = False
    report: Annotated[bool, Option("Also write a page about the run.", "HTML", output="report.html")] = False
    save_as: Annotated[str | None, Option("Store the adapted model under this name.", "NAME")] = None
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return f"genes.{self.format}"

    def write(
        self,
        output: BinaryIO,
        models: Models,
        progress: Progress,
        proteins: BinaryIO | None = None,
        cds: BinaryIO | None = None,
        locations: BinaryIO | None = None,
        report: BinaryIO | None = None,
    ) -> Outcome:
        from cladesite.splice.loading import load_genome

        models.splice(self.model)  # A mistyped name should not wait for a large genome.
        genome = load_genome(self.organism or "", self.genome, progress=portion(progress, 0, _READING))
        found = 1 - _LOCALIZING * bool(locations or report)
        finding = portion(progress, _READING, found)
        served, genes = self.annotate(models, genome, self.junctions, self.alignments, self.threads, finding)
        notes = [*genes.notes, genes.summary()]

        table = b""
        if locations or report:
            table, remarks = self._localize(genes, served, models, portion(progress, found, 1))
            notes += remarks
        if self.save_as and not genes.adapted:
            notes.append(f"As nothing was learnt, {self.save_as} is a copy of {served.version}.")
        details = {"adapted": genes.adapted, "genetic_code": genes.genetic_code, "counts": genes.counts()}
        outcome = served.outcome(notes, **details)
        if self.save_as:
            outcome.model_file = self._model_file(genes, models)

        if proteins:
            genes.write_proteins(proteins)
        if cds:
            genes.write_cds(cds)
        if locations:
            locations.write(table)
        if report:
            rows = (line.split("\t") for line in table.decode().splitlines()[1:])
            genes.write_report(report, {row[0]: row[1] for row in rows}, outcome.notes)
        genes.write(output, self.format)  # Last, as standard output cannot be taken back.
        return outcome

    def _localize(
        self, genes: AnnotatedGenome, served: Served, models: Models, progress: Progress
    ) -> tuple[bytes, list[str]]:
        """By the very task that `localize` runs, so that the two tables cannot differ."""
        from cladesite.services.localization_serving import Localize
        from cladesite.services.localization_starters import trusted_organism

        if not genes.genes:
            return b"id\tlocalization\tprobability\n", []
        table = io.BytesIO()
        with TemporaryDirectory() as folder:
            fasta = Path(folder, "proteins.fa")
            with fasta.open("wb") as stream:
                genes.write_proteins(stream)
            organism = trusted_organism(self.organism or "", served.scanner.node)
            task = Localize.model_validate({"records": fasta, "organism": organism, "threads": self.threads})
            outcome = task.write(table, models, progress)
        return table.getvalue(), outcome.notes

    def _model_file(self, genes: AnnotatedGenome, models: Models) -> bytes:
        from cladesite.modelfile.archive import to_bytes

        stored = genes.model.to_stored()
        stored.provenance |= self.provenance(models)
        return to_bytes(stored)


class GeneQuery(GeneOptions):
    model_config = examples({"organism": "Homo sapiens", "sequences": EXAMPLE_SEQUENCES})

    sequences: list[Sequence] = Field(min_length=1, max_length=100_000)
    min_probability: float | None = Field(
        None, ge=0, le=1, description="Leave out less likely transcripts, beside the doubtful genes."
    )

    def answer(self, models: Models) -> dict[str, Any]:
        from cladesite.splice.dna import encode
        from cladesite.splice.loading.genome import Genome
        from cladesite.splice.outputs.genes import NamedGene, gene_json

        records = read_sequences(self.sequences)
        genome = Genome(self.organism or "", list(records), list(map(encode, records.values())))
        served, found = self.annotate(models, genome)
        notes, proteins, unlikely = [*found.notes, found.summary()], found.proteins(), 0
        results: list[dict[str, Any]] = [{"id": name, "genes": []} for name in records]
        for name, transcripts in found.genes:
            kept = {
                key: own for key, own in transcripts.items() if own.probability >= (self.min_probability or 0)
            }
            unlikely += len(transcripts) - len(kept)
            if kept:
                gene = NamedGene(name, kept)
                results[gene.likeliest.transcript.contig]["genes"].append(gene_json(gene, proteins))
        if unlikely:
            notes.append(
                f"Left out: transcripts with a probability under {self.min_probability} ({unlikely:,})."
            )
        return served.answer(notes, adapted=found.adapted, genetic_code=found.genetic_code, results=results)
