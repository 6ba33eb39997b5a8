"""Using a localization model: on a request's records, on files, and to measure it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal, NotRequired

import orjson
from pydantic import BeforeValidator, Field, with_config
from typing_extensions import TypedDict

from cladesite.errors import DataError, LimitError, UsageError, listing
from cladesite.options import Option, Options, Threads, examples
from cladesite.progress import Progress
from cladesite.services.localization_starters import (
    GENE_STARTER,
    SEQUENCE_STARTER,
    answer_records,
    fitting_starters,
    organism_notes,
)
from cladesite.services.localization_training import Against, GradingOptions, RecordFiles
from cladesite.services.tasks import Outcome, OutputTask, write_figures

if TYPE_CHECKING:
    from cladesite.localization.model import LocalizationModel
    from cladesite.localization.records import Dataset
    from cladesite.services.models import Loaded, Models

MAX_RECORDS = 200_000
MAX_EXPLAINED_RECORDS = 10_000
MAX_EXPLAINED_PARTNERS = 30_000
MAX_ENTRIES = 20_000
"""Of one record's attributes, or of its interactions."""
_ORGANISM = "A species, a higher taxon, a common name or an NCBI id. By default, what each record names."

Text = Annotated[str, Field(max_length=10_000)]
Value = Text | int | float | bool | None
Name = Annotated[Text, Field(coerce_numbers_to_str=True)]


def _at_most(keys: int) -> BeforeValidator:
    """Pydantic describes every faulty key, which for a million of them takes gigabytes."""

    def check(value: Any) -> Any:
        if isinstance(value, dict) and len(value) > keys:
            raise ValueError(f"{len(value):,} keys are past the limit of {keys:,}")
        return value

    return BeforeValidator(check)


FewEnough = Field(max_length=MAX_ENTRIES)


@with_config(Options.model_config)
class RequestInteraction(TypedDict):
    partner: Name
    type: NotRequired[Text | None]
    weight: NotRequired[float | None]
    localization: NotRequired[Text | Annotated[list[Text], FewEnough] | None]


@with_config(Options.model_config)
class RequestRecord(TypedDict, total=False):
    id: Name
    attributes: Annotated[dict[Text, Value | Annotated[list[Value], FewEnough]], _at_most(MAX_ENTRIES)]
    interactions: Annotated[list[Annotated[RequestInteraction, _at_most(100)]], FewEnough]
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
    model_config = examples(
        {"model": GENE_STARTER, "records": [_EXAMPLE_GENE]}, {"records": [_EXAMPLE_PROTEIN], "explain": True}
    )

    records: list[Annotated[RequestRecord, _at_most(100)]] = Field(min_length=1, max_length=MAX_RECORDS)
    model: str | None = Field(None, description="By default, the starter that fits each record.")
    organism: Name | None = Field(None, description=_ORGANISM)
    explain: bool = Field(False, description="Add each view's vote, and the evidence that mattered.")

    def answer(self, models: Models) -> dict[str, Any]:
        from cladesite.localization.outputs.answers import json_pieces
        from cladesite.localization.records import sequence_notes
        from cladesite.localization.requests import to_record

        partners = sum(len(entry.get("interactions", ())) for entry in self.records)
        if self.explain and (len(self.records) > MAX_EXPLAINED_RECORDS or partners > MAX_EXPLAINED_PARTNERS):
            raise LimitError(
                f"A request may ask the reasons for {MAX_EXPLAINED_RECORDS:,} records, with "
                f"{MAX_EXPLAINED_PARTNERS:,} interactions in all; use a job."
            )
        records = [to_record(number, **entry) for number, entry in enumerate(self.records, 1)]
        notes = sequence_notes(records, "The request")
        chosen = [self.model] * len(records) if self.model else fitting_starters(models, records)
        loaded = {name: models.localization(name) for name in dict.fromkeys(chosen)}
        notes += organism_notes(loaded, records, self.organism)
        answers, remarks, summaries = answer_records(models, loaded, chosen, records, self.explain)
        return {
            "model": loaded[chosen[0]].version.label,
            "results": orjson.Fragment(b"".join(json_pieces(answers))),
            "notes": notes + remarks + (summaries if len(loaded) > 1 else []),
        }


class _ReadsForModel(RecordFiles):
    model: Annotated[
        str | None, Option("name, name@3 or name@alias. By default, the fitting starter.", "MODEL")
    ] = None
    organism: Annotated[Name | None, Option(_ORGANISM, "NAME")] = None

    def load(
        self, models: Models, labelled: bool
    ) -> tuple[dict[str, Loaded[LocalizationModel]], list[str], Dataset]:
        """The models with the files' interactions added, the one chosen for each record, and the records."""
        from cladesite.formats.proteins import is_fasta
        from cladesite.localization.loading import load_dataset

        guess = self.model or (SEQUENCE_STARTER if is_fasta(self.records) else GENE_STARTER)
        loaded = {guess: models.localization(guess)}
        dataset = load_dataset(self.sources(), loaded[guess].model.layout, labelled)
        chosen = [guess] * len(dataset.records)
        if not self.model and guess == GENE_STARTER and (self.sequences or dataset.layout.sequence):
            chosen = fitting_starters(models, dataset.records, default=SEQUENCE_STARTER)
            loaded = {name: models.localization(name) for name in dict.fromkeys(chosen)}
        for name, each in loaded.items():
            loaded[name] = each._replace(model=each.model.with_edges(dataset.edges))
            _check_fit(loaded[name], dataset)
        dataset.notes += organism_notes(loaded, dataset.records, self.organism)
        return loaded, chosen, dataset


def _check_fit(loaded: Loaded[LocalizationModel], dataset: Dataset) -> None:
    """Refuse files that hold nothing for this model, where every answer would be the same."""
    evidence = loaded.model.evidence
    graph = evidence.graph
    if dataset.edges and not (graph and graph.labels.any()):
        dataset.notes.append(
            f"{loaded.version} stores no labels, so interactions count only with a localization column."
            if graph
            else f"{loaded.version} does not use interactions."
        )
    needs = {}
    if encoder := evidence.attributes:
        columns = listing(each.name for each in encoder.attributes)
        needs[f"the columns {columns}"] = any(map(encoder.find, dataset.attributes))
    if graph:
        linked = (graph.network.node(record.id) >= 0 for record in dataset.records)
        needs["interactions"] = bool(graph.labels.any()) and any(linked)
    if evidence.scalers:
        needs["protein sequences"] = any(record.sequence for record in dataset.records)
    if not any(needs.values()):
        raise DataError(
            f"{loaded.version} predicts from {' or '.join(needs)}, and {dataset.source} has none of that: "
            f"its columns are {listing(dataset.layout.columns)}."
        )


class Localize(_ReadsForModel, OutputTask):
    """Predict where each protein of a table or a FASTA is."""

    model_config = examples({"kind": "localize", "records": "proteins.fa"})

    kind: Literal["localize"] = "localize"
    explain: Annotated[bool, Option("Add the evidence that mattered to each answer.")] = False
    format: Annotated[Literal["tsv", "json"], Option("Of the output.")] = "tsv"
    threads: Threads = None

    @property
    def output_name(self) -> str:
        return f"localizations.{self.format}"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from threadpoolctl import threadpool_limits

        from cladesite.localization.outputs.answers import json_pieces, table_lines

        loaded, chosen, dataset = self.load(models, labelled=False)
        with threadpool_limits(1, "blas"):  # The threads share out the records instead.
            answers, notes, summaries = answer_records(
                models, loaded, chosen, dataset.records, self.explain, progress, self.threads
            )
        used = [each.model for each in loaded.values()]
        as_json = self.format == "json"
        output.writelines(json_pieces(answers) if as_json else table_lines(used, answers, self.explain))
        label = loaded[chosen[0]].version.label
        return Outcome.model_validate({"model": label, "notes": dataset.notes + notes + summaries})


class EvaluateLocalization(_ReadsForModel, GradingOptions, OutputTask):
    """Measure a model, and each of its members, on labelled records."""

    model_config = examples({"kind": "evaluate", "records": "proteins.fa", "key": "genes.csv"})

    subject = "localization"

    kind: Literal["evaluate"] = "evaluate"
    against: Against = None

    @property
    def output_name(self) -> str:
        return "evaluation.tsv"

    def write(self, output: BinaryIO, models: Models, progress: Progress) -> Outcome:
        from cladesite.localization.training.assessment import evaluate

        loaded, chosen, dataset = self.load(models, labelled=not self.key)
        if len(loaded) > 1:
            raise UsageError(f"The records fit different starters, {listing(loaded)}: choose with --model.")
        version, model = loaded[chosen[0]]
        assessment = evaluate(model, dataset, progress)
        more = {"model": version.label, "classes": model.classes, "metrics": assessment.summary()}
        return write_figures(assessment.rows(self.against), output, notes=assessment.notes, **more)
