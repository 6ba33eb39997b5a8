"""Which model answers each record, when the user names none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from cladesite.progress import Progress, in_portions, portion, silent

if TYPE_CHECKING:
    from cladesite.localization.model import LocalizationModel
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


def answer_records(
    loaded: dict[str, Loaded[LocalizationModel]],
    chosen: list[str],
    records: list[Record],
    explain: bool,
    progress: Progress = silent,
) -> tuple[Iterator[dict[str, Any]], list[str], list[str]]:
    """Each record's result from the model `chosen` for it, then the notes, and a summary for each model."""
    from cladesite.localization.outputs.answers import results

    predicted = 0.1 if explain else 1
    streams, notes, summaries = {}, [], []
    for name, share in in_portions(list(loaded), portion(progress, 0, predicted)):
        version, model = loaded[name]
        own = [record for record, choice in zip(records, chosen, strict=True) if choice == name]
        predictions = model.predict(own, share)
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
