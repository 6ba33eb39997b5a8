"""What every annotation dialect is reduced to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from cladesite.formats.quoting import quoted

Span = tuple[int, int]
"""Zero-based and half-open, on the forward strand."""

_LARGEST_COORDINATE = 2**40


class GeneModel(NamedTuple):
    """One transcript."""

    contig: str
    strand: str
    """`+`, `-`, or `.` when unknown."""
    exons: tuple[Span, ...]
    """In order along the forward strand, never touching."""
    coding: Span | None
    phase: int
    """Coding bases before the first whole codon."""
    gene: str


class Junction(NamedTuple):
    """An intron that is listed on its own, zero-based and half-open."""

    contig: str
    strand: str
    start: int
    stop: int
    reads: float
    """0 when the file gives no count."""


class CodingExons(NamedTuple):
    """A transcript's CDS and stop codon, exactly as its rows give them."""

    contig: str
    strand: str
    exons: tuple[Span, ...]
    gene_id: str
    """Unlike a gene's name, shared only by its own transcripts."""


class ProteinAlignment(NamedTuple):
    """A protein that was aligned to the genome."""

    model: GeneModel
    identity: float
    first_residue: int
    """Where the alignment starts in the protein, counting from 1."""


@dataclass
class Annotation:
    dialect: str
    source: str = ""
    """What messages call the file."""
    transcripts: list[GeneModel] = field(default_factory=list)
    junctions: list[Junction] = field(default_factory=list)
    unsure: list[Junction] = field(default_factory=list)
    """Further junctions, which the file itself casts doubt on."""
    why_unsure: str = ""
    cds: list[CodingExons] = field(default_factory=list)
    """In the file's order."""
    proteins: list[ProteinAlignment] = field(default_factory=list)
    """Those of the transcripts that say which protein they align, and how well."""
    from_reads: bool = False
    """Whether the junctions were counted from SAM, BAM or CRAM."""
    left_out: Counter[str] = field(default_factory=Counter)
    """Counts by what was left out and why."""
    reused_ids: list[str] = field(default_factory=list)
    """Transcript ids that named more than one locus."""


class RowError(ValueError):
    """A row that breaks its format; the reader adds the file and the line."""


def parse_span(first: str, last: str, base: int) -> Span:
    """The span of a row whose start counts from `base`."""
    start, stop = parse_number(first) - base, parse_number(last)
    if start < 0:
        raise RowError(f"the start is {first}, but positions count from {base}")
    if stop < start + base:
        raise RowError(f"the end {last} lies before the start {first}")
    return start, stop


def parse_number(text: str) -> int:
    try:
        number = int(text)
    except ValueError:
        raise RowError(f"{quoted(text)} is not a whole number") from None
    if not 0 <= number < _LARGEST_COORDINATE:
        raise RowError(f"{text[:30]} is out of range")
    return number


def parse_strand(text: str) -> str:
    if text not in ("+", "-", ".", "?", "*", ""):
        raise RowError(f"{quoted(text)} is not a strand")
    return text if text in ("+", "-") else "."


def parse_reads(score: str) -> float:
    """A score column as a read count. A score under 1 is a probability, and no count."""
    try:
        reads = float(score)
    except ValueError:
        return 0
    return reads if 1 <= reads < _LARGEST_COORDINATE else 0


def gaps(exons: Iterable[Span]) -> list[Span]:
    return [(left[1], right[0]) for left, right in pairwise(exons)]


def clipped(exons: Iterable[Span], within: Span) -> list[Span]:
    """The parts of these exons, which are in order, that lie within the span."""
    first, last = within
    inside = [exon for exon in exons if first < exon[1] and exon[0] < last]
    if inside and inside[0][0] < first:
        inside[0] = first, inside[0][1]
    if inside and inside[-1][1] > last:
        inside[-1] = inside[-1][0], last
    return inside


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The spans in order, with those that touch or overlap joined."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span[0] <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], span[1])
        else:
            joined.append(span)
    return tuple(joined)
