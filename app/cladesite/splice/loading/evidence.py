"""RNA-seq junctions and aligned proteins, from any number of files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.annotation import read_annotation
from cladesite.formats.opening import name_of
from cladesite.progress import Progress, in_portions, portion, silent
from cladesite.splice.genes.records import AlignedProtein, Evidence
from cladesite.splice.loading.annotation import place_annotation, place_proteins
from cladesite.splice.loading.genome import Genome, Intron

_MINIPROT = "Protein alignments are the output of `miniprot --gff`."


class Junctions(NamedTuple):
    reads: dict[Intron, float]
    """Summed over the files. A transcript's intron has a count of 0."""
    trusted: list[Intron]
    """Those that training may learn from, sorted."""
    notes: list[str]


def load_evidence(
    genome: Genome,
    junctions: Sequence[Path] = (),
    alignments: Sequence[Path] = (),
    fasta_name: str = "the genome",
    progress: Progress = silent,
) -> tuple[Evidence, list[str]]:
    """The evidence, and notes on what was read and left out."""
    reads, _, notes = load_junctions(genome, junctions, fasta_name, portion(progress, 0, 0.8))
    proteins, more = load_proteins(genome, alignments, fasta_name, portion(progress, 0.8, 1))
    return Evidence(reads, proteins), notes + more


def load_junctions(
    genome: Genome, paths: Sequence[Path], fasta_name: str, progress: Progress = silent
) -> Junctions:
    """Each file is checked against the genome on its own, so that one for another assembly is named."""
    reads: dict[Intron, float] = {}
    trusted: set[Intron] = set()
    notes = []
    for path, step in in_portions(paths, progress):
        placed = place_annotation(read_annotation(path, step), fasta_name, genome.names, genome.contigs)
        for intron, count in placed.all_reads().items():
            reads[intron] = reads.get(intron, 0) + count
        trusted.update(placed.introns)
        notes += placed.notes
    return Junctions(reads, sorted(trusted), notes)


def load_proteins(
    genome: Genome, paths: Sequence[Path], fasta_name: str, progress: Progress = silent
) -> tuple[list[AlignedProtein], list[str]]:
    proteins, notes = [], []
    for path, step in in_portions(paths, progress):
        try:
            annotation = read_annotation(path, step)
        except DataError as error:
            raise DataError(f"{error} {_MINIPROT}") from None
        if not annotation.proteins:
            raise DataError(f"{name_of(path)} has no mRNA row with an Identity and a Target. {_MINIPROT}")
        placed, more = place_proteins(annotation, fasta_name, genome.names, genome.contigs)
        proteins += [
            AlignedProtein(transcript, model.phase, identity, first_residue == 1)
            for transcript, (model, identity, first_residue) in placed
        ]
        notes += more
    return proteins, notes
