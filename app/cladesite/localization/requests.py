"""Gene records from plain Python or JSON values."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from cladesite.formats.proteins import clean_protein
from cladesite.formats.tables.cells import is_missing, tidy
from cladesite.localization.records import Interaction, Record


def to_record(
    number: int,
    id: str = "",
    attributes: Mapping[str, object] = {},
    interactions: Iterable[Mapping[str, Any]] = (),
    sequence: str | None = None,
) -> Record:
    """A record with no id is named by its `number`. A value may be a list, a number or None."""
    name = id or f"record {number}"
    protein, fault = clean_protein(sequence) if sequence else ("", "")
    return Record(
        name,
        {column: cells for column, value in attributes.items() if (cells := _cells(value))},
        protein,
        [
            Interaction(
                each["partner"].strip(),
                "".join(_cells(each.get("type"))),
                each.get("weight"),
                _cells(each.get("localization")),
            )
            for each in interactions
        ],
        sequence_fault=fault,
    )


def _cells(value: object) -> list[str]:
    return list(filter(None, map(_cell, value if isinstance(value, list) else (value,))))


@lru_cache(maxsize=2**12, typed=True)
def _cell(value: object) -> str:
    return "" if value is None or is_missing(cell := tidy(str(value))) else cell
