"""`cladesite localize`, and `train`, `evaluate` and `compare localization`."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from cladesite.cli.program import app, compare, evaluate, train
from cladesite.cli.running import (
    NameOption,
    OutputOption,
    SeedOption,
    ThreadsOption,
    run_output,
    run_training,
)
from cladesite.localization.settings import EsmSize, Recipe
from cladesite.stacking.plan import GeneralizerName, LearnerName, Level1Input, Sampling, Split

_NAMES = "A,B,..."
Records = Annotated[Path, typer.Argument(metavar="RECORDS", help="A table, or a protein FASTA.")]
Model = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="name, name@3 or name@alias. [default: the fitting starter]"
    ),
]
Label = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="A name, a number or 'last'. Repeat it for T/F columns."),
]
Id = Annotated[str | None, typer.Option(metavar="COLUMN", help="Rows with one id are one record.")]
Columns = Annotated[str | None, typer.Option(metavar=_NAMES, help="Names for a table with no header.")]
Interactions = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="An edge list. Repeatable.")]
Sequences = Annotated[Path | None, typer.Option(metavar="FASTA", help="Proteins, joined by id or gene name.")]
Unlabelled = Annotated[
    list[str] | None, typer.Option(metavar="WORD", help="A label that means none. Repeatable.")
]
LabelMap = Annotated[Path | None, typer.Option(metavar="FILE", help="Two columns: a label, and its class.")]
MultiLabel = Annotated[bool, typer.Option("--multi-label", help="A protein may have several locations.")]
Features = Annotated[str | None, typer.Option(metavar=_NAMES, help="Learn from exactly these columns.")]
Ignore = Annotated[str | None, typer.Option(metavar=_NAMES, help="Do not learn from these columns.")]
Classes = Annotated[str | None, typer.Option(metavar=_NAMES, help="Learn only these locations.")]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="Keep each of its values within one fold.")]
Learners = Annotated[
    str | None, typer.Option(metavar=_NAMES, help=f"Level 0: {', '.join(get_args(LearnerName))}.")
]
Generalizers = Annotated[
    list[str] | None,
    typer.Option(
        metavar=_NAMES, help=f"Level 1; repeat it for level 2: {', '.join(get_args(GeneralizerName))}."
    ),
]
SplitOption = Annotated[Split | None, typer.Option(help="How level 1 gets held-out predictions.")]
SamplingOption = Annotated[Sampling | None, typer.Option(help="Of the rows for level 0.")]
InputOption = Annotated[Level1Input | None, typer.Option(help="What a level passes to the next.")]
Folds = Annotated[int | None, typer.Option(metavar="N", help="[default: 5]")]
ParametersOnly = Annotated[
    bool, typer.Option("--parameters-only", help="Store no training row, sequence or label.")
]
Esm = Annotated[EsmSize | None, typer.Option(help="Add ESM-2 embeddings; needs the esm extra.")]
Against = Annotated[
    str | None, typer.Option(metavar="MEMBER", help="Test against it. [default: level 0's best]")
]


@train.command("localization")
def train_localization(
    name: NameOption,
    records: Records,
    label: Label = None,
    id: Id = None,
    multi_label: MultiLabel = False,
    columns: Columns = None,
    features: Features = None,
    ignore: Ignore = None,
    classes: Classes = None,
    unlabelled: Unlabelled = None,
    label_map: LabelMap = None,
    group: Group = None,
    interactions: Interactions = None,
    sequences: Sequences = None,
    esm: Esm = None,
    recipe: Recipe = "auto",
    learners: Learners = None,
    generalizers: Generalizers = None,
    split: SplitOption = None,
    sampling: SamplingOption = None,
    level1_input: InputOption = None,
    folds: Folds = None,
    parameters_only: ParametersOnly = False,
    seed: SeedOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Train a stack that predicts where proteins are."""
    flags = dict(locals())
    from cladesite.services.localization_training import TrainLocalization

    run_training(TrainLocalization, **flags)


@app.command()
def localize(
    records: Records,
    model: Model = None,
    id: Id = None,
    columns: Columns = None,
    interactions: Interactions = None,
    sequences: Sequences = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add a column of reasons.")] = False,
    format: Literal["tsv", "json"] = "tsv",
    output: OutputOption = None,
) -> None:
    """Predict where each protein of a table or a FASTA is."""
    flags = dict(locals())
    from cladesite.services.localization_serving import Localize

    run_output(Localize, **flags)


@evaluate.command("localization")
def evaluate_localization(
    records: Records,
    model: Model = None,
    label: Label = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The answers: ids and locations.")] = None,
    id: Id = None,
    columns: Columns = None,
    unlabelled: Unlabelled = None,
    label_map: LabelMap = None,
    interactions: Interactions = None,
    sequences: Sequences = None,
    against: Against = None,
    output: OutputOption = None,
) -> None:
    """Measure a model, and each of its members, on labelled records."""
    flags = dict(locals())
    from cladesite.services.localization_serving import EvaluateLocalization

    run_output(EvaluateLocalization, **flags)


@compare.command("localization")
def compare_localization(
    records: Records,
    label: Label = None,
    id: Id = None,
    multi_label: MultiLabel = False,
    columns: Columns = None,
    features: Features = None,
    ignore: Ignore = None,
    classes: Classes = None,
    unlabelled: Unlabelled = None,
    label_map: LabelMap = None,
    group: Group = None,
    interactions: Interactions = None,
    sequences: Sequences = None,
    esm: Esm = None,
    recipe: Annotated[list[Recipe] | None, typer.Option(help="Repeatable. [default: auto]")] = None,
    learners: Learners = None,
    generalizers: Generalizers = None,
    split: SplitOption = None,
    sampling: SamplingOption = None,
    level1_input: InputOption = None,
    folds: Folds = None,
    against: Against = None,
    seed: SeedOption = None,
    threads: ThreadsOption = None,
    output: OutputOption = None,
) -> None:
    """Cross-validate recipes on the same folds, and report every member side by side."""
    flags = dict(locals())
    from cladesite.services.localization_training import CompareLocalization

    run_output(CompareLocalization, **flags)
