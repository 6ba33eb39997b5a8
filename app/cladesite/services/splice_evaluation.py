"""Measuring splice models: a stored one on annotated genomes, or several methods on the same folds."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import Field

from cladesite.multitask.settings import METHODS, Method
from cladesite.options import Option, Threads, examples
from cladesite.progress import Progress, in_portions
from cladesite.services.splice_serving import Serving
from cladesite.services.splice_training import EXAMPLE_GENOMES, Genomes, NoContext, SpliceLearning
from cladesite.services.tasks import Outcome, OutputTask, write_figures

if TYPE_CHECKING:
    from cladesite.services.models import Models

_NEED_ALL_SITES = ("auprc", "auroc", "precision", "f1", "expected_over_true")


class EvaluateSplice(Serving, OutputTask):
    """Grade a model on every candidate site of annotated genomes."""

    model_config = examples({"kind": "evaluate", "genomes": EXAMPLE_GENOMES[:1]})

    subject = "splice"

    kind: Literal["evaluate"] = "evaluate"
    genomes: Genomes = Field([], min_length=1, validate_default=True)
    organism: Annotated[
        str | None,
        Field(max_length=300),
        Option("The node to grade. By default each genome's own, or the best fit."),
    ] = None
    no_context: NoContext = False
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return "evaluation.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.splice.grading.sites import grade
        from cladesite.splice.loading.sampling import spread_sample
        from cladesite.splice.naming import is_placeable

        version, model = models.splice(self.model)
        rows: list[dict[str, Any]] = []
        notes: list[str] = []
        for files, share in in_portions(self.genomes, progress):
            genome = files.load()
            own_node = genome.organism if is_placeable(model, genome.organism) else None
            serving = Serving(model=self.model, organism=self.organism or own_node)
            served = serving.serve(models, partial(spread_sample, genome.contigs), not self.no_context)
            label = {"organism": genome.organism, "node": served.scanner.node}
            withheld = {} if genome.transcripts else dict.fromkeys(_NEED_ALL_SITES)
            rows += [
                label | figures | withheld for figures in grade(served.scanner, genome, self.threads, share)
            ]
            notes += [f"{genome.organism}: {note}" for note in (*genome.notes, served.note)]
            if not genome.transcripts:
                notes.append(f"{genome.organism}: junctions miss silent genes, so only recall is given.")
        return write_figures(rows, output, model=version.label, notes=notes)


class CompareSplice(SpliceLearning, OutputTask):
    """Train several multitask methods on the same folds, and report them side by side."""

    model_config = examples(
        {
            "kind": "compare",
            "tree": "tree.nwk",
            "genomes": EXAMPLE_GENOMES,
            "methods": ["hierarchical", "plain"],
            "no_context": True,
        }
    )

    subject = "splice"

    kind: Literal["compare"] = "compare"
    methods: Annotated[list[Method], Option("By default, all.", flag="--method")] = Field(
        list(METHODS), min_length=1
    )

    @property
    def output_name(self) -> str:
        return "comparison.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.splice.grading.comparison import compare_genomes, compare_windows

        plan = self.phylogeny(), self.settings(), list(dict.fromkeys(self.methods))
        if self.windows:
            layout = self.organism, self.site_kind, self.site_offset
            rows, notes = compare_windows(self.windows, *plan, *layout, self.threads, progress)
        else:
            rows, notes = compare_genomes(self.load_genomes(), *plan, self.threads, progress)
        return write_figures(rows, output, notes=notes)
