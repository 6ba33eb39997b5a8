"""Training a localization model, and comparing recipes on the same folds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from cladesite.localization.settings import LocalizationSettings, Recipe
from cladesite.options import (
    CommaSeparated,
    InputFile,
    InputFiles,
    Option,
    Options,
    Repeatable,
    Threads,
    Word,
    as_list,
    options_of,
)
from cladesite.progress import Progress
from cladesite.services.tasks import Outcome, OutputTask, TrainingTask, write_figures

if TYPE_CHECKING:
    from cladesite.localization.loading import Sources
    from cladesite.modelfile import StoredModel
    from cladesite.services.models import Models


def with_examples(*examples: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(examples)})


Words = Annotated[list[Word], CommaSeparated]
Label = Annotated[
    list[Word], Repeatable, Option("A name, a number or 'last'; several for T/F columns.", "COLUMN")
]
Against = Annotated[str | None, Option("Test each against this. By default, level 0's best.", "MEMBER")]
StackOptions: Any = options_of(LocalizationSettings)
EXAMPLE_RECORDS: dict[str, Any] = {"records": "genes.csv", "label": "localization"}


class RecordFiles(Options):
    """The keys of every task that reads gene records."""

    records: Annotated[InputFile, Option("A table, or a protein FASTA.", "RECORDS", positional=True)]
    id: Annotated[Word | None, Option("The column that names each record.", "COLUMN")] = None
    columns: Annotated[Words, Option("Names for a table with no header.", "A,B,...")] = Field([])
    interactions: Annotated[InputFiles, Option("An edge list.")] = Field([])
    sequences: Annotated[InputFile | None, Option("Proteins, joined by id or gene name.", "FASTA")] = None

    def sources(self) -> Sources:
        from cladesite.localization.loading import Sources

        return Sources(**self.values_for(Sources))


class LabelledFiles(RecordFiles):
    label: Label = Field([])
    unlabelled: Annotated[list[Word], Repeatable, Option("A label that means none.", "WORD")] = Field([])
    label_map: Annotated[InputFile | None, Option("Two columns: a label, and its class.")] = None


class LocalizationLearning(StackOptions, LabelledFiles):
    label: Label = Field(min_length=1)
    features: Annotated[Words, Option("Learn from exactly these columns.", "A,B,...")] = Field([])
    ignore: Annotated[Words, Option("Do not learn from these columns.", "A,B,...")] = Field([])
    group: Annotated[Word | None, Option("Keep each of its values within one fold.", "COLUMN")] = None
    threads: Threads = None


class TrainLocalization(LocalizationLearning, TrainingTask):
    """Train a stack that predicts where proteins are."""

    model_config = with_examples(
        {
            "kind": "train_localization",
            "name": "my-genes",
            **EXAMPLE_RECORDS,
            "interactions": ["interactions.tsv"],
        }
    )
    model_kind = "localization"

    kind: Literal["train_localization"] = "train_localization"

    def train(self, models: Models, progress: Progress) -> StoredModel:
        from cladesite.localization.loading import load_dataset
        from cladesite.localization.training import train_localization

        progress(0, "reading the records")
        dataset = load_dataset(self.sources())
        settings = LocalizationSettings(**self.values_for(LocalizationSettings))
        return train_localization(dataset, settings, self.threads, progress).to_stored()


class CompareLocalization(LocalizationLearning, OutputTask):
    """Cross-validate recipes on the same folds, and report every member side by side."""

    model_config = with_examples({"kind": "compare", **EXAMPLE_RECORDS, "recipe": ["carroll-cha"]})

    subject = "localization"

    kind: Literal["compare"] = "compare"
    recipe: Annotated[
        list[Recipe], Field(min_length=1), BeforeValidator(as_list), Option("By default, auto.")
    ] = Field(["auto"])
    against: Against = None

    @property
    def output_name(self) -> str:
        return "comparison.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.localization.loading import load_dataset
        from cladesite.localization.training.assessment import cross_validate

        shared = self.values_for(LocalizationSettings, without=["recipe"])
        methods = {str(recipe): LocalizationSettings(recipe, **shared) for recipe in self.recipe}
        assessment = cross_validate(load_dataset(self.sources()), methods, self.folds, self.threads, progress)
        return write_figures(assessment.rows(self.against), output, notes=assessment.notes)
