"""Training a localization model, and comparing recipes on the same folds."""

from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from cladesite.formats.tsv import write_tsv
from cladesite.localization.settings import EsmSize, LocalizationSettings, Recipe
from cladesite.modelfile import StoredModel
from cladesite.progress import Progress
from cladesite.services.models import Models
from cladesite.services.tasks import InputFile, Options, Outcome, OutputTask, Seed, Threads, TrainingTask
from cladesite.stacking.plan import GeneralizerName, LearnerName, Level1Input, Sampling, Split

if TYPE_CHECKING:
    from cladesite.localization.loading import Sources


def with_examples(*examples: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(examples)})


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _split_at_commas(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _as_levels(value: Any) -> Any:
    return [_split_at_commas(level) for level in _as_list(value)]


Column = Annotated[str, Field(coerce_numbers_to_str=True, description="A name, a number from 1, or `last`.")]
Repeatable = BeforeValidator(_as_list, json_schema_input_type=str | int | list[str | int])
CommaSeparated = BeforeValidator(_split_at_commas, json_schema_input_type=str | list[str | int])
EXAMPLE_RECORDS: dict[str, Any] = {"records": "genes.csv", "label": "localization"}


class RecordFiles(Options):
    """The keys of every task that reads gene records."""

    records: InputFile
    id: Column | None = None
    columns: Annotated[list[Column], CommaSeparated] = Field([])
    interactions: Annotated[list[InputFile], Repeatable] = Field([])
    sequences: InputFile | None = None

    def sources(self) -> "Sources":
        from cladesite.localization.loading import Sources

        return Sources(**self.model_dump(include=set(Sources.__dataclass_fields__)))


class LabelledFiles(RecordFiles):
    label: Annotated[list[Column], Repeatable] = Field([])
    unlabelled: Annotated[list[Column], Repeatable] = Field([])
    label_map: InputFile | None = None


class LocalizationLearning(LabelledFiles):
    label: Annotated[list[Column], Field(min_length=1), Repeatable]
    multi_label: bool = False
    features: Annotated[list[Column], CommaSeparated] = Field([])
    ignore: Annotated[list[Column], CommaSeparated] = Field([])
    classes: Annotated[list[Column], CommaSeparated] = Field([])
    group: Column | None = None
    learners: Annotated[list[LearnerName], BeforeValidator(_split_at_commas)] = Field([])
    generalizers: Annotated[
        list[Annotated[list[GeneralizerName], Field(min_length=1)]],
        Field(max_length=5),
        BeforeValidator(_as_levels),
    ] = Field([])
    split: Split | None = None
    sampling: Sampling | None = None
    level1_input: Level1Input | None = None
    folds: int = Field(5, ge=2, le=20)
    parameters_only: bool = False
    esm: EsmSize | None = None
    seed: Seed = 0
    threads: Threads = None

    def settings(self, recipe: Recipe) -> LocalizationSettings:
        shared = self.model_dump(include=set(LocalizationSettings.__dataclass_fields__) - {"recipe"})
        return LocalizationSettings(recipe, **shared)


class TrainLocalization(LocalizationLearning, TrainingTask):
    """Train a stack on gene records."""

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
    recipe: Recipe = "auto"

    def train(self, models: Models, progress: Progress) -> StoredModel:
        from cladesite.localization.loading import load_dataset
        from cladesite.localization.training import train_localization

        progress(0, "reading the records")
        dataset = load_dataset(self.sources())
        return train_localization(dataset, self.settings(self.recipe), self.threads, progress).to_stored()


class CompareLocalization(LocalizationLearning, OutputTask):
    """Cross-validate recipes on the same folds, and report every member side by side."""

    model_config = with_examples({"kind": "compare", **EXAMPLE_RECORDS, "recipe": ["carroll-cha"]})

    kind: Literal["compare"] = "compare"
    recipe: Annotated[list[Recipe], Field(min_length=1), BeforeValidator(_as_list)] = Field(["auto"])
    against: str | None = Field(None, description="The member that each is tested against.")

    @property
    def output_name(self) -> str:
        return "comparison.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.localization.loading import load_dataset
        from cladesite.localization.training.assessment import cross_validate

        methods = {str(recipe): self.settings(recipe) for recipe in self.recipe}
        assessment = cross_validate(load_dataset(self.sources()), methods, self.folds, self.threads, progress)
        write_tsv(rows := assessment.rows(self.against), output)
        return Outcome.model_validate({"notes": assessment.notes, "rows": rows})
