"""The coding sequences and proteins of predicted transcripts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np

from cladesite.formats.annotation import clipped
from cladesite.splice.dna import PLUS
from cladesite.splice.genes.records import PredictedTranscript
from cladesite.splice.loading.genome import Genome
from cladesite.splice.outputs.genes import NamedGene

_LINE = 60
_COMPLEMENTS = bytes.maketrans(b"\0\1\2\3ACGTacgt", b"\3\2\1\0TGCAtgca")
"""Of base codes and of letters."""


def coding_sequences(genes: Sequence[NamedGene], genome: Genome) -> dict[str, str]:
    """By transcript id: from the first whole codon to the stop codon, or to the last base if cut short."""
    return {name: _spliced(own, genome.letters).decode() for name, own in _transcripts(genes)}


def proteins(genes: Sequence[NamedGene], contigs: Sequence[np.ndarray], genetic_code: int) -> dict[str, str]:
    """By transcript id, without the stop."""
    names, pieces, ends = [], [], [0]
    for name, own in _transcripts(genes):
        codes = _spliced(own, lambda contig, start, stop: contigs[contig].data[start:stop])
        residues = max(len(codes) // 3 - (not own.lacks_stop), 0)
        names.append(name)
        pieces.append(codes[: 3 * residues])
        ends.append(ends[-1] + residues)
    first, second, third = np.frombuffer(b"".join(pieces), np.uint8).reshape(-1, 3).T
    letters = (25 * first + 5 * second + third).tobytes().translate(_amino_acids(genetic_code)).decode()
    return {name: letters[start:stop] for name, start, stop in zip(names, ends, ends[1:], strict=False)}


def fasta_text(sequences: Mapping[str, str]) -> Iterator[str]:
    for name, letters in sequences.items():
        yield "\n".join([f">{name}", *[letters[at : at + _LINE] for at in range(0, len(letters), _LINE)], ""])


def _transcripts(genes: Sequence[NamedGene]) -> Iterable[tuple[str, PredictedTranscript]]:
    return (named for gene in genes for named in gene.transcripts.items())


def _spliced(predicted: PredictedTranscript, bases: Callable[[int, int, int], bytes | memoryview]) -> bytes:
    contig, strand, exons, coding = predicted.transcript
    assert coding is not None
    joined = b"".join([bases(contig, start, stop) for start, stop in clipped(exons, coding)])
    return (joined if strand == PLUS else joined[::-1].translate(_COMPLEMENTS))[predicted.phase :]


@cache
def _amino_acids(genetic_code: int) -> bytes:
    """By codon, read as a number in base 5. A codon with an N is X, unless every reading of it agrees."""
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    meaning = tables[genetic_code].forward_table
    letters = ""
    for codon in product(["A", "C", "G", "T", "ACGT"], repeat=3):
        readings = {meaning.get("".join(bases), "*") for bases in product(*codon)}
        letters += readings.pop() if len(readings) == 1 else "X"
    return letters.encode().ljust(256, b"X")
