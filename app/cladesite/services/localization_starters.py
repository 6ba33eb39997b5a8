"""Which model answers each record, and what the sequence starter adds to another model's answers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

from cladesite.errors import DataError
from cladesite.progress import Progress, in_portions, portion, silent

if TYPE_CHECKING:
    from cladesite.localization.model import LocalizationModel, Predictions
    from cladesite.localization.records import Record
    from cladesite.services.models import Loaded, Models

GENE_STARTER, SEQUENCE_STARTER = "yeast-genes", "proteins"
_OF_ANY_ORGANISM = "Chromosome"
"""A column of the gene starter that is no sign of a yeast gene."""


def fitting_starters(models: Models, records: Sequence[Record], default: str = GENE_STARTER) -> list[str]:
    """For each record by itself: the gene starter if it has that one's evidence, else the sequence starter.

    A record with the evidence of neither gets the `default`.
    """
    annotated = any(record.attributes for record in records)
    encoder = models.localization(GENE_STARTER).model.evidence.attributes if annotated else None

    def starter(record: Record) -> str:
        has_sequence = record.sequence or record.sequence_fault
        if not has_sequence and default == GENE_STARTER:
            return default
        known = encoder.known_attributes(record) - {_OF_ANY_ORGANISM} if encoder else None
        located = any(each.localization for each in record.interactions)
        return GENE_STARTER if known or located else SEQUENCE_STARTER

    return list(map(starter, records))


def trusted_organism(name: str, serving_node: str) -> str | None:
    """A genome's name, if it is a taxon's and not just a label.

    A name that is known only by its first word, as `Beta_nova` is, must be of the node's kingdom.
    """
    from cladesite.taxonomy import identify, identify_label

    try:
        named = identify(name) if name else None
    except DataError:  # It is a name of the model's own.
        return None
    if named and named.is_guess:
        fitting = identify_label(serving_node)
        agrees = fitting and not fitting.is_guess and fitting.taxon.kingdom == named.taxon.kingdom
        return name if agrees else None
    return name if named and named.taxon.is_eukaryote else None


def organism_notes(
    loaded: dict[str, Loaded[LocalizationModel]], records: list[Record], name: str | None
) -> list[str]:
    """Gives each record its organism. Refuses a prokaryote's proteins for a model of eukaryotes."""
    from cladesite.localization.loading.organism import assign_organisms

    notes = assign_organisms(records, name)
    for version, model in loaded.values():
        is_starter = version.name in (GENE_STARTER, SEQUENCE_STARTER) or model.peptides
        if is_starter and all(record.organism.objection for record in records):
            raise DataError(
                f"{records[0].organism.objection} {version} knows only the compartments of eukaryotes: "
                "train a model on proteins of a related organism."
            )
    return notes


def _plastid_notes(model: LocalizationModel, records: list[Record], predictions: Predictions) -> list[str]:
    from cladesite.formats.tables.notes import counted
    from cladesite.localization.organisms import ANY_EUKARYOTE, are_plastids

    called = predictions.called @ are_plastids(model.classes) & bool(model.peptides)
    unchecked = sum(record.organism == ANY_EUKARYOTE for record in compress(records, called))
    return counted("Sent to a plastid with no organism named, which --organism would check", unchecked)


def answer_records(
    models: Models,
    loaded: dict[str, Loaded[LocalizationModel]],
    chosen: list[str],
    records: list[Record],
    explain: bool,
    progress: Progress = silent,
    threads: int | None = 1,
) -> tuple[Iterator[dict[str, Any]], list[str], list[str]]:
    """Each record's result from the model `chosen` for it, then the notes, and a summary for each model."""
    from cladesite.localization.outputs.answers import results

    predicted = 0.1 if explain else 1
    streams, notes, summaries = {}, [], []
    for name, share in in_portions(list(loaded), portion(progress, 0, predicted)):
        version, model = loaded[name]
        own = [record for record, choice in zip(records, chosen, strict=True) if choice == name]
        predictions = model.predict(own, share, threads=threads)
        predictions.notes.extend(_plastid_notes(model, own, predictions))
        if model.evidence.scalers and not model.peptides:
            starter = models.localization(SEQUENCE_STARTER)
            predictions = predictions._replace(sorting=starter.model.predict(own, threads=threads).sorting)
            predictions.notes.append(
                f"Peptides and membranes are from {starter.version}, and hold for eukaryotes."
            )
        streams[name] = results(model, own, predictions, explain)
        notes += [f"{version}: {note}" if len(loaded) > 1 else note for note in predictions.notes]
        summaries.append(
            f"{version} answered for {len(own):,} records; uncertain: {predictions.uncertain.sum():,}."
        )
    labels = {name: version.label for name, (version, _) in loaded.items()}

    def in_order() -> Iterator[dict[str, Any]]:
        for done, name in enumerate(chosen):
            if explain and not done % 200:
                progress(predicted + (1 - predicted) * done / len(chosen), "finding reasons")
            yield next(streams[name]) | {"model": labels[name]}

    return in_order(), notes, summaries
