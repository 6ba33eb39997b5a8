"""Which records a model learnt from. Its answers for those say little about how well it predicts."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from cladesite.localization.records import Record
from cladesite.modelfile import Arrays, lines_array, lines_of
from cladesite.modelfile.checks import shaped

_POSITION = re.compile(r"(line |record )?\d+")


@dataclass(frozen=True)
class SeenRecords:
    keys: list[str]
    labels: np.ndarray
    """(keys, classes) of truth values."""

    @classmethod
    def of(cls, records: list[Record], targets: np.ndarray, columns: list[str]) -> "SeenRecords":
        keys, places = np.unique(
            np.array([_key(each, columns) for each in records], object), return_inverse=True
        )
        labels = np.zeros((len(keys), targets.shape[1]), bool)
        np.logical_or.at(labels, places, targets)
        return cls(keys.tolist(), labels)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys)}

    def labels_of(self, record: Record, columns: list[str], classes: list[str]) -> list[str]:
        place = self._places.get(_key(record, columns))
        return [] if place is None else list(compress(classes, self.labels[place]))

    def to_arrays(self) -> Arrays:
        return {"keys": lines_array(self.keys), "labels": self.labels}

    @classmethod
    def from_arrays(cls, arrays: Arrays, classes: int) -> "SeenRecords":
        keys = lines_of(shaped(arrays["keys"], "the training ids", (None,), "u"))
        return cls(keys, shaped(arrays["labels"], "the training labels", (len(keys), classes), "b"))


def _key(record: Record, columns: list[str]) -> str:
    """A record goes by its id or, as a number names another gene in another file, by what it holds."""
    if not _POSITION.fullmatch(record.id):
        return record.id.replace("\n", " ")
    contents = repr([record.sequence, *map(record.attributes.get, columns)])
    return hashlib.sha256(contents.encode(errors="replace")).hexdigest()[:16]
