"""Records' annotations and measurements as features."""

from collections import defaultdict
from functools import lru_cache
from itertools import accumulate, compress
from typing import Any

import numpy as np

from cladesite.errors import LimitError
from cladesite.formats.tables.cells import spelling_key, to_truth
from cladesite.localization.features.imputation import Imputer
from cladesite.localization.features.measurements import fit_measurements, screen_measurements
from cladesite.localization.loading.attributes import Attribute
from cladesite.localization.records import Record, Remarks
from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.storage import by_key
from cladesite.stacking.views import View

MAX_FEATURES = 12_000
_KEYS = "name", "type", "filled", "usually_filled", "values", "commas", "doubt", "bounds", "profile"


class AttributeEncoder:
    """A feature for each number, flag and value of an attribute; then one for each number often missing."""

    scaler: Scaler
    imputer: Imputer

    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        widths = [attribute.width for attribute in attributes]
        self._starts = list(accumulate(widths, initial=0))
        self._owners = np.repeat(np.arange(len(attributes)), widths)
        self._is_number = np.array([attribute.type == "number" for attribute in attributes])
        self.numbers = list(compress(attributes, self._is_number))
        full = np.array([attribute.usually_filled for attribute in attributes])
        self._numeric, self._fillable = self._is_number[self._owners], (self._is_number | full)[self._owners]
        self._often_missing = np.flatnonzero(self._is_number & ~full)
        names = [f"{a.name} [{value}]" for a in attributes for value in a.values or [a.type]]
        self.names = names + [f"{attributes[place].name} is missing" for place in self._often_missing]
        # In a wide table, the yes-or-no column "Class Actins" stands for the value Actins of Class.
        self._targets: dict[str, tuple[int, str]] = {
            spelling_key(f"{attribute.name} {value}"): (place, value)
            for place, attribute in enumerate(attributes)
            for value in attribute.values
        } | {spelling_key(attribute.name): (place, "") for place, attribute in enumerate(attributes)}

    def fit(self, records: list[Record], targets: np.ndarray) -> "AttributeEncoder":
        if len(self._owners) > MAX_FEATURES:
            raise LimitError(
                f"The columns hold {len(self._owners):,} measurements and different values, past the limit "
                f"of {MAX_FEATURES:,}. Choose among them with --features or --ignore."
            )
        features, known = self._read(records, defaultdict(list))
        values, measured = features[:, self._numeric], known[:, self._is_number]
        fit_measurements(self.numbers, values, measured, targets)
        self.scaler = Scaler.fit(np.where(measured, values, np.nan))
        features[:, self._numeric], known[:, self._is_number] = self.scaler.transform(values), measured
        self.imputer = Imputer.fit(features, ~known[:, self._owners] & self._fillable, self._fillable)
        return self

    def find(self, column: str) -> Attribute | None:
        """The attribute that a column of a table, or a key of a request, stands for."""
        target = self._targets.get(spelling_key(column))
        return self.attributes[target[0]] if target else None

    def known_attributes(self, record: Record) -> set[str]:
        """Those of which the record has a value that the model can read."""
        read = (self._read_cells(name, *cells)[0] for name, cells in record.attributes.items())
        return {self.attributes[self._owners[places[0]]].name for places in read if places}

    def view(self, records: list[Record], remarks: Remarks) -> View:
        features, known = self._read(records, remarks)
        values, measured = features[:, self._numeric], known[:, self._is_number]
        unfamiliar = screen_measurements(self.numbers, values, measured, remarks)
        features[:, self._numeric], known[:, self._is_number] = self.scaler.transform(values), measured
        present = known.sum(1) > 0
        self.imputer.fill(features, ~known[:, self._owners] & self._fillable & present[:, None])
        features[:, ~self._numeric] = features[:, ~self._numeric].clip(0, 1)
        features = np.hstack([features, ~known[:, self._often_missing]])
        features[~present] = 0
        trust = np.where(known | ~present[:, None], 1, [1 - each.doubt for each in self.attributes]).prod(1)
        owners = np.append(self._owners, len(self.attributes) + self._often_missing)
        return View(features, present, owners, trust, unfamiliar)

    def _read(self, records: list[Record], remarks: Remarks) -> tuple[np.ndarray, np.ndarray]:
        """Unscaled features, and which attributes each record has a usable value of."""
        rows: list[int] = []
        columns: list[int] = []
        values: list[float] = []
        read_cells = lru_cache(2**12)(self._read_cells)
        for row, record in enumerate(records):
            for name, cells in record.attributes.items():
                places, value, odd = read_cells(name, *cells)
                columns += places
                values += [value] * len(places)
                if odd:
                    remarks[row] += odd
            rows += [row] * (len(columns) - len(rows))
        features = np.zeros((len(records), len(self._owners)), np.float32)
        known = np.zeros((len(records), len(self.attributes)), bool)
        features[rows, columns] = values
        known[rows, self._owners[columns]] = True
        return features, known

    def _read_cells(self, column: str, *cells: str) -> tuple[list[int], float, list[str]]:
        if (target := self._targets.get(spelling_key(column))) is None:
            return [], 0, []
        place, value = target
        attribute = self.attributes[place]
        offsets, number, odd = attribute.read([value] * any(map(to_truth, cells)) if value else cells)
        remarks = [f"{attribute.name}={text[:80]}" for text in odd]
        return [self._starts[place] + offset for offset in offsets], number, remarks

    def to_stored(self) -> tuple[list[dict[str, Any]], Arrays]:
        arrays = prefixed("scaler", self.scaler.to_arrays()) | prefixed("imputer", self.imputer.to_arrays())
        return [by_key(_KEYS, attribute) for attribute in self.attributes], arrays

    @classmethod
    def from_stored(cls, described: list[dict[str, Any]], arrays: Arrays) -> "AttributeEncoder":
        encoder = cls([Attribute(*(each[key] for key in _KEYS)) for each in described])
        encoder.scaler = Scaler.from_arrays(nested("scaler", arrays), len(encoder.numbers))
        encoder.imputer = Imputer.from_arrays(nested("imputer", arrays), encoder._fillable)
        return encoder
