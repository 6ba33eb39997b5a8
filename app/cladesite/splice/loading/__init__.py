"""Reading a genome, and placing an annotation on it."""

from pathlib import Path

from cladesite.errors import DataError
from cladesite.formats.annotation import read_annotation
from cladesite.formats.fasta import read_dna
from cladesite.formats.opening import name_of
from cladesite.progress import Progress, silent
from cladesite.splice.loading.annotation import place_annotation
from cladesite.splice.loading.genome import Genome


def load_genome(
    organism: str,
    fasta: Path,
    annotation: Path | None = None,
    genetic_code: int = 1,
    progress: Progress = silent,
) -> Genome:
    genome = Genome(organism, [], [], source=name_of(fasta))
    for record in read_dna(fasta, progress):
        genome.add(record.name, record.letters)
    if annotation is not None:
        placed = place_annotation(
            read_annotation(annotation), name_of(fasta), genome.names, genome.contigs, genetic_code
        )
        genome.transcripts = list(dict.fromkeys(transcript for _, transcript in placed.genes))
        genome.introns, genome.motifs, genome.notes = placed.introns, placed.motifs, placed.notes
        if not genome.introns:
            details = " ".join(genome.notes)
            raise DataError(f"{name_of(annotation)} has no usable introns for {organism}. {details}")
    return genome
