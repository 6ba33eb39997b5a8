"""How well a scanner finds a genome's annotated sites."""

from collections.abc import Iterator

import numpy as np

from cladesite.progress import Progress, silent
from cladesite.splice import dna
from cladesite.splice.features.batch import Candidates
from cladesite.splice.geometry import genome_key
from cladesite.splice.grading.tally import Tally
from cladesite.splice.loading.genome import Genome
from cladesite.splice.scanning.scanner import Scanner


def grade(
    scanner: Scanner, genome: Genome, threads: int | None = None, progress: Progress = silent
) -> Iterator[dict[str, str | float]]:
    """A row of figures for each kind of site, over every candidate on both strands."""
    known = _known_keys(genome)
    tally = Tally.total([])
    records = zip(genome.names, genome.contigs, strict=True)
    done, total = 0, sum(map(len, genome.contigs))
    for batch in scanner.scan(records, 0, threads=threads):
        keys, kind, score = batch.site_keys(), batch.sites.kind, batch.sites.score
        real = known[np.searchsorted(known[:-1], keys)] == keys
        tally = Tally.total([tally, Tally.of(kind, real, score)])
        done += batch.bases
        progress(done / total, f"Scanning {genome.organism}")
    for index, name in enumerate(dna.KINDS):
        if (figures := tally.figures(index))["candidates"]:
            yield {"kind": name, **figures}


def _known_keys(genome: Genome) -> np.ndarray:
    contig, strand, start, stop = np.array(genome.introns, np.int64).T
    ends = Candidates.at_ends(start, stop, strand)
    return np.unique(genome_key(np.tile(contig, 2), ends.positions(), ends.strand, ends.kind))
