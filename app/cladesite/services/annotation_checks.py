"""Judging a user's own annotation: its introns by a model, or its genes against a reference."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

from cladesite.options import InputFile, Option, Threads, examples
from cladesite.progress import Progress, portion
from cladesite.services.splice_scan import ServingWithCode
from cladesite.services.tasks import Outcome, OutputTask, write_figures

if TYPE_CHECKING:
    from cladesite.services.models import Models

_READING = 0.1


class Check(ServingWithCode, OutputTask):
    """Score each intron of a junction file or an annotation, and say which are doubtful."""

    model_config = examples(
        {"kind": "check", "annotation": "new/junctions.bed", "genome": "new/Beta_nova.fa", "keep": True}
    )

    kind: Literal["check"] = "check"
    annotation: Annotated[
        InputFile, Option("Junctions, aligned reads or gene models.", "ANNOTATION", positional=True)
    ]
    genome: Annotated[InputFile, Option("The assembly that they lie on.", "FASTA")]
    keep: Annotated[
        bool, Option("Also write the input without its doubtful rows.", "FILE", output="kept.txt")
    ] = False
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return "introns.tsv"

    def write(
        self, output: BinaryIO, models: Models, progress: Progress, keep: BinaryIO | None = None
    ) -> Outcome:
        from cladesite.splice.annotating.introns import check_can_filter, check_introns
        from cladesite.splice.loading import load_genome
        from cladesite.splice.loading.sampling import spread_sample

        models.splice(self.model)  # A mistyped name should not wait for a large genome.
        is_pipe = not self.annotation.is_file()
        with _saved(self.annotation) if keep and is_pipe else nullcontext(self.annotation) as path:
            if keep:
                check_can_filter(path)
            genome = load_genome("", self.genome, progress=portion(progress, 0, _READING))
            served = self.serve(models, partial(spread_sample, genome.contigs), context=True)
            checked = check_introns(
                served.scanner, genome, path, self.threads, portion(progress, _READING, 1)
            )
            counts = checked.counts()
            notes = [*checked.notes, "Introns: {likely:,} likely and {doubtful:,} doubtful.".format(**counts)]
            if keep:
                whole = ", as a transcript with a doubtful intron goes whole" * bool(
                    checked.annotation.transcripts
                )
                notes.append(f"The kept file lacks {checked.write_kept(keep):,} rows of the input{whole}.")
        checked.write(output)
        return served.outcome(notes, counts=counts)


@contextmanager
def _saved(pipe: Path) -> Iterator[Path]:
    """A copy that can be read more than once."""
    from cladesite.formats.opening import name_of, open_binary

    with TemporaryDirectory() as folder:
        copy = Path(folder, name_of(pipe))
        with open_binary(pipe) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


class EvaluateGenes(OutputTask):
    """Grade predicted coding genes, from any program, against a reference annotation."""

    model_config = examples(
        {"kind": "evaluate", "reference": "new/Beta_nova.gff3", "predicted": "new/miniprot.gff"}
    )

    kind: Literal["evaluate"] = "evaluate"
    subject = "genes"
    reference: Annotated[InputFile, Option("The genes taken as true: GFF3, GTF or BED12.", "ANNOTATION")]
    predicted: Annotated[InputFile, Option("The genes to grade.", "ANNOTATION")]

    @property
    def output_name(self) -> str:
        return "evaluation.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.formats.annotation import read_annotation
        from cladesite.splice.grading.genes import grade_genes

        reference = read_annotation(self.reference, portion(progress, 0, 0.5))
        rows, notes = grade_genes(reference, read_annotation(self.predicted, portion(progress, 0.5, 1)))
        return write_figures(rows, output, notes=notes)
