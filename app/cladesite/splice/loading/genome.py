"""An organism's sequence and genes, in one coordinate convention whatever files it came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from cladesite.formats.annotation import Span
from cladesite.splice.dna import encode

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
    lower_case: dict[int, np.ndarray] = field(default_factory=dict)
    """A bit for each base of those contigs that are soft-masked. It serves only to spell output."""

    def add(self, name: str, letters: bytes | bytearray) -> None:
        if (bits := np.packbits(np.frombuffer(letters, np.uint8) >= ord("a"))).any():
            self.lower_case[len(self.contigs)] = bits
        self.names.append(name)
        self.contigs.append(encode(letters))

    def letters(self, contig: int, start: int, stop: int) -> bytes:
        """In the case that the FASTA has."""
        capitals = self.contigs[contig][start:stop].tobytes().translate(_LETTERS)
        if (bits := self.lower_case.get(contig)) is None:
            return capitals
        lower = np.unpackbits(bits[start // 8 : stop // 8 + 1])[start % 8 :][: stop - start]
        return (np.frombuffer(capitals, np.uint8) + lower * (ord("a") - ord("A"))).tobytes()


class Genomes(Protocol):
    """A list of genomes, or anything that reads them one at a time."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Genome]: ...
