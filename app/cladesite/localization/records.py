"""What is known about genes, in one shape whatever files or request it came from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cladesite.errors import listing
from cladesite.formats.edges import Edges
from cladesite.formats.proteins import faults_notes
from cladesite.localization.organisms import ANY_EUKARYOTE, Organism

Remarks = defaultdict[int, list[str]]
"""The values that a model did not know, by the place of their record."""


class Interaction(NamedTuple):
    partner: str
    type: str = ""
    weight: float | None = None
    localization: Sequence[str] = ()
    """The partner's known locations. They count for this record alone."""


@dataclass(slots=True)
class Record:
    id: str
    attributes: dict[str, list[str]] = field(default_factory=dict)
    """The distinct cells of each column that is not empty."""
    sequence: str = ""
    """As `clean_protein` leaves it."""
    interactions: list[Interaction] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """Its locations, the most often stated first. Prediction never reads them."""
    group: str = ""
    overlooked: str = ""
    """A partner or homologue to withhold, to see how much it matters to the answer."""
    sequence_fault: str = ""
    """Why the sequence that was given is not used."""
    organism: Organism = ANY_EUKARYOTE

    def without(self, column: str) -> "Record":
        return replace(
            self, attributes={name: cells for name, cells in self.attributes.items() if name != column}
        )


@dataclass
class Layout:
    """How a training table was read. A model keeps it, to read later tables alike."""

    columns: list[str] = field(default_factory=list)
    id: str | None = None
    labels: list[str] = field(default_factory=list)
    sequence: str | None = None
    unlabelled: list[str] = field(default_factory=list)
    label_map: dict[str, str] = field(default_factory=dict)
    """The class of a label or UniProt term; an empty class means unlabelled."""
    measurements: list[str] | None = None
    """The numeric columns that the model reads; None before training."""


@dataclass
class Dataset:
    records: list[Record]
    attributes: list[str] = field(default_factory=list)
    """The columns that may be learnt from, in the table's order."""
    trusted: bool = False
    """The user chose these columns, so none is left out on suspicion."""
    edges: list[Edges] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    source: str = "the records"
    notes: list[str] = field(default_factory=list)


def sequence_notes(records: list[Record], source: str) -> list[str]:
    faults = [(record.id, record.sequence_fault) for record in records if record.sequence_fault]
    any_sound = any(each.attributes or each.interactions or not each.sequence_fault for each in records)
    return faults_notes(source, faults, any_sound)


def remarks_notes(remarks: Remarks, heading: str) -> list[str]:
    """A sentence that counts the remarks, if there are any."""
    counts = Counter(remark for each in remarks.values() for remark in each)
    commonest = (f"{remark} ({count:,})" for remark, count in counts.most_common())
    return [f"{heading}: {listing(commonest, 5)}."] if counts else []
