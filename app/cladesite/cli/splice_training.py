"""`cladesite train splice`, `evaluate splice` and `compare splice`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from cladesite.cli.program import compare, evaluate, train
from cladesite.cli.running import (
    NameOption,
    OutputOption,
    SeedOption,
    ThreadsOption,
    run_output,
    run_training,
)
from cladesite.cli.splice import ModelOption, NoContextOption
from cladesite.multitask.settings import Distance, Method, Solver
from cladesite.splice.settings import Coverage


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


TreeOption = Annotated[Path | None, _option("FILE", "Newick. One organism needs none.")]
FolderOption = Annotated[
    Path | None, _option("DIR", "ORGANISM.fa[.gz], each with its ORGANISM.* annotation.")
]
GenomeOption = Annotated[
    list[tuple[str, Path, Path]] | None,
    _option("ORGANISM FASTA ANNOTATION", "Repeatable. A GFF3 that embeds its FASTA is given twice."),
]
WindowsOption = Annotated[Path | None, _option("TABLE", "Labelled windows: the columns label and sequence.")]
WindowOrganismOption = Annotated[str | None, _option("NAME", "Of windows that have no organism column.")]
KindOption = Annotated[
    Literal["donor", "acceptor"] | None, typer.Option(help="Of windows that have no kind column.")
]
OffsetOption = Annotated[int | None, _option("N", "The bases of a window before its GT or AG.")]
CoverageOption = Annotated[Coverage, typer.Option(help="Whether annotations list nearly all genes.")]
CodeOption = Annotated[
    list[tuple[str, int]] | None, _option("ORGANISM TABLE", "An NCBI genetic code. Repeatable.")
]
SolverOption = Annotated[Solver | None, typer.Option(help="[default: auto, by the problem's size]")]
CostOption = Annotated[str | None, _option("C|cv|per-node", "The SVM's C, or how to cross-validate it.")]
ReliefOption = Annotated[float | None, _option("MARGIN", "For hierarchical; 0 is the paper's method.")]
DegreeOption = Annotated[int | None, _option("N", "Of the weighted-degree kernel, up to 20; 0 for none.")]
OrderOption = Annotated[int | None, _option("N", "Of the spectrum kernel, up to 6; 0 for none.")]
SimilarityOption = Annotated[Distance | None, typer.Option(help="For multikernel and pairwise.")]
MatrixOption = Annotated[Path | None, _option("FILE", "Your own similarity of each organism to each.")]
ToleranceOption = Annotated[float | None, _option("GAP", "The relative duality gap at which to stop.")]


def _genomes(folder: Path | None, named: list[tuple[str, Path, Path]] | None) -> list[dict[str, object]]:
    from cladesite.formats.genome_folder import find_genomes

    found = [*(find_genomes(folder) if folder else []), *(named or [])]
    return [dict(zip(("organism", "fasta", "annotation"), files, strict=True)) for files in found]


def _task_flags(flags: dict[str, Any]) -> dict[str, Any]:
    """A command's flags as its task's keys, which differ only where a job cannot use the flag's form."""
    flags = dict(flags)
    flags["genomes"] = _genomes(flags["genomes"], flags.pop("genome"))
    flags["site_kind"] = flags.pop("kind")
    flags["genetic_code"] = dict(flags["genetic_code"] or [])
    return flags


@train.command("splice")
def train_splice(
    name: NameOption,
    tree: TreeOption = None,
    genomes: FolderOption = None,
    genome: GenomeOption = None,
    unannotated: Annotated[
        list[tuple[str, Path]] | None, _option("ORGANISM FASTA", "Adapt to a genome with no labels.")
    ] = None,
    windows: WindowsOption = None,
    organism: WindowOrganismOption = None,
    kind: KindOption = None,
    site_offset: OffsetOption = None,
    base: Annotated[
        str | None, _option("MODEL", "Add to a stored model, placed by --tree or --parent.")
    ] = None,
    parent: Annotated[str | None, _option("CLADE", "Where in the base model's tree.")] = None,
    method: Annotated[Method | None, typer.Option(help="[default: hierarchical]")] = None,
    solver: SolverOption = None,
    coverage: CoverageOption = "auto",
    no_context: NoContextOption = False,
    genetic_code: CodeOption = None,
    cost: CostOption = None,
    relief: ReliefOption = None,
    degree: DegreeOption = None,
    spectrum_order: OrderOption = None,
    similarity: SimilarityOption = None,
    similarity_matrix: MatrixOption = None,
    tolerance: ToleranceOption = None,
    seed: SeedOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Train splice-site models along a phylogeny."""
    flags = _task_flags(locals())
    flags["unannotated"] = [{"organism": organism, "fasta": fasta} for organism, fasta in unannotated or []]
    from cladesite.services.splice_training import TrainSplice

    run_training(TrainSplice, **flags)


@evaluate.command("splice")
def evaluate_splice(
    genomes: FolderOption = None,
    genome: GenomeOption = None,
    model: ModelOption = None,
    organism: Annotated[
        str | None, _option("NAME", "The node to grade. [default: each genome's own, or else the best fit]")
    ] = None,
    no_context: NoContextOption = False,
    threads: ThreadsOption = None,
    output: OutputOption = None,
) -> None:
    """Grade a model on every candidate site of annotated genomes."""
    from cladesite.services.splice_evaluation import EvaluateSplice

    flags = {"model": model, "organism": organism, "no_context": no_context, "threads": threads}
    run_output(EvaluateSplice, output, genomes=_genomes(genomes, genome), **flags)


@compare.command("splice")
def compare_splice(
    methods: Annotated[
        list[Method] | None, typer.Option("--method", help="Repeatable. [default: all]")
    ] = None,
    tree: TreeOption = None,
    genomes: FolderOption = None,
    genome: GenomeOption = None,
    windows: WindowsOption = None,
    organism: WindowOrganismOption = None,
    kind: KindOption = None,
    site_offset: OffsetOption = None,
    solver: SolverOption = None,
    coverage: CoverageOption = "auto",
    no_context: NoContextOption = False,
    genetic_code: CodeOption = None,
    cost: CostOption = None,
    relief: ReliefOption = None,
    degree: DegreeOption = None,
    spectrum_order: OrderOption = None,
    similarity: SimilarityOption = None,
    similarity_matrix: MatrixOption = None,
    tolerance: ToleranceOption = None,
    seed: SeedOption = None,
    threads: ThreadsOption = None,
    output: OutputOption = None,
) -> None:
    """Train several multitask methods on the same folds, and report them side by side."""
    flags = _task_flags(locals())
    from cladesite.services.splice_evaluation import CompareSplice

    run_output(CompareSplice, **flags)
