"""What gene finding takes as evidence, and what it gives."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cladesite.splice.loading.genome import Intron, Transcript


class AlignedProtein(NamedTuple):
    """A relative's protein on this genome."""

    transcript: Transcript
    """Its exons are the aligned coding bases, with the stop codon if the alignment reaches one."""
    phase: int
    """The bases before its first whole codon."""
    identity: float
    from_first_residue: bool


class Evidence(NamedTuple):
    reads: Mapping[Intron, float] = {}
    """For each RNA-seq junction. 0 means that the file gave no count."""
    proteins: Sequence[AlignedProtein] = ()


class PredictedTranscript(NamedTuple):
    transcript: Transcript
    """Its coding span includes the stop codon. Exons reach beyond that span only where junctions lead."""
    phase: int
    """The coding bases before its first whole codon, which only a partial transcript has."""
    probability: float
    """That its coding exons are exactly right."""
    lacks_start: bool
    lacks_stop: bool
    """Cut off by a gap or by the end of its contig."""

    @property
    def is_partial(self) -> bool:
        return bool(self.lacks_start or self.lacks_stop)


Gene = list[PredictedTranscript]
"""The likeliest transcript comes first."""
