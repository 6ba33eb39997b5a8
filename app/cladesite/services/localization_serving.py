"""Using a localization model: on a request's records, on files, and to measure it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, NotRequired

import orjson
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from cladesite.errors import DataError, LimitError, listing
from cladesite.formats.tsv import write_tsv
from cladesite.progress import Progress, portion
from cladesite.services.localization_training import LabelledFiles, RecordFiles
from cladesite.services.models import Loaded, Models
from cladesite.services.tasks import InputFile, Options, Outcome, OutputTask

if TYPE_CHECKING:
    from cladesite.localization.model import LocalizationModel
    from cladesite.localization.records import Dataset, Record

GENE_STARTER, SEQUENCE_STARTER = "yeast-genes", "proteins"
MAX_RECORDS = 200_000
MAX_EXPLAINED_RECORDS = 10_000

Text = Annotated[str, Field(max_length=10_000)]
Value = Text | int | float | bool | None
Name = Annotated[Text, Field(coerce_numbers_to_str=True)]


@with_config(Options.model_config)
class RequestInteraction(TypedDict):
    partner: Name
    type: NotRequired[Text | None]
    weight: NotRequired[float | None]
    localization: NotRequired[Text | list[Text] | None]


@with_config(Options.model_config)
class RequestRecord(TypedDict, total=False):
    id: Name
    attributes: dict[Text, Value | list[Value]]
    interactions: list[RequestInteraction]
    sequence: str | None


_EXAMPLE_GENE: dict[str, Any] = {
    "id": "G1",
    "attributes": {"Essential": "Essential", "Complex": ["Translation complexes"], "Chromosome": 1},
    "interactions": [{"partner": "G2", "type": "Physical", "localization": "cytoplasm"}],
}
_EXAMPLE_PROTEIN: dict[str, Any] = {
    "id": "P1",
    "sequence": "MLSLRQSIRFFKPATRTLCSSRYLLQQKPVVKTAQNLAEVNGPETLIGPGAKEGTVPTDLDQETG",
}


class LocalizationQuery(Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"model": GENE_STARTER, "records": [_EXAMPLE_GENE]},
                {"records": [_EXAMPLE_PROTEIN], "explain": True},
            ]
        }
    )

    records: list[RequestRecord] = Field(min_length=1, max_length=MAX_RECORDS)
    model: str | None = Field(None, description="By default, the starter that fits the records.")
    explain: bool = Field(False, description="Add each view's vote, and the evidence that mattered.")

    def answer(self, models: Models) -> dict[str, Any]:
        from cladesite.localization.answers import json_pieces, results
        from cladesite.localization.requests import to_record

        if self.explain and len(self.records) > MAX_EXPLAINED_RECORDS:
            raise LimitError(
                f"A request may ask the reasons for {MAX_EXPLAINED_RECORDS:,} records; use a job."
            )
        records = [to_record(number, **entry) for number, entry in enumerate(self.records, 1)]
        version, model = models.localization(self.model or fitting_starter(models, records))
        predictions = model.predict(records)
        listed = orjson.Fragment(b"".join(json_pieces(results(model, records, predictions, self.explain))))
        return {"model": version.label, "results": listed, "notes": predictions.notes}


def fitting_starter(models: Models, records: Sequence["Record"]) -> str:
    """The one that reads sequences, unless there are none, or the records have the other's evidence too."""
    if not any(record.sequence for record in records):
        return GENE_STARTER
    if any(each.localization for record in records for each in record.interactions):
        return GENE_STARTER
    columns = {name for record in records for name in record.attributes}
    encoder = models.localization(GENE_STARTER).model.evidence.attributes if columns else None
    return GENE_STARTER if encoder and any(map(encoder.find, columns)) else SEQUENCE_STARTER


class _ReadsForModel(RecordFiles):
    model: str | None = None

    def load(self, models: Models, labelled: bool) -> tuple["Loaded[LocalizationModel]", "Dataset"]:
        """The model with the files' interactions added, and the records read as its own were."""
        from cladesite.formats.proteins import is_fasta
        from cladesite.localization.loading import load_dataset

        sources = self.sources()
        guess = self.model or (SEQUENCE_STARTER if is_fasta(self.records) else GENE_STARTER)
        loaded = models.localization(guess)
        dataset = load_dataset(sources, loaded.model.layout, labelled)
        if not self.model and guess == GENE_STARTER:
            loaded = models.localization(fitting_starter(models, dataset.records))
        loaded = loaded._replace(model=loaded.model.with_edges(dataset.edges))
        _check_fit(loaded, dataset)
        return loaded, dataset


def _check_fit(loaded: "Loaded[LocalizationModel]", dataset: "Dataset") -> None:
    """Refuse files that hold nothing for this model, where every answer would be the same."""
    evidence = loaded.model.evidence
    graph = evidence.graph
    if dataset.edges and not (graph and graph.labels.any()):
        dataset.notes.append(
            f"{loaded.version} stores no labels, so interactions count only with a localization column."
            if graph
            else f"{loaded.version} does not use interactions."
        )
    needs: dict[str, object] = {}
    if encoder := evidence.attributes:
        needs[f"the columns {listing(a.name for a in encoder.attributes)}"] = any(
            map(encoder.find, dataset.attributes)
        )
    if graph:
        needs["interactions"] = graph.labels.any() and any(
            graph.network.node(r.id) >= 0 for r in dataset.records
        )
    if evidence.scalers:
        needs["protein sequences"] = any(record.sequence for record in dataset.records)
    if not any(needs.values()):
        raise DataError(
            f"{loaded.version} predicts from {' or '.join(needs)}, and {dataset.source} has none of that: "
            f"its columns are {listing(dataset.layout.columns)}."
        )


class Localize(_ReadsForModel, OutputTask):
    """Predict the locations of the records in a table or a protein FASTA."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "localize", "records": "proteins.fa"}]}
    )

    kind: Literal["localize"] = "localize"
    explain: bool = False
    format: Literal["tsv", "json"] = "tsv"

    @property
    def output_name(self) -> str:
        return f"localizations.{self.format}"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.localization.answers import json_pieces, results, table_lines

        (version, model), dataset = self.load(models, labelled=False)
        predicted = 0.1 if self.explain else 1
        predictions = model.predict(dataset.records, portion(progress, 0, predicted))
        answers = results(model, dataset.records, predictions, self.explain, portion(progress, predicted, 1))
        output.writelines(
            json_pieces(answers) if self.format == "json" else table_lines(model, answers, self.explain)
        )
        uncertain = predictions.uncertain
        summary = f"{version} answered for {len(uncertain):,} records; uncertain: {uncertain.sum():,}."
        notes = [*dataset.notes, *predictions.notes, summary]
        return Outcome.model_validate({"model": version.label, "notes": notes})


class EvaluateLocalization(_ReadsForModel, LabelledFiles, OutputTask):
    """Measure a model, and each of its members, on labelled records."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"kind": "evaluate", "records": "proteins.fa", "key": "genes.csv"}]}
    )

    kind: Literal["evaluate"] = "evaluate"
    key: InputFile | None = Field(None, description="A table of ids and their locations.")
    against: str | None = Field(None, description="The member that each is tested against.")

    @property
    def output_name(self) -> str:
        return "evaluation.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.localization.assessment import evaluate

        (version, model), dataset = self.load(models, labelled=not self.key)
        assessment = evaluate(model, dataset, progress)
        write_tsv(rows := assessment.rows(self.against), output)
        figures = {"rows": rows, "classes": model.classes, "metrics": assessment.summary()}
        return Outcome.model_validate({"model": version.label, "notes": assessment.notes, **figures})
