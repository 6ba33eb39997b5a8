"""Windows around GT or AG, drawn at random from genomes at a fixed ratio of decoys to real sites."""

from collections.abc import Mapping

import numpy as np

from benchmarks.fixed_split import intron_ends
from cladesite.splice.dna import MINUS, PLUS
from cladesite.splice.features.batch import find_candidates, pack
from cladesite.splice.geometry import BothStrands
from cladesite.splice.loading.genome import Genome
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel

_GROUP_BASES = 5_000
WEIGHTED_DEGREE = SiteKernel(3, -70, tuple(1 / (1 + np.abs(np.arange(-70, 71) + 0.5) / 8)))
"""Degree 3 on 141 bases, with weights that fall away from the cut."""


def drawn_examples(
    genomes: Mapping[str, Genome], kind: int, kernel: SiteKernel, count: int, ratio: int, seed: int
) -> SiteExamples:
    """`count` for each organism, or as many as its real sites and decoys allow at that ratio."""
    random = np.random.default_rng(seed)
    parts = []
    for number, genome in enumerate(genomes.values()):
        batch = pack(genome.contigs, 2)
        sites = find_candidates(batch)
        sites = sites.take((sites.kind == kind) & ~sites.is_gc_donor(batch))
        real = sites.among(intron_ends(genome, genome.introns))
        wanted = min(round(count / (ratio + 1)), real.sum(), (~real).sum() // ratio)
        rows = np.append(
            random.choice(np.flatnonzero(real), wanted, replace=False),
            random.choice(np.flatnonzero(~real), wanted * ratio, replace=False),
        )
        for strand in (PLUS, MINUS):
            own = rows[sites.strand[rows] == strand]
            places = sites.boundary[own]
            windows = kernel.windows(*BothStrands(batch.codes).along(strand, places))
            parts.append((windows, real[own], np.full(len(own), number), places // _GROUP_BASES))
    windows, labels, organism, groups = map(np.concatenate, zip(*parts, strict=True))
    return SiteExamples(windows, labels, organism, list(genomes), groups)
