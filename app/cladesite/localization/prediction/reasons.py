"""Why a record got its answer: each view's vote, and what changes when one piece of evidence is withheld."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from cladesite.localization.model import LocalizationModel, Predictions
from cladesite.localization.prediction.factors import Factor, Reasons, Vote
from cladesite.localization.records import Record
from cladesite.localization.settings import SEQUENCE

MOST_FACTORS = 5
_MOST_TRIED = 50
"""The attributes of one record that are withheld in turn, and likewise its partners."""
_NEAREST_HOMOLOGUES = 3
_LEAST_EFFECT = 0.005
_HEAD, _TAIL = 40, 12
_BATCH_RECORDS = 200


def explain(model: LocalizationModel, records: list[Record], predictions: Predictions) -> Iterator[Reasons]:
    for start in range(0, len(records), _BATCH_RECORDS):
        batch = records[start : start + _BATCH_RECORDS]
        probabilities = predictions.probabilities[start : start + _BATCH_RECORDS]
        yield from map(Reasons, _votes(model, batch), _factors(model, batch, probabilities))


def _votes(model: LocalizationModel, records: list[Record]) -> Iterator[list[Vote]]:
    for views in model.batches(records, defaultdict(list)):
        votes = model.stack.view_votes(views)
        for row in range(len(next(iter(views.values())).present)):
            said = ((name, output[row]) for name, output in votes.items() if views[name].present[row])
            yield [
                Vote(name, model.classes[vote.argmax()], round(float(vote.max()), 4)) for name, vote in said
            ]


def _factors(
    model: LocalizationModel, records: list[Record], probabilities: np.ndarray
) -> Iterator[list[Factor]]:
    trials = [list(_trials(model, record)) for record in records]
    lessened = [record for each in trials for _, record in each]
    without = (
        row for views in model.batches(lessened, defaultdict(list)) for row in model.stack.predict(views)
    )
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
    sequence = record.sequence
    if SEQUENCE in model.evidence.scalers and len(sequence) > _HEAD + _TAIL:
        headless = replace(record, sequence="M" + sequence[_HEAD:])
        yield Factor("sequence", "N-terminus", sequence[:_HEAD]), headless
        yield Factor("sequence", "C-terminus", sequence[-_TAIL:]), replace(record, sequence=sequence[:-_TAIL])
