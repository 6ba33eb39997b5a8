"""How well a scanner finds a genome's annotated sites."""

from collections.abc import Iterator

import numpy as np

from cladesite.progress import Progress, silent
from cladesite.splice import dna
from cladesite.splice.features.batch import Candidates
from cladesite.splice.geometry import site_key
from cladesite.splice.grading.tally import Tally
from cladesite.splice.loading.genome import Genome
from cladesite.splice.scanning.scanner import Scanner

_LONGEST_RECORD = 2**34


def grade(
    scanner: Scanner, genome: Genome, threads: int | None = None, progress: Progress = silent
) -> Iterator[dict[str, str | float]]:
    """A row of figures for each kind of site, over every candidate on both strands."""
    known = _known_keys(genome)
    tally = Tally.total([])
    records = (
        (name, dna.decode(codes).encode()) for name, codes in zip(genome.names, genome.contigs, strict=True)
    )
    done, total = 0, sum(map(len, genome.contigs))
    for batch in scanner.scan(records, 0, threads=threads):
        record, position, strand, kind, score = batch.sites
        keys = _keys(record.astype(np.int64) + batch.first_record, position, strand, kind)
        real = known[np.searchsorted(known[:-1], keys)] == keys
        tally = Tally.total([tally, Tally.of(kind, real, score)])
        done += batch.bases
        progress(done / total, f"Scanning {genome.organism}")
    for index, name in enumerate(dna.KINDS):
        if (figures := tally.figures(index))["candidates"]:
            yield {"kind": name, **figures}


def _keys(record: np.ndarray, position: np.ndarray, strand: np.ndarray, kind: np.ndarray) -> np.ndarray:
    return site_key(record * _LONGEST_RECORD + position, strand, kind)


def _known_keys(genome: Genome) -> np.ndarray:
    contig, strand, start, stop = np.array(genome.introns, np.int64).T
    ends = Candidates.at_ends(start, stop, strand)
    return np.unique(_keys(np.tile(contig, 2), ends.positions(), ends.strand, ends.kind))
