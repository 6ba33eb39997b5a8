"""Records' annotations and measurements as features."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from cladesite.errors import LimitError
from cladesite.formats.tables.cells import spelling_key, to_truth
from cladesite.localization.features.imputation import Imputer
from cladesite.localization.features.profiles import find_profiles
from cladesite.localization.loading.attributes import Attribute
from cladesite.localization.records import Record, Remarks
from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.storage import by_key
from cladesite.stacking.views import View

MAX_FEATURES = 12_000
_KEYS = "name", "type", "filled", "usually_filled", "values", "commas", "doubt", "bounds", "profile"
_MARGIN = 2
"""A number is far from training when it lies this many times the training range beyond it."""
_OUTLIERS, _RECORDS_FOR_OUTLIERS = 2, 50
"""The most extreme training values on each side do not count towards the range."""


@dataclass
class AttributeEncoder:
    attributes: list[Attribute]
    scaler: Scaler
    imputer: Imputer

    @classmethod
    def fit(
        cls, attributes: list[Attribute], records: list[Record], targets: np.ndarray
    ) -> "AttributeEncoder":
        if (width := sum(attribute.width for attribute in attributes)) > MAX_FEATURES:
            raise LimitError(
                f"The columns hold {width:,} measurements and different values, past the limit of "
                f"{MAX_FEATURES:,}. Choose among them with --features or --ignore."
            )
        reader = _Reader(attributes)
        features, known = reader.read(records, defaultdict(list))
        numbers = [attributes[place] for place in reader.numbers]
        profiles = find_profiles([each.name for each in numbers], features[:, reader.numeric], targets)
        for profile, columns in enumerate(profiles):
            for column in columns:
                numbers[column].profile = profile
        _Reader(attributes).normalise(features, known)
        for place in reader.numbers:
            attributes[place].bounds = _bounds(features[known[:, place], reader.starts[place]])
        _Reader(attributes).drop_far_values(features, known, defaultdict(list))
        scaler = Scaler.fit(np.where(known[:, reader.owners], features, np.nan)[:, reader.numeric])
        features[:, reader.numeric] = scaler.transform(features[:, reader.numeric])
        gaps = reader.gaps(known)
        return cls(attributes, scaler, Imputer.fit(features, gaps, np.flatnonzero(reader.fillable)))

    @cached_property
    def _reader(self) -> "_Reader":
        return _Reader(self.attributes)

    @cached_property
    def names(self) -> list[str]:
        values = (
            f"{each.name} [{value}]" for each in self.attributes for value in each.values or [each.type]
        )
        return [
            *values,
            *(f"{self.attributes[place].name} is missing" for place in self._reader.often_missing),
        ]

    def find(self, column: str) -> Attribute | None:
        """The attribute that a column of a table or a key of a request feeds."""
        target = self._reader.targets.get(spelling_key(column))
        return self.attributes[target[0]] if target else None

    def known_attributes(self, record: Record) -> set[str]:
        """Those of which the record has a value that the model can read."""
        reader = self._reader
        read = (reader.read_cells(name, *cells)[0] for name, cells in record.attributes.items())
        return {self.attributes[reader.owners[places[0]]].name for places in read if places}

    def view(self, records: list[Record], remarks: Remarks) -> View:
        reader = self._reader
        features, known = reader.read(records, remarks)
        unfamiliar = reader.normalise(features, known) | reader.drop_far_values(features, known, remarks)
        present = known.sum(1) > 0
        features[:, reader.numeric] = self.scaler.transform(features[:, reader.numeric])
        self.imputer.fill(features, reader.gaps(known) & present[:, None])
        features[:, ~reader.numeric] = features[:, ~reader.numeric].clip(0, 1)
        features = np.hstack([features, ~known[:, reader.often_missing]])
        features[~present] = 0
        trust = np.where(known | ~present[:, None], 1, [1 - each.doubt for each in self.attributes]).prod(1)
        return View(features, present, reader.sources, trust, unfamiliar)

    def to_stored(self) -> tuple[list[dict[str, Any]], Arrays]:
        arrays = prefixed("scaler", self.scaler.to_arrays()) | prefixed("imputer", self.imputer.to_arrays())
        return [by_key(_KEYS, attribute) for attribute in self.attributes], arrays

    @classmethod
    def from_stored(cls, described: list[dict[str, Any]], arrays: Arrays) -> "AttributeEncoder":
        attributes = [Attribute(*(each[key] for key in _KEYS)) for each in described]
        reader = _Reader(attributes)
        scaler = Scaler.from_arrays(nested("scaler", arrays), len(reader.numbers))
        return cls(attributes, scaler, Imputer.from_arrays(nested("imputer", arrays), reader.fillable))


def _bounds(values: np.ndarray) -> tuple[float, float]:
    ordered = np.sort(values).tolist() or [0.0]
    inner = ordered[_OUTLIERS:-_OUTLIERS] if len(ordered) >= _RECORDS_FOR_OUTLIERS else ordered
    low, high = (inner[0], inner[-1]) if inner[0] < inner[-1] else (ordered[0], ordered[-1])
    return low - _MARGIN * (high - low), high + _MARGIN * (high - low)


class _Reader:
    """Where each attribute's features lie, and how records' cells get there."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self.attributes = attributes
        widths = [attribute.width for attribute in attributes]
        self.starts = list(accumulate(widths, initial=0))
        self.owners = np.repeat(np.arange(len(attributes)), widths)
        types = np.array([attribute.type for attribute in attributes])
        full = np.array([attribute.usually_filled for attribute in attributes])
        self.numeric = (types == "number")[self.owners]
        self.numbers = np.flatnonzero(types == "number")
        self.bounds = np.array([attributes[at].bounds or (-np.inf, np.inf) for at in self.numbers]).reshape(
            -1, 2
        )
        self.profiles = defaultdict(list)
        for place, attribute in enumerate(attributes):
            if attribute.profile is not None:
                self.profiles[attribute.profile].append(place)
        self.fillable = self.numeric | full[self.owners]
        self.often_missing = np.flatnonzero((types == "number") & ~full)
        self.sources = np.r_[self.owners, len(attributes) + self.often_missing]
        # In a wide table, the yes-or-no column "Class Actins" stands for the value Actins of Class.
        self.targets: dict[str, tuple[int, str]] = {
            spelling_key(f"{attribute.name} {value}"): (place, value)
            for place, attribute in enumerate(attributes)
            for value in attribute.values
        } | {spelling_key(attribute.name): (place, "") for place, attribute in enumerate(attributes)}

    def gaps(self, known: np.ndarray) -> np.ndarray:
        return ~known[:, self.owners] & self.fillable

    def read(self, records: list[Record], remarks: Remarks) -> tuple[np.ndarray, np.ndarray]:
        """Unscaled features, and which attributes each record has a usable value of."""
        rows: list[int] = []
        columns: list[int] = []
        values: list[float] = []
        read_cells = lru_cache(2**12)(self.read_cells)
        for row, record in enumerate(records):
            for name, cells in record.attributes.items():
                places, value, odd = read_cells(name, *cells)
                columns += places
                values += [value] * len(places)
                if odd:
                    remarks[row] += odd
            rows += [row] * (len(columns) - len(rows))
        features = np.zeros((len(records), len(self.owners)), np.float32)
        known = np.zeros((len(records), len(self.attributes)), bool)
        features[rows, columns] = values
        known[rows, self.owners[columns]] = True
        return features, known

    def normalise(self, features: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Turns each profile into shares. Returns which records have one too incomplete for that."""
        unusable = np.zeros(len(features), bool)
        for places in self.profiles.values():
            columns, measured = [self.starts[place] for place in places], known[:, places].sum(1)
            totals = features[:, columns].sum(1)
            usable = (totals > 0) & (measured >= sum(self.attributes[place].filled for place in places) / 2)
            features[:, columns] /= np.where(usable, totals, 1)[:, None]
            known[:, places] &= usable[:, None]
            unusable |= ~usable & (measured > 0)
        return unusable

    def drop_far_values(self, features: np.ndarray, known: np.ndarray, remarks: Remarks) -> np.ndarray:
        """Makes a gap of each number outside its bounds. Returns which records had one."""
        values = features[:, self.numeric]
        far = known[:, self.numbers] & ((values < self.bounds[:, 0]) | (values > self.bounds[:, 1]))
        known[:, self.numbers] &= ~far
        for row, number in np.argwhere(far).tolist():
            remarks[row].append(f"{self.attributes[self.numbers[number]].name}=far outside training")
        return far.any(1)

    def read_cells(self, column: str, *cells: str) -> tuple[list[int], float, list[str]]:
        if (target := self.targets.get(spelling_key(column))) is None:
            return [], 0, []
        place, value = target
        attribute = self.attributes[place]
        offsets, number, odd = attribute.read([value] * any(map(to_truth, cells)) if value else cells)
        remarks = [f"{attribute.name}={text[:80]}" for text in odd]
        return [self.starts[place] + offset for offset in offsets], number, remarks
