"""The fixed split of the shared genomes, and grading on it as `tools/score-sites` does."""

import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.common import SHARED
from cladesite.formats.newick import read_newick
from cladesite.splice import dna
from cladesite.splice.features.batch import Candidates, pack
from cladesite.splice.geometry import intron_to_the_right
from cladesite.splice.grading.tally import Tally
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Genome
from cladesite.splice.scanning.scanner import Scanner

SPLICE = SHARED / "data/splice"
TREE = read_newick(SPLICE / "tree.nwk")


class Figures(NamedTuple):
    """Means over donors and acceptors."""

    auprc: float
    f1: float
    expected_over_true: float


def write_split(folder: Path, introns: int | None = None) -> None:
    limit = [str(introns)] if introns else []
    subprocess.run(
        [sys.executable, SHARED / "tools/split-genomes", SPLICE / "genomes", folder, *limit], check=True
    )


@cache
def parts(introns: int | None = None) -> tuple[dict[str, Genome], dict[str, Genome]]:
    """The training and the test part of each organism."""

    def loaded(folder: Path) -> dict[str, Genome]:
        return {
            tip: load_genome(tip, folder / f"{tip}.fa.gz", folder / f"{tip}.gff3.gz") for tip in TREE.tips
        }

    with TemporaryDirectory() as folder:
        write_split(Path(folder), introns)
        return loaded(Path(folder, "train")), loaded(Path(folder, "test"))


def scored_sites(scanner: Scanner, genome: Genome) -> tuple[Candidates, np.ndarray, np.ndarray]:
    """Every GT and AG, placed as in `pack(genome.contigs, 2)`, with its score and whether it is real."""
    records = zip(genome.names, genome.contigs, strict=True)
    found = [
        batch.sites._replace(record=batch.sites.record + batch.first_record)
        for batch in scanner.scan(records, 0)
    ]
    record, position, strand, kind, score = map(np.concatenate, zip(*found, strict=True))
    batch = pack(genome.contigs, 2)
    sites = Candidates(batch.bounds[record, 0] + position - intron_to_the_right(strand, kind), strand, kind)
    canonical = ~sites.is_gc_donor(batch)
    return (
        sites.take(canonical),
        score[canonical],
        sites.among(intron_ends(genome, genome.introns))[canonical],
    )


def intron_ends(genome: Genome, introns: Iterable[tuple[int, int, int, int]]) -> Candidates:
    contig, strand, start, stop = np.array(list(introns), int).reshape(-1, 4).T
    offset = np.cumsum([2, *(len(codes) + 2 for codes in genome.contigs)])[contig]
    return Candidates.at_ends(offset + start, offset + stop, strand)


def graded(scanner: Scanner, genome: Genome) -> Figures:
    sites, scores, real = scored_sites(scanner, genome)
    tally = Tally.of(sites.kind, real, scores)
    by_kind = [tally.figures(kind) for kind in range(len(dna.KINDS))]
    return Figures._make(float(np.mean([own[name] for own in by_kind])) for name in Figures._fields)
