"""A verdict on each intron of a user's junctions or gene models."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from math import isnan, nan
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cladesite.errors import UsageError
from cladesite.formats.annotation import Annotation, Junction, read_annotation
from cladesite.formats.annotation.filtering import without_introns
from cladesite.formats.annotation.flat_features import is_flat_file
from cladesite.formats.annotation.reading import packed_dialect
from cladesite.formats.contigs import ContigNames
from cladesite.formats.opening import name_of
from cladesite.formats.tables.cells import inert
from cladesite.formats.tsv import tsv_line
from cladesite.progress import Progress, portion, silent
from cladesite.splice.dna import MINUS, PLUS, STRANDS
from cladesite.splice.genes.junctions import judge_introns
from cladesite.splice.loading.annotation import SHORTEST_INTRON, motif_of, place_introns
from cladesite.splice.loading.genome import Genome, Intron
from cladesite.splice.outputs.text import PROBABILITY_DECIMALS
from cladesite.splice.scanning.scanner import Scanner

COLUMNS = "sequence start end strand motif reads donor acceptor probability verdict"
_READING = 0.3
_STEPS = 20


class Verdict(NamedTuple):
    reads: float
    donor: float
    acceptor: float
    """Like the donor's, a probability, or NaN for a motif that is not scored."""
    probability: float
    likely: bool


@dataclass
class CheckedIntrons:
    path: Path
    annotation: Annotation
    genome: Genome
    verdicts: dict[Intron, Verdict]
    """In order along the genome."""
    notes: list[str]

    def counts(self) -> dict[str, int]:
        likely = sum(verdict.likely for verdict in self.verdicts.values())
        return {"introns": len(self.verdicts), "likely": likely, "doubtful": len(self.verdicts) - likely}

    def write(self, stream: BinaryIO) -> None:
        stream.write(tsv_line(COLUMNS.split()))
        stream.writelines(map(tsv_line, self._rows()))

    def _rows(self) -> Iterator[list[str]]:
        names = list(map(inert, self.genome.names))
        for intron, (reads, *shares, likely) in self.verdicts.items():
            contig, strand, start, stop = intron
            place = [names[contig], str(start + 1), str(stop), STRANDS[strand]]
            scores = ("" if isnan(share) else f"{share:.{PROBABILITY_DECIMALS}f}" for share in shares)
            motif = motif_of(intron, self.genome.contigs)
            yield [*place, motif, f"{reads:.12g}", *scores, "likely" if likely else "doubtful"]

    def write_kept(self, stream: BinaryIO) -> int:
        """The input without its doubtful rows, which it counts. A row that was not judged stays."""
        check_can_filter(self.path)
        names = ContigNames(self.genome.names)

        def is_doubtful(row: Junction) -> bool:
            if (contig := names.find(row.contig)) is None:
                return False
            # A splice motif may have overruled the row's own strand.
            for strand in (MINUS, PLUS) if row.strand == "-" else (PLUS, MINUS):
                if verdict := self.verdicts.get(Intron(contig, strand, row.start, row.stop)):
                    return not verdict.likely
            return False

        kept, dropped = without_introns(self.path, self.annotation, is_doubtful)
        stream.writelines(kept)
        return dropped


def check_can_filter(path: Path) -> None:
    if is_flat_file(path):
        raise UsageError(f"Only a file of rows can be filtered, and {name_of(path)} is GenBank or EMBL.")
    if dialect := packed_dialect(path):
        raise UsageError(
            f"Only a text file can be filtered, and {name_of(path)} is {dialect}. To keep the reads that "
            "cross no doubtful intron, give it as SAM, from `samtools view -h`."
        )


def check_introns(
    scanner: Scanner, genome: Genome, path: Path, threads: int | None = None, progress: Progress = silent
) -> CheckedIntrons:
    """Judges every intron in the file, however weak its support or odd its motif."""
    annotation = read_annotation(path, portion(progress, 0, _READING))
    reads, notes = place_introns(annotation, genome, with_unsure=True)
    introns = sorted(reads, key=lambda intron: (intron.contig, intron.start, intron.stop, intron.strand))
    possible = [intron for intron in introns if intron.stop - intron.start >= SHORTEST_INTRON]
    verdicts = {intron: Verdict(reads[intron], nan, nan, 0, False) for intron in introns}
    # Contigs are judged independently, and go in groups only so that progress can be told.
    before = [0, *accumulate(map(len, genome.contigs))]
    for done, group in groupby(possible, lambda intron: _STEPS * before[intron.contig] // before[-1]):
        progress(_READING + (1 - _READING) * done / _STEPS, "Scoring the introns")
        own = {intron: reads[intron] for intron in group}
        judged = judge_introns(scanner, genome.contigs, own, threads)
        columns = judged.donor, judged.acceptor, judged.probability, judged.likely
        scored = map(Verdict, own.values(), *(column.tolist() for column in columns))
        verdicts.update(zip(own, scored, strict=True))
    return CheckedIntrons(path, annotation, genome, verdicts, notes)
