"""An organism's sequence and genes, in one coordinate convention whatever files it came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cladesite.formats.annotation import Span

_LETTERS = bytes.maketrans(bytes(range(5)), b"ACGTN")


class Transcript(NamedTuple):
    contig: int
    strand: int
    exons: tuple[Span, ...]
    """In order along the forward strand, never touching."""
    coding: Span | None
    """From the first coding base to the last, the stop codon included; None when not annotated."""


class Intron(NamedTuple):
    contig: int
    strand: int
    start: int
    stop: int


@dataclass
class Genome:
    organism: str
    names: list[str]
    contigs: list[np.ndarray]
    """Base codes, as `dna.encode` gives them."""
    introns: list[Intron] = field(default_factory=list)
    """The distinct GT-AG and GC-AG introns, sorted. Empty for an unannotated genome."""
    transcripts: list[Transcript] = field(default_factory=list)
    """Empty when the annotation lists only junctions."""
    motifs: dict[str, int] = field(default_factory=dict)
    """The number of annotated introns with each motif, such as GT-AG, usable or not."""
    notes: list[str] = field(default_factory=list)
    """What was left out or reconciled, with counts and reasons."""
    source: str = "the genome"
    """What messages call its FASTA."""

    def records(self) -> Iterator[tuple[str, bytes]]:
        """As a scanner takes them. Only one contig at a time is held as letters too."""
        for name, codes in zip(self.names, self.contigs, strict=True):
            yield name, codes.tobytes().translate(_LETTERS)
