"""Finding the columns not to learn from: identifiers, leaks of the label, and constants."""

import re
from collections import Counter, defaultdict

import numpy as np

from cladesite.errors import listing
from cladesite.formats.tables.cells import spelling_key
from cladesite.localization.loading.attributes import Attribute, is_serial
from cladesite.localization.loading.columns import is_named_as_id
from cladesite.localization.records import Record
from cladesite.localization.training.classes import Labelled

_BOOKKEEPING = re.compile(r"(cv)?fold|split|partition")
_LONE_SHARE = 0.6
"""A column is an identifier, or free text, when this share of its text is in values that occur once."""
_LEAK_ERRORS = 0.04
"""Sorted by a leak, neighbouring records differ in label at most this often, relative to chance."""
_LEAST_RECORDS = 20
"""With fewer, a column can fit the labels by chance."""
_FEWEST_EXCEPTIONS = 5
_USUAL_SHARE = 0.9


def screened_attributes(
    names: list[str], labelled: Labelled, trusted: bool, notes: list[str]
) -> list[Attribute]:
    """The attributes worth learning from. Suspects are named, and left out unless `trusted`."""
    kept, unary = [], []
    suspects = defaultdict(list)
    for name in names:
        cells = [record.attributes.get(name, []) for record in labelled.records]
        attribute = Attribute.of(name, cells)
        readings = _readings(attribute, labelled.records)
        if len(set(readings)) == 1:
            unary.append(name)
            continue
        if suspicion := _suspicion(attribute, readings, labelled):
            suspects[suspicion].append(name)
        if trusted or not suspicion:
            kept.append(attribute)
    if unary:
        notes.append(f"Left out, as the same in every labelled record: {listing(unary)}.")
    verdict = "Kept as asked, though each" if trusted else "Left out unless named in --features, as each"
    notes += [f"{verdict} {suspicion}: {listing(columns, 20)}." for suspicion, columns in suspects.items()]
    return kept


Readings = list[tuple[tuple[int, ...], float]]
"""For each record, the places and the value that `Attribute.read` gives."""


def _readings(attribute: Attribute, records: list[Record]) -> Readings:
    read = (attribute.read(record.attributes.get(attribute.name, [])) for record in records)
    return [(tuple(sorted(set(places))), value) for places, value, _ in read]


def _suspicion(attribute: Attribute, readings: Readings, labelled: Labelled) -> str | None:
    if _is_identifier(attribute, readings):
        return "looks like an identifier or free text"
    if _spells_labels(attribute, readings, labelled) or _determines_labels(readings, labelled):
        return "looks like a leak of the label"
    if _is_nearly_constant(attribute, readings, labelled):
        return "is nearly the same in every labelled record"
    return None


def _is_nearly_constant(attribute: Attribute, readings: Readings, labelled: Labelled) -> bool:
    """Too few exceptions to learn an amount from, or the exceptions are the rule among the unlabelled."""
    ((usual, count),) = Counter(readings).most_common(1)
    if count < _USUAL_SHARE * len(readings) or len(readings) < _LEAST_RECORDS:
        return False
    if attribute.type == "number" and len(readings) - count < _FEWEST_EXCEPTIONS:
        return True
    others = _readings(attribute, labelled.unlabelled)
    exceptions = sum(bool(reading[0]) and reading != usual for reading in others)
    return len(others) >= _LEAST_RECORDS and 2 * exceptions > len(others)


def _is_identifier(attribute: Attribute, readings: Readings) -> bool:
    if _BOOKKEEPING.fullmatch(spelling_key(attribute.name)):
        return True
    if attribute.type == "number":
        return is_serial([value for places, value in readings if places], is_named_as_id(attribute.name))
    if attribute.type == "flag":
        return False
    uses = Counter(place for places, _ in readings for place in places)
    letters = {place: count * len(attribute.values[place]) for place, count in uses.items()}
    return sum(letters[place] for place in uses if uses[place] == 1) > _LONE_SHARE * sum(letters.values())


def _spells_labels(attribute: Attribute, readings: Readings, labelled: Labelled) -> bool:
    """Whether a fifth of the records name a class in this column, and nearly all of those their own."""
    class_at = {
        place: column
        for column, name in enumerate(labelled.classes)
        if (place := attribute.places.get(spelling_key(name))) is not None
    }
    named = [[class_at[place] for place in places if place in class_at] for places, _ in readings]
    right = [truth[columns].any() for columns, truth in zip(named, labelled.targets, strict=True) if columns]
    return len(class_at) > 1 and len(right) >= len(readings) / 5 and sum(right) >= 0.85 * len(right)


def _determines_labels(readings: Readings, labelled: Labelled) -> bool:
    """Whether, sorted by this column, nearly every record shares a label with the next."""
    rows = [row for row, (places, _) in enumerate(readings) if places]
    if len(rows) < max(_LEAST_RECORDS, len(readings) / 2):
        return False
    # Shuffled first, so that a table sorted by label does not pass its order on to equal values.
    shuffled = np.random.default_rng(0).permutation(rows).tolist()
    order = sorted(shuffled, key=readings.__getitem__)
    targets = labelled.targets[order]
    differ = ~(targets[1:] & targets[:-1]).any(1)
    by_chance = ~(labelled.targets[shuffled[1:]] & labelled.targets[shuffled[:-1]]).any(1)
    borders = np.count_nonzero(targets.any(0)) - 1
    return by_chance.sum() > 4 * borders and differ.sum() - borders <= _LEAK_ERRORS * by_chance.sum()
