"""Short inputs and unusual introns, where a gene-structure pass could do harm."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from benchmarks.fixed_split import SPLICE, graded, intron_ends, scored_sites
from cladesite.splice.loading import load_genome
from cladesite.splice.loading.genome import Genome, Intron
from cladesite.splice.model import SpliceModel

Stretch = tuple[int, int, int]
"""Contig, start and stop."""
_COUNT = 400


def _drawn(items: list, rng: np.random.Generator) -> list:
    return [items[row] for row in rng.permutation(len(items))[:_COUNT]]


def anywhere(genome: Genome, rng: np.random.Generator) -> list[Stretch]:
    return [
        (contig, at, at + 200)
        for contig, codes in enumerate(genome.contigs)
        for at in range(0, len(codes), 200)
    ]


def around_a_site(genome: Genome, rng: np.random.Generator) -> list[Stretch]:
    starts = [(i.contig, end - rng.integers(20, 180)) for i in genome.introns for end in (i.start, i.stop)]
    return [(contig, start, start + 200) for contig, start in _drawn(starts, rng)]


def lone_exons(genome: Genome, rng: np.random.Generator) -> list[Stretch]:
    exons = sorted(
        {(t.contig, start - 50, stop + 50) for t in genome.transcripts for start, stop in t.exons[1:-1]}
    )
    return _drawn(exons, rng)


def from_inside_an_intron(genome: Genome, rng: np.random.Generator) -> list[Stretch]:
    starts = [(i.contig, rng.integers(i.start, i.stop)) for i in _drawn(genome.introns, rng)]
    return [(contig, start, start + 1000) for contig, start in starts]


INPUTS: dict[str, Callable[[Genome, np.random.Generator], list[Stretch]]] = {
    "200 bases, anywhere": anywhere,
    "200 bases that hold a site": around_a_site,
    "An inner exon with 50-base flanks": lone_exons,
    "1,000 bases from inside an intron": from_inside_an_intron,
}


def cut_out(genome: Genome, stretches: list[Stretch]) -> Genome:
    """Each stretch as a contig of its own. An intron may overhang one: only its inner end is graded."""
    by_contig = defaultdict(list)
    for intron in genome.introns:
        by_contig[intron.contig].append(intron[1:])
    tables = {contig: np.array(rows) for contig, rows in by_contig.items()}
    contigs, introns = [], []
    for contig, start, stop in stretches:
        start = max(start, 0)
        contigs.append(genome.contigs[contig][start:stop])
        rows = tables.get(contig, np.empty((0, 3), int)) - [0, start, start]
        for strand, *ends in rows[(rows[:, 1] < stop - start) & (rows[:, 2] > 0)]:
            # An overhanging end moves into the gap beside the contig, where no candidate lies.
            introns.append(Intron(len(contigs) - 1, strand, *np.clip(ends, -1, len(contigs[-1]) + 1)))
    return Genome(genome.organism, list(map(str, range(len(contigs)))), contigs, introns)


def fragment_rows(model: SpliceModel, test: dict[str, Genome]) -> Iterator[tuple[str, ...]]:
    for title, draw in INPUTS.items():
        drawn = [(genome, draw(genome, np.random.default_rng(0))) for genome in test.values()]
        inputs = [cut_out(genome, stretches) for genome, stretches in drawn if len(stretches) >= 20]
        alone, stacked = (
            np.mean([graded(model.scanner(genome.organism, context), genome) for genome in inputs], axis=0)
            for context in (False, True)
        )
        yield title, *(f"{figure:.3f}" for figure in (alone[0], stacked[0], alone[1], stacked[1]))


def intron_classes(genome: Genome) -> dict[str, set[Intron]]:
    """Each intron counts under the first class that any transcript gives it."""
    found: dict[str, set[Intron]] = {"Coding": set(), "Untranslated": set(), "Non-coding genes": set()}
    for contig, strand, exons, coding in genome.transcripts:
        for (_, start), (stop, _) in pairwise(exons):
            title = (
                "Non-coding genes"
                if not coding
                else "Coding"
                if coding[0] < start < coding[1]
                else "Untranslated"
            )
            found[title].add(Intron(contig, strand, start, stop))
    return found


def intron_class_rows(model: SpliceModel, test: dict[str, Genome]) -> Iterator[tuple[object, ...]]:
    """The shared genomes hold coding genes only; two published human annotations add the others."""
    raw = [SPLICE / f"raw/{name}_human" for name in ("gencode", "ensembl")]
    human = [load_genome("Homo_sapiens", stem.with_suffix(".fa"), stem.with_suffix(".gtf")) for stem in raw]
    scores: dict[tuple[str, bool], list[np.ndarray]] = defaultdict(list)
    for genome in [*test.values(), *human]:
        for context in (False, True):
            sites, score, unclaimed = scored_sites(model.scanner(genome.organism, context), genome)
            for title, introns in intron_classes(genome).items():
                own = unclaimed & sites.among(intron_ends(genome, introns))
                scores[title, context].append(score[own])
                unclaimed &= ~own
    for title in dict.fromkeys(title for title, _ in scores):
        alone, stacked = (np.concatenate(scores[title, context]) for context in (False, True))
        recalls = [np.mean(own >= np.log(p / (1 - p))) for p in (0.5, 0.05) for own in (alone, stacked)]
        yield title, f"{len(alone):,}", *(f"{recall:.2f}" for recall in recalls)
