"""Training a localization model, and comparing recipes on the same folds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import BeforeValidator, Field

from cladesite.localization.settings import Label, LocalizationSettings, Recipe, RecordsFile, Sources
from cladesite.options import Option, Threads, as_list, examples, options_of
from cladesite.progress import Progress
from cladesite.services.tasks import Outcome, OutputTask, TrainingTask, write_figures

if TYPE_CHECKING:
    from cladesite.modelfile import StoredModel
    from cladesite.services.models import Models


Against = Annotated[str | None, Option("Test each against this. By default, level 0's best.", "MEMBER")]
StackOptions: Any = options_of(LocalizationSettings)
_FOR_LEARNING = "records", "features", "ignore", "group"
ReadingOptions: Any = options_of(Sources, without=[*_FOR_LEARNING, "label", "unlabelled", "label_map", "key"])
GradingOptions: Any = options_of(Sources, without=_FOR_LEARNING)
LearningOptions: Any = options_of(Sources, without=["records", "key"])
EXAMPLE_RECORDS: dict[str, Any] = {"records": "genes.csv", "label": "localization"}


class RecordFiles(ReadingOptions):
    """The keys of every task that reads gene records."""

    records: RecordsFile

    def sources(self) -> Sources:
        return Sources(**self.values_for(Sources))


class LocalizationLearning(StackOptions, LearningOptions, RecordFiles):
    label: Label = Field(min_length=1)
    threads: Threads = None


class TrainLocalization(LocalizationLearning, TrainingTask):
    """Train a stack that predicts where proteins are."""

    model_config = examples(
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

    model_config = examples({"kind": "compare", **EXAMPLE_RECORDS, "recipe": ["carroll-cha"]})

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
