"""Why a record got its answer: each view's vote, and what changes when one piece of evidence is withheld."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from cladesite.localization.features.families import OVERLOOKED
from cladesite.localization.features.sequence.signals import in_membrane
from cladesite.localization.model import LocalizationModel, Predictions, batches
from cladesite.localization.prediction.factors import Factor, Reasons, Vote
from cladesite.localization.prediction.peptides import Sorting
from cladesite.localization.records import Record
from cladesite.localization.settings import FAMILIES, SEQUENCE
from cladesite.stacking.views import Views

MOST_FACTORS = 5
_MOST_TRIED = 50
"""The attributes of one record that are withheld in turn, and likewise its partners."""
_NEAREST_HOMOLOGUES = 3
_LEAST_EFFECT = 0.005
_HEAD, _TAIL = 40, 12
_BATCH_RECORDS = 200


def explain(model: LocalizationModel, records: list[Record], predictions: Predictions) -> Iterator[Reasons]:
    sorting = predictions.sorting or [Sorting()] * len(records)
    for start in range(0, len(records), _BATCH_RECORDS):
        span = slice(start, start + _BATCH_RECORDS)
        factors = _factors(model, records[span], predictions.probabilities[span], sorting[span])
        yield from map(Reasons, _votes(model, records[span]), factors)


def _in_batches(model: LocalizationModel, records: list[Record]) -> Iterator[tuple[list[Record], Views]]:
    return (
        (records[span], model.evidence.views(records[span], defaultdict(list))) for span in batches(records)
    )


def _votes(model: LocalizationModel, records: list[Record]) -> Iterator[list[Vote]]:
    for batch, views in _in_batches(model, records):
        votes = {name: model.possible(vote, batch) for name, vote in model.stack.view_votes(views).items()}
        voting = {name: view.present for name, view in views.items()}
        if FAMILIES in views:
            voting[FAMILIES] = np.any(views[FAMILIES].features, axis=1)
        for row in range(len(batch)):
            said = ((name, output[row]) for name, output in votes.items() if voting[name][row])
            yield [
                Vote(name, model.classes[vote.argmax()], round(float(vote.max()), 4)) for name, vote in said
            ]


def _factors(
    model: LocalizationModel, records: list[Record], probabilities: np.ndarray, sorting: list[Sorting]
) -> Iterator[list[Factor]]:
    trials = [
        [*_trials(model, record), *_sequence_trials(model, record, own)]
        for record, own in zip(records, sorting, strict=True)
    ]
    lessened = _in_batches(model, [record for each in trials for _, record in each])
    without = (row for batch, views in lessened for row in model.possible(model.stack.predict(views), batch))
    for each, answer in zip(trials, probabilities, strict=True):
        best = answer.argmax()
        factors = [
            replace(factor, effect=round(float(answer[best] - next(without)[best]), 4)) for factor, _ in each
        ]
        notable = [factor for factor in factors if abs(factor.effect) >= _LEAST_EFFECT]
        yield sorted(notable, key=lambda factor: -abs(factor.effect))[:MOST_FACTORS]


def _trials(model: LocalizationModel, record: Record) -> Iterator[tuple[Factor, Record]]:
    """Each piece of a record's evidence, with the record as it is without it."""
    encoder, graph = model.evidence.attributes, model.evidence.graph
    for name in islice(filter(encoder.find, record.attributes), _MOST_TRIED) if encoder else ():
        yield Factor("attribute", name, " | ".join(record.attributes[name])), record.without(name)
    for partner, locations in islice(graph.partners(record).items(), _MOST_TRIED) if graph else ():
        factor = Factor("partner", partner, " | ".join(locations) or "location unknown")
        yield factor, replace(record, overlooked=partner)
    if homologues := model.evidence.homologues:
        for row in homologues.nearest(record, _NEAREST_HOMOLOGUES):
            name, places = homologues.ids[row], compress(model.classes, homologues.labels[row])
            yield Factor("homologue", name, " | ".join(places)), replace(record, overlooked=name)


def _sequence_trials(
    model: LocalizationModel, record: Record, sorting: Sorting
) -> Iterator[tuple[Factor, Record]]:
    sequence, cut = record.sequence, sorting.cleavage
    if SEQUENCE not in model.evidence.scalers or len(sequence) <= _HEAD + _TAIL:
        return
    head = (
        Factor("peptide", f"{sorting.peptide} peptide", sequence[:cut])
        if cut
        else Factor("sequence", "N-terminus", sequence[:_HEAD])
    )
    yield head, replace(record, sequence="M" + sequence[cut or _HEAD :])
    yield Factor("sequence", "C-terminus", sequence[-_TAIL:]), replace(record, sequence=sequence[:-_TAIL])
    if (sorting.membrane or 0) > 0.5:
        kept = ~in_membrane(sequence) | (np.arange(len(sequence)) < (cut or 1))
        soluble = "".join(compress(sequence, kept))
        yield (
            Factor("membrane", "membrane segments", f"{np.sum(~kept)} residues"),
            replace(record, sequence=soluble),
        )
    if (families := model.evidence.families) and (block := families.strongest(sequence)):
        factor = Factor("family", "conserved blocks", f"strongest at {block[0]}-{block[-1]}")
        yield factor, replace(record, overlooked=OVERLOOKED)
