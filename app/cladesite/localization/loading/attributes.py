"""The type of a column, and the meaning of its cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from cladesite.formats.tables.cells import is_number, spelling_key, to_number, to_truth
from cladesite.localization.loading.lists import commas_separate, items, usual_spellings

MOST_VALUES = 2000
"""Of one attribute; rarer values are dropped."""
_USUALLY_FILLED = 0.9
"""In a column at least this full, an empty cell is a gap to fill; in a sparser one it means "none"."""
_MOST_CODES = 24
"""Whole numbers that repeat this much, such as chromosomes, are names and not amounts."""


@dataclass
class Attribute:
    name: str
    type: Literal["category", "list", "flag", "number"]
    filled: float
    """The share of training records with a value."""
    usually_filled: bool
    values: list[str] = field(default_factory=list)
    commas: bool = False
    """Whether a comma separates values."""
    doubt: float = 0.0
    """When this attribute has to be estimated, the answer moves this much of the way to the prior."""
    bounds: tuple[float, float] | None = None
    """A number outside these is far from those of training, and counts as missing."""
    profile: int | None = None
    """Numbers of the same profile are read as shares of their total."""

    @classmethod
    def of(cls, name: str, cells_by_record: list[list[str]]) -> "Attribute":
        cells = [cell for cells in cells_by_record for cell in cells]
        share = round(sum(map(bool, cells_by_record)) / len(cells_by_record), 4)
        filled = share, share >= _USUALLY_FILLED
        if all(to_truth(cell) is not None for cell in set(cells)):
            return cls(name, "flag", *filled)
        numbers = [to_number(cell) for cell in cells if is_number(cell)]
        distinct, words = set(numbers), {cell for cell in cells if not is_number(cell)}
        few = len(distinct) <= min(_MOST_CODES, len(numbers) / 8)
        if len(distinct) > 0.3 * len(distinct | words) and not (few and all(map(float.is_integer, distinct))):
            return cls(name, "number", *filled)
        commas = commas_separate(set(cells))
        listed = [[item for cell in cells for item in items(cell, commas)] for cells in cells_by_record]
        values = list(usual_spellings(item for each in listed for item in each).values())[:MOST_VALUES]
        several = any(len(set(map(spelling_key, each))) > 1 for each in listed)
        values.sort(key=_listing_order)
        return cls(name, "list" if several else "category", *filled, values, commas)

    @property
    def width(self) -> int:
        return max(len(self.values), 1)

    @cached_property
    def places(self) -> dict[str, int]:
        return {spelling_key(value): place for place, value in enumerate(self.values)}

    def read(self, cells: Sequence[str]) -> tuple[list[int], float, list[str]]:
        """Which of its features the cells set, to what value, and any texts that were not understood."""
        if self.type == "number":
            numbers = [number for cell in cells if not math.isnan(number := to_number(cell))]
            odd = [] if len(numbers) == len(cells) else [cell for cell in cells if not is_number(cell)]
            return ([0], sum(numbers) / len(numbers), odd) if numbers else ([], 0, odd)
        if self.type == "flag":
            odd = [cell for cell in cells if to_truth(cell) is None]
            return [0] * (len(odd) < len(cells)), any(map(to_truth, cells)), odd
        places, odd = [], []
        for item in (item for cell in cells for item in self._items(cell)):
            if (place := self.places.get(spelling_key(item))) is None:
                odd.append(item)
            else:
                places.append(place)
        return places, 1, odd

    def _items(self, cell: str) -> list[str]:
        """Commas divide an unknown text whose pieces are known values, even if training had no such lists."""
        if self._knows(cell):
            return [cell]
        found = []
        for item in items(cell, self.commas):
            pieces = items(item, commas=True)
            found += pieces if not self._knows(item) and any(map(self._knows, pieces)) else [item]
        return found

    def _knows(self, value: str) -> bool:
        return spelling_key(value) in self.places


def is_serial(numbers: list[float], named_as_id: bool = False) -> bool:
    """Whether these are serial numbers, and so no amounts."""
    whole = len(set(numbers)) == len(numbers) and all(float(number).is_integer() for number in numbers)
    return whole and (named_as_id or max(numbers) - min(numbers) < 2 * len(numbers))


def _listing_order(value: str) -> tuple[float, str]:
    return to_number(value) if is_number(value) else math.inf, spelling_key(value)
