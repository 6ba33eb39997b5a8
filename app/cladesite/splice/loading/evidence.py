"""RNA-seq junctions and aligned proteins, from any number of files."""

from collections.abc import Sequence
from pathlib import Path

from cladesite.errors import DataError
from cladesite.formats.annotation import read_annotation
from cladesite.formats.opening import name_of
from cladesite.progress import Progress, in_portions, portion, silent
from cladesite.splice.genes.records import AlignedProtein, Evidence
from cladesite.splice.loading.annotation import place_introns, place_proteins
from cladesite.splice.loading.genome import Genome, Intron

_MINIPROT = "Protein alignments are the output of `miniprot --gff`."


def load_evidence(
    genome: Genome,
    junctions: Sequence[Path] = (),
    alignments: Sequence[Path] = (),
    progress: Progress = silent,
) -> tuple[Evidence, list[str]]:
    """The evidence, with reads summed over the files, and notes on what was read and left out.

    Each file is checked against the genome on its own, so that one for another assembly is named.
    """
    reads: dict[Intron, float] = {}
    proteins: list[AlignedProtein] = []
    notes: list[str] = []
    share = len(junctions) / (len(junctions) + len(alignments) or 1)
    for path, step in in_portions(junctions, portion(progress, 0, share)):
        own, remarks = place_introns(read_annotation(path, step), genome)
        for intron, count in own.items():
            reads[intron] = reads.get(intron, 0) + count
        notes += remarks
    for path, step in in_portions(alignments, portion(progress, share, 1)):
        aligned, remarks = _load_proteins(genome, path, step)
        proteins += aligned
        notes += remarks
    return Evidence(reads, proteins), notes


def _load_proteins(genome: Genome, path: Path, progress: Progress) -> tuple[list[AlignedProtein], list[str]]:
    try:
        annotation = read_annotation(path, progress)
    except DataError as error:
        raise DataError(f"{error} {_MINIPROT}") from None
    if not annotation.proteins:
        raise DataError(f"{name_of(path)} has no mRNA row with an Identity and a Target. {_MINIPROT}")
    placed, notes = place_proteins(annotation, genome)
    proteins = [
        AlignedProtein(transcript, model.phase, identity, first_residue == 1)
        for transcript, (model, identity, first_residue) in placed
    ]
    return proteins, notes
