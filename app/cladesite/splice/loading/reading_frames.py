"""Bringing annotated coding spans to one convention: whole codons, the stop included."""

import numpy as np

from cladesite.errors import UsageError
from cladesite.formats.annotation import Span
from cladesite.splice import dna
from cladesite.splice.loading.genome import Transcript

CILIATE_CODES = 6, 10
"""The tables in which TAA and TAG, or else TGA, are sense codons."""
_CODON_PLACES = np.array([25, 5, 1], np.uint8)


def stop_codons(genetic_code: int) -> list[str]:
    """The stop codons of an NCBI translation table."""
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    if genetic_code not in tables:
        raise UsageError(f"{genetic_code} is no NCBI genetic code. Known: {', '.join(map(str, tables))}.")
    table = tables[genetic_code]
    return [codon for codon in table.stop_codons if codon not in table.forward_table]


class FrameChecker:
    def __init__(self, genetic_code: int) -> None:
        self._is_stop = np.zeros(125, bool)
        for codon in stop_codons(genetic_code):
            self._is_stop[dna.encode(codon.encode()) @ _CODON_PLACES] = True

    def open_frame(self, transcript: Transcript, phase: int, contig: np.ndarray) -> Span | None:
        """The coding span from its first whole codon, or None if a stop interrupts it."""
        assert transcript.coding is not None
        spliced = np.concatenate([contig[start:stop] for start, stop in transcript.exons])
        first, last = (_spliced_offset(transcript.exons, edge) for edge in transcript.coding)
        size = len(spliced)
        if transcript.strand == dna.MINUS:
            spliced, first, last = dna.reverse_complement(spliced), size - last, size - first
        first += phase
        codons = (last - first) // 3
        if codons < 1:
            return None
        readable = min(codons + 1, (size - first) // 3)
        stops = self._is_stop[spliced[first : first + 3 * readable].reshape(-1, 3) @ _CODON_PLACES]
        if stops[: codons - 1].any():
            return None
        if stops[-1] and not stops[codons - 1] and last == first + 3 * codons:
            last += 3
        if transcript.strand == dna.MINUS:
            first, last = size - last, size - first
        return _genomic(transcript.exons, first), _genomic(transcript.exons, last - 1) + 1


def _spliced_offset(exons: tuple[Span, ...], position: int) -> int:
    return sum(min(stop, position) - start for start, stop in exons if start < position)


def _genomic(exons: tuple[Span, ...], offset: int) -> int:
    for start, stop in exons:
        if offset < stop - start:
            break
        offset -= stop - start
    return start + offset
